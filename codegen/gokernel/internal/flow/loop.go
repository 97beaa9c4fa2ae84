package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// outlivesIteration reports whether o may be in use when site, which makes it, runs again.
// A value that is live there dominates it, and is a phi or is not redefined on the way round.
func (g *Graph) outlivesIteration(in *Instance, site ssa.Instruction, o *object) bool {
	home := site.Block()
	if !InLoop(home, nil) || isSameEveryTime(site) {
		return false
	}
	var roots []*object
	for _, input := range Inputs(in.Fn) {
		for _, passed := range g.pointsTo(in, input) {
			if !passed.owner.within(in) {
				roots = append(roots, passed)
			}
		}
	}
	outsideLoop := false
	for block := home; block != nil; block = block.Idom() {
		outsideLoop = outsideLoop || block != home && InLoop(home, block)
		for _, instr := range block.Instrs {
			phi, isPhi := instr.(*ssa.Phi)
			if v, ok := instr.(ssa.Value); ok && (isPhi && !IsLoopVariable(phi) || !isPhi && outsideLoop) {
				roots = append(roots, g.pointsTo(in, v)...)
			}
		}
	}
	return reach(roots).has(o)
}

// isSameEveryTime reports whether site makes a closure of variables that no loop
// makes anew, so that one copy serves all turns.
func isSameEveryTime(site ssa.Instruction) bool {
	closure, ok := site.(*ssa.MakeClosure)
	return ok && !slices.ContainsFunc(closure.Bindings, func(binding ssa.Value) bool {
		definition, ok := binding.(ssa.Instruction)
		return ok && InLoop(definition.Block(), nil)
	})
}

// IsLoopVariable reports whether phi is the address of the variable of a for
// statement, of which each iteration has a copy: Edges[1] is made from Edges[0].
func IsLoopVariable(phi *ssa.Phi) bool {
	return len(phi.Edges) == 2 && !slices.ContainsFunc(phi.Edges, func(edge ssa.Value) bool {
		alloc, ok := edge.(*ssa.Alloc)
		return !ok || alloc.Pos() != phi.Pos() || alloc.Comment != phi.Comment
	})
}

// InLoop reports whether a path leads from block back to it without passing avoid.
func InLoop(block, avoid *ssa.BasicBlock) bool {
	seen := make([]bool, len(block.Parent().Blocks))
	for work := slices.Clone(block.Succs); len(work) > 0; {
		next := work[len(work)-1]
		if work = work[:len(work)-1]; next == block {
			return true
		}
		if next != avoid && !seen[next.Index] {
			seen[next.Index], work = true, append(work, next.Succs...)
		}
	}
	return false
}
