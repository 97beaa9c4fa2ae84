// Matrix writes the assembly of package matrix: its core.pass, for eight columns at once.
package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Terms whose largest exponent is within this of zero can be scaled in an f32.
const reach = 100

func splat(value operand.Op) reg.VecVirtual {
	word, vector := b.GP32(), b.YMM()
	b.MOVL(value, word)
	b.VMOVD(word, vector.AsX())
	b.VPBROADCASTD(vector.AsX(), vector)
	return vector
}

func constant(value int32) reg.VecVirtual { return splat(operand.U32(value)) }

func pointer(name string) reg.Register { return b.Load(b.Param(name), b.GP64()) }

func main() {
	sumRow()
	multiplyHalves()
	b.Generate()
}

// adder holds the constants of a core.
type adder struct{ least, scaling, bias, low, high, nothing reg.VecVirtual }

func newAdder(fraction, least reg.VecVirtual) adder {
	a := adder{least, fraction, constant(127), constant(-reach), constant(reach), constant(-1 << 11)}
	b.VPADDD(a.bias, a.scaling, a.scaling)
	return a
}

// terms runs body for each term: a number of the row, and a panel's line, which has values and then exponents.
type terms func(label string, body func(odd int, value, exponent, line operand.Mem))

// sum gives the exact totals of eight columns, as two vectors of doubles.
func (a adder) sum(addend reg.VecVirtual, eachTerm terms) (sums [2]reg.VecVirtual) {
	b.Comment("The addend's exponent, far below zero if it is zero.")
	top, isZero, x := b.YMM(), b.YMM(), b.YMM()
	b.VPADDD(addend, addend, top)
	b.VPXOR(isZero, isZero, isZero)
	b.VPCMPEQD(top, isZero, isZero)
	b.VPSRLD(operand.U8(24), top, top)
	b.VPSUBD(a.bias, top, top)
	b.VPMAXSD(a.least, top, top)
	b.VBLENDVPS(isZero, a.nothing, top, top)

	b.Comment("The largest exponent of all terms.")
	eachTerm("largest", func(_ int, _, exponent, line operand.Mem) {
		b.VPBROADCASTD(exponent, x)
		b.VPADDD(line.Offset(32), x, x)
		b.VPMAXSD(x, top, top)
	})

	b.Comment("The scale. One that is out of reach gives a unit of NaN, unless all terms are zero.")
	scale, unit, inReach := b.YMM(), b.YMM(), b.YMM()
	b.VPMAXSD(a.low, top, scale)
	b.VPMINSD(a.high, scale, scale)
	b.VPCMPEQD(scale, top, inReach)
	b.VPCMPEQD(a.nothing, top, x)
	b.VPOR(x, inReach, inReach)
	b.VPSUBD(scale, a.scaling, scale)
	b.VPADDD(a.bias, a.bias, unit)
	b.VPSUBD(scale, unit, unit)
	b.VPSLLD(operand.U8(23), scale, scale)
	b.VPSLLD(operand.U8(23), unit, unit)
	b.VPCMPEQD(x, x, x)
	b.VBLENDVPS(inReach, unit, x, unit)

	b.Comment("Two totals, since one could overflow.")
	totals := [2]reg.VecVirtual{b.YMM(), b.YMM()}
	b.VMULPS(scale, addend, x)
	b.VCVTTPS2DQ(x, totals[0])
	b.VPXOR(totals[1], totals[1], totals[1])
	eachTerm("sum", func(odd int, value, _, line operand.Mem) {
		b.VBROADCASTSS(value, x)
		b.VMULPS(line, x, x)
		b.VMULPS(scale, x, x)
		b.VCVTTPS2DQ(x, x)
		b.VPADDD(x, totals[odd], totals[odd])
	})

	for half := range sums {
		sums[half] = b.YMM()
		b.VCVTDQ2PD(totals[0].AsX(), sums[half])
		b.VCVTDQ2PD(totals[1].AsX(), x)
		b.VADDPD(x, sums[half], sums[half])
		b.VCVTPS2PD(unit.AsX(), x)
		b.VMULPD(x, sums[half], sums[half])
		for _, v := range []reg.VecVirtual{totals[0], totals[1], unit} {
			if half == 0 {
				b.VEXTRACTI128(operand.U8(1), v, v.AsX())
			}
		}
	}
	return sums
}

func sumRow() {
	b.TEXT("sumRow", b.NOSPLIT,
		"func(sums *float64, addends *float32, row *struct{}, places *int32, panels *struct{}, terms, count, stride int, fraction, least int32)")
	sums, addends, row, places, panel := pointer("sums"), pointer("addends"), pointer("row"), pointer("places"), pointer("panels")
	terms, count, stride := pointer("terms"), pointer("count"), pointer("stride")
	a := newAdder(splat(b.Load(b.Param("fraction"), b.GP32())), splat(b.Load(b.Param("least"), b.GP32())))

	k, place, addend := b.GP64(), b.GP64(), b.YMM()
	b.Label("panel")
	b.VMOVUPS(operand.Mem{Base: addends}, addend)
	for half, sum := range a.sum(addend, func(label string, body func(int, operand.Mem, operand.Mem, operand.Mem)) {
		b.XORL(k.As32(), k.As32())
		b.Label(label)
		for odd := range 2 {
			b.MOVL(operand.Mem{Base: places, Index: k, Scale: 4, Disp: 4 * odd}, place.As32())
			number := operand.Mem{Base: row, Index: k, Scale: 8, Disp: 8 * odd}
			body(odd, number, number.Offset(4), operand.Mem{Base: panel, Index: place, Scale: 1})
		}
		b.ADDQ(operand.U8(2), k)
		b.CMPQ(k, terms)
		b.JL(operand.LabelRef(label))
	}) {
		b.VMOVUPD(sum, operand.Mem{Base: sums, Disp: 32 * half})
	}
	b.ADDQ(operand.U8(64), sums)
	b.ADDQ(operand.U8(32), addends)
	b.ADDQ(stride, panel)
	b.DECQ(count)
	b.JNE(operand.LabelRef("panel"))
	b.VZEROUPPER()
	b.RET()
}
