package ir

import "slices"

// Successors calls visit with the target of each label of block's terminator.
func (b *Body) Successors(block int32, visit func(int32)) {
	args := b.Instrs[b.Blocks[block].End-1].Args
	for i := range args {
		if args[i].Type.Kind == Label {
			visit(b.Target(&args[i]))
		}
	}
}

// checkFlow orders the blocks, and matches phis with the edges of the graph.
// Whether definitions dominate their uses is left to whoever builds on them.
func (p *parser) checkFlow() {
	b := p.body
	edges := make([]uint64, 0, 2*len(b.Blocks)) // each is its target, then its source
	for i := range b.Blocks {
		b.Successors(int32(i), func(to int32) {
			if to == 0 {
				p.Fail(b.Instrs[b.Blocks[i].End-1].Pos, Invalid, "nothing may branch to the first block")
			}
			edges = append(edges, uint64(to)<<32|uint64(i))
		})
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	marks := make([]int32, len(b.Blocks))
	for i, block := range b.Blocks {
		n := 0
		for n < len(edges) && edges[n]>>32 == uint64(i) {
			n++
		}
		for j := block.Start; b.Instrs[j].Op == Phi; j++ {
			p.checkPhi(j, edges[:n], marks)
		}
		edges = edges[n:]
	}
	b.sortBlocks()
}

func (p *parser) checkPhi(index int32, edges []uint64, marks []int32) {
	phi, named := &p.body.Instrs[index], 0
	for i := 1; i < len(phi.Args); i += 2 {
		if from := p.body.Target(&phi.Args[i]); marks[from] != index+1 {
			marks[from] = index + 1
			named++
		}
	}
	if named != len(edges) || slices.ContainsFunc(edges, func(edge uint64) bool { return marks[uint32(edge)] != index+1 }) {
		p.Fail(phi.Pos, Invalid, "this phi must name each block that branches to its own, and no other")
	}
}

// sortBlocks puts the blocks that can be reached in reverse postorder.
func (b *Body) sortBlocks() {
	order, stack := b.Order[:0], append(make([]int32, 0, 32), 0)
	for len(stack) > 0 {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top < 0 {
			order = append(order, ^top)
		} else if !b.Blocks[top].Reached {
			b.Blocks[top].Reached = true
			stack = append(stack, ^top)
			b.Successors(top, func(to int32) { stack = append(stack, to) })
		}
	}
	slices.Reverse(order)
	b.Order = order
	for rank, block := range order {
		b.Blocks[block].Rank = int32(rank)
	}
	earliest := int32(len(order))
	for rank, block := range slices.Backward(order) {
		b.Successors(block, func(to int32) { earliest = min(earliest, b.Blocks[to].Rank) })
		b.Blocks[block].MayRepeat = earliest <= int32(rank)
	}
}
