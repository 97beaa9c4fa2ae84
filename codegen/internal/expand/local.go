package expand

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// HasLocalAtomics reports whether m has both an atomic access through a generic
// pointer, and a generic pointer to local memory that is not only for printf.
func HasLocalAtomics(m *ssa.Module) bool {
	has := func(wanted func(*ssa.Value) bool) bool {
		for _, f := range m.Funcs {
			for v := range f.Values() {
				if wanted(v) {
					return true
				}
			}
		}
		return false
	}
	return has(isGenericAtomic) && has(takesGenericLocal)
}

func takesGenericLocal(v *ssa.Value) bool {
	isLocal := func(p *ssa.Value) bool { return p.Op == ssa.SpaceCast && p.Args[0].Type == ssa.PtrLocal }
	return slices.ContainsFunc(v.Args, isLocal) && (v.Op != ssa.Call || v.Aux.(*ssa.Func).Name != "vprintf")
}

// isGenericAtomic reports whether v is an atomic access through a pointer of unknown space.
func isGenericAtomic(v *ssa.Value) bool {
	return v.Order != ssa.NotAtomic && v.Op != ssa.Fence && v.Args[0].Type == ssa.Ptr
}

// GuardAtomics has each generic atomic access test whether it is to local memory,
// where PTX has no atomics (manual, atom), and make a plain access there.
func GuardAtomics(f *ssa.Func) bool {
	return f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		if !isGenericAtomic(v) {
			return v
		}
		test, local, other, after := b.Emit(ssa.InSpace, ssa.Pred, v.Args[0]), b.NewBlock(), b.NewBlock(), b.NewBlock()
		test.Int = int64(ssa.LocalSpace)
		b.If(test, local, other)
		b.Block = local
		p := b.Cast(v.Args[0], ssa.LocalSpace)
		plain := rebuilt(b, v, v.Type)
		plain.Args[0] = p
		b.Jump(after)
		b.Block = other
		atomic := rebuilt(b, v, v.Type)
		b.Jump(after)
		if b.Block = after; v.Op == ssa.Store {
			return nil
		}
		return b.Emit(ssa.Phi, v.Type, plain, atomic)
	})
}
