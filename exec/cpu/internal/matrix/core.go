package matrix

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
)

// core is the adder of a tensor core. It does not round after each addition, as
// IEEE 754 would. It aligns the exact products and the addend to the largest of
// their exponents, cuts each off a fixed number of bits below that, and sums
// them as integers. A product's exponent is the sum of its factors'.
type core struct {
	sum      float.Format
	rounding float.Mode
	fraction int    // the bits kept below the largest exponent
	keep     uint64 // the bits kept of the result

	passes   [][]int // the terms that go through it together, if not all do
	addsLast bool    // C is added at the end, in the usual way
}

func newCore(sum float.Format) *core {
	c := &core{sum: sum, rounding: float.TowardZero, fraction: 25, keep: math.MaxUint64}
	if sum == float.F16 {
		c.rounding = float.Nearest
	}
	return c
}

// newByteCore returns the narrower adder that wgmma has for 8-bit floats.
func newByteCore(sum float.Format) *core {
	c := newCore(sum)
	c.fraction = 13
	c.keep <<= max(sum.FractionBits()-c.fraction, 0)
	return c
}

// newHalvesCore takes each half of a row of eight in turn.
func newHalvesCore(sum float.Format) *core {
	c := newCore(sum)
	c.passes = [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}}
	return c
}

// newWideningCore is for mma on 8-bit floats, which an H100 widens to f16. It
// sums the lower half of every register, then the upper, and last adds C.
func newWideningCore(sum float.Format, terms int) *core {
	c := newCore(sum)
	c.passes, c.addsLast = make([][]int, 2), true
	for k := range terms {
		c.passes[k/2%2] = append(c.passes[k/2%2], k)
	}
	return c
}

func (c *core) dot(a, b []number, addend uint64) uint64 {
	if c.passes == nil {
		return c.pass(a, b, addend)
	}
	total := addend
	if c.addsLast {
		total = 0
	}
	for _, terms := range c.passes {
		var x, y [16]number
		for i, k := range terms {
			x[i], y[i] = a[k], b[k]
		}
		total = c.pass(x[:len(terms)], y[:], total)
	}
	if c.addsLast {
		return c.sum.Add(total, addend, float.Nearest)
	}
	return total
}

// leastAlignment is the lowest exponent that terms are aligned to.
const leastAlignment = -133

func (c *core) pass(a, b []number, addend uint64) uint64 {
	b = b[:len(a)]
	start := numberIn(c.sum, addend)
	top := max(start.exponent, leastAlignment)
	for k := range a {
		top = max(top, a[k].exponent+b[k].exponent)
	}
	if top > specialExponent/2 {
		return c.special(a, b, float64(start.value))
	}
	scale := math.Float64frombits(uint64(1023+c.fraction-int(top)) << 52)
	total := int64(float64(start.value) * scale)
	for k := range a {
		total += int64(a[k].times(b[k]) * scale)
	}
	if math.Abs(float64(total)) >= 0x1p128*scale {
		return c.sum.Round(math.Inf(int(total>>63|1)), c.rounding)
	}
	return c.unsignedZero(c.sum.Scaled(total < 0, uint64(max(total, -total)), int(top)-c.fraction, c.rounding) & c.keep)
}

func (c *core) unsignedZero(result uint64) uint64 {
	if c.sum.Abs(result) == 0 {
		return 0
	}
	return result
}

// special sums terms of which one is infinite or not a number.
func (c *core) special(a, b []number, sum float64) uint64 {
	for k := range a {
		sum += a[k].times(b[k])
	}
	return c.sum.Round(sum, c.rounding)
}

// serialDot is mma.m8n8k4 on f16, which an H100 leaves to its f32 units.
func serialDot(a, b []number, c uint64) uint64 {
	var sum float32
	for k := range a {
		sum = float.FMA32(a[k].value, b[k].value, sum)
	}
	return float.F32.Round(float64(sum+math.Float32frombits(uint32(c))), float.Nearest)
}

// pairwiseDot is the same where D is f16. The products are exact in an f32.
func pairwiseDot(a, b []number, c uint64) uint64 {
	pair := func(k int) float32 { return float32(a[k].value*b[k].value) + float32(a[k+1].value*b[k+1].value) }
	return float.F32.Round(float64(math.Float32frombits(uint32(c))+pair(0)+pair(2)), float.Nearest)
}
