package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

func conversionKernels() []kernel {
	kernels := []kernel{
		{"cvt.{u,s}32.{u,s}64", "48", "uint32(a)", unary((*machine).narrow), false},
		{"cvt.rn.f32.s32", "44", "math.Float32bits(float32(int32(a)))", unary(func(m *machine, a value) value { return m.op(4, "VCVTDQ2PS", a) }), false},
		{"cvt.rn.f32.u32", "44", "math.Float32bits(float32(a))", unary(func(m *machine, a value) value { return m.toSingle(m.toDouble(a, false)) }), true},
		{"cvt.f64.f32", "84", "", unary(func(m *machine, a value) value { return m.op(8, "VCVTPS2PD", a) }), false},
		{"cvt.rn.f32.f64", "48", "", unary((*machine).toSingle), false},
		{"cvt.sat.f32.f32", "44", "", unary((*machine).saturate), false},
	}
	for _, t := range [][2]string{{"u", "uint"}, {"s", "int"}} {
		signed := t[0] == "s"
		kernels = append(kernels,
			kernel{"cvt.{u,s}64." + t[0] + "32", "84", "uint64(" + t[1] + "32(a))", unary(func(m *machine, a value) value { return m.widen(a, signed) }), false},
			kernel{"cvt.rn.f64." + t[0] + "32", "84", "math.Float64bits(float64(" + t[1] + "32(a)))", unary(func(m *machine, a value) value { return m.toDouble(a, signed) }), false})
		for _, bits := range []int{8, 16} {
			small, wide := fmt.Sprint(t[0], bits), fmt.Sprintf("(%s%d(a))", t[1], bits)
			kernels = append(kernels,
				kernel{fmt.Sprintf("cvt.{u,s}32.%s cvt.%[1]s.{u,s}32", small), "44", "uint32" + wide, unary(func(m *machine, a value) value { return m.extend(a, bits, signed) }), false},
				kernel{"cvt.{u,s}64." + small, "84", "uint64" + wide, unary(func(m *machine, a value) value { return m.widen(m.extend(a, bits, signed), signed) }), false})
		}
	}
	for i, name := range []string{"rni", "rmi", "rpi", "rzi"} {
		direction := nearest + operand.U8(i)
		kernels = append(kernels,
			kernel{"cvt." + name + ".f32.f32", "44", "", unary(func(m *machine, a value) value { return m.canonical(m.round(a, direction)) }), false},
			kernel{"cvt." + name + ".f64.f64", "88", "", unary(func(m *machine, a value) value { return m.round(a, direction) }), false},
			kernel{"cvt." + name + ".s32.f32", "44", "", unary(func(m *machine, a value) value { return m.toInteger(m.round(a, direction)) }), false})
	}
	return kernels
}

func (m *machine) saturate(a value) value {
	return m.float("VMIN", m.float("VMAX", a, m.like(a, 0)), m.number(a, 1))
}

func (m *machine) toInteger(a value) value {
	whole := m.pick(m.compareFloats("ge", a, m.number(a, 1<<31)), m.like(a, 1<<31-1), m.op(4, "VCVTTPS2DQ", a))
	return m.pick(m.isNaN(a), m.like(a, 0), whole)
}

// half is a floating-point format of 16 bits, in the low half of a lane.
type half struct {
	name          string
	widen, narrow func(m *machine, a value) value // from and to f32, rounding to nearest
}

func halfKernels() (kernels []kernel) {
	f16 := half{"f16", (*machine).fromF16, (*machine).toF16}
	for _, h := range []half{f16, {"bf16", func(m *machine, a value) value { return m.left(a, 16) }, (*machine).toBF16}} {
		kernels = append(kernels,
			kernel{"cvt.f32." + h.name, "44", "", unary(func(m *machine, a value) value {
				if h.name == "bf16" { // a plain shift, which keeps a NaN as it is
					return h.widen(m, a)
				}
				return m.canonical(h.widen(m, a))
			}), false},
			kernel{"cvt.rn." + h.name + ".f32", "44", "", unary(h.narrow), false},
			kernel{"cvt.rn." + h.name + "x2.f32", "444", "", binary(func(m *machine, a, b value) value { return m.packHalves(h.narrow(m, b), h.narrow(m, a)) }), false})
	}
	// An f32 has over twice the digits of an f16, so rounding twice does no harm to a sum or a product.
	for _, k := range []kernel{
		{names: "add{,.rn}", widths: "444", vector: arithmetic("VADD")},
		{names: "sub{,.rn}", widths: "444", vector: arithmetic("VSUB")},
		{names: "mul{,.rn}", widths: "444", vector: arithmetic("VMUL")},
		{names: "fma.rn", widths: "4444", vector: func(m *machine, a, b, c value) value { return m.sumToOdd(m.float("VMUL", a, b), c) }},
	} {
		kernels = append(kernels,
			kernel{k.names + ".f16", k.widths, "", f16.lane(k.vector, 0), false},
			kernel{k.names + ".f16x2", k.widths, "", func(m *machine, a, b, c value) value {
				return m.packHalves(f16.lane(k.vector, 0)(m, a, b, c), f16.lane(k.vector, 16)(m, a, b, c))
			}, false})
	}
	return kernels
}

// lane applies f, in f32, to the halves that start at some bit.
func (h half) lane(f body, shift int) body {
	return func(m *machine, a, b, c value) value {
		sources := []value{a, b, c}
		for i, source := range sources {
			if source.Op != nil && shift > 0 {
				source = m.right(source, shift)
			}
			if source.Op != nil {
				sources[i] = h.widen(m, source)
			}
		}
		return h.narrow(m, f(m, sources[0], sources[1], sources[2]))
	}
}

// sumToOdd adds, and rounds an inexact sum to the neighbour whose last bit is set, which rounds again safely.
func (m *machine) sumToOdd(a, b value) value {
	sum := m.float("VADD", a, b)
	fromB := m.float("VSUB", sum, a)
	lost := m.float("VADD", m.float("VSUB", a, m.float("VSUB", sum, fromB)), m.float("VSUB", b, fromB))
	odd := m.or(m.sub(sum, m.right(m.xor(sum, lost), 31)), m.like(sum, 1))
	return m.pick(m.compareFloats("ne", lost, m.like(lost, 0)), odd, sum)
}

func (m *machine) fromF16(a value) value {
	if m.avx512 {
		return m.op(4, "VCVTPH2PS", m.op(2, "VPMOVDW", a))
	}
	a = m.mask(a, 0xffff)
	return m.op(4, "VCVTPH2PS", m.op(2, "VPACKUSDW", m.op(2, "VEXTRACTF128", operand.U8(1), a), m.op(2, "VEXTRACTF128", operand.U8(0), a)))
}

func (m *machine) toF16(a value) value {
	return m.op(4, "VPMOVZXWD", m.op(2, "VCVTPS2PH", operand.U8(0), m.canonical(a)))
}

func (m *machine) toBF16(a value) value {
	rounded := m.right(m.add(m.add(a, m.like(a, 0x7fff)), m.mask(m.right(a, 16), 1)), 16)
	return m.pick(m.isNaN(a), m.like(a, 0x7fff), rounded)
}
