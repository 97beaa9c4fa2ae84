package ssa

import "slices"

// Loop is a natural loop: its header dominates all its blocks. A cycle with
// several entries is not a Loop.
type Loop struct {
	Header *Block
	Parent *Loop // or nil
	Depth  int   // 1 for an outermost loop
	Inner  bool  // it holds no other loop

	first, size int // its subtree, in a preorder of the forest
}

// Loops is the loop forest of a function.
type Loops struct {
	All []*Loop // each comes before its parent
	of  []*Loop
}

// Of returns the innermost loop that holds b, or nil.
func (l Loops) Of(b *Block) *Loop {
	if b == nil || int(b.ID) >= len(l.of) {
		return nil
	}
	return l.of[b.ID]
}

// Contains reports whether b, which may be nil, is in loop or in a loop within it.
func (l Loops) Contains(loop *Loop, b *Block) bool {
	inner := l.Of(b)
	return inner != nil && uint(inner.first-loop.first) < uint(loop.size)
}

// Loops finds the loops of f.
func (f *Func) Loops(dom Dominators) Loops {
	var l Loops
	var work []*Block
	var outermost []*Loop // by header ID: a loop found so far that holds that loop
	for _, header := range slices.Backward(f.Blocks) {
		for _, pred := range header.Preds {
			if dom.Dominates(header, pred) {
				work = append(work, pred)
			}
		}
		if len(work) == 0 {
			continue
		}
		if l.of == nil {
			l.of, outermost = make([]*Loop, f.numBlocks), make([]*Loop, f.numBlocks)
		}
		loop := &Loop{Header: header, Inner: true, size: 1}
		l.All, l.of[header.ID] = append(l.All, loop), loop
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			inner := l.of[b.ID]
			if inner == nil {
				l.of[b.ID] = loop
				work = append(work, b.Preds...)
				continue
			}
			for outermost[inner.Header.ID] != nil {
				inner, outermost[inner.Header.ID] = outermost[inner.Header.ID], loop
			}
			if inner != loop {
				inner.Parent, outermost[inner.Header.ID], inner.first = loop, loop, loop.size
				loop.Inner, loop.size = false, loop.size+inner.size
				work = append(work, inner.Header.Preds...)
			}
		}
	}
	next := 0
	for _, loop := range slices.Backward(l.All) {
		if loop.Parent == nil {
			loop.Depth, loop.first = 1, next
			next += loop.size
		} else {
			loop.Depth, loop.first = loop.Parent.Depth+1, loop.first+loop.Parent.first
		}
	}
	return l
}

// Layout orders the blocks as they should be printed: each after its
// dominators, every loop in one piece, and blocks that abort the kernel last.
func (f *Func) Layout() {
	loops := f.Loops(f.Dominators())
	if len(loops.All) > 0 {
		// A search that takes a loop's exits before its body finishes them first, and so places them later.
		next := make([][]*Block, f.numBlocks)
		for _, b := range f.Blocks {
			next[b.ID] = append(next[b.ID], b.Succs...)
			for _, succ := range b.Succs {
				var left *Loop
				for loop := loops.Of(b); loop != nil && !loops.Contains(loop, succ); loop = loop.Parent {
					left = loop
				}
				if left != nil {
					next[left.Header.ID] = append(next[left.Header.ID], succ)
				}
			}
		}
		f.reversePostorder(func(b *Block) []*Block { return next[b.ID] })
	}
	var cold []*Block
	warm := slices.DeleteFunc(f.Blocks[1:], func(b *Block) bool {
		if b.Aborts() {
			cold = append(cold, b)
		}
		return b.Aborts()
	})
	copy(f.Blocks[1+len(warm):], cold)
}

// Aborts reports whether b ends in a Trap or is never left.
func (b *Block) Aborts() bool { return b.Terminator().Op >= Trap }
