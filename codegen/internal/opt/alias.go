package opt

import "github.com/ptxtool/ptxtool/codegen/ssa"

// baseOf returns the pointer that p is an offset or a cast of.
func baseOf(p *ssa.Value) *ssa.Value {
	const patience = 16
	for range patience {
		if p.Op != ssa.PtrAdd && p.Op != ssa.SpaceCast {
			break
		}
		p = p.Args[0].Resolved()
	}
	return p
}

// isObject reports whether base points to memory that no other such pointer does.
func isObject(base *ssa.Value) bool {
	// All dynamic shared arrays start at one address.
	return base.Op == ssa.Alloca || base.Op == ssa.Addr && base.Aux.(*ssa.Global).Linkage != ssa.Extern ||
		base.Op == ssa.Arg && base.Has(ssa.NoAlias)
}

// region is the bytes that a load or store touches.
type region struct {
	pointer      *ssa.Value
	offset, size int64
}

// accessed returns the type that a Load or Store moves.
func accessed(v *ssa.Value) ssa.Type {
	switch {
	case v.Lane != ssa.Void:
		return v.Lane
	case v.Op == ssa.Store:
		return v.Args[1].Type
	}
	return v.Type
}

func regionOf(m *ssa.Module, v *ssa.Value) region {
	return region{v.Args[0], v.Int, m.Size(accessed(v)) * int64(max(v.Lanes, 1))}
}

// isPlainAccess reports whether v is a load or a store that is neither volatile nor atomic.
func isPlainAccess(v *ssa.Value) bool {
	return (v.Op == ssa.Load || v.Op == ssa.Store) && v.Order == ssa.NotAtomic && !v.Has(ssa.Volatile)
}

// isConstantLoad reports whether v is a load that gives the same whenever it runs.
func isConstantLoad(v *ssa.Value) bool {
	return v.Op == ssa.Load && isPlainAccess(v) &&
		(v.Has(ssa.Invariant) || v.Args[0].Type == ssa.PtrConst || v.Args[0].Type == ssa.PtrParam)
}

func (r region) mayOverlap(other region) bool {
	if r.pointer == other.pointer {
		return r.offset < other.offset+other.size && other.offset < r.offset+r.size
	}
	return mayAlias(r.pointer, other.pointer)
}

// mayAlias reports whether p and q, at any offsets, may reach the same memory.
func mayAlias(p, q *ssa.Value) bool {
	if s, t := min(p.Type, q.Type), max(p.Type, q.Type); s != t && s != ssa.Ptr && (s != ssa.PtrShared || t != ssa.PtrCluster) {
		return false
	}
	p, q = baseOf(p), baseOf(q)
	if isObject(q) {
		p, q = q, p
	}
	return p == q || !isObject(p) || !isObject(q) && (q.Op != ssa.Arg || p.Op == ssa.Addr)
}
