package verify

import (
	"math"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// apply records in an operand that fits what the instruction takes it as.
func (c *operandChecker) apply(in *Instr, have *Operand, want *isa.Operand) {
	switch access := accessOf(want); {
	case have.Kind == Invalid:
	case have.Kind == Pair || have.Kind == Tuple:
		for i := range have.Elems {
			c.apply(in, &have.Elems[i], &want.Elems[i])
			have.Flags |= have.Elems[i].Flags & (Read | Written)
		}
	case have.Kind == Vector:
		for i := range have.Elems {
			c.applyScalar(in, &have.Elems[i], elementType(have, want, i), access)
		}
		have.Type, have.Flags = have.Elems[len(have.Elems)-1].Type, have.Flags|access
		if len(have.Elems) == 1 && (want.Lengths == nil || want.Is(isa.Pieces)) {
			*have = have.Elems[0]
		}
	case want.Kind == isa.Tuple:
		c.applyScalar(in, have, want.Elems[0].Type, Read)
	case want.Kind == isa.Address || want.Is(isa.Pointer):
		c.applyScalar(in, have, c.addressType(have), Read)
	default:
		c.applyScalar(in, have, want.Type, access)
	}
}

func accessOf(want *isa.Operand) OperandFlags {
	switch {
	case !want.Is(isa.Result):
		return Read
	case want.Is(isa.Accumulator):
		return Read | Written
	}
	return Written
}

// addressType returns the unsigned type that is as wide as an address operand.
func (c *operandChecker) addressType(have *Operand) isa.Type {
	if have.Kind == Reg {
		return isa.U8.WithBits(c.declaredType(have).Bits())
	}
	return isa.U8.WithBits(c.program.AddressBits)
}

func (c *operandChecker) applyScalar(in *Instr, have *Operand, t isa.Type, access OperandFlags) {
	switch have.Kind {
	case Reg:
		if t.IsOpaque() {
			c.requireHandle(in)
		}
	case Immediate:
		have.convert(t, c.fn)
	case Special:
		if s := isa.Special(have.Index); !c.isSettled(c.specials[s]) {
			c.require(in, &c.specials[s], s.String(), s.Requirement())
		}
	case Element:
		for i := range have.Elems {
			index := &have.Elems[i]
			index.Type, index.Flags = c.declaredType(index), index.Flags|Read
		}
	}
	have.Type, have.Flags = t, have.Flags|access
}

// convertLiteral returns the bits of a literal as another type, with zeros above them.
func convertLiteral(value uint64, from, to isa.Type) uint64 {
	switch {
	case from == isa.F64 && to.Bits() == 32:
		return uint64(math.Float32bits(float32(math.Float64frombits(value))))
	case from == isa.F32 && to == isa.F64:
		return math.Float64bits(float64(math.Float32frombits(uint32(value))))
	case to == isa.Pred:
		return min(value, 1)
	case to.Bits() < 64:
		return value & (1<<to.Bits() - 1)
	}
	return value
}
