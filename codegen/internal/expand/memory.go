package expand

import "github.com/ptxtool/ptxtool/codegen/ssa"

// A copy or a fill of constant size needs no loop if it is a few of the widest accesses, or is short.
const (
	widestAccess    = 16 // bytes
	maxWideAccesses = 8
	maxShortCopy    = 64 // bytes
)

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
	v.Align = uint32(raised(v.Args[0], int(v.Align)))
	m := mover{e, v, min(int(v.Align), widestAccess)}
	if v.Op != ssa.MemSet {
		m.align = min(m.align, raised(v.Args[1], int(v.SourceAlign)))
	}
	size, width := v.Args[2], int64(min(m.align, 8))
	limit := int64(max(maxShortCopy, maxWideAccesses*m.align))
	if size.Op == ssa.Const && size.Uint() <= uint64(limit) {
		m.straight(nil, 0, int64(size.Uint()))
		return
	}
	index := e.Module.IntType(ssa.Ptr)
	if size.Op == ssa.Const && size.Uint() < 1<<31 {
		index = ssa.I32
	}
	size = e.Resize(size, index, false)
	if size.Op == ssa.Const && v.Op != ssa.MemMove {
		stride := strideFor(size.Int, int64(m.align))
		whole := size.Int - size.Int%stride
		m.loop(e.Const(index, whole), stride, nil)
		// Its count is known, so ptxas may unroll it, and then keep a local in registers.
		e.Block.Preds[0].NoUnroll = false
		m.straight(nil, whole, size.Int-whole)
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

// strideFor returns how many bytes one trip round a loop should move. The loads of a trip are in
// flight together. An access left over has ptxas keep a local in registers, which the loop must then index.
func strideFor(size, align int64) int64 {
	for _, stride := range [...]int64{2 * align, 3 * align, align, 8, 4} {
		if size%stride == 0 {
			return stride
		}
	}
	return 2 * align
}

// raised returns the alignment of p, after raising it if p is an Alloca.
func raised(p *ssa.Value, align int) int {
	if p.Op != ssa.Alloca {
		return align
	}
	p.Align = max(p.Align, widestAccess)
	return int(p.Align)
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

// straight handles size bytes from start plus an index, which may be nil, with no loop.
// All loads come first, so the ranges may overlap.
func (m mover) straight(index *ssa.Value, start, size int64) {
	to, from, align := m.v.Args[0], m.v.Args[1], ssa.AlignAt(m.align, start)
	toAlign := int(m.v.Align)
	if index != nil {
		align = ssa.AlignAt(align, size)
		if to, toAlign = m.PtrAdd(to, index), align; m.v.Op != ssa.MemSet {
			from = m.PtrAdd(from, index)
		}
	}
	var pieces []*ssa.Value
	for offset, t := range ssa.Chunks(size, align) {
		if m.v.Op == ssa.MemSet {
			pieces = append(pieces, m.Splat(t, from))
		} else {
			pieces = append(pieces, m.Load(t, from, start+offset, ssa.AlignAt(align, offset)).With(m.v.Flags))
		}
	}
	for _, piece := range pieces {
		m.Store(to, start, piece, ssa.AlignAt(toAlign, start)).With(m.v.Flags)
		start += m.Module.Size(piece.Type)
	}
}

// loop handles the first size bytes, which are not none, from the end if backward is true.
func (m mover) loop(size *ssa.Value, stride int64, backward *ssa.Value) {
	m.expander.loop(m.Const(size.Type, 0), func(done *ssa.Value) (next, again *ssa.Value) {
		at := done
		if backward != nil {
			at = m.Select(backward, m.Binary(ssa.Sub, m.BinaryConst(ssa.Sub, size, stride), done), done)
		}
		m.straight(at, 0, stride)
		next = m.BinaryConst(ssa.Add, done, stride)
		return next, m.Cmp(ssa.ULt, next, size)
	})
}
