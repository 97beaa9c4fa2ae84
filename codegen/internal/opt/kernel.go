package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// readers finds the pointers that come of each argument, and whether they are only ever loaded from.
type readers struct {
	root    []*ssa.Value // by value ID
	written []bool       // by the ID of an argument: or perhaps so, as it escapes
}

func findReaders(f *ssa.Func) readers {
	r := readers{make([]*ssa.Value, f.NumValues()), make([]bool, f.NumValues())}
	derives := func(v *ssa.Value) bool {
		return v.Op == ssa.PtrAdd || v.Op == ssa.SpaceCast || v.Op == ssa.Phi || v.Op == ssa.Select
	}
	for v := range f.Values() {
		if v.Op == ssa.Arg && v.Type.IsPtr() {
			r.root[v.ID] = v
		}
		for _, arg := range v.Args {
			if derives(v) && r.root[v.ID] == nil {
				r.root[v.ID] = r.root[arg.ID]
			}
		}
	}
	taint := func(p *ssa.Value) {
		if root := r.root[p.ID]; root != nil {
			r.written[root.ID] = true
		}
	}
	for v := range f.Values() {
		for i, arg := range v.Args {
			switch {
			case !arg.Type.IsPtr():
			case derives(v) && r.root[v.ID] != r.root[arg.ID]:
				taint(v)
				taint(arg)
			case derives(v), v.Op == ssa.Cmp, v.Op == ssa.Load && isPlainAccess(v), i == 1 && (v.Op == ssa.MemCopy || v.Op == ssa.MemMove):
			default:
				taint(arg)
			}
		}
	}
	return r
}

// PlaceKernelParameters reads each ByValue parameter of a kernel where it lies,
// unless it may be written or its address escapes; then it makes a copy. A grid
// constant needs no copy if the target has generic addresses of parameters.
// Without those, reading in place counts on InferSpaces running later.
func PlaceKernelParameters(f *ssa.Func, machine *target.Machine, infersSpaces bool) bool {
	var params []int // of each argument
	byValue := false
	for i, p := range f.Params {
		byValue = byValue || p.Kind == ssa.ByValue
		for range p.Fields {
			params = append(params, i)
		}
	}
	if !byValue {
		return false
	}
	r, generic := findReaders(f), machine.Has("cvta.param.u64")
	for v := range f.Values() {
		// A comparison needs a generic address.
		for _, arg := range v.Args {
			if root := r.root[arg.ID]; root != nil && v.Op == ssa.Cmp && v.Args[0].Type != ssa.PtrParam {
				r.written[root.ID] = true
			}
		}
	}
	return f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		if v.Op != ssa.Arg || f.Params[params[v.Int]].Kind != ssa.ByValue {
			return v
		}
		p, place := &f.Params[params[v.Int]], b.Emit(ssa.ParamAddr, ssa.PtrParam)
		align := max(p.Align, 1)
		place.Int, place.Align = int64(params[v.Int]), uint32(align)
		if !r.written[v.ID] && (generic || infersSpaces) || p.GridConstant && generic {
			return b.Cast(place, v.Type.Space())
		}
		own := b.Alloca(p.Size, align)
		b.MemCopy(own, place, b.Const(ssa.I64, p.Size), align, align)
		return b.Cast(own, v.Type.Space())
	})
}

// MarkInvariantLoads finds the loads of a kernel that may use ld.global.nc:
// those through an argument that has no alias and is never written through.
func MarkInvariantLoads(f *ssa.Func) (changed bool) {
	unaliased := func(p ssa.Param) bool {
		return slices.ContainsFunc(p.Fields, func(field ssa.Field) bool { return field.NoAlias })
	}
	if !f.Kernel || !slices.ContainsFunc(f.Params, unaliased) {
		return false
	}
	r := findReaders(f)
	for v := range f.Values() {
		if v.Op == ssa.Load && v.Args[0].Type == ssa.PtrGlobal {
			if root := r.root[v.Args[0].ID]; root != nil && root.Has(ssa.NoAlias) && !r.written[root.ID] {
				v.Flags, changed = v.Flags|ssa.Invariant, true
			}
		}
	}
	return changed
}
