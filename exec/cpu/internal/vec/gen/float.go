package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

func floatKernels() []kernel {
	kernels := slices.Concat(floatComparisons(4), floatComparisons(8), doubleKernels(), halfKernels())
	kernels = slices.Concat(kernels, signKernels(), directedKernels())
	for _, k := range singleKernels() { // ~ marks where .ftz goes
		plain, flushed := k, k
		plain.names, flushed.names = strings.ReplaceAll(k.names, "~", ""), strings.ReplaceAll(k.names, "~", ".ftz")
		plain.vector = func(m *machine, a, b, c value) value { return m.canonical(k.vector(m, a, b, c)) }
		flushed.vector = func(m *machine, a, b, c value) value {
			return m.flush(plain.vector(m, m.flush(a), m.flush(b), m.flush(c)))
		}
		if strings.HasPrefix(k.names, "rsqrt") { // which sees to NaNs itself
			plain.vector = k.vector
		}
		if strings.Contains(k.names, "mul") || strings.Contains(k.names, "fma") || strings.Contains(k.names, "full") {
			flushed.vector = underflowing(plain.vector)
		}
		if flushed.portable = ""; k.portable != "" {
			plain.portable = "canonical(" + k.portable + ")"
		}
		kernels = append(kernels, plain, flushed)
	}
	return kernels
}

// directedKernels are the plain ones again, which run with the processor's rounding changed.
func directedKernels() (kernels []kernel) {
	for _, k := range slices.Concat(singleKernels(), doubleKernels()) {
		opcode, _, _ := strings.Cut(strings.ReplaceAll(k.mnemonics()[0], "~", ""), ".")
		if !slices.Contains([]string{"add", "sub", "mul", "fma"}, opcode) {
			continue
		}
		f := k.vector
		if k.width(0) == 4 {
			f = func(m *machine, a, b, c value) value { return m.canonical(k.vector(m, a, b, c)) }
		}
		for _, direction := range directions {
			kernels = append(kernels, kernel{fmt.Sprintf("%s.%s.f%d", opcode, direction, 8*k.width(0)), k.widths, "", f, false})
		}
	}
	return kernels
}

// directions are in the order of their codes in MXCSR, from 1.
var directions = []string{"rm", "rp", "rz"}

// rounding returns the code of the direction that a kernel runs in.
func (k kernel) rounding() int {
	words := strings.Split(k.names, ".")
	if len(words) != 3 {
		return 0
	}
	return 1 + slices.Index(directions, words[1])
}

// setRounding is safe since Go does not preempt assembly.
func (m *machine) setRounding(code int) {
	const usual = 0x1f80
	m.LDMXCSR(m.table(fmt.Sprint("rounding", code), 4, uint64(usual|code<<13)))
}

// underflowing flushes a result that is too small before a subnormal's rounding, as twice the result shows.
func underflowing(f body) body {
	return func(m *machine, a, b, c value) value {
		a, b, c = m.flush(a), m.flush(b), m.flush(c)
		result := f(m, a, b, c)
		if c.Op != nil {
			c = m.float("VADD", c, c)
		}
		twice := m.absolute(f(m, m.float("VADD", a, a), b, c))
		return m.pick(m.compareFloats("lt", twice, m.number(twice, 0x1p-125)), m.mask(result, 1<<31), result)
	}
}

func signKernels() []kernel {
	copySign := binary(func(m *machine, a, b value) value { return m.or(m.mask(a, signBit(a)), m.absolute(b)) })
	negating := func(stem string) body {
		return func(m *machine, a, b, c value) value { return m.canonical(m.fused(stem, a, b, c)) }
	}
	return []kernel{
		{"copysign.f32", "444", "a&(1<<31) | b&^(1<<31)", copySign, false},
		{"copysign.f64", "888", "a&(1<<63) | b&^(1<<63)", copySign, false},
		// The engine joins a neg and an fma into these.
		{"fnma.f32", "4444", "canonical(float.FMA32(-f32(a), f32(b), f32(c)))", negating("VFNMADD"), false},
		{"fms.f32", "4444", "canonical(float.FMA32(f32(a), f32(b), -f32(c)))", negating("VFMSUB"), false},
	}
}

func arithmetic(stem string) body {
	return binary(func(m *machine, a, b value) value { return m.float(stem, a, b) })
}

func singleKernels() []kernel {
	return []kernel{
		{"add{,.rn}~.f32", "444", "f32(a) + f32(b)", arithmetic("VADD"), false},
		{"sub{,.rn}~.f32", "444", "f32(a) - f32(b)", arithmetic("VSUB"), false},
		{"mul{,.rn}~.f32", "444", "f32(a) * f32(b)", arithmetic("VMUL"), false},
		{"div.{rn,full}~.f32", "444", "f32(a) / f32(b)", arithmetic("VDIV"), false},
		{"{fma,mad}.rn~.f32", "4444", "float.FMA32(f32(a), f32(b), f32(c))", (*machine).fma, false},
		{"div.approx~.f32", "444", "", binary((*machine).approximateQuotient), false},
		{"rcp.{rn,approx}~.f32", "44", "1 / f32(a)", unary((*machine).reciprocal), false},
		{"sqrt.{rn,approx}~.f32", "44", "float32(math.Sqrt(float64(f32(a))))", unary((*machine).root), false},
		{"rsqrt.approx~.f32", "44", "float32(1 / math.Sqrt(float64(f32(a))))", unary((*machine).reciprocalRoot), false},
		{"ex2.approx~.f32", "44", "", inDoubles((*machine).exp2), true},
		{"neg~.f32", "44", "-f32(a)", unary((*machine).negate), false},
		{"abs~.f32", "44", "f32(a &^ (1 << 31))", unary((*machine).absolute), false},
		{"min~.f32", "444", "", extremeFloat("VMIN", (*machine).or), false},
		{"max~.f32", "444", "", extremeFloat("VMAX", (*machine).and), false},
	}
}

// doubleKernels give the order in which the sources' NaNs take precedence.
func doubleKernels() []kernel {
	double := func(names, widths, precedence string, f body) kernel {
		return kernel{names, widths, "", func(m *machine, a, b, c value) value {
			result, sources := f(m, a, b, c), map[rune]value{'a': a, 'b': b, 'c': c}
			var ordered []value
			for _, name := range precedence {
				ordered = append(ordered, sources[name])
			}
			return m.propagate(result, ordered)
		}, false}
	}
	return []kernel{
		double("add{,.rn}.f64", "888", "ba", arithmetic("VADD")),
		double("sub{,.rn}.f64", "888", "ba", arithmetic("VSUB")),
		double("mul{,.rn}.f64", "888", "ba", arithmetic("VMUL")),
		double("div.rn.f64", "888", "ab", arithmetic("VDIV")),
		double("{fma,mad}.rn.f64", "8888", "bca", (*machine).fma),
		double("rcp.rn.f64", "88", "a", unary((*machine).reciprocal)),
		double("sqrt.rn.f64", "88", "a", unary((*machine).root)),
		double("neg.f64", "88", "a", unary((*machine).negate)),
		double("abs.f64", "88", "a", unary((*machine).absolute)),
		double("min.f64", "888", "ba", extremeFloat("VMIN", (*machine).or)),
		double("max.f64", "888", "ba", extremeFloat("VMAX", (*machine).and)),
	}
}

func floatComparisons(width int) (kernels []kernel) {
	holds := map[string]string{"eq": "x == y", "ne": "x < y || x > y", "lt": "x < y", "le": "x <= y", "gt": "x > y", "ge": "x >= y", "num": "x <= y || x > y"}
	opposite := map[string]string{"equ": "ne", "neu": "eq", "ltu": "ge", "leu": "gt", "gtu": "le", "geu": "lt", "nan": "num"}
	for _, test := range slices.Sorted(maps.Keys(floatTests)) {
		portable, ok := holds[test]
		if !ok {
			portable = "!(" + holds[opposite[test]] + ")"
		}
		kernels = append(kernels, kernel{"setp." + test + ".f#", "0ww", strings.NewReplacer("x", "f#(a)", "y", "f#(b)").Replace(portable),
			binary(func(m *machine, a, b value) value { return m.compareFloats(test, a, b) }), false})
		if width == 4 {
			kernels = append(kernels, kernel{"setp." + test + ".ftz.f32", "0ww", "",
				binary(func(m *machine, a, b value) value { return m.compareFloats(test, m.flush(a), m.flush(b)) }), false})
		}
	}
	return forWidth(width, kernels)
}

func (m *machine) canonical(a value) value { return m.pick(m.isNaN(a), m.like(a, 0x7fffffff), a) }

func (m *machine) flush(a value) value {
	if a.Op == nil {
		return a
	}
	return m.pick(m.compare("eq", m.mask(a, 0x7f800000), m.like(a, 0)), m.mask(a, 1<<31), a)
}

// propagate gives each NaN of a result the payload of the first source that is one.
func (m *machine) propagate(result value, sources []value) value {
	isNaN := m.isNaN(result)
	return m.unlessAny(isNaN, result, func() value {
		nan := m.like(result, 0xfff8<<48)
		for _, source := range slices.Backward(sources) {
			nan = m.pick(m.isNaN(source), m.or(source, m.like(source, 1<<51)), nan)
		}
		return m.pick(isNaN, nan, result)
	})
}

func (m *machine) negate(a value) value     { return m.xor(a, m.like(a, signBit(a))) }
func (m *machine) absolute(a value) value   { return m.mask(a, signBit(a)-1) }
func (m *machine) root(a value) value       { return m.op(a.width, "VSQRT"+floatSuffix(a.width), a) }
func (m *machine) reciprocal(a value) value { return m.float("VDIV", m.number(a, 1), a) }

func (m *machine) approximateQuotient(a, b value) value {
	huge := m.compareFloats("gt", m.absolute(b), m.number(b, 0x1p126))
	return m.pick(huge, m.float("VMUL", a, m.mask(b, signBit(b))), m.float("VDIV", a, b))
}

// extremeFloat ignores a single NaN, and joins the signs of two zeros.
func extremeFloat(stem string, join func(m *machine, a, b value) value) body {
	return binary(func(m *machine, a, b value) value {
		return m.pick(m.isNaN(b), a, m.pick(m.compareFloats("eq", a, b), join(m, a, b), m.float(stem, a, b)))
	})
}

func (m *machine) toSingle(a value) value {
	return m.op(4, map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[m.avx512], a)
}

// inDoubles computes a function of an f32 so precisely that it rounds as the scalar function does.
func inDoubles(f func(m *machine, x value) value) body {
	return unary(func(m *machine, a value) value { return m.toSingle(f(m, m.op(8, "VCVTPS2PD", a))) })
}

// reciprocalRoot corrects the processor's guess once by a little too much, and once by a little
// too little. If both round alike, that is the nearest f32. If not, which is rare, it works in doubles.
func (m *machine) reciprocalRoot(x value) value {
	guess, terms := m.op(4, map[bool]string{false: "VRSQRTPS", true: "VRSQRT14PS"}[m.avx512], x), 3
	if m.avx512 {
		terms = 2
	}
	// With e = 1 - x*guess², the root is guess * (1 + e/2 + 3e²/8 + 5e³/16 + ...).
	product := m.float("VMUL", x, guess)
	e := m.fused("VFNMADD", m.fused("VFMSUB", x, guess, product), guess, m.fused("VFNMADD", product, guess, m.number(x, 1)))
	step := m.float("VMUL", m.float("VMUL", guess, e), m.polynomial(e, []float64{1.0 / 2, 3.0 / 8, 5.0 / 16}[:terms]...))
	root := m.fma(step, m.number(x, 1+0x1p-20), guess)
	return m.unlessAny(m.compareFloats("neu", root, m.fma(step, m.number(x, 1-0x1p-20), guess)), root, func() value {
		return m.canonical(m.inHalves(x, inDoubles(func(m *machine, x value) value { return m.reciprocal(m.root(x)) })))
	})
}

// inHalves applies f, which needs lanes of twice the width, to each half of a vector.
func (m *machine) inHalves(x value, f body) value {
	extract, insert := "VEXTRACTF128", "VINSERTF128"
	if m.avx512 {
		extract, insert = "VEXTRACTF64X4", "VINSERTF64X4"
	}
	whole := x
	for half := range operand.U8(2) {
		m.lanes /= 2
		result := f(m, m.op(4, extract, half, x), value{}, value{})
		m.lanes *= 2
		whole = m.op(4, insert, half, result, whole)
	}
	return whole
}

// unlessAny returns usual, or what rare computes if a condition holds in any lane.
func (m *machine) unlessAny(condition, usual value, rare func() value) value {
	if m.trying {
		m.length += 12
		return usual
	}
	result, done, hoisted := m.op(usual.width, "VMOVAPS", usual), fmt.Sprint("usual", m.length), m.hoisted
	if m.avx512 {
		m.KORTESTW(condition.Op, condition.Op)
	} else {
		m.VPTEST(condition.Op, condition.Op)
	}
	m.JZ(operand.LabelRef(done))
	m.hoisted = nil
	m.emit("VMOVAPS", result.Op, rare())
	m.hoisted = hoisted
	m.Label(done)
	return result
}

func (m *machine) polynomial(x value, coefficients ...float64) value {
	sum := m.number(x, coefficients[len(coefficients)-1])
	for _, c := range slices.Backward(coefficients[:len(coefficients)-1]) {
		sum = m.fma(sum, x, m.number(x, c))
	}
	return sum
}

func (m *machine) exp2(x value) value {
	x = m.float("VMAX", m.number(x, -200), m.float("VMIN", m.number(x, 200), x)) // a NaN passes through
	whole := m.round(x, nearest)
	series := []float64{1}
	for n := 1; n <= 13; n++ {
		series = append(series, series[n-1]*math.Ln2/float64(n))
	}
	scale := m.add(m.left(m.wholeBits(whole), 52), m.number(x, 1))
	return m.float("VMUL", m.polynomial(m.float("VSUB", x, whole), series...), scale)
}
