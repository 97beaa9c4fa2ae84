package alu

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Conversions between scalars (manual, 9.7.9.21).

func convert(d *decoder) Func {
	if len(d.types) < 2 {
		return nil
	}
	switch to, from := d.types[0], d.types[1]; {
	case d.Take(".pack"):
		return packIntegers(d, integerOf(to), integerOf(from))
	case to.IsPacked():
		return convertPair(d, to, from)
	case to == isa.TF32:
		return toTensorFloat(d)
	case to.IsFloat() && from.IsFloat():
		return floatToFloat(d, to, from)
	case to.IsFloat():
		return integerToFloat(d, d.floating(to), integerOf(from))
	case from.IsFloat():
		return floatToInteger(d, integerOf(to), d.convertedFloat(from))
	default:
		return integerToInteger(d, integerOf(to), integerOf(from))
	}
}

// convertedFloat describes one side of a conversion, where only f32 is flushed.
// Up to PTX 1.4, sm_1x did not flush in conversions to or from 64 bits.
func (d *decoder) convertedFloat(t isa.Type) floating {
	f := d.floating(t)
	wide := d.types[0].Bits() == 64 || d.types[1].Bits() == 64
	f.ftz = t == isa.F32 && (d.Has(".ftz") || f.ftz && (!wide || d.program.Version > 14))
	return f
}

// read returns the value of a source, flushed if t asks for that.
func (t floating) read(a uint64) float64 {
	if t.ftz {
		a = t.Flush(a)
	}
	return t.Value(a)
}

func integerToInteger(d *decoder, to, from integer) Func {
	switch {
	case !d.Take(".sat"):
		return func(a, _, _, _ uint64) uint64 { return to.extend(from.extend(a)) }
	case from.signed():
		return func(a, _, _, _ uint64) uint64 { return uint64(to.clamp(from.value(a))) }
	}
	return func(a, _, _, _ uint64) uint64 { return min(a&from.mask, to.largest()) }
}

// packIntegers is cvt.pack (manual, 9.7.9.22).
func packIntegers(d *decoder, to, from integer) Func {
	d.Take(".sat")
	return func(a, b, c, _ uint64) uint64 {
		return ((c<<to.bits|to.saturate(from.value(a)))<<to.bits | to.saturate(from.value(b))) & math.MaxUint32
	}
}

func integerToFloat(d *decoder, to floating, from integer) Func {
	mode, _ := d.Rounding("")
	f := func(a, _, _, _ uint64) uint64 {
		if a&from.sign != 0 {
			return to.Scaled(true, -from.extend(a), 0, mode)
		}
		return to.Scaled(false, a&from.mask, 0, mode)
	}
	switch {
	case from.bits < 64 && to.Format == float.F64:
		f = func(a, _, _, _ uint64) uint64 { return math.Float64bits(float64(from.value(a))) }
	case from.bits < 64 && to.Format == float.F32 && mode == float.Nearest:
		f = func(a, _, _, _ uint64) uint64 { return uint64(math.Float32bits(float32(from.value(a)))) }
	}
	return d.clamping(to.Format, f)
}

func floatToInteger(d *decoder, to integer, from floating) Func {
	d.Take(".sat") // it always saturates
	mode, _ := d.Rounding("i")
	invalid := to.extend(bit(to.bits == 64 || from.Format == float.F64) << (to.bits - 1))
	lowest, highest := -float64(to.sign), float64(to.largest())
	return func(a, _, _, _ uint64) uint64 {
		switch x := mode.Integral(from.read(a)); {
		case x != x:
			return invalid
		case x <= lowest:
			return -to.sign
		case x >= highest:
			return to.largest()
		case x < 0:
			return uint64(int64(x))
		default:
			return uint64(x)
		}
	}
}

func floatToFloat(d *decoder, toType, fromType isa.Type) Func {
	to, from := d.convertedFloat(toType), d.convertedFloat(fromType)
	from.ftz = from.ftz && toType != isa.F16 // hardware ignores it, which shows under .rm and .rp
	mode, integral := d.Rounding("i")
	if !integral {
		mode, _ = d.Rounding("")
	}
	copied := toType == fromType && toType.Bits() > 16 || toType == isa.F32 && fromType == isa.BF16
	if copied && !integral && !to.ftz {
		shift, mask := to.Bits()-from.Bits(), lowBits(uint64(to.Bits()))
		return d.clamping(to.Format, func(a, _, _, _ uint64) uint64 { return a << shift & mask })
	}
	return d.clamping(to.Format, func(a, _, _, _ uint64) uint64 {
		x := from.read(a)
		switch {
		case x != x:
			return convertNaN(to.Format, from, a)
		case integral:
			x = mode.Integral(x)
		}
		if to.ftz && to.Abs(to.Round(2*x, mode)) < 2*to.MinNormal() { // see underflowing
			return to.Sign() * bit(math.Signbit(x))
		}
		return to.Round(x, mode)
	})
}

// convertNaN keeps the sign and the top of the payload where f64 is involved.
func convertNaN(to float.Format, from floating, a uint64) uint64 {
	if to != float.F64 && from.Format != float.F64 {
		return to.NaN()
	}
	if from.ftz { // flushing is an f32 operation of its own
		a = singleNaN
	}
	payload := a << (64 - from.FractionBits()) >> (64 - to.FractionBits())
	return to.Sign()*bit(a&from.Sign() != 0) | to.Inf() | to.MinNormal()>>1 | payload
}

// toTensorFloat leaves a tf32 in the high bits of a word.
func toTensorFloat(d *decoder) Func {
	const padding = 13
	if !d.Take(".rna") {
		return then(floatToFloat(d, isa.TF32, isa.F32), func(r uint64) uint64 { return r << padding })
	}
	// ptxas does .rna with integers, so a NaN is only cut short and may turn into a number.
	finite := bit(d.Take(".satfinite"))
	return func(a, _, _, _ uint64) uint64 {
		r := (a&math.MaxUint32)>>padding + a>>(padding-1)&bit(float.F32.Abs(a) < float.F32.Inf())
		return (r - finite&bit(float.TF32.Abs(r) >= float.TF32.Inf())) << padding
	}
}
