package opt

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// ReduceDivisions turns division by a constant into multiplication (Granlund and
// Montgomery, 1994), and finds a remainder from the quotient where both are wanted.
func ReduceDivisions(f *ssa.Func) bool {
	type division struct {
		op    ssa.Op
		x, y  *ssa.Value
		block *ssa.Block
	}
	isDivision := func(v *ssa.Value) bool { return v.Op >= ssa.SDiv && v.Op <= ssa.URem }
	var quotients map[division]*ssa.Value // has a key for each that is asked for, and its value once built
	for v := range f.Values() {
		if isDivision(v) {
			if quotients == nil {
				quotients = map[division]*ssa.Value{}
			}
			quotients[division{v.Op, v.Args[0], v.Args[1], v.Block}] = nil
		}
	}
	return quotients != nil && f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		if !isDivision(v) || v.Args[1].IsConst(0) {
			return v
		}
		x, y := v.Args[0], v.Args[1]
		key := division{ssa.SDiv + (v.Op-ssa.SDiv)%2, x, y, v.Block}
		q, wanted := quotients[key]
		switch {
		case q != nil:
		case y.Op == ssa.Const:
			q = divideByConstant(b, v, x, y)
		case v.Op == key.op:
			q = v
		case wanted:
			q = b.Binary(key.op, x, y)
		default:
			return v
		}
		if !v.Has(ssa.Exact) {
			quotients[key] = q
		}
		if v.Op == key.op {
			return q
		}
		return b.Binary(ssa.Sub, x, b.Binary(ssa.Mul, q, y))
	})
}

func divideByConstant(b *ssa.Builder, v, x, y *ssa.Value) *ssa.Value {
	signed := v.Op == ssa.SDiv || v.Op == ssa.SRem
	if v.Has(ssa.Exact) {
		return divideExactly(b, signed, x, y)
	}
	x = b.Resize(x, max(v.Type, ssa.I32), signed)
	if !signed {
		precision := v.Type.Bits()
		if v.Has(ssa.NonNegative) {
			precision--
		}
		return b.Resize(divideUnsigned(b, x, y.Uint(), precision), v.Type, false)
	}
	q := divideSigned(b, x, uint64(max(y.Int, -y.Int)))
	if y.Int < 0 {
		q = b.Neg(q)
	}
	return b.Resize(q, v.Type, false)
}

// divideExactly multiplies by the inverse, modulo 2^64, of the odd part of y.
func divideExactly(b *ssa.Builder, signed bool, x, y *ssa.Value) *ssa.Value {
	even := bits.TrailingZeros64(y.Uint())
	shift, odd := ssa.LShr, int64(y.Uint()>>even)
	if signed {
		shift, odd = ssa.AShr, y.Int>>even
	}
	inverse := odd
	for inverse*odd != 1 {
		inverse *= 2 - inverse*odd // Newton's step doubles the bits that are right
	}
	return b.BinaryConst(ssa.Mul, b.BinaryConst(shift, x, int64(even)), inverse)
}

// reciprocal returns the least m and shift for which x/d is x*m >> (width+shift) for all x of
// the given precision in bits. It reports false if m needs more than width bits.
func reciprocal(d uint64, width, precision int) (m uint64, shift int, ok bool) {
	for shift = 0; shift < bits.Len64(d-1); shift++ {
		q, r := powerOver(width+shift, d)
		if slack := width + shift - precision; slack >= 64 || d-r <= 1<<slack {
			return q + 1, shift, true
		}
	}
	return 0, shift, false
}

// powerOver divides 2^n by d. It returns the low 64 bits of the quotient.
func powerOver(n int, d uint64) (q, r uint64) {
	if n < 64 {
		return 1 << n / d, 1 << n % d
	}
	return bits.Div64(1<<(n-64)%d, 0, d)
}

func divideUnsigned(b *ssa.Builder, x *ssa.Value, d uint64, precision int) *ssa.Value {
	width, even := x.Type.Bits(), bits.TrailingZeros64(d)
	switch {
	case d>>even == 1:
		return b.BinaryConst(ssa.LShr, x, int64(even))
	case d>>(width-1) == 1:
		return b.Resize(b.CmpConst(ssa.UGe, x, int64(d)), x.Type, false)
	}
	m, shift, ok := reciprocal(d, width, precision)
	if !ok && even > 0 {
		x = b.BinaryConst(ssa.LShr, x, int64(even))
		m, shift, ok = reciprocal(d>>even, width, precision-even)
	}
	if ok {
		return b.BinaryConst(ssa.LShr, b.BinaryConst(ssa.UMulHi, x, int64(m)), int64(shift))
	}
	// The multiplier has one bit more than fits, which stands for adding x.
	m, _ = powerOver(width+shift, d)
	high := b.BinaryConst(ssa.UMulHi, x, int64(m+1))
	mean := b.Binary(ssa.Add, b.BinaryConst(ssa.LShr, b.Binary(ssa.Sub, x, high), 1), high)
	return b.BinaryConst(ssa.LShr, mean, int64(shift-1))
}

func divideSigned(b *ssa.Builder, x *ssa.Value, d uint64) *ssa.Value {
	width := int64(x.Type.Bits())
	if n := int64(bits.TrailingZeros64(d)); d>>n == 1 {
		bias := b.BinaryConst(ssa.LShr, b.BinaryConst(ssa.AShr, x, max(n-1, 0)), width-n)
		return b.BinaryConst(ssa.AShr, b.Binary(ssa.Add, x, bias), n)
	}
	m, shift, _ := reciprocal(d, int(width), int(width-1))
	q := b.BinaryConst(ssa.SMulHi, x, int64(m))
	if m>>(width-1) == 1 {
		q = b.Binary(ssa.Add, q, x) // the product took m as negative
	}
	return b.Binary(ssa.Add, b.BinaryConst(ssa.AShr, q, int64(shift)), b.BinaryConst(ssa.LShr, x, width-1))
}
