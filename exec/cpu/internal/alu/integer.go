package alu

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Integer arithmetic (manual, 9.7.1).

// integer describes an integer, bit or predicate type.
type integer struct {
	bits uint64
	mask uint64
	sign uint64 // the sign bit, or 0 if the type has none
}

func integerOf(t isa.Type) integer { return newInteger(uint64(t.Element().Bits()), t.IsSigned()) }

func newInteger(bits uint64, signed bool) integer {
	return integer{bits, lowBits(bits), bit(signed) << (bits - 1)}
}

func lowBits(n uint64) uint64 { return 1<<n - 1 }

func (t integer) signed() bool { return t.sign != 0 }

// resized returns the type with t's signedness and the given width.
func (t integer) resized(bits uint64) integer { return newInteger(bits, t.signed()) }

// rank maps the values of t, in order, onto unsigned numbers.
func (t integer) rank(a uint64) uint64 { return a&t.mask ^ t.sign }

// extend widens a to 64 bits, by sign or by zeros.
func (t integer) extend(a uint64) uint64 { return t.rank(a) - t.sign }

func (t integer) value(a uint64) int64 { return int64(t.extend(a)) }

// largest returns the greatest value of t.
func (t integer) largest() uint64 { return t.mask - t.sign }

// clamp returns the value of t that is nearest to n.
func (t integer) clamp(n int64) int64 {
	return max(-int64(t.sign), min(n, int64(min(t.largest(), math.MaxInt64))))
}

func (t integer) saturate(n int64) uint64 { return uint64(t.clamp(n)) & t.mask }

func addInteger(d *decoder, t integer) Func {
	subtract, mask := d.Opcode == "sub", t.mask
	switch {
	case d.Has(".cc"):
		return addWithCarry(d, t)
	case d.Take(".sat"):
		if subtract {
			return func(a, b, _, _ uint64) uint64 { return t.saturate(t.value(a) - t.value(b)) }
		}
		return func(a, b, _, _ uint64) uint64 { return t.saturate(t.value(a) + t.value(b)) }
	case subtract:
		return func(a, b, _, _ uint64) uint64 { return (a - b) & mask }
	}
	return func(a, b, _, _ uint64) uint64 { return (a + b) & mask }
}

func multiplyInteger(d *decoder, t integer) Func {
	switch d.Choose(".lo", ".hi", ".wide") {
	case ".hi":
		return func(a, b, _, _ uint64) uint64 { return t.highProduct(a, b) }
	case ".wide":
		mask := lowBits(2 * t.bits)
		return func(a, b, _, _ uint64) uint64 { return t.extend(a) * t.extend(b) & mask }
	}
	return func(a, b, _, _ uint64) uint64 { return a * b & t.mask }
}

func (t integer) highProduct(a, b uint64) uint64 {
	if t.bits < 64 {
		return t.extend(a) * t.extend(b) >> t.bits & t.mask
	}
	high, _ := bits.Mul64(a, b)
	if t.signed() {
		high -= a>>63*b + b>>63*a
	}
	return high
}

func multiplyAddInteger(d *decoder, t integer) Func {
	switch {
	case d.Has(".cc"):
		return multiplyAddWithCarry(d, t)
	case !d.Has(".sat") && d.Take(".lo"):
		return func(a, b, c, _ uint64) uint64 { return (a*b + c) & t.mask }
	case d.Has(".wide"):
		return accumulate(d, t.resized(2*t.bits), multiplyInteger(d, t))
	}
	return accumulate(d, t, multiplyInteger(d, t))
}

// accumulate adds the third source to a product of type t.
func accumulate(d *decoder, t integer, product Func) Func {
	if d.Take(".sat") {
		return func(a, b, c, _ uint64) uint64 { return t.saturate(t.value(product(a, b, 0, 0)) + t.value(c)) }
	}
	return func(a, b, c, _ uint64) uint64 { return (product(a, b, 0, 0) + c) & t.mask }
}

func multiply24(d *decoder, t integer) Func {
	factor, shift := t.resized(24), 16*bit(d.Choose(".lo", ".hi") == ".hi")
	return func(a, b, _, _ uint64) uint64 { return factor.extend(a) * factor.extend(b) >> shift & t.mask }
}

func multiplyAdd24(d *decoder, t integer) Func { return accumulate(d, t, multiply24(d, t)) }

func sumOfDifference(_ *decoder, t integer) Func {
	return func(a, b, c, _ uint64) uint64 {
		a, b = t.rank(a), t.rank(b)
		return (c + max(a, b) - min(a, b)) & t.mask
	}
}

func divideInteger(_ *decoder, t integer) Func {
	return func(a, b, _, _ uint64) uint64 {
		switch {
		case b&t.mask == 0:
			return t.mask
		case t.signed():
			return uint64(t.value(a)/t.value(b)) & t.mask
		}
		return (a & t.mask) / (b & t.mask)
	}
}

func remainder(_ *decoder, t integer) Func {
	return func(a, b, _, _ uint64) uint64 {
		switch {
		case b&t.mask == 0:
			return t.mask
		case t.signed():
			return uint64(t.value(a)%t.value(b)) & t.mask
		}
		return (a & t.mask) % (b & t.mask)
	}
}

func absInteger(_ *decoder, t integer) Func {
	return func(a, _, _, _ uint64) uint64 { return uint64(max(t.value(a), -t.value(a))) & t.mask }
}

func negateInteger(_ *decoder, t integer) Func {
	return func(a, _, _, _ uint64) uint64 { return -a & t.mask }
}

func extremeInteger(d *decoder, t integer) Func {
	floor := t.sign * bit(d.Take(".relu")) // the rank of zero, or the lowest
	if d.Opcode == "min" {
		return func(a, b, _, _ uint64) uint64 { return max(min(t.rank(a), t.rank(b)), floor) ^ t.sign }
	}
	return func(a, b, _, _ uint64) uint64 { return max(t.rank(a), t.rank(b), floor) ^ t.sign }
}

// dotProduct is dp4a, on four bytes of each source, and dp2a, on two half-words and two bytes.
func dotProduct(d *decoder, t integer) Func {
	terms, skip := uint64(4), uint64(0)
	if d.Opcode == "dp2a" {
		terms, skip = 2, 16*bit(d.Choose(".lo", ".hi") == ".hi")
	}
	left, right := t.resized(32/terms), integerOf(d.types[len(d.types)-1]).resized(8)
	return func(a, b, c, _ uint64) uint64 {
		for i := range terms {
			c += left.extend(a>>(i*left.bits)) * right.extend(b>>(skip+i*8))
		}
		return c & t.mask
	}
}
