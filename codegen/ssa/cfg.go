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
func (b *Block) PredIndex(pred *Block) int {
	const few = 16
	if len(b.Preds) > few {
		if i := int(pred.slot); i < len(b.Preds) && b.Preds[i] == pred {
			return i
		}
		for i, other := range b.Preds {
			other.slot = int32(i)
		}
	}
	return slices.Index(b.Preds, pred)
}

// RemovePred drops predecessor i and its argument of each phi. The last predecessor takes its place.
func (b *Block) RemovePred(i int) {
	last := len(b.Preds) - 1
	b.Preds[i] = b.Preds[last]
	b.Preds[i].slot = int32(i)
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
