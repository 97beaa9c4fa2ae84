package gpu

import (
	"math"
	"unsafe"
)

// This file does in Go what single instructions do on a device.

func readLane(word uint32, lane int) uint32 {
	words := meetWarp(word)
	if !within(lane, WarpSize) {
		return word
	}
	return words[lane]
}

// The bits of fraction in each 16-bit format; all but one of the others are exponent.
const (
	float16Fraction  = 10
	bfloat16Fraction = 7
)

func halfFormat(fraction int) (bias int, infinity uint16) {
	return 1<<(14-fraction) - 1, math.MaxInt16 >> fraction << fraction
}

func narrow(x float32, fraction int) uint16 {
	if x != x {
		return math.MaxInt16
	}
	bias, infinity := halfFormat(fraction)
	sign := uint16(math.Float32bits(x) >> 31 << 15)
	magnitude := min(math.Abs(float64(x)), math.Ldexp(1, bias+1))
	exponent := max(math.Ilogb(magnitude), 1-bias)
	// A significand that rounds up to a power of two carries into the exponent.
	significand := int(math.RoundToEven(math.Ldexp(magnitude, fraction-exponent)))
	return sign | uint16(min((exponent+bias-1)<<fraction+significand, int(infinity)))
}

func widen(bits uint16, fraction int) float32 {
	bias, infinity := halfFormat(fraction)
	magnitude := bits & math.MaxInt16
	exponent := max(int(magnitude>>fraction), 1)
	x := math.Ldexp(float64(int(magnitude)-(exponent-1)<<fraction), exponent-bias-fraction)
	switch {
	case magnitude > infinity:
		x = math.NaN()
	case magnitude == infinity:
		x = math.Inf(1)
	}
	if magnitude != bits {
		x = -x
	}
	return float32(x)
}

func multiplyFragments(a [4]uint32, b [2]uint32, c [4]float32, fraction int) [4]float32 {
	type factors struct {
		a [4]uint32
		b [2]uint32
	}
	lanes := meetWarp(factors{a, b})
	element := func(pair uint32, k int) float64 { return float64(widen(uint16(pair>>(k%2*16)), fraction)) }
	row, col := fragmentOrigin(Lane())
	for i := range c {
		sum := float64(c[i])
		for k := range TileSize {
			holder := k % 8 / 2
			sum += element(lanes[row*4+holder].a[k/8*2+i/2], k) * element(lanes[(col+i%2)*4+holder].b[k/8], k)
		}
		c[i] = float32(sum)
	}
	return c
}

// copyQueue holds back a thread's asynchronous copies until it waits for them,
// so that a kernel that forgets to wait fails here too.
type copyQueue struct {
	open      []pendingCopy
	committed [][]pendingCopy
}

type pendingCopy struct{ dst, src []byte }

func (q *copyQueue) start(dst, src unsafe.Pointer, size int) {
	q.open = append(q.open, pendingCopy{unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size)})
}

func (q *copyQueue) commit() { q.committed, q.open = append(q.committed, q.open), nil }

func (q *copyQueue) wait(pending int) {
	for ; len(q.committed) > pending; q.committed = q.committed[1:] {
		for _, c := range q.committed[0] {
			copy(c.dst, c.src)
		}
	}
}
