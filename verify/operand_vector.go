package verify

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// fitVector checks a vector as ptxas does, which the manual does not spell out.
// Each element must agree with the one before it. If all have one type, that is
// the vector's type; otherwise it is untyped bits as wide as the first.
func (c *operandChecker) fitVector(have *Operand, want *isa.Operand) misfit {
	switch {
	case have.Kind != Vector && want.Is(isa.Bare):
		return misfit{c.fitScalar(have, want), have, want}
	case have.Kind != Vector || have.Is(Bracketed):
		return misfit{wrongKind, have, want}
	case want.Lengths != nil && !slices.Contains(want.Lengths, len(have.Elems)):
		return misfit{wrongLength, have, want}
	}
	var first, previous *Operand
	mixed := false
	for i := range have.Elems {
		elem := &have.Elems[i]
		switch why := fitElement(elem, want); {
		case why != fits:
			return misfit{why, elem, want}
		case elem.Kind == Immediate && !valuesOf(want, i).Has(int64(elem.Value)):
			return misfit{wrongValue, elem, want}
		case elem.Kind == Sink:
		case c.ownType(elem) == isa.NoType:
			return misfit{} // it has been reported
		case c.ownType(elem) == isa.Pred && want.Is(isa.Exact|isa.RegisterOnly):
			return misfit{wrongType, elem, want}
		case i == 0 && want.Is(isa.Indexed):
			if t := c.ownType(elem); !isIntegral(t) || elem.Kind != Immediate && t.Bits() != 32 {
				return misfit{wrongType, elem, want}
			}
		case first == nil:
			first, previous = elem, elem
		case !c.agree(previous, elem):
			return c.blameElement(have, want, misfit{mixedElements, elem, want})
		default:
			mixed, previous = mixed || c.ownType(elem) != c.ownType(first), elem
		}
	}
	if first == nil {
		return misfit{wrongKind, have, want}
	}
	if first.Kind == Special && !want.Is(isa.Pieces) && want.Is(isa.SpecialOK) && !mixed {
		return misfit{fitSpecial(isa.Special(first.Index), want), first, want}
	}
	if !c.fitsAsElements(first, mixed, elementType(have, want, len(have.Elems)-1), want.Flags) {
		return c.blameElement(have, want, misfit{wrongType, first, want})
	}
	return misfit{}
}

// valuesOf returns what a constant may be as element i of a vector.
func valuesOf(want *isa.Operand, i int) isa.Values {
	if i == 0 {
		return want.Values
	}
	return want.Later
}

func fitElement(elem *Operand, want *isa.Operand) reason {
	switch {
	case elem.Is(Negated):
		return wrongNegation
	case elem.Is(Selected):
		return wrongSelector
	case elem.Is(Bracketed), elem.Kind == Reg && elem.Value != 0:
		return wrongKind
	case elem.Kind == Sink:
		return only(want.Is(isa.Result) && !want.Is(isa.NoSink), wrongKind)
	case elem.Kind == Immediate:
		return only(!want.Is(isa.Result), wrongKind)
	case elem.Kind == Special:
		return only(!want.Is(isa.Result|isa.RegisterOnly), wrongKind)
	}
	return only(elem.Kind == Reg || elem.Kind == Invalid, wrongKind)
}

// ownType returns the type of an element. To ptxas most special registers are untyped.
func (c *operandChecker) ownType(elem *Operand) isa.Type {
	switch elem.Kind {
	case Immediate:
		return elem.Type
	case Special:
		if t := c.declaredType(elem); t != isa.Pred {
			return isa.B8.WithBits(t.Bits())
		}
	}
	return c.declaredType(elem)
}

// elementBits returns the width of a type in a vector, where a predicate counts as a word.
func elementBits(t isa.Type) int {
	if t == isa.Pred {
		return 32
	}
	return t.Bits()
}

// agree reports whether two elements can be neighbours.
func (c *operandChecker) agree(a, b *Operand) bool {
	s, t := c.ownType(a), c.ownType(b)
	if a.Kind == Immediate || b.Kind == Immediate {
		return s.IsBits() || t.IsBits() || s.IsInteger() && t.IsInteger() || s.IsFloat() && t.IsFloat() && !s.IsPacked() && !t.IsPacked()
	}
	return s == t || elementBits(s) == elementBits(t) && (s.IsBits() || t.IsBits() || s.IsInteger() && t.IsInteger())
}

func (c *operandChecker) fitsAsElements(first *Operand, mixed bool, want isa.Type, flags isa.OperandFlags) bool {
	t := c.ownType(first)
	switch {
	case first.Kind == Immediate && !mixed:
		return takesLiteral(want, t) && flags&isa.RegisterOnly == 0
	case first.Kind == Immediate:
		return takesLiteral(want, t) || want == isa.F32 || want == isa.F64 || isIntegral(want) && !want.IsPacked() || flags&isa.FromModifier == 0
	case mixed:
		t = isa.B8.WithBits(elementBits(t))
	}
	return holds(t, want, flags) || flags&isa.Exact == 0 && t.IsInteger() && t.Bits() == want.Bits() && (want == isa.F32 || want == isa.F64 || want == isa.F16)
}

// blameElement returns the first element that would not fit even alone, or else fallback.
func (c *operandChecker) blameElement(have *Operand, want *isa.Operand, fallback misfit) misfit {
	for i := range have.Elems {
		elem := &have.Elems[i]
		if c.ownType(elem) != isa.NoType && !c.fitsAsElements(elem, false, elementType(have, want, i), want.Flags) {
			return misfit{wrongType, elem, want}
		}
	}
	return fallback
}

// elementType returns what the instruction takes element i of a vector as.
func elementType(have *Operand, want *isa.Operand, i int) isa.Type {
	switch {
	case want.Is(isa.Pieces):
		return want.Type.WithBits(want.Type.Bits() / len(have.Elems))
	case want.Is(isa.Indexed) && i == 0:
		return isa.U32
	}
	return want.Type
}
