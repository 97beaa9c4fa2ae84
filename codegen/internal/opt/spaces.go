package opt

import "github.com/ptxtool/ptxtool/codegen/ssa"

// InferSpaces finds the generic pointers that can only point into one state
// space, computes them in that space, and has memory accesses use them there.
func InferSpaces(f *ssa.Func) bool {
	spaces := inferSpaces(f)
	if spaces == nil {
		return false
	}
	t := twinner{Builder: &ssa.Builder{Func: f}, spaces: spaces, twins: make([]*ssa.Value, len(spaces))}
	for _, block := range f.Blocks {
		t.block(block)
	}
	for _, phi := range t.phis {
		for i, arg := range phi.Args {
			phi.Args[i] = t.twin(arg, phi.Type)
		}
	}
	return true
}

// twinner gives each pointer whose space is known a twin in that space, and makes it a cast of the twin.
type twinner struct {
	*ssa.Builder
	spaces []ssa.Type
	twins  []*ssa.Value
	phis   []*ssa.Value // twins whose arguments are still generic
	old    []*ssa.Value
}

func (t *twinner) known(v *ssa.Value) bool { return t.spaces[v.ID] > ssa.Ptr }

func (t *twinner) twin(p *ssa.Value, typ ssa.Type) *ssa.Value {
	if p.Op == ssa.Undef {
		return t.Undef(typ)
	}
	return t.twins[p.ID]
}

func (t *twinner) block(b *ssa.Block) {
	phis := len(b.Phis())
	t.old = append(t.old[:0], b.Values...)
	t.Block, b.Values = b, b.Values[:0]
	for _, phi := range t.old[:phis] {
		if t.known(phi) {
			t.twins[phi.ID] = t.Emit(ssa.Phi, t.spaces[phi.ID], phi.Args...)
			t.phis = append(t.phis, t.twins[phi.ID])
		} else {
			t.Append(phi)
		}
	}
	for _, v := range t.old {
		if t.Pos = v.Pos; t.known(v) {
			t.pointer(v, t.spaces[v.ID])
		} else if v.Op != ssa.Phi {
			t.Append(v)
		}
		for i, p := range v.Args[:addressCount(v)] {
			if t.known(p) {
				v.Args[i] = t.twins[p.ID]
			}
		}
	}
}

func (t *twinner) pointer(v *ssa.Value, typ ssa.Type) {
	switch args := v.Args; v.Op {
	case ssa.Phi:
	case ssa.SpaceCast:
		t.twins[v.ID] = args[0]
	case ssa.PtrAdd:
		t.twins[v.ID] = t.PtrAdd(t.twin(args[0], typ), args[1])
	case ssa.Select:
		t.twins[v.ID] = t.Select(args[0], t.twin(args[1], typ), t.twin(args[2], typ))
	case ssa.Freeze:
		t.twins[v.ID] = t.Unary(ssa.Freeze, t.twin(args[0], typ))
	default:
		t.twins[v.ID] = t.Cast(t.Append(v), ssa.GlobalSpace)
		return
	}
	v.Op, v.Flags = ssa.SpaceCast, 0
	v.SetArgs(t.twins[v.ID])
	t.Append(v)
}

// addressCount returns how many of v's first arguments are addresses that it accesses.
func addressCount(v *ssa.Value) int {
	switch v.Op {
	case ssa.Load, ssa.Store, ssa.LoadVector, ssa.StoreVector, ssa.Atomic, ssa.CompareSwap, ssa.MemSet:
		return 1
	case ssa.MemCopy, ssa.MemMove:
		return 2
	}
	return 0
}

// isLaunchArgument reports whether v comes from the host, which can give no pointer but a global one.
func isLaunchArgument(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Bitcast:
		return v.Args[0].Type.IsInt() && isLaunchArgument(v.Args[0])
	case ssa.Load:
		return v.Args[0].Type == ssa.PtrParam
	}
	return v.Op == ssa.Arg && v.Block.Func.Kernel
}

// inferSpaces returns a type for each generic pointer by ID, or nil if none can
// be narrowed. Void means that nothing is known yet, and Ptr that the space varies.
func inferSpaces(f *ssa.Func) []ssa.Type {
	spaces := make([]ssa.Type, f.NumValues())
	var derived []*ssa.Value
	found := false
	for v := range f.Values() {
		switch {
		case v.Type != ssa.Ptr:
		case v.Op == ssa.PtrAdd || v.Op == ssa.Phi || v.Op == ssa.Select || v.Op == ssa.Freeze:
			derived = append(derived, v)
		case v.Op == ssa.SpaceCast:
			spaces[v.ID], found = v.Args[0].Type, true
		case isLaunchArgument(v):
			spaces[v.ID], found = ssa.PtrGlobal, true
		default:
			spaces[v.ID] = ssa.Ptr
		}
	}
	if !found {
		return nil
	}
	const patience = 64 // real code takes a round or two for each level of loops
	for round, changed, settling := 0, true, false; changed || !settling; round++ {
		if round == patience {
			return nil
		}
		settling = settling || !changed
		changed = false
		for _, v := range derived {
			t := spaces[v.ID]
			for _, arg := range v.Args {
				from := spaces[arg.ID]
				switch {
				case arg.Type != ssa.Ptr || arg.Op == ssa.Undef:
				case arg.Op.IsFloating() || t != ssa.Void && from != ssa.Void && from != t:
					t = ssa.Ptr
				case from != ssa.Void:
					t = from
				}
			}
			if t == ssa.Void && settling {
				t = ssa.Ptr // it comes of nothing but Undef
			}
			changed, spaces[v.ID] = changed || t != spaces[v.ID], t
		}
	}
	return spaces
}
