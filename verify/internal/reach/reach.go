// Package reach adds up what each kernel reaches, when many kernels reach the same.
package reach

import (
	"iter"
	"math/bits"
	"slices"
)

// Runs finds the nodes that each root reaches, in a graph of n nodes. It yields nodes,
// and the places in roots of some that reach them all, so that the caller adds up the
// nodes only once for those. A root gets each of its nodes once, in ascending order.
//
// No linear method is known for this. Here one pass serves 64 roots.
func Runs(n int, edges func(node int32) []int32, roots []int32) iter.Seq2[[]int32, []int] {
	return func(yield func(nodes []int32, roots []int) bool) {
		g := graph{edges: edges, from: make([]uint64, n), state: make([]state, n)}
		var places []int
		for first := 0; first < len(roots); first += 64 {
			nodes := g.mark(roots[first:min(first+64, len(roots))])
			for slices.Sort(nodes); len(nodes) > 0; {
				from, length := g.from[nodes[0]], 0
				for ; length < len(nodes) && g.from[nodes[length]] == from; length++ {
					g.from[nodes[length]], g.state[nodes[length]] = 0, unseen
				}
				for places = places[:0]; from != 0; from &= from - 1 {
					places = append(places, first+bits.TrailingZeros64(from))
				}
				if !yield(nodes[:length], places) {
					return
				}
				nodes = nodes[length:]
			}
		}
	}
}

type graph struct {
	edges       func(int32) []int32
	from        []uint64 // a bit for each root that reaches the node
	state       []state
	work, order []int32
}

type state uint8

const (
	unseen  state = iota
	waiting       // to pass its roots on
	passed
)

// mark sets from, and returns the nodes for which it is not zero.
func (g *graph) mark(roots []int32) []int32 {
	work, order := append(g.work[:0], roots...), g.order[:0]
	pop := func() (node int32) {
		node, work = work[len(work)-1], work[:len(work)-1]
		return node
	}
	for len(work) > 0 {
		if node := pop(); node < 0 {
			order = append(order, ^node)
		} else if g.state[node] == unseen {
			g.state[node] = waiting
			work = append(append(work, ^node), g.edges(node)...)
		}
	}
	for i, root := range roots {
		g.from[root] |= 1 << i
	}
	// Callers come off before their callees, so only a cycle brings a node up again.
	for work = append(work, order...); len(work) > 0; {
		node := pop()
		g.state[node] = passed
		for _, next := range g.edges(node) {
			if g.from[node]&^g.from[next] != 0 && g.state[next] == passed {
				g.state[next], work = waiting, append(work, next)
			}
			g.from[next] |= g.from[node]
		}
	}
	g.work, g.order = work, order
	return order
}
