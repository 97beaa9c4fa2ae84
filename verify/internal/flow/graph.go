// Package flow analyses the control and data flow of a verified function: its
// basic blocks, dominators, loops, live registers and static single assignment form.
//
// Graph, Tree, Loops and SSA have Build methods that reuse their memory, so one value
// can serve all the functions of a module.
package flow

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
)

// None stands for no block, instruction, register or value.
const None = -1

// Graph is the control-flow graph of a function. The first and the last block
// are empty: Entry leads to the code, and all that returns, exits or traps leads
// to Exit.
type Graph struct {
	Function *verify.Function
	Blocks   []Block // in the order of the code
	BlockOf  []int32 // for each instruction, and for the end of the code

	program *verify.Program
	edges   []int32
}

// Block is the instructions from Start up to End.
type Block struct {
	Start, End int32

	// After a guarded jump, the last of Succs is where the code goes on if the guard fails.
	Succs, Preds []int32
}

// Entry is the index of the first block.
const Entry = 0

// Exit returns the index of the last block.
func (g *Graph) Exit() int32 { return int32(len(g.Blocks) - 1) }

// Last returns the last instruction of a block, or nil if it is empty.
func (g *Graph) Last(block int32) *verify.Instr {
	if b := &g.Blocks[block]; b.Start < b.End {
		return &g.Function.Code[b.End-1]
	}
	return nil
}

// Halts reports whether a thread that executes in runs no further.
func (g *Graph) Halts(in *verify.Instr) bool {
	if in.Opcode != "call" {
		return in.Opcode == "exit" || in.Opcode == "trap"
	}
	_, callee, _ := in.Call()
	if callee.Kind != verify.Func {
		return false
	}
	f := g.program.Functions[callee.Index]
	_, declared := f.Directives[".noreturn"]
	return declared || f.Name == "__assertfail"
}

// labels returns where a branch can go, and nil for any other instruction.
func labels(in *verify.Instr) []verify.Operand {
	switch in.Opcode {
	case "bra":
		return in.Operands
	case "brx":
		return in.Operands[1].Elems
	}
	return nil
}

// Build makes g the graph of f, a function of p that has no errors.
func (g *Graph) Build(p *verify.Program, f *verify.Function) {
	g.program, g.Function = p, f
	g.split()
	edges := slices.Grow(g.edges[:0], 5*len(g.Blocks)) // two edges each way, and a count
	for i := range g.Blocks {
		start := len(edges)
		edges = g.appendSuccessors(edges, int32(i))
		g.Blocks[i].Succs = edges[start:len(edges):len(edges)]
	}
	g.addPredecessors(edges)
}

// BuildPruned makes g a copy of whole that has only the edges to keep.
func (g *Graph) BuildPruned(whole *Graph, keep func(from, to int32) bool) {
	g.program, g.Function = whole.program, whole.Function
	g.Blocks, g.BlockOf = append(g.Blocks[:0], whole.Blocks...), append(g.BlockOf[:0], whole.BlockOf...)
	edges := g.edges[:0]
	for from := range g.Blocks {
		start := len(edges)
		for _, to := range whole.Blocks[from].Succs {
			if keep(int32(from), to) {
				edges = append(edges, to)
			}
		}
		g.Blocks[from].Succs = edges[start:len(edges):len(edges)]
	}
	g.addPredecessors(edges)
}

// addPredecessors cuts each list to its length from what follows the successors in edges.
func (g *Graph) addPredecessors(edges []int32) {
	start := len(edges)
	edges = slices.Grow(edges, start+len(g.Blocks))
	counts := edges[2*start : 2*start+len(g.Blocks)]
	clear(counts)
	for _, to := range edges {
		counts[to]++
	}
	for i, count := range counts {
		g.Blocks[i].Preds = edges[start : start : start+int(count)]
		start += int(count)
	}
	for from := range g.Blocks {
		for _, to := range g.Blocks[from].Succs {
			g.Blocks[to].Preds = append(g.Blocks[to].Preds, int32(from))
		}
	}
	g.edges = edges
}

func (g *Graph) split() {
	code := g.Function.Code
	const leader = 1
	g.BlockOf = reuse.Filled(g.BlockOf, len(code)+1, 0)
	g.BlockOf[0], g.BlockOf[len(code)] = leader, leader
	for i := range code {
		in := &code[i]
		targets := labels(in)
		for j := range targets {
			g.BlockOf[targets[j].Index] = leader
		}
		if targets != nil || in.Opcode == "ret" || g.Halts(in) {
			g.BlockOf[i+1] = leader
		}
	}
	leaders := int32(0)
	for _, mark := range g.BlockOf {
		leaders += mark
	}
	g.Blocks = append(reuse.Resized(g.Blocks, 1+int(leaders))[:0], Block{})
	for i, mark := range g.BlockOf {
		if mark == leader {
			g.Blocks[len(g.Blocks)-1].End = int32(i)
			g.Blocks = append(g.Blocks, Block{Start: int32(i), End: int32(i)})
		}
		g.BlockOf[i] = int32(len(g.Blocks) - 1)
	}
}

func (g *Graph) appendSuccessors(edges []int32, block int32) []int32 {
	in := g.Last(block)
	switch {
	case block == g.Exit():
		return edges
	case in == nil:
		return append(edges, block+1)
	}
	start := len(edges)
	for _, target := range labels(in) {
		edges = append(edges, g.BlockOf[target.Index])
	}
	if in.Opcode == "ret" || g.Halts(in) {
		edges = append(edges, g.Exit())
	}
	slices.Sort(edges[start:])
	edges = edges[:start+len(slices.Compact(edges[start:]))]
	if len(edges) == start || in.Guard != verify.NoGuard && !slices.Contains(edges[start:], block+1) {
		edges = append(edges, block+1)
	}
	return edges
}
