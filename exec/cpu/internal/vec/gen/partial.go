package main

import "math"

// These kernels give a NaN wherever they cannot be sure of the scalar function's
// last bit, and the engine then asks that function. It happens to about one lane
// in a thousand, and to arguments that are zero, subnormal, huge or not numbers.
func partialKernels() []kernel {
	return []kernel{
		{"partial.sin.approx{,.ftz}.f32", "44", "", ifSure(sine(0)), true},
		{"partial.cos.approx{,.ftz}.f32", "44", "", ifSure(sine(0.5)), true},
		{"partial.lg2.approx{,.ftz}.f32", "44", "", ifSure((*machine).log2), true},
		{"partial.tanh.approx.f32", "44", "", ifSure((*machine).tanh), true},
		{"partial.rcp.approx.ftz.f64", "88", "", unary((*machine).upperReciprocal), false},
	}
}

// estimate returns a function of x, and a bound on its error beyond a relative 2^-36.
type estimate func(m *machine, x value) (y, doubt value)

func ifSure(f estimate) body {
	return unary(func(m *machine, a value) value {
		y, doubt := f(m, m.op(8, "VCVTPS2PD", a))
		doubt = m.fma(m.absolute(y), m.number(y, 0x1p-36), doubt)
		low, high := m.toSingle(m.float("VSUB", y, doubt)), m.toSingle(m.float("VADD", y, doubt))
		return m.pick(m.compareFloats("eq", low, high), low, m.like(low, 0x7fffffff))
	})
}

// sine is that of x plus so many times pi.
func sine(phase float64) estimate {
	series := []float64{1}
	for n := 2.0; n <= 16; n += 2 {
		series = append(series, -series[len(series)-1]/n/(n+1))
	}
	return func(m *machine, x value) (y, doubt value) {
		turns := m.round(m.fma(x, m.number(x, 1/math.Pi), m.number(x, phase)), nearest)
		rest := m.fma(m.float("VSUB", turns, m.number(x, phase)), m.number(x, -math.Pi), x)
		y = m.float("VMUL", rest, m.polynomial(m.float("VMUL", rest, rest), series...))
		y = m.float("VMAX", m.float("VMIN", y, m.number(x, 2)), m.number(x, -2))
		return m.xor(y, m.left(m.wholeBits(turns), 63)), m.fma(m.absolute(x), m.number(x, 0x1p-48), m.number(x, 0x1p-125))
	}
}

func (m *machine) log2(x value) (y, doubt value) {
	least := math.Float64bits(math.Sqrt2 / 2)
	shifted := m.add(x, m.like(x, math.Float64bits(1)-least))
	exponent := m.float("VSUB", m.or(m.right(shifted, 52), m.number(x, 0x1p52)), m.number(x, 0x1p52+1023))
	digits := m.add(m.mask(shifted, 1<<52-1), m.like(x, least))
	s := m.float("VDIV", m.float("VSUB", digits, m.number(x, 1)), m.float("VADD", digits, m.number(x, 1)))
	var series []float64 // of the inverse hyperbolic tangent
	for n := 1.0; n <= 15; n += 2 {
		series = append(series, 2/math.Ln2/n)
	}
	doubt = m.pick(m.compareFloats("ge", x, m.number(x, 0x1p-126)), m.fma(x, m.like(x, 0), m.number(x, 0x1p-48)), m.number(x, 1))
	return m.fma(s, m.polynomial(m.float("VMUL", s, s), series...), exponent), doubt
}

func (m *machine) tanh(x value) (y, doubt value) {
	power := m.exp2(m.float("VMUL", x, m.number(x, 2*math.Log2E)))
	return m.float("VDIV", m.float("VSUB", power, m.number(x, 1)), m.float("VADD", power, m.number(x, 1))), m.number(x, 0x1p-48)
}

func (m *machine) upperReciprocal(a value) value {
	const upper = 0xffffffff << 32
	r := m.mask(m.reciprocal(m.mask(a, upper)), upper)
	smaller := m.float("VMIN", m.absolute(a), m.absolute(r))
	return m.pick(m.compareFloats("gt", smaller, m.number(a, 0x1p-1000)), r, m.like(a, math.MaxUint64))
}
