package flow

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
)

// gatherer lists the registers that each instruction reads and writes, and finds
// those that need phis. Most of what a compiler writes needs none: it is written
// once, above all its reads, or used within one block.
type gatherer struct {
	*SSA
	dominators *Tree
	block      int32 // None while it cannot be reached
}

func (s *SSA) gather(dominators *Tree, hidden []Hidden) {
	f := s.graph.Function
	count := int32(len(f.Registers))
	for _, state := range hidden {
		count = max(count, state.Read+1, state.Written+1)
	}
	s.registers = reuse.Filled(s.registers, int(count), register{first: None, blocks: None, killed: None})
	for _, param := range f.Params {
		for _, r := range param.Registers {
			s.registers[r].current, s.registers[r].writes = Incoming, 1
		}
	}
	s.refs, s.spans, s.links = slices.Grow(s.refs[:0], 3*len(f.Code)), reuse.Resized(s.spans, len(f.Code)+1), s.links[:0]
	g := gatherer{SSA: s, dominators: dominators}
	for _, g.block = range dominators.Order {
		g.instrsOf(g.block, hidden)
	}
	g.block = None
	for block, rank := range dominators.Rank {
		if rank == None {
			g.instrsOf(int32(block), hidden)
		}
	}
}

func (g *gatherer) instrsOf(block int32, hidden []Hidden) {
	f := g.graph.Function
	for i, end := g.graph.Blocks[block].Start, g.graph.end(block); i < end; i++ {
		at, guard := &g.spans[i], int32(verify.NoGuard)
		at.reads, g.work = int32(len(g.refs)), g.work[:0]
		if int(i) < len(f.Code) {
			if guard = f.Code[i].Guard; guard != verify.NoGuard {
				g.read(guard)
			}
			g.operands(f.Code[i].Operands)
		} else {
			g.results()
		}
		if hidden != nil && hidden[i].Read != None {
			g.read(hidden[i].Read)
		}
		if hidden != nil && hidden[i].Written != None {
			g.work = append(g.work, hidden[i].Written)
		}
		at.writes = int32(len(g.refs))
		for _, r := range g.work {
			g.write(r, guard != verify.NoGuard)
		}
		at.end = int32(len(g.refs))
	}
}

func (g *gatherer) results() {
	for _, result := range g.graph.Function.Results {
		for _, r := range result.Registers {
			g.read(r)
		}
	}
}

// operands takes the reads, and leaves the writes in work.
func (g *gatherer) operands(list []verify.Operand) {
	for i := range list {
		o := &list[i]
		if o.Kind != verify.Reg {
			if o.Elems != nil && o.Kind != verify.BranchTable && o.Kind != verify.CallTable {
				g.operands(o.Elems)
			}
			continue
		}
		if o.Is(verify.Read) {
			g.read(o.Index)
		}
		if o.Is(verify.Written) {
			g.work = append(g.work, o.Index)
		}
	}
}

func (g *gatherer) read(index int32) {
	g.refs = append(g.refs, Ref{Register: index})
	g.use(&g.registers[index])
}

func (g *gatherer) use(r *register) {
	if r.killed != g.block && g.block != None {
		r.crosses = true
		r.exposed = r.exposed || r.first == None || !g.dominators.Dominates(r.first, g.block)
	}
}

func (g *gatherer) write(index int32, guarded bool) {
	if g.refs = append(g.refs, Ref{Register: index}); g.block == None {
		return
	}
	r := &g.registers[index]
	if guarded {
		g.use(r)
	}
	if r.first == None {
		r.first = g.block
	} else if r.killed != g.block {
		g.push(&r.blocks, g.block)
	}
	r.writes, r.killed = r.writes+1, g.block
}
