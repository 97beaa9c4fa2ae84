package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// castRoles finds the instructions that bear on the doubts.
func (f *Func) castRoles() {
	t, u := &f.trial, &f.unwritten
	t.roles, t.needed, t.firstUse = reuse.Zeroed(t.roles, len(f.Code)), reuse.Zeroed(t.needed, len(f.SSA.Values)), reuse.Resized(t.firstUse, len(f.Code))
	t.registers, t.numbers, t.work = reuse.Filled(t.registers, len(f.Registers)+1, holder{numbers: None}), t.numbers[:0], t.work[:0]
	if t.memory == nil || len(t.memory) > 0 {
		t.memory = map[spot]int32{}
	}
	slices.SortStableFunc(u.doubts, func(a, b Unwritten) int { return int(a.Use - b.Use) })
	for i, w := range slices.Backward(u.doubts) {
		t.roles[w.Use], t.firstUse[w.Use] = doubted, int32(i)
	}
	for value, taint := range u.taints[flow.Incoming+1:] {
		if taint.state&unset != 0 {
			t.registers[f.SSA.Values[value+flow.Incoming+1].Register].tainted = true
		}
	}
	for _, i := range f.Instrs {
		for _, ref := range f.SSA.Writes(i) {
			if t.registers[ref.Register].tainted {
				t.roles[i] |= taints
			}
		}
		for _, e := range f.eventsOf(i) {
			if f.slots.list[e.slot].suspect {
				t.roles[i] |= touches
			}
		}
		op := f.Ops[i]
		if t.roles[i] != 0 || op.Kind == Jump || f.Graph.Blocks[f.Graph.BlockOf[i]].End == i+1 {
			t.need(f.Guard(i))
		}
		writes, canMask := f.SSA.Writes(i), op.Kind == Select || op.Kind == Mul || op.Kind == And || op.Kind == Or || op.combine != Other
		if op.Kind == Jump || canMask && len(writes) > 0 && u.taints[writes[0].Value].state&unset != 0 {
			for _, ref := range f.inputs(i) {
				if op.Kind != Select && op.Kind != Compare || f.Registers[ref.Register].Type.Bits() == 1 {
					t.need(ref.Value)
				}
			}
		}
	}
	for pass := 0; len(t.work) > 0; pass++ {
		f.spreadNeeds()
		if pass < maxPasses {
			f.needStores()
		}
	}
}

func (t *trial) need(value int32) {
	if value > flow.Incoming && !t.needed[value] {
		t.needed[value], t.work = true, append(t.work, value)
	}
}

func (f *Func) spreadNeeds() {
	t := &f.trial
	for len(t.work) > 0 {
		value := t.work[len(t.work)-1]
		t.work = t.work[:len(t.work)-1]
		v := &f.SSA.Values[value]
		if v.Instr == None {
			for _, arg := range f.SSA.Args(value) {
				t.need(arg)
			}
			continue
		}
		t.need(v.Prior)
		t.need(f.Guard(v.Instr))
		t.roles[v.Instr] |= steers
		if op := f.Ops[v.Instr]; op.Kind.computable() || op.Kind == Vote || op.Kind == Shuffle {
			for _, ref := range f.inputs(v.Instr) {
				t.need(ref.Value)
			}
		}
		for _, e := range f.eventsOf(v.Instr) {
			if at := (spot{e.slot, e.start, e.end}); f.recalls(&e) && t.memory[at] == 0 {
				t.memory[at], t.registers = int32(len(t.registers)), append(t.registers, holder{numbers: None})
			}
		}
	}
}

// recalls reports whether a load gives what the function itself has stored.
func (f *Func) recalls(e *event) bool {
	return e.kind == loads && f.slots.list[e.slot].Space == isa.Local
}

// needStores adds what is stored where needed values are loaded from.
func (f *Func) needStores() {
	t := &f.trial
	for _, e := range f.slots.events {
		if e.kind == stores && len(t.memory) > 0 && (e.end == 0 || t.memory[spot{e.slot, e.start, e.end}] != 0) {
			t.roles[e.instr] |= touches
			if t.need(f.Guard(e.instr)); e.end != 0 {
				t.need(f.Value(e.instr, &f.Code[e.instr].Operands[1]))
			}
		}
	}
}
