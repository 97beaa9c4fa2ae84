package gen

import "math"

func (g *generator) node(o op, t typ, args ...*expr) *expr {
	g.operations++
	e := &expr{op: o, typ: t, args: args, variant: g.oneIn(2)}
	g.recent = append(g.recent, e)
	return e
}

func (g *generator) numbered(n int, e *expr) *expr {
	e.n = n
	return e
}

func (g *generator) binary(o op, x, y *expr) *expr { return g.node(o, x.typ, x, y) }

func (g *generator) compare(predicate int, x, y *expr) *expr {
	o := opICmp
	if x.typ.isFloat() {
		o = opFCmp
	}
	return g.numbered(predicate, g.node(o, x.typ.with(scalar{integer, 1}), x, y))
}

func (g *generator) anyPredicate(t typ) int {
	if t.isFloat() {
		return g.choose(len(floatPredicates))
	}
	return g.choose(len(intPredicates))
}

// literal returns n in each lane of an integer type.
func (g *generator) literal(t typ, n int) *expr {
	e := &expr{op: opConst, typ: t}
	for i := range t.count() {
		e.bits[i] = small(n).cut(t.bits)
	}
	return e
}

func (g *generator) constant(t typ) *expr {
	e := &expr{op: opConst, typ: t}
	for i := range t.count() {
		if s := t.member(i); i > 0 && t.record == nil && !g.oneIn(3) {
			e.bits[i] = e.bits[0]
		} else if s.isFloat() {
			e.bits[i] = g.edgeFloat(s)
		} else {
			e.bits[i] = g.edgeInteger(s.bits).cut(s.bits)
		}
	}
	return e
}

func (g *generator) edgeInteger(width int) number {
	switch g.choose(8) {
	case 0:
		return small(oneOf(g, 0, 1, -1))
	case 1, 2:
		return small(g.choose(20) - 4)
	case 3:
		return small(1).shl(g.choose(width))
	case 4:
		return ones(1 + g.choose(width))
	case 5:
		return small(1).shl(min(width-1, oneOf(g, 127, 127, 7, 8, 15, 16, 31, 32))).add(small(g.choose(3) - 1))
	case 6:
		return small(-1).shl(g.choose(width))
	}
	return number{g.random.Uint64(), g.random.Uint64()}
}

func (g *generator) edgeFloat(s scalar) number {
	sign := oneOf(g, 0, 0, s.sign())
	switch g.choose(6) {
	case 0, 1:
		return number{lo: sign | s.encode(oneOf(g, 0, 1, 2, 0.5, 4, 3, 1.5, 2.5)).lo}
	case 2:
		return number{lo: sign | oneOf(g, 0, s.infinity(), s.infinity()-1, 1, 1<<s.fraction(), s.encode(math.NaN()).lo)}
	case 3:
		return number{lo: sign | (s.encode(math.Ldexp(1, oneOf(g, -1, 0, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64))).lo - uint64(g.choose(2)))}
	}
	return s.encode(g.random.NormFloat64() * 20)
}

// fresh returns a value that differs between threads, and that no compiler can know.
func (g *generator) fresh(t typ) *expr {
	if t.record != nil {
		return g.numbered(0, g.node(opInsert, t, g.constant(t), g.fresh(typ{scalar: t.member(0)})))
	}
	word := intType(32)
	index := g.binary(opAdd, &expr{op: opThread, typ: word}, g.literal(word, g.choose(64)))
	switch {
	case g.Dialect == Go && t.bits == 64:
		high := g.binary(opShl, g.resize(g.fresh(word), intType(64)), g.literal(intType(64), 32))
		return g.reinterpret(g.binary(opXor, high, g.resize(g.fresh(word), intType(64))), t)
	case g.Dialect == Go:
		return g.reinterpret(g.resize(g.node(opLoad, word, g.region(inputRegion), index), intType(t.bits)), t)
	case t.bits%8 != 0:
		return g.resize(g.node(opLoad, t.with(scalar{integer, min(32, 128/t.count()) &^ 7}), g.region(inputRegion), index), t)
	}
	return g.node(opLoad, t, g.region(inputRegion), index)
}

func (g *generator) reinterpret(e *expr, t typ) *expr {
	if e.typ == t {
		return e
	}
	return g.node(opBitcast, t, e)
}

func (g *generator) resize(e *expr, t typ) *expr {
	switch {
	case e.typ.bits > t.bits:
		return g.node(opTrunc, t, e)
	case e.typ.bits < t.bits:
		return g.node(oneOf(g, opZExt, opSExt), t, e)
	}
	return e
}

func (g *generator) leaf(t typ) *expr {
	choice := g.choose(12)
	switch {
	case t == pointerType && g.f == g.kernel && (choice > 3 || g.Dialect == Basic):
		return g.anyRegion()
	case choice == 11 && t == intType(32):
		return &expr{op: opThread, typ: t, n: oneOf(g, 0, 0, 1, 2, 3)}
	case choice >= 9 && t != pointerType:
		for i := len(g.recent) - 1; i >= max(0, len(g.recent)-12); i-- {
			if e := g.recent[i]; e.typ == t && e.weight() < 8 {
				return e
			}
		}
	case choice >= 7 && t != pointerType:
		return g.constant(t)
	}
	n := len(g.f.variables)
	for i, first := 0, g.choose(n); i < n; i++ {
		if g.f.variables[(first+i)%n].typ == t {
			return &expr{op: opVar, typ: t, n: (first + i) % n}
		}
	}
	if t.kind == integer && t.record == nil && t.lanes == 0 && t.bits != 32 {
		return g.resize(g.leaf(intType(32)), t)
	}
	return g.constant(t)
}

// weight counts the nodes of e.
func (e *expr) weight() int {
	n := 1
	for _, arg := range e.args {
		n += arg.weight()
	}
	return n
}

func (g *generator) expr(t typ, depth int) *expr {
	choice := g.choose(20)
	if depth <= 0 || choice == 0 || t == pointerType && (choice < 14 || g.Dialect == Basic) {
		return g.leaf(t)
	}
	depth--
	switch {
	case choice >= 18 || t == pointerType:
		cond := intType(1)
		if t.lanes > 0 && g.oneIn(2) {
			cond.lanes = t.lanes
		}
		return g.node(opSelect, t, oneOf(g, g.test, g.expr)(cond, depth), g.expr(t, depth), g.expr(t, depth))
	case choice == 17 || t.record != nil || t.lanes > 0 && choice >= 15:
		return g.rearranged(t, depth)
	case choice >= 15 && t.bits%8 == 0 && t.size() <= slotSize && (g.Dialect != Go || t == intType(32)):
		return g.load(t)
	case t.bits == 1 && choice < 11:
		return g.test(t, depth)
	case choice >= 12:
		return g.converted(t, depth)
	case t.isFloat():
		return g.floatArithmetic(t, depth)
	case choice >= 9 && t.bits >= 8:
		return g.idiom(t, depth)
	}
	return g.integerArithmetic(t, depth)
}

// intLike returns an integer type of the palette with the lanes of t.
func (g *generator) intLike(t typ) typ {
	if s := g.scalarType(); s.kind == integer && s.bits > 1 {
		return t.with(s.scalar)
	}
	return t.with(scalar{integer, oneOf(g, 32, 16, 8, 64)})
}

func (g *generator) rearranged(t typ, depth int) *expr {
	dynamic := func(e *expr) *expr {
		if e.args[0].typ.lanes > 0 && g.oneIn(3) {
			return g.node(e.op, t, append(e.args, g.expr(intType(32), depth))...)
		}
		return e
	}
	if t.record != nil || t.lanes > 0 && g.oneIn(2) {
		i := g.choose(t.count())
		return dynamic(g.numbered(i, g.node(opInsert, t, g.expr(t, depth), g.expr(typ{scalar: t.member(i)}, depth))))
	}
	if t.lanes > 0 {
		e := g.node(opShuffle, t, g.expr(t, depth), g.expr(t, depth))
		for i := range t.lanes {
			e.bits[i] = small(g.choose(2 * t.lanes))
		}
		return e
	}
	for _, whole := range g.palette {
		i := g.choose(whole.count())
		switch {
		case whole.lanes == 0 && whole.record == nil || whole.member(i) != t.scalar:
		case whole.lanes > 0 && t.kind == integer && g.oneIn(4):
			return g.numbered(int(oneOf(g, opAdd, opMul, opXor, opAnd, opOr, opSMin, opUMax)), g.node(opReduce, t, g.expr(whole, depth)))
		default:
			return dynamic(g.numbered(i, g.node(opExtract, t, g.expr(whole, depth))))
		}
	}
	return g.node(opFreeze, t, g.expr(t, depth))
}

func (g *generator) test(t typ, depth int) *expr {
	if t.lanes == 0 && g.Dialect != Basic && g.oneIn(24) {
		return g.compare(g.choose(2), g.expr(pointerType, depth), g.expr(pointerType, depth))
	}
	of := t.with(g.scalarType().scalar)
	if of.bits == 1 && (g.Dialect == Go || !g.oneIn(4)) {
		of.bits = 32
	}
	x := g.expr(of, depth)
	switch rare := g.Dialect != Go && g.oneIn(10); {
	case rare && of.isFloat():
		return g.numbered(g.choose(256)<<2|oneOf(g, 0, 3), g.node(opClass, t, x))
	case rare && of.bits > 1:
		return g.numbered(g.choose(len(overflowing)), g.node(opOverflow, t, x, g.operand(of, depth)))
	}
	return g.compare(g.anyPredicate(of), x, g.operand(of, depth))
}

// operand is a second operand, which is often a constant.
func (g *generator) operand(t typ, depth int) *expr {
	if g.oneIn(3) {
		return g.constant(t)
	}
	return g.expr(t, depth)
}

func (g *generator) converted(t typ, depth int) *expr {
	from := t.with(g.scalarType().scalar)
	if other := g.anyType(); other != t && other.record == nil && other.bits*other.count() == t.bits*t.count() && g.oneIn(2) {
		return g.node(opBitcast, t, g.expr(other, depth))
	}
	if g.Dialect != Go && t.lanes == 0 && t.bits%16 == 0 && g.oneIn(8) {
		return g.node(opBitcast, t, g.expr(typ{scalar: scalar{integer, t.bits / 2}, lanes: 2}, depth))
	}
	if from == t || g.Dialect == Go && from.bits == 1 && t.isFloat() || from.isFloat() && (from.bits == t.bits && t.isFloat() || t.bits == 1) {
		from = g.intLike(t)
	}
	// llc 22 aborts on a conversion between a float and an integer of more than 64 bits.
	if g.Dialect == Portable && from.isFloat() != t.isFloat() && max(from.bits, t.bits) > 64 {
		from = t.with(scalar{integer, 64})
	}
	// It also rounds twice on the way from a wide integer to a bfloat.
	if g.Dialect == Portable && t.kind == bfloat && from.kind == integer && from.bits > 24 {
		from = t.with(scalar{integer, 16})
	}
	switch x := g.expr(from, depth); {
	case from.isFloat() && t.isFloat():
		return g.node(opFConvert, t, x)
	case from.isFloat():
		return g.node(oneOf(g, opFToS, opFToU), t, x)
	case t.isFloat():
		return g.node(oneOf(g, opSToF, opUToF), t, x)
	default:
		return g.resize(x, t)
	}
}

func (g *generator) floatArithmetic(t typ, depth int) *expr {
	o := oneOf(g, opFAdd, opFSub, opFMul, opFNeg)
	if g.oneIn(2) {
		o = opFAdd + op(g.choose(int(opRoundAway-opFAdd)+1))
	}
	if !g.has(o, t) {
		o = opFMul
	}
	if o <= opFSub && g.oneIn(4) { // a product that is exact may be fused
		factor := g.node(opSToF, t, g.binary(opAnd, g.expr(t.with(scalar{integer, 32}), 0), g.literal(t.with(scalar{integer, 32}), 15)))
		terms := [2]*expr{g.binary(opFMul, factor, oneOf(g, factor, g.constant(t))), g.expr(t, depth)}
		first := g.choose(2)
		terms[0].variant = true
		return g.binary(o, terms[first], terms[1-first])
	}
	return g.apply(o, t, depth)
}

func (g *generator) apply(o op, t typ, depth int) *expr {
	args := []*expr{g.expr(t, depth), nil, nil}[:o.arity()]
	for i := 1; i < len(args); i++ {
		args[i] = g.operand(t, depth)
	}
	if len(args) > 1 && g.oneIn(8) {
		args[0], args[1] = args[1], oneOf(g, args[0], args[0], args[1])
	}
	return g.node(o, t, args...)
}

func (g *generator) integerArithmetic(t typ, depth int) *expr {
	o := oneOf(g, opAdd+op(g.choose(int(opAShr-opAdd)+1)), oneOf(g, g.favourites...))
	if !g.has(o, t) || t.bits == 1 && !g.oneIn(6) {
		o = oneOf(g, opAnd, opOr, opXor)
	}
	// llc 22 drops the guard of a 64-bit shift, and then looks at only 32 bits of its count.
	if o < opShl || o > opAShr || g.oneIn(8) && (g.Dialect != Portable || t.bits <= 32) {
		e := g.apply(o, t, depth)
		e.asm = o <= opXor && t.bits >= 16 && t.fitsRegister() && g.oneIn(24)
		return e
	}
	return g.binary(o, g.expr(t, depth), g.count(t, depth))
}

// count is that of a shift.
func (g *generator) count(t typ, depth int) *expr {
	if g.oneIn(3) {
		return g.binary(opAnd, g.expr(t, depth), g.literal(t, t.bits-1))
	}
	return g.literal(t, oneOf(g, g.choose(t.bits), g.choose(4), t.bits/2, t.bits-1))
}

// has reports whether the dialect has an operation for a type.
func (g *generator) has(o op, t typ) bool {
	switch {
	case o == opReverseBytes:
		return t.bits%16 == 0
	case t.bits == 1 && o >= opUDiv && o <= opSRem: // its divisor of 1 is also -1
		return false
	case g.Dialect == Portable:
		// llc 22 rounds the quotient of frem, and aborts on a funnel shift of 65 to 127 bits.
		return o != opFRem && (o != opFunnelLeft && o != opFunnelRight || t.bits <= 64 || t.bits == 128)
	case g.Dialect != Go:
		return true
	case t.bits == 1:
		return o >= opAnd && o <= opXor
	}
	return (o < opUAddSat || o > opAbs) && o != opMinNum && o != opMaxNum && o != opFRem && (o != opFMA || t.kind == double)
}

// idiom returns one of the shapes that compilers look for, or a near miss.
func (g *generator) idiom(t typ, depth int) *expr {
	x := g.expr(t, depth)
	switch g.choose(10) {
	case 0: // a minimum, a clamp or an absolute value
		y := g.operand(t, 0)
		return g.node(opSelect, t, g.compare(g.anyPredicate(t), x, y), oneOf(g, x, y, g.binary(opSub, g.literal(t, 0), x)), oneOf(g, y, x))
	case 1: // a field of bits
		return g.binary(opAnd, g.binary(oneOf(g, opLShr, opAShr, opShl), x, g.count(t, 0)), g.constant(t))
	case 2: // two shifts
		count := g.count(t, 0)
		return g.binary(oneOf(g, opLShr, opAShr, opShl), g.binary(oneOf(g, opShl, opLShr, opAShr), x, count), oneOf(g, count, g.count(t, 0)))
	case 3: // a rotation
		n := 1 + g.choose(t.bits-1)
		right := g.binary(oneOf(g, opLShr, opLShr, opAShr), oneOf(g, x, g.leaf(t)), g.literal(t, t.bits-n-oneOf(g, 0, 0, 1)))
		return g.binary(oneOf(g, opOr, opXor, opAdd), g.binary(opShl, x, g.literal(t, n)), right)
	case 4: // an operation on extended values
		narrow := g.intLike(t)
		if g.oneIn(2) && t.bits%16 == 0 {
			narrow.bits = t.bits / 2
		}
		y := oneOf(g, g.resize(g.expr(narrow, depth), t), g.constant(t))
		return g.binary(oneOf(g, opMul, opMul, opAdd, opUDiv, opSRem, opAnd, opSub), g.resize(g.resize(x, narrow), t), y)
	case 5: // a sum of products
		return g.binary(oneOf(g, opAdd, opSub), g.binary(oneOf(g, opMul, opShl), x, g.count(t, 0)), g.operand(t, depth))
	case 6: // a value of known range, and a question about it
		bounded := g.binary(oneOf(g, opAnd, opURem, opUMin, opLShr, opSRem, opOr), x, g.literal(t, 1+g.choose(min(t.bits-1, 16))))
		return g.resize(g.compare(g.anyPredicate(t), bounded, g.literal(t, g.choose(18)-1)), t)
	case 7: // a quotient by a constant
		return g.binary(oneOf(g, opUDiv, opSDiv, opURem, opSRem), x, g.constant(t))
	case 8: // an operation and its inverse
		y := g.operand(t, 0)
		return g.binary(opAdd+op(g.choose(6)), g.binary(opAdd+op(g.choose(6)), x, y), oneOf(g, x, y))
	}
	o := oneOf(g, opAdd, opMul, opAnd, opOr, opXor, opSub, opUMin, opSMax) // constants that can be joined
	return g.binary(oneOf(g, o, o, opAdd, opMul), g.binary(o, x, g.constant(t)), g.constant(t))
}
