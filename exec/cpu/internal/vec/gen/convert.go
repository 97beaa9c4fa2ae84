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
		{"cvt.u16.{u,s}64", "48", "uint32(uint16(a))", unary(func(m *machine, a value) value { return m.extend(m.narrow(a), 16, false) }), false},
		{"cvt.rzi{,.ftz}.u32.f32", "44", "", unary((*machine).toUnsigned), false},
		{"cvt.rzi.ftz.s32.f32", "44", "", unary((*machine).toInteger), false},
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
				kernel{fmt.Sprintf("cvt.{u,s}32.%s cvt.%[1]s.{u,s}32 cvt.%[2]s16.%[1]s", small, t[0]), "44", "uint32" + wide, unary(func(m *machine, a value) value { return m.extend(a, bits, signed) }), false},
				kernel{"cvt.rn.f32." + small, "44", "math.Float32bits(float32" + wide + ")", unary(func(m *machine, a value) value { return m.op(4, "VCVTDQ2PS", m.extend(a, bits, signed)) }), false},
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

func (m *machine) toUnsigned(a value) value {
	a = m.float("VMAX", a, m.like(a, 0))
	upper := m.or(m.op(4, "VCVTTPS2DQ", m.float("VSUB", a, m.number(a, 1<<31))), m.like(a, 1<<31))
	whole := m.pick(m.compareFloats("ge", a, m.number(a, 1<<31)), upper, m.op(4, "VCVTTPS2DQ", a))
	return m.pick(m.compareFloats("ge", a, m.number(a, 1<<32)), m.like(a, 1<<32-1), whole)
}
