package opt

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

const (
	maxVectorBytes = 16 // but twice that in global memory, since sm_100
	maxOpenRuns    = 8  // how many pointers may be collecting accesses at once
	maxRunLength   = 64 // and how many each may collect
)

// run is loads, or stores, through one pointer, with nothing between them that forbids bringing them together.
type run struct {
	accesses []*ssa.Value
	crossed  []region // for loads: what has been stored to since the first
}

type merger struct {
	module   *ssa.Module
	machine  *target.Machine
	open     []*run
	spare    []*run                      // closed, for use again
	position []int32                     // by value ID
	groups   map[*ssa.Value][]*ssa.Value // for each access that merges: all of its group, by offset
}

// MergeAccesses joins adjacent loads, and adjacent stores, that are aligned well
// enough. Loads meet at the first of them, and stores at the last.
func MergeAccesses(f *ssa.Func, machine *target.Machine) bool {
	m := merger{module: f.Module, machine: machine, position: make([]int32, f.NumValues()), groups: map[*ssa.Value][]*ssa.Value{}}
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			m.position[v.ID] = int32(i)
			m.scan(v)
		}
	}
	if len(m.groups) == 0 {
		return false
	}
	byPosition := func(a, b *ssa.Value) int { return cmp.Compare(m.position[a.ID], m.position[b.ID]) }
	return f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		group := m.groups[v]
		switch {
		case group == nil:
			return v
		case v.Op == ssa.Copy: // the first load of its group has replaced it
		case v.Op == ssa.Load:
			return m.load(b, group, v)
		case v == slices.MaxFunc(group, byPosition):
			m.store(b, group)
		}
		return nil
	})
}

func (m *merger) scan(v *ssa.Value) {
	if !isPlainAccess(v) {
		if effects := v.Effects(); effects&^ssa.Convergent != 0 {
			m.closeIf(func(r *run) bool { return effects != ssa.Reads || r.accesses[0].Op == ssa.Store })
		}
		return
	}
	own := regionOf(m.module, v)
	joins := func(r *run) bool {
		first := r.accesses[0]
		return first.Op == v.Op && first.Args[0] == v.Args[0] && isConstantLoad(first) == isConstantLoad(v)
	}
	m.closeIf(func(r *run) bool {
		switch first := r.accesses[0]; {
		case len(r.accesses) == maxRunLength || len(r.crossed) >= maxRunLength:
			return true
		case first.Op == ssa.Store:
			return !isConstantLoad(v) && slices.ContainsFunc(r.accesses, func(w *ssa.Value) bool { return own.mayOverlap(regionOf(m.module, w)) })
		case v.Op == ssa.Store && !isConstantLoad(first):
			r.crossed = append(r.crossed, own)
		}
		return joins(r) && slices.ContainsFunc(r.crossed, own.mayOverlap)
	})
	if i := slices.IndexFunc(m.open, joins); i >= 0 {
		m.extend(m.open[i], v)
		return
	}
	if len(m.open) == maxOpenRuns {
		oldest := m.open[0]
		m.closeIf(func(r *run) bool { return r == oldest })
	}
	if v.Args[0].Type != ssa.PtrParam {
		m.start(v)
	}
}

func (m *merger) start(v *ssa.Value) {
	if len(m.spare) == 0 {
		m.spare = append(m.spare, &run{})
	}
	last := len(m.spare) - 1
	r := m.spare[last]
	r.accesses, r.crossed = append(r.accesses[:0], v), r.crossed[:0]
	m.open, m.spare = append(m.open, r), m.spare[:last]
}

func (m *merger) extend(r *run, v *ssa.Value) {
	// The earlier stores may sink to here, and so come between loads that they preceded.
	for _, loads := range m.open {
		if first := loads.accesses[0]; v.Op == ssa.Store && first.Op == ssa.Load && !isConstantLoad(first) {
			for _, store := range r.accesses {
				if own := regionOf(m.module, store); m.position[store.ID] < m.position[first.ID] && !slices.Contains(loads.crossed, own) {
					loads.crossed = append(loads.crossed, own)
				}
			}
		}
	}
	r.accesses = append(r.accesses, v)
}

func (m *merger) closeIf(done func(*run) bool) {
	m.open = slices.DeleteFunc(m.open, func(r *run) bool {
		if !done(r) {
			return false
		}
		m.group(r.accesses)
		m.spare = append(m.spare, r)
		return true
	})
}

// group finds the accesses of a run that exactly fill aligned ranges, the widest first.
func (m *merger) group(accesses []*ssa.Value) {
	slices.SortStableFunc(accesses, func(a, b *ssa.Value) int { return cmp.Compare(a.Int, b.Int) })
	var best *ssa.Value // the access that says most about the pointer's alignment
	for _, v := range accesses {
		if best == nil || v.Align > best.Align {
			best = v
		}
	}
	for len(accesses) > 1 {
		first, count := accesses[0], 1
		align := int64(max(ssa.AlignAt(int(best.Align), first.Int-best.Int), int(first.Align), raisableAlignment(first)))
		if align > maxVectorBytes && (first.Args[0].Type != ssa.PtrGlobal || !m.machine.Has("ld.global.v8.u32")) {
			align = maxVectorBytes
		}
		end := first.Int
		for i, v := range accesses {
			size := m.module.Size(accessed(v))
			filled := end + size - first.Int
			if v.Int != end || filled > min(align, 2*maxVectorBytes) || (v.Int-first.Int)%size != 0 {
				break
			}
			if end += size; filled&(filled-1) == 0 {
				count = i + 1
			}
		}
		if count > 1 {
			group := slices.Clone(accesses[:count])
			for _, v := range group {
				m.groups[v] = group
			}
		}
		accesses = accesses[count:]
	}
}

// raisableAlignment returns the alignment that an access would have if its Alloca were aligned to the most that helps.
func raisableAlignment(v *ssa.Value) int {
	if v.Args[0].Op != ssa.Alloca {
		return 1
	}
	return ssa.AlignAt(maxVectorBytes, v.Int)
}

// shapeOf returns the lanes of the access that replaces a group. Parts of different
// types, or of less than a word, travel in integers.
func (m *merger) shapeOf(group []*ssa.Value) (lane ssa.Type, lanes int64) {
	first, last := group[0], group[len(group)-1]
	size := last.Int + m.module.Size(accessed(last)) - first.Int
	if p := first.Args[0]; p.Op == ssa.Alloca {
		p.Align = max(p.Align, uint32(size))
	}
	lane = accessed(first)
	if m.module.Size(lane) < 4 || slices.ContainsFunc(group, func(v *ssa.Value) bool { return accessed(v) != lane }) {
		lane = ssa.IntType(8 * int(min(size, 4)))
	}
	return lane, size / m.module.Size(lane)
}

func vectorAccess(v *ssa.Value, group []*ssa.Value, lane ssa.Type, lanes int64) *ssa.Value {
	v.Int, v.Flags, v.Align = group[0].Int, group[0].Flags&ssa.Invariant, uint32(lanes*v.Block.Func.Module.Size(lane))
	if lanes > 1 {
		v.Lane, v.Lanes = lane, uint8(lanes)
	}
	return v
}

// load replaces all of a group but v, and returns what replaces v.
func (m *merger) load(b *ssa.Builder, group []*ssa.Value, v *ssa.Value) (result *ssa.Value) {
	lane, lanes := m.shapeOf(group)
	var parts []*ssa.Value
	if lanes == 1 {
		parts = append(parts, vectorAccess(b.Emit(ssa.Load, lane, v.Args[0]), group, lane, lanes))
	} else {
		parts = b.Extracts(vectorAccess(b.Emit(ssa.LoadVector, ssa.Tuple, v.Args[0]), group, lane, lanes), slices.Repeat([]ssa.Type{lane}, int(lanes)))
	}
	start, size := group[0].Int, m.module.Size(lane)
	for _, member := range group {
		at, own := member.Int-start, m.module.Size(member.Type)
		var part *ssa.Value
		if own > size {
			part = b.Join(member.Type, parts[at/size:(at+own)/size]...)
		} else {
			part = b.Slice(parts[at/size], at%size, member.Type)
		}
		if member == v {
			result = part
		} else {
			member.ReplaceWith(part)
		}
	}
	return result
}

func (m *merger) store(b *ssa.Builder, group []*ssa.Value) {
	lane, lanes := m.shapeOf(group)
	args, size := []*ssa.Value{group[0].Args[0].Resolved()}, m.module.Size(lane)
	var parts []*ssa.Value
	for _, member := range group {
		x := member.Args[1].Resolved()
		own := m.module.Size(x.Type)
		if own > size {
			args = append(args, b.Slice(x, 0, lane), b.Slice(x, size, lane))
		} else if parts = append(parts, x); (member.Int+own-group[0].Int)%size == 0 {
			args, parts = append(args, b.Join(lane, parts...)), nil
		}
	}
	op := ssa.StoreVector
	if lanes == 1 {
		op = ssa.Store
	}
	vectorAccess(b.Emit(op, ssa.Void, args...), group, lane, lanes)
}
