package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Unwritten is a read of something that has not been written, where that matters.
//
// Compilers copy and compute with such values freely, so it matters only once
// one decides a branch, forms an address, or leaves the thread.
type Unwritten struct {
	Reader   int32            // the instruction that reads it
	Use      int32            // the one where it matters
	Register int32            // Carry for the carry flag; None for memory
	Variable *verify.Variable // for memory, and for a result in a register
	Always   bool             // on every path
}

// taint says whether a value may come from something unwritten.
type taint struct {
	state taintState
	origin
}

// origin is the first read of what is unwritten. Up to that read, reader is None.
type origin struct{ reader, register int32 }

type taintState uint8

const (
	unset    taintState = 1 << iota // on some path
	set                             // on some path
	partial                         // some of its bits are set even where it is unset
	computed                        // and not only copied
)

type unwritten struct {
	taints []taint
	loaded map[int32]taintState // by value
	found  []Unwritten
	doubts []Unwritten // those that a trial must confirm
}

// Unwritten returns the reads of what has not been written. If that depends on
// the path, a trial run has found a thread that takes it.
func (f *Func) Unwritten() []Unwritten {
	u := &f.unwritten
	if u.found, u.doubts = u.found[:0], u.doubts[:0]; u.loaded == nil || len(u.loaded) > 0 {
		u.loaded = map[int32]taintState{}
	}
	f.judgeSlots()
	if len(u.found)+len(u.doubts)+len(u.loaded) == 0 && f.Traits&ReadsCarry == 0 && !f.SSA.MayReadUndefined() {
		return nil
	}
	u.taints = reuse.Zeroed(u.taints, len(f.SSA.Values))
	u.taints[flow.Undefined], u.taints[flow.Incoming] = taint{unset, origin{None, None}}, taint{state: set}
	if !f.SSA.Solve(f.updateTaint) {
		return nil
	}
	for _, i := range f.Instrs {
		if f.readsUnset(i) {
			f.findUses(i)
		}
		if f.returns(i) {
			f.findResults(i)
		}
	}
	if len(u.doubts) > 0 {
		f.try()
	}
	return u.found
}

func (f *Func) doubt(w Unwritten) {
	if u := &f.unwritten; !w.Always {
		u.doubts = append(u.doubts, w)
	} else if !f.Never(w.Use) {
		u.found = append(u.found, w)
	}
}

// or returns the taint of a value that is a or b.
func (a taint) or(b taint) taint {
	if a.state&unset == 0 {
		a.origin = b.origin
	}
	a.state |= b.state
	return a
}

func (f *Func) updateTaint(value int32) (changed bool) {
	taints, instr := f.unwritten.taints, f.SSA.Values[value].Instr
	if instr == None {
		t := taints[value]
		for _, arg := range f.SSA.Args(value) {
			if arg != None {
				t = t.or(taints[arg])
			}
		}
		changed, taints[value] = t != taints[value], t
		return changed
	}
	op := f.Ops[instr]
	if f.SSA.Values[value].Prior == None && op.Kind != Call && (op.Kind != Load || len(f.unwritten.loaded) == 0) && !f.readsUnset(instr) {
		changed = taints[value] != taint{state: set}
		for _, ref := range f.SSA.Writes(instr) {
			taints[ref.Value] = taint{state: set}
		}
		return changed
	}
	result := f.resultTaint(instr)
	for _, ref := range f.SSA.Writes(instr) {
		t := result
		if op.Kind == Call && ref.Register == f.Carry() {
			t = taints[flow.Undefined]
		} else if op.Kind == Load && len(f.unwritten.loaded) > 0 && f.unwritten.loaded[ref.Value] != 0 {
			t = taint{f.unwritten.loaded[ref.Value], origin{instr, None}}
		}
		if prior := f.SSA.Values[ref.Value].Prior; prior != None {
			t = t.or(taints[prior])
		}
		changed, taints[ref.Value] = changed || t != taints[ref.Value], t
	}
	return changed
}

func (f *Func) readsUnset(instr int32) bool {
	taints := f.unwritten.taints
	for _, ref := range f.SSA.Reads(instr) {
		if taints[ref.Value].state&unset != 0 {
			return true
		}
	}
	return false
}

// inputs returns what an instruction reads, but for its guard.
func (f *Func) inputs(instr int32) []flow.Ref {
	if f.Code[instr].Guard != verify.NoGuard {
		return f.SSA.Reads(instr)[1:]
	}
	return f.SSA.Reads(instr)
}

func (f *Func) resultTaint(instr int32) taint {
	inputs, result, sound := f.inputs(instr), taint{state: set}, 0
	for _, ref := range inputs {
		t := f.unwritten.taints[ref.Value]
		if t.state&unset == 0 || ref.Register == f.ignoredRegister(instr) {
			sound++
			continue
		}
		if t.reader == None {
			t.origin = origin{instr, ref.Register}
		}
		if result.state&unset == 0 || result.state&set != 0 && t.state&set == 0 {
			result = t
		}
	}
	if sound == len(inputs) {
		return result
	}
	op, operands := f.Ops[instr], f.Code[instr].Operands
	switch {
	case op.Kind == Load || op.Is(acts) || f.Code[instr].Opcode == "slct" || op.Kind == Multiply && !f.accumulates(instr),
		f.ignoresInputs(instr),
		op.Is(Masked|Shuffles|Aligned) && result.state&set != 0, // other lanes may have what this one lacks
		result.state&partial != 0 && (op.Is(picksBits) || operands[0].Kind == verify.Vector):
		return taint{state: set}
	case op.Kind == Select && f.unwritten.taints[inputs[len(inputs)-1].Value].state&unset == 0,
		(op.Kind == And || op.Kind == Or) && op.bits == 1, op.combine == And || op.combine == Or:
		result.state |= set
	case sound > 0 && op.Kind == Move, op.Kind == Other && op.Is(picksBits) && (!op.float || sound > 0):
		result.state |= partial
	case op.Kind != Move && op.Kind != Or && !op.Is(picksBits|Shuffles):
		result.state |= computed
	}
	return result
}

// accumulates reports whether a wgmma surely reads its accumulators.
func (f *Func) accumulates(instr int32) bool {
	return slices.ContainsFunc(f.Code[instr].Operands, func(o verify.Operand) bool {
		return o.Type == isa.Pred && o.Kind == verify.Immediate && o.Value != 0
	})
}
