package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// loopOfEveryTrip returns the loop on every trip of which an instruction runs, or None.
func (f *Func) loopOfEveryTrip(instr int32) int32 {
	block := f.Graph.BlockOf[instr]
	loop := f.Loops().Header[block]
	if loop == None || f.Guard(instr) != None || !f.Dominators.Dominates(block, f.ends(loop)[1]) {
		return None
	}
	return loop
}

// Step returns how far the address of an access moves on each trip of its loop,
// if it is made on every trip and that is a constant. Otherwise it returns 0.
func (f *Func) Step(a *Access, s *Sum) int64 {
	loop := f.loopOfEveryTrip(a.Instr)
	if loop == None {
		return 0
	}
	_, step := f.progression(s, loop)
	return step
}

// progression returns a sum as it is on the first trip of a loop, and the
// constant that each trip adds to it. That is 0 if there is none.
func (f *Func) progression(s *Sum, loop int32) (first Sum, step int64) {
	start := sumBuilder{Func: f, Sum: Sum{Constant: s.Constant}, budget: 32}
	for _, t := range s.terms[:s.count] {
		if t.name.kind != verify.Reg || !f.loops.Contains(loop, f.SSA.Values[t.name.index].Block) {
			start.addTerm(t.name, t.value, t.factor)
			continue
		}
		if !f.SSA.IsPhi(t.name.index) || f.SSA.Values[t.value].Block != loop || len(f.Graph.Blocks[loop].Preds) != 2 {
			return first, 0
		}
		args := f.SSA.Args(t.value)
		next := sumBuilder{Func: f, budget: 16}
		next.addValue(max(args[0], args[1]), 1)
		if next.budget < 0 || next.count != 1 || !next.has(term{name: t.name, factor: 1}) {
			return first, 0
		}
		start.addValue(min(args[0], args[1]), t.factor)
		step += t.factor * next.Constant
	}
	if start.budget < 0 {
		return *s, step
	}
	return start.Sum, step
}

// FirstTrip returns the address of an access as it is on the first trip of its loop, if every trip makes it.
func (f *Func) FirstTrip(a *Access, s *Sum) Sum {
	if !slices.ContainsFunc(s.terms[:s.count], func(t term) bool { return f.SSA.IsPhi(t.value) }) {
		return *s
	}
	loop := f.loopOfEveryTrip(a.Instr)
	if loop == None || len(f.Graph.Blocks[loop].Preds) != 2 {
		return *s
	}
	start := sumBuilder{Func: f, Sum: Sum{Constant: s.Constant, cvtas: s.cvtas}, budget: 32}
	for _, t := range s.terms[:s.count] {
		if f.SSA.IsPhi(t.value) && f.SSA.Values[t.value].Block == loop {
			start.addValue(slices.Min(f.SSA.Args(t.value)), t.factor)
		} else {
			start.addTerm(t.name, t.value, t.factor)
		}
	}
	if start.budget < 0 {
		return *s
	}
	return start.Sum
}

// exitTest returns the comparison that decides the only way out of a loop, or
// None, and the result of it for which the loop goes on.
func (f *Func) exitTest(loop int32) (compare int32, goesOn uint64) {
	const maxBlocks = 16
	blocks, branch := f.loops.Blocks(loop), int32(None)
	if len(blocks) > maxBlocks {
		return None, 0
	}
	for _, block := range blocks {
		for _, next := range f.Graph.Blocks[block].Succs {
			if !f.loops.Contains(loop, next) {
				if branch != None || f.loops.Header[block] != loop || !f.Dominators.Dominates(block, f.ends(loop)[1]) {
					return None, 0
				}
				branch = block
			}
		}
	}
	if branch == None || f.Graph.Last(branch).Opcode != "bra" || f.condition(branch) == None {
		return None, 0
	}
	in, v := f.Graph.Last(branch), &f.SSA.Values[f.condition(branch)]
	if v.Instr == None || v.Prior != None || f.Ops[v.Instr].Kind != Compare || f.Ops[v.Instr].combine != Other || len(f.SSA.Writes(v.Instr)) != 1 {
		return None, 0
	}
	if f.loops.Contains(loop, f.Graph.BlockOf[in.Operands[0].Index]) != in.Negated {
		goesOn = 1
	}
	return v.Instr, goesOn
}

// Polls reports whether a loop goes on until the word that a load reads has changed.
func (f *Func) Polls(load *Access) bool {
	loop := f.Loops().Header[f.Graph.BlockOf[load.Instr]]
	if loop == None {
		return false
	}
	compare, _ := f.exitTest(loop)
	if compare == None {
		return false
	}
	reads := f.SSA.Reads(compare)
	isLoaded := func(ref flow.Ref) bool { return f.SSA.Values[ref.Value].Instr == load.Instr }
	changes := func(ref flow.Ref) bool {
		return !isLoaded(ref) && f.loops.Contains(loop, f.SSA.Values[ref.Value].Block)
	}
	if !slices.ContainsFunc(reads, isLoaded) || slices.ContainsFunc(reads, changes) {
		return false
	}
	address, ok := f.Sum(load)
	return ok && f.Invariant(&address, load.Instr)
}

// InCountedLoop reports whether an address is made in a loop that runs up to a fixed number or address.
func (f *Func) InCountedLoop(a *Access) bool {
	loop := f.Loops().Header[f.Graph.BlockOf[a.Instr]]
	if loop == None {
		return false
	}
	if base := f.Value(a.Instr, a.Operand); base != None && !f.loops.Contains(loop, f.SSA.Values[base].Block) {
		return false
	}
	// Accesses come in order, so most ask about the same loop as the last.
	if f.first(countedReady) || f.counted.loop != loop {
		compare, _ := f.exitTest(loop)
		f.counted.loop = loop
		f.counted.is = compare != None && (f.Fact(compare, &f.Code[compare].Operands[1]).Exact() || f.Fact(compare, &f.Code[compare].Operands[2]).Exact())
	}
	return f.counted.is
}

// Extremes returns the offsets from its variable at which an access is made on the
// first and the last trip of its loop, if they and the count of trips are constants.
func (f *Func) Extremes(a *Access, s *Sum) []int64 {
	const maxTrips = 1 << 10
	loop := f.loopOfEveryTrip(a.Instr)
	if loop == None {
		return nil
	}
	first, step := f.progression(s, loop)
	if step == 0 {
		return nil
	}
	compare, goesOn := f.exitTest(loop)
	if !first.isAddress() || compare == None || f.Ops[compare].float {
		return nil
	}
	var sides [2]Sum
	var steps [2]int64
	for i := range sides {
		side, ok := f.sumOf(compare, &f.Code[compare].Operands[1+i])
		if sides[i], steps[i] = side, 0; !f.Invariant(&side, a.Instr) {
			sides[i], steps[i] = f.progression(&side, loop)
			ok = ok && steps[i] != 0
		}
		if !ok {
			return nil
		}
	}
	if _, alike := sides[0].Distance(&sides[1]); !alike || sides[0].count > 0 && !sides[0].isAddress() {
		return nil
	}
	for trip := range int64(maxTrips) {
		if f.Ops[compare].compute(uint64(sides[0].Constant+trip*steps[0]), uint64(sides[1].Constant+trip*steps[1]), 0) == goesOn {
			continue
		}
		if !f.Dominators.Dominates(f.Graph.BlockOf[a.Instr], f.Graph.BlockOf[compare]) {
			trip--
		}
		if trip < 0 {
			break
		}
		return []int64{first.Constant, first.Constant + trip*step}
	}
	return nil
}
