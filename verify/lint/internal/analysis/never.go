package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
)

// reach says whether threads can come to a block.
type reach uint8

const (
	mayBeReached reach = iota + 1
	neverReached
)

// Never reports whether a condition made of constants keeps every thread from an instruction.
func (f *Func) Never(instr int32) bool {
	if passes, known := f.fixedGuard(instr); known && !passes {
		return true
	}
	if f.first(reachReady) {
		f.reaches = reuse.Zeroed(f.reaches, len(f.Graph.Blocks))
	}
	start := f.Graph.BlockOf[instr]
	top := start
	for f.reaches[top] == 0 {
		switch parent := f.Dominators.Parent[top]; {
		case parent == None:
			f.reaches[top] = mayBeReached
		case f.keepsOff(parent, top):
			f.reaches[top] = neverReached
		default:
			top = parent
		}
	}
	for block := start; block != top; block = f.Dominators.Parent[block] {
		f.reaches[block] = f.reaches[top]
	}
	return f.reaches[top] == neverReached
}

// keepsOff reports whether the only way into a block is one that its parent never takes.
func (f *Func) keepsOff(parent, block int32) bool {
	b := &f.Graph.Blocks[parent]
	isOtherWay := func(pred int32) bool { return pred != parent && !f.Dominators.Dominates(block, pred) }
	if len(b.Succs) != 2 || slices.ContainsFunc(f.Graph.Blocks[block].Preds, isOtherWay) || f.Code[b.End-1].Opcode == "brx" {
		return false
	}
	taken, known := f.fixedGuard(b.End - 1)
	return known && taken == (block == b.Succs[1])
}

// fixedGuard reports whether an instruction's guard passes, if that follows from constants alone.
func (f *Func) fixedGuard(instr int32) (passes, known bool) {
	formula := f.Formula(f.Guard(instr))
	if formula == nil || formula.FirstBlockOnly || slices.ContainsFunc(formula.steps, func(s step) bool { return s.special }) {
		return false, false
	}
	return (formula.At(0)&1 != 0) != f.Code[instr].Negated, true
}
