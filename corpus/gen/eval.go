package gen

import (
	"encoding/binary"
	"slices"
)

// Expected runs the program and returns its output. The printers call it too,
// to learn which guards they need.
func (p *Program) Expected() []byte {
	if p.expected != nil {
		return p.expected
	}
	p.expected = make([]byte, p.OutputSize())
	for block := range p.Grid {
		threads := make([]*thread, p.Block)
		for i := range threads {
			threads[i] = p.newThread(block, i)
		}
		together(threads, p.kernel.body)
	}
	return p.expected
}

// forget drops what the last run found, after the program has changed.
func (p *Program) forget() {
	p.expected = nil
	p.expressions(func(e **expr) { (*e).met = 0 })
	for _, f := range p.functions() {
		walk(f.body, func(s *stmt) { s.met = 0 })
	}
}

type thread struct {
	*Program
	block, index int
	regions      [][]byte
	output       []byte // its slots
	variables    []value
	jump         *stmt // the leave, resume or giveBack that is under way
	result       value
	depth        int // how much deeper a recursive function may go
}

// seed returns where in the input the first contents of a thread's region are.
func seed(region, thread int) int { return (thread + 3*region) & 7 * regionSize }

func (p *Program) newThread(block, index int) *thread {
	own := p.expected[4*tallies+(block*p.Block+index)*p.stride():][:p.stride()]
	t := &thread{Program: p, block: block, index: index, output: own[regionSize:]}
	t.regions = [][]byte{globalRegion: own[:regionSize], inputRegion: p.Input, p.table, p.table}
	for region := sharedRegion; region < inputRegion; region++ {
		t.regions[region] = slices.Clone(p.Input[seed(region, index):][:regionSize])
	}
	t.variables = make([]value, len(p.kernel.variables))
	return t
}

// together runs statements that all threads of a block reach.
func together(threads []*thread, body []*stmt) {
	for i, s := range body {
		switch {
		case s.kind == repeat:
			trips := int(threads[0].Input[s.n] & maxTrips)
			for trip := range trips + 1 {
				for _, t := range threads {
					t.variables[s.target] = value{small(trip)}
				}
				if trip < trips {
					together(threads, s.bodies[0])
				}
			}
		case s.kind >= exchange:
			given := make([]value, len(threads))
			for i, t := range threads {
				given[i] = t.eval(s.args[0])
			}
			for _, t := range threads {
				t.variables[s.target] = t.receive(s, given)
			}
		default:
			for _, t := range threads {
				t.run(body[i : i+1])
			}
		}
	}
}

func (t *thread) receive(s *stmt, given []value) value {
	if s.kind == exchange {
		return given[t.number(s.args[1])&(len(given)-1)]
	}
	lane, warp := t.index%warpSize, given[t.index&^(warpSize-1):][:warpSize]
	if s.kind == shuffle {
		n := t.number(s.args[1]) & (warpSize - 1)
		if source := [...]int{n, lane ^ n, lane - n, lane + n}[s.n]; source >= 0 && source < warpSize {
			return warp[source]
		}
		return warp[lane]
	}
	var ballot, count uint64
	for i, v := range warp {
		ballot |= v[0].lo << i
	}
	for _, v := range given {
		count += v[0].lo
	}
	return value{[...]number{{lo: ballot}, truth(ballot != 0), truth(ballot == 1<<warpSize-1), {lo: count}}[s.n]}
}

func (t *thread) number(e *expr) int { return int(t.eval(e)[0].lo) }

func (t *thread) run(body []*stmt) {
	for _, s := range body {
		if t.jump != nil {
			return
		}
		switch s.kind {
		case assign:
			t.variables[s.target] = t.eval(s.args[0])
		case call:
			t.call(s)
		case branch:
			t.run(s.bodies[1-t.number(s.args[0])])
		case cases:
			i := slices.Index(s.keys, t.eval(s.args[0])[0])
			t.run(s.bodies[(i+len(s.bodies))%len(s.bodies)])
		case loop:
			t.loop(s)
		case leave, resume, giveBack:
			if t.number(s.args[0]) != 0 {
				if t.jump = s; len(s.args) > 1 {
					t.result = t.eval(s.args[1])
				}
			}
		default:
			t.write(s)
		}
	}
}

func (t *thread) loop(s *stmt) {
	trips, skip := t.number(s.args[0])&maxTrips, len(s.args) > 1 && t.number(s.args[1]) != 0
	t.variables[s.target] = value{}
	for trip := 0; trip < trips || trip == 0 && s.variant; trip++ {
		if !skip || trip > 0 {
			t.run(s.bodies[0])
		}
		if t.run(s.bodies[1]); t.jump != nil {
			jump := t.jump
			if jump.loop == s {
				t.jump = nil
			}
			if jump.loop != s || jump.kind == leave {
				return
			}
		}
		t.variables[s.target] = value{small(trip + 1)}
	}
}

func (t *thread) call(s *stmt) {
	callee, regions, depth := s.callee, len(t.regions), t.index&depthMask
	if s.recurs {
		if depth = t.depth - 1; depth < 0 {
			return
		}
	}
	if len(s.args) > callee.params && t.number(s.args[callee.params]) != 0 {
		callee = callee.twin
	}
	variables := make([]value, len(callee.variables))
	for i, v := range callee.variables {
		if i < callee.params {
			variables[i] = t.eval(s.args[i])
		} else if v.typ.kind == pointer {
			variables[i] = variables[0]
		}
		if v.byValue {
			t.regions = append(t.regions, slices.Clone(t.regions[variables[i][0].lo]))
			variables[i] = value{small(len(t.regions) - 1)}
		}
	}
	variables, t.variables = t.variables, variables
	depth, t.depth = t.depth, depth
	if t.run(callee.body); t.jump == nil {
		t.result = t.eval(callee.result)
	}
	t.variables, t.regions, t.depth, t.jump = variables, t.regions[:regions], depth, nil
	t.variables[s.target] = t.result
}

// extent returns how many bytes may be reached through a pointer.
func extent(p *expr) int {
	switch {
	case p.op != opRegion || p.n < inputRegion:
		return regionSize
	case p.n == inputRegion:
		return inputSize
	}
	return tableSize
}

// elements returns how many places an access has to choose from, and how far apart they are.
func (a access) elements(p *expr, of typ) (count, stride int) {
	if a.mode == packed {
		return extent(p) / 2, 1
	}
	return extent(p) / of.align(), of.align()
}

// element returns the memory from an element of type of on. The index wraps round.
func (t *thread) element(a access, p, index *expr, of typ) []byte {
	count, stride := a.elements(p, of)
	return t.regions[t.number(p)][t.number(index)&(count-1)*stride:]
}

// span returns the memory from a byte in the first half of a region on.
func (t *thread) span(p, offset *expr) []byte {
	return t.regions[t.number(p)][t.number(offset)&(regionSize/2-1):]
}

func (t *thread) write(s *stmt) {
	switch args := s.args; s.kind {
	case observe:
		s.met |= put(t.output[s.n*slotSize:], args[0].typ, t.eval(args[0]))
	case store:
		s.met |= put(t.element(s.access, args[0], args[1], args[2].typ), args[2].typ, t.eval(args[2]))
	case move:
		s.met |= when(t.number(args[0]) == t.number(args[2]), guarded)
		copy(t.span(args[0], args[1]), t.span(args[2], args[3])[:t.length(args[4])])
	case fill:
		to, b := t.span(args[0], args[1]), byte(t.number(args[2]))
		for i := range t.length(args[3]) {
			to[i] = b
		}
	case tallyUp:
		cell, of := t.expected[4*s.n:], intType(32)
		result, _ := integerOp(t.tally[s.n], 32, get(cell, of)[0], t.eval(args[0])[0], number{})
		put(cell, of, value{result})
	case atomic:
		of := args[2].typ
		cell := t.element(s.access, args[0], args[1], of)
		old := get(cell, of)
		put(cell, of, value{update(atomicNames[s.n], of.bits, old[0], t.eval(args[2])[0], t.eval(args[3])[0])})
		t.variables[s.target] = old
	}
}

// length is from 1 to half a region.
func (t *thread) length(e *expr) int { return t.number(e)&(regionSize/2-1) + 1 }

func update(name string, width int, old, x, expected number) number {
	switch name {
	case "xchg":
		return x
	case "cmpxchg":
		return pick(old == expected, x, old)
	case "nand":
		return old.and(x).xor(ones(width))
	case "uinc_wrap":
		return pick(old.less(x), old.add(small(1)), number{})
	case "udec_wrap":
		return pick(old.isZero() || x.less(old), x, old.sub(small(1)))
	case "min", "max":
		name = "s" + name
	}
	result, _ := integerOp(op(slices.Index(opNames[:], name)), width, old, x, number{})
	return result
}

func pack(t typ, v value) (all number, met facts) {
	for i := range t.count() {
		lane, scrubbed := t.scrub(v[i])
		all, met = all.or(lane.cut(t.bits).shl(i*t.bits)), met|scrubbed
	}
	return all, met
}

func unpack(t typ, all number) (v value) {
	for i := range t.count() {
		v[i] = all.shr(i * t.bits).cut(t.bits)
	}
	return v
}

func put(memory []byte, t typ, v value) facts {
	var bytes [16]byte
	all, met := pack(t, v)
	binary.LittleEndian.PutUint64(bytes[:], all.lo)
	binary.LittleEndian.PutUint64(bytes[8:], all.hi)
	copy(memory, bytes[:t.size()])
	return met
}

func get(memory []byte, t typ) value {
	var bytes [16]byte
	copy(bytes[:], memory[:t.size()])
	return unpack(t, number{binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:])})
}

func (t *thread) eval(e *expr) (v value) {
	switch e.op {
	case opConst:
		return e.bits
	case opVar:
		return t.variables[e.n]
	case opThread:
		return value{small([...]int{t.index, t.block, t.index % warpSize, t.Block}[e.n])}
	case opRegion:
		return value{small(e.n)}
	case opLoad:
		return get(t.element(e.access, e.args[0], e.args[1], e.typ), e.typ)
	}
	var args [3]value
	for i, arg := range e.args {
		args[i] = t.eval(arg)
	}
	if e.op <= opBitcast {
		return e.rearrange(&args)
	}
	for i := range e.typ.count() {
		result, met := e.lane(args[0][i], args[1][i], args[2][i])
		v[i], e.met = result.cut(e.typ.bits), e.met|met
	}
	return v
}

func (e *expr) rearrange(args *[3]value) (v value) {
	from := e.args[0].typ
	at := func(operand int) int {
		if operand < len(e.args) {
			return int(args[operand][0].lo & 1)
		}
		return e.n
	}
	switch v = args[0]; e.op {
	case opSelect:
		for i := range v {
			v[i] = pick(args[0][min(i, from.count()-1)].isZero(), args[2][i], args[1][i])
		}
	case opExtract:
		return value{v[at(1)]}
	case opInsert:
		v[at(2)] = args[1][0]
	case opShuffle:
		for i, choice := range e.bits[:e.typ.lanes] {
			v[i] = args[int(choice.lo)/from.lanes][int(choice.lo)%from.lanes]
		}
	case opReduce:
		for _, lane := range v[1:from.lanes] {
			result, _ := integerOp(op(e.n), from.bits, v[0], lane, number{})
			v[0] = result.cut(from.bits)
		}
	case opBitcast:
		all, met := pack(from, v)
		v, e.met = unpack(e.typ, all), e.met|met
	}
	return v
}

func (e *expr) lane(x, y, z number) (number, facts) {
	from, to := e.args[0].typ.scalar, e.typ.scalar
	switch e.op {
	case opTrunc:
		return x, when(x.cut(to.bits) != x, unsignedWrap) | when(x.cut(to.bits).extend(to.bits) != x.extend(from.bits), signedWrap)
	case opZExt:
		return x, when(x.bit(from.bits-1), inexact)
	case opSExt:
		return x.extend(from.bits), 0
	case opFConvert:
		return to.encode(from.decode(x)), 0
	case opSToF, opUToF:
		return to.fromInteger(x, from.bits, e.op == opSToF), when(x.bit(from.bits-1), inexact)
	case opFToS, opFToU:
		return toInteger(from.decode(x), to.bits, e.op == opFToS)
	case opICmp:
		return truth(compareIntegers(intPredicates[e.n], from.bits, x, y)), 0
	case opFCmp:
		return truth(compareFloats(e.n, from.decode(x), from.decode(y))), when(from.isNaN(x) || from.isNaN(y), signedWrap) | unsignedWrap
	case opClass:
		return truth(e.n>>from.class(x)&1 != 0), 0
	case opOverflow:
		return truth(wraps(opAdd+op(e.n%3), from.bits, x, y)&[...]facts{unsignedWrap, signedWrap}[e.n/3] != 0), 0
	}
	if e.op >= opFAdd {
		return floatOp(e.op, to, x, y, z)
	}
	return integerOp(e.op, to.bits, x, y, z)
}
