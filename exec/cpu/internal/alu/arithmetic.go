package alu

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
)

// Floating-point arithmetic that is correctly rounded (manual, 9.7.3 to 9.7.5).

// arithmetic has the ways to compute one operation. Rounding f32 and f64 to
// nearest uses the processor's own instructions.
type arithmetic struct{ single, double, general Func }

func (d *decoder) finish(t floating, mode float.Mode, ways arithmetic) Func {
	f := ways.general
	switch {
	case mode == float.Nearest && t.Format == float.F32:
		f = ways.single
	case mode == float.Nearest && t.Format == float.F64:
		f = ways.double
	}
	if d.Opcode != "add" && d.Opcode != "sub" { // tiny sums are exact
		f = t.underflowing(f)
	}
	return d.clamping(t.Format, d.widening(t.flushing(f)))
}

// widening converts the factors of a mixed-precision instruction to f32.
func (d *decoder) widening(f Func) Func {
	if len(d.types) < 2 {
		return f
	}
	narrow, _ := float.Of(d.types[1])
	widen := func(a uint64) uint64 { return fromSingle(float32(narrow.Value(a))) }
	if d.Opcode == "fma" {
		return func(a, b, c, _ uint64) uint64 { return f(widen(a), widen(b), c, 0) }
	}
	return func(a, b, _, _ uint64) uint64 { return f(widen(a), b, 0, 0) }
}

func addFloat(d *decoder, t floating) Func {
	mode, _ := d.Rounding("")
	flip := t.Sign() * bit(d.Opcode == "sub")
	return d.finish(t, mode, arithmetic{
		single:  func(a, b, _, _ uint64) uint64 { return fromSingle(single(a) + single(b^flip)) },
		double:  func(a, b, _, _ uint64) uint64 { return fromDouble(double(a)+double(b^flip), b, a, 0) },
		general: func(a, b, _, _ uint64) uint64 { return t.result(t.Add(a, b^flip, mode), b, a, 0) },
	})
}

func multiplyFloat(d *decoder, t floating) Func {
	mode, _ := d.Rounding("")
	return d.finish(t, mode, arithmetic{
		single:  func(a, b, _, _ uint64) uint64 { return fromSingle(single(a) * single(b)) },
		double:  func(a, b, _, _ uint64) uint64 { return fromDouble(double(a)*double(b), b, a, 0) },
		general: func(a, b, _, _ uint64) uint64 { return t.result(t.Mul(a, b, mode), b, a, 0) },
	})
}

func multiplyAddFloat(d *decoder, t floating) Func {
	mode, rounded := d.Rounding("")
	ways := arithmetic{
		single:  func(a, b, c, _ uint64) uint64 { return fromSingle(float.FMA32(single(a), single(b), single(c))) },
		double:  func(a, b, c, _ uint64) uint64 { return FusedDouble(a, b, c, float.Nearest) },
		general: func(a, b, c, _ uint64) uint64 { return t.result(t.FMA(a, b, c, mode), b, c, a) },
	}
	if !rounded && d.firstGeneration() {
		ways.single = truncatingMultiplyAdd
	}
	f := d.finish(t, mode, ways)
	if !d.Take(".oob") {
		return f
	}
	const outOfBounds = 0x7ff7 // the NaN that a tensor copy fills with
	return func(a, b, c, _ uint64) uint64 {
		return f(a, b, c, 0) * bit(t.Abs(a) != outOfBounds && t.Abs(b) != outOfBounds)
	}
}

// FusedDouble is fma.f64.
func FusedDouble(a, b, c uint64, mode float.Mode) uint64 {
	if mode == float.Nearest {
		return fromDouble(math.FMA(double(a), double(b), double(c)), b, c, a)
	}
	return fromDouble(double(float.F64.FMA(a, b, c, mode)), b, c, a)
}

// truncatingMultiplyAdd is mad.f32 on sm_1x (manual, 9.7.3.7).
func truncatingMultiplyAdd(a, b, c, _ uint64) uint64 {
	if single(c) == 0 {
		return fromSingle(single(flushSingle(fromSingle(single(a)*single(b)))) + single(c))
	}
	product := math.Float64bits(float64(single(a))*float64(single(b))) &^ lowBits(52-23)
	return float.F32.MulAdd(double(product), 1, float64(single(c)), float.Nearest)
}

func divideFloat(d *decoder, t floating) Func {
	mode, rounded := d.Rounding("")
	if !rounded && t.Format == float.F32 {
		return approximateQuotient(d, t)
	}
	return d.finish(t, mode, quotient(t, mode))
}

func quotient(t floating, mode float.Mode) arithmetic {
	return arithmetic{
		single:  func(a, b, _, _ uint64) uint64 { return fromSingle(single(a) / single(b)) },
		double:  func(a, b, _, _ uint64) uint64 { return fromDouble(double(a)/double(b), a, b, 0) },
		general: func(a, b, _, _ uint64) uint64 { return t.result(t.Div(a, b, mode), a, b, 0) },
	}
}

// reciprocal serves rcp.approx.f32 too: the nearest value is within its bound.
func reciprocal(d *decoder, t floating) Func {
	if d.Take(".approx") && t.Format == float.F64 {
		return upperWord(func(x float64) float64 { return 1 / x })
	}
	mode, _ := d.Rounding("")
	divide, one := d.finish(t, mode, quotient(t, mode)), t.One()
	return func(a, _, _, _ uint64) uint64 { return divide(one, a, 0, 0) }
}

func squareRoot(d *decoder, t floating) Func {
	d.Take(".approx")
	mode, _ := d.Rounding("")
	return d.finish(t, mode, arithmetic{
		single:  func(a, _, _, _ uint64) uint64 { return fromSingle(float32(math.Sqrt(float64(single(a))))) },
		double:  func(a, _, _, _ uint64) uint64 { return fromDouble(math.Sqrt(double(a)), a, 0, 0) },
		general: func(a, _, _, _ uint64) uint64 { return t.result(t.Sqrt(a, mode), a, 0, 0) },
	})
}
