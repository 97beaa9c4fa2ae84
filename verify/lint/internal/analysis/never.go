package analysis

import "slices"

// Never reports whether a condition made of constants keeps every thread from an instruction.
func (f *Func) Never(instr int32) bool {
	const maxBlocks = 64
	if passes, known := f.fixedGuard(instr); known && !passes {
		return true
	}
	block := f.Graph.BlockOf[instr]
	for range maxBlocks {
		parent := f.Dominators.Parent[block]
		if parent == None {
			break
		}
		if b := &f.Graph.Blocks[parent]; len(b.Succs) == 2 && len(f.Graph.Blocks[block].Preds) == 1 {
			if taken, known := f.fixedGuard(b.End - 1); known && taken == (block == b.Succs[1]) {
				return true
			}
		}
		block = parent
	}
	return false
}

// fixedGuard reports whether an instruction's guard passes, if that follows from constants alone.
func (f *Func) fixedGuard(instr int32) (passes, known bool) {
	formula := f.Formula(f.Guard(instr))
	if formula == nil || formula.FirstBlockOnly || slices.ContainsFunc(formula.steps, func(s step) bool { return s.special }) {
		return false, false
	}
	return (formula.At(0)&1 != 0) != f.Code[instr].Negated, true
}
