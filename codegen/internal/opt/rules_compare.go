package opt

import "github.com/ptxtool/ptxtool/codegen/ssa"

func (s *Simplifier) compare(v *ssa.Value) *ssa.Value {
	x, y, cond := v.Args[0], v.Args[1], v.Cond()
	equality := cond&^ssa.Unsigned == ssa.Eq || cond&^ssa.Unsigned == ssa.Ne
	switch {
	case x.Op == ssa.Const && y.Op != ssa.Const:
		v.Args[0], v.Args[1], v.Int = y, x, int64(cond.Swapped())
		return v
	case x.Type.IsFloat():
		return nil
	case equality && cond&ssa.Unsigned != 0:
		v.Int &^= int64(ssa.Unsigned)
		return v
	case x.Type.IsPtr():
		return s.comparePointers(cond, x, y)
	case x.Type == ssa.Pred && cond == ssa.Ne:
		return s.Binary(ssa.Xor, x, y)
	case x.Type == ssa.Pred && cond == ssa.Eq:
		return s.Binary(ssa.Xor, x, s.Not(y))
	}
	switch possible := s.outcomes(x, y, cond&ssa.Unsigned != 0); {
	case possible&cond == 0:
		return s.Bool(false)
	case possible&^cond == 0:
		return s.Bool(true)
	}
	if y.Op == ssa.Const {
		if w := s.compareConst(v, x, y, equality); w != nil {
			return w
		}
	}
	return s.narrowCompare(v, x, y)
}

func (s *Simplifier) compareConst(v, x, y *ssa.Value, equality bool) *ssa.Value {
	cond := v.Cond()
	// A choice between constants is compared on each side, and the results fold.
	switch {
	case x.Op == ssa.Select && x.Args[1].Op == ssa.Const && x.Args[2].Op == ssa.Const:
		return s.Select(x.Args[0], s.Cmp(cond, x.Args[1], y), s.Cmp(cond, x.Args[2], y))
	case (x.Op == ssa.ZExt || x.Op == ssa.SExt) && x.Args[0].Type == ssa.Pred:
		ifTrue := s.Resize(s.Bool(true), x.Type, x.Op == ssa.SExt)
		return s.Select(x.Args[0], s.Cmp(cond, ifTrue, y), s.Cmp(cond, s.Const(x.Type, 0), y))
	case !equality || !s.once(x):
	case y.Int == 0 && (x.Op == ssa.Sub || x.Op == ssa.Xor):
		return s.Cmp(cond, x.Args[0], x.Args[1])
	case x.Op == ssa.Add && x.Args[1].Op == ssa.Const:
		return s.CmpConst(cond, x.Args[0], y.Int-x.Args[1].Int)
	}
	return nil
}

func (s *Simplifier) comparePointers(cond ssa.Cond, x, y *ssa.Value) *ssa.Value {
	switch {
	case x == y:
		return s.Bool(cond&ssa.Eq != 0)
	case x.Op == ssa.SpaceCast && y.Op == ssa.SpaceCast && x.Type == ssa.Ptr && x.Args[0].Type == y.Args[0].Type && x.Args[0].Type == ssa.PtrGlobal:
		return s.Cmp(cond, x.Args[0], y.Args[0])
	case !y.IsConst(0) || cond != ssa.Eq && cond != ssa.Ne || x.Type != ssa.Ptr:
		return nil
	}
	// Within a space, an object may well lie at address 0.
	if base := baseOf(x); base.Op == ssa.Alloca || base.Op == ssa.ParamAddr || base.Op == ssa.FuncAddr || base.Op == ssa.Addr {
		return s.Bool(cond == ssa.Ne)
	}
	return nil
}

func (s *Simplifier) selection(v *ssa.Value) *ssa.Value {
	cond, x, y := v.Args[0], v.Args[1], v.Args[2]
	switch {
	case x == y || cond.IsConst(-1) || y.Op == ssa.Undef || cond.Op == ssa.Undef:
		return x
	case cond.IsConst(0) || x.Op == ssa.Undef:
		return y
	case inverted(cond) != nil:
		return s.Select(inverted(cond), y, x)
	case x.Op == ssa.Select && x.Args[0] == cond:
		return s.Select(cond, x.Args[1], y)
	case y.Op == ssa.Select && y.Args[0] == cond:
		return s.Select(cond, x, y.Args[2])
	case v.Type == ssa.Pred:
		return s.predicateLogic(cond, x, y)
	case !v.Type.IsInt() || s.stage == Expanded:
		return nil
	case y.IsConst(0) && (x.IsConst(1) || x.IsConst(-1)):
		return s.Resize(cond, v.Type, x.Int < 0)
	case x.IsConst(0) && (y.IsConst(1) || y.IsConst(-1)):
		return s.Resize(s.Not(cond), v.Type, y.Int < 0)
	case cond.Op == ssa.Cmp:
		if w := s.extreme(cond, x, y); w != nil {
			return w
		}
		if w := s.distance(cond, x, y); w != nil {
			return w
		}
	}
	if v.Type == ssa.I64 && s.stage == Narrowing {
		if signed, ok := s.fitsWord(x, y); ok {
			return s.Resize(s.Select(cond, s.word(x), s.word(y)), ssa.I64, signed)
		}
	}
	return nil
}

func (s *Simplifier) predicateLogic(cond, x, y *ssa.Value) *ssa.Value {
	switch {
	case y.IsConst(0) || y == cond:
		return s.Binary(ssa.And, cond, x)
	case x.IsConst(-1) || x == cond:
		return s.Binary(ssa.Or, cond, y)
	case x.IsConst(0):
		return s.Binary(ssa.And, s.Not(cond), y)
	case y.IsConst(-1):
		return s.Binary(ssa.Or, s.Not(cond), x)
	}
	return nil
}

// extreme recognises a minimum, a maximum or an absolute value in "cmp ? x : y".
func (s *Simplifier) extreme(cmp, x, y *ssa.Value) *ssa.Value {
	cond, a, b := cmp.Cond(), cmp.Args[0], cmp.Args[1]
	if a == y && (b == x || negated(x) == y) {
		cond, x, y = cond.Negated(x.Type), y, x
	}
	op := ssa.SMin
	if cond&ssa.Unsigned != 0 {
		op = ssa.UMin
	}
	switch {
	case a != x:
	case b.IsConst(0) && negated(y) == x && (cond == ssa.Gt || cond == ssa.Ge):
		return s.Unary(ssa.Abs, x)
	case b != y:
	case cond&ssa.Ne == ssa.Lt:
		return s.Binary(op, x, y)
	case cond&ssa.Ne == ssa.Gt:
		return s.Binary(op+1, x, y)
	}
	return nil
}

// distance turns a choice between a-b and b-a into a difference of extremes, which needs no predicate.
func (s *Simplifier) distance(cond, x, y *ssa.Value) *ssa.Value {
	if x.Op != ssa.Sub || y.Op != ssa.Sub || x.Args[0] != y.Args[1] || x.Args[1] != y.Args[0] || !s.once(x) || !s.once(y) {
		return nil
	}
	a, b := x.Args[0], x.Args[1]
	if first, second := s.extreme(cond, a, b), s.extreme(cond, b, a); first != nil && second != nil {
		return s.Binary(ssa.Sub, first, second)
	}
	return nil
}
