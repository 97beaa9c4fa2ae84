package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// UnifyEntries gives each cycle that has several entries one header, which branches
// to the entry that was meant. Inside another loop, ptxas brings a warp together only after
// that outer loop, yet shares registers between its threads as if it had done so at once.
func UnifyEntries(f *ssa.Func) (changed bool) {
	dom, irreducible := findIrreducible(f)
	if !irreducible {
		return false
	}
	t := tangles{f: f, edges: crossings(f, dom), place: make([]int, f.NumBlocks())}
	for i, b := range f.Blocks {
		t.place[b.ID] = i
	}
	t.cycle = components(f, func(pred, _ *ssa.Block) *ssa.Block { return pred })
	t.group = components(f, func(pred, b *ssa.Block) *ssa.Block { return t.edges[edge{pred, b}].from })
	members := make([][]*ssa.Block, f.NumBlocks())
	for _, b := range f.Blocks {
		members[t.group[b.ID].ID] = append(members[t.group[b.ID].ID], b)
	}
	for _, group := range members {
		// ptxas may inline a device function into a loop.
		if len(group) > 1 && (!f.Kernel || t.isNested(group, dom.Parent(group[0]))) {
			t.dispatch(group)
			changed = true
		}
	}
	f.Finish()
	return changed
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

type edge struct{ pred, succ *ssa.Block }

// crossing describes an edge as the dominator tree sees it.
type crossing struct {
	from  *ssa.Block // the sibling of succ, succ itself or its parent: whichever is nearest above pred
	index int        // in pred.Succs
}

// tangles holds a function's cycles. A group is a set of siblings in the dominator tree that all reach each other.
type tangles struct {
	f            *ssa.Func
	edges        map[edge]crossing
	place        []int        // by block ID, in reverse postorder
	cycle, group []*ssa.Block // by block ID: the first block of its outermost cycle, and of its group
}

func crossings(f *ssa.Func, dom ssa.Dominators) map[edge]crossing {
	edges, depth := map[edge]crossing{}, make([]int, f.NumBlocks())
	for _, b := range f.Blocks[1:] {
		depth[b.ID] = depth[dom.Parent(b).ID] + 1
	}
	var ancestors []*ssa.Block
	for _, b := range dom.Preorder(f) {
		ancestors = append(ancestors[:depth[b.ID]], b)
		for i, succ := range b.Succs {
			edges[edge{b, succ}] = crossing{ancestors[min(depth[succ.ID], depth[b.ID])], i}
		}
	}
	return edges
}

// components returns, by block ID, the first block of its strongly connected component,
// in the graph where each edge starts at source. In reverse postorder, a backward search stays within one.
func components(f *ssa.Func, source func(pred, b *ssa.Block) *ssa.Block) []*ssa.Block {
	firsts := make([]*ssa.Block, f.NumBlocks())
	var work []*ssa.Block
	for _, first := range f.Blocks {
		for work = append(work, first); len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; firsts[b.ID] == nil {
				firsts[b.ID] = first
				for _, pred := range b.Preds {
					work = append(work, source(pred, b))
				}
			}
		}
	}
	return firsts
}

// leadsBack reports whether the edge from pred comes from a later member of b's group.
func (t *tangles) leadsBack(pred, b *ssa.Block) bool {
	return t.place[t.edges[edge{pred, b}].from.ID] > t.place[b.ID]
}

// needsHeader reports whether the edge from pred enters b's group, or leads back in it.
func (t *tangles) needsHeader(pred, b *ssa.Block) bool {
	return t.group[t.edges[edge{pred, b}].from.ID] != t.group[b.ID] || t.leadsBack(pred, b)
}

// isNested reports whether a group is inside another cycle, or has one among its later members.
func (t *tangles) isNested(group []*ssa.Block, parent *ssa.Block) bool {
	return t.cycle[parent.ID] == t.cycle[group[0].ID] || slices.ContainsFunc(group[1:], func(b *ssa.Block) bool {
		return slices.ContainsFunc(b.Preds, func(pred *ssa.Block) bool { return t.leadsBack(pred, b) })
	})
}

// dispatch sends the edges that enter a group, or lead back in it, through a new block. Since the
// members have the same dominators, only their phis need mending. Those share the new block's phis.
func (t *tangles) dispatch(group []*ssa.Block) {
	b := &ssa.Builder{Func: t.f, Block: t.f.NewBlock()}
	choice, shared := b.Phi(ssa.I32), map[ssa.Type][]*ssa.Value{}
	var numbers []int64
	var targets []*ssa.Block
	for _, member := range group {
		if !slices.ContainsFunc(member.Preds, func(pred *ssa.Block) bool { return t.needsHeader(pred, member) }) {
			continue
		}
		phis, taken := member.Phis(), map[ssa.Type]int{}
		carriers := make([]*ssa.Value, len(phis))
		for i, phi := range phis {
			if taken[phi.Type] == len(shared[phi.Type]) {
				shared[phi.Type] = append(shared[phi.Type], b.Phi(phi.Type))
			}
			carriers[i] = shared[phi.Type][taken[phi.Type]]
			taken[phi.Type]++
		}
		number := int64(len(targets))
		for p, pred := range slices.Backward(member.Preds) {
			if !t.needsHeader(pred, member) {
				continue
			}
			detour := &ssa.Builder{Func: t.f, Block: t.f.NewBlock()}
			pred.Succs[t.edges[edge{pred, member}].index] = detour.Block
			detour.Block.Preds = append(detour.Block.Preds, pred)
			detour.Jump(b.Block)
			choice.AddIncoming(detour.Block, b.Const(ssa.I32, number))
			for i, phi := range phis {
				carriers[i].AddIncoming(detour.Block, phi.Args[p])
			}
			member.RemovePred(p)
		}
		for i, phi := range phis {
			phi.Args = append(phi.Args, carriers[i])
		}
		numbers, targets = append(numbers, number), append(targets, member)
	}
	b.Switch(choice, targets[0], numbers[1:], targets[1:])
}
