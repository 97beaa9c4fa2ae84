package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// step runs one instruction of a trial, and returns the threads that are still of use.
func (f *Func) step(instr int32, active lanes) lanes {
	role := f.trial.roles[instr]
	passing, lost := f.passing(instr, active)
	if role&doubted != 0 {
		f.confirm(instr, active, passing, false)
	}
	if passing != 0 {
		if role&taints != 0 {
			f.passTaint(instr, passing)
		}
		if role&steers != 0 {
			f.evaluate(instr, passing)
		}
		for _, e := range f.eventsOf(instr) {
			if e.kind == stores && e.end != 0 {
				f.store(&e, passing, &f.Code[instr].Operands[1])
			} else if e.kind == stores {
				f.store(&e, passing, nil)
			}
		}
	}
	if role&doubted != 0 && f.returns(instr) {
		if f.Ops[instr].Kind != Return {
			passing = active &^ lost
		}
		f.confirm(instr, active, passing, true)
	}
	return active &^ lost
}

// passing returns the threads that pass the guard of an instruction, and those for which that is not known.
func (f *Func) passing(instr int32, active lanes) (passing, lost lanes) {
	in := &f.Code[instr]
	if in.Guard == verify.NoGuard {
		return active, 0
	}
	guard := &f.trial.registers[in.Guard]
	if passing = f.nonzero(guard); in.Negated {
		passing = ^passing
	}
	return active & passing &^ guard.vague, active & guard.vague
}

func (f *Func) nonzero(h *holder) (mask lanes) {
	for lane, number := range f.trial.numbersOf(h) {
		mask |= lanes(min(number, 1)) << lane
	}
	return mask
}

func (t *trial) numbersOf(h *holder) *[WarpSize]uint64 {
	if h.numbers == None {
		h.numbers, t.numbers = int32(len(t.numbers)), append(t.numbers, [WarpSize]uint64{})
	}
	return &t.numbers[h.numbers]
}

// passTaint works out in which threads the results of an instruction are unset.
func (f *Func) passTaint(instr int32, active lanes) {
	t, u, op := &f.trial, &f.unwritten, f.Ops[instr]
	var from holder
	var decided lanes // the result does not depend on what is unset
	writes, inputs := f.SSA.Writes(instr), f.inputs(instr)
	if u.taints[writes[0].Value].state&unset != 0 && f.resultTaint(instr).state&unset != 0 {
		for _, ref := range inputs {
			r := &t.registers[ref.Register]
			mask := r.unset & active & f.chosen(instr, ref.Register)
			if u.taints[ref.Value].state&unset == 0 {
				mask = 0
			}
			if mask != 0 {
				if from.unset, from.origin = from.unset|mask, r.origin; r.origin.reader == None {
					from.origin = origin{instr, ref.Register}
				}
			}
			decided |= f.decides(instr, ref.Register) &^ mask
		}
	}
	for nth, ref := range writes {
		r, mask, origin := &t.registers[ref.Register], from.unset&^decided, from.origin
		if op.Kind == Call && ref.Register == f.Carry() {
			mask, origin.reader = active, None
		} else if op.Kind == Load && u.loaded[ref.Value] != 0 {
			e := &f.eventsOf(instr)[0]
			for cell, end := f.slots.part(e, nth, len(writes)); cell < end; cell++ {
				mask |= active &^ t.cells[cell] &^ t.cells[f.slots.list[e.slot].cells+everyByte]
			}
			origin.reader, origin.register = instr, None
		}
		if r.unset = r.unset&^active | mask; mask != 0 {
			r.origin = origin
		}
	}
}

// decides returns the threads in which a register alone settles the result of an instruction.
func (f *Func) decides(instr, register int32) lanes {
	op, r := f.Ops[instr], &f.trial.registers[register]
	kind, negated := op.Kind, false
	if op.combine != Other {
		if c := &f.Code[instr].Operands[3]; c.Kind == verify.Reg && c.Index == register {
			kind, negated = op.combine, c.Is(verify.Negated)
		}
	}
	switch {
	case kind == Mul:
		return ^f.nonzero(r) | r.vague
	case kind != And && (kind != Or || op.resultBits != 1):
		return 0
	case (kind == And) != negated:
		return ^f.nonzero(r) | r.vague
	}
	return f.nonzero(r) | r.vague
}

// chosen returns the threads in which the result of an instruction depends on a register that it reads.
func (f *Func) chosen(instr, register int32) (mask lanes) {
	if register == f.ignoredRegister(instr) {
		return 0
	}
	operands := f.Code[instr].Operands
	if f.Ops[instr].Kind != Select || operands[3].Kind != verify.Reg || operands[3].Index == register {
		return ^lanes(0)
	}
	predicate := &f.trial.registers[operands[3].Index]
	holds := f.nonzero(predicate)
	if operands[3].Is(verify.Negated) {
		holds = ^holds
	}
	for i, side := range [...]lanes{holds, ^holds} {
		if o := &operands[1+i]; o.Kind == verify.Reg && o.Index == register {
			mask |= side
		}
	}
	return mask &^ predicate.vague
}

// store writes a slot. If the data is nil, it is not known.
func (f *Func) store(e *event, active lanes, data *verify.Operand) {
	t := &f.trial
	f.slots.cellsOf(e, func(cell int32) { t.cells[cell] |= active })
	if e.end == 0 {
		t.budget -= len(t.memory) / 8
		for i := range t.registers[f.Carry()+1:] {
			t.registers[int(f.Carry())+1+i].vague |= active
		}
	} else if at := t.memory[spot{e.slot, e.start, e.end}]; at != 0 {
		var numbers [WarpSize]uint64
		vague := active
		if data != nil {
			vague = f.read(data, &numbers)
		}
		t.write(&t.registers[at], active, vague, &numbers, allBits)
	}
}

func (t *trial) write(h *holder, active, vague lanes, numbers *[WarpSize]uint64, mask uint64) {
	h.vague = h.vague&^active | vague&active
	to := t.numbersOf(h)
	for lane := range to {
		if active>>lane&1 != 0 {
			to[lane] = numbers[lane] & mask
		}
	}
}

// read gives the numbers of an operand, and returns where they are vague.
func (f *Func) read(o *verify.Operand, numbers *[WarpSize]uint64) lanes {
	switch o.Kind {
	case verify.Reg:
		h := &f.trial.registers[o.Index]
		if *numbers = *f.trial.numbersOf(h); o.Is(verify.Negated) {
			for lane := range numbers {
				numbers[lane] ^= 1
			}
		}
		if o.Value == 0 {
			return h.vague
		}
	case verify.Immediate, verify.Var:
		number := o.Value
		if o.Kind == verify.Var {
			number += uint64(o.Index+1) << 16
		}
		for lane := range numbers {
			numbers[lane] = number
		}
		return 0
	case verify.Special:
		for lane := range numbers {
			numbers[lane] = f.sampleSpecial(isa.Special(o.Index), lane)
		}
		return 0
	}
	return ^lanes(0)
}

// echoes reports whether an instruction works on a value that steers the threads too. A made-up result might contradict that.
func (f *Func) echoes(instr int32) bool {
	op := f.Ops[instr]
	return (op.Kind == Other && op.Places == nil || op.Kind == Barrier) &&
		slices.ContainsFunc(f.inputs(instr), func(ref flow.Ref) bool { return f.trial.needed[ref.Value] })
}

// evaluate gives numbers to the results of an instruction.
func (f *Func) evaluate(instr int32, active lanes) {
	t, op, in := &f.trial, f.Ops[instr], &f.Code[instr]
	writes := f.SSA.Writes(instr)
	var args [3][WarpSize]uint64
	switch events := f.eventsOf(instr); {
	case op.Kind.computable() && in.Operands[0].Kind != verify.Vector:
		var vague lanes
		for i := range in.Operands[1:] {
			vague |= f.read(&in.Operands[i+1], &args[i])
		}
		results := in.Operands[:1]
		if in.Operands[0].Kind == verify.Pair {
			results = in.Operands[0].Elems
		}
		for i, opposite := 0, *op; i < len(results); i, opposite.outcomes = i+1, ^op.outcomes {
			var numbers [WarpSize]uint64
			for lane := range numbers {
				numbers[lane] = opposite.compute(args[0][lane], args[1][lane], args[2][lane])
			}
			if results[i].Kind == verify.Reg {
				t.write(&t.registers[results[i].Index], active, vague, &numbers, lowBits(op.resultBits))
			}
		}
	case op.Kind == Shuffle || op.Kind == Vote && len(in.Operands) > 1:
		// As if all lanes were alike.
		vague := f.read(&in.Operands[1], &args[0])
		t.write(&t.registers[writes[0].Register], active, vague, &args[0], allBits)
		for _, ref := range writes[1:] {
			f.invent(&t.registers[ref.Register], active, uint64(instr), isa.Pred, false)
		}
	case len(events) > 0 && f.recalls(&events[0]), op.Kind == Move, op.Is(picksBits | ReadsCarry), f.echoes(instr):
		vague := active
		if len(events) > 0 && len(writes) == 1 && f.recalls(&events[0]) {
			h := &t.registers[t.memory[spot{events[0].slot, events[0].start, events[0].end}]]
			args[0], vague = *t.numbersOf(h), h.vague
			for lane, number := range args[0] {
				args[0][lane] = op.extend(number)
			}
		}
		for _, ref := range writes {
			t.write(&t.registers[ref.Register], active, vague, &args[0], allBits)
		}
	default:
		key := f.inputKey(instr)
		isCount := f.isParameter(instr) && !slices.Contains(t.signed, key)
		for nth, ref := range writes {
			typ := isa.Pred
			if ref.Register != f.Carry() {
				typ = f.Registers[ref.Register].Type
			}
			f.invent(&t.registers[ref.Register], active, key+uint64(nth*int(op.bits)/8), typ, isCount)
		}
	}
}
