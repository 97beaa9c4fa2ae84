package opt

import "github.com/ptxtool/ptxtool/codegen/ssa"

// A GPU has 32-bit registers, so a 64-bit operation costs two or more, and taking the low half nothing.

// fitsWord reports whether both values can be truncated to I32 and extended again, and how.
func (s *Simplifier) fitsWord(x, y *ssa.Value) (signed, ok bool) {
	r := s.factsOf(x).union(s.factsOf(y))
	return !r.nonNegative(), r.fits(ssa.I32, !r.nonNegative())
}

func (s *Simplifier) word(x *ssa.Value) *ssa.Value { return s.Resize(x, ssa.I32, false) }

// narrow computes an I64 operation in 32 bits, or as a product of two I32, if the ranges allow.
func (s *Simplifier) narrow(v *ssa.Value) *ssa.Value {
	if v.Type != ssa.I64 || s.stage == Canonical || len(v.Args) != 2 {
		return nil
	}
	x, y := v.Args[0], v.Args[1]
	result := s.derive(v)
	signed := !result.nonNegative()
	fits := result.fits(ssa.I32, signed)
	switch v.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.And, ssa.Or, ssa.Xor, ssa.Shl:
		// The low half of these depends on the low halves alone.
	case ssa.UDiv, ssa.URem, ssa.UMin, ssa.UMax:
		signed, fits = s.fitsWord(x, y)
		fits = fits && !signed
	case ssa.LShr, ssa.AShr:
		signed = v.Op == ssa.AShr
		fits = s.factsOf(x).fits(ssa.I32, signed)
	case ssa.SDiv, ssa.SRem, ssa.SMin, ssa.SMax:
		r := s.factsOf(x).union(s.factsOf(y))
		signed, fits = true, r.fits(ssa.I32, true) && (v.Op >= ssa.SMin || s.factsOf(x).lo > anything(ssa.I32).lo || s.factsOf(y).lo >= 0)
	default:
		return nil
	}
	// A product by a constant is likely to be added to an address, and mad.wide does both.
	if _, _, isScaled := scaled(v); fits && s.stage == Narrowing && result.lo != result.hi && !isScaled {
		return s.Resize(s.Binary(v.Op, s.word(x), s.word(y)), ssa.I64, signed)
	}
	if s.stage == Expanded {
		return s.wideProduct(v, x, y)
	}
	return nil
}

func (s *Simplifier) wideProduct(v, x, y *ssa.Value) *ssa.Value {
	if _, c, ok := scaled(v); ok && c != 0 {
		y = s.Const(ssa.I64, c)
	} else if v.Op != ssa.Mul {
		return nil
	}
	signed, ok := s.fitsWord(x, y)
	switch {
	case !ok:
		return nil
	case signed:
		return s.Emit(ssa.SMulWide, ssa.I64, s.word(x), s.word(y))
	}
	return s.Emit(ssa.UMulWide, ssa.I64, s.word(x), s.word(y))
}

func (s *Simplifier) narrowCompare(v, x, y *ssa.Value) *ssa.Value {
	if x.Type != ssa.I64 || s.stage == Canonical {
		return nil
	}
	signed, ok := s.fitsWord(x, y)
	cond := v.Cond()
	switch {
	case !ok:
		return nil
	case !signed && cond != ssa.Eq && cond != ssa.Ne && !s.factsOf(x).union(s.factsOf(y)).fits(ssa.I32, true):
		cond |= ssa.Unsigned
	}
	return s.Cmp(cond, s.word(x), s.word(y))
}

// narrowTruncated computes only the low half of an I64 operation whose high half nothing needs.
func (s *Simplifier) narrowTruncated(x *ssa.Value) *ssa.Value {
	cheap := func(v *ssa.Value) bool { return v.Op == ssa.Const || v.Op == ssa.ZExt || v.Op == ssa.SExt }
	switch x.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.And, ssa.Or, ssa.Xor, ssa.Shl:
		if s.once(x) || cheap(x.Args[0]) && cheap(x.Args[1]) && s.stage == Narrowing && x.Op != ssa.Mul {
			return s.Binary(x.Op, s.word(x.Args[0]), s.word(x.Args[1]))
		}
	case ssa.Select:
		if s.once(x) {
			return s.Select(x.Args[0], s.word(x.Args[1]), s.word(x.Args[2]))
		}
	}
	return nil
}
