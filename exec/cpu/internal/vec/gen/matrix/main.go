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
	b.TEXT("sumRow", b.NOSPLIT,
		"func(sums *float64, addends *float32, row *struct{}, places *int32, panels *struct{}, terms, count, stride int, fraction, least int32)")
	sums, addends, row, places, panel := pointer("sums"), pointer("addends"), pointer("row"), pointer("places"), pointer("panels")
	terms, count, stride := pointer("terms"), pointer("count"), pointer("stride")
	least := splat(b.Load(b.Param("least"), b.GP32()))
	bias, low, high, nothing := constant(127), constant(-reach), constant(reach), constant(-1<<11)
	scaling := splat(b.Load(b.Param("fraction"), b.GP32()))
	b.VPADDD(bias, scaling, scaling)

	k, place := b.GP64(), b.GP64()
	// eachTerm loops over the row, two terms at a time. A number and a panel's line each have values, then exponents.
	eachTerm := func(label string, body func(odd int, number, line operand.Mem)) {
		b.XORL(k.As32(), k.As32())
		b.Label(label)
		for odd := range 2 {
			b.MOVL(operand.Mem{Base: places, Index: k, Scale: 4, Disp: 4 * odd}, place.As32())
			body(odd, operand.Mem{Base: row, Index: k, Scale: 8, Disp: 8 * odd}, operand.Mem{Base: panel, Index: place, Scale: 1})
		}
		b.ADDQ(operand.U8(2), k)
		b.CMPQ(k, terms)
		b.JL(operand.LabelRef(label))
	}

	b.Label("panel")
	b.Comment("The addend's exponent, far below zero if it is zero.")
	addend, top, isZero, x := b.YMM(), b.YMM(), b.YMM(), b.YMM()
	b.VMOVUPS(operand.Mem{Base: addends}, addend)
	b.VPADDD(addend, addend, top)
	b.VPXOR(isZero, isZero, isZero)
	b.VPCMPEQD(top, isZero, isZero)
	b.VPSRLD(operand.U8(24), top, top)
	b.VPSUBD(bias, top, top)
	b.VPMAXSD(least, top, top)
	b.VBLENDVPS(isZero, nothing, top, top)

	b.Comment("The largest exponent of all terms.")
	eachTerm("largest", func(_ int, number, line operand.Mem) {
		b.VPBROADCASTD(number.Offset(4), x)
		b.VPADDD(line.Offset(32), x, x)
		b.VPMAXSD(x, top, top)
	})

	b.Comment("The scale. One that is out of reach gives a unit of NaN, unless all terms are zero.")
	scale, unit, inReach := b.YMM(), b.YMM(), b.YMM()
	b.VPMAXSD(low, top, scale)
	b.VPMINSD(high, scale, scale)
	b.VPCMPEQD(scale, top, inReach)
	b.VPCMPEQD(nothing, top, x)
	b.VPOR(x, inReach, inReach)
	b.VPSUBD(scale, scaling, scale)
	b.VPADDD(bias, bias, unit)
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
	eachTerm("sum", func(odd int, number, line operand.Mem) {
		b.VBROADCASTSS(number, x)
		b.VMULPS(line, x, x)
		b.VMULPS(scale, x, x)
		b.VCVTTPS2DQ(x, x)
		b.VPADDD(x, totals[odd], totals[odd])
	})

	for half := range 2 {
		sum := b.YMM()
		b.VCVTDQ2PD(totals[0].AsX(), sum)
		b.VCVTDQ2PD(totals[1].AsX(), x)
		b.VADDPD(x, sum, sum)
		b.VCVTPS2PD(unit.AsX(), x)
		b.VMULPD(x, sum, sum)
		b.VMOVUPD(sum, operand.Mem{Base: sums, Disp: 32 * half})
		for _, v := range []reg.VecVirtual{totals[0], totals[1], unit} {
			if half == 0 {
				b.VEXTRACTI128(operand.U8(1), v, v.AsX())
			}
		}
	}
	b.ADDQ(operand.U8(64), sums)
	b.ADDQ(operand.U8(32), addends)
	b.ADDQ(stride, panel)
	b.DECQ(count)
	b.JNE(operand.LabelRef("panel"))
	b.VZEROUPPER()
	b.RET()
	b.Generate()
}
