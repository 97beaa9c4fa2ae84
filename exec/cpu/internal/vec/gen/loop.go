package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of vec.Value.
const (
	lanesField = 0
	baseField  = 8
	formField  = 32
)

// stream walks the lanes of one operand. A uniform source is spread over one
// vector on the stack, and has a step of zero.
type stream struct {
	width         int
	pointer, step reg.GPVirtual
	bits          reg.GPVirtual // of a predicate: what is left of the current word
}

func (m *machine) suffix() string {
	if m.avx512 {
		return "AVX512"
	}
	return "AVX2"
}

func (m *machine) begin(name, signature string) {
	m.Function(name + m.suffix())
	m.Attributes(attr.NOSPLIT)
	m.SignatureExpr(signature)
}

func (m *machine) argument(name string) reg.GPVirtual {
	r := m.GP64()
	m.Load(m.Param(name), r)
	return r
}

func (m *machine) finish() {
	m.VZEROUPPER()
	m.RET()
}

// kernel writes the function of k.
func (m *machine) kernel(k kernel) {
	m.begin(k.function(), "func(d, a, b, c *byte, low, high int)")
	if m.lanes = m.vectorSize() / 4; k.wide || strings.Contains(k.widths, "8") {
		m.lanes /= 2
	}
	low, words, scratch := m.argument("low"), m.argument("high"), m.GP64()
	m.SUBQ(low, words)
	m.LEAQ(m.AllocLocal(64*len(k.widths)).Offset(63), scratch)
	m.ANDQ(operand.I8(-64), scratch)
	m.SHLQ(operand.U8(3), low) // the bytes of a predicate that come before
	streams := make([]*stream, len(k.widths))
	for i := range streams {
		streams[i] = m.open(i, k.width(i), low, scratch)
	}
	unroll := m.plan(k)
	if k.rounding() != 0 {
		m.setRounding(k.rounding())
	}
	m.Label("word")
	m.word(k, streams, unroll)
	m.DECQ(words)
	m.JNZ(operand.LabelRef("word"))
	if k.rounding() != 0 {
		m.setRounding(0)
	}
	m.finish()
}

func (m *machine) open(index, width int, skipped, scratch reg.GPVirtual) *stream {
	name := "dabc"[index : index+1]
	v, s := m.argument(name), &stream{width: width, pointer: m.GP64()}
	m.MOVQ(memory{Base: v, Disp: lanesField}, s.pointer)
	if width == 0 {
		s.bits = m.GP64()
		m.ADDQ(skipped, s.pointer)
	} else {
		offset := m.GP64()
		m.IMUL3Q(operand.U8(8*width), skipped, offset)
		m.ADDQ(offset, s.pointer)
	}
	if index == 0 {
		return s
	}
	s.step = m.GP64()
	m.MOVQ(operand.U32(max(8, m.lanes*width)), s.step)
	m.CMPB(memory{Base: v, Disp: formField}, operand.U8(0))
	m.JNE(operand.LabelRef(name + "_varies"))
	m.LEAQ(memory{Base: scratch, Disp: 64 * (index - 1)}, s.pointer)
	if base := (memory{Base: v, Disp: baseField}); width == 0 {
		m.MOVQ(base, s.step)
		m.ANDQ(operand.U8(1), s.step)
		m.NEGQ(s.step)
		m.MOVQ(s.step, memory{Base: s.pointer})
	} else {
		m.store(m.op(width, "VPBROADCAST"+integerSuffix(width), base), memory{Base: s.pointer})
	}
	m.XORQ(s.step, s.step)
	m.Label(name + "_varies")
	return s
}

// plan tries the body without writing it, loads its constants if there are
// registers for them, and returns how many copies of it make one round.
func (m *machine) plan(k kernel) (unroll int) {
	m.constants, m.hoisted, m.trying, m.length = nil, nil, true, 0
	var sources [3]value
	for i := 1; i < len(k.widths); i++ {
		sources[i-1] = value{m.vector(8), max(4, k.width(i))}
		if k.width(i) == 0 {
			sources[i-1].width = k.width(0)
		}
	}
	k.vector(m, sources[0], sources[1], sources[2])
	m.trying = false
	hoisted := map[literal]value{}
	for _, c := range m.constants {
		if _, done := hoisted[c]; !done && (m.avx512 && len(hoisted) < 20 || len(hoisted) < 5) {
			hoisted[c] = m.constant(c.width, c.bits)
		}
	}
	m.hoisted = hoisted
	switch {
	case m.length > 12:
		return 1
	case m.avx512:
		return 4
	}
	return 2
}

// word writes the code for 64 lanes.
func (m *machine) word(k kernel, streams []*stream, unroll int) {
	out, rounds := streams[0], m.GP64()
	for _, s := range streams[1:] {
		if s.width == 0 {
			m.MOVQ(memory{Base: s.pointer}, s.bits)
			m.ADDQ(s.step, s.pointer)
		}
	}
	if out.width == 0 {
		m.XORQ(out.bits, out.bits)
	}
	if unroll*m.lanes < 64 {
		m.MOVQ(operand.U32(64/unroll/m.lanes), rounds)
		m.Label("round")
	}
	for copy := range unroll {
		var sources [3]value
		for i, s := range streams[1:] {
			sources[i] = m.next(s, out.width, copy, unroll)
		}
		m.put(out, k.vector(m, sources[0], sources[1], sources[2]), copy)
	}
	if out.width != 0 {
		m.ADDQ(operand.U32(unroll*m.lanes*out.width), out.pointer)
	}
	if unroll*m.lanes < 64 {
		m.DECQ(rounds)
		m.JNZ(operand.LabelRef("round"))
	}
	if out.width == 0 {
		m.MOVQ(out.bits, memory{Base: out.pointer})
		m.ADDQ(operand.U8(8), out.pointer)
	}
}

// next loads a source's next vector. A predicate becomes a condition for lanes of the given width.
func (m *machine) next(s *stream, width, copy, unroll int) value {
	if s.width == 0 {
		condition := m.conditionFrom(s.bits, width)
		m.SHRQ(operand.U8(m.lanes), s.bits)
		return condition
	}
	at := memory{Base: s.pointer}
	if copy%2 == 1 {
		at.Index, at.Scale = s.step, 1
	}
	v := m.op(s.width, "VMOVUPS", at)
	if copy%2 == 1 || unroll == 1 {
		m.LEAQ(memory{Base: s.pointer, Index: s.step, Scale: uint8(min(2, unroll))}, s.pointer)
	}
	return v
}

func (m *machine) put(out *stream, v value, copy int) {
	if out.width != 0 {
		m.store(v, memory{Base: out.pointer, Disp: copy * m.lanes * out.width})
		return
	}
	bits := m.GP64()
	if m.avx512 {
		m.KMOVW(v.Op, bits.As32())
	} else {
		m.emit("VMOVMSK"+floatSuffix(v.width), bits.As32(), v)
	}
	m.ORQ(bits, out.bits)
	m.RORQ(operand.U8(m.lanes), out.bits)
}

func (m *machine) conditionFrom(bits reg.GPVirtual, width int) value {
	if m.avx512 {
		k := m.K()
		m.KMOVW(bits.As32(), k)
		return value{k, width}
	}
	var each []uint64
	for lane := range m.lanes {
		each = append(each, 1<<lane)
	}
	x, own := m.XMM(), m.op(width, "VMOVUPS", m.table(fmt.Sprint("laneBits", width), width, each...))
	m.VMOVQ(bits, x)
	return m.compare("eq", m.and(m.op(width, "VPBROADCAST"+integerSuffix(width), x), own), own)
}
