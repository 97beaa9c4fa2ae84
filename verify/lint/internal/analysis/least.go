package analysis

import "github.com/ptxtool/ptxtool/verify"

// LeastOffset returns a bound below which an address cannot lie in its variable,
// if it is a constant offset and indexes that are never negative.
func (f *Func) LeastOffset(a *Access) (int64, bool) {
	const maxIndexes = 4
	instr, o, offset := a.Instr, a.Operand, int64(0)
	for range maxIndexes {
		if fact := f.Fact(instr, o); fact.Exact() {
			return offset + int64(fact.Offset), fact.Root == a.Address.Root
		}
		add := f.Maker(instr, o)
		if add == None || f.Ops[add].Kind != Add {
			break
		}
		base, index := &f.Code[add].Operands[1], &f.Code[add].Operands[2]
		if f.Fact(add, index).Root == a.Address.Root {
			base, index = index, base
		}
		n, fixed := f.Fact(add, index).Constant()
		if fixed {
			offset += int64(n)
		} else if !f.isUnsigned(add, index) {
			break
		}
		instr, o, offset = add, base, offset+int64(o.Value)
	}
	return 0, false
}

// isUnsigned reports whether an operand is too narrow to take anything from a sum.
func (f *Func) isUnsigned(instr int32, o *verify.Operand) bool {
	maker := f.Maker(instr, o)
	if maker == None || f.Ops[maker].Kind != And && f.Ops[maker].Kind != Mul {
		return false
	}
	op := f.Ops[maker]
	n, fixed := f.literal(maker, &f.Code[maker].Operands[2])
	return fixed && n < maxScale && (op.Kind == And || !op.signed && op.resultBits > op.bits)
}
