package llvmir

import (
	"cmp"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// walkIndices returns the constant offset of a getelementptr, and calls variable
// for each of its other indices.
func (t *translator) walkIndices(in *ir.Instr, variable func(index *ir.Value, stride int64)) (offset int64) {
	typ := in.Elem
	for i := 1; i < len(in.Args); i++ {
		index := &in.Args[i]
		if i > 1 && typ.Kind == ir.Struct {
			n, _ := index.Field()
			offset, typ = offset+typ.Offset(int(n)), typ.Fields[n]
			continue
		}
		if i > 1 {
			typ = typ.Elem
		}
		stride := t.m.Layout(typ, in.Pos).Size
		if n, ok := index.Int(); ok {
			offset += n * stride
		} else if stride != 0 {
			variable(index, stride)
		}
	}
	return offset
}

// index is getelementptr. Its constant comes last, where a load can absorb it.
func (t *translator) index(in *ir.Instr) parts {
	base, result := t.operand(&in.Args[0]), t.b.Slice(len(t.shape(in.Type).parts))
	for i := range result {
		result[i] = lane(base, in.Args[0].Type, i).Limbs[0]
	}
	offsetType := t.out.IntType(t.limbType(in.Type.Lane()))
	offset := t.walkIndices(in, func(index *ir.Value, stride int64) {
		indices := t.operand(index)
		for i := range result {
			step := t.b.To(lane(indices, index.Type, i), offsetType, true)
			if stride != 1 {
				if step = t.b.BinaryConst(ssa.Mul, step, stride); in.Flags&ir.InBounds != 0 {
					step.Flags |= ssa.NoSignedWrap
				}
			}
			result[i] = t.advance(result[i], step)
		}
	})
	for i := 0; i < len(result) && offset != 0; i++ {
		result[i] = t.advance(result[i], t.b.Const(offsetType, offset))
	}
	return result
}

func (t *translator) advance(p, bytes *ssa.Value) *ssa.Value {
	if p.Type.IsInt() { // into tensor memory
		return t.b.Binary(ssa.Add, p, bytes)
	}
	return t.b.PtrAdd(p, bytes)
}

// pointer returns an operand that memory is reached through.
func (t *translator) pointer(v *ir.Value) *ssa.Value {
	t.space(v.Type.Space)
	return t.scalar(v)
}

// access says how a whole value is loaded or stored.
type access struct {
	align int64 // 0 for that of the type
	flags ssa.Flags
	order ssa.Ordering
	scope ssa.Scope
}

func (t *translator) memory(in *ir.Instr) parts {
	how := access{align: int64(in.Align), flags: convertFlags(in.Flags & (ir.Volatile | ir.Invariant))}
	if in.Ordering != ir.NotAtomic {
		how.order, how.scope = ssa.Ordering(in.Ordering), t.scope(in.Scope)
	}
	switch in.Op {
	case ir.Alloca:
		return t.b.One(t.b.Cast(t.alloca(in), t.space(in.Type.Space)))
	case ir.Load:
		return t.load(in.Type, t.pointer(&in.Args[0]), 0, how)
	case ir.Store:
		t.store(in.Args[0].Type, t.operand(&in.Args[0]), t.pointer(&in.Args[1]), 0, how)
	case ir.Fence:
		t.b.Fence(how.order, how.scope)
	case ir.CmpXchg:
		return t.compareExchange(in, how)
	case ir.AtomicRMW:
		return t.readModifyWrite(in, how)
	case ir.VAArg:
		return t.nextVariadic(in.Type, t.pointer(&in.Args[0]))
	}
	return nil
}

func (t *translator) alloca(in *ir.Instr) *ssa.Value {
	layout := t.m.Layout(in.Elem, in.Pos)
	align, count, fixed := int(cmp.Or(int64(in.Align), layout.Align)), int64(1), true
	if len(in.Args) > 0 {
		count, fixed = in.Args[0].Int()
		count &= int64(^uint64(0) >> max(0, 64-in.Args[0].Type.Bits))
	}
	if fixed && (count < 0 || count > ir.MaxSize/max(layout.Size, 1)) {
		t.refuse("this alloca is larger than 2^40 bytes")
	}
	if fixed && !t.block.MayRepeat {
		return t.b.Alloca(max(count*layout.Size, 1), align)
	}
	sizeType := t.out.IntType(ssa.PtrLocal)
	n := t.b.Const(sizeType, count)
	if !fixed {
		n = t.b.To(t.integer(&in.Args[0]), sizeType, false)
	}
	return t.b.DynAlloca(t.b.BinaryConst(ssa.Mul, n, layout.Size), align)
}

func (t *translator) prepare(typ *ir.Type, how *access) *shape {
	s := t.shape(typ)
	if how.align == 0 {
		how.align = t.m.Layout(typ, t.pos).Align
	}
	if how.order != ssa.NotAtomic && (len(s.cells) != 1 && typ.Kind != ir.Pointer || how.align < int64(s.cells[0].Bits/8)) {
		t.refuse("an atomic access to %s with alignment %d is not supported", typ, how.align)
	}
	return s
}

func (how *access) apply(v *ssa.Value) *ssa.Value {
	v.Flags, v.Order, v.Scope = how.flags, how.order, how.scope
	return v
}

func (t *translator) load(typ *ir.Type, p *ssa.Value, offset int64, how access) parts {
	if how.order != ssa.NotAtomic && typ.IsInt(128) {
		return t.access128("ld.b128 old, [$2]", p, how).Limbs
	}
	s := t.prepare(typ, &how)
	if words := volatileWords(s, how); words != nil {
		return t.b.Regroup(t.loadVolatile(words, p, how), words, s.parts)
	}
	if inWords(typ, how) {
		words := t.b.Slice(len(t.registers(typ)))
		for i := range words {
			words[i] = how.apply(t.b.Load(ssa.I32, p, offset+4*int64(i), ssa.AlignAt(int(how.align), 4*int64(i))))
		}
		return t.unpack(typ, words)
	}
	cells := t.b.Slice(len(s.cells))
	for i, cell := range s.cells {
		cells[i] = how.apply(t.b.Load(cell.Type, p, offset+s.starts[i], ssa.AlignAt(int(how.align), s.starts[i])))
	}
	return t.fromCells(s, cells)
}

func (t *translator) store(typ *ir.Type, value parts, p *ssa.Value, offset int64, how access) {
	if how.order != ssa.NotAtomic && typ.IsInt(128) {
		t.access128("st.b128 [$2], x", p, how, wide.Int{Limbs: value, Bits: 128})
		return
	}
	s := t.prepare(typ, &how)
	if words := volatileWords(s, how); words != nil {
		t.storeVolatile(t.b.Regroup(value, s.parts, words), p, how)
		return
	}
	if inWords(typ, how) {
		for i, word := range t.pack(typ, value) {
			how.apply(t.b.Store(p, offset+4*int64(i), word, ssa.AlignAt(int(how.align), 4*int64(i))))
		}
		return
	}
	for i, cell := range t.toCells(s, value) {
		how.apply(t.b.Store(p, offset+s.starts[i], cell, ssa.AlignAt(int(how.align), s.starts[i])))
	}
}

// inWords reports whether a vector of narrow lanes may be moved a word at a time.
func inWords(typ *ir.Type, how access) bool { return fillsWords(typ) && how.align >= 4 }

// volatileWords returns the one or two integers that hold a volatile value of several
// cells, if one instruction can move them. Other threads then see it whole or not at all.
func volatileWords(s *shape, how access) []wide.Piece {
	if how.flags&ssa.Volatile == 0 || how.order != ssa.NotAtomic || len(s.cells) < 2 {
		return nil
	}
	bits := 0
	for _, part := range s.parts {
		bits += part.Bits
	}
	last := len(s.cells) - 1
	switch padded := 8*s.starts[last]+int64(s.cells[last].Bits) != int64(bits); {
	case padded || 8*how.align < int64(bits):
	case bits == 128:
		return []wide.Piece{{Type: ssa.I64, Bits: 64}, {Type: ssa.I64, Bits: 64}}
	case wide.IsNative(bits):
		return []wide.Piece{{Type: ssa.IntType(bits), Bits: bits}}
	}
	return nil
}

func (t *translator) loadVolatile(words []wide.Piece, p *ssa.Value, how access) parts {
	if len(words) == 1 {
		return t.b.One(how.apply(t.b.Load(words[0].Type, p, 0, int(how.align))))
	}
	return t.b.Extracts(how.applyToPair(t.b.Emit(ssa.LoadVector, ssa.Tuple, p)), []ssa.Type{ssa.I64, ssa.I64})
}

func (how *access) applyToPair(v *ssa.Value) *ssa.Value {
	v.Align, v.Lane, v.Lanes = 16, ssa.I64, 2
	return how.apply(v)
}

func (t *translator) storeVolatile(words parts, p *ssa.Value, how access) {
	if len(words) == 1 {
		how.apply(t.b.Store(p, 0, words[0], int(how.align)))
		return
	}
	how.applyToPair(t.b.Emit(ssa.StoreVector, ssa.Void, p, words[0], words[1]))
}
