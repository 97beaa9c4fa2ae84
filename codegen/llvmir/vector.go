package llvmir

import (
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// fillsWords reports whether typ is a vector of bytes or shorts that fills 32-bit registers.
func fillsWords(typ *ir.Type) bool {
	return typ.Kind == ir.Vector && (typ.Elem.IsInt(8) || typ.Elem.IsInt(16)) && typ.Len*typ.Elem.Bits%32 == 0
}

// pack returns the registers that hold the lanes of a vector, and unpack the lanes in them.
func (t *translator) pack(typ *ir.Type, lanes parts) parts {
	return t.b.Regroup(lanes, t.shape(typ).parts, t.registers(typ))
}

func (t *translator) unpack(typ *ir.Type, words parts) parts {
	return t.b.Regroup(words, t.registers(typ), t.shape(typ).parts)
}

// staysPacked reports whether a phi or a select should choose among whole registers:
// they are how its operands come, and how PTX computes with pairs of halves.
func (t *translator) staysPacked(in *ir.Instr) bool {
	if !fillsWords(in.Type) {
		return isPairs(in.Type)
	}
	for i := range in.Args {
		if def := t.body.Def(&in.Args[i]); def != nil && def.Type == in.Type {
			switch def.Op {
			case ir.Load, ir.And, ir.Or, ir.Xor, ir.BitCast, ir.Phi:
			default:
				return false
			}
		}
	}
	return true
}

// wordwise computes a bitwise operation for several lanes at a time.
func (t *translator) wordwise(in *ir.Instr) parts {
	x, y := t.pack(in.Type, t.operand(&in.Args[0])), t.pack(in.Type, t.operand(&in.Args[1]))
	for i := range x {
		x[i] = t.b.Binary(binaryOps[in.Op], x[i], y[i])
	}
	return t.unpack(in.Type, x)
}

// laneInWords is extractelement or insertelement with a variable index. It chooses a word, and shifts.
func (t *translator) laneInWords(in *ir.Instr, value parts, index *ssa.Value) parts {
	b, typ := &t.b, in.Args[0].Type
	words, start := t.pack(typ, value), b.BinaryConst(ssa.Mul, index, int64(typ.Elem.Bits))
	which, shift := b.BinaryConst(ssa.LShr, start, 5), b.BinaryConst(ssa.And, start, 31)
	if in.Op == ir.ExtractElement {
		word := words[0]
		for i := 1; i < len(words); i++ {
			word = b.Select(b.CmpConst(ssa.Eq, which, int64(i)), words[i], word)
		}
		return b.One(b.Resize(b.Binary(ssa.LShr, word, shift), t.limbType(typ.Elem), false))
	}
	placed := b.Binary(ssa.Shl, b.Resize(t.scalar(&in.Args[1]), ssa.I32, false), shift)
	others := b.Not(b.Binary(ssa.Shl, b.Const(ssa.I32, 1<<typ.Elem.Bits-1), shift))
	for i, word := range words {
		words[i] = b.Select(b.CmpConst(ssa.Eq, which, int64(i)), b.Binary(ssa.Or, b.Binary(ssa.And, word, others), placed), word)
	}
	return t.unpack(typ, words)
}

func (t *translator) vector(in *ir.Instr) parts {
	typ, value := in.Args[0].Type, t.operand(&in.Args[0])
	if in.Op == ir.ShuffleVector {
		return t.shuffle(in, value)
	}
	index := t.b.To(t.integer(&in.Args[len(in.Args)-1]), ssa.I32, false)
	if index.Op != ssa.Const && fillsWords(typ) {
		return t.laneInWords(in, value, index)
	}
	at := 0 // an index out of range gives poison, so any lane will do
	if index.Op == ssa.Const && index.Uint() < uint64(typ.Len) {
		at = int(index.Uint())
	}
	if in.Op == ir.ExtractElement {
		result := lane(value, typ, at)
		for i := 1; i < typ.Len && index.Op != ssa.Const; i++ {
			result = t.b.Choose(t.b.CmpConst(ssa.Eq, index, int64(i)), lane(value, typ, i), result)
		}
		return result.Limbs
	}
	value, x := t.clone(value), t.integer(&in.Args[1])
	if index.Op == ssa.Const {
		copy(lane(value, typ, at).Limbs, x.Limbs)
		return value
	}
	for i := range typ.Len {
		old := lane(value, typ, i)
		copy(old.Limbs, t.b.Choose(t.b.CmpConst(ssa.Eq, index, int64(i)), x, old).Limbs)
	}
	return value
}

func (t *translator) shuffle(in *ir.Instr, first parts) parts {
	typ, sources := in.Args[0].Type, [2]parts{first, t.operand(&in.Args[1])}
	result := t.clone(t.operand(&ir.Value{Kind: ir.Undef, Type: in.Type}))
	for i := range in.Type.Len {
		if choice := in.Args[2].Elem(i); choice.Kind != ir.Undef {
			n := int(choice.Bits)
			copy(lane(result, in.Type, i).Limbs, lane(sources[n/typ.Len], typ, n%typ.Len).Limbs)
		}
	}
	return result
}
