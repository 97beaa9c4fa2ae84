package gen

import (
	"context"
	"slices"
)

// Shrink makes p as small as it can while stillFails holds and ctx lasts. Every program that
// it tries is as well defined as the first, and has its own expected output.
func (p *Program) Shrink(ctx context.Context, stillFails func(*Program) bool) {
	s := shrinker{Program: p, ctx: ctx, stillFails: stillFails, progress: true}
	s.separate()
	replace(&s, &p.Grid, 1)
	for s.progress {
		s.progress = false
		for _, f := range p.functions() {
			s.body(&f.body)
		}
		p.expressions(s.expression)
	}
	for _, f := range p.functions() {
		for i := range f.variables {
			if f.variables[i].inMemory {
				replace(&s, &f.variables[i].inMemory, false)
			}
		}
	}
	p.forget()
}

type shrinker struct {
	*Program
	ctx        context.Context
	stillFails func(*Program) bool
	progress   bool
}

// separate gives each use of an expression its own copy, so that one can shrink without the others.
func (s *shrinker) separate() {
	s.expressions(func(place **expr) {
		*place = new(**place)
		(*place).args = slices.Clone((*place).args)
	})
}

// replace keeps a change if the program still fails with it.
func replace[T any](s *shrinker, place *T, smaller T) bool {
	if s.ctx.Err() != nil {
		return false
	}
	old := *place
	*place = smaller
	if s.forget(); s.stillFails(s.Program) {
		s.progress = true
		return true
	}
	*place = old
	return false
}

func (s *shrinker) body(body *[]*stmt) {
	for size := (len(*body) + 1) / 2; size > 0; size /= 2 {
		for end := len(*body); end > 0; end -= size {
			replace(s, body, slices.Concat((*body)[:max(0, end-size)], (*body)[end:]))
		}
	}
	for i := len(*body) - 1; i >= 0; i-- {
		st := (*body)[i]
		unwrapped := !st.isJumpedTo() && slices.ContainsFunc(st.bodies, func(inner []*stmt) bool {
			return replace(s, body, slices.Concat((*body)[:i], inner, (*body)[i+1:]))
		})
		for j := 0; j < len(st.bodies) && !unwrapped; j++ {
			s.body(&st.bodies[j])
		}
	}
}

func (s *shrinker) expression(place **expr) {
	e := *place
	if len(e.args) == 0 && (e.op != opVar || e.typ == pointerType) {
		return
	}
	if e.typ != pointerType && replace(s, place, &expr{op: opConst, typ: e.typ}) {
		return
	}
	for _, arg := range e.args {
		if arg.typ == e.typ && replace(s, place, arg) {
			return
		}
	}
	if e.asm {
		replace(s, &e.asm, false)
	}
	if e.access != (access{}) {
		replace(s, &e.access, access{})
	}
	if e.variant {
		replace(s, &e.variant, false)
	}
}
