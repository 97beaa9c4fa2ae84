package opt

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

const noWrap = ssa.NoSignedWrap | ssa.NoUnsignedWrap

func (s *Simplifier) integer(v *ssa.Value) *ssa.Value {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case ssa.Add:
		return s.add(v, x, y)
	case ssa.Sub:
		return s.subtract(v, x, y)
	case ssa.Mul:
		return s.multiply(v, x, y)
	case ssa.SDiv, ssa.UDiv, ssa.SRem, ssa.URem:
		return s.divide(v, x, y)
	case ssa.And:
		return s.and(x, y)
	case ssa.Or:
		return s.or(v, x, y)
	case ssa.Xor:
		return s.xor(v, x, y)
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return s.shift(v, x, y)
	case ssa.SMin, ssa.SMax, ssa.UMin, ssa.UMax:
		possible := s.outcomes(x, y, v.Op >= ssa.UMin)
		if v.Op == ssa.SMax || v.Op == ssa.UMax {
			possible = possible.Swapped()
		}
		if possible&ssa.Gt == 0 {
			return x
		} else if possible&ssa.Lt == 0 {
			return y
		}
	case ssa.Abs:
		if s.factsOf(x).nonNegative() {
			return x
		}
	case ssa.FunnelLeft, ssa.FunnelRight:
		if y.Op == ssa.Const && y.Int&int64(v.Type.Bits()-1) == 0 {
			return v.Args[v.Op-ssa.FunnelLeft]
		}
	}
	return nil
}

// negated returns x if v is 0-x, and otherwise nil.
func negated(v *ssa.Value) *ssa.Value {
	if v.Op == ssa.Sub && v.Args[0].IsConst(0) {
		return v.Args[1]
	}
	return nil
}

func (s *Simplifier) add(v, x, y *ssa.Value) *ssa.Value {
	if a, c, ok := withConst(x, ssa.Add); ok && y.Op == ssa.Const {
		flags := v.Flags & x.Flags & noWrap
		if sum, exact := addSaturating(c, y.Int); !exact || !exactly(sum).fits(v.Type, true) {
			flags &^= ssa.NoSignedWrap
		}
		return s.BinaryConst(ssa.Add, a, c+y.Int).With(flags)
	}
	switch {
	case y.IsConst(0):
		return x
	case negated(y) != nil:
		return s.Binary(ssa.Sub, x, negated(y))
	case negated(x) != nil:
		return s.Binary(ssa.Sub, y, negated(x))
	case x.Op == ssa.Sub && x.Args[1] == y:
		return x.Args[0]
	case y.Op == ssa.Sub && y.Args[1] == x:
		return y.Args[0]
	}
	return nil
}

func (s *Simplifier) subtract(v, x, y *ssa.Value) *ssa.Value {
	switch {
	case x == y:
		return s.Const(v.Type, 0)
	case y.Op == ssa.Const && y.Int != anything(v.Type).lo:
		return s.BinaryConst(ssa.Add, x, -y.Int).With(v.Flags & ssa.NoSignedWrap)
	case negated(y) != nil:
		return s.Binary(ssa.Add, x, negated(y))
	case x.Op == ssa.Add && x.Args[0] == y:
		return x.Args[1]
	case x.Op == ssa.Add && x.Args[1] == y:
		return x.Args[0]
	case y.Op == ssa.Sub && y.Args[0] == x:
		return y.Args[1]
	case x.Op == ssa.Add && y.Op == ssa.Add && x.Args[0] == y.Args[0]:
		return s.Binary(ssa.Sub, x.Args[1], y.Args[1])
	}
	return nil
}

// log2 returns the power of two that the constant v is, unsigned.
func log2(v *ssa.Value) (int64, bool) {
	return int64(bits.TrailingZeros64(v.Uint())), v.Op == ssa.Const && bits.OnesCount64(v.Uint()) == 1
}

// scaled returns x and c if v is x*c or the same as a shift.
func scaled(v *ssa.Value) (x *ssa.Value, c int64, ok bool) {
	if x, n, ok := withConst(v, ssa.Shl); ok {
		return x, 1 << uint32(n), true
	}
	return withConst(v, ssa.Mul)
}

func (s *Simplifier) multiply(v, x, y *ssa.Value) *ssa.Value {
	if y.Op != ssa.Const {
		return nil
	}
	if n, ok := log2(y); ok && y.Int > 0 {
		return s.BinaryConst(ssa.Shl, x, n).With(v.Flags & noWrap)
	}
	if a, c, ok := scaled(x); ok && s.once(x) {
		return s.BinaryConst(ssa.Mul, a, c*y.Int)
	}
	if y.Int == -1 {
		return s.Neg(x)
	}
	return nil
}

func (s *Simplifier) divide(v, x, y *ssa.Value) *ssa.Value {
	signed, quotient := v.Op == ssa.SDiv || v.Op == ssa.SRem, v.Op <= ssa.UDiv
	n, isPower := log2(y)
	switch {
	case y.IsConst(1) && quotient:
		return x
	case signed && s.factsOf(x).nonNegative() && s.factsOf(y).nonNegative():
		v.Op++
		return v
	case signed && isPower && y.Int > 0 && quotient && v.Has(ssa.Exact):
		return s.BinaryConst(ssa.AShr, x, n).With(ssa.Exact)
	case signed:
	case isPower && quotient:
		return s.BinaryConst(ssa.LShr, x, n)
	case isPower:
		return s.BinaryConst(ssa.And, x, y.Int-1)
	case !quotient && s.outcomes(x, y, true) == ssa.Lt:
		return x
	}
	return nil
}

// selected returns a simpler value that agrees with x in the bits of mask, or nil.
func (s *Simplifier) selected(x *ssa.Value, mask uint64) *ssa.Value {
	switch x.Op {
	case ssa.Or, ssa.Xor, ssa.Add:
		if x.Op == ssa.Add {
			mask = lowBits(bits.Len64(mask)) // carries come from below
		}
		for i, arg := range x.Args {
			if mask&^s.factsOf(arg).zeros == 0 {
				return x.Args[1-i]
			}
		}
	case ssa.And:
		if c := x.Args[1]; c.Op == ssa.Const && mask&^uint64(c.Int) == 0 {
			return x.Args[0]
		}
	}
	return nil
}

func (s *Simplifier) and(x, y *ssa.Value) *ssa.Value {
	switch {
	case x == y:
		return x
	case inverted(x) == y || inverted(y) == x:
		return s.Const(x.Type, 0)
	case y.Op != ssa.Const:
		return nil
	case ^s.factsOf(x).zeros&^uint64(y.Int) == 0:
		return x
	}
	if a, c, ok := withConst(x, ssa.And); ok {
		return s.BinaryConst(ssa.And, a, c&y.Int)
	}
	if a := s.selected(x, y.Uint()); a != nil {
		return s.Binary(ssa.And, a, y)
	}
	return nil
}

func (s *Simplifier) or(v, x, y *ssa.Value) *ssa.Value {
	switch {
	case x == y || y.IsConst(0):
		return x
	case y.IsConst(-1) || inverted(x) == y || inverted(y) == x:
		return s.Const(v.Type, -1)
	}
	if a, c, ok := withConst(x, ssa.Or); ok && y.Op == ssa.Const {
		return s.BinaryConst(ssa.Or, a, c|y.Int).With(v.Flags & x.Flags & ssa.Disjoint)
	}
	if y.Op == ssa.Shl {
		x, y = y, x
	}
	high, left, ok := withConst(x, ssa.Shl)
	if !ok || v.Type < ssa.I32 {
		return nil
	}
	if low, right, ok := withConst(y, ssa.LShr); ok && left+right == int64(v.Type.Bits()) && low == high && s.stage != Expanded {
		return s.Ternary(ssa.FunnelLeft, high, low, x.Args[1])
	}
	if v.Type == ssa.I64 && left == 32 && s.factsOf(y).fits(ssa.I32, false) {
		return s.Pack(s.Resize(y, ssa.I32, false), s.Resize(high, ssa.I32, false))
	}
	return nil
}

func (s *Simplifier) xor(v, x, y *ssa.Value) *ssa.Value {
	if a, c, ok := withConst(x, ssa.Xor); ok && y.Op == ssa.Const {
		return s.BinaryConst(ssa.Xor, a, c^y.Int)
	}
	switch {
	case x == y:
		return s.Const(v.Type, 0)
	case y.IsConst(0):
		return x
	case y.IsConst(-1) && x.Op == ssa.Cmp && s.once(x):
		return s.Cmp(x.Cond().Negated(x.Args[0].Type), x.Args[0], x.Args[1]).With(x.Flags)
	}
	return nil
}

func (s *Simplifier) shift(v, x, count *ssa.Value) *ssa.Value {
	if v.Op == ssa.AShr && s.factsOf(x).nonNegative() {
		v.Op = ssa.LShr
		return v
	}
	n, width := int64(count.Uint()), int64(v.Type.Bits())
	switch {
	case x.IsConst(0) || count.IsConst(0):
		return x
	case count.Op != ssa.Const:
		return nil
	case n >= width && v.Op == ssa.AShr:
		return s.BinaryConst(ssa.AShr, x, width-1)
	case n >= width:
		return s.Const(v.Type, 0)
	}
	if a, m, ok := withConst(x, v.Op); ok && 0 <= m && m < width {
		return s.BinaryConst(v.Op, a, m+n).With(v.Flags & x.Flags & (noWrap | ssa.Exact))
	}
	if v.Op == ssa.Shl {
		return s.shiftLeft(x, n)
	}
	if a := s.selected(x, lowBits(int(width))>>n<<n); a != nil {
		return s.Binary(v.Op, a, count)
	}
	a, m, ok := withConst(x, ssa.Shl)
	kept := ssa.IntType(int(width - n))
	switch {
	case x.Op == ssa.Pack && n == width/2:
		return s.Resize(x.Args[1], v.Type, v.Op == ssa.AShr)
	case !ok || m != n:
	case v.Op == ssa.LShr:
		return s.BinaryConst(ssa.And, a, int64(lowBits(int(width-n))))
	case x.Has(ssa.NoSignedWrap):
		return a
	case kept.IsInt():
		return s.Resize(s.Resize(a, kept, true), v.Type, true)
	}
	return nil
}

func (s *Simplifier) shiftLeft(x *ssa.Value, n int64) *ssa.Value {
	if a, c, ok := withConst(x, ssa.Mul); ok && s.once(x) {
		return s.BinaryConst(ssa.Mul, a, c<<n)
	}
	if (x.Op == ssa.LShr || x.Op == ssa.AShr) && x.Args[1].IsConst(n) {
		if x.Has(ssa.Exact) {
			return x.Args[0]
		}
		return s.BinaryConst(ssa.And, x.Args[0], -1<<n)
	}
	return nil
}
