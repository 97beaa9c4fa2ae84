package ssa

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/dominator"
)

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

func (d Dominators) findParents(f *Func) {
	var few [32]dominator.Node[*Block]
	all := dominator.Find(slices.Grow(few[:0], len(f.Blocks)), f.Blocks[0],
		func(b *Block) *int32 { return &d.nodes[b.ID].first },
		func(b *Block) []*Block { return b.Succs },
		func(b *Block) []*Block { return b.Preds })
	d.nodes[f.Blocks[0].ID].first = 0
	for i := 1; i < len(all); i++ {
		d.nodes[all[i].Block.ID] = domNode{parent: all[all[i].Dominator].Block}
	}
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
