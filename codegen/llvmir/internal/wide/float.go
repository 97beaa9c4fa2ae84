package wide

import "github.com/ptxtool/ptxtool/codegen/ssa"

const (
	fractionBits = 52 // of a double
	exponentBias = 1023
)

// ToFloat rounds x to the nearest value of type t.
func (b *Builder) ToFloat(x Int, t ssa.Type, signed bool) *ssa.Value {
	x = b.Fill(x, signed)
	switch {
	case x.Bits <= 64 && signed:
		return b.Convert(ssa.SToF, t, x.Limbs[0])
	case x.Bits <= 64:
		return b.Convert(ssa.UToF, t, x.Limbs[0])
	case signed:
		magnitude := b.ToFloat(b.Abs(x), t, false)
		return b.Select(b.IsNegative(x), b.Unary(ssa.FNeg, magnitude), magnitude)
	}
	// Keep the leading bits, and in the last of them whether any others are set.
	// For a narrow result they are few enough for a double, so that it rounds once.
	keep := int64(64)
	if t != ssa.F64 {
		keep = fractionBits
	}
	drop := b.Binary(ssa.Sub, b.Const(ssa.I32, int64(x.Bits)-keep), b.count(ssa.LeadingZeros, x))
	drop = b.BinaryConst(ssa.SMax, drop, 0)
	leading := b.Shift(ssa.LShr, x, drop)
	inexact := b.Compare(ssa.Ne, b.Shift(ssa.Shl, leading, drop), x)
	rounded := b.Convert(ssa.UToF, ssa.F64, b.Binary(ssa.Or, leading.Limbs[0], b.Resize(inexact, ssa.I64, false)))
	return b.Convert(ssa.FConvert, t, b.Binary(ssa.FMul, rounded, b.PowerOfTwo(drop)))
}

// PowerOfTwo returns the double 2^n, for an I32 from -1022 to 1023.
func (b *Builder) PowerOfTwo(n *ssa.Value) *ssa.Value {
	high := b.BinaryConst(ssa.Shl, b.BinaryConst(ssa.Add, n, exponentBias), fractionBits-32)
	return b.as(b.Pack(b.Const(ssa.I32, 0), high), ssa.F64)
}

// FromFloat rounds f towards zero. The result is unspecified if it does not fit.
func (b *Builder) FromFloat(f *ssa.Value, bits int, signed bool) Int {
	if bits <= 64 {
		op := ssa.FToU
		if signed {
			op = ssa.FToS
		}
		return b.Extend(b.Of(b.Convert(op, max(Container(bits), ssa.I8), f)), bits, signed)
	}
	double := b.Bits(b.Convert(ssa.FConvert, ssa.F64, f))
	fraction := b.BinaryConst(ssa.Or, b.BinaryConst(ssa.And, double, 1<<fractionBits-1), 1<<fractionBits)
	left := b.BinaryConst(ssa.Sub, b.exponent(double), fractionBits)
	small := b.Binary(ssa.LShr, fraction, b.BinaryConst(ssa.SMax, b.Neg(left), 0))
	x := b.Shift(ssa.Shl, b.Extend(b.Of(small), bits, false), b.BinaryConst(ssa.SMax, left, 0))
	if signed {
		return b.NegateIf(b.CmpConst(ssa.Lt, double, 0), x)
	}
	return x
}

// exponent returns that of the bits of a double, as an I32 without its bias.
func (b *Builder) exponent(double *ssa.Value) *ssa.Value {
	biased := b.BinaryConst(ssa.And, b.BinaryConst(ssa.LShr, b.Emit(ssa.High, ssa.I32, double), fractionBits-32), 0x7ff)
	return b.BinaryConst(ssa.Sub, biased, exponentBias)
}

// FromFloatSaturating is FromFloat with the nearest result that fits, and 0 for NaN.
func (b *Builder) FromFloatSaturating(f *ssa.Value, bits int, signed bool) Int {
	var x Int
	switch {
	case IsNative(bits):
		x = b.FromFloat(f, bits, signed)
	case bits < 64:
		x = b.clamp(b.FromFloat(f, max(32, Container(bits).Bits()), signed), bits, signed)
	default:
		double := b.Bits(b.Convert(ssa.FConvert, ssa.F64, f))
		negative, zero := b.CmpConst(ssa.Lt, double, 0), b.Constant(bits, 0)
		if x = b.FromFloat(f, bits, signed); signed {
			limit := b.Choose(negative, b.Least(bits), b.Greatest(bits))
			x = b.Choose(b.CmpConst(ssa.Ge, b.exponent(double), int64(bits-1)), limit, x)
		} else {
			x = b.Choose(b.CmpConst(ssa.Ge, b.exponent(double), int64(bits)), b.Constant(bits, -1), x)
			x = b.Choose(negative, zero, x)
		}
	}
	return b.Choose(b.Cmp(ssa.Unordered, f, f), b.Constant(bits, 0), x)
}
