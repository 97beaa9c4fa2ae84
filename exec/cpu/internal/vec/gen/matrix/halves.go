package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An operand is an array of slices, one for each register, whose lanes have eight bytes.
// Four lanes, a quad, hold eight elements of a row of A, a column of B, or a row of C.
const (
	sliceBytes = 24
	quadBytes  = 32
	lineBytes  = 64
	depth      = 16
)

func table(name string, words ...int32) operand.Mem {
	data := b.GLOBL(name, b.RODATA|b.NOPTR)
	for i, word := range words {
		b.DATA(4*i, operand.U32(word))
	}
	return data
}

func repeated(word int32) operand.Mem {
	return table(fmt.Sprintf("x%x", uint32(word)), word, word, word, word, word, word, word, word)
}

func lanesOf(slices reg.Register, index int) reg.Register {
	lanes := b.GP64()
	b.MOVQ(operand.Mem{Base: slices, Disp: index * sliceBytes}, lanes)
	return lanes
}

// halfReader returns a function that writes eight halves as a line, as newNumber would give them.
func halfReader(bias reg.VecVirtual) func(halves reg.Register, line operand.Mem) {
	least, highest, zero := repeated(-14), repeated(128), repeated(-1<<12)
	return func(halves reg.Register, line operand.Mem) {
		values, exponents, special, isZero := b.YMM(), b.YMM(), b.YMM(), b.YMM()
		b.VCVTPH2PS(halves, values)
		b.VMOVUPS(values, line)
		b.VPADDD(values, values, exponents)
		b.VPXOR(isZero, isZero, isZero)
		b.VPCMPEQD(exponents, isZero, isZero)
		b.VPSRLD(operand.U8(24), exponents, exponents)
		b.VPSUBD(bias, exponents, exponents)
		b.VPCMPEQD(highest, exponents, special)
		b.VPSRLD(operand.U8(16), special, special)
		b.VPMAXSD(least, exponents, exponents)
		b.VPADDD(special, exponents, exponents)
		b.VBLENDVPS(isZero, zero, exponents, exponents)
		b.VMOVUPS(exponents, line.Offset(32))
	}
}

// multiplyHalves is the commonest mma, from registers to registers.
func multiplyHalves() {
	b.TEXT("multiplyHalves", 0, "func(d, a, b, c *[]uint64) (all bool)")
	lines, failed := b.GP64(), b.GP32()
	b.LEAQ(b.AllocLocal((depth+2*16+1)*lineBytes).Offset(lineBytes-1), lines)
	b.ANDQ(operand.I8(-lineBytes), lines)
	b.XORL(failed, failed)
	core := newAdder(constant(25), constant(-126))
	read := halfReader(core.bias)
	panel := operand.Mem{Base: lines}
	layPanel(pointer("b"), panel, read)
	layRows(pointer("a"), panel.Offset(depth*lineBytes), read)

	c, d, row, band, at := pointer("c"), pointer("d"), b.GP64(), b.GP64(), b.GP64()
	kept := table("kept", -1<<29, -1, -1<<29, -1, -1<<29, -1, -1<<29, -1)
	b.LEAQ(panel.Offset(depth*lineBytes), row)
	b.MOVQ(operand.U32(2), band)
	b.Label("band")
	from, to := [2]reg.Register{lanesOf(c, 0), lanesOf(c, 1)}, [2]reg.Register{lanesOf(d, 0), lanesOf(d, 1)}
	quad := func(lanes reg.Register) operand.Mem { return operand.Mem{Base: lanes, Index: at, Scale: 1} }
	b.XORL(at.As32(), at.As32())
	b.Label("row")
	addend, x, bad := b.YMM(), b.YMM(), b.GP32()
	b.VMOVUPS(quad(from[1]), addend)
	b.VPSLLQ(operand.U8(32), addend, addend)
	b.VPBLENDD(operand.U8(0x55), quad(from[0]), addend, addend)
	sums := core.sum(addend, func(_ string, body func(int, operand.Mem, operand.Mem, operand.Mem)) {
		for k := range depth {
			value := operand.Mem{Base: row, Disp: k/8*lineBytes + k%8*4}
			body(k%2, value, value.Offset(32), panel.Offset(k*lineBytes))
		}
	})
	b.Comment("Round towards zero.")
	for _, sum := range sums {
		b.VANDPD(kept, sum, sum)
		b.VCVTPD2PSY(sum, sum.AsX())
	}
	b.VINSERTF128(operand.U8(1), sums[1].AsX(), sums[0], sums[0])
	b.VCMPPS(operand.U8(3), sums[0], sums[0], x)
	b.VMOVMSKPS(x, bad)
	b.ORL(bad, failed)
	b.VPSRLQ(operand.U8(32), sums[0], x)
	b.VMOVUPS(x, quad(to[1]))
	b.VPSLLQ(operand.U8(32), sums[0], x)
	b.VPSRLQ(operand.U8(32), x, x)
	b.VMOVUPS(x, quad(to[0]))
	b.ADDQ(operand.U32(2*lineBytes), row)
	b.ADDQ(operand.U8(quadBytes), at)
	b.CMPQ(at, operand.U32(8*quadBytes))
	b.JL(operand.LabelRef("row"))
	b.ADDQ(operand.U8(2*sliceBytes), c)
	b.ADDQ(operand.U8(2*sliceBytes), d)
	b.DECQ(band)
	b.JNE(operand.LabelRef("band"))

	all := b.GP8()
	b.TESTL(failed, failed)
	b.SETEQ(all)
	b.Store(all, b.Return("all"))
	b.VZEROUPPER()
	b.RET()
}

// layPanel gives each row of B a line.
func layPanel(registers reg.Register, panel operand.Mem, read func(reg.Register, operand.Mem)) {
	apart := table("apart", 0x05040100, 0x0d0c0908, 0x07060302, 0x0f0e0b0a, 0x05040100, 0x0d0c0908, 0x07060302, 0x0f0e0b0a)
	for r := range 2 {
		lanes, line, left, label := lanesOf(registers, r), b.GP64(), b.GP64(), fmt.Sprint("pair", r)
		b.LEAQ(panel.Offset(8*r*lineBytes), line)
		b.MOVQ(operand.U32(4), left)
		b.Label(label)
		pairs := [2]reg.VecVirtual{b.YMM(), b.YMM()}
		for column := range 8 {
			if word, v := (operand.Mem{Base: lanes, Disp: column * quadBytes}), pairs[column/4].AsX(); column%4 == 0 {
				b.VMOVD(word, v)
			} else {
				b.VPINSRD(operand.U8(column%4), word, v, v)
			}
		}
		b.VINSERTI128(operand.U8(1), pairs[1].AsX(), pairs[0], pairs[0])
		b.VPSHUFB(apart, pairs[0], pairs[0])
		b.VPERMQ(operand.U8(0xd8), pairs[0], pairs[0])
		b.VEXTRACTI128(operand.U8(1), pairs[0], pairs[1].AsX())
		for k, halves := range pairs {
			read(halves.AsX(), operand.Mem{Base: line, Disp: k * lineBytes})
		}
		b.ADDQ(operand.U8(8), lanes)
		b.ADDQ(operand.U32(2*lineBytes), line)
		b.DECQ(left)
		b.JNE(operand.LabelRef(label))
	}
}

// layRows gives each row of A two lines.
func layRows(registers reg.Register, rows operand.Mem, read func(reg.Register, operand.Mem)) {
	for r := range 4 {
		lanes, line, left, label := lanesOf(registers, r), b.GP64(), b.GP64(), fmt.Sprint("quad", r)
		b.LEAQ(rows.Offset((r%2*16+r/2)*lineBytes), line)
		b.MOVQ(operand.U32(8), left)
		b.Label(label)
		halves := b.XMM()
		b.VMOVUPS(operand.Mem{Base: lanes}, halves)
		b.VSHUFPS(operand.U8(0x88), operand.Mem{Base: lanes, Disp: 16}, halves, halves)
		read(halves, operand.Mem{Base: line})
		b.ADDQ(operand.U8(quadBytes), lanes)
		b.ADDQ(operand.U32(2*lineBytes), line)
		b.DECQ(left)
		b.JNE(operand.LabelRef(label))
	}
}
