package gen

import "slices"

func (g *generator) control(choice, depth int) *stmt {
	switch {
	case choice < 2:
		s := &stmt{kind: branch, args: []*expr{g.expr(intType(1), 2)}}
		if g.oneIn(2) {
			s.args[0] = g.condition()
		}
		g.addBodies(s, depth, 1, 0)
		return s
	case choice > 2:
		return g.loop(depth)
	case g.oneIn(3):
		return g.lookup()
	}
	t := g.intLike(intType(32))
	s := &stmt{kind: cases, args: []*expr{g.binary(opAnd, g.expr(t, 1), g.literal(t, oneOf(g, 7, 3, -1, 15)))}}
	for range 1 + g.choose(5) {
		if key := small(g.choose(9) - 1).cut(t.bits); !slices.Contains(s.keys, key) {
			s.keys = append(s.keys, key)
			g.addBodies(s, depth, 0)
		}
	}
	g.addBodies(s, depth, 0)
	return s
}

// addBodies gives s a body for each least length.
func (g *generator) addBodies(s *stmt, depth int, least ...int) {
	for _, n := range least {
		var body []*stmt
		if g.asked != nil && g.oneIn(2) {
			answer := g.askAgain()
			body = append(body, &stmt{kind: assign, target: g.target(answer.typ), args: []*expr{answer}})
			if g.f == g.kernel {
				body = append(body, g.observe(answer)...)
			}
		}
		asked := g.asked
		s.bodies = append(s.bodies, append(body, g.statements(n+g.choose(2), depth)...))
		g.asked = asked
	}
}

// condition compares integers that are often equal or nearly so, and notes the question.
func (g *generator) condition() *expr {
	t := g.intLike(intType(32))
	near := func() *expr {
		return g.binary(oneOf(g, opAShr, opLShr), g.variable(g.target(t)), g.literal(t, max(0, t.bits-2)))
	}
	x := oneOf(g, near(), g.leaf(t))
	g.asked = g.compare(g.anyPredicate(t), x, oneOf(g, near(), g.literal(t, g.choose(5)-2), g.leaf(t)))
	return g.asked
}

// askAgain returns a question that a compiler may think it can answer from the last condition.
func (g *generator) askAgain() *expr {
	x, y := g.asked.args[0], g.asked.args[1]
	if g.oneIn(2) {
		y = g.binary(opAdd, y, g.literal(y.typ, oneOf(g, 1, -1)))
	}
	if g.oneIn(4) {
		x, y = y, x
	}
	return g.compare(g.anyPredicate(x.typ), x, y)
}

func (g *generator) loop(depth int) *stmt {
	word := intType(32)
	s := &stmt{kind: loop, variant: g.oneIn(2), args: []*expr{oneOf(g, g.expr(word, 1), g.literal(word, maxTrips-g.choose(maxTrips)))}}
	s.target = g.declare(variable{typ: intType(oneOf(g, 32, 32, 64, 8)), counter: true})
	if s.variant && g.Dialect != Go && g.oneIn(3) {
		s.args = append(s.args, g.expr(intType(1), 1))
	}
	g.loops = append(g.loops, s)
	g.addBodies(s, depth, 1, 0)
	g.loops = g.loops[:len(g.loops)-1]
	return s
}

// induction returns a loop that a variable of any step may also end, by coming
// to a bound. That is often near where the variable wraps round.
func (g *generator) induction(depth int) []*stmt {
	t, step := g.intLike(intType(32)), oneOf(g, 1, -1, 1, 2, -2, 3, 4)
	bound := g.constant(t)
	if g.oneIn(2) {
		bound = g.binary(opXor, bound, g.binary(opAnd, g.leaf(t), g.literal(t, 3)))
	}
	end := g.define(bound)
	first := g.define(g.binary(opSub, oneOf(g, g.variable(end.target), bound), g.literal(t, step*g.choose(4)+g.choose(2))))
	g.f.variables[first.target].counter, g.f.variables[end.target].counter = true, true
	x := g.variable(first.target)
	g.asked = g.compare(g.anyPredicate(t), x, g.variable(end.target))
	advance, test := &stmt{kind: assign, target: first.target, args: []*expr{g.binary(opAdd, x, g.literal(t, step))}}, g.asked
	s := g.loop(depth)
	exit := &stmt{kind: leave, loop: s, args: []*expr{test}}
	if s.args[0] = g.literal(intType(32), maxTrips); g.oneIn(2) {
		s.bodies[0], s.bodies[1] = slices.Insert(s.bodies[0], 0, exit), append(s.bodies[1], advance)
	} else {
		s.bodies[1] = append(s.bodies[1], advance, exit)
	}
	after := g.askAgain()
	return []*stmt{end, first, s, g.define(after), g.define(g.resize(x, intType(64)))}
}

// lookup returns a switch with enough cases for a jump table.
func (g *generator) lookup() *stmt {
	t, result := g.intLike(intType(32)), g.anyType()
	first, target := g.edgeInteger(t.bits).sub(small(g.choose(4))), g.target(result)
	key := g.binary(opAdd, g.binary(opAnd, g.expr(t, 1), g.literal(t, 15)), &expr{op: opConst, typ: t, bits: value{first.cut(t.bits)}})
	s := &stmt{kind: cases, args: []*expr{key}, target: target}
	arm := func() {
		if s.bodies = append(s.bodies, nil); !g.oneIn(4) {
			s.bodies[len(s.bodies)-1] = []*stmt{{kind: assign, target: target, args: []*expr{g.leaf(result)}}}
		}
	}
	for i := range 12 {
		if k := first.add(small(i + 1)).cut(t.bits); !slices.Contains(s.keys, k) && !g.oneIn(4) {
			s.keys = append(s.keys, k)
			arm()
		}
	}
	arm()
	g.operations += 8
	return s
}

func (g *generator) jump() *stmt {
	s := &stmt{kind: giveBack, args: []*expr{g.expr(intType(1), 2)}}
	switch {
	case len(g.loops) > 0 && (g.f == g.kernel || !g.oneIn(3)):
		s.kind, s.loop = oneOf(g, leave, resume), oneOf(g, g.loops...)
	case g.f != g.kernel:
		s.args = append(s.args, g.expr(g.f.result.typ, 1))
	}
	return s
}

// swap exchanges two variables. In a loop, it makes phis that read each other.
func (g *generator) swap() []*stmt {
	t := g.anyType()
	x, y := g.target(t), g.target(t)
	saved := g.define(g.variable(x))
	return []*stmt{saved, {kind: assign, target: x, args: []*expr{g.variable(y)}}, {kind: assign, target: y, args: []*expr{g.variable(saved.target)}}}
}
