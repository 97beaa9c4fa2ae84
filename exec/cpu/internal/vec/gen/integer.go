package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// A register of 16 bits has a lane of 32, whose upper half is undefined.

type body = func(m *machine, a, b, c value) value

func unary(f func(m *machine, a value) value) body {
	return func(m *machine, a, _, _ value) value { return f(m, a) }
}

func binary(f func(m *machine, a, b value) value) body {
	return func(m *machine, a, b, _ value) value { return f(m, a, b) }
}

func integerKernels() []kernel {
	kernels := []kernel{
		{names: "and.pred", widths: "000", portable: "as & bs"},
		{names: "or.pred", widths: "000", portable: "as | bs"},
		{names: "xor.pred", widths: "000", portable: "as ^ bs"},
		{names: "not.pred", widths: "00", portable: "^as"},
	}
	for _, more := range [][]kernel{sized(4), sized(8), comparisons(2), comparisons(4), comparisons(8), wordKernels(), wideningKernels(), engineKernels()} {
		kernels = append(kernels, more...)
	}
	return kernels
}

// sized returns the kernels that exist for both widths. In its patterns # is
// the number of bits, @ adds 16 to that where it makes no difference, and w is the width.
func sized(width int) []kernel {
	kernels := []kernel{
		{"add.{u,s}@", "www", "a + b", binary((*machine).add), false},
		{"sub.{u,s}@", "www", "a - b", binary((*machine).sub), false},
		{"mul.lo.{u,s}@", "www", "a * b", binary((*machine).multiply), false},
		{"mad.lo.{b,u,s}@", "wwww", "a*b + c", func(m *machine, a, b, c value) value { return m.add(m.multiply(a, b), c) }, false},
		{"and.b@", "www", "a & b", binary((*machine).and), false},
		{"or.b@", "www", "a | b", binary((*machine).or), false},
		{"xor.b@", "www", "a ^ b", binary((*machine).xor), false},
		{"not.b@", "ww", "^a", unary(func(m *machine, a value) value { return m.xor(a, m.like(a, math.MaxUint64)) }), false},
		{"neg.s@", "ww", "-a", unary(func(m *machine, a value) value { return m.sub(m.like(a, 0), a) }), false},
		{"abs.s#", "ww", "uint#(max(int#(a), -int#(a)))", unary(func(m *machine, a value) value { return m.extreme("gt", a, m.sub(m.like(a, 0), a)) }), false},
		{"mov.b# cvt.{u,s}#.{u,s}#", "ww", "a", unary(func(_ *machine, a value) value { return a }), false},
		{"selp.{b,u,s}@ selp.f#", "www0", "pick(c, a, b)", func(m *machine, a, b, c value) value { return m.pick(c, a, b) }, false},
		{"shl.b@", "ww4", "a << b", binary(func(m *machine, a, b value) value { return m.shiftBy("VPSLLV", a, b) }), false},
		{"shr.{u,b}#", "ww4", "a >> b", binary(func(m *machine, a, b value) value { return m.shiftBy("VPSRLV", a, b) }), false},
		{"shr.s#", "ww4", "uint#(int#(a) >> b)", binary((*machine).shiftSigned), false},
	}
	for _, e := range [][4]string{{"min", "s", "int#", "lt"}, {"max", "s", "int#", "gt"}, {"min", "u", "uint#", "lo"}, {"max", "u", "uint#", "hi"}} {
		kernels = append(kernels, kernel{e[0] + "." + e[1] + "#", "www", fmt.Sprintf("uint#(%s(%s(a), %[2]s(b)))", e[0], e[2]),
			binary(func(m *machine, a, b value) value { return m.extreme(e[3], a, b) }), false})
	}
	return forWidth(width, kernels)
}

func forWidth(width int, kernels []kernel) []kernel {
	text := strings.NewReplacer("#", fmt.Sprint(8*width), "@", map[int]string{4: "{32,16}", 8: "64"}[width])
	for i := range kernels {
		k := &kernels[i]
		k.names, k.portable = text.Replace(k.names), text.Replace(k.portable)
		k.widths = strings.ReplaceAll(k.widths, "w", fmt.Sprint(max(4, width)))
	}
	return kernels
}

func comparisons(width int) (kernels []kernel) {
	for _, c := range [][4]string{
		{"eq.{b,u,s}#", "eq", "==", "uint"}, {"ne.{b,u,s}#", "ne", "!=", "uint"},
		{"lt.s#", "lt", "<", "int"}, {"le.s#", "le", "<=", "int"}, {"gt.s#", "gt", ">", "int"}, {"ge.s#", "ge", ">=", "int"},
		{"{lt,lo}.u#", "lo", "<", "uint"}, {"{le,ls}.u#", "ls", "<=", "uint"}, {"{gt,hi}.u#", "hi", ">", "uint"}, {"{ge,hs}.u#", "hs", ">=", "uint"},
	} {
		kernels = append(kernels, kernel{"setp." + c[0], "0ww", fmt.Sprintf("%s#(a) %s %[1]s#(b)", c[3], c[2]),
			binary(func(m *machine, a, b value) value {
				if width == 2 {
					a, b = m.left(a, 16), m.left(b, 16)
				}
				return m.compare(c[1], a, b)
			}), false})
	}
	return forWidth(width, kernels)
}

func wordKernels() []kernel {
	return []kernel{
		{"mul.hi.u32", "444", "uint32(uint64(a) * uint64(b) >> 32)", binary(func(m *machine, a, b value) value { return m.narrow(m.right(m.product(a, b, false), 32)) }), true},
		{"mul.hi.s32", "444", "uint32(int64(int32(a)) * int64(int32(b)) >> 32)", binary(func(m *machine, a, b value) value { return m.narrow(m.right(m.product(a, b, true), 32)) }), true},
		{"mul.hi.u64", "888", "upper(bits.Mul64(a, b))", binary((*machine).upperProduct), false},
		{"div.u32", "444", "", divide(false, false), true},
		{"div.s32", "444", "", divide(true, false), true},
		{"rem.u32", "444", "", divide(false, true), true},
		{"rem.s32", "444", "", divide(true, true), true},
		{"shr.{u,b}16", "444", "uint32(uint16(a)) >> b", binary(func(m *machine, a, b value) value { return m.shiftBy("VPSRLV", m.extend(a, 16, false), b) }), false},
		{"shr.s16", "444", "uint32(int16(a) >> b)", binary(func(m *machine, a, b value) value { return m.shiftSigned(m.extend(a, 16, true), b) }), false},
		{"shf.l.wrap.b32", "4444", "b<<(c&31) | a>>(32-c&31)", func(m *machine, a, b, c value) value { return m.funnel(a, b, m.sub(m.like(c, 32), m.mask(c, 31))) }, false},
		{"shf.r.wrap.b32", "4444", "a>>(c&31) | b<<(32-c&31)", func(m *machine, a, b, c value) value { return m.funnel(a, b, m.mask(c, 31)) }, false},
		{"bfe.u32", "4444", "a >> uint8(b) &^ (math.MaxUint32 << uint8(c))", func(m *machine, a, b, c value) value {
			return m.float("VANDN", m.shiftBy("VPSLLV", m.like(a, math.MaxUint32), m.mask(c, 0xff)), m.shiftBy("VPSRLV", a, m.mask(b, 0xff)))
		}, false},
		{"popc.b32", "44", "uint32(bits.OnesCount32(a))", unary((*machine).population), false},
		{"clz.b32", "44", "uint32(bits.LeadingZeros32(a))", unary((*machine).leadingZeros), false},
		{"brev.b32", "44", "bits.Reverse32(a)", unary((*machine).reverse), false},
		{"bfe.s32", "4444", "", (*machine).signedField, false},
		{"min.u16", "444", "", shortExtreme("lo", false), false},
		{"max.u16", "444", "", shortExtreme("hi", false), false},
		{"min.s16", "444", "", shortExtreme("lt", true), false},
		{"max.s16", "444", "", shortExtreme("gt", true), false},
		{"dp4a.u32.u32", "4444", "", byteDot(false), false},
		{"dp4a.s32.s32", "4444", "", byteDot(true), false},
		{"prmt.b32", "4444", "", (*machine).permuteBytes, false},
	}
}

func wideningKernels() (kernels []kernel) {
	for _, t := range [][2]string{{"u", "uint"}, {"s", "int"}} {
		signed, wide := t[0] == "s", fmt.Sprintf("uint64(%s32(a)) * uint64(%[1]s32(b))", t[1])
		kernels = append(kernels,
			kernel{"mul.wide." + t[0] + "32", "844", wide, binary(func(m *machine, a, b value) value { return m.product(a, b, signed) }), false},
			kernel{"mad.wide." + t[0] + "32", "8448", wide + " + c", func(m *machine, a, b, c value) value { return m.add(m.product(a, b, signed), c) }, false},
			kernel{"mul.wide." + t[0] + "16", "444", fmt.Sprintf("uint32(%s16(a)) * uint32(%[1]s16(b))", t[1]),
				binary(func(m *machine, a, b value) value {
					return m.multiply(m.extend(a, 16, signed), m.extend(b, 16, signed))
				}), false},
		)
	}
	return kernels
}

// engineKernels serve no instruction of their own.
func engineKernels() []kernel {
	locate := func(m *machine, a, b, c value) value { // the offset of a from b, or all ones if that is above c
		offset := m.sub(a, b)
		offset = m.pick(m.compare("hi", offset, c), m.like(a, math.MaxUint64), offset)
		if offset.width == 8 {
			return m.narrow(offset)
		}
		return offset
	}
	return []kernel{
		{"locate.b32", "4444", "pick(a-b > c, math.MaxUint32, a-b)", locate, false},
		{"locate.b64", "4888", "pick(a-b > c, math.MaxUint32, uint32(a-b))", locate, false},
		{"disjoint.b32", "044", "a&b == 0", binary(func(m *machine, a, b value) value { return m.compare("eq", m.and(a, b), m.like(a, 0)) }), false},
		{"interleave.b32", "4444", "a>>4*b + a&15 + c", func(m *machine, a, b, c value) value {
			return m.add(m.multiply(m.right(a, 4), b), m.add(m.mask(a, 15), c))
		}, false},
		{"pack.b32", "444", "a&0xffff | b<<16", binary((*machine).packHalves), false},
		{"pack.b64", "844", "uint64(a) | uint64(b)<<32", binary(func(m *machine, a, b value) value { return m.or(m.widen(a, false), m.left(m.widen(b, false), 32)) }), false},
		{"unpack.b64", "484", "uint32(a >> b)", binary(func(m *machine, a, b value) value { return m.narrow(m.shiftBy("VPSRLV", a, b)) }), false},
	}
}

func (m *machine) packHalves(low, high value) value {
	return m.or(m.mask(low, 0xffff), m.left(high, 16))
}

func (m *machine) multiply(a, b value) value {
	if a.width == 4 || m.avx512 {
		return m.integer("VPMULL", a, b)
	}
	cross := m.add(m.op(8, "VPMULUDQ", m.right(a, 32), b), m.op(8, "VPMULUDQ", m.right(b, 32), a))
	return m.add(m.op(8, "VPMULUDQ", a, b), m.left(cross, 32))
}

func (m *machine) product(a, b value, signed bool) value {
	return m.op(8, map[bool]string{false: "VPMULUDQ", true: "VPMULDQ"}[signed], m.widen(a, false), m.widen(b, false))
}

func (m *machine) upperProduct(a, b value) value {
	times := func(x, y value) value { return m.op(8, "VPMULUDQ", x, y) }
	highA, highB := m.right(a, 32), m.right(b, 32)
	first := m.add(times(highA, b), m.right(times(a, b), 32))
	second := m.add(times(a, highB), m.mask(first, math.MaxUint32))
	return m.add(m.add(times(highA, highB), m.right(first, 32)), m.right(second, 32))
}

// extreme returns a where it passes the test against b, and otherwise b.
func (m *machine) extreme(test string, a, b value) value {
	if a.width == 8 && !m.avx512 {
		return m.pick(m.compare(test, a, b), a, b)
	}
	return m.integer(map[string]string{"lt": "VPMINS", "gt": "VPMAXS", "lo": "VPMINU", "hi": "VPMAXU"}[test], a, b)
}

func (m *machine) shiftBy(stem string, a, by value) value {
	if a.width != by.width {
		by = m.widen(by, false)
	}
	return m.integer(stem, a, by)
}

func (m *machine) shiftSigned(a, by value) value {
	if a.width == 4 || m.avx512 {
		return m.shiftBy("VPSRAV", a, by)
	}
	sign := m.compare("lt", a, m.like(a, 0))
	return m.xor(m.shiftBy("VPSRLV", m.xor(a, sign), by), sign)
}

// extend widens the low bits of a lane of 32.
func (m *machine) extend(a value, bits int, signed bool) value {
	if signed {
		return m.shift("VPSRA", m.left(a, 32-bits), 32-bits)
	}
	return m.mask(a, 1<<bits-1)
}

// funnel returns the low word of high:low shifted right, by at most 32.
func (m *machine) funnel(low, high, by value) value {
	return m.or(m.shiftBy("VPSRLV", low, by), m.shiftBy("VPSLLV", high, m.sub(m.like(by, 32), by)))
}

func (m *machine) population(a value) value {
	a = m.sub(a, m.mask(m.right(a, 1), 0x55555555))
	a = m.add(m.mask(a, 0x33333333), m.mask(m.right(a, 2), 0x33333333))
	a = m.mask(m.add(a, m.right(a, 4)), 0x0f0f0f0f)
	return m.right(m.multiply(a, m.like(a, 0x01010101)), 24)
}

func (m *machine) leadingZeros(a value) value {
	for by := 1; by < 32; by *= 2 {
		a = m.or(a, m.right(a, by))
	}
	return m.sub(m.like(a, 32), m.population(a))
}

func (m *machine) reverse(a value) value {
	for i, lower := range []uint64{0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0xffff} {
		a = m.or(m.mask(m.right(a, 1<<i), lower), m.left(m.mask(a, lower), 1<<i))
	}
	return a
}

func (m *machine) signedField(a, start, length value) value {
	length = m.mask(length, 0xff)
	spare := m.sub(m.like(a, 32), m.extreme("lt", length, m.like(a, 32)))
	return m.shiftSigned(m.shiftBy("VPSLLV", m.shiftSigned(a, m.mask(start, 0xff)), spare), spare)
}

func shortExtreme(test string, signed bool) body {
	return binary(func(m *machine, a, b value) value {
		return m.extreme(test, m.extend(a, 16, signed), m.extend(b, 16, signed))
	})
}

func byteDot(signed bool) body {
	return func(m *machine, a, b, c value) value {
		for at := 0; at < 32; at += 8 {
			c = m.add(c, m.multiply(m.extend(m.right(a, at), 8, signed), m.extend(m.right(b, at), 8, signed)))
		}
		return c
	}
}

// permuteBytes spreads the four selectors over the bytes of a lane, and lets each pick within its lane.
func (m *machine) permuteBytes(a, b, c value) value {
	c = m.mask(m.or(m.mask(c, 0xff), m.left(m.mask(c, 0xff00), 8)), 0x00ff00ff)
	c = m.or(c, m.left(c, 4))
	starts := slices.Repeat([]uint64{0, 0x04040404, 0x08080808, 0x0c0c0c0c}, 4)
	index := m.or(m.mask(c, 0x03030303), m.op(4, "VMOVUPS", m.table("laneStarts", 4, starts...)))
	where := func(bit int, yes, no value) value { // the index 0 picks the first byte of the table, and 1 the second
		ones := m.op(4, "VPSHUFB", m.mask(m.right(c, bit), 0x01010101), m.like(c, 0xff00))
		return m.or(m.and(ones, yes), m.float("VANDN", ones, no))
	}
	chosen := where(2, m.op(4, "VPSHUFB", index, b), m.op(4, "VPSHUFB", index, a))
	return where(3, m.op(4, "VPSHUFB", m.mask(m.right(chosen, 7), 0x01010101), m.like(c, 0xff00)), chosen)
}

// toDouble converts an integer of 32 bits exactly.
func (m *machine) toDouble(a value, signed bool) value {
	if signed {
		return m.op(8, "VCVTDQ2PD", a)
	}
	x := m.toDouble(m.xor(a, m.like(a, 1<<31)), true)
	return m.float("VADD", x, m.number(x, 1<<31))
}

// The codes of the directions of rounding.
const (
	nearest operand.U8 = iota + 8
	down
	up
	towardZero
)

func (m *machine) round(a value, direction operand.U8) value {
	return m.op(a.width, map[bool]string{false: "VROUND", true: "VRNDSCALE"}[m.avx512]+floatSuffix(a.width), direction, a)
}

// wholeBits leaves a whole double, below 2^51, as an integer in the low bits of its lane.
func (m *machine) wholeBits(x value) value { return m.float("VADD", x, m.number(x, 3<<51)) }

// divide works in doubles, in which the truncated quotient is exact.
func divide(signed, remainder bool) body {
	return binary(func(m *machine, a, b value) value {
		result := m.narrow(m.wholeBits(m.round(m.float("VDIV", m.toDouble(a, signed), m.toDouble(b, signed)), towardZero)))
		if remainder {
			result = m.sub(a, m.multiply(result, b))
		}
		return m.pick(m.compare("eq", b, m.like(b, 0)), m.like(b, math.MaxUint32), result)
	})
}
