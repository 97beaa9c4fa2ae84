package analysis

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func (f *Func) findFacts() bool {
	f.facts = zeroed(f.facts, len(f.SSA.Values))
	f.facts[flow.Incoming] = unknown(64)
	return f.SSA.Solve(f.updateFact)
}

func (f *Func) updateFact(value int32) (changed bool) {
	instr := f.SSA.Values[value].Instr
	if instr == None {
		fact := f.facts[value]
		for _, arg := range f.SSA.Args(value) {
			if arg != None {
				fact = meet(fact, f.facts[arg])
			}
		}
		changed, f.facts[value] = fact != f.facts[value], fact
		return changed
	}
	for i, ref := range f.SSA.Writes(instr) {
		fact := unknown(64)
		if ref.Register != f.Carry() {
			fact = f.result(instr, ref.Register, i)
		}
		if prior := f.SSA.Values[ref.Value].Prior; prior != None {
			fact = meet(f.facts[prior], fact)
		}
		changed, f.facts[ref.Value] = changed || fact != f.facts[ref.Value], fact
	}
	return changed
}

// Fact returns what is known of an operand of an instruction.
func (f *Func) Fact(instr int32, o *verify.Operand) Fact {
	switch o.Kind {
	case verify.Reg:
		fact := f.facts[f.SSA.Read(instr, o.Index)]
		if fact.Origins == 0 || o.Is(verify.Selected|verify.Negated) {
			return unknown(64)
		}
		fact.Offset += o.Value
		return fact
	case verify.Immediate:
		return constant(signExtend(o.Value, uint8(min(o.Type.Bits(), 64))))
	case verify.Special:
		fact := unknown(64)
		if s := isa.Special(o.Index); s == isa.TidX || s == isa.LaneID {
			fact.Stride = 0
		}
		return fact
	case verify.Var, verify.Element:
		return f.addressOf(instr, o)
	}
	return unknown(64)
}

func (f *Func) addressOf(instr int32, o *verify.Operand) Fact {
	v := f.Program.Variables[o.Index]
	fact := Fact{Offset: o.Value, Root: o.Index, Origins: OriginOf(v.Space) &^ Frame, Known: exact, Stride: 64}
	switch {
	case fact.Origins == 0 || v.Type.IsOpaque():
		return unknown(64)
	case v.Space == isa.Param && (!f.Kernel || v.Role != verify.Parameter):
		fact.Origins = Frame
	}
	if len(o.Elems) > 0 {
		fact = sum(fact, product(f.Fact(instr, &o.Elems[0]), constant(uint64(v.ElementSize()))))
	}
	return fact
}

// result returns the fact of the nth register that an instruction writes.
func (f *Func) result(instr, register int32, nth int) Fact {
	op, operands := f.Ops[instr], f.Code[instr].Operands
	if op.Kind == Load {
		return f.loaded(instr, nth)
	}
	width := uint8(f.Registers[register].Type.Bits())
	if op.Kind == Other || op.Kind > Alloca || width == 1 || width > 64 {
		return unknown(width)
	}
	if operands[0].Kind != verify.Reg { // an unpacking
		if nth == 0 && operands[0].Kind == verify.Vector && operands[0].Elems[0].Kind == verify.Reg {
			return f.Fact(instr, &operands[1]).fit(width)
		}
		return unknown(width)
	}
	a := f.Fact(instr, &operands[1])
	switch op.Kind {
	case Move:
		if source := &operands[1]; source.Kind == verify.Vector && len(source.Elems) == 2 && width == 64 {
			if high, ok := f.Fact(instr, &source.Elems[1]).Constant(); ok && high == 0 {
				return f.Fact(instr, &source.Elems[0]).widen(&Op{bits: 32})
			}
		}
	case Convert:
		if a = a.widen(op); op.resultBits < width {
			return a.number().fit(op.resultBits).number().forget(op.resultBits)
		}
	case ToGeneric, FromGeneric:
		a = converted(a, op)
	case MapShared:
		if a.Root != None {
			a.Root, a.Pointee, a.Known = None, false, 0
		}
	case Alloca:
		a = unknown(64)
		a.Origins = Local
	case Select:
		a = meet(a, f.Fact(instr, &operands[2]))
	default:
		a = f.arithmetic(instr, op, a)
	}
	return a.fit(width)
}

// forget drops what is known from the given bit up.
func (a Fact) forget(bit uint8) Fact {
	a.Known = min(a.Known, bit-1)
	return a
}

func converted(a Fact, op *Op) Fact {
	space := OriginOf(op.Space)
	if a.Origins.Spaces()&space == 0 && (a.Origins != Host || space != Global) {
		a = a.number() // it is not known to point there, or a lint reports it
		a.Known = 0
	}
	if op.Space == isa.Param {
		space = Param
	} else {
		space &^= Frame
	}
	if a.Origins = space; op.Kind == ToGeneric {
		a.Origins = space.Generic()
	}
	if space != Global {
		a.Narrow, a.Cut = false, false
	}
	return a
}

func (f *Func) loaded(instr int32, nth int) Fact {
	op := f.Ops[instr]
	fact := unknown(op.bits)
	source := &f.Code[instr].Operands[1]
	if !f.Kernel || op.Space != isa.Param || int(op.bits) != f.Program.AddressBits || op.float || source.Kind != verify.Var {
		return fact
	}
	v := f.Program.Variables[source.Index]
	pointer := v.Decl.Pointer
	if v.Role != verify.Parameter || op.bits == 32 && (pointer == nil || nth > 0) {
		return fact
	}
	fact.Origins, fact.Root, fact.Pointee, fact.Known = Host, source.Index, true, exact
	if pointer != nil {
		if space, _ := isa.ParseSpace(pointer.Space); OriginOf(space)&Windows != 0 {
			fact.Origins = OriginOf(space) &^ Frame
		}
	}
	return fact
}

func (f *Func) arithmetic(instr int32, op *Op, a Fact) Fact {
	operands := f.Code[instr].Operands
	b, c := constant(0), constant(0)
	if len(operands) > 2 {
		b = f.Fact(instr, &operands[2])
	}
	if len(operands) > 3 {
		c = f.Fact(instr, &operands[3])
	}
	y, fixed := b.Constant()
	if x, ok := a.Constant(); ok && fixed && c.Known == exact && c.Root == None {
		return constant(op.compute(x, y, c.Offset))
	}
	switch op.Kind {
	case Add:
		return sum(a, b)
	case Sub:
		return difference(a, b)
	case Neg:
		return difference(constant(0), a)
	case Mul:
		return product(a.widen(op), b.widen(op))
	case Mad:
		return sum(product(a.widen(op), b.widen(op)), c)
	case Shl:
		if fixed && y < 64 {
			return product(a, constant(1<<y))
		}
	case Shr, Extract:
		fact := unknown(64)
		if fixed && y < 64 {
			length, ok := c.Constant()
			fact.Narrow = y >= 32 || ok && op.Kind == Extract && length <= 32
			fact.Cut = fact.Narrow
			if a.Stride < 64 {
				fact.Stride = a.Stride - min(a.Stride, uint8(y))
			}
		}
		return fact
	case And, Or, Xor:
		if a.weight(b) < b.weight(a) || a.Known == exact && a.Root == None {
			a, b = b, a
		}
		return f.bitwise(op.Kind, a, b.number())
	case Rem:
		f.TestsAlignment = f.TestsAlignment || a.Origins != Plain
	}
	return unknown(64)
}

// bitwise is for a that may be a pointer, and b that may be a constant.
func (f *Func) bitwise(kind Kind, a, b Fact) Fact {
	mask, fixed := b.Constant()
	const pointerBits = 0xFF << 16 // a mask that keeps a pointer keeps these
	if kind == And && a.Origins != Plain && (!fixed || mask&pointerBits != pointerBits) {
		f.TestsAlignment = f.TestsAlignment || fixed && mask&1 == 1 && mask < 1<<10
		a = a.number()
	}
	known := min(a.Known, b.Known)
	if kind == And {
		known, a.Stride = max(known, a.zeros(), b.zeros()), max(min(a.Stride, b.Stride), a.zeros(), b.zeros())
		a.Cut = a.Cut || !a.Narrow && fixed && mask>>32 == 0 && mask&pointerBits == pointerBits
		a.Narrow = a.Narrow || fixed && mask>>32 == 0
	} else {
		a.Narrow, a.Stride = a.Narrow && b.Narrow, min(a.Stride, b.Stride)
	}
	if a.Root != None { // only below its alignment are the bits of the distance those of the address
		align, touched := uint64(1), mask
		if v := f.Variable(a); v != nil {
			align = uint64(v.Align)
		}
		if kind == And {
			touched = ^mask
		}
		if !fixed || touched >= align {
			known = min(known, uint8(bits.TrailingZeros64(align)))
		}
	}
	a.Offset, a.Known, a.Cut = logic(kind, a.Offset, b.Offset), known, a.Cut && a.Narrow
	return a
}
