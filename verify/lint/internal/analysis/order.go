package analysis

import (
	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// Dominates reports whether every path to the instruction b passes a.
func (f *Func) Dominates(a, b int32) bool {
	if from, to := f.Graph.BlockOf[a], f.Graph.BlockOf[b]; from != to {
		return f.Dominators.Dominates(from, to)
	}
	return a < b
}

// Precedes reports whether the instruction b can follow a within one trip of any
// loop. It may miss that where both are under conditions of their own.
func (f *Func) Precedes(a, b int32) bool {
	from, to := f.Graph.BlockOf[a], f.Graph.BlockOf[b]
	if from == to || f.Dominators.Rank[from] > f.Dominators.Rank[to] {
		return from == to && a < b
	}
	const maxJoins = 8
	for n := 0; n < maxJoins && from != None; n, from = n+1, f.Join(from) {
		if f.Dominators.Dominates(from, to) && (n == 0 || f.Dominators.Rank[from] > f.Dominators.Rank[f.Graph.BlockOf[a]]) {
			return true
		}
	}
	return false
}

// Reaches is Precedes, or else true for two instructions of one loop.
func (f *Func) Reaches(a, b int32) bool {
	loop := f.Loops().Header[f.Graph.BlockOf[a]]
	return loop != None && f.loops.Contains(loop, f.Graph.BlockOf[b]) || f.Precedes(a, b)
}

// Exclusive reports whether two instructions have opposite guards.
func (f *Func) Exclusive(a, b int32) bool {
	return f.Guard(a) != None && f.Guard(a) == f.Guard(b) && f.Code[a].Negated != f.Code[b].Negated
}

// BarrierBetween reports whether a barrier, if only of the warp, lies on the way from a to b.
func (f *Func) BarrierBetween(a, b int32) bool {
	const maxInstrs = 1 << 8
	for i := a + 1; i < min(b, a+maxInstrs) && f.Traits&(Synchronizes|Masked) != 0; i++ {
		if f.Ops[i].Is(Synchronizes|Masked) && f.Ops[i].Is(acts) && f.Dominators.Rank[f.Graph.BlockOf[i]] != None && f.Dominates(i, b) {
			return true
		}
	}
	return false
}

// Invariant reports whether a sum is the same on every trip of the loop around an instruction.
func (f *Func) Invariant(s *Sum, instr int32) bool {
	loop := f.Loops().Header[f.Graph.BlockOf[instr]]
	for _, t := range s.terms[:s.count] {
		if t.name.kind == verify.Reg && loop != None && f.loops.Contains(loop, f.SSA.Values[t.name.index].Block) {
			return false
		}
	}
	return true
}

// FirstWrite returns an instruction that writes a register, or None.
func (f *Func) FirstWrite(register int32) int32 {
	if f.first(writesReady) {
		f.firstWrites = reuse.Filled(f.firstWrites, len(f.Registers)+1, None)
		for _, v := range f.SSA.Values[flow.Incoming+1:] {
			if f.firstWrites[v.Register] == None {
				f.firstWrites[v.Register] = v.Instr
			}
		}
	}
	return f.firstWrites[register]
}

// ComesIf reports whether a thread at the instruction a surely executes b, if a
// predicate has the given truth. It looks no further than the end of the block of a.
func (f *Func) ComesIf(a, b, predicate int32, truth bool) bool {
	passes := func(instr int32) bool { return f.Guard(instr) == predicate && f.Code[instr].Negated != truth }
	from, to := f.Graph.BlockOf[a], f.Graph.BlockOf[b]
	if f.Guard(b) != None && !passes(b) {
		return false
	}
	if from == to {
		return a < b
	}
	last := f.Graph.Blocks[from].End - 1
	if f.Code[last].Opcode != "bra" || f.Guard(last) != predicate {
		return false
	}
	if passes(last) {
		return to == f.Graph.BlockOf[f.Code[last].Operands[0].Index]
	}
	return to == from+1
}
