package opt

import (
	"encoding/binary"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

const (
	maxSearchedRelocs = 256     // loads from a table of more addresses stay
	maxFoldedOffset   = 1 << 22 // machine instructions have 24 signed bits for one
	maxRemembered     = 16      // how many places in memory may be known at once
)

func foldable(offset int64) bool { return -maxFoldedOffset <= offset && offset <= maxFoldedOffset }

// pointerSum moves constants outwards, where they become the offsets of accesses.
func (s *Simplifier) pointerSum(v *ssa.Value) *ssa.Value {
	p, index := v.Args[0], v.Args[1]
	if index.IsConst(0) {
		return p
	}
	if base, c, ok := withConst(p, ssa.PtrAdd); ok {
		if index.Op == ssa.Const {
			return s.PtrOffset(base, c+index.Int)
		}
		return s.PtrOffset(s.PtrAdd(base, index), c)
	}
	const depth = 6
	if c := s.constantIn(index, 0, depth); c != 0 && foldable(c) && index.Op != ssa.Const {
		return s.PtrOffset(s.PtrAdd(p, s.withoutConstant(index, index.Type, 0, depth)), c)
	}
	return nil
}

// distributes reports whether v is a sum that may be extended term by term. The
// extension is given by the promise that it needs, which is none for no extension.
func distributes(v *ssa.Value, need ssa.Flags) bool {
	return v.Op == ssa.Add && v.Has(need) || v.Op == ssa.Or && v.Has(ssa.Disjoint)
}

// extension returns the promise under which the extension v distributes, given that of any around it.
func (s *Simplifier) extension(v *ssa.Value, outer ssa.Flags) (need ssa.Flags, ok bool) {
	switch {
	case outer != 0 || v.Op != ssa.SExt && v.Op != ssa.ZExt || v.Args[0].Type < ssa.I32:
		return 0, false
	case v.Op == ssa.SExt || v.Has(ssa.NonNegative) && !v.Args[0].Has(ssa.NoUnsignedWrap) && v.Args[0].Op != ssa.Or:
		return ssa.NoSignedWrap, true
	}
	return ssa.NoUnsignedWrap, true
}

func extended(c *ssa.Value, need ssa.Flags) int64 {
	if need == ssa.NoUnsignedWrap {
		return int64(c.Uint())
	}
	return c.Int
}

// factor returns c if v is a product by the constant c that may be extended factor by factor.
func factor(v *ssa.Value, need ssa.Flags) (c int64, ok bool) {
	if _, c, ok = scaled(v); v.Op == ssa.Mul && ok {
		c = extended(v.Args[1], need)
	}
	return c, ok && v.Has(need)
}

// constantIn returns the constant term of an index.
func (s *Simplifier) constantIn(v *ssa.Value, need ssa.Flags, depth int) int64 {
	if v.Op == ssa.Const {
		return extended(v, need)
	} else if depth == 0 {
		return 0
	}
	if inner, ok := s.extension(v, need); ok {
		return s.constantIn(v.Args[0], inner, depth-1)
	}
	if c, ok := factor(v, need); ok {
		return c * s.constantIn(v.Args[0], need, depth-1)
	}
	if distributes(v, need) && (v.Args[1].Op == ssa.Const || need != ssa.NoSignedWrap) {
		return s.constantIn(v.Args[0], need, depth-1) + s.constantIn(v.Args[1], need, depth-1)
	}
	return 0
}

// withoutConstant builds the rest of the index, in type t.
func (s *Simplifier) withoutConstant(v *ssa.Value, t ssa.Type, need ssa.Flags, depth int) *ssa.Value {
	if v.Op == ssa.Const {
		return s.Const(t, 0)
	} else if s.constantIn(v, need, depth) == 0 {
		return s.Resize(v, t, need == ssa.NoSignedWrap)
	}
	if inner, ok := s.extension(v, need); ok {
		return s.withoutConstant(v.Args[0], t, inner, depth-1)
	}
	if need == ssa.NoUnsignedWrap && t != v.Type && v.Args[1].Op != ssa.Const {
		// Less its constants, an unsigned sum is smaller, and so still does not wrap.
		return s.Resize(s.withoutConstant(v, v.Type, need, depth), t, false)
	}
	rest := s.withoutConstant(v.Args[0], t, need, depth-1)
	if c, ok := factor(v, need); ok {
		return s.BinaryConst(ssa.Mul, rest, c)
	}
	return s.Binary(ssa.Add, rest, s.withoutConstant(v.Args[1], t, need, depth-1))
}

func (s *Simplifier) access(v *ssa.Value) *ssa.Value {
	p := v.Args[0]
	if base, c, ok := withConst(p, ssa.PtrAdd); ok && foldable(c) && foldable(c+v.Int) {
		v.Args[0], v.Int = base, v.Int+c
		return v
	}
	if p.Op == ssa.SpaceCast && p.Type == ssa.Ptr {
		v.Args[0] = p.Args[0]
		return v
	}
	const widest = 5 // no access needs more than 2^5 bytes
	v.Align = max(v.Align, uint32(ssa.AlignAt(1<<min(s.factsOf(p).trailingZeros(), widest), v.Int)))
	if v.Op != ssa.Load || !isPlainAccess(v) || v.Lane != ssa.Void {
		return nil
	}
	switch {
	case p.Op == ssa.Addr:
		if w := s.initialValue(p.Aux.(*ssa.Global), v); w != nil {
			return w
		}
	case p.Op == ssa.Select && s.stage == Canonical && s.isWithinLocal(p.Args[1], v) && s.isWithinLocal(p.Args[2], v):
		// Loading both lets the two locals become registers.
		return s.Select(p.Args[0], s.Load(v.Type, p.Args[1], v.Int, 1), s.Load(v.Type, p.Args[2], v.Int, 1))
	}
	return s.recall(v)
}

// inSpace answers whether p points into a space, if it is known where p comes from.
func (s *Simplifier) inSpace(p *ssa.Value, space ssa.Space) *ssa.Value {
	switch {
	case isLaunchArgument(p):
		return s.Bool(space == ssa.GlobalSpace)
	case p.Op == ssa.SpaceCast && p.Args[0].Type.Space() <= ssa.LocalSpace: // the windows of the others overlap
		return s.Bool(space == p.Args[0].Type.Space())
	}
	return nil
}

// isWithinLocal reports whether load would stay inside an Alloca if it were made through p.
func (s *Simplifier) isWithinLocal(p, load *ssa.Value) bool {
	offset := load.Int
	if base, c, ok := withConst(p, ssa.PtrAdd); ok {
		p, offset = base, offset+c
	}
	return p.Op == ssa.Alloca && offset >= 0 && offset+s.Module.Size(load.Type) <= p.Int
}

// initialValue returns what load reads from g, if that never changes.
func (s *Simplifier) initialValue(g *ssa.Global, load *ssa.Value) *ssa.Value {
	start, size := load.Int, s.Module.Size(load.Type)
	if !g.ReadOnly || g.Linkage == ssa.Extern || g.Linkage == ssa.Weak || start < 0 || start+size > g.Size || len(g.Relocs) > maxSearchedRelocs {
		return nil
	}
	for _, r := range g.Relocs {
		if r.Offset >= start+size || r.Offset+s.Module.Size(ssa.Ptr) <= start {
			continue
		}
		var address *ssa.Value
		switch {
		case r.Offset != start || r.Func == nil && r.Global.Opaque != ssa.NotOpaque:
			return nil
		case r.Func != nil && load.Type == ssa.Ptr:
			address = s.FuncAddr(r.Func)
		case r.Func == nil && (r.Generic && load.Type == ssa.Ptr || !r.Generic && load.Type == r.Global.Space.Ptr()):
			address = s.Cast(s.Addr(r.Global), load.Type.Space())
		default:
			return nil
		}
		return s.PtrOffset(address, r.Addend)
	}
	var word [8]byte
	copy(word[:size], g.Data[min(start, int64(len(g.Data))):])
	return s.Const(load.Type, int64(binary.LittleEndian.Uint64(word[:])))
}

// memory knows what some places hold, along a run of blocks with no joins.
type memory struct {
	contents []content
	atEnd    [][]content // by block ID
}

type content struct {
	region
	value *ssa.Value
}

func (m *memory) reset(f *ssa.Func) { m.atEnd = reuse.Zeroed(m.atEnd, f.NumBlocks()) }

func (m *memory) enter(b *ssa.Block) {
	if m.contents = m.contents[:0]; len(b.Preds) == 1 {
		m.contents = append(m.contents, m.atEnd[b.Preds[0].ID]...)
	}
}

func (m *memory) leave(b *ssa.Block) {
	if slices.ContainsFunc(b.Succs, func(succ *ssa.Block) bool { return len(succ.Preds) == 1 }) {
		m.atEnd[b.ID] = slices.Clone(m.contents)
	}
}

func (s *Simplifier) recall(load *ssa.Value) *ssa.Value {
	r := regionOf(s.Module, load)
	for _, c := range s.contents {
		if c.region == r {
			return s.Convert(ssa.Bitcast, load.Type, c.value)
		}
	}
	return nil
}

func (s *Simplifier) remember(v *ssa.Value, effects ssa.Effects) {
	if !isPlainAccess(v) || v.Lane != ssa.Void {
		if effects&ssa.Writes != 0 {
			s.contents = s.contents[:0]
		}
		return
	}
	known := content{regionOf(s.Module, v), v}
	if v.Op == ssa.Store {
		known.value = v.Args[1]
		s.contents = slices.DeleteFunc(s.contents, func(c content) bool { return c.mayOverlap(known.region) })
	}
	if len(s.contents) == maxRemembered {
		s.contents = slices.Delete(s.contents, 0, maxRemembered/4)
	}
	s.contents = append(s.contents, known)
}
