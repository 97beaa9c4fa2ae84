package gen

import (
	"math/big"
	"math/bits"
)

// number is an integer of 128 bits.
type number struct{ lo, hi uint64 }

func small(n int) number { return number{uint64(n), uint64(n >> 63)} }

func truth(b bool) number {
	if b {
		return number{lo: 1}
	}
	return number{}
}

func ones(width int) number { return small(-1).shr(128 - width) }

func (x number) isZero() bool         { return x.lo|x.hi == 0 }
func (x number) and(y number) number  { return number{x.lo & y.lo, x.hi & y.hi} }
func (x number) or(y number) number   { return number{x.lo | y.lo, x.hi | y.hi} }
func (x number) xor(y number) number  { return number{x.lo ^ y.lo, x.hi ^ y.hi} }
func (x number) cut(width int) number { return x.and(ones(width)) }
func (x number) bit(i int) bool       { return x.shr(i).lo&1 != 0 }
func (x number) less(y number) bool   { return x.hi < y.hi || x.hi == y.hi && x.lo < y.lo }

func (x number) add(y number) number {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return number{lo, x.hi + y.hi + carry}
}

func (x number) sub(y number) number {
	lo, borrow := bits.Sub64(x.lo, y.lo, 0)
	return number{lo, x.hi - y.hi - borrow}
}

func (x number) mul(y number) number {
	hi, lo := bits.Mul64(x.lo, y.lo)
	return number{lo, hi + x.lo*y.hi + x.hi*y.lo}
}

func (x number) shl(n int) number {
	if n >= 64 {
		return number{0, x.lo << (n - 64)}
	}
	return number{x.lo << n, x.hi<<n | x.lo>>(64-n)}
}

func (x number) shr(n int) number {
	if n >= 64 {
		return number{x.hi >> (n - 64), 0}
	}
	return number{x.lo>>n | x.hi<<(64-n), x.hi >> n}
}

func (x number) divide(y number) (quotient, remainder number) {
	if x.hi|y.hi == 0 {
		return number{lo: x.lo / y.lo}, number{lo: x.lo % y.lo}
	}
	quotient = fromBig(new(big.Int).Quo(x.big(128, false), y.big(128, false)))
	return quotient, x.sub(quotient.mul(y))
}

// extend copies the sign of a narrower integer upwards.
func (x number) extend(width int) number {
	if x.bit(width - 1) {
		return x.or(small(-1).shl(width))
	}
	return x
}

func (x number) signedLess(y number, width int) bool {
	sign := small(1).shl(width - 1)
	return x.xor(sign).less(y.xor(sign))
}

func (x number) negateIf(negate bool, width int) number {
	if negate {
		return number{}.sub(x).cut(width)
	}
	return x
}

func (x number) magnitude(width int) number { return x.negateIf(x.bit(width-1), width) }

func (x number) length() int {
	if x.hi != 0 {
		return 64 + bits.Len64(x.hi)
	}
	return bits.Len64(x.lo)
}

func (x number) big(width int, signed bool) *big.Int {
	negative := signed && x.bit(width-1)
	x = x.negateIf(negative, width)
	n := new(big.Int).SetUint64(x.hi)
	if n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(x.lo)); negative {
		n.Neg(n)
	}
	return n
}

func fromBig(n *big.Int) (x number) {
	for i, word := range n.Bits() {
		x = x.or(number{lo: uint64(word)}.shl(i * bits.UintSize))
	}
	return x.negateIf(n.Sign() < 0, 128)
}

// wraps says whether Add, Sub or Mul of a width overflows.
func wraps(o op, width int, x, y number) (met facts) {
	var signed, unsigned bool
	negativeX, negativeY := x.bit(width-1), y.bit(width-1)
	switch o {
	case opAdd:
		sum := x.add(y).cut(width)
		signed, unsigned = negativeX == negativeY && sum.bit(width-1) != negativeX, sum.less(x)
	case opSub:
		signed, unsigned = negativeX != negativeY && x.sub(y).bit(width-1) != negativeX, x.less(y)
	default:
		signed = exceeds(x.magnitude(width), y.magnitude(width), ones(width-1).add(truth(negativeX != negativeY)))
		unsigned = exceeds(x, y, ones(width))
	}
	return when(signed, signedWrap) | when(unsigned, unsignedWrap)
}

// exceeds reports whether x*y is above limit.
func exceeds(x, y, limit number) bool {
	if x.length()+y.length() <= 128 {
		return limit.less(x.mul(y))
	}
	most, _ := limit.divide(x)
	return most.less(y)
}

func when(condition bool, fact facts) facts {
	if condition {
		return fact
	}
	return 0
}

func pick(first bool, x, y number) number {
	if first {
		return x
	}
	return y
}

// integerOp computes one lane of an operation from opAdd to opReverseBytes. The
// caller cuts the result to the width.
func integerOp(o op, width int, x, y, z number) (number, facts) {
	switch o {
	case opAdd:
		return x.add(y), wraps(o, width, x, y)
	case opSub:
		return x.sub(y), wraps(o, width, x, y)
	case opMul:
		return x.mul(y), wraps(o, width, x, y)
	case opAnd:
		return x.and(y), 0
	case opOr:
		return x.or(y), when(!x.and(y).isZero(), inexact)
	case opXor:
		return x.xor(y), 0
	case opShl, opLShr, opAShr:
		return shift(o, width, x, y)
	case opUDiv, opSDiv, opURem, opSRem:
		return division(o, width, x, y)
	case opSMin, opSMax:
		return pick(x.signedLess(y, width) == (o == opSMin), x, y), 0
	case opUMin, opUMax:
		return pick(x.less(y) == (o == opUMin), x, y), 0
	case opUAddSat:
		return pick(wraps(opAdd, width, x, y)&unsignedWrap != 0, ones(width), x.add(y)), 0
	case opUSubSat:
		return pick(x.less(y), number{}, x.sub(y)), 0
	case opSAddSat, opSSubSat:
		result, met := integerOp(opAdd+o-opSAddSat, width, x, y, z)
		return pick(met&signedWrap != 0, ones(width-1).add(truth(x.bit(width-1))), result), 0
	case opFunnelLeft, opFunnelRight:
		_, count := z.divide(small(width))
		left := int(count.lo)
		if o == opFunnelRight {
			left = width - left
		}
		return x.shl(left).or(y.shr(width - left)), 0
	}
	return unaryOp(o, width, x)
}

func unaryOp(o op, width int, x number) (number, facts) {
	switch o {
	case opAbs:
		return x.magnitude(width), when(x == small(1).shl(width-1), guarded)
	case opPopCount:
		return small(bits.OnesCount64(x.lo) + bits.OnesCount64(x.hi)), 0
	case opLeadingZeros:
		return small(width - x.length()), when(x.isZero(), guarded)
	case opTrailingZeros:
		return small(x.sub(small(1)).and(x.xor(ones(width))).length()), when(x.isZero(), guarded)
	case opReverseBits:
		return number{bits.Reverse64(x.hi), bits.Reverse64(x.lo)}.shr(128 - width), 0
	}
	return number{bits.ReverseBytes64(x.hi), bits.ReverseBytes64(x.lo)}.shr(128 - width), 0
}

func shift(o op, width int, x, count number) (number, facts) {
	signs := pick(x.bit(width-1), ones(width), number{})
	if !count.less(small(width)) {
		return pick(o == opAShr, signs, number{}), guarded
	}
	n := int(count.lo)
	if o == opShl {
		return x.shl(n), when(x.xor(signs).length()+n >= width, signedWrap) | when(x.length()+n > width, unsignedWrap)
	}
	return pick(o == opAShr, x.xor(signs).shr(n).xor(signs), x.shr(n)), when(!x.cut(n).isZero(), inexact)
}

func division(o op, width int, x, y number) (number, facts) {
	var met facts
	signed := o == opSDiv || o == opSRem
	if y.isZero() || signed && y == ones(width) && x == small(1).shl(width-1) {
		y, met = small(1), guarded
	}
	negativeX, negativeY := signed && x.bit(width-1), signed && y.bit(width-1)
	quotient, remainder := x.negateIf(negativeX, width).divide(y.negateIf(negativeY, width))
	if o == opURem || o == opSRem {
		return remainder.negateIf(negativeX, width), met
	}
	return quotient.negateIf(negativeX != negativeY, width), met | when(!remainder.isZero(), inexact)
}

func compareIntegers(predicate string, width int, x, y number) bool {
	if x == y {
		return predicate == "eq" || len(predicate) == 3 && predicate[2] == 'e'
	}
	switch predicate[0] {
	case 's':
		return x.signedLess(y, width) == (predicate[1] == 'l')
	case 'u':
		return x.less(y) == (predicate[1] == 'l')
	}
	return predicate == "ne"
}
