package ssa

// Cast converts a pointer to one into another space. It returns p if p is in that space.
func (b *Builder) Cast(p *Value, to Space) *Value {
	if p.Type != to.Ptr() {
		p = b.Convert(SpaceCast, Ptr, p)
	}
	return b.Convert(SpaceCast, to.Ptr(), p)
}

// PtrAdd adds bytes to a pointer, and may return p. The offset is any integer,
// and is sign-extended or truncated to the pointer's width. The result, if it
// is used to reach memory, must point into the same object as p.
func (b *Builder) PtrAdd(p, offset *Value) *Value {
	if offset.IsConst(0) {
		return p
	}
	return b.Emit(PtrAdd, p.Type, p, b.Resize(offset, b.Module.IntType(p.Type), true))
}

// PtrOffset is PtrAdd with a constant.
func (b *Builder) PtrOffset(p *Value, offset int64) *Value {
	return b.PtrAdd(p, b.Const(b.Module.IntType(p.Type), offset))
}

// Alloca returns a generic pointer to uninitialised local memory. Wherever it
// is built, it is one object for the whole call, even in a loop.
func (b *Builder) Alloca(size int64, align int) *Value {
	v := b.Emit(Alloca, PtrLocal)
	v.Int, v.Align = size, uint32(align)
	return b.Cast(v, Generic)
}

// DynAlloca returns a generic pointer to size new bytes of stack. The size is any integer.
func (b *Builder) DynAlloca(size *Value, align int) *Value {
	v := b.Emit(DynAlloca, PtrLocal, b.Resize(size, b.Module.IntType(PtrLocal), false))
	v.Align = uint32(align)
	return b.Cast(v, Generic)
}

// Load reads any type but Pred from p+offset, an address of the given
// alignment. That may be less than the size, or more, which lets neighbours
// merge into a vector. For an atomic load, set Order and Scope on the result.
func (b *Builder) Load(t Type, p *Value, offset int64, align int) *Value {
	v := b.Emit(Load, t, p)
	v.Int, v.Align = offset, uint32(align)
	return v
}

// Store writes x to p+offset. What Load says holds here too.
func (b *Builder) Store(p *Value, offset int64, x *Value, align int) *Value {
	v := b.Emit(Store, Void, p, x)
	v.Int, v.Align = offset, uint32(align)
	return v
}

// Atomic updates the naturally aligned memory at p with x, and returns its old value.
func (b *Builder) Atomic(update Update, p, x *Value, order Ordering, scope Scope) *Value {
	v := b.Emit(Atomic, x.Type, p, x)
	v.Access = Access{Align: uint32(b.Module.Size(x.Type)), Order: order, Scope: scope, Update: update}
	return v
}

// CompareSwap stores the integer or pointer x at p if p holds expected, and returns what p held.
func (b *Builder) CompareSwap(p, expected, x *Value, order Ordering, scope Scope) *Value {
	v := b.Emit(CompareSwap, x.Type, p, expected, x)
	v.Access = Access{Align: uint32(b.Module.Size(x.Type)), Order: order, Scope: scope}
	return v
}

// Fence orders memory accesses.
func (b *Builder) Fence(order Ordering, scope Scope) {
	b.Emit(Fence, Void).Access = Access{Order: order, Scope: scope}
}

// MemCopy copies size bytes between ranges that are the same or do not overlap.
// The size is an integer of any type.
func (b *Builder) MemCopy(to, from, size *Value, toAlign, fromAlign int) *Value {
	v := b.Emit(MemCopy, Void, to, from, size)
	v.Align, v.SourceAlign = uint32(toAlign), uint16(min(fromAlign, 1<<15))
	return v
}

// MemMove is MemCopy for ranges that may overlap.
func (b *Builder) MemMove(to, from, size *Value, toAlign, fromAlign int) *Value {
	v := b.MemCopy(to, from, size, toAlign, fromAlign)
	v.Op = MemMove
	return v
}

// MemSet fills size bytes with the I8 x.
func (b *Builder) MemSet(to, x, size *Value, align int) *Value {
	v := b.Emit(MemSet, Void, to, x, size)
	v.Align = uint32(align)
	return v
}
