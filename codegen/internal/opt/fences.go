package opt

import "github.com/ptxtool/ptxtool/codegen/ssa"

// TrimFences drops a fence, or the ordering of an atomic access, where a fence right
// beside it does as much (manual 8.8). It runs once sequential accesses have been expanded.
// The start and the end of a kernel are no such fences: causality order runs on through them.
func TrimFences(f *ssa.Func) (changed bool) {
	for _, b := range f.Blocks {
		var last *ssa.Value // the latest value whose effect may concern another thread
		for _, v := range b.Values[:len(b.Values)-1] {
			if v.Effects() == 0 || isPlainAccess(v) && v.Args[0].Type == ssa.PtrLocal || isConstantLoad(v) {
				continue
			}
			switch {
			case last == nil || v.Order <= ssa.Relaxed || last.Order <= ssa.Relaxed:
			case v.Op == ssa.Fence && covers(last, v.Order, v.Scope):
				v.Order, changed = ssa.NotAtomic, true
				continue
			case last.Op == ssa.Fence && covers(v, last.Order, last.Scope):
				last.Order, changed = ssa.NotAtomic, true
			case last.Op != ssa.Fence && covers(v, ssa.AcquireRelease, last.Scope):
				changed = weaken(last, ssa.Acquire) || changed
			case v.Op != ssa.Fence && covers(last, ssa.Release, v.Scope):
				changed = weaken(v, ssa.Release) || changed
			}
			last = v
		}
	}
	if changed {
		f.Rewrite(func(_ *ssa.Builder, v *ssa.Value) *ssa.Value {
			if v.Op == ssa.Fence && v.Order == ssa.NotAtomic {
				return nil
			}
			return v
		})
	}
	return changed
}

// covers reports whether v is a fence that orders at least so much, and at least so far.
func covers(v *ssa.Value, order ssa.Ordering, scope ssa.Scope) bool {
	return v.Op == ssa.Fence && v.Scope <= scope && (v.Order == order || v.Order > max(order, ssa.Release))
}

// weaken takes one half, Acquire or Release, from the ordering of an access, and reports whether it had that.
func weaken(access *ssa.Value, half ssa.Ordering) bool {
	switch access.Order {
	case half:
		access.Order = ssa.Relaxed
	case ssa.AcquireRelease:
		access.Order = ssa.Acquire + ssa.Release - half
	default:
		return false
	}
	return true
}
