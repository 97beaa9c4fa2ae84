package main

import (
	"maps"
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// half is a floating-point format of 16 bits, in the low half of a lane.
type half struct {
	name          string
	widen, narrow func(m *machine, a value) value // from and to f32, rounding to nearest
}

func halfKernels() (kernels []kernel) {
	for _, h := range []half{
		{"f16", (*machine).fromF16, (*machine).toF16},
		{"bf16", func(m *machine, a value) value { return m.left(a, 16) }, (*machine).toBF16},
	} {
		kernels = slices.Concat(kernels, h.conversions(), h.arithmetic(), h.comparisons())
	}
	return kernels
}

func (h half) conversions() []kernel {
	return []kernel{
		{"cvt.f32." + h.name, "44", "", unary(func(m *machine, a value) value {
			if h.name == "bf16" { // a plain shift, which keeps a NaN as it is
				return h.widen(m, a)
			}
			return m.canonical(h.widen(m, a))
		}), false},
		{"cvt.rn." + h.name + ".f32", "44", "", unary(h.narrow), false},
		{"cvt.rn." + h.name + "x2.f32", "444", "", binary(func(m *machine, a, b value) value { return m.packHalves(h.narrow(m, b), h.narrow(m, a)) }), false},
	}
}

// An f32 has over twice the digits of a half, so rounding twice does no harm to a sum or a product.
func (h half) arithmetic() (kernels []kernel) {
	fma := kernel{names: "fma.rn", widths: "4444", vector: func(m *machine, a, b, c value) value { return m.sumToOdd(m.float("VMUL", a, b), c) }}
	if h.name == "bf16" {
		fma.vector, fma.wide = (*machine).coarseFMA, true
	}
	for _, k := range []kernel{
		{names: "add{,.rn}", widths: "444", vector: arithmetic("VADD")},
		{names: "sub{,.rn}", widths: "444", vector: arithmetic("VSUB")},
		{names: "mul{,.rn}", widths: "444", vector: arithmetic("VMUL")},
		{names: "neg", widths: "44", vector: unary((*machine).negate)},
		{names: "abs", widths: "44", vector: unary((*machine).absolute)},
		{names: "min", widths: "444", vector: extremeFloat("VMIN", (*machine).or)},
		{names: "max", widths: "444", vector: extremeFloat("VMAX", (*machine).and)},
		fma,
	} {
		kernels = append(kernels,
			kernel{k.names + "." + h.name, k.widths, "", h.lane(k.vector, 0), k.wide},
			kernel{k.names + "." + h.name + "x2", k.widths, "", func(m *machine, a, b, c value) value {
				return m.packHalves(h.lane(k.vector, 0)(m, a, b, c), h.lane(k.vector, 16)(m, a, b, c))
			}, k.wide})
	}
	return kernels
}

func (h half) comparisons() (kernels []kernel) {
	for _, test := range slices.Sorted(maps.Keys(floatTests)) {
		kernels = append(kernels, kernel{"setp." + test + "." + h.name, "044", "",
			binary(func(m *machine, a, b value) value { return m.compareFloats(test, h.widen(m, a), h.widen(m, b)) }), false})
	}
	return kernels
}

// coarseFMA works in doubles, where no product of bf16s is out of range. It rounds to odd at
// twelve bits, which an f32 holds exactly wherever a bf16 is not zero.
func (m *machine) coarseFMA(a, b, c value) value {
	const dropped = 1<<41 - 1
	wide := func(x value) value { return m.op(8, "VCVTPS2PD", x) }
	sum := m.sumToOdd(m.float("VMUL", wide(a), wide(b)), wide(c))
	return m.toSingle(m.mask(m.or(sum, m.add(m.mask(sum, dropped), m.like(sum, dropped))), ^uint64(dropped)))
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
	odd := m.or(m.sub(sum, m.right(m.xor(sum, lost), 8*sum.width-1)), m.like(sum, 1))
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
