package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const moverStubs = `func copyRowsAVX2(to, from unsafe.Pointer, toStride, fromStride, size, rows int)
func copyRowsAVX512(to, from unsafe.Pointer, toStride, fromStride, size, rows int)
func spreadRowsAVX2(to, from unsafe.Pointer, toStride, fromStride, size, rows int)
func spreadRowsAVX512(to, from unsafe.Pointer, toStride, fromStride, size, rows int)
func prefetchAVX2(at unsafe.Pointer, size int)
func permuteWarpsAVX512(to, from unsafe.Pointer, sources *[32]uint32, warps int)
func gatherAVX512(register, memory unsafe.Pointer, offsets *uint32, members *uint64, words int)
func scatterAVX512(register, memory unsafe.Pointer, offsets *uint32, members *uint64, words int)
`

// movers writes the functions that move words between registers and memory.
func (m *machine) movers() {
	m.lanes, m.hoisted = m.vectorSize()/4, nil
	m.rows("copyRows", func(from memory) value { return m.op(4, "VMOVUPS", from) })
	m.rows("spreadRows", func(from memory) value { return m.op(4, "VPBROADCASTD", memory{Base: from.Base}) })
	if !m.avx512 {
		m.prefetch()
	} else {
		m.permuteWarps()
		m.scattered("gather", m.gather)
		m.scattered("scatter", m.scatter)
	}
}

// rows goes down one column of 64 bytes at a time, since most blocks have only one.
func (m *machine) rows(name string, load func(from memory) value) {
	m.begin(name, "func(to, from *byte, toStride, fromStride, size, rows int)")
	toStride, fromStride, column := m.argument("toStride"), m.argument("fromStride"), m.argument("size")
	m.Label("column")
	to, from, rows := m.argument("to"), m.argument("from"), m.argument("rows")
	m.Label("row")
	for at := -64; at < 0; at += m.vectorSize() {
		m.store(load(memory{Base: from, Index: column, Scale: 1, Disp: at}), memory{Base: to, Index: column, Scale: 1, Disp: at})
	}
	m.ADDQ(toStride, to)
	m.ADDQ(fromStride, from)
	m.DECQ(rows)
	m.JNZ(operand.LabelRef("row"))
	m.SUBQ(operand.U8(64), column)
	m.JNZ(operand.LabelRef("column"))
	m.finish()
}

// prefetch needs nothing of AVX2, and serves every level.
func (m *machine) prefetch() {
	m.begin("prefetch", "func(at *byte, size int)")
	at, left := m.argument("at"), m.argument("size")
	m.ADDQ(left, at)
	m.Label("line")
	m.PREFETCHT1(memory{Base: at})
	m.ADDQ(operand.U8(64), at)
	m.SUBQ(operand.U8(64), left)
	m.JG(operand.LabelRef("line"))
	m.RET()
}

func (m *machine) permuteWarps() {
	m.begin("permuteWarps", "func(to, from, sources *byte, warps int)")
	to, from, sources, warps := m.argument("to"), m.argument("from"), m.argument("sources"), m.argument("warps")
	m.Label("warp")
	low, high := m.op(4, "VMOVUPS", memory{Base: from}), m.op(4, "VMOVUPS", memory{Base: from, Disp: 64})
	for _, at := range []int{0, 64} {
		chosen := m.op(4, "VMOVUPS", memory{Base: sources, Disp: at})
		m.VPERMI2D(high.Op, low.Op, chosen.Op)
		m.store(chosen, memory{Base: to, Disp: at})
	}
	m.ADDQ(operand.U32(128), to)
	m.ADDQ(operand.U32(128), from)
	m.DECQ(warps)
	m.JNZ(operand.LabelRef("warp"))
	m.finish()
}

// sixteen is one vector of a gather or a scatter.
type sixteen struct {
	register, offsets, base reg.GPVirtual
	bits                    reg.GPVirtual // of the members, at least one
	members                 reg.OpmaskVirtual
	near                    memory // the first member's word
	relative                value  // how many words past that each lane's is
}

// scattered walks the vectors that have members. Hardware gathers and scatters
// are slow, so each handles lanes that lie close together in one access.
func (m *machine) scattered(name string, vector func(s sixteen)) {
	m.begin(name, "func(register, memory, offsets, members *byte, words int)")
	s := sixteen{register: m.argument("register"), base: m.argument("memory"), offsets: m.argument("offsets"), bits: m.GP64(), members: m.K()}
	members, count, first := m.argument("members"), m.argument("words"), m.GP64()
	m.SHLQ(operand.U8(2), count)
	m.Label("vector")
	m.MOVWQZX(memory{Base: members}, s.bits)
	m.BSFQ(s.bits, first)
	m.JZ(operand.LabelRef("next"))
	m.KMOVW(s.bits.As32(), s.members)
	firstOffset := memory{Base: s.offsets, Index: first, Scale: 4}
	distance := m.sub(m.op(4, "VMOVUPS", memory{Base: s.offsets}), m.op(4, "VPBROADCASTD", firstOffset))
	s.relative = m.op(4, "VPRORD", operand.U8(2), distance)
	m.MOVL(firstOffset, first.As32())
	s.near = memory{Base: s.base, Index: first, Scale: 1}
	vector(s)
	m.Label("next")
	m.ADDQ(operand.U8(64), s.register)
	m.ADDQ(operand.U8(64), s.offsets)
	m.ADDQ(operand.U8(2), members)
	m.DECQ(count)
	m.JNZ(operand.LabelRef("vector"))
	m.finish()
}

// unless jumps if a condition holds for any member.
func (m *machine) unless(s sixteen, condition value, label string) {
	m.KTESTW(condition.Op, s.members)
	m.JNZ(operand.LabelRef(label))
}

// oneByOne moves each member's word through an ordinary register.
func (m *machine) oneByOne(s sixteen, move func(lane, word memory, through reg.Register)) {
	lane, offset, through := m.GP64(), m.GP64(), m.GP32()
	m.Label("apart")
	m.CMPL(s.bits.As32(), operand.U32(0xffff))
	m.JNE(operand.LabelRef("member"))
	for i := range 16 {
		m.MOVL(memory{Base: s.offsets, Disp: 4 * i}, offset.As32())
		move(memory{Base: s.register, Disp: 4 * i}, memory{Base: s.base, Index: offset, Scale: 1}, through)
	}
	m.JMP(operand.LabelRef("next"))
	m.Label("member")
	m.TZCNTQ(s.bits, lane)
	m.MOVL(memory{Base: s.offsets, Index: lane, Scale: 4}, offset.As32())
	move(memory{Base: s.register, Index: lane, Scale: 4}, memory{Base: s.base, Index: offset, Scale: 1}, through)
	m.BLSRQ(s.bits, s.bits)
	m.JNZ(operand.LabelRef("member"))
}

// gather may read 128 bytes from the first member's word, which the slack after an object allows.
func (m *machine) gather(s sixteen) {
	m.unless(s, m.compare("hi", s.relative, m.constant(4, 31)), "apart")
	m.VPERMI2D(s.near.Offset(64), m.op(4, "VMOVUPS", s.near).Op, s.relative.Op)
	m.VMOVDQU32(s.relative.Op, s.members, memory{Base: s.register})
	m.JMP(operand.LabelRef("next"))
	m.oneByOne(s, func(lane, word memory, through reg.Register) {
		m.MOVL(word, through)
		m.MOVL(through, lane)
	})
}

func (m *machine) scatter(s sixteen) {
	ramp := m.op(4, "VMOVUPS", m.table("ramp", 4, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
	m.unless(s, m.compare("ne", s.relative, ramp), "apart")
	m.VMOVDQU32(m.op(4, "VMOVUPS", memory{Base: s.register}).Op, s.members, s.near)
	m.JMP(operand.LabelRef("next"))
	m.oneByOne(s, func(lane, word memory, through reg.Register) {
		m.MOVL(lane, through)
		m.MOVL(through, word)
	})
}
