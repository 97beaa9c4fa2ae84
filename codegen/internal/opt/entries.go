package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// UnifyEntries gives each cycle that has several entries one header, which
// branches to the entry that was meant. ptxas takes a warp to have come together
// again after such a cycle when it has not, and then shares registers between its threads.
func UnifyEntries(f *ssa.Func) bool {
	dom, irreducible := findIrreducible(f)
	if !irreducible {
		return false
	}
	for _, entries := range entryGroups(f, dom) {
		dispatch(f, entries)
	}
	f.Finish()
	return true
}

// findIrreducible looks for an edge that leads back to a block that does not dominate its source.
func findIrreducible(f *ssa.Func) (dom ssa.Dominators, found bool) {
	passed, known := make([]bool, f.NumBlocks()), false
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			if !passed[succ.ID] {
				continue
			}
			if !known {
				dom, known = f.Dominators(), true
			}
			if !dom.Dominates(succ, b) {
				return dom, true
			}
		}
		passed[b.ID] = true
	}
	return dom, false
}

// gateway is a way into a cycle.
type gateway struct {
	block   *ssa.Block
	forward []bool // by predecessor: its edge does not close a natural loop
}

// entryGroups returns the sets of siblings in the dominator tree that all reach each other.
func entryGroups(f *ssa.Func, dom ssa.Dominators) (groups [][]gateway) {
	from := siblingEdges(f, dom)
	grouped := make([]bool, f.NumBlocks())
	for _, first := range f.Blocks { // in reverse postorder, a backward search stays within one component
		if grouped[first.ID] {
			continue
		}
		grouped[first.ID] = true
		group := []gateway{{block: first}}
		for i := 0; i < len(group); i++ {
			b := group[i].block
			for _, pred := range b.Preds {
				group[i].forward = append(group[i].forward, !dom.Dominates(b, pred))
			}
			for _, sibling := range from[b.ID] {
				if !grouped[sibling.ID] {
					grouped[sibling.ID], group = true, append(group, gateway{block: sibling})
				}
			}
		}
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}

// siblingEdges returns, by block ID, the siblings whose subtrees have an edge to that block.
func siblingEdges(f *ssa.Func, dom ssa.Dominators) [][]*ssa.Block {
	order := dom.Preorder(f)
	depth := make([]int, f.NumBlocks())
	for _, b := range order[1:] {
		depth[b.ID] = depth[dom.Parent(b).ID] + 1
	}
	from := make([][]*ssa.Block, f.NumBlocks())
	var ancestors []*ssa.Block
	for _, b := range order {
		ancestors = append(ancestors[:depth[b.ID]], b)
		for _, succ := range b.Succs {
			if dom.Parent(succ) != b {
				from[succ.ID] = append(from[succ.ID], ancestors[depth[succ.ID]])
			}
		}
	}
	return from
}

// dispatch sends the forward edges of the entries through a new block. Since the entries
// have the same dominators, only their phis need mending. Those share the new block's phis.
func dispatch(f *ssa.Func, entries []gateway) {
	b := &ssa.Builder{Func: f, Block: f.NewBlock()}
	header, choice := b.Block, b.Phi(ssa.I32)
	shared := map[ssa.Type][]*ssa.Value{}
	numbers, targets := make([]int64, len(entries)), make([]*ssa.Block, len(entries))
	for n, e := range entries {
		phis, taken := e.block.Phis(), map[ssa.Type]int{}
		carriers := make([]*ssa.Value, len(phis))
		for i, phi := range phis {
			if taken[phi.Type] == len(shared[phi.Type]) {
				shared[phi.Type] = append(shared[phi.Type], b.Phi(phi.Type))
			}
			carriers[i] = shared[phi.Type][taken[phi.Type]]
			taken[phi.Type]++
		}
		for p, forward := range slices.Backward(e.forward) {
			if !forward {
				continue
			}
			pred := e.block.Preds[p]
			edge := pred.SplitEdge(slices.Index(pred.Succs, e.block))
			edge.Succs = edge.Succs[:0]
			edge.AddEdge(header)
			choice.AddIncoming(edge, f.Const(ssa.I32, int64(n)))
			for i, phi := range phis {
				carriers[i].AddIncoming(edge, phi.Args[p])
			}
			e.block.RemovePred(p)
		}
		for i, phi := range phis {
			phi.Args = append(phi.Args, carriers[i])
		}
		numbers[n], targets[n] = int64(n), e.block
	}
	b.Switch(choice, targets[0], numbers[1:], targets[1:])
}
