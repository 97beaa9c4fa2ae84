package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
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
	threads   uint64 // in a block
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
		t.cells, t.waiting = reuse.Zeroed(t.cells, int(f.slots.cells)), reuse.Zeroed(t.waiting, len(f.Graph.Blocks))
		t.waiting[flow.Entry] = ^lanes(0)
		f.runBlocks(f.Loops().Order, None)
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
				if !f.addsTo(i, ref.Register) {
					t.registers[ref.Register].unset &^= rest
				}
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

// addsTo reports whether an instruction accumulates in a register, which then stays as unwritten as it is.
func (f *Func) addsTo(instr, register int32) bool {
	op := f.Ops[instr]
	return (op.Kind == Add || op.Kind == Mad || op.Kind == Other && op.float && !op.Is(picksBits)) &&
		slices.ContainsFunc(f.SSA.Reads(instr), func(ref flow.Ref) bool { return ref.Register == register })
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
