package analysis

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// Maker returns the instruction that alone makes the value of an operand, or None.
func (f *Func) Maker(instr int32, o *verify.Operand) int32 {
	if value := f.Value(instr, o); value > flow.Incoming && f.SSA.Values[value].Prior == None {
		return f.SSA.Values[value].Instr
	}
	return None
}

// literal returns a constant that an operand is, or is a copy of. Unlike a Fact, it holds on paths that write nothing too.
func (f *Func) literal(instr int32, o *verify.Operand) (uint64, bool) {
	if mov := f.Maker(instr, o); mov != None && f.Ops[mov].Kind == Move && f.Code[mov].Operands[0].Kind == verify.Reg && !o.Is(verify.Negated) {
		o = &f.Code[mov].Operands[1]
	}
	return o.Value, o.Kind == verify.Immediate
}

// ignoresInputs reports whether an instruction gives one result whatever it reads, as x & 0 and x - x do.
func (f *Func) ignoresInputs(instr int32) bool {
	op, operands := f.Ops[instr], f.Code[instr].Operands
	if !op.Kind.computable() || op.Kind == Select || op.Kind == Mad || op.float || op.combine != Other || op.Is(ReadsCarry) || len(operands) < 3 {
		return false
	}
	a, b := &operands[1], &operands[len(operands)-1]
	if y, ok := f.literal(instr, b); ok {
		return op.isSettledBy(y, true)
	}
	if x, ok := f.literal(instr, a); ok {
		return op.isSettledBy(x, false)
	}
	switch op.Kind {
	case Sub, Compare:
		return areSame(a, b)
	case And, Or, Xor:
		return op.Kind == Xor && areSame(a, b) || f.isComplement(instr, a, b) || f.isComplement(instr, b, a)
	}
	return false
}

// isSettledBy reports whether a constant, as the last operand of op or else the first, leaves the others no say.
func (op *Op) isSettledBy(n uint64, last bool) bool {
	switch op.Kind {
	case Mul, MulHigh:
		return n == 0
	case Shl, Shr:
		return last && n >= uint64(op.bits) && !op.signed || !last && n == 0
	case Extract:
		return last && uint8(n) == 0
	case Rem:
		return last && n == 1
	case And, Or, Min, Max, Compare: // these are monotonic, so the ends of the range tell
		least, most := uint64(0), lowBits(op.bits)
		if op.signed {
			least, most = most/2+1, most/2
		}
		with := func(x uint64) uint64 {
			if last {
				return op.compute(x, n, 0)
			}
			return op.compute(n, x, 0)
		}
		return with(least) == with(most) && (op.Kind != Compare || op.orders())
	}
	return false
}

func areSame(a, b *verify.Operand) bool {
	return a.Kind == verify.Reg && b.Kind == verify.Reg && a.Index == b.Index && a.Value == b.Value && a.Is(verify.Negated) == b.Is(verify.Negated)
}

// isComplement reports whether b has every bit of a turned over.
func (f *Func) isComplement(instr int32, a, b *verify.Operand) bool {
	if a.Kind != verify.Reg || b.Kind != verify.Reg {
		return false
	}
	if a.Is(verify.Negated) != b.Is(verify.Negated) {
		return a.Index == b.Index
	}
	not := f.Maker(instr, b)
	if not == None || f.Ops[not].Kind != Not {
		return false
	}
	source := &f.Code[not].Operands[1]
	return source.Kind == verify.Reg && source.Index == a.Index && !source.Is(verify.Negated) && f.Value(not, source) == f.Value(instr, a)
}

// ignoredRegister returns the one of two sources from which an instruction picks no bit, or None.
func (f *Func) ignoredRegister(instr int32) int32 {
	in, op := &f.Code[instr], f.Ops[instr]
	if op.Kind != Other || !op.Is(picksBits) || len(in.Operands) < 4 {
		return None
	}
	n, ok := f.literal(instr, &in.Operands[len(in.Operands)-1])
	var first, second bool // which is ignored
	switch {
	case !ok:
	case in.Opcode == "bfi":
		start, known := f.literal(instr, &in.Operands[3])
		first, second = uint8(n) == 0 || known && uint8(start) >= op.bits, known && uint8(start) == 0 && uint8(n) >= op.bits
	case in.Opcode == "prmt" && in.Text == "prmt.b32":
		first, second = n&0x4444 == 0x4444, n&0x4444 == 0
	case in.Opcode == "shf":
		if in.Has(".wrap") {
			n %= 32
		}
		if first, second = n >= 32, n == 0; in.Has(".l") {
			first, second = second, first
		}
	}
	ignored, other := &in.Operands[1], &in.Operands[2]
	if second {
		ignored, other = other, ignored
	}
	if !first && !second || ignored.Kind != verify.Reg || other.Kind == verify.Reg && other.Index == ignored.Index {
		return None
	}
	return ignored.Index
}
