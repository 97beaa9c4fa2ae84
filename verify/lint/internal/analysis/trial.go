package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// trial runs a function on made-up inputs, to see whether some thread really
// takes a path on which a read comes before any write. Whatever ties the two
// conditions together, a thread that is run cannot get it wrong.
//
// It runs 32 unrelated threads at a time, and computes only what steers them.
type trial struct {
	roles     []role  // for each instruction
	needed    []bool  // for each value
	firstUse  []int32 // for each instruction, in doubts
	registers []holder
	memory    map[spot]int32 // the pseudo-register for what is stored there
	numbers   [][WarpSize]uint64
	cells     []lanes // in which each cell of the slots is written
	waiting   []lanes // for each block
	samples   []uint64
	signed    []uint64 // the keys of the parameters that are tested for being negative
	work      []int32
	seed      uint64
	budget    int
	open      int // how many doubts are left
}

type lanes = uint32

type role uint8

const (
	steers  role = 1 << iota // its result is needed
	taints                   // it passes on a taint, or ends one
	touches                  // a slot that is followed
	doubted
)

// holder is a register, or a spot in a slot.
type holder struct {
	unset   lanes
	vague   lanes // its number is not the one that a real run would give
	origin  origin
	numbers int32 // or None
	tainted bool  // at some point
}

type spot struct{ slot, start, end int32 }

const (
	minRounds, maxRounds = 3, 24
	maxTrips             = 4 // after which threads skip the rest of a loop
	maxPasses            = 8 // of needs through memory
)

func (f *Func) try() {
	t := &f.trial
	f.castRoles()
	f.pickSamples()
	t.open = len(f.unwritten.doubts)
	t.budget = 2*len(f.Code) + 1<<11
	for round := 0; t.open > 0 && round < maxRounds && (t.budget > 0 || round < minRounds); round++ {
		t.seed, t.budget = mix(uint64(round)), max(t.budget, len(f.Code))
		for i := range t.registers {
			r := &t.registers[i]
			r.unset, r.vague, r.origin = ^lanes(0), 0, origin{None, None}
			if i > int(f.Carry()) {
				r.vague = ^lanes(0)
			}
		}
		for _, param := range f.Params {
			for _, register := range param.Registers {
				t.registers[register].unset = 0
				f.invent(&t.registers[register], ^lanes(0), uint64(register), f.Registers[register].Type, false)
			}
		}
		t.cells, t.waiting = zeroed(t.cells, int(f.slots.cells)), zeroed(t.waiting, len(f.Graph.Blocks))
		t.waiting[flow.Entry] = ^lanes(0)
		f.runBlocks(f.Loops().Order, None)
	}
}

// castRoles finds the instructions that bear on the doubts.
func (f *Func) castRoles() {
	t, u := &f.trial, &f.unwritten
	t.roles, t.needed, t.firstUse = zeroed(t.roles, len(f.Code)), zeroed(t.needed, len(f.SSA.Values)), resized(t.firstUse, len(f.Code))
	t.registers, t.numbers, t.work = filled(t.registers, len(f.Registers)+1, holder{numbers: None}), t.numbers[:0], t.work[:0]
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
		if writes := f.SSA.Writes(i); op.Kind == Jump || len(writes) > 0 && u.taints[writes[0].Value].state&unset != 0 && (op.Kind == Select || op.Kind == And || op.Kind == Or || op.combine != Other) {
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

// runBlocks runs the threads that wait at the blocks of a loop, or of the function.
func (f *Func) runBlocks(blocks []int32, loop int32) {
	t := &f.trial
	for i := 0; i < len(blocks) && t.budget > 0; i++ {
		block := blocks[i]
		if f.loops.Header[block] == block && block != loop {
			f.runLoop(block)
			i += len(f.loops.Blocks(block)) - 1
		} else if active := t.waiting[block]; active != 0 {
			t.waiting[block] = 0
			f.runBlock(block, active)
		} else if i%8 == 0 {
			t.budget--
		}
	}
}

func (f *Func) runLoop(header int32) {
	t, blocks := &f.trial, f.loops.Blocks(header)
	trips := maxTrips
	if len(f.Code) > 1<<8 {
		trips = 2
	}
	for trip := 0; trip < trips && t.waiting[header] != 0; trip++ {
		t.budget--
		f.runBlocks(blocks, header)
	}
	rest := t.waiting[header]
	if t.waiting[header] = 0; rest == 0 || t.budget <= 0 {
		return
	}
	// The trips that are left out may write whatever the loop can write.
	exit := int32(None)
	for _, block := range blocks {
		b := &f.Graph.Blocks[block]
		for i := b.Start; i < b.End; i++ {
			if t.roles[i] == 0 {
				continue
			}
			t.budget--
			for _, ref := range f.SSA.Writes(i) {
				t.registers[ref.Register].unset &^= rest
				t.registers[ref.Register].vague |= rest
			}
			for _, e := range f.eventsOf(i) {
				if e.kind == stores {
					f.store(&e, rest, nil)
				}
			}
		}
		for _, next := range b.Succs {
			if !f.loops.Contains(header, next) && (exit == None || f.Dominators.Dominates(block, blocks[len(blocks)-1])) {
				exit = next
			}
		}
	}
	if t.budget -= len(blocks); exit != None {
		t.waiting[exit] |= rest
	}
}

func (f *Func) runBlock(block int32, active lanes) {
	t, b := &f.trial, &f.Graph.Blocks[block]
	t.budget--
	for i := b.Start; i < b.End && active != 0; i++ {
		if t.roles[i] != 0 {
			t.budget--
			active = f.step(i, active)
		}
	}
	if len(b.Succs) == 0 {
		return
	}
	if len(b.Succs) > 1 {
		last := b.End - 1
		in := &f.Code[last]
		taken, lost := f.passing(last, active)
		active &^= taken | lost
		switch in.Opcode {
		case "bra":
			t.waiting[f.Graph.BlockOf[in.Operands[0].Index]] |= taken
		case "brx":
			var index [WarpSize]uint64
			targets := in.Operands[1].Elems
			taken &^= f.read(&in.Operands[0], &index)
			for lane := range WarpSize {
				if k := uint32(index[lane]); int(k) < len(targets) {
					t.waiting[f.Graph.BlockOf[targets[k].Index]] |= taken & (1 << lane)
				}
			}
		}
		t.waiting[block+1] |= active
		return
	}
	t.waiting[b.Succs[0]] |= active
}

// confirm looks among the active threads for one that shows each doubt of an instruction to be a fault.
func (f *Func) confirm(instr int32, active, passing lanes, results bool) {
	t, u := &f.trial, &f.unwritten
	for i := int(t.firstUse[instr]); i < len(u.doubts) && u.doubts[i].Use == instr; i++ {
		w := u.doubts[i]
		if w.Reader == None || results != (w.Variable != nil && w.Variable.Role == verify.Result) {
			continue
		}
		threads := passing
		if w.Register == None {
			threads &^= t.cells[f.slots.list[f.slotOf(w.Variable.Index)].cells+anyByte]
		} else {
			if w.Register == f.Code[instr].Guard {
				threads = active
			}
			threads &= t.registers[w.Register].unset
			f.blame(&w, t.registers[w.Register].origin)
		}
		if threads != 0 {
			u.found, u.doubts[i].Reader = append(u.found, w), None
			t.open--
		}
	}
}
