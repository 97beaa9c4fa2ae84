package gen

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// minOperations is the size at which a program is complete, if the bytes last.
const minOperations = 100

// Generate returns the program that data stands for. Each choice takes one byte,
// so a small change in data is mostly a small change in the program, and zeros
// make the simplest choice. 4,096 random bytes give a program of full size.
func Generate(data []byte, dialect Dialect) *Program {
	g := &generator{data: data, Program: &Program{Dialect: dialect, Grid: 1, Block: warpSize}}
	switch g.choose(8) {
	case 6:
		g.Grid = 2
	case 7:
		g.Block = 2 * warpSize
	}
	g.random = rand.New(rand.NewPCG(uint64(g.choose(256)), uint64(g.choose(256))))
	g.Input, g.table = g.memory(inputSize), g.memory(tableSize)
	for i := range g.tally {
		g.tally[i] = oneOf(g, opAdd, opUMax, opSMax, opSMin, opXor, opOr)
		if dialect == Go {
			g.tally[i] = oneOf(g, opAdd, opUMax)
		}
	}
	g.tidy = g.oneIn(2)
	g.choosePalette()
	for n := g.choose(6) - 3; n > 0 && dialect != Basic; n-- {
		g.callees = append(g.callees, g.newCallee())
	}
	g.makeKernel()
	return g.Program
}

type generator struct {
	*Program
	data       []byte
	random     *rand.Rand // for bulk data, which would use up the bytes
	palette    []typ      // few types in one program, so that its values meet
	favourites []op       // likewise for operations
	tidy       bool       // one local array is indexed so plainly that it can become registers
	callees    []*function
	operations int
	ids        int

	f       *function
	loops   []*stmt
	recent  []*expr  // of f, to use again
	visited [2]*expr // the pointer and index of a recent access in f
	asked   *expr    // the latest comparison of integers that f branches on
}

// choose returns a number below n, which is at most 256.
func (g *generator) choose(n int) int {
	if len(g.data) == 0 {
		return 0
	}
	b := g.data[0]
	g.data = g.data[1:]
	return int(b) % n
}

// oneIn is false when the bytes have run out.
func (g *generator) oneIn(n int) bool { return g.choose(n) == n-1 }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.choose(len(choices))] }

// memory returns words of several characters, so that both arithmetic and branches have work.
func (g *generator) memory(size int) (bytes []byte) {
	for len(bytes) < size {
		word := g.random.Uint64()
		switch k := kind(g.random.IntN(8)); k {
		case 0:
			word &= 0x0000001f_0000001f
		case 1:
			word = [...]uint64{0, 1 << 63, 1<<63 - 1, 1<<64 - 1, 1 << 31, 1<<31 - 1, 1<<32 - 1, 0x7f80_0000_ff80_0000}[word%8]
		case 2:
			word = uint64(int64(word) >> 56)
		case single:
			word = scalar{k, 32}.encode(float64(int8(word))/4).lo<<32 | scalar{k, 32}.encode(g.random.NormFloat64()*100).lo
		case double:
			word = scalar{k, 64}.encode(float64(int16(word)) / 8).lo
		}
		bytes = binary.LittleEndian.AppendUint64(bytes, word)
	}
	return bytes
}

func (g *generator) anyScalar() scalar {
	choices := [...]scalar{
		{integer, 32}, {integer, 64}, {integer, 8}, {integer, 16}, {integer, 32}, {integer, 64},
		{single, 32}, {double, 64}, {single, 32},
		{half, 16}, {bfloat, 16}, {integer, 128}, {integer, 0},
	}
	s := choices[g.choose([...]int{Full: 13, Portable: 13, Basic: 6, Go: 9}[g.Dialect])]
	if s.bits == 0 {
		s.bits = oneOf(g, 24, 48, 96, 33, 65, 2+g.choose(6), 2+g.choose(126))
	}
	return s
}

func (g *generator) choosePalette() {
	g.palette = []typ{intType(32), intType(1)}
	for range 2 + g.choose(3) {
		g.palette = append(g.palette, typ{scalar: g.anyScalar()})
	}
	if lanes := oneOf(g, 0, 0, 0, 0, 0, 2, 4, 3); lanes > 0 && g.Dialect != Go {
		for _, t := range g.palette {
			if t.bits*lanes <= 128 && g.oneIn(2) {
				g.palette = append(g.palette, typ{scalar: t.scalar, lanes: lanes})
			}
		}
	}
	if g.oneIn(4) {
		r := &record{array: g.oneIn(3)}
		for i := range 1 + g.choose(4) {
			if r.fields = append(r.fields, g.scalarType().scalar); r.array {
				r.fields[i] = r.fields[0]
			}
		}
		g.palette = append(g.palette, typ{record: r})
	}
	for range 6 {
		g.favourites = append(g.favourites, opAdd+op(g.choose(int(opFAdd-opAdd))))
	}
}

func (g *generator) anyType() typ { return oneOf(g, g.palette...) }

func (g *generator) scalarType() typ {
	t := g.anyType()
	return typ{scalar: t.member(0)}
}

// passedType is that of a parameter or a result. llc 22 writes past lanes and
// fields that are not whole bytes, and declares an integer of 65 to 127 bits with
// a type that its own .version lacks.
func (g *generator) passedType() typ {
	t := g.anyType()
	for i := range t.count() {
		bits, scalar := t.member(i).bits, t.lanes == 0 && t.record == nil
		if g.Dialect == Portable && (!scalar && bits%8 != 0 || bits > 64 && bits < 128) {
			return intType(32)
		}
	}
	return t
}

// memoryType is one whose loads and stores cover whole bytes.
func (g *generator) memoryType() typ {
	if t := g.anyType(); t.record == nil && t.bits%8 == 0 && g.Dialect != Go {
		return t
	}
	return intType(32)
}

var pointerType = typ{scalar: scalar{kind: pointer}}

func (g *generator) declare(v variable) int {
	v.inMemory = g.oneIn(5) && (v.typ != pointerType || len(g.f.variables) > 0 && g.Dialect != Basic)
	g.f.variables = append(g.f.variables, v)
	return len(g.f.variables) - 1
}

func (g *generator) variable(n int) *expr { return &expr{op: opVar, typ: g.f.variables[n].typ, n: n} }

// define assigns to a new variable.
func (g *generator) define(e *expr) *stmt {
	return &stmt{kind: assign, target: g.declare(variable{typ: e.typ}), args: []*expr{e}}
}

// target returns a variable of a type that may be assigned to.
func (g *generator) target(t typ) int {
	n := len(g.f.variables)
	for i, first := 0, g.choose(n); i < n; i++ {
		if v := g.f.variables[(first+i)%n]; v.typ == t && !v.counter {
			return (first + i) % n
		}
	}
	return g.declare(variable{typ: t})
}

func (g *generator) begin(params []variable) {
	g.ids++
	g.f, g.recent = &function{id: g.ids, params: len(params), variables: slices.Clone(params)}, nil
	g.visited, g.asked = [2]*expr{}, nil
}

func (g *generator) newCallee() *function {
	params := []variable{{typ: pointerType, byValue: g.Dialect != Go && g.oneIn(4)}}
	for range 1 + g.choose(3) {
		param := variable{typ: g.passedType()}
		if t := param.typ; t == intType(t.bits) && t.bits < 32 {
			param.extension = oneOf(g, "", " signext", " zeroext")
		}
		params = append(params, param)
	}
	result := g.passedType()
	define := func() *function {
		g.begin(params)
		g.f.attribute, g.f.result = oneOf(g, "", "noinline", "alwaysinline", "noinline"), g.constant(result)
		g.f.body = g.statements(1+g.choose(3), 1)
		g.f.result = g.expr(result, 2)
		return g.f
	}
	f := define()
	switch choice := g.choose(8); {
	case choice == 7:
		again := g.call(f)
		again.recurs, f.recursive, f.attribute = true, true, ""
		f.body = slices.Insert(f.body, g.choose(len(f.body)+1), again)
	// Where llc 22 makes an indirect call direct, caller and callee disagree on alignments.
	case choice >= 5 && g.Dialect != Portable:
		f.twin = define()
	}
	return f
}

func (g *generator) makeKernel() {
	g.begin(nil)
	g.kernel = g.f
	g.declare(variable{typ: pointerType})
	var body []*stmt
	for _, t := range append(g.palette, g.anyType(), g.anyType()) {
		body = append(body, g.define(g.fresh(t)))
	}
	if g.Dialect != Basic && g.oneIn(3) {
		body = append(body, g.define(g.writable()))
	}
	for g.operations = 0; g.operations < minOperations && len(g.data) > 0; {
		if g.oneIn(8) {
			body = append(body, g.collective(2))
		} else {
			body = append(body, g.statements(1, 2)...)
		}
	}
	if g.oneIn(4) {
		body = append(body, g.jump())
	}
	for i, v := range g.f.variables {
		if v.typ != pointerType && !v.counter {
			body = append(body, g.observe(g.variable(i))...)
		}
	}
	g.kernel.body = body
}

// observe puts a value in the output.
func (g *generator) observe(e *expr) (body []*stmt) {
	if e.typ.record != nil {
		for i, field := range e.typ.record.fields {
			body = append(body, g.observe(&expr{op: opExtract, typ: typ{scalar: field}, n: i, args: []*expr{e}})...)
		}
		return body
	}
	if e.typ.bits%8 != 0 {
		e = &expr{op: opZExt, typ: e.typ.with(scalar{integer, (e.typ.bits + 7) &^ 7}), args: []*expr{e}}
	}
	if e.typ.size() > slotSize {
		return nil
	}
	g.slots++
	return []*stmt{{kind: observe, n: g.slots - 1, args: []*expr{e}}}
}

func (g *generator) statements(n, depth int) (body []*stmt) {
	for range n {
		switch choice := g.choose(24); {
		case choice == 23:
			body = append(body, g.burst()...)
		case choice == 22 && depth > 0:
			body = append(body, g.induction(depth-1)...)
		case choice == 21:
			body = append(body, g.reread()...)
		case choice >= 18 && len(g.loops) > 0:
			body = append(body, g.swap()...)
		}
		s := g.statement(depth)
		body = append(body, s)
		if t := g.f.variables[s.target].typ; g.f == g.kernel && t != pointerType && !g.oneIn(3) {
			body = append(body, g.observe(g.variable(s.target))...)
		}
	}
	return body
}

func (g *generator) statement(depth int) *stmt {
	g.operations++
	switch choice := g.choose(24); {
	case choice >= 19 && depth > 0:
		return g.control(choice-19, depth-1)
	case choice >= 17 && (len(g.loops) > 0 || g.f != g.kernel):
		return g.jump()
	case choice >= 14 && len(g.callees) > 0:
		return g.call(oneOf(g, g.callees...))
	case choice >= 10:
		return g.write()
	}
	t := g.anyType()
	if g.Dialect != Basic && g.oneIn(12) {
		t = pointerType
	}
	return &stmt{kind: assign, args: []*expr{g.expr(t, 2+g.choose(2))}, target: g.target(t)}
}

func (g *generator) call(callee *function) *stmt {
	s := &stmt{kind: call, callee: callee, variant: g.oneIn(2)}
	for _, param := range s.callee.variables[:s.callee.params] {
		s.args = append(s.args, g.expr(param.typ, 1))
	}
	if s.callee.twin != nil {
		s.args = append(s.args, g.expr(intType(1), 1))
	}
	s.target = g.target(s.callee.result.typ)
	return s
}

func (g *generator) collective(depth int) *stmt {
	g.operations += 4
	word := intType(32)
	switch choice := g.choose(8); {
	case choice >= 6 && depth > 0:
		s := &stmt{kind: repeat, n: g.choose(inputSize), target: g.declare(variable{typ: word, counter: true})}
		s.bodies = [][]*stmt{slices.Concat(g.statements(g.choose(2), 1), []*stmt{g.collective(depth - 1)}, g.statements(g.choose(2), 1))}
		return s
	case choice >= 4 && g.Dialect != Basic:
		return &stmt{kind: shuffle, n: g.choose(len(shuffleNames)), args: []*expr{g.expr(word, 1), g.index()}, target: g.target(word)}
	case choice >= 2 && g.Dialect != Basic:
		s := &stmt{kind: vote, n: g.choose(len(voteNames)), args: []*expr{g.expr(intType(1), 2)}}
		s.target = g.target([...]typ{word, intType(1), intType(1), word}[s.n])
		return s
	}
	t := g.memoryType()
	if t.isFloat() {
		t = word
	}
	return &stmt{kind: exchange, args: []*expr{g.expr(t, 1), g.expr(word, 1)}, target: g.target(t)}
}
