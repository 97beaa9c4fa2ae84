package ssa

import (
	"iter"
	"slices"
)

// Values yields each value of each block, in order.
func (f *Func) Values() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// UseCounts returns how often each value is an argument, by ID.
func (f *Func) UseCounts() []int32 {
	counts := make([]int32, f.numValues)
	for v := range f.Values() {
		for _, arg := range v.Args {
			counts[arg.ID]++
		}
	}
	return counts
}

// Rewrite offers each value to edit, with a builder that stands just before it.
// Edit returns the value itself to keep it, another to replace it, or nil to
// drop one that nothing uses. It may build blocks and leave the builder in a new
// one, which then takes over the rest of the old one and its successors. To
// replace a terminator, it first takes away the edges from the builder's block.
//
// Rewrite reports whether anything was built, replaced or dropped.
func (f *Func) Rewrite(edit func(b *Builder, v *Value) *Value) bool {
	b := &Builder{Func: f}
	values, blocks, changed := f.numValues, f.numBlocks, false
	old := make([]*Value, 0, 128)
	for _, block := range f.Blocks {
		old = append(old[:0], block.Values...)
		block.Values, b.Block = block.Values[:0], block
		succs := block.Succs
		block.Succs = nil
		for i, v := range old {
			if i == len(old)-1 {
				b.Block.adopt(block, succs)
			}
			v.ResolveArgs()
			b.Pos = v.Pos
			w := edit(b, v)
			if w == v {
				b.Append(v)
			} else if changed = true; w != nil {
				v.ReplaceWith(w)
			}
		}
	}
	if blocks != f.numBlocks {
		f.Finish()
	} else if changed {
		f.RemoveCopies()
	}
	return changed || values != f.numValues
}

// adopt gives b the successors that were from's.
func (b *Block) adopt(from *Block, succs []*Block) {
	b.Succs = succs
	if b == from {
		return
	}
	for _, succ := range succs {
		b.slot = int32(succ.PredIndex(from))
		succ.Preds[b.slot] = b
	}
}

// Absorb appends to b the values of its only successor, which has no other predecessor.
func (b *Block) Absorb(next *Block) {
	b.Values = b.Values[:len(b.Values)-1]
	for _, v := range next.Values {
		if v.Op == Phi {
			v.ReplaceWith(v.Args[0])
		} else if v.Op != Copy {
			v.Block = b
			b.Values = append(b.Values, v)
		}
	}
	b.adopt(next, next.Succs)
	next.Values, next.Preds, next.Succs = nil, nil, nil
}

// InsertBeforeEnd puts v just before b's terminator.
func (b *Block) InsertBeforeEnd(v *Value) {
	v.Block = b
	b.Values = slices.Insert(b.Values, len(b.Values)-1, v)
}

// SplitEdge puts a new block on the edge to successor i, and returns it.
func (b *Block) SplitEdge(i int) *Block {
	succ, middle := b.Succs[i], b.Func.NewBlock()
	(&Builder{Func: b.Func, Block: middle}).Emit(Jump, Void)
	middle.Preds, middle.Succs = append(middle.Preds, b), append(middle.Succs, succ)
	b.Succs[i], succ.Preds[succ.PredIndex(b)] = middle, middle
	return middle
}

// KeepSucc makes b jump to its successor i, and removes its other edges.
func (b *Block) KeepSucc(i int) {
	for j, succ := range b.Succs {
		if j != i {
			succ.RemovePred(succ.PredIndex(b))
		}
	}
	b.Succs = append(b.Succs[:0], b.Succs[i])
	end := b.Terminator()
	end.Op, end.Args, end.Aux = Jump, nil, nil
}
