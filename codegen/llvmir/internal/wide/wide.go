// Package wide builds arithmetic on integers of any width out of the SSA's four
// widths. An integer of a native width is one value and costs nothing more.
package wide

import "github.com/ptxtool/ptxtool/codegen/ssa"

// Int is an integer in limbs of type Container(Bits), the lowest first. The bits
// of the last limb that lie above the width are unspecified.
type Int struct {
	Limbs []*ssa.Value
	Bits  int
}

// Container returns the type of the limbs of an integer. Odd widths take at
// least 32 bits, since the hardware has nothing narrower.
func Container(bits int) ssa.Type {
	switch {
	case bits > 32:
		return ssa.I64
	case bits == 16:
		return ssa.I16
	case bits == 8:
		return ssa.I8
	case bits == 1:
		return ssa.Pred
	}
	return ssa.I32
}

// LimbCount returns how many limbs an integer has.
func LimbCount(bits int) int { return (bits + 63) / 64 }

// IsNative reports whether the SSA has arithmetic of a width.
func IsNative(bits int) bool { return bits == 32 || bits == 64 || bits == 16 || bits == 8 }

// Builder adds integers of any width to an ssa.Builder.
type Builder struct {
	*ssa.Builder
	HasCarry bool // the target has add.cc of 64 bits

	slab []*ssa.Value
}

// Slice returns room for n values.
func (b *Builder) Slice(n int) []*ssa.Value {
	if n > len(b.slab) {
		b.slab = make([]*ssa.Value, max(n, 512))
	}
	s := b.slab[:n:n]
	b.slab = b.slab[n:]
	return s
}

// One returns a slice that holds v.
func (b *Builder) One(v *ssa.Value) []*ssa.Value {
	s := b.Slice(1)
	s[0] = v
	return s
}

// Of returns v as an Int of its own width.
func (b *Builder) Of(v *ssa.Value) Int { return Int{b.One(v), b.Module.Bits(v.Type)} }

// Constant returns n, sign-extended to a width.
func (b *Builder) Constant(bits int, n int64) Int {
	x := Int{b.Slice(LimbCount(bits)), bits}
	for i := range x.Limbs {
		x.Limbs[i] = b.Const(Container(bits), n)
		n >>= 63
	}
	return x
}

// Least returns the least signed integer of a width.
func (b *Builder) Least(bits int) Int {
	x := b.Constant(bits, 0)
	x.Limbs[len(x.Limbs)-1] = b.Const(Container(bits), 1<<((bits-1)%64))
	return x
}

// Greatest returns the greatest signed integer of a width.
func (b *Builder) Greatest(bits int) Int {
	x := b.Constant(bits, -1)
	x.Limbs[len(x.Limbs)-1] = b.Const(Container(bits), 1<<((bits-1)%64)-1)
	return x
}

// Extend truncates or extends x to a width.
func (b *Builder) Extend(x Int, bits int, signed bool) Int {
	if bits == x.Bits {
		return x
	}
	out := Int{b.Slice(LimbCount(bits)), bits}
	last := copy(out.Limbs, x.Limbs) - 1
	top := out.Limbs[last]
	if spare := top.Type.Bits() - (x.Bits - 64*last); bits > x.Bits && spare > 0 {
		top = b.clean(top, int64(spare), signed)
	}
	top = b.Resize(top, Container(bits), signed)
	out.Limbs[last] = top
	if last+1 < len(out.Limbs) {
		fill := b.Const(ssa.I64, 0)
		if signed {
			fill = b.BinaryConst(ssa.AShr, top, 63)
		}
		for i := last + 1; i < len(out.Limbs); i++ {
			out.Limbs[i] = fill
		}
	}
	return out
}

// clean fills the top spare bits of v with zeros or with the sign.
func (b *Builder) clean(v *ssa.Value, spare int64, signed bool) *ssa.Value {
	unused := 64 - int64(v.Type.Bits()) + spare
	mask := int64(^uint64(0) >> unused)
	switch {
	case v.Op == ssa.Const && signed:
		return b.Const(v.Type, v.Int<<unused>>unused)
	case v.Op == ssa.Const:
		return b.Const(v.Type, v.Int&mask)
	case signed:
		return b.BinaryConst(ssa.AShr, b.BinaryConst(ssa.Shl, v, spare), spare)
	}
	return b.BinaryConst(ssa.And, v, mask)
}

// To returns x truncated or extended to one value of type t.
func (b *Builder) To(x Int, t ssa.Type, signed bool) *ssa.Value {
	return b.Extend(x, t.Bits(), signed).Limbs[0]
}

// Fill extends x to the whole of its limbs, and a predicate to 32 bits.
func (b *Builder) Fill(x Int, signed bool) Int {
	if x.Bits == 1 {
		return b.Extend(x, 32, signed)
	}
	return b.Extend(x, len(x.Limbs)*Container(x.Bits).Bits(), signed)
}

// Choose is Select for each of the values x and y.
func (b *Builder) Choose(cond *ssa.Value, x, y Int) Int {
	out := Int{b.Slice(len(x.Limbs)), x.Bits}
	for i := range out.Limbs {
		out.Limbs[i] = b.Select(cond, x.Limbs[i], y.Limbs[i])
	}
	return out
}

// Compare compares x with y.
func (b *Builder) Compare(cond ssa.Cond, x, y Int) *ssa.Value {
	equality := cond == ssa.Eq || cond == ssa.Ne
	if x.Bits > 1 || !equality {
		signed := cond&ssa.Unsigned == 0 && !equality
		x, y = b.Fill(x, signed), b.Fill(y, signed)
	}
	last := len(x.Limbs) - 1
	if last == 0 {
		return b.Cmp(cond, x.Limbs[0], y.Limbs[0])
	}
	if equality {
		difference := b.Arith(ssa.Xor, x, y).Limbs
		for _, limb := range difference[1:] {
			difference[0] = b.Binary(ssa.Or, difference[0], limb)
		}
		return b.CmpConst(cond, difference[0], 0)
	}
	result := b.Cmp(cond|ssa.Unsigned, x.Limbs[0], y.Limbs[0])
	for i := 1; i <= last; i++ {
		here := cond
		if i < last {
			here |= ssa.Unsigned
		}
		result = b.Select(b.Cmp(ssa.Eq, x.Limbs[i], y.Limbs[i]), result, b.Cmp(here, x.Limbs[i], y.Limbs[i]))
	}
	return result
}

// IsNegative tests the sign bit of x.
func (b *Builder) IsNegative(x Int) *ssa.Value {
	return b.CmpConst(ssa.Lt, b.Fill(x, true).Limbs[len(x.Limbs)-1], 0)
}

// Repeat builds a loop that runs step on the state at least once, and again for
// as long as step says. It returns the last state.
func (b *Builder) Repeat(state []*ssa.Value, step func(state []*ssa.Value) (next []*ssa.Value, again *ssa.Value)) []*ssa.Value {
	before, loop, after := b.Block, b.NewBlock(), b.NewBlock()
	b.Jump(loop)
	b.Block = loop
	phis := b.Slice(len(state))
	for i, v := range state {
		phis[i] = b.Phi(v.Type)
		phis[i].AddIncoming(before, v)
	}
	next, again := step(phis)
	for i, v := range next {
		phis[i].AddIncoming(b.Block, v)
	}
	b.If(again, loop, after)
	b.Block = after
	return next
}

// When builds a branch that gives then's values if cond, and otherwise the others.
func (b *Builder) When(cond *ssa.Value, then func() []*ssa.Value, otherwise []*ssa.Value) []*ssa.Value {
	before, taken, after := b.Block, b.NewBlock(), b.NewBlock()
	b.If(cond, taken, after)
	b.Block = taken
	values := then()
	taken = b.Block
	b.Jump(after)
	b.Block = after
	phis := b.Slice(len(values))
	for i, v := range values {
		phis[i] = b.Phi(v.Type)
		phis[i].AddIncoming(taken, v)
		phis[i].AddIncoming(before, otherwise[i])
	}
	return phis
}
