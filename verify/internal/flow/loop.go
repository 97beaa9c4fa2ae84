package flow

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
)

// Loops is the nest of the natural loops of a Graph. A loop is named by its
// header. A cycle with several entries has no header, and is not among them.
type Loops struct {
	// Header gives each block the innermost loop that holds it, and Outer gives
	// each loop the next one. Either may be None.
	Header, Outer []int32

	// Order lists the blocks that can be reached, each after all that lead to it
	// but for cycles, and with the blocks of each loop together. Rank is its inverse, or None.
	Order, Rank []int32

	size   []int32 // of each loop, and 1 for a block that is no header
	leader []int32
	work   []int32
}

// Blocks returns the blocks of a loop, its header first.
func (l *Loops) Blocks(header int32) []int32 { return l.Order[l.Rank[header]:][:l.size[header]] }

// Contains reports whether a loop holds a block.
func (l *Loops) Contains(header, block int32) bool {
	return l.Rank[header] <= l.Rank[block] && l.Rank[block] < l.Rank[header]+l.size[header]
}

// Build makes l the loops of g, whose dominators are given.
func (l *Loops) Build(g *Graph, dominators *Tree) {
	n := len(g.Blocks)
	l.Header, l.Outer, l.leader = reuse.Filled(l.Header, n, None), reuse.Filled(l.Outer, n, None), reuse.Filled(l.leader, n, None)
	l.size = reuse.Filled(l.size, n, 1)
	for _, header := range slices.Backward(dominators.Order) {
		l.gather(g, dominators, header)
	}
	l.Order, l.Rank = reuse.Filled(l.Order, len(dominators.Order), 0), reuse.Filled(l.Rank, n, None)
	free, top := l.leader, int32(0) // the rank of the next member of each loop, and of the function
	for _, block := range dominators.Order {
		loop, next := l.Header[block], &top
		if loop == block {
			loop = l.Outer[block]
		}
		if loop != None {
			next = &free[loop]
		}
		l.Rank[block], l.Order[*next], free[block] = *next, block, *next+1
		*next += l.size[block]
	}
}

// gather walks back from the edges that return to header. An inner loop, which
// is known by now, counts as one block.
func (l *Loops) gather(g *Graph, dominators *Tree, header int32) {
	work := l.work[:0]
	for _, pred := range g.Blocks[header].Preds {
		if dominators.Dominates(header, pred) {
			l.Header[header], work = header, append(work, pred)
		}
	}
	for i := 0; i < len(work); i++ {
		block := l.outermost(work[i])
		if block == header || dominators.Rank[block] == None {
			continue
		}
		if l.Header[block] == block {
			l.Outer[block] = header
		} else {
			l.Header[block] = header
		}
		l.leader[block] = header
		l.size[header] += l.size[block]
		work = append(work, g.Blocks[block].Preds...)
	}
	l.work = work
}

// outermost returns the outermost loop so far that holds block, or else block.
func (l *Loops) outermost(block int32) int32 {
	root := block
	for l.leader[root] != None {
		root = l.leader[root]
	}
	for block != root {
		block, l.leader[block] = l.leader[block], root
	}
	return root
}
