package opt

import (
	"math"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (s *Simplifier) conversion(v *ssa.Value) *ssa.Value {
	x, t := v.Args[0], v.Type
	if x.Op == ssa.Undef && (v.Op == ssa.Bitcast || v.Op == ssa.SpaceCast) {
		return s.Undef(t)
	}
	switch v.Op {
	case ssa.Trunc:
		return s.truncate(x, t)
	case ssa.ZExt, ssa.SExt:
		return s.extend(v, x, t)
	case ssa.Bitcast:
		if x.Type == t {
			return x
		} else if x.Op == ssa.Bitcast {
			return s.Convert(ssa.Bitcast, t, x.Args[0])
		}
	case ssa.SpaceCast:
		// Until spaces are inferred, a cast into a space and back says where the pointer leads.
		if x.Op == ssa.SpaceCast && x.Args[0].Type == t && (t != ssa.Ptr || s.stage == Expanded) {
			return x.Args[0]
		}
	case ssa.FConvert:
		// Widening is exact.
		if x.Op == ssa.FConvert && x.Type >= ssa.F32 && x.Args[0].Type < x.Type && (s.stage != Expanded || x.Args[0].Type == t) &&
			(v.Flags|x.Flags)&ssa.FlushToZero == 0 {
			return s.Convert(ssa.FConvert, t, x.Args[0]).With(v.Flags & ssa.FlushToZero)
		}
	case ssa.SToF, ssa.UToF:
		if x.Type == ssa.I64 && s.stage == Narrowing {
			if signed, ok := s.fitsWord(x, x); ok && signed && v.Op == ssa.SToF {
				return s.Convert(ssa.SToF, t, s.word(x))
			} else if ok && !signed {
				return s.Convert(ssa.UToF, t, s.word(x))
			}
		}
	case ssa.Pack:
		return s.pack(t, x, v.Args[1])
	case ssa.Low, ssa.High:
		return s.half(v, x)
	}
	return nil
}

func (s *Simplifier) truncate(x *ssa.Value, t ssa.Type) *ssa.Value {
	if t == ssa.Pred && s.stage == Expanded {
		return nil
	}
	switch x.Op {
	case ssa.ZExt, ssa.SExt, ssa.Trunc:
		return s.Resize(x.Args[0], t, x.Op == ssa.SExt)
	case ssa.Pack:
		return s.Resize(x.Args[0], t, false)
	case ssa.LShr, ssa.AShr:
		if a := x.Args[0]; x.Type == ssa.I64 && x.Args[1].Op == ssa.Const && x.Args[1].Int >= 32 {
			return s.Resize(s.BinaryConst(x.Op, s.Emit(ssa.High, ssa.I32, a), x.Args[1].Int-32), t, false)
		} else if x.Args[1].Op == ssa.Const && a.Op == ssa.Pack && int(x.Args[1].Uint())+t.Bits() <= a.Args[0].Type.Bits() {
			return s.Resize(s.Binary(ssa.LShr, a.Args[0], x.Args[1]), t, false)
		}
	}
	if a := s.selected(x, lowBits(t.Bits())); a != nil {
		return s.Resize(a, t, false)
	}
	if x.Type == ssa.I64 {
		if low := s.narrowTruncated(x); low != nil {
			return s.Resize(low, t, false)
		}
	}
	return nil
}

func (s *Simplifier) extend(v, x *ssa.Value, t ssa.Type) *ssa.Value {
	signed := v.Op == ssa.SExt
	switch {
	case x.Op == ssa.ZExt || x.Op == v.Op:
		return s.Resize(x.Args[0], t, x.Op == ssa.SExt)
	case signed && s.factsOf(x).nonNegative():
		v.Op = ssa.ZExt
		return v
	case x.Op != ssa.Trunc:
	case s.factsOf(x.Args[0]).fits(x.Type, signed), signed && x.Has(ssa.NoSignedWrap), !signed && x.Has(ssa.NoUnsignedWrap):
		// An I64 made from an I32 shows ptxas that its high half is no news.
		if x.Type != ssa.I32 || s.stage == Canonical {
			return s.Resize(x.Args[0], t, signed)
		}
	case !signed && x.Type < ssa.I32 && t == ssa.I32:
		return s.BinaryConst(ssa.And, s.Resize(x.Args[0], t, false), int64(lowBits(x.Type.Bits())))
	}
	return nil
}

// halfOf returns w if x is the given half of w, and otherwise nil.
func halfOf(x *ssa.Value, half ssa.Op) *ssa.Value {
	if x.Op == half || half == ssa.Low && x.Op == ssa.Trunc && x.Args[0].Type.Half() == x.Type {
		return x.Args[0]
	}
	return nil
}

func (s *Simplifier) pack(t ssa.Type, low, high *ssa.Value) *ssa.Value {
	if low.Op == ssa.Bitcast && high.Op == ssa.Bitcast {
		low, high = low.Args[0], high.Args[0]
	}
	if whole := halfOf(low, ssa.Low); whole != nil && whole == halfOf(high, ssa.High) {
		return s.Convert(ssa.Bitcast, t, whole)
	}
	if t.IsInt() && high.Type.IsInt() && high.IsConst(0) {
		return s.Resize(low, t, false)
	}
	return nil
}

func (s *Simplifier) half(v, x *ssa.Value) *ssa.Value {
	index := v.Op - ssa.Low
	switch {
	case x.Op == ssa.Undef:
		return s.Undef(v.Type)
	case x.Op == ssa.Pack:
		return x.Args[index]
	case x.Op == ssa.Bitcast && x.Args[0].Op == ssa.Pack:
		return s.Convert(ssa.Bitcast, v.Type, x.Args[0].Args[index])
	case v.Op == ssa.Low && x.Type.IsInt():
		return s.Resize(x, v.Type, false)
	}
	return nil
}

func (s *Simplifier) float(v *ssa.Value) *ssa.Value {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case v.Op == ssa.FNeg && x.Op == ssa.FNeg:
		return x.Args[0]
	case v.Op == ssa.FAbs && (x.Op == ssa.FNeg || x.Op == ssa.FAbs):
		v.Args[0] = x.Args[0]
		return v
	case v.Type < ssa.F32:
		return nil
	case (v.Op == ssa.FAdd || v.Op == ssa.FSub) && y.Op == ssa.FNeg:
		v.Op, v.Args[1] = ssa.FAdd+ssa.FSub-v.Op, y.Args[0]
		return v
	case y.Op != ssa.Const || len(v.Args) != 2 || v.Has(ssa.FlushToZero) && !v.Has(ssa.Reassociate) && v.Op != ssa.FDiv:
		return nil
	}
	switch c := y.Float(); {
	case v.Op == ssa.FMul && c == 1,
		v.Op == ssa.FAdd && c == 0 && (y.Int != 0 || v.Has(ssa.NoSignedZero)),
		v.Op == ssa.FSub && c == 0 && (y.Int == 0 || v.Has(ssa.NoSignedZero)):
		return x
	case v.Op == ssa.FDiv:
		const safe = 0x1p100 // the reciprocal is a normal number
		if fraction, _ := math.Frexp(math.Abs(c)); (fraction == 0.5 || v.Has(ssa.Reciprocal)) && 1/safe < math.Abs(c) && math.Abs(c) < safe {
			v.Op, v.Args[1] = ssa.FMul, s.Float(v.Type, 1/c)
			return v
		}
	}
	return nil
}
