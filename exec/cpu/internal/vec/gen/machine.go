package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

type memory = operand.Mem

// machine writes vector code for AVX2 or for AVX-512, and hides how they differ.
type machine struct {
	*build.Context
	avx512 bool
	lanes  int // in one vector of the current kernel
	data   map[string]memory

	trying    bool // nothing is written, but length and constants are noted
	length    int
	constants []literal
	hoisted   map[literal]value
}

// value is a vector with lanes of some width, or a condition on such lanes:
// a mask register in AVX-512, and all ones or zeros in AVX2.
type value struct {
	operand.Op
	width int
}

type literal struct {
	width int
	bits  uint64
}

func integerSuffix(width int) string { return map[int]string{4: "D", 8: "Q"}[width] }
func floatSuffix(width int) string   { return map[int]string{4: "PS", 8: "PD"}[width] }

func (m *machine) vectorSize() int {
	if m.avx512 {
		return 64
	}
	return 32
}

func (m *machine) vector(width int) operand.Op {
	switch m.lanes * width {
	case 64:
		return m.ZMM()
	case 32:
		return m.YMM()
	}
	return m.XMM()
}

// emit writes an instruction. Its sources are in Go's order, which is the reverse of Intel's.
func (m *machine) emit(opcode string, result operand.Op, sources ...operand.Op) {
	m.write(opcode, result, false, sources)
}

func (m *machine) write(opcode string, result operand.Op, updates bool, sources []operand.Op) {
	if m.length++; m.trying {
		return
	}
	in := &ir.Instruction{Opcode: opcode, Outputs: []operand.Op{result}}
	for _, source := range sources {
		if v, ok := source.(value); ok {
			source = v.Op
		}
		in.Operands, in.Inputs = append(in.Operands, source), append(in.Inputs, source)
	}
	if in.Operands = append(in.Operands, result); updates {
		in.Inputs = append(in.Inputs, result)
	}
	m.Instruction(in)
}

// op writes an instruction whose result is a new vector.
func (m *machine) op(width int, opcode string, sources ...operand.Op) value {
	v := value{m.vector(width), width}
	m.emit(opcode, v.Op, sources...)
	return v
}

func (m *machine) store(v value, to memory) { m.emit("VMOVUPS", to, v) }

func (m *machine) table(name string, width int, elements ...uint64) memory {
	if _, ok := m.data[name]; !ok {
		m.data[name] = m.StaticGlobal(name)
		m.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, element := range elements {
			if width == 4 {
				m.AppendDatum(operand.U32(element))
			} else {
				m.AppendDatum(operand.U64(element))
			}
		}
	}
	return m.data[name]
}

func (m *machine) constant(width int, bits uint64) value {
	if width == 4 {
		bits &= math.MaxUint32
	}
	if v, ok := m.hoisted[literal{width, bits}]; ok {
		return v
	}
	if m.trying {
		m.constants = append(m.constants, literal{width, bits})
		return value{m.vector(width), width}
	}
	return m.op(width, "VPBROADCAST"+integerSuffix(width), m.table(fmt.Sprintf("x%x", bits), 8, bits))
}

// like returns a constant as wide as a.
func (m *machine) like(a value, bits uint64) value { return m.constant(a.width, bits) }

// number returns a floating-point constant as wide as a.
func (m *machine) number(a value, x float64) value {
	if a.width == 4 {
		return m.like(a, uint64(math.Float32bits(float32(x))))
	}
	return m.like(a, math.Float64bits(x))
}

// integer writes "a stem b" for an instruction whose name ends in D or Q.
func (m *machine) integer(stem string, a, b value) value {
	return m.op(a.width, stem+integerSuffix(a.width), b, a)
}

// float writes "a stem b" for an instruction whose name ends in PS or PD.
func (m *machine) float(stem string, a, b value) value {
	return m.op(a.width, stem+floatSuffix(a.width), b, a)
}

func (m *machine) add(a, b value) value { return m.integer("VPADD", a, b) }
func (m *machine) sub(a, b value) value { return m.integer("VPSUB", a, b) }
func (m *machine) and(a, b value) value { return m.float("VAND", a, b) }
func (m *machine) or(a, b value) value  { return m.float("VOR", a, b) }
func (m *machine) xor(a, b value) value { return m.float("VXOR", a, b) }

func (m *machine) mask(a value, bits uint64) value { return m.and(a, m.like(a, bits)) }

func (m *machine) shift(stem string, a value, by int) value {
	return m.op(a.width, stem+integerSuffix(a.width), operand.U8(by), a)
}

func (m *machine) left(a value, by int) value  { return m.shift("VPSLL", a, by) }
func (m *machine) right(a value, by int) value { return m.shift("VPSRL", a, by) }

func (m *machine) fma(a, b, c value) value { return m.fused("VFMADD", a, b, c) }

func (m *machine) fused(stem string, a, b, c value) value {
	sum := m.op(a.width, "VMOVAPS", c)
	m.write(stem+"231"+floatSuffix(a.width), sum.Op, true, []operand.Op{b, a})
	return sum
}

func signBit(a value) uint64 { return 1 << (8*a.width - 1) }

func (m *machine) condition(width int, opcode string, sources ...operand.Op) value {
	if !m.avx512 {
		return m.op(width, opcode, sources...)
	}
	k := m.K()
	m.emit(opcode, k, sources...)
	return value{k, width}
}

// compare compares integers by a test of setp: lt, le, gt and ge are signed, and lo, ls, hi and hs are not.
func (m *machine) compare(test string, a, b value) value {
	suffix := integerSuffix(a.width)
	signed, isUnsigned := map[string]string{"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}[test]
	if m.avx512 {
		if isUnsigned {
			test, suffix = signed, "U"+suffix
		}
		code := map[string]operand.U8{"eq": 0, "lt": 1, "le": 2, "ne": 4, "ge": 5, "gt": 6}[test]
		return m.condition(a.width, "VPCMP"+suffix, code, b, a)
	}
	if isUnsigned {
		return m.compare(signed, m.xor(a, m.like(a, signBit(a))), m.xor(b, m.like(a, signBit(a))))
	}
	switch test {
	case "eq":
		return m.integer("VPCMPEQ", a, b)
	case "gt":
		return m.integer("VPCMPGT", a, b)
	case "lt":
		return m.integer("VPCMPGT", b, a)
	}
	return m.xor(m.compare(map[string]string{"ne": "eq", "le": "gt", "ge": "lt"}[test], a, b), m.like(a, math.MaxUint64))
}

// floatTests are the tests of setp on floats, with their codes for VCMPPS.
var floatTests = map[string]operand.U8{
	"eq": 0x00, "ne": 0x0c, "lt": 0x11, "le": 0x12, "gt": 0x1e, "ge": 0x1d, "num": 0x07,
	"equ": 0x08, "neu": 0x04, "ltu": 0x19, "leu": 0x1a, "gtu": 0x16, "geu": 0x15, "nan": 0x03,
}

func (m *machine) compareFloats(test string, a, b value) value {
	return m.condition(a.width, "VCMP"+floatSuffix(a.width), floatTests[test], b, a)
}

func (m *machine) isNaN(a value) value { return m.compareFloats("nan", a, a) }

// pick chooses lanes as wide as the condition's.
func (m *machine) pick(condition, yes, no value) value {
	if m.avx512 {
		return m.op(yes.width, "VPBLENDM"+integerSuffix(yes.width), yes, no, condition)
	}
	return m.op(yes.width, "VBLENDV"+floatSuffix(yes.width), condition, yes, no)
}

func (m *machine) widen(a value, signed bool) value {
	if signed {
		return m.op(8, "VPMOVSXDQ", a)
	}
	return m.op(8, "VPMOVZXDQ", a)
}

// narrow keeps the low half of each lane.
func (m *machine) narrow(a value) value {
	if m.avx512 {
		return m.op(4, "VPMOVQD", a)
	}
	return m.op(4, "VSHUFPS", operand.U8(0x88), m.op(4, "VEXTRACTF128", operand.U8(1), a), m.op(4, "VEXTRACTF128", operand.U8(0), a))
}
