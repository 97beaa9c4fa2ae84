package gen

import "slices"

func (g *generator) region(n int) *expr {
	return &expr{op: opRegion, typ: pointerType, n: n, variant: g.Dialect != Basic && g.oneIn(2)}
}

// anyRegion returns one that the thread may write to.
func (g *generator) anyRegion() *expr {
	if g.tidy {
		return g.region(g.choose(otherLocalRegion))
	}
	return g.region(g.choose(inputRegion))
}

func (g *generator) writable() *expr { return g.expr(pointerType, 1) }

// readable returns a pointer to load from.
func (g *generator) readable() *expr {
	if !g.oneIn(3) {
		return g.writable()
	}
	if g.f != g.kernel {
		return g.region(oneOf(g, constantRegion, tableRegion))
	}
	return g.region(oneOf(g, inputRegion, constantRegion, tableRegion))
}

func (g *generator) index() *expr {
	if g.oneIn(2) {
		return g.expr(intType(32), 1)
	}
	return g.plainIndex()
}

// plainIndex is a constant, or the counter of a loop.
func (g *generator) plainIndex() *expr {
	if len(g.loops) > 0 && !g.oneIn(3) {
		counter := oneOf(g, g.loops...).target
		return g.resize(g.variable(counter), intType(32))
	}
	return g.literal(intType(32), g.choose(16))
}

// offset is often aligned, so that copies can be wide.
func (g *generator) offset() *expr {
	if g.oneIn(2) {
		return g.index()
	}
	return g.literal(intType(32), 4*g.choose(4))
}

// place returns a pointer and an index. They are often the last ones again, so
// that a compiler has something to remember, and something to forget.
func (g *generator) place(pointer func() *expr) (p, index *expr) {
	switch {
	case g.visited[0] != nil && g.oneIn(3):
		return g.visited[0], oneOf(g, g.visited[1], g.visited[1], g.plainIndex())
	case g.tidy && g.f == g.kernel && g.oneIn(2):
		return g.region(otherLocalRegion), g.plainIndex()
	}
	if p, index = pointer(), g.index(); extent(p) == regionSize && p.weight()+index.weight() < 8 {
		g.visited = [2]*expr{p, index}
	}
	return p, index
}

// order returns one of the given orderings, at any scope: only one thread is concerned.
func (g *generator) order(orderings ...string) string {
	if g.Dialect != Full {
		return "monotonic"
	}
	return oneOf(g, "", `syncscope("block") `, `syncscope("device") `, `syncscope("singlethread") `) + oneOf(g, orderings...)
}

// anyAccess returns a way to load or store t through p. Synchronising is the ordering that suits it.
func (g *generator) anyAccess(p *expr, t typ, synchronising string) access {
	switch mode := accessMode(g.choose(12)); {
	case g.Dialect == Go:
	case g.Dialect == Basic && (mode == viaInteger || mode == volatile && t.lanes > 0): // these need generic addresses
	case mode <= viaInteger:
		return access{mode: mode}
	case mode == viaInteger+1 && g.Dialect == Full && p.op == opRegion && p.n <= sharedRegion && t.fitsRegister():
		return access{order: g.order("monotonic", synchronising, "seq_cst")}
	}
	return access{}
}

func (g *generator) load(t typ) *expr {
	p, index := g.place(g.readable)
	e := g.node(opLoad, t, p, index)
	e.access = g.anyAccess(p, t, "acquire")
	return e
}

func (g *generator) store() *stmt {
	p, index := g.place(g.writable)
	x := g.expr(g.memoryType(), 2)
	return &stmt{kind: store, args: []*expr{p, index, x}, access: g.anyAccess(p, x.typ, "release")}
}

// write returns any statement that changes memory.
func (g *generator) write() *stmt {
	switch choice, inKernel := g.choose(10), g.f == g.kernel; {
	case choice == 9 && inKernel:
		return &stmt{kind: tallyUp, n: g.choose(tallies), args: []*expr{g.expr(intType(32), 2)}}
	case choice == 8 && inKernel:
		return g.atomic()
	case choice == 7 && g.Dialect != Go:
		length := g.index()
		if g.Dialect == Portable { // llc 22 drops a memmove of unknown length between two spaces
			length = g.literal(intType(32), g.choose(16))
		}
		return &stmt{kind: move, variant: g.oneIn(2), args: []*expr{g.writable(), g.offset(), g.readable(), g.offset(), length}}
	case choice == 6 && g.Dialect != Go:
		return &stmt{kind: fill, args: []*expr{g.writable(), g.offset(), g.expr(intType(8), 0), g.index()}}
	}
	return g.store()
}

func (g *generator) atomic() *stmt {
	t, names := intType(oneOf(g, 32, 32, 64, 16, 8)), len(atomicNames)
	switch g.Dialect {
	case Go:
		t, names = intType(32), slices.Index(atomicNames[:], "umax")+1
	case Basic:
		t = intType(32)
	}
	p, index := g.region(oneOf(g, globalRegion, sharedRegion)), g.index()
	current := &expr{op: opLoad, typ: t, args: []*expr{p, index}}
	s := &stmt{kind: atomic, n: g.choose(names), args: []*expr{p, index, g.expr(t, 1), oneOf(g, current, g.leaf(t))}, target: g.target(t)}
	s.order = g.order("monotonic", "acquire", "release", "acq_rel", "seq_cst")
	return s
}

// burst loads or stores neighbouring elements, with now and then an access
// between them that may keep a compiler from joining them.
func (g *generator) burst() (body []*stmt) {
	p, t, first, stores := g.writable(), g.memoryType(), g.choose(8), g.oneIn(2)
	element := func(p *expr, n int, stores bool) {
		g.operations += 2
		index := g.literal(intType(32), n)
		if stores {
			body = append(body, &stmt{kind: store, args: []*expr{p, index, g.leaf(t)}})
		} else {
			body = append(body, g.define(&expr{op: opLoad, typ: t, args: []*expr{p, index}}))
		}
	}
	for i := range oneOf(g, 2, 4, 3) {
		if element(p, first^i, stores); g.oneIn(3) {
			element(oneOf(g, p, p, g.writable()), first^g.choose(4), !stores || g.oneIn(3))
		}
	}
	return body
}

// reread loads an element before and after a write that may change it, or part of it.
func (g *generator) reread() []*stmt {
	write := g.write()
	if write.kind == tallyUp {
		return []*stmt{write}
	}
	t, index := g.memoryType(), g.literal(intType(32), g.choose(8))
	if write.kind == atomic {
		t = oneOf(g, write.args[2].typ, t)
	}
	if write.kind == atomic || write.kind == store {
		write.args[1] = oneOf(g, index, g.literal(intType(32), g.choose(8)))
	}
	load := &expr{op: opLoad, typ: t, args: []*expr{oneOf(g, write.args[0], write.args[0], g.writable()), index}}
	g.operations += 4
	return []*stmt{g.define(load), write, g.define(load)}
}
