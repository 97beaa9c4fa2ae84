package ssa

import (
	"iter"
	"math/bits"
)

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

// Slice returns the bytes of x from offset on as a value of type t. It may return x.
func (b *Builder) Slice(x *Value, offset int64, t Type) *Value {
	if b.Module.Bits(x.Type) != b.Module.Bits(t) {
		if x = b.Bits(x); offset != 0 {
			x = b.BinaryConst(LShr, x, 8*offset)
		}
		x = b.Resize(x, b.Module.IntType(t), false)
	}
	return b.Convert(Bitcast, t, x)
}

// Join returns the value of type t whose bytes are those of parts, which fill it exactly.
func (b *Builder) Join(t Type, parts ...*Value) *Value {
	if len(parts) == 1 {
		return b.Convert(Bitcast, t, parts[0])
	}
	whole := b.Module.IntType(t)
	if len(parts) == 2 {
		return b.Convert(Bitcast, t, b.Pack(b.Bits(parts[0]), b.Bits(parts[1])))
	}
	sum, filled := b.Const(whole, 0), 0
	for _, part := range parts {
		moved := b.BinaryConst(Shl, b.Resize(b.Bits(part), whole, false), int64(filled))
		sum = b.Binary(Or, sum, moved)
		filled += b.Module.Bits(part.Type)
	}
	return b.Convert(Bitcast, t, sum)
}

// Chunks cuts size bytes into integers, each as wide as its alignment allows.
// The first has the given alignment. It yields each one's offset and type.
func Chunks(size int64, align int) iter.Seq2[int64, Type] {
	return func(yield func(int64, Type) bool) {
		for offset := int64(0); offset < size; {
			width := min(AlignAt(align, offset), 8, 1<<(bits.Len64(uint64(size-offset))-1))
			if !yield(offset, IntType(8*width)) {
				return
			}
			offset += int64(width)
		}
	}
}

// Splat returns the value of type t whose every byte is the I8 x.
func (b *Builder) Splat(t Type, x *Value) *Value {
	const ones = 0x0101010101010101
	if x.Op == Const {
		return b.Const(t, int64(x.Uint()*ones))
	}
	return b.Convert(Bitcast, t, b.BinaryConst(Mul, b.Resize(x, b.Module.IntType(t), false), ones))
}
