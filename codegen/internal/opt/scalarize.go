package opt

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxScalarizedCopy is the most accesses that one MemCopy or MemSet may take to go through registers.
const maxScalarizedCopy = 64

func isShortBulk(v *ssa.Value) bool {
	if v.Op < ssa.MemCopy || v.Op > ssa.MemSet || v.Args[2].Op != ssa.Const {
		return false
	}
	return v.Args[2].Uint() <= maxScalarizedCopy*uint64(min(max(v.Align, uint32(v.SourceAlign), 1), 8))
}

// local is an Alloca, and what is known of its uses.
type local struct {
	size    int64
	escapes bool    // it is used other than by accesses at constant offsets
	cuts    []int64 // where accesses start and end
	pieces  []piece
}

// piece is a part of a local that no access splits. It becomes a variable.
type piece struct {
	offset   int64
	variable int32
}

// place is a constant offset into a local.
type place struct {
	local  *local
	offset int64
}

func (p place) scalarizable() bool { return p.local != nil && !p.local.escapes }

type scalarizer struct {
	f      *ssa.Func
	locals []*local
	places []place      // by the ID of each pointer
	bulk   []*ssa.Value // copies and fills that touch a local
	promoter
}

// Scalarize replaces each Alloca that is only accessed at constant offsets by
// SSA values, one for each range of bytes that no access splits.
func Scalarize(f *ssa.Func) bool {
	s := scalarizer{f: f}
	if !s.findLocals() || !s.findUses() {
		return false
	}
	if len(s.bulk) > 0 {
		s.shareCuts()
		f.Rewrite(s.expandBulk)
	}
	s.makePieces()
	f.Rewrite(s.split)
	s.promote(f)
	return true
}

func (s *scalarizer) placeOf(p *ssa.Value) place {
	if int(p.ID) < len(s.places) {
		return s.places[p.ID]
	}
	return place{}
}

func (s *scalarizer) findLocals() bool {
	for v := range s.f.Values() {
		switch {
		case v.Op == ssa.Alloca:
			if s.places == nil {
				s.places = make([]place, s.f.NumValues())
			}
			s.places[v.ID].local = &local{size: v.Int}
			s.locals = append(s.locals, s.places[v.ID].local)
		case s.places == nil:
		case v.Op == ssa.SpaceCast:
			s.places[v.ID] = s.places[v.Args[0].ID]
		case v.Op == ssa.PtrAdd && v.Args[1].Op == ssa.Const:
			s.places[v.ID] = s.places[v.Args[0].ID]
			s.places[v.ID].offset += v.Args[1].Int
		}
	}
	return s.places != nil
}

func (s *scalarizer) findUses() bool {
	for v := range s.f.Values() {
		if s.places[v.ID].local != nil {
			continue
		}
		isBulk := false
		for i, arg := range v.Args {
			p := s.places[arg.ID]
			switch {
			case p.local == nil:
			case v.Has(ssa.Volatile):
				p.local.escapes = true
			case i == 0 && (v.Op == ssa.Load || v.Op == ssa.Store) && v.Lane == ssa.Void:
				p.touch(v.Int, s.f.Module.Size(accessed(v)))
			case isShortBulk(v):
				p.touch(0, int64(v.Args[2].Uint()))
				isBulk = true
			default:
				p.local.escapes = true
			}
		}
		if isBulk {
			s.bulk = append(s.bulk, v)
		}
	}
	s.locals = slices.DeleteFunc(s.locals, func(l *local) bool { return l.escapes })
	s.sortCuts()
	return len(s.locals) > 0
}

// touch records an access, unless p is in no local.
func (p place) touch(offset, size int64) {
	if l, start := p.local, p.offset+offset; l != nil {
		l.escapes = l.escapes || start < 0 || start > l.size-size
		if n := len(l.cuts); n < 2 || l.cuts[n-2] != start || l.cuts[n-1] != start+size {
			l.cuts = append(l.cuts, start, start+size)
		}
	}
}

func (s *scalarizer) sortCuts() {
	for _, l := range s.locals {
		slices.Sort(l.cuts)
		l.cuts = slices.Compact(l.cuts)
	}
}

// cutsOf returns where the locals at either end cut a copy or a fill, from 0 to its size.
func (s *scalarizer) cutsOf(v *ssa.Value) []int64 {
	size := int64(v.Args[2].Uint())
	cuts := []int64{0, size}
	for _, arg := range v.Args[:2] {
		if p := s.placeOf(arg); p.scalarizable() {
			i, _ := slices.BinarySearch(p.local.cuts, p.offset)
			for ; i < len(p.local.cuts) && p.local.cuts[i] < p.offset+size; i++ {
				cuts = append(cuts, p.local.cuts[i]-p.offset)
			}
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// shareCuts lets locals that are copied to each other agree on their pieces.
// Where they still do not, shifts make up the difference.
func (s *scalarizer) shareCuts() {
	const rounds = 3
	for range rounds {
		all := make([][]int64, len(s.bulk))
		for i, v := range s.bulk {
			all[i] = s.cutsOf(v)
		}
		for i, v := range s.bulk {
			for _, cut := range all[i] {
				s.placeOf(v.Args[0]).touch(cut, 0)
				s.placeOf(v.Args[1]).touch(cut, 0)
			}
		}
		s.sortCuts()
	}
}

// expandBulk turns a copy or a fill that touches a local into loads and stores.
func (s *scalarizer) expandBulk(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if v.Op < ssa.MemCopy || v.Op > ssa.MemSet {
		return v
	}
	to, from := v.Args[0], v.Args[1]
	own := s.placeOf(to)
	if !own.scalarizable() {
		own = s.placeOf(from)
	}
	if !own.scalarizable() {
		return v
	}
	align := int(v.Align)
	if v.Op != ssa.MemSet {
		align = min(align, int(v.SourceAlign))
	}
	var parts []*ssa.Value
	cuts := s.cutsOf(v)
	for i, start := range cuts[:len(cuts)-1] {
		length := cuts[i+1] - start
		widest := ssa.AlignAt(align, start)
		if length <= 8 {
			widest = 8 // it is probably a field
		}
		for offset, t := range ssa.Chunks(length, widest) {
			if v.Op == ssa.MemSet {
				parts = append(parts, b.Splat(t, from))
			} else {
				parts = append(parts, b.Load(t, from, start+offset, ssa.AlignAt(int(v.SourceAlign), start+offset)))
			}
		}
	}
	offset := int64(0)
	for _, part := range parts {
		b.Store(to, offset, part, ssa.AlignAt(int(v.Align), offset))
		offset += b.Module.Size(part.Type)
	}
	return nil
}

func (s *scalarizer) makePieces() {
	var accesses []*ssa.Value
	for v := range s.f.Values() {
		if (v.Op == ssa.Load || v.Op == ssa.Store) && s.placeOf(v.Args[0]).scalarizable() {
			accesses = append(accesses, v)
			if len(s.bulk) > 0 {
				s.placeOf(v.Args[0]).touch(v.Int, s.f.Module.Size(accessed(v)))
			}
		}
	}
	s.sortCuts()
	for _, l := range s.locals {
		for i := 1; i < len(l.cuts); i++ {
			if start, length := l.cuts[i-1], l.cuts[i]-l.cuts[i-1]; length <= 8 {
				for offset, t := range ssa.Chunks(length, 8) {
					l.pieces = append(l.pieces, piece{start + offset, s.newVariable(t)})
				}
			}
		}
	}
	// A piece that is ever accessed as a float or a pointer is kept as one.
	for _, v := range accesses {
		if pieces := s.piecesOf(v); len(pieces) == 1 && !accessed(v).IsInt() {
			s.variables[pieces[0].variable].typ = accessed(v)
		}
	}
}

func (s *scalarizer) piecesOf(access *ssa.Value) []piece {
	p := s.placeOf(access.Args[0])
	start, pieces := p.offset+access.Int, p.local.pieces
	first, _ := slices.BinarySearchFunc(pieces, start, func(p piece, offset int64) int { return cmp.Compare(p.offset, offset) })
	end := first
	for end < len(pieces) && pieces[end].offset < start+s.f.Module.Size(accessed(access)) {
		end++
	}
	return pieces[first:end]
}

// split turns an access to a local into accesses to variables, and drops pointers to it.
func (s *scalarizer) split(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if s.placeOf(v).scalarizable() {
		return nil
	}
	if v.Op != ssa.Load && v.Op != ssa.Store || !s.placeOf(v.Args[0]).scalarizable() {
		return v
	}
	pieces := s.piecesOf(v)
	if first := pieces[0].variable; len(pieces) == 1 && s.variables[first].typ == accessed(v) {
		return s.bind(v, first)
	}
	var parts []*ssa.Value
	for _, p := range pieces {
		if t := s.variables[p.variable].typ; v.Op == ssa.Load {
			parts = append(parts, s.bind(b.Load(t, v.Args[0], 0, 1), p.variable))
		} else {
			s.bind(b.Store(v.Args[0], 0, b.Slice(v.Args[1], p.offset-pieces[0].offset, t), 1), p.variable)
		}
	}
	if v.Op == ssa.Store {
		return nil
	}
	return b.Join(v.Type, parts...)
}
