// Package dominator finds the immediate dominators in a graph of any kind, by the
// method of Lengauer and Tarjan. It takes near-linear time and does not recurse.
package dominator

const none = -1

// Node is a block that the root reaches. Its fields, other than Finish, are indices of Nodes.
type Node[B any] struct {
	Block     B
	Dominator int32 // the immediate one; for the root, itself
	Finish    int32 // its place in the postorder of the search

	parent, next         int32 // next is the edge to follow next; later, a link down a path
	semi, ancestor, best int32
	bucket, nextInBucket int32
}

// Find returns the blocks that root reaches in depth-first order, in the memory of nodes if that suffices.
// Mark gives each block a place, zero at first, in which Find keeps one more than its index.
func Find[B any](nodes []Node[B], root B, mark func(B) *int32, successors, predecessors func(B) []B) []Node[B] {
	nodes = search(nodes[:0], root, mark, successors)
	for w := int32(len(nodes) - 1); w > 0; w-- {
		n := &nodes[w]
		for _, block := range predecessors(n.Block) {
			if v := *mark(block) - 1; v != none {
				n.semi = min(n.semi, nodes[evaluate(nodes, v)].semi)
			}
		}
		n.nextInBucket, nodes[n.semi].bucket = nodes[n.semi].bucket, w
		n.ancestor = n.parent
		for v := nodes[n.parent].bucket; v != none; v = nodes[v].nextInBucket {
			if nodes[v].Dominator = evaluate(nodes, v); nodes[nodes[v].Dominator].semi >= nodes[v].semi {
				nodes[v].Dominator = n.parent
			}
		}
		nodes[n.parent].bucket = none
	}
	for w := 1; w < len(nodes); w++ {
		if n := &nodes[w]; n.Dominator != n.semi {
			n.Dominator = nodes[n.Dominator].Dominator
		}
	}
	return nodes
}

func search[B any](nodes []Node[B], root B, mark func(B) *int32, successors func(B) []B) []Node[B] {
	nodes, *mark(root) = append(nodes, Node[B]{Block: root, parent: none, ancestor: none, bucket: none}), 1
	for w, finished := int32(0), int32(0); w != none; {
		n := &nodes[w]
		onward := successors(n.Block)
		if int(n.next) == len(onward) {
			n.Finish, finished, w = finished, finished+1, n.parent
			continue
		}
		block := onward[n.next]
		n.next++
		if seen := mark(block); *seen == 0 {
			index := int32(len(nodes))
			nodes = append(nodes, Node[B]{Block: block, parent: w, semi: index, best: index, ancestor: none, bucket: none})
			*seen, w = index+1, index
		}
	}
	return nodes
}

// evaluate returns the ancestor of v that has the least semidominator, and shortens the path to it.
func evaluate[B any](nodes []Node[B], v int32) int32 {
	top := v
	for nodes[top].ancestor != none && nodes[nodes[top].ancestor].ancestor != none {
		above := nodes[top].ancestor
		nodes[above].next, top = top, above
	}
	for top != v {
		above := &nodes[top]
		n := &nodes[above.next]
		if nodes[above.best].semi < nodes[n.best].semi {
			n.best = above.best
		}
		n.ancestor, top = above.ancestor, above.next
	}
	return nodes[v].best
}
