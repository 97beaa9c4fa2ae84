package expand

import "github.com/ptxtool/ptxtool/codegen/ssa"

// ordered expands an atomic access or a fence, by the mapping of C++ that the
// PTX memory model was designed for (manual 8).
func (e *expander) ordered(v *ssa.Value) *ssa.Value {
	if v.Op == ssa.Fence {
		return e.fence(v)
	}
	switch space := v.Args[0].Type.Space(); {
	case space == ssa.LocalSpace || space == ssa.ConstSpace || space == ssa.ParamSpace:
		return e.unshared(v)
	case v.Scope == ssa.ThreadScope:
		v.Order, v.Scope = ssa.Relaxed, ssa.BlockScope
	case v.Args[0].Type == ssa.PtrShared && v.Order > ssa.Relaxed:
		// No thread farther off can reach it, and a fence costs by how far it reaches.
		if v.Scope = max(v.Scope, ssa.ClusterScope); !e.machine.Has("fence.sc.cluster") {
			v.Scope = ssa.BlockScope
		}
	case v.Scope == ssa.ClusterScope && !e.machine.Has("fence.sc.cluster"):
		v.Scope = ssa.DeviceScope
	}
	if v.Order == ssa.Sequential || v.Order > ssa.Relaxed && !e.machine.HasMemoryModel() {
		return e.fenced(v)
	}
	if v.Op == ssa.Load || v.Op == ssa.Store {
		if !e.machine.HasMemoryModel() {
			v.Order, v.Scope, v.Flags = ssa.NotAtomic, 0, v.Flags|ssa.Volatile
		}
		return e.require(v)
	}
	if !e.machine.Has("atom.sys.global.add.u32") || v.Args[0].Type == ssa.PtrShared && v.Order == ssa.Relaxed {
		v.Scope = ssa.DeviceScope
	}
	return e.readModifyWrite(v)
}

func (e *expander) fence(v *ssa.Value) *ssa.Value {
	switch {
	case v.Scope == ssa.ThreadScope:
		return nil
	case v.Scope == ssa.ClusterScope && !e.machine.Has("fence.sc.cluster"), v.Scope == ssa.SystemScope && !e.machine.Has("membar.sys"):
		v.Scope = ssa.DeviceScope
	}
	return e.require(v)
}

// fenced gives v a weaker ordering, and makes up for it with fences.
func (e *expander) fenced(v *ssa.Value) *ssa.Value {
	if v.Order != ssa.Acquire {
		e.Fence(v.Order, v.Scope)
	}
	w := rebuilt(e.Builder, v, v.Type)
	w.Order = ssa.Relaxed
	switch {
	case v.Op == ssa.Store || v.Order == ssa.Release:
	case e.machine.HasMemoryModel():
		w.Order = ssa.Acquire
	default:
		e.Fence(v.Order, v.Scope)
	}
	return w
}

// unshared expands an atomic access to memory that no other thread writes.
func (e *expander) unshared(v *ssa.Value) *ssa.Value {
	if v.Op == ssa.Load || v.Op == ssa.Store {
		v.Order, v.Scope = ssa.NotAtomic, 0
		return e.require(v)
	}
	old := e.Load(v.Type, v.Args[0], v.Int, int(v.Align))
	e.Store(v.Args[0], v.Int, e.updated(v, old), int(v.Align))
	return old
}

func (e *expander) readModifyWrite(v *ssa.Value) *ssa.Value {
	in, t := e.machine.Select(v), v.Type
	p := v.Args[0]
	switch {
	case in.Available:
		return v
	case v.Op == ssa.Atomic && v.Update == ssa.AtomicSub && t.IsFloat():
		return e.Atomic(ssa.AtomicAdd, e.PtrOffset(p, v.Int), e.Unary(ssa.FNeg, v.Args[1]), v.Order, v.Scope)
	case v.Op == ssa.Atomic && v.Update == ssa.AtomicSub:
		return e.Atomic(ssa.AtomicAdd, e.PtrOffset(p, v.Int), e.Neg(v.Args[1]), v.Order, v.Scope)
	case e.Module.Size(t) < 4:
		return e.inWord(v, e.PtrOffset(p, v.Int))
	case v.Op == ssa.CompareSwap:
		return e.require(v)
	}
	old := e.retry(v, e.PtrOffset(p, v.Int), e.Module.IntType(t), func(old *ssa.Value) *ssa.Value {
		return e.Bits(e.updated(v, e.Convert(ssa.Bitcast, t, old)))
	})
	return e.Convert(ssa.Bitcast, t, old)
}

// retry applies change to the integer at p until no other thread has come between, and returns what p held.
func (e *expander) retry(v, p *ssa.Value, t ssa.Type, change func(old *ssa.Value) *ssa.Value) *ssa.Value {
	guess := e.Load(t, p, 0, int(e.Module.Size(t))).With(ssa.Volatile)
	return e.loop(guess, func(old *ssa.Value) (found, again *ssa.Value) {
		found = e.CompareSwap(p, old, change(old), v.Order, v.Scope)
		return found, e.Cmp(ssa.Ne, found, old)
	})
}

// inWord updates one or two bytes through the aligned word that holds them.
func (e *expander) inWord(v, p *ssa.Value) *ssa.Value {
	within := e.BinaryConst(ssa.And, e.Bits(p), 3)
	word, shift := e.PtrAdd(p, e.Neg(within)), e.BinaryConst(ssa.Shl, e.Resize(within, ssa.I32, false), 3)
	part := func(whole *ssa.Value) *ssa.Value { return e.Slice(e.Binary(ssa.LShr, whole, shift), 0, v.Type) }
	placed := func(x *ssa.Value) *ssa.Value { return e.Binary(ssa.Shl, e.Resize(e.Bits(x), ssa.I32, false), shift) }
	others := e.Not(placed(e.Const(v.Type, -1)))
	if v.Op == ssa.Atomic && (v.Update == ssa.AtomicAnd || v.Update == ssa.AtomicOr || v.Update == ssa.AtomicXor) {
		x := placed(v.Args[1])
		if v.Update == ssa.AtomicAnd {
			x = e.Binary(ssa.Or, x, others)
		}
		return part(e.Atomic(v.Update, word, x, v.Order, v.Scope))
	}
	return part(e.retry(v, word, ssa.I32, func(old *ssa.Value) *ssa.Value {
		return e.Binary(ssa.Or, e.Binary(ssa.And, old, others), placed(e.updated(v, part(old))))
	}))
}

var updateOps = [...]ssa.Op{
	ssa.AtomicAdd: ssa.Add, ssa.AtomicSub: ssa.Sub, ssa.AtomicAnd: ssa.And, ssa.AtomicOr: ssa.Or, ssa.AtomicXor: ssa.Xor,
	ssa.AtomicSMin: ssa.SMin, ssa.AtomicSMax: ssa.SMax, ssa.AtomicUMin: ssa.UMin, ssa.AtomicUMax: ssa.UMax,
	ssa.AtomicFMin: ssa.FMin, ssa.AtomicFMax: ssa.FMax, ssa.AtomicFMinimum: ssa.FMinimum, ssa.AtomicFMaximum: ssa.FMaximum,
}

// updated returns what the Atomic or CompareSwap v leaves in memory that held old.
func (e *expander) updated(v, old *ssa.Value) *ssa.Value {
	x := v.Args[1]
	if v.Op == ssa.CompareSwap {
		return e.Select(e.Cmp(ssa.Eq, old, x), v.Args[2], old)
	}
	switch v.Update {
	case ssa.AtomicSwap:
		return x
	case ssa.AtomicNand:
		return e.Not(e.Binary(ssa.And, old, x))
	case ssa.AtomicInc:
		return e.Select(e.Cmp(ssa.UGe, old, x), e.Const(x.Type, 0), e.BinaryConst(ssa.Add, old, 1))
	case ssa.AtomicDec:
		return e.Binary(ssa.UMin, e.BinaryConst(ssa.Add, old, -1), x)
	case ssa.AtomicSubCond:
		return e.Select(e.Cmp(ssa.UGe, old, x), e.Binary(ssa.Sub, old, x), old)
	case ssa.AtomicSubSat:
		return e.Binary(ssa.Sub, old, e.Binary(ssa.UMin, old, x))
	case ssa.AtomicAdd, ssa.AtomicSub:
		if x.Type.IsFloat() {
			return e.Binary(updateOps[v.Update]-ssa.Add+ssa.FAdd, old, x)
		}
	}
	return e.Binary(updateOps[v.Update], old, x)
}
