package alu

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
)

// Approximate instructions. The manual gives only bounds for these, and the last
// bits differ between GPUs. Results here are at least as accurate, and agree
// with hardware on zeros, subnormals, infinities and NaNs.

// approximating rounds f of the source to nearest.
func (d *decoder) approximating(t floating, f func(float64) float64) Func {
	d.Take(".approx")
	if t.Format == float.F32 {
		return t.flushing(func(a, _, _, _ uint64) uint64 { return fromSingle(float32(f(float64(single(a))))) })
	}
	return t.flushing(func(a, _, _, _ uint64) uint64 { return t.result(t.Round(f(t.Value(a)), float.Nearest), a, 0, 0) })
}

// upperWord applies f to the upper word of an f64, as .approx.ftz.f64 does (manual, 9.7.3.14).
func upperWord(f func(float64) float64) Func {
	return func(a, _, _, _ uint64) uint64 {
		r := float.F64.Round(f(double(float.F64.Flush(a>>32<<32))), float.Nearest)
		return float.F64.Flush(r >> 32 << 32)
	}
}

// approximateQuotient is div.approx and div.full.
func approximateQuotient(d *decoder, t floating) Func {
	if d.Choose(".approx", ".full") == ".full" {
		return d.finish(t, float.Nearest, quotient(t, float.Nearest))
	}
	return t.flushing(func(a, b, _, _ uint64) uint64 {
		x, y := single(a), single(b)
		if y > 0x1p126 || y < -0x1p126 { // the reciprocal is flushed
			return fromSingle(x * single(b&t.Sign()))
		}
		return fromSingle(x / y)
	})
}

func reciprocalRoot(d *decoder, t floating) Func {
	f := func(x float64) float64 { return 1 / math.Sqrt(x) }
	if t.Format == float.F64 && t.ftz && d.Take(".approx") {
		return upperWord(f)
	}
	return d.approximating(t, f)
}

func sineOrCosine(d *decoder, t floating) Func {
	t.ftz = true
	if d.Opcode == "sin" {
		return d.approximating(t, math.Sin)
	}
	return d.approximating(t, math.Cos)
}

func logarithm(d *decoder, t floating) Func { return d.approximating(t, math.Log2) }

func exponential(d *decoder, t floating) Func { return d.approximating(t, math.Exp2) }

func hyperbolicTangent(d *decoder, t floating) Func { return d.approximating(t, math.Tanh) }
