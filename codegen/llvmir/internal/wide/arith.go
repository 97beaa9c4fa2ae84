package wide

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Arith is an operation from ssa.Add to ssa.AShr, but for the upper halves of
// products and Abs.
func (b *Builder) Arith(op ssa.Op, x, y Int) Int {
	logical := op == ssa.And || op == ssa.Or || op == ssa.Xor
	switch {
	case IsNative(x.Bits) && !op.IsShift():
		return Int{b.One(b.Binary(op, x.Limbs[0], y.Limbs[0])), x.Bits}
	case logical:
		out := Int{b.Slice(len(x.Limbs)), x.Bits}
		for i := range out.Limbs {
			out.Limbs[i] = b.Binary(op, x.Limbs[i], y.Limbs[i])
		}
		return out
	case op.IsShift():
		return b.Shift(op, x, b.To(y, ssa.I32, false))
	}
	bits := x.Bits
	if bits == 1 || op > ssa.Mul {
		signed := op == ssa.SDiv || op == ssa.SRem || op == ssa.SMin || op == ssa.SMax
		x, y = b.Fill(x, signed), b.Fill(y, signed)
	}
	if bits <= 64 {
		return b.Extend(b.Of(b.Binary(op, x.Limbs[0], y.Limbs[0])), bits, false)
	}
	return Int{b.long(op, x, y).Limbs, bits}
}

func (b *Builder) long(op ssa.Op, x, y Int) Int {
	switch op {
	case ssa.Add, ssa.Sub:
		return Int{b.carry(op, x.Limbs, y.Limbs), x.Bits}
	case ssa.Mul:
		return Int{b.multiply(x.Limbs, y.Limbs), x.Bits}
	case ssa.UDiv, ssa.URem:
		return b.divide(op, x, y)
	case ssa.SDiv:
		return b.NegateIf(b.IsNegative(b.Arith(ssa.Xor, x, y)), b.divide(ssa.UDiv, b.Abs(x), b.Abs(y)))
	case ssa.SRem:
		return b.NegateIf(b.IsNegative(x), b.divide(ssa.URem, b.Abs(x), b.Abs(y)))
	}
	cond := [...]ssa.Cond{ssa.SMin: ssa.Lt, ssa.SMax: ssa.Gt, ssa.UMin: ssa.ULt, ssa.UMax: ssa.UGt}[op]
	return b.Choose(b.Compare(cond, x, y), x, y)
}

// carry adds or subtracts limbs.
func (b *Builder) carry(op ssa.Op, x, y []*ssa.Value) []*ssa.Value {
	if len(x) == 2 && b.HasCarry {
		text := op.String() + ".cc.u64 $0, #2, #4;\n" + op.String() + "c.u64 $1, #3, #5;"
		return b.Asm(&ssa.Template{Text: text, Results: []ssa.Type{ssa.I64, ssa.I64}}, x[0], x[1], y[0], y[1])
	}
	wrapped := ssa.ULt
	if op == ssa.Sub {
		wrapped = ssa.UGt
	}
	out := b.Slice(len(x))
	var carry *ssa.Value
	for i := range out {
		partial := b.Binary(op, x[i], y[i])
		if out[i] = partial; i > 0 {
			out[i] = b.Binary(op, partial, b.Resize(carry, ssa.I64, false))
		}
		if i < len(out)-1 {
			if carry = b.Cmp(wrapped, partial, x[i]); i > 0 {
				carry = b.Binary(ssa.Or, carry, b.Cmp(wrapped, out[i], partial))
			}
		}
	}
	return out
}

func (b *Builder) multiply(x, y []*ssa.Value) []*ssa.Value {
	row := func(op ssa.Op, factor *ssa.Value, n int) []*ssa.Value {
		products := b.Slice(n)
		for j := range products {
			products[j] = b.Binary(op, factor, y[j])
		}
		return products
	}
	n := len(x)
	sum := row(ssa.Mul, x[0], n)
	for i, factor := range x {
		if factor.IsConst(0) {
			continue
		}
		if i > 0 {
			copy(sum[i:], b.carry(ssa.Add, sum[i:], row(ssa.Mul, factor, n-i)))
		}
		copy(sum[i+1:], b.carry(ssa.Add, sum[i+1:], row(ssa.UMulHi, factor, n-i-1)))
	}
	return sum
}

// divide is long division of filled integers, a bit at a time from the highest
// set bit of x. The quotient enters x from below as x leaves it from above.
func (b *Builder) divide(op ssa.Op, x, y Int) Int {
	if power, ok := y.log2(); ok && op == ssa.UDiv {
		return b.Shift(ssa.LShr, x, b.Const(ssa.I32, int64(power)))
	} else if ok && power > 0 {
		return b.Extend(b.Extend(x, power, false), x.Bits, false)
	}
	n, one := len(x.Limbs), b.Const(ssa.I32, 1)
	skip := b.count(ssa.LeadingZeros, b.Arith(ssa.Or, x, b.Constant(x.Bits, 1)))
	start := slices.Concat(b.Shift(ssa.Shl, x, skip).Limbs, b.Constant(x.Bits, 0).Limbs, b.One(skip))
	end := b.Repeat(start, func(state []*ssa.Value) ([]*ssa.Value, *ssa.Value) {
		// The remainder never exceeds the bits taken from x, so it cannot overflow.
		both := b.Shift(ssa.Shl, Int{state[:2*n], 2 * x.Bits}, one).Limbs
		quotient, remainder := both[:n], Int{both[n:], x.Bits}
		fits := b.Compare(ssa.UGe, remainder, y)
		quotient[0] = b.Binary(ssa.Or, quotient[0], b.Resize(fits, ssa.I64, false))
		remainder = b.Choose(fits, b.Arith(ssa.Sub, remainder, y), remainder)
		done := b.Binary(ssa.Add, state[2*n], one)
		return slices.Concat(quotient, remainder.Limbs, b.One(done)), b.CmpConst(ssa.ULt, done, int64(x.Bits))
	})
	if op == ssa.URem {
		return Int{end[n : 2*n], x.Bits}
	}
	return Int{end[:n], x.Bits}
}

// log2 returns the power of two that x is, if it is a constant.
func (x Int) log2() (power int, ok bool) {
	ones := 0
	for i, limb := range x.Limbs {
		if limb.Op != ssa.Const {
			return 0, false
		}
		if ones += bits.OnesCount64(limb.Uint()); limb.Int != 0 {
			power = 64*i + bits.TrailingZeros64(limb.Uint())
		}
	}
	return power, ones == 1
}

// NegateIf returns -x if cond, and otherwise x.
func (b *Builder) NegateIf(cond *ssa.Value, x Int) Int {
	return b.Choose(cond, b.Arith(ssa.Sub, b.Constant(x.Bits, 0), x), x)
}

// Abs returns the magnitude of x.
func (b *Builder) Abs(x Int) Int {
	if IsNative(x.Bits) {
		return b.Of(b.Unary(ssa.Abs, x.Limbs[0]))
	}
	if top := x.Limbs[len(x.Limbs)-1]; top.Op == ssa.Const && top.Uint()>>((x.Bits-1)%64) == 0 {
		return x
	}
	return b.NegateIf(b.IsNegative(x), x)
}

// Overflow is Add, Sub or Mul, and whether the true result did not fit.
func (b *Builder) Overflow(op ssa.Op, signed bool, x, y Int) (Int, *ssa.Value) {
	result := b.Arith(op, x, y)
	switch {
	case op == ssa.Mul && (x.Bits == 32 || x.Bits == 64):
		if signed {
			sign := b.BinaryConst(ssa.AShr, result.Limbs[0], int64(x.Bits-1))
			return result, b.Cmp(ssa.Ne, b.Binary(ssa.SMulHi, x.Limbs[0], y.Limbs[0]), sign)
		}
		return result, b.CmpConst(ssa.Ne, b.Binary(ssa.UMulHi, x.Limbs[0], y.Limbs[0]), 0)
	case op == ssa.Mul:
		bits := max(32, (2*x.Bits+31)&^31)
		exact := b.Arith(op, b.Extend(x, bits, signed), b.Extend(y, bits, signed))
		result = b.Extend(exact, x.Bits, signed)
		return result, b.Compare(ssa.Ne, exact, b.Extend(result, bits, signed))
	case !signed && op == ssa.Add:
		return result, b.Compare(ssa.ULt, result, x)
	case !signed:
		return result, b.Compare(ssa.ULt, x, y)
	case op == ssa.Add:
		return result, b.Binary(ssa.Xor, b.Compare(ssa.Lt, result, x), b.IsNegative(y))
	}
	return result, b.Binary(ssa.Xor, b.Compare(ssa.Lt, x, y), b.IsNegative(result))
}

// Saturate is Add, Sub or Shl, with a result that stops at the ends of the range.
func (b *Builder) Saturate(op ssa.Op, signed bool, x, y Int) Int {
	var result Int
	var overflow *ssa.Value
	switch {
	case op == ssa.Shl:
		back := ssa.LShr
		if signed {
			back = ssa.AShr
		}
		result = b.Arith(op, x, y)
		overflow = b.Compare(ssa.Ne, b.Arith(back, result, y), x)
	case !signed && op == ssa.Add:
		return b.Arith(op, b.Arith(ssa.UMin, x, b.Arith(ssa.Xor, y, b.Constant(y.Bits, -1))), y)
	case !signed:
		return b.Arith(op, b.Arith(ssa.UMax, x, y), y)
	case x.Bits < 32:
		return b.clamp(b.Arith(op, b.Extend(x, 32, true), b.Extend(y, 32, true)), x.Bits, true)
	default: // not add.sat.s32, into which ptxas 13 folds an earlier, wrapping sum
		result, overflow = b.Overflow(op, true, x, y)
	}
	limit := b.Constant(x.Bits, -1)
	if signed {
		limit = b.Choose(b.IsNegative(x), b.Least(x.Bits), b.Greatest(x.Bits))
	}
	return b.Choose(overflow, limit, result)
}

// clamp narrows x to the nearest value that fits in a smaller width.
func (b *Builder) clamp(x Int, bits int, signed bool) Int {
	if signed {
		x = b.Arith(ssa.SMin, x, b.Extend(b.Greatest(bits), x.Bits, true))
		x = b.Arith(ssa.SMax, x, b.Extend(b.Least(bits), x.Bits, true))
	} else {
		x = b.Arith(ssa.UMin, x, b.Extend(b.Constant(bits, -1), x.Bits, false))
	}
	return b.Extend(x, bits, signed)
}
