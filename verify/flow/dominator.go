package flow

// Tree is the tree of dominators, or of post-dominators, of a Graph.
type Tree struct {
	// Parent gives each block its immediate dominator. It is None for the root,
	// and for a block that no path joins to the root.
	Parent []int32

	// Order lists the blocks of the tree, each before those that it dominates and,
	// loops apart, after all that lead to it. Rank is its inverse, or None.
	Order, Rank []int32

	size  []int32 // of the subtree of each block
	nodes []node
	stack []int32
	post  []int32
}

// node is what the algorithm of Lengauer and Tarjan keeps for a block, by depth-first number.
type node struct {
	block, parent, edge  int32
	semi, ancestor, best int32
	dominator            int32
	bucket, nextInBucket int32
}

// Dominates reports whether every path between the root and b passes a.
func (t *Tree) Dominates(a, b int32) bool {
	return t.Rank[a] != None && t.Rank[a] <= t.Rank[b] && t.Rank[b] < t.Rank[a]+t.size[a]
}

// Subtree returns a block and all that it dominates.
func (t *Tree) Subtree(block int32) []int32 {
	return t.Order[t.Rank[block]:][:t.size[block]]
}

func successors(b *Block) []int32   { return b.Succs }
func predecessors(b *Block) []int32 { return b.Preds }

// Build makes t the dominators of g.
func (t *Tree) Build(g *Graph) { t.build(g, Entry, successors, predecessors) }

// BuildPost makes t the post-dominators of g.
func (t *Tree) BuildPost(g *Graph) { t.build(g, g.Exit(), predecessors, successors) }

func (t *Tree) build(g *Graph, root int32, onward, back func(*Block) []int32) {
	t.search(g, root, onward)
	nodes, number := t.nodes, t.Rank
	for w := int32(len(nodes) - 1); w > 0; w-- {
		n := &nodes[w]
		for _, block := range back(&g.Blocks[n.block]) {
			if v := number[block]; v != None {
				n.semi = min(n.semi, nodes[t.evaluate(v)].semi)
			}
		}
		n.nextInBucket, nodes[n.semi].bucket = nodes[n.semi].bucket, w
		n.ancestor = n.parent
		for v := nodes[n.parent].bucket; v != None; v = nodes[v].nextInBucket {
			if nodes[v].dominator = t.evaluate(v); nodes[nodes[v].dominator].semi >= nodes[v].semi {
				nodes[v].dominator = n.parent
			}
		}
		nodes[n.parent].bucket = None
	}
	t.Parent = filled(t.Parent, len(g.Blocks), None)
	for w := 1; w < len(nodes); w++ {
		n := &nodes[w]
		if n.dominator != n.semi {
			n.dominator = nodes[n.dominator].dominator
		}
		t.Parent[n.block] = nodes[n.dominator].block
	}
	t.arrange()
}

// search numbers the blocks depth first, in Rank, and lists them in post-order.
func (t *Tree) search(g *Graph, root int32, onward func(*Block) []int32) {
	t.Rank = filled(t.Rank, len(g.Blocks), None)
	t.nodes, t.post = t.nodes[:0], t.post[:0]
	visit := func(block, parent int32) int32 {
		w := int32(len(t.nodes))
		t.Rank[block] = w
		t.nodes = append(t.nodes, node{block: block, parent: parent, semi: w, best: w, ancestor: None, bucket: None})
		return w
	}
	for w := visit(root, None); w != None; {
		n := &t.nodes[w]
		next := onward(&g.Blocks[n.block])
		if int(n.edge) == len(next) {
			t.post, w = append(t.post, n.block), n.parent
			continue
		}
		block := next[n.edge]
		if n.edge++; t.Rank[block] == None {
			w = visit(block, w)
		}
	}
}

// evaluate returns the ancestor of v that has the least semi-dominator, and shortens the path to it.
func (t *Tree) evaluate(v int32) int32 {
	nodes, path := t.nodes, t.stack[:0]
	for u := v; nodes[u].ancestor != None && nodes[nodes[u].ancestor].ancestor != None; u = nodes[u].ancestor {
		path = append(path, u)
	}
	for i := len(path) - 1; i >= 0; i-- {
		n := &nodes[path[i]]
		above := &nodes[n.ancestor]
		if nodes[above.best].semi < nodes[n.best].semi {
			n.best = above.best
		}
		n.ancestor = above.ancestor
	}
	t.stack = path
	return nodes[v].best
}

// arrange lays the tree out in pre-order, with siblings in the reverse post-order of the graph.
func (t *Tree) arrange() {
	t.size = filled(t.size, len(t.Parent), 1)
	for _, block := range t.post {
		if parent := t.Parent[block]; parent != None {
			t.size[parent] += t.size[block]
		}
	}
	t.Order = filled(t.Order, len(t.post), 0)
	t.stack = filled(t.stack, len(t.Parent), 0)
	free := t.stack // for each block, the rank of its next child
	for i := len(t.post) - 1; i >= 0; i-- {
		block, rank := t.post[i], int32(0)
		if parent := t.Parent[block]; parent != None {
			rank = free[parent]
			free[parent] += t.size[block]
		}
		t.Rank[block], t.Order[rank], free[block] = rank, block, rank+1
	}
}
