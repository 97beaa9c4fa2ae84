package float

import (
	"math"
	"math/bits"
)

// No wider type exists for F64, so its directed roundings work on integers. An
// inexact intermediate has its lowest bit set, which is all that rounding needs.

// ordinary reports whether x is finite and not zero.
func ordinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// normalized is split with the significand's leading one moved to bit 62.
func normalized(x float64) (significand uint64, exponent int) {
	significand, exponent = split(x)
	shift := bits.LeadingZeros64(significand) - 1
	return significand << shift, exponent - shift
}

func fusedDouble(x, y, z float64, mode Mode) uint64 {
	switch {
	case !ordinary(x) || !ordinary(y):
		return F64.Round(oddSum(float64(x*y), z, mode), mode)
	case z != 0 && !ordinary(z):
		return F64.Round(z, mode)
	}
	sum := productTerm(x, y)
	if z != 0 {
		sum = sum.add(productTerm(z, 1))
	}
	if sum.magnitude == (uint128{}) {
		return F64.signed(mode == Down, 0)
	}
	shift := bits.Len64(sum.magnitude.hi)
	return F64.Scaled(sum.negative, sum.magnitude.shiftRightSticky(shift).lo, sum.exponent+shift, mode)
}

func divideDouble(x, y float64, mode Mode) uint64 {
	if !ordinary(x) || !ordinary(y) {
		return F64.Round(x/y, mode)
	}
	dividend, high := normalized(x)
	divisor, low := normalized(y)
	quotient, remainder := bits.Div64(dividend>>1, 0, divisor)
	return F64.Scaled((x < 0) != (y < 0), quotient|min(remainder, 1), high-low-63, mode)
}

func rootDouble(x float64, mode Mode) uint64 {
	if !ordinary(x) || x < 0 {
		return F64.Round(math.Sqrt(x), mode)
	}
	fraction, exponent := math.Frexp(x) // near 1, the residual cannot underflow
	if exponent&1 != 0 {
		fraction, exponent = fraction*2, exponent-1
	}
	root := math.Sqrt(fraction)
	significand, scale := normalized(root)
	if residual := math.FMA(-root, root, fraction); residual > 0 {
		significand++
	} else if residual < 0 {
		significand--
	}
	return F64.Scaled(false, significand, scale+exponent/2, mode)
}

// term is ±magnitude × 2^exponent.
type term struct {
	negative  bool
	magnitude uint128
	exponent  int
}

// productTerm returns x × y exactly, with two spare bits on top and twenty below.
func productTerm(x, y float64) term {
	a, ea := normalized(x)
	b, eb := normalized(y)
	hi, lo := bits.Mul64(a, b)
	return term{(x < 0) != (y < 0), uint128{hi, lo}, ea + eb}
}

func (t term) add(u term) term {
	if t.exponent < u.exponent {
		t, u = u, t
	}
	a, b := t.magnitude, u.magnitude.shiftRightSticky(t.exponent-u.exponent)
	if t.negative == u.negative {
		lo, carry := bits.Add64(a.lo, b.lo, 0)
		return term{t.negative, uint128{a.hi + b.hi + carry, lo}, t.exponent}
	}
	if a.hi < b.hi || a.hi == b.hi && a.lo < b.lo {
		a, b, t.negative = b, a, u.negative
	}
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return term{t.negative, uint128{a.hi - b.hi - borrow, lo}, t.exponent}
}

type uint128 struct{ hi, lo uint64 }

// shiftRightSticky shifts right, and sets the lowest bit if a one is lost.
func (u uint128) shiftRightSticky(n int) uint128 {
	switch {
	case n < 64:
		return uint128{u.hi >> n, u.hi<<(64-n) | u.lo>>n | min(u.lo<<(64-n), 1)}
	case n < 128:
		return uint128{0, u.hi>>(n-64) | min(u.hi<<(128-n)|u.lo, 1)}
	}
	return uint128{0, min(u.hi|u.lo, 1)}
}
