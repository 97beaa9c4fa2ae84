// Package flow analyses the control flow of a resolved function.
package flow

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
)

// Graph is the control-flow graph of a function. Blocks are in the order of the
// code, so block 0 is the entry. The last block is empty: it is the exit, which
// ret, exit, trap and the end of the code lead to.
type Graph struct {
	Function *verify.Function
	Blocks   []Block
	BlockOf  []int32 // for each instruction, and for the end of the code
	Order    []int32 // the blocks that can be reached, in reverse postorder

	edges []int32 // the storage of all Succs and Preds
}

// Block is the instructions Code[Start:End], of which only the last may branch.
type Block struct {
	Start, End   int32
	Succs, Preds []int32 // after a guarded branch, the last successor is the next block
	Rank         int32   // its place in Graph.Order, or Unreachable
}

// Unreachable is the Rank of a block that no path from the entry leads to.
const Unreachable = -1

// Build makes g the graph of f, in the memory that g had before.
func (g *Graph) Build(f *verify.Function) {
	g.Function = f
	g.split()
	g.connect()
	g.sort()
}

// Exit returns the exit block.
func (g *Graph) Exit() int32 { return int32(len(g.Blocks) - 1) }

// targets returns the labels that in may jump to, and whether it leaves its block.
func targets(in *verify.Instr) (labels []verify.Operand, leaves bool) {
	switch in.Opcode {
	case "bra":
		return in.Operands[:1], true
	case "brx":
		return in.Operands[1].Elems, true
	case "ret", "exit", "trap":
		return nil, true
	}
	return nil, false
}

func (g *Graph) split() {
	code := g.Function.Code
	starts := append(g.BlockOf[:0], make([]int32, len(code)+1)...)
	starts[0], starts[len(code)] = 1, 1
	for i := range code {
		if labels, leaves := targets(&code[i]); leaves {
			starts[i+1] = 1
			for j := range labels {
				starts[labels[j].Index] = 1
			}
		}
	}
	g.Blocks, g.BlockOf = g.Blocks[:0], starts
	for i, isStart := range starts {
		if isStart != 0 {
			g.Blocks = append(g.Blocks, Block{Start: int32(i), Rank: Unreachable})
		}
		g.BlockOf[i] = g.Exit()
		g.Blocks[g.Exit()].End = int32(min(i+1, len(code)))
	}
}

func (g *Graph) connect() {
	g.edges = g.edges[:0]
	incoming := make([]int32, len(g.Blocks))
	for i := range g.Exit() {
		b, first := &g.Blocks[i], len(g.edges)
		last := &g.Function.Code[b.End-1]
		labels, leaves := targets(last)
		for j := range labels {
			g.edges = append(g.edges, g.BlockOf[labels[j].Index])
		}
		if leaves && labels == nil {
			g.edges = append(g.edges, g.Exit())
		}
		if !leaves || last.Guard != verify.NoGuard {
			g.edges = append(g.edges, i+1)
		}
		b.Succs = slices.Clip(g.edges[first:])
		for _, next := range b.Succs {
			incoming[next]++
		}
	}
	free := slices.Grow(g.edges, len(g.edges))
	g.edges, free = free, free[len(free):]
	for i, count := range incoming {
		g.Blocks[i].Preds, free = free[:0:count], free[count:count]
	}
	for i := range g.Exit() {
		for _, next := range g.Blocks[i].Succs {
			g.Blocks[next].Preds = append(g.Blocks[next].Preds, i)
		}
	}
}

// sort walks the graph depth first. While it does, Rank counts the successors that are done.
func (g *Graph) sort() {
	g.Order = g.Order[:0]
	g.Blocks[0].Rank = 0
	for path := []int32{0}; len(path) > 0; {
		top := path[len(path)-1]
		b := &g.Blocks[top]
		if int(b.Rank) == len(b.Succs) {
			g.Order, path = append(g.Order, top), path[:len(path)-1]
			continue
		}
		next := b.Succs[b.Rank]
		if b.Rank++; g.Blocks[next].Rank == Unreachable {
			g.Blocks[next].Rank, path = 0, append(path, next)
		}
	}
	slices.Reverse(g.Order)
	for rank, block := range g.Order {
		g.Blocks[block].Rank = int32(rank)
	}
}
