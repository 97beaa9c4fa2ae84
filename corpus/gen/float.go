package gen

import (
	"math"
	"math/big"
)

// fraction returns how many bits follow the exponent.
func (s scalar) fraction() int { return [...]int{half: 10, bfloat: 7, single: 23, double: 52}[s.kind] }

func (s scalar) sign() uint64     { return 1 << (s.bits - 1) }
func (s scalar) infinity() uint64 { return s.sign() - 1<<s.fraction() }
func (s scalar) bias() int        { return 1<<(s.bits-2-s.fraction()) - 1 }

func (s scalar) isNaN(x number) bool { return s.isFloat() && x.lo&^s.sign() > s.infinity() }

// decode returns the number that bits stand for.
func (s scalar) decode(x number) float64 {
	switch s.kind {
	case double:
		return math.Float64frombits(x.lo)
	case single, bfloat:
		return float64(math.Float32frombits(uint32(x.lo << (32 - s.bits))))
	}
	exponent, fraction := int(x.lo>>10&31), float64(x.lo&1023)
	magnitude := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case s.isNaN(x):
		return math.NaN()
	case exponent == 31:
		magnitude = math.Inf(1)
	}
	return math.Copysign(magnitude, 0.5-float64(x.lo>>15))
}

// encode rounds to the nearest value of s, with ties to even.
func (s scalar) encode(f float64) number {
	sign := math.Float64bits(f) >> 63 * s.sign()
	switch {
	case math.IsNaN(f):
		return number{lo: s.infinity() | 1<<(s.fraction()-1)}
	case s.kind == double:
		return number{lo: math.Float64bits(f)}
	case math.IsInf(f, 0):
		return number{lo: sign | s.infinity()}
	}
	exponent := max(math.Ilogb(f), 1-s.bias())
	units := math.RoundToEven(math.Ldexp(math.Abs(f), s.fraction()-exponent))
	return number{lo: sign | min(uint64(exponent+s.bias()-1)<<s.fraction()+uint64(units), s.infinity())}
}

// encodeExact rounds once. On the way to a narrow type, the last bit of a double
// records whether any bits were lost.
func (s scalar) encodeExact(exact *big.Float) number {
	f, accuracy := exact.Float64()
	if s.kind != double && accuracy != big.Exact && math.Float64bits(f)&1 == 0 {
		f = math.Nextafter(f, math.Inf(-int(accuracy)))
	}
	return s.encode(f)
}

func (s scalar) fromInteger(x number, width int, signed bool) number {
	negative := signed && x.bit(width-1)
	if magnitude := x.negateIf(negative, width); magnitude.length() <= 53 {
		return s.encode(math.Copysign(float64(magnitude.lo), 0.5-float64(truth(negative).lo)))
	}
	return s.encodeExact(new(big.Float).SetInt(x.big(width, signed)))
}

func toInteger(f float64, width int, signed bool) (number, facts) {
	f = math.Trunc(f)
	low, end, least, greatest := 0.0, math.Ldexp(1, width), number{}, ones(width)
	if signed {
		low, end, least, greatest = -end/2, end/2, small(1).shl(width-1), ones(width-1)
	}
	switch {
	case math.IsNaN(f):
		return number{}, guarded
	case f < low:
		return least, guarded
	case f >= end:
		return greatest, guarded
	case math.Abs(f) < 1<<62:
		return number{lo: uint64(math.Abs(f))}.negateIf(f < 0, width), 0
	}
	n, _ := big.NewFloat(f).Int(nil)
	return fromBig(n), 0
}

// scrub turns a NaN into zero, since its sign and payload are not specified.
func (s scalar) scrub(x number) (number, facts) {
	if s.isNaN(x) {
		return number{}, guarded
	}
	return x, 0
}

// floatOp computes one lane of an operation from opFAdd on. A double has more
// than twice the digits of the other types, so rounding twice does no harm, but
// in an FMA.
func floatOp(o op, s scalar, a, b, c number) (result number, met facts) {
	if o == opCopySign {
		b, met = s.scrub(b)
	}
	x, y, z := s.decode(a), s.decode(b), s.decode(c)
	if o == opFMA && s.kind != double && isFinite(x*y+z) && x*y+z != 0 {
		product := new(big.Float).SetPrec(640).SetFloat64(x * y)
		result = s.encodeExact(product.Add(product, big.NewFloat(z)))
	} else {
		result = s.encode(realOp(o, x, y, z))
	}
	f := s.decode(result)
	if (o == opMinNum || o == opMaxNum) && f == 0 {
		result, met = number{}, when(math.Signbit(x) || math.Signbit(y), guarded)
	}
	if o == opFMul && (math.FMA(x, y, -f) != 0 || x != 0 && y != 0 && math.Abs(f) < 0x1p-900) {
		met |= inexact
	}
	for _, v := range [...]float64{x, y, z, f} {
		met |= when(math.IsNaN(v), signedWrap) | when(math.IsInf(v, 0), unsignedWrap)
	}
	return result, met
}

func isFinite(f float64) bool { return f-f == 0 }

func realOp(o op, x, y, z float64) float64 {
	switch o {
	case opFAdd:
		return x + y
	case opFSub:
		return x - y
	case opFMul:
		return x * y
	case opFDiv:
		return x / y
	case opFRem:
		return math.Mod(x, y)
	case opMinNum, opMaxNum:
		if math.IsNaN(x) {
			return y
		} else if math.IsNaN(y) {
			return x
		}
		return realOp(o-opMinNum+opMinimum, x, y, z)
	case opMinimum:
		return min(x, y)
	case opMaximum:
		return max(x, y)
	case opCopySign:
		return math.Copysign(x, y)
	case opFMA:
		return math.FMA(x, y, z)
	case opFNeg:
		return -x
	}
	return [...]func(float64) float64{math.Abs, math.Sqrt, math.Floor, math.Ceil, math.Trunc, math.RoundToEven, math.Round}[o-opFAbs](x)
}

func compareFloats(predicate int, x, y float64) bool {
	switch {
	case x == y:
		return predicate&1 != 0
	case x > y:
		return predicate&2 != 0
	case x < y:
		return predicate&4 != 0
	}
	return predicate&8 != 0
}

// class returns the bit of llvm.is.fpclass's mask that x falls under. All NaNs count as quiet.
func (s scalar) class(x number) int {
	magnitude, steps := x.lo&^s.sign(), 0
	for _, bound := range [...]uint64{1, 1 << s.fraction(), s.infinity()} {
		if magnitude >= bound {
			steps++
		}
	}
	switch {
	case s.isNaN(x):
		return 1
	case x.lo == magnitude:
		return 6 + steps
	}
	return 5 - steps
}
