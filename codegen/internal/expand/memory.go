package expand

import "github.com/ptxtool/ptxtool/codegen/ssa"

// maxUnrolled is the most accesses that a copy or a fill of constant size may become, short of a loop.
const maxUnrolled = 32

// access expands a load, a store, an atomic operation or a fence.
func (e *expander) access(v *ssa.Value) *ssa.Value {
	if v.Order != ssa.NotAtomic {
		return e.ordered(v)
	}
	t := v.Type
	if v.Op == ssa.Store {
		t = v.Args[1].Type
	}
	if v.Lane == ssa.Void && int64(v.Align) < e.Module.Size(t) {
		return e.inPieces(v, t)
	}
	return e.require(v)
}

// require refuses v unless the target has its instruction.
func (e *expander) require(v *ssa.Value) *ssa.Value {
	switch in := e.machine.Select(v); {
	case in.Available:
		return v
	case v.Op != ssa.Fence && v.Args[0].Type == ssa.Ptr && !e.machine.HasGenericAddresses():
		return e.refuse(v, "an access through a pointer whose state space is unknown", "cvta.global.u32")
	default:
		return e.refuse(v, in.Mnemonic, in.Mnemonic)
	}
}

// inPieces splits a load or store that is aligned to less than its size.
func (e *expander) inPieces(v *ssa.Value, t ssa.Type) *ssa.Value {
	var parts []*ssa.Value
	p, align := v.Args[0], int(v.Align)
	for offset, piece := range ssa.Chunks(e.Module.Size(t), align) {
		if v.Op == ssa.Store {
			e.Store(p, v.Int+offset, e.Slice(v.Args[1], offset, piece), align).With(v.Flags)
		} else {
			parts = append(parts, e.Load(piece, p, v.Int+offset, align).With(v.Flags&^ssa.NonNegative))
		}
	}
	if v.Op == ssa.Store {
		return nil
	}
	return e.Join(t, parts...)
}

// mover moves or fills pieces of the range of a MemCopy, MemMove or MemSet.
type mover struct {
	*expander
	v     *ssa.Value
	align int // of both ends
}

func (e *expander) bulk(v *ssa.Value) {
	m := mover{e, v, int(v.Align)}
	if v.Op != ssa.MemSet {
		m.align = min(m.align, int(v.SourceAlign))
	}
	size, width := v.Args[2], int64(min(m.align, 8))
	if size.Op == ssa.Const && size.Uint() <= uint64(maxUnrolled*width) {
		m.straight(0, int64(size.Uint()))
		return
	}
	index := e.Module.IntType(ssa.Ptr)
	if size.Op == ssa.Const && size.Uint() < 1<<31 {
		index = ssa.I32
	}
	size = e.Resize(size, index, false)
	if size.Op == ssa.Const && v.Op != ssa.MemMove {
		whole := size.Int &^ (width - 1)
		m.loop(e.Const(index, whole), width, nil)
		m.straight(whole, size.Int-whole)
		return
	}
	var backward *ssa.Value
	if to, from := v.Args[0], v.Args[1]; v.Op == ssa.MemMove {
		if to.Type != from.Type && (to.Type == ssa.Ptr || from.Type == ssa.Ptr) {
			to, from = e.Cast(to, ssa.Generic), e.Cast(from, ssa.Generic)
		}
		if to.Type == from.Type {
			backward = e.Cmp(ssa.UGt, to, from)
		}
	}
	e.when(e.CmpConst(ssa.Ne, size, 0), nil, func() *ssa.Value {
		m.loop(size, min(width, multipleOf(size)), backward)
		return nil
	})
}

// multipleOf returns a power of two, at most 8, that divides size.
func multipleOf(size *ssa.Value) int64 {
	for size.Op == ssa.ZExt || size.Op == ssa.SExt {
		size = size.Args[0]
	}
	switch {
	case size.Op == ssa.Const:
		return int64(ssa.AlignAt(8, size.Int))
	case size.Op == ssa.Shl && size.Args[1].Op == ssa.Const:
		return 1 << min(size.Args[1].Uint(), 3)
	case (size.Op == ssa.Mul || size.Op == ssa.And) && size.Args[1].Op == ssa.Const:
		return multipleOf(size.Args[1])
	}
	return 1
}

// straight handles size bytes from start with no loop. All loads come first, so the ranges may overlap.
func (m mover) straight(start, size int64) {
	var pieces []*ssa.Value
	align := ssa.AlignAt(m.align, start)
	for offset, t := range ssa.Chunks(size, align) {
		pieces = append(pieces, m.read(t, nil, start+offset, ssa.AlignAt(align, offset)))
	}
	for _, piece := range pieces {
		m.Store(m.v.Args[0], start, piece, ssa.AlignAt(int(m.v.Align), start)).With(m.v.Flags)
		start += m.Module.Size(piece.Type)
	}
}

// loop handles the first size bytes, which are not none, from the end if backward is true.
func (m mover) loop(size *ssa.Value, width int64, backward *ssa.Value) {
	m.expander.loop(m.Const(size.Type, 0), func(done *ssa.Value) (next, again *ssa.Value) {
		next, at := m.BinaryConst(ssa.Add, done, width), done
		if backward != nil {
			at = m.Select(backward, m.Binary(ssa.Sub, size, next), done)
		}
		piece := m.read(ssa.IntType(8*int(width)), at, 0, int(width))
		m.Store(m.PtrAdd(m.v.Args[0], at), 0, piece, int(width)).With(m.v.Flags)
		return next, m.Cmp(ssa.ULt, next, size)
	})
}

// read returns what belongs at the given index, which may be nil, plus offset.
func (m mover) read(t ssa.Type, index *ssa.Value, offset int64, align int) *ssa.Value {
	from := m.v.Args[1]
	if m.v.Op == ssa.MemSet {
		return m.Splat(t, from)
	}
	if index != nil {
		from = m.PtrAdd(from, index)
	}
	return m.Load(t, from, offset, align).With(m.v.Flags)
}
