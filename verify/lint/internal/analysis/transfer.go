package analysis

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func (f *Func) findFacts() bool {
	f.facts = reuse.Zeroed(f.facts, len(f.SSA.Values))
	f.facts[flow.Incoming] = unknown(64)
	return f.SSA.Solve(f.updateFact)
}

func (f *Func) updateFact(value int32) (changed bool) {
	instr := f.SSA.Values[value].Instr
	if instr == None {
		fact := f.facts[value]
		for _, arg := range f.SSA.Args(value) {
			if arg == None {
				continue
			}
			if other := f.facts[arg]; arg > value && fact.Origins != 0 && other.Origins != 0 {
				fact.detail = fact.withStride(min(fact.Stride(), uint8(bits.TrailingZeros64(fact.Offset^other.Offset))))
			}
			fact = meet(fact, f.facts[arg])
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
		if f.shape.spread(isa.Special(o.Index)).scope() != Alike {
			f.Traits |= varies
		}
		fact := unknown(64)
		if s := isa.Special(o.Index); s == isa.TidX || s == isa.LaneID {
			fact.detail = fact.withStride(0)
		}
		return fact
	case verify.Var, verify.Element:
		return f.addressOf(instr, o)
	}
	return unknown(64)
}

func (f *Func) addressOf(instr int32, o *verify.Operand) Fact {
	v := f.Program.Variables[o.Index]
	fact := Fact{o.Value, o.Index, OriginOf(v.Space) &^ Frame, exact | noStride}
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
			// The halves of a pointer are put together the wrong way round.
			if high := f.Fact(instr, &source.Elems[1]); high.Cut() && high.Origins&Plain == 0 {
				return unknown(32)
			}
		}
	case Convert:
		if a = a.widen(op); op.resultBits < width {
			return unknown(op.resultBits)
		}
	case ToGeneric, FromGeneric:
		a = converted(a, op)
	case MapShared:
		a = a.rootless()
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

func converted(a Fact, op *Op) Fact {
	takes, gives := OriginOf(op.Space), OriginOf(op.Space)&^Frame
	if op.Kind == ToGeneric {
		gives = gives.Generic()
	} else {
		takes = takes.Generic()
	}
	if op.Space == isa.Global {
		takes = Global | Global.Generic() | Host
	} else {
		a.detail &^= narrow | cut | onceCut
	}
	if a.Origins&(takes|Plain) == 0 { // one warning is enough
		return unknown(64)
	}
	if a.Origins&takes == 0 {
		a.detail = a.withKnown(0)
	}
	a.Origins = gives
	return a
}

func (f *Func) loaded(instr int32, nth int) Fact {
	op := f.Ops[instr]
	if store, data := f.reload(instr, same); data != nil {
		return f.Fact(store, data).widen(op)
	}
	fact := unknown(op.bits)
	if store, data := f.reload(instr, sameKind); data != nil {
		if origins := f.Fact(store, data).Origins; origins&^pointers == 0 {
			fact.Origins, fact.detail = origins, fact.detail&^cut
		}
		return fact
	}
	source := &f.Code[instr].Operands[1]
	if int(op.bits) != f.Program.AddressBits || op.float || source.Kind != verify.Var {
		return fact
	}
	v := f.Program.Variables[source.Index]
	if origins := f.heldBy(instr, v); origins != 0 && nth == 0 {
		fact.Origins = origins
		return fact
	}
	pointer := v.Decl.Pointer
	if !f.Kernel || op.Space != isa.Param || v.Role != verify.Parameter || op.bits == 32 && (pointer == nil || nth > 0) {
		return fact
	}
	fact.Origins, fact.Root, fact.detail = Host, source.Index, fact.withKnown(exact)|pointee
	if pointer != nil {
		if space, _ := isa.ParseSpace(pointer.Space); OriginOf(space)&Windows != 0 {
			fact.Origins = OriginOf(space) &^ Frame
		}
	}
	return fact
}

// heldBy returns the kind of address that a load gets from the result of a call or from an initializer, or 0.
func (f *Func) heldBy(load int32, v *verify.Variable) Origins {
	if v.Space == isa.Param {
		_, outcome := f.returned(load)
		return outcome.origins
	}
	const maxRelocations = 16
	for _, r := range v.Relocations[:min(len(v.Relocations), maxRelocations)] {
		if uint64(r.Offset) == f.Code[load].Operands[1].Value && r.Variable != nil && int(r.Size)*8 == f.Program.AddressBits {
			origins := OriginOf(r.Variable.Space) & Windows
			switch {
			case !r.Generic || origins == 0:
				return origins
			case v.Space == isa.Const:
				return origins.Generic()
			}
			return (origins | Global).Generic() // it may have been pointed elsewhere since
		}
	}
	return 0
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
	if x, ok := a.Constant(); ok && fixed && c.Known() == exact && c.Root == None {
		return constant(op.compute(x, y, c.Offset))
	}
	switch op.Kind {
	case Add:
		return sum(a, b)
	case Sub:
		f.noteTested(b)
		return difference(a, b)
	case Neg:
		f.noteTested(a)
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
			fact.detail = fact.with(narrow|cut, y >= 32 || ok && op.Kind == Extract && length <= 32)
			if a.Stride() < 64 {
				fact.detail = fact.withStride(a.Stride() - min(a.Stride(), uint8(y)))
			}
		}
		return fact
	case And, Or, Xor:
		if a.weight(b) < b.weight(a) || a.Known() == exact && a.Root == None {
			a, b = b, a
		}
		if a.Origins != Plain { // as when two pointers are tested at once
			f.noteTested(b)
		}
		return f.bitwise(op.Kind, a, b.number())
	case Min, Max:
		if a.Origins == b.Origins && a.Origins&^pointers == 0 {
			return meet(a, b)
		}
	case Rem:
		f.noteTested(a)
	}
	return unknown(64)
}

// bitwise is for a that may be a pointer, and b that may be a constant.
func (f *Func) bitwise(kind Kind, a, b Fact) Fact {
	mask, fixed := b.Constant()
	const pointerBits = 0xFF << 16 // a mask that keeps a pointer keeps these
	if kind == And && a.Origins != Plain && (!fixed || mask&pointerBits != pointerBits) {
		if fixed && mask < 1<<10 {
			f.noteTested(a)
		}
		a = a.number()
	}
	d := a.both(b.detail)
	known := d.Known()
	if kind == And {
		short := fixed && mask>>32 == 0
		known = max(known, a.zeros(), b.zeros())
		d = d.withStride(max(d.Stride(), a.zeros(), b.zeros())).with(narrow, a.Narrow() || short).
			with(cut, a.Cut() || !a.Narrow() && short && mask&pointerBits == pointerBits)
	}
	if a.Root != None { // only below its alignment are the bits of the distance those of the address
		align, touched := uint64(1), mask
		if v := f.Variable(a); v != nil {
			align = uint64(v.Align)
		}
		if kind == And {
			f.noteTested(a)
			touched = ^mask
		}
		if !fixed || touched >= align {
			known = min(known, uint8(bits.TrailingZeros64(align)))
		}
	}
	a.Offset, a.detail = logic(kind, a.Offset, b.Offset), d.withKnown(known)
	return a
}

const maxTested = 16

func (f *Func) noteTested(a Fact) {
	if a.Origins != Plain && !f.TestsAlignment(a) {
		if len(f.tested) == maxTested {
			a.Root = None
		}
		f.tested = append(f.tested, a.Root)
	}
}

// TestsAlignment reports whether the code may look at the low bits of a pointer, to align it by itself.
func (f *Func) TestsAlignment(a Fact) bool {
	return slices.Contains(f.tested, a.Root) || slices.Contains(f.tested, None)
}
