package lower

import (
	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// move copies a register, or else a value that has none, to a register.
type move struct {
	to, from *ast.Ident
	value    *ssa.Value
}

func (l *funcLowerer) registerOf(w *web, t ssa.Type) *ast.Ident {
	if w = w.root(); w.register == nil {
		w.register = l.newRegister(t)
	}
	return w.register
}

// enterPhis copies the phis of b from their inboxes.
func (l *funcLowerer) enterPhis(b *ssa.Block) {
	l.moves = l.moves[:0]
	for _, phi := range b.Phis() {
		l.moves = append(l.moves, move{l.result(phi), l.registerOf(l.inboxes[phi.ID], phi.Type), phi})
	}
	l.parallelCopy()
}

// feedPhis fills the inboxes of the phis in all of b's successors.
func (l *funcLowerer) feedPhis(b *ssa.Block) {
	l.moves = l.moves[:0]
	for _, succ := range b.Succs {
		phis := succ.Phis()
		if len(phis) == 0 {
			continue
		}
		index := succ.PredIndex(b)
		for _, phi := range phis {
			m := move{to: l.registerOf(l.inboxes[phi.ID], phi.Type), value: phi.Args[index]}
			if inRegister(m.value) {
				m.from = l.result(m.value)
			}
			l.moves = append(l.moves, m)
		}
	}
	l.parallelCopy()
}

// parallelCopy makes l.moves as if all at once.
func (l *funcLowerer) parallelCopy() {
	if len(l.moves) > 1 {
		// A register that an earlier move overwrites is saved before any move is made.
		clear(l.written)
		for i, m := range l.moves {
			switch {
			case l.written[m.to]: // two phis share it, and so take one value
				l.moves[i].from = m.to
			case m.from != m.to && l.written[m.from]:
				l.moves[i].from = l.newRegister(m.value.Type)
				l.emit(l.moveOf(m.value.Type), l.moves[i].from, m.from)
				fallthrough
			case m.from != m.to:
				l.written[m.to] = true
			}
		}
	}
	for _, m := range l.moves {
		if m.from == nil {
			l.materialize(m.to, m.value)
		} else if m.from != m.to {
			l.emit(l.moveOf(m.value.Type), m.to, m.from)
		}
	}
}
