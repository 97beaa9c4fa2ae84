package lower

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// liveness knows enough to tell when a phi's register may be overwritten.
//
// Blocks come after their dominators, so a phi is never live on an edge that
// leads forward to its block. On an edge that leads back, it is dead if all its
// uses come earlier and no loop within its own leads back to them.
type liveness struct {
	order   []int32 // of each block, by ID
	span    []int32 // by block order: the latest block that an edge from here or later leads back to
	place   []int32 // of each value in the whole function, by ID
	lastUse []int32 // by value ID
}

func (l *liveness) compute(f *ssa.Func) {
	l.order, l.span = make([]int32, f.NumBlocks()), make([]int32, len(f.Blocks))
	for i, b := range f.Blocks {
		l.order[b.ID] = int32(i)
	}
	if len(f.Blocks) == 1 {
		return
	}
	type loop struct{ first, last int32 }
	var open []loop
	for i, b := range f.Blocks {
		for _, pred := range b.Preds {
			open = append(open, loop{int32(i), l.order[pred.ID]})
		}
		for len(open) > 0 && open[len(open)-1].last < int32(i) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			l.span[i] = open[len(open)-1].first
		}
	}

	l.place, l.lastUse = make([]int32, f.NumValues()), make([]int32, f.NumValues())
	place := int32(0)
	for v := range f.Values() {
		place += 2 // the moves of a block's edges come at the odd place before its terminator
		l.place[v.ID] = place
	}
	for v := range f.Values() {
		for i, arg := range v.Args {
			at := l.place[v.ID]
			if v.Op == ssa.Phi {
				// A use on an edge other than that back to arg's block may come in a detour, after the branch.
				if at = l.place[v.Block.Preds[i].Terminator().ID]; arg.Block == v.Block {
					at--
				}
			}
			l.lastUse[arg.ID] = max(l.lastUse[arg.ID], at)
		}
	}
}

func (l *liveness) isForward(from, to *ssa.Block) bool { return l.order[from.ID] < l.order[to.ID] }

// deadAfter reports whether nothing reads phi after the given place in b, before its block is entered again.
func (l *liveness) deadAfter(phi *ssa.Value, b *ssa.Block, place int32) bool {
	return l.lastUse[phi.ID] <= place && l.span[l.order[b.ID]] <= l.order[phi.Block.ID]
}

func (l *liveness) backEdges(b *ssa.Block) (count int) {
	for _, pred := range b.Preds {
		if !l.isForward(pred, b) {
			count++
		}
	}
	return count
}

// coalesce gives each phi a register, and has its arguments computed straight into it where that is safe.
func (l *funcLowerer) coalesce() {
	l.compute(l.f)
	for _, b := range l.f.Blocks {
		phis := b.Phis()
		if len(phis) == 0 {
			continue
		}
		oneBackEdge := l.backEdges(b) == 1
		for _, phi := range phis {
			home := l.result(phi)
			for i, arg := range phi.Args {
				pred := b.Preds[i]
				if arg.Block != pred || l.operands[arg.ID] != nil || !writesLast(arg) {
					continue
				}
				if l.isForward(pred, b) && l.uses[arg.ID] == 1 ||
					!l.isForward(pred, b) && oneBackEdge && l.deadAfter(phi, pred, l.place[arg.ID]) && l.dominatedBy(arg, phi) {
					l.operands[arg.ID] = home
				}
			}
		}
	}
}

// writesLast reports whether v is computed into a register, at its own place, after all its arguments are read.
func writesLast(v *ssa.Value) bool {
	return v.Op != ssa.Phi && v.Op != ssa.Extract && v.Op != ssa.Arg && v.Op != ssa.Alloca && v.Op != ssa.ParamAddr
}

// dominatedBy reports whether phi's block dominates arg, which fails only in a loop with several entries.
func (l *funcLowerer) dominatedBy(arg, phi *ssa.Value) bool {
	if l.dom == nil {
		dom := l.f.Dominators()
		l.dom = &dom
	}
	return l.dom.Dominates(phi.Block, arg.Block)
}

// move copies a value to the register of a phi.
type move struct {
	phi, from *ssa.Value
	source    ast.Expr // the register of from, or nil if it is a constant or an address
}

func (l *funcLowerer) edgeMoves(from, to *ssa.Block) []move {
	phis := to.Phis()
	if len(phis) == 0 {
		return nil
	}
	var moves []move
	index := to.PredIndex(from)
	for _, phi := range phis {
		m := move{phi: phi, from: phi.Args[index]}
		if l.inRegister(m.from) {
			m.source = l.result(m.from)
		}
		if m.source != l.operands[phi.ID] {
			moves = append(moves, m)
		}
	}
	return moves
}

// mayMoveEarly reports whether the moves of an edge may come before the branch that chooses it.
func (l *funcLowerer) mayMoveEarly(from, to *ssa.Block) bool {
	if l.isForward(from, to) {
		return true
	}
	place := l.place[from.Terminator().ID] - 1
	return l.backEdges(to) == 1 && !slices.ContainsFunc(l.edgeMoves(from, to), func(m move) bool { return !l.deadAfter(m.phi, from, place) })
}

// parallelCopy makes moves as if all at once.
func (l *funcLowerer) parallelCopy(moves []move) {
	if len(moves) > 1 {
		// A register that an earlier move overwrites is saved before any move is made.
		written := make(map[ast.Expr]bool, len(moves))
		for i, m := range moves {
			if written[m.source] {
				saved := l.newRegister(m.phi.Type)
				l.emit(l.moveOf(m.phi.Type), saved, m.source)
				moves[i].source = saved
			}
			written[l.operands[m.phi.ID]] = true
		}
	}
	for _, m := range moves {
		if m.source == nil {
			l.materialize(l.result(m.phi), m.from)
		} else {
			l.emit(l.moveOf(m.phi.Type), l.result(m.phi), m.source)
		}
	}
}
