package analysis

import (
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// spread says how a value differs among threads. It errs towards being the
// same: %tid.x / 32 is alike in a warp, as it is in any block of whole warps.
type spread struct {
	lanes  uint64 // the bits that differ within a warp
	warps  bool   // it differs between warps
	skewed bool   // lane 0 does not start a multiple of the range of lanes
	murky  bool   // it may differ in ways that are not known
	pooled bool   // it comes from a butterfly, whose steps give all lanes the same
}

const allBits = math.MaxUint64

func (a spread) or(b spread) spread {
	return spread{a.lanes | b.lanes, a.warps || b.warps, a.skewed || b.skewed, a.murky || b.murky, a.pooled || b.pooled}
}

// scrambled is for a function of a of which nothing more is known.
func (a spread) scrambled() spread {
	if a.lanes != 0 {
		a.lanes = allBits
	}
	return a
}

// hidden is for a function of a that may well be the same in all lanes.
func (a spread) hidden() spread {
	return spread{murky: a.murky || a.lanes != 0 || a.warps, pooled: a.pooled}
}

type spreads struct {
	of       []spread // for each value
	wanted   []bool   // for each value; the others are not worked out
	joining  []int32  // for each block, the first branch whose ways meet there
	nextJoin []int32
	work     []int32
}

// maxBranches is how many of the branches that meet at a block a phi looks at.
const maxBranches = 4

// maxSweeps bounds the passes over the values of loops. To stop early errs towards being the same.
const maxSweeps = 12

// spreadOf works out no more than it needs: the conditions that matter come from a small part of most functions.
func (f *Func) spreadOf(value int32) spread {
	s := &f.spreads
	if f.prepareSpreads(); s.wanted[value] {
		return s.of[value]
	}
	cyclic := f.wantSpread(value)
	slices.Sort(s.work)
	for sweep, again := 0, true; again && sweep < maxSweeps; sweep++ {
		again = false
		for _, v := range s.work {
			again = f.updateSpread(v) && cyclic || again
		}
	}
	return s.of[value]
}

func (f *Func) prepareSpreads() {
	s := &f.spreads
	if !f.first(spreadsReady) {
		return
	}
	s.of, s.wanted = reuse.Zeroed(s.of, len(f.SSA.Values)), reuse.Zeroed(s.wanted, len(f.SSA.Values))
	s.of[flow.Incoming].murky, s.wanted[flow.Incoming], s.wanted[flow.Undefined] = true, true, true
	s.joining, s.nextJoin = reuse.Filled(s.joining, len(f.Graph.Blocks), None), reuse.Resized(s.nextJoin, len(f.Graph.Blocks))
	for _, block := range f.Dominators.Order {
		if join := f.Join(block); join != None && f.parts(block) {
			s.nextJoin[block], s.joining[join] = s.joining[join], block
		}
	}
}

// wantSpread leaves in work a value and all that its spread depends on, but for
// what is known. It reports whether some phi among them takes a later value.
func (f *Func) wantSpread(value int32) (cyclic bool) {
	s := &f.spreads
	work := s.work[:0]
	want := func(value int32) {
		if value != None && !s.wanted[value] {
			s.wanted[value], work = true, append(work, value)
		}
	}
	want(value)
	for i := 0; i < len(work); i++ {
		v := &f.SSA.Values[work[i]]
		if loop := f.loops.Header[v.Block]; loop != None {
			for _, block := range f.ends(loop) {
				want(f.condition(block))
			}
		}
		if v.Instr == None {
			for _, arg := range f.SSA.Args(work[i]) {
				want(arg)
				cyclic = cyclic || arg > work[i]
			}
			for n, branch := 0, s.joining[v.Block]; n < maxBranches && branch != None; n, branch = n+1, s.nextJoin[branch] {
				want(f.condition(branch))
			}
			continue
		}
		want(v.Prior)
		if store, data := f.reload(v.Instr, stepped); data != nil {
			want(f.Value(store, data))
		}
		if f.Ops[v.Instr].Kind == Load {
			if store, data := f.followed(f.returned(v.Instr)); data != nil {
				want(f.Value(store, data))
			}
		}
		for _, ref := range f.SSA.Reads(v.Instr) {
			want(ref.Value)
		}
	}
	s.work = work
	return cyclic
}

// ends returns the blocks of a loop where its test usually stands.
func (f *Func) ends(loop int32) [2]int32 {
	blocks := f.loops.Blocks(loop)
	return [2]int32{loop, blocks[len(blocks)-1]}
}

// parts reports whether more than one way out of a block has threads that stay.
func (f *Func) parts(block int32) bool {
	count := 0
	for _, next := range f.controlOf().graph.Blocks[block].Succs {
		if !f.leaves(block, next) {
			count++
		}
	}
	return count > 1
}

func (f *Func) updateSpread(value int32) (changed bool) {
	of, v := f.spreads.of, &f.SSA.Values[value]
	if _, fixed := f.facts[value].Constant(); fixed {
		return false
	}
	var s spread
	if v.Instr == None {
		s = f.phiSpread(value)
	} else if s = f.resultSpread(v.Instr); v.Prior > flow.Undefined {
		if s = s.or(of[v.Prior]); !f.facts[value].Exact() {
			s = s.or(of[f.Guard(v.Instr)].scrambled())
		}
	}
	if s = s.or(of[value]); s.pooled {
		s.lanes = 0
	}
	changed, of[value] = s != of[value], s
	return changed
}

func (f *Func) phiSpread(phi int32) (s spread) {
	block, args := f.SSA.Values[phi].Block, f.SSA.Args(phi)
	for _, arg := range args {
		if arg != None {
			s = s.or(f.spreads.of[arg])
		}
	}
	if f.loops.Header[block] == block {
		return s
	}
	s.murky = true
	branch := f.spreads.joining[block]
	for n := 0; n < maxBranches && branch != None; n, branch = n+1, f.spreads.nextJoin[branch] {
		if by := f.spreads.of[f.condition(branch)]; (by.lanes != 0 || by.warps) && f.chooses(branch, phi) {
			s = s.or(by.scrambled())
		}
	}
	return s
}

// chooses reports whether the way out of a branch matters to a phi. Compilers
// often compute one value on both ways, so it takes a constant, or a
// constant difference, to show that.
func (f *Func) chooses(branch, phi int32) bool {
	var all Fact
	anyConstant := false
	for i, arg := range f.SSA.Args(phi) {
		if arg > flow.Undefined && f.Dominators.Dominates(branch, f.Graph.Blocks[f.SSA.Values[phi].Block].Preds[i]) {
			_, ok := f.facts[arg].Constant()
			all, anyConstant = meet(all, f.facts[arg]), anyConstant || ok
		}
	}
	return anyConstant && !all.Exact() || f.surelyDiffer(f.SSA.Args(phi))
}

// surelyDiffer reports whether there are two values, and a constant other than zero lies between them.
func (f *Func) surelyDiffer(values []int32) bool {
	if len(values) != 2 {
		return false
	}
	difference := sumBuilder{Func: f, budget: 12}
	difference.addValue(values[0], 1)
	difference.addValue(values[1], -1)
	return difference.budget >= 0 && difference.count == 0 && difference.Constant != 0
}

// readSpread returns the spread of a value where an instruction reads it.
func (f *Func) readSpread(instr, value int32) spread {
	s, v := f.spreads.of[value], &f.SSA.Values[value]
	// Lanes that leave a loop at different times take different counts with them.
	if loop := f.loops.Header[v.Block]; loop != None && s.lanes == 0 && !f.loops.Contains(loop, f.Graph.BlockOf[instr]) {
		for _, block := range f.ends(loop) {
			if join := f.Join(block); join != None && !f.loops.Contains(loop, join) && f.parts(block) {
				if by := f.spreads.of[f.condition(block)]; f.counts(value, loop) {
					s = s.or(by.scrambled())
				} else {
					s = s.or(by.hidden())
				}
			}
		}
	}
	return s
}

// counts reports whether a value is a counter of a loop, before or after its step.
func (f *Func) counts(value, loop int32) bool {
	v := &f.SSA.Values[value]
	if v.Instr == None && v.Block == loop {
		for _, arg := range f.SSA.Args(value) {
			if arg > value && f.SSA.Values[arg].Instr != None && f.counts(arg, loop) {
				return true
			}
		}
	}
	if v.Instr == None || f.Ops[v.Instr].Kind != Add {
		return false
	}
	operands := f.Code[v.Instr].Operands
	before := f.Value(v.Instr, &operands[1])
	return operands[2].Kind == verify.Immediate && f.SSA.IsPhi(before) && f.SSA.Values[before].Block == loop
}
