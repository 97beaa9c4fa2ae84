package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// Scope says among which threads a value differs.
type Scope uint8

// The scopes.
const (
	Alike        Scope = iota // as far as is known
	BetweenWarps              // of a block, but not within one
	WithinWarp
)

func (a spread) scope() Scope {
	switch {
	case a.lanes != 0:
		return WithinWarp
	case a.warps:
		return BetweenWarps
	}
	return Alike
}

// Differs returns the scope of a value that an instruction reads.
func (f *Func) Differs(instr, value int32) Scope {
	f.spreadOf(value)
	return f.readSpread(instr, value).scope()
}

// Confirm is Differs with more care and cost: where it can, it tries every thread.
func (f *Func) Confirm(instr, value int32) Scope {
	scope := f.Differs(instr, value)
	crowd := f.Crowd(instr, false)
	if low, high := uint32(crowd.Threads), uint32(crowd.Threads>>WarpSize); low&(low-1) == 0 && high&(high-1) == 0 && crowd.Threads != 0 {
		scope = min(scope, BetweenWarps)
	}
	formula := f.Formula(value)
	if formula == nil || formula.FirstBlockOnly || scope == Alike {
		return scope
	}
	found := Alike
	var first, firstInWarp uint64
	var seen, seenInWarp bool
	for thread := 0; thread < f.shape.threads && found < scope; thread++ {
		seenInWarp = seenInWarp && thread%WarpSize != 0
		if thread < CrowdSize && crowd.Threads>>thread&1 == 0 {
			continue
		}
		switch result := formula.At(thread); {
		case !seen:
			first, firstInWarp, seen, seenInWarp = result, result, true, true
		case seenInWarp && result != firstInWarp:
			found = WithinWarp
		case !seenInWarp:
			if firstInWarp, seenInWarp = result, true; result != first {
				found = BetweenWarps
			}
		}
	}
	return min(found, scope)
}

// SplitsWarp reports whether a value is confirmed to differ within a warp.
func (f *Func) SplitsWarp(instr, value int32) bool {
	return f.Differs(instr, value) == WithinWarp && f.Confirm(instr, value) == WithinWarp
}

// Source returns the instruction that brings the difference among threads into a value, or None.
func (f *Func) Source(value int32) int32 {
	source := int32(None)
	for n := 0; n < maxTrace && value > flow.Incoming; n++ {
		v, next, widest := &f.SSA.Values[value], int32(None), Alike
		offer := func(other int32) {
			if other > flow.Incoming && other < value && f.spreadOf(other).scope() > widest {
				next, widest = other, f.spreadOf(other).scope()
			}
		}
		if v.Instr == None {
			for _, arg := range f.SSA.Args(value) {
				offer(arg)
			}
			if branch := f.spreads.joining[v.Block]; branch != None {
				offer(f.condition(branch))
			}
		} else if store, data := f.reload(v.Instr, stepped); data != nil {
			offer(f.Value(store, data))
		} else if source = v.Instr; f.Ops[source].Kind != Atomic {
			for _, ref := range f.SSA.Reads(source) {
				offer(ref.Value)
			}
		}
		value = next
	}
	return source
}

// Split is a branch or a guard at which threads may part, and that some
// instructions which need other threads depend on.
type Split struct {
	Instr     int32
	Condition int32 // a value
	Join      int32 // the block where the threads meet again
	Members   []Member
}

// Member is such an instruction.
type Member struct {
	Instr int32
	Way   int32 // which of the ways out of the split leads to it
}

type splits struct {
	list    []Split
	members []Member
	visited []int32
	work    []int32
	voted   []bool // for each value
}

// Splits returns the splits of the function, the outer ones first.
func (f *Func) Splits() []Split {
	s := &f.splits
	if !f.first(splitsReady) {
		return s.list
	}
	if s.list = s.list[:0]; !f.mayDiffer() {
		return nil
	}
	s.members, s.visited = s.members[:0], reuse.Filled(s.visited, len(f.Graph.Blocks), None)
	budget := 16*len(f.Code) + 1<<12
	for _, block := range f.Dominators.Order {
		b := &f.Graph.Blocks[block]
		for i := b.Start; i < b.End; i++ {
			if f.Code[i].Guard != verify.NoGuard && f.needsOthers(i) {
				f.splitAtGuard(i, block)
			}
		}
		if len(b.Succs) > 1 && budget > 0 && f.parts(block) && f.Join(block) != None {
			budget = f.splitAtBranch(block, budget)
		}
	}
	s.list = slices.DeleteFunc(s.list, func(split Split) bool { return f.Differs(split.Instr, split.Condition) == Alike })
	return s.list
}

// mayDiffer reports whether the function has any source of values that are known to differ among threads.
func (f *Func) mayDiffer() bool {
	if f.Traits&varies == 0 && f.first(calleesReady) && slices.ContainsFunc(f.Calls, func(i int32) bool { return f.calleeOutcome(i).spread.scope() != Alike }) {
		f.Traits |= varies
	}
	return f.Traits&varies != 0 || f.supposed != nil
}

// needsOthers reports whether an instruction waits for other threads, or calls a function that may.
func (f *Func) needsOthers(instr int32) bool {
	if op := f.Ops[instr]; op.Kind != Call {
		return op.Is(collective)
	}
	_, callee, _ := f.Code[instr].Call()
	return callee.Kind != verify.Func || f.MayWait(f.Program.Functions[callee.Index])
}

func (f *Func) splitAtGuard(instr, block int32) {
	s := &f.splits
	start := len(s.members)
	s.members = append(s.members, Member{instr, 0})
	const reach = 16 // how far to look for the same instruction under the opposite guard
	for i := max(instr-reach, f.Graph.Blocks[block].Start); i < min(instr+reach, f.Graph.Blocks[block].End); i++ {
		if f.Ops[i].Is(collective) && f.Guard(i) == f.Guard(instr) && f.Code[i].Negated != f.Code[instr].Negated {
			s.members = append(s.members, Member{i, 1})
		}
	}
	s.list = append(s.list, Split{instr, f.Guard(instr), block, s.members[start:]})
}

func (f *Func) splitAtBranch(branch int32, budget int) int {
	s, g, join := &f.splits, &f.control.graph, f.Join(branch)
	start := len(s.members)
	for way, first := range g.Blocks[branch].Succs {
		work := append(s.work[:0], first)
		for i := 0; i < len(work); i++ {
			block := work[i]
			if budget--; block == join || s.visited[block] == branch {
				continue
			}
			s.visited[block] = branch
			b := &g.Blocks[block]
			if f.control.regions[block].needsOthers {
				budget -= int(b.End - b.Start)
				for j, op := range f.Ops[b.Start:b.End] {
					if instr := b.Start + int32(j); op.Is(collective) && f.needsOthers(instr) {
						s.members = append(s.members, Member{instr, int32(way)})
					}
				}
			}
			if f.Traits&votes == 0 || !f.isVoted(f.condition(block)) {
				work = append(work, b.Succs...)
			} else if next := f.Join(block); next != None {
				work = append(work, next)
			}
		}
		s.work = work
	}
	// Where the ways meet only at the end, threads that need no others just exit.
	if members := s.members[start:]; len(members) > 0 && f.control.regions[join].bare && members[0].Way == members[len(members)-1].Way {
		s.members = s.members[:start]
	}
	if instr := g.Blocks[branch].End - 1; len(s.members) > start {
		s.list = append(s.list, Split{instr, f.condition(branch), join, s.members[start:]})
	}
	return budget
}

// isVoted reports whether a condition comes from a vote or from activemask, and
// so may hold only if all lanes are there.
func (f *Func) isVoted(value int32) bool {
	if value == None {
		return false
	}
	if f.first(votedReady) {
		f.findVoted()
	}
	return f.splits.voted[value]
}

func (f *Func) findVoted() {
	voted := reuse.Zeroed(f.splits.voted, len(f.SSA.Values))
	first := slices.IndexFunc(f.SSA.Values, func(v flow.Value) bool { return v.Instr != None && f.Ops[v.Instr].Is(votes) })
	for value := int32(first); value != None && int(value) < len(voted); value++ {
		switch instr := f.SSA.Values[value].Instr; {
		case instr == None:
			voted[value] = slices.ContainsFunc(f.SSA.Args(value), func(arg int32) bool { return arg != None && voted[arg] })
		case f.Ops[instr].Is(votes):
			voted[value] = true
		case f.Ops[instr].Kind <= Select:
			voted[value] = slices.ContainsFunc(f.SSA.Reads(instr), func(ref flow.Ref) bool { return voted[ref.Value] })
		}
	}
	f.splits.voted = voted
}

// EarlyReturns yields the branches of a device function at which some threads
// return without needing any others, and the block to which the rest go on.
func (f *Func) EarlyReturns(yield func(Split, int32) bool) {
	if f.Kernel || slices.ContainsFunc(f.Instrs, func(i int32) bool { return f.Code[i].Opcode == "exit" }) {
		return
	}
	regions := f.controlOf().regions
	for _, block := range f.Dominators.Order {
		b := &f.Graph.Blocks[block]
		for way := 0; len(b.Succs) == 2 && way < 2; way++ {
			out, onward := b.Succs[way], b.Succs[1-way]
			returns := out == f.Graph.Exit() && f.Ops[b.End-1].Kind == Return || regions[out].returns && f.isDeadEnd(out)
			if returns && !yield(Split{Instr: b.End - 1, Condition: f.condition(block), Join: None}, onward) {
				return
			}
		}
	}
}
