package flow

import (
	"github.com/ptxtool/ptxtool/internal/dominator"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// Tree is the tree of dominators, or of post-dominators, of a Graph.
type Tree struct {
	// Parent gives each block its immediate dominator. It is None for the root,
	// and for a block that no path joins to the root.
	Parent []int32

	// Order lists the blocks of the tree, each before those that it dominates and,
	// loops apart, after all that lead to it. Rank is its inverse, or None.
	Order, Rank []int32

	size  []int32 // of the subtree of each block
	nodes []dominator.Node[int32]
	free  []int32 // for each block, the rank of its next child
	post  []int32
}

// Dominates reports whether every path between the root and b passes a.
func (t *Tree) Dominates(a, b int32) bool {
	return t.Rank[a] != None && t.Rank[a] <= t.Rank[b] && t.Rank[b] < t.Rank[a]+t.size[a]
}

// Build makes t the dominators of g.
func (t *Tree) Build(g *Graph) { t.build(g, Entry, g.successors, g.predecessors) }

// BuildPost makes t the post-dominators of g.
func (t *Tree) BuildPost(g *Graph) { t.build(g, g.Exit(), g.predecessors, g.successors) }

func (g *Graph) successors(block int32) []int32   { return g.Blocks[block].Succs }
func (g *Graph) predecessors(block int32) []int32 { return g.Blocks[block].Preds }

func (t *Tree) build(g *Graph, root int32, onward, back func(int32) []int32) {
	t.Rank = reuse.Filled(t.Rank, len(g.Blocks), 0)
	t.nodes = dominator.Find(reuse.Resized(t.nodes, len(g.Blocks)), root, func(block int32) *int32 { return &t.Rank[block] }, onward, back)
	t.Rank, t.Parent = reuse.Filled(t.Rank, len(g.Blocks), None), reuse.Filled(t.Parent, len(g.Blocks), None)
	t.post = reuse.Filled(t.post, len(t.nodes), root)
	for i := 1; i < len(t.nodes); i++ {
		n := &t.nodes[i]
		t.Parent[n.Block], t.post[n.Finish] = t.nodes[n.Dominator].Block, n.Block
	}
	t.arrange()
}

// arrange lays the tree out in pre-order, with siblings in the reverse post-order of the graph.
func (t *Tree) arrange() {
	t.size = reuse.Filled(t.size, len(t.Parent), 1)
	for _, block := range t.post {
		if parent := t.Parent[block]; parent != None {
			t.size[parent] += t.size[block]
		}
	}
	t.Order = reuse.Filled(t.Order, len(t.post), 0)
	t.free = reuse.Filled(t.free, len(t.Parent), 0)
	free := t.free
	for i := len(t.post) - 1; i >= 0; i-- {
		block, rank := t.post[i], int32(0)
		if parent := t.Parent[block]; parent != None {
			rank = free[parent]
			free[parent] += t.size[block]
		}
		t.Rank[block], t.Order[rank], free[block] = rank, block, rank+1
	}
}
