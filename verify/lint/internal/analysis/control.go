package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// control says where the ways out of each branch meet again. Nothing waits for
// a thread that has exited, so the ways that only lead out do not count.
type control struct {
	graph   flow.Graph
	after   flow.Tree
	regions []region
}

// region describes a block together with all that it dominates.
type region struct {
	bare        bool  // the block does nothing but end the thread
	needsOthers bool  // the block has a call, or an instruction that needs other threads
	collective  bool  // some instruction needs other threads
	returns     bool  // some way ends other than in a trap
	onward      bool  // of a loop: it has an exit that is no dead end
	meets       bool  // of a loop: it has an exit where threads meet
	shallowest  int32 // the least rank among the parents of the blocks that it leads to
}

// Join returns the block where the ways out of a block meet again, or None.
func (f *Func) Join(block int32) int32 { return f.controlOf().after.Parent[block] }

// Follows reports whether all threads that execute a, and stay, go on to reach b.
func (f *Func) Follows(a, b int32) bool {
	return f.BlockFollows(f.Graph.BlockOf[a], f.Graph.BlockOf[b])
}

// BlockFollows is Follows for blocks.
func (f *Func) BlockFollows(a, b int32) bool { return a == b || f.controlOf().after.Dominates(b, a) }

func (f *Func) controlOf() *control {
	c := &f.control
	if f.first(controlReady) {
		f.findRegions()
		c.graph.BuildPruned(&f.Graph, f.stays)
		c.after.BuildPost(&c.graph)
	}
	return c
}

func (f *Func) findRegions() {
	g, dominators, loops := &f.Graph, &f.Dominators, f.Loops()
	regions := reuse.Filled(f.control.regions, len(g.Blocks), region{shallowest: int32(len(g.Blocks))})
	f.control.regions = regions
	regions[g.Exit()].bare = true
	for _, block := range slices.Backward(dominators.Order) {
		b, r := &g.Blocks[block], &regions[block]
		if b.End-b.Start == 1 && len(b.Succs) == 1 && f.Ops[b.Start].Kind != Call {
			r.bare = regions[b.Succs[0]].bare && (f.Ops[b.Start].Kind == Jump || len(f.Code[b.Start].Operands) == 0 && f.Ops[b.Start].Traits&collective == 0)
		}
		var traits Traits
		for _, op := range f.Ops[b.Start:b.End] {
			traits |= op.Traits
		}
		r.needsOthers, r.collective = r.needsOthers || traits&collective != 0, r.collective || traits&(collective&^Calls) != 0
		for _, next := range b.Succs {
			if regions[next].bare || next == g.Exit() {
				r.returns = r.returns || !f.traps(block) && !f.traps(next)
			} else {
				r.shallowest = min(r.shallowest, dominators.Rank[dominators.Parent[next]])
			}
		}
		if parent := dominators.Parent[block]; parent != None {
			above := &regions[parent]
			above.collective, above.returns = above.collective || r.collective, above.returns || r.returns
			above.shallowest = min(above.shallowest, r.shallowest)
		}
	}
	for _, block := range dominators.Order {
		for _, next := range g.Blocks[block].Succs {
			if loop := loops.Header[block]; loop != None && !loops.Contains(loop, next) && !f.isDeadEnd(next) {
				regions[loop].onward, regions[loop].meets = true, true
			} else if loop != None && !loops.Contains(loop, next) && !regions[next].bare && regions[next].returns {
				regions[loop].meets = true
			}
		}
	}
}

// traps reports whether a block ends in a trap, or in a call that is not meant to return.
func (f *Func) traps(block int32) bool {
	b, in := &f.Graph.Blocks[block], f.Graph.Last(block)
	if in == nil || in.Guard != verify.NoGuard || !f.Graph.Halts(in) {
		return false
	}
	return in.Opcode != "exit" || b.End-b.Start > 1 && f.Ops[b.End-2].Kind == Call
}

// isDeadEnd reports whether threads that come to a block go on to their end without meeting any other.
func (f *Func) isDeadEnd(block int32) bool {
	r := &f.control.regions[block]
	return r.bare || !r.collective && r.shallowest >= f.Dominators.Rank[block] && (len(f.Graph.Blocks[block].Preds) == 1 || !r.returns)
}

// leaves reports whether an edge leads only out. What follows a loop that has no
// other exit does not: there the threads meet that leave it one by one.
func (f *Func) leaves(from, to int32) bool {
	r, loop := &f.control.regions[to], f.loops.Header[from]
	return f.isDeadEnd(to) && (r.bare || !r.returns || loop == None || f.control.regions[loop].onward)
}

// stays reports whether an edge counts for where threads meet.
func (f *Func) stays(from, to int32) bool {
	succs := f.Graph.Blocks[from].Succs
	if len(succs) < 2 || f.Dominators.Rank[from] == None || !f.leaves(from, to) {
		return true
	}
	// Every block must keep a way to the end, and so must every loop.
	if loop := f.loops.Header[from]; loop != None {
		blocks := f.loops.Blocks(loop)
		return !f.control.regions[loop].meets && f.Dominators.Dominates(from, blocks[len(blocks)-1])
	}
	if len(succs) > 2 {
		return to == succs[0]
	}
	other := succs[0] + succs[1] - to
	return f.leaves(from, other) && (f.control.regions[other].bare || !f.control.regions[to].bare)
}
