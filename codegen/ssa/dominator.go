package ssa

import "slices"

// Dominators is the dominator tree of a function.
type Dominators struct{ nodes []domNode }

type domNode struct {
	parent      *Block
	first, size int32 // its subtree, in a preorder of the tree
}

// Dominators works out the tree. The blocks must be as SortBlocks leaves them.
func (f *Func) Dominators() Dominators {
	d := Dominators{make([]domNode, f.numBlocks)}
	if len(f.Blocks) > 1 {
		d.findParents(f)
	}
	for _, b := range slices.Backward(f.Blocks[1:]) {
		node := &d.nodes[b.ID]
		parent := &d.nodes[node.parent.ID]
		node.size++
		parent.size += node.size
		node.first = parent.size // for now, how far from the end of its parent's subtree it starts
	}
	d.nodes[f.Blocks[0].ID].size++
	for _, b := range f.Blocks[1:] {
		node := &d.nodes[b.ID]
		parent := &d.nodes[node.parent.ID]
		node.first = parent.first + parent.size - node.first
	}
	return d
}

// searched is a block in a depth-first search. Its fields count in the order of that search.
type searched struct {
	block       *Block
	dominator   int32 // at first, its parent in the search
	ancestor    int32
	semi, least int32 // its semidominator, and the least of those on the way to ancestor
	next        int32 // the successor to search next; later, a link down a path being compressed
}

// findParents is the method SEMI-NCA (Georgiadis, 2005), which no graph makes slow in practice.
func (d Dominators) findParents(f *Func) {
	var few [64]searched
	all := append(slices.Grow(few[:0], len(f.Blocks)), searched{block: f.Blocks[0]})
	// Until the end, first holds the index in all.
	for at := int32(0); len(all) < len(f.Blocks); {
		if s := &all[at]; int(s.next) == len(s.block.Succs) {
			at = s.dominator
		} else if s.next++; d.nodes[s.block.Succs[s.next-1].ID].first == 0 {
			succ, index := s.block.Succs[s.next-1], int32(len(all))
			all = append(all, searched{block: succ, dominator: at, ancestor: at, semi: at, least: index})
			d.nodes[succ.ID].first, at = index, index
		}
	}
	for i := int32(len(all) - 1); i > 0; i-- {
		s := &all[i]
		for _, pred := range s.block.Preds {
			s.semi = min(s.semi, leastAbove(all, d.nodes[pred.ID].first, i))
		}
		s.least = s.semi
	}
	for i := 1; i < len(all); i++ {
		s := &all[i]
		for s.dominator > s.semi {
			s.dominator = all[s.dominator].dominator
		}
		d.nodes[s.block.ID] = domNode{parent: all[s.dominator].block}
	}
}

// leastAbove returns the least semidominator of at and of its ancestors that come after limit.
func leastAbove(all []searched, at, limit int32) int32 {
	top := at
	for top > limit && all[top].ancestor > limit {
		all[all[top].ancestor].next, top = top, all[top].ancestor
	}
	for top != at {
		below := &all[all[top].next]
		below.least, below.ancestor, top = min(below.least, all[top].least), all[top].ancestor, all[top].next
	}
	return all[at].least
}

// Parent returns the immediate dominator of b, or nil for the entry.
func (d Dominators) Parent(b *Block) *Block { return d.nodes[b.ID].parent }

// Dominates reports whether every path to b passes through a. A block dominates itself.
func (d Dominators) Dominates(a, b *Block) bool {
	return uint32(d.nodes[b.ID].first-d.nodes[a.ID].first) < uint32(d.nodes[a.ID].size)
}

// Preorder returns the blocks in an order that has each subtree in one piece,
// and siblings in reverse postorder.
func (d Dominators) Preorder(f *Func) []*Block {
	order := make([]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		order[d.nodes[b.ID].first] = b
	}
	return order
}
