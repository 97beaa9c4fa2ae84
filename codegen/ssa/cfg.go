package ssa

import "slices"

// Terminator returns the value that ends b.
func (b *Block) Terminator() *Value { return b.Values[len(b.Values)-1] }

// Phis returns the start of b.Values that holds its phis. Some may since have become copies.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && (b.Values[n].Op == Phi || b.Values[n].Op == Copy) {
		n++
	}
	return b.Values[:n]
}

// AddEdge makes succ the next successor of b. The caller gives each phi of succ its argument.
func (b *Block) AddEdge(succ *Block) {
	b.Succs = append(b.Succs, succ)
	succ.Preds = append(succ.Preds, b)
}

// PredIndex returns where pred is in b.Preds, and so in the arguments of b's phis.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// RemovePred drops predecessor i and its argument of each phi. The last predecessor takes its place.
func (b *Block) RemovePred(i int) {
	last := len(b.Preds) - 1
	b.Preds[i] = b.Preds[last]
	b.Preds = b.Preds[:last]
	for _, phi := range b.Phis() {
		if phi.Op == Phi {
			phi.Args[i] = phi.Args[last]
			phi.Args = phi.Args[:last]
		}
	}
}

// SortBlocks drops the blocks that nothing reaches and puts the others in
// reverse postorder, so that each comes after its dominators.
func (f *Func) SortBlocks() {
	if len(f.Blocks) <= 1 {
		return
	}
	total := len(f.Blocks)
	seen := f.reversePostorder(func(b *Block) []*Block { return b.Succs })
	if len(f.Blocks) == total {
		return
	}
	for _, b := range f.Blocks {
		for i := len(b.Preds) - 1; i >= 0; i-- {
			if !seen[b.Preds[i].ID] {
				b.RemovePred(i)
			}
		}
	}
}

// reversePostorder sets f.Blocks from a search that takes the last of each block's next blocks first.
func (f *Func) reversePostorder(next func(*Block) []*Block) (seen []bool) {
	type frame struct {
		block *Block
		left  []*Block
	}
	seen = make([]bool, f.numBlocks)
	entry, order := f.Blocks[0], f.Blocks[:0]
	stack := append(make([]frame, 0, 32), frame{entry, next(entry)})
	seen[entry.ID] = true
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.left) == 0 {
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		b := top.left[len(top.left)-1]
		if top.left = top.left[:len(top.left)-1]; !seen[b.ID] {
			seen[b.ID] = true
			stack = append(stack, frame{b, next(b)})
		}
	}
	slices.Reverse(order)
	f.Blocks = order
	return seen
}

// Dominators is the dominator tree of a function.
type Dominators struct{ nodes []domNode }

type domNode struct {
	parent      *Block
	order       int32 // in reverse postorder
	first, size int32 // its subtree, in a preorder of the tree
}

// Dominators works out the tree by the method of Cooper, Harvey and Kennedy.
// The blocks must be as SortBlocks leaves them.
func (f *Func) Dominators() Dominators {
	d := Dominators{make([]domNode, f.numBlocks)}
	for i, b := range f.Blocks {
		d.nodes[b.ID] = domNode{order: int32(i), size: 1}
	}
	for d.refine(f.Blocks) {
	}
	for _, b := range slices.Backward(f.Blocks[1:]) {
		node := &d.nodes[b.ID]
		parent := &d.nodes[node.parent.ID]
		parent.size += node.size
		node.first = parent.size - 1 // for now, how far from the end of its parent's subtree it starts
	}
	for _, b := range f.Blocks[1:] {
		node := &d.nodes[b.ID]
		parent := &d.nodes[node.parent.ID]
		node.first = parent.first + parent.size - node.first
	}
	return d
}

func (d Dominators) refine(blocks []*Block) (changed bool) {
	for _, b := range blocks[1:] {
		var parent *Block
		// Later predecessors tend to be deeper, and starting from them keeps the walks short.
		for _, pred := range slices.Backward(b.Preds) {
			switch {
			case pred != blocks[0] && d.nodes[pred.ID].parent == nil:
			case parent == nil:
				parent = pred
			default:
				parent = d.Common(parent, pred)
			}
		}
		if d.nodes[b.ID].parent != parent {
			d.nodes[b.ID].parent, changed = parent, true
		}
	}
	return changed
}

// Common returns the nearest block that dominates both a and b.
func (d Dominators) Common(a, b *Block) *Block {
	for a != b {
		if d.nodes[a.ID].order > d.nodes[b.ID].order {
			a = d.nodes[a.ID].parent
		} else {
			b = d.nodes[b.ID].parent
		}
	}
	return a
}

// Parent returns the immediate dominator of b, or nil for the entry.
func (d Dominators) Parent(b *Block) *Block { return d.nodes[b.ID].parent }

// Order returns the index of b in Func.Blocks.
func (d Dominators) Order(b *Block) int { return int(d.nodes[b.ID].order) }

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
