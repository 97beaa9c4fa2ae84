package alu

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// What all floating-point instructions share: formats, rounding modifiers,
// flushing, clamping and NaNs.

// floating is a format, and whether an instruction flushes its subnormals.
type floating struct {
	float.Format
	ftz bool
}

// floating consumes .ftz, which sm_1x implies for f32.
func (d *decoder) floating(t isa.Type) floating {
	format, _ := float.Of(t)
	return floating{format, d.Take(".ftz") || t == isa.F32 && d.firstGeneration()}
}

func (d *decoder) firstGeneration() bool { return d.program.Target.SM/10 == 1 }

// flushing makes f flush its sources and its result, if t asks for that.
func (t floating) flushing(f Func) Func {
	switch {
	case !t.ftz:
		return f
	case t.Format == float.F32:
		return func(a, b, c, _ uint64) uint64 {
			return flushSingle(f(flushSingle(a), flushSingle(b), flushSingle(c), 0))
		}
	}
	return func(a, b, c, _ uint64) uint64 { return t.Flush(f(t.Flush(a), t.Flush(b), t.Flush(c), 0)) }
}

// underflowing completes the flushing of a product or a quotient. Hardware
// rounds as if exponents had no lower bound, and flushes what is then too small.
// Twice the result shows whether it only became normal by a subnormal's rounding.
func (t floating) underflowing(f Func) Func {
	if !t.ftz {
		return f
	}
	magnitude, least := t.Sign()-1, t.MinNormal()
	return func(a, b, c, _ uint64) uint64 {
		r := f(a, b, c, 0)
		if r&magnitude == least && f(t.Add(a, a, float.Nearest), b, t.Add(c, c, float.Nearest), 0)&magnitude < 2*least {
			return r - least
		}
		return r
	}
}

// clamping applies .sat, .satfinite and .relu to the result of f.
func (d *decoder) clamping(t float.Format, f Func) Func {
	if d.Take(".sat") {
		f = then(f, func(r uint64) uint64 {
			if r > t.Inf() { // negative or NaN
				return 0
			}
			return min(r, t.One())
		})
	}
	if d.Take(".satfinite") {
		f = then(f, func(r uint64) uint64 {
			if t.Abs(r) == t.Inf() {
				return r&t.Sign() | t.Max()
			}
			return r
		})
	}
	if d.Take(".relu") {
		f = then(f, func(r uint64) uint64 { return r * bit(r < t.Sign()) })
	}
	return f
}

func then(f Func, after func(uint64) uint64) Func {
	return func(a, b, c, d uint64) uint64 { return after(f(a, b, c, d)) }
}

const (
	singleNaN = 0x7fffffff
	// An f64 operation keeps the payload of a NaN source, and sets this bit.
	doubleQuiet = 1 << 51
	// It returns this NaN if no source is one.
	doubleInvalid = 0xfff8 << 48
)

func single(a uint64) float32 { return math.Float32frombits(uint32(a)) }

func double(a uint64) float64 { return math.Float64frombits(a) }

func fromSingle(x float32) uint64 {
	if x != x {
		return singleNaN
	}
	return uint64(math.Float32bits(x))
}

func flushSingle(a uint64) uint64 {
	if a&0x7f800000 == 0 {
		return a & 0x80000000
	}
	return a
}

// fromDouble returns the bits of x, the result of an operation on sources that
// are listed in the order in which their NaNs take precedence.
func fromDouble(x float64, first, second, third uint64) uint64 {
	if x != x {
		return doubleNaN(first, second, third)
	}
	return math.Float64bits(x)
}

func doubleNaN(sources ...uint64) uint64 {
	for _, source := range sources {
		if float.F64.IsNaN(source) {
			return source | doubleQuiet
		}
	}
	return doubleInvalid
}

// result gives r, of format t, the NaN that its sources call for.
func (t floating) result(r, first, second, third uint64) uint64 {
	if t.Format == float.F64 {
		return fromDouble(double(r), first, second, third)
	}
	return r
}
