package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of vec.Step.
const (
	operandSize = 8
	storedField = 4
	actionField = 16
	stepSize    = 20
)

const tapeStubs = `func play1AVX2(registers *Value, steps *Step, low, high int)
func play1AVX512(registers *Value, steps *Step, low, high int)
func play4AVX512(registers *Value, steps *Step, low, high int)
`

// player writes the function that plays a tape on so many words of lanes at a time.
type player struct {
	*machine
	registers, step, at reg.GPVirtual // at is the offset of the current lanes
	accumulator         []value
}

// source gives each vector of an operand, as a register or in memory.
type source func(i int) operand.Op

func (m *machine) player(words int) {
	m.begin(fmt.Sprint("play", words), "func(registers, steps *byte, low, high int)")
	p := player{machine: m, registers: m.argument("registers"), step: m.GP64(), at: m.argument("low")}
	end, action := m.argument("high"), m.GP32()
	m.SHLQ(operand.U8(8), p.at)
	m.SHLQ(operand.U8(8), end)
	for range words * 64 / m.lanes {
		p.accumulator = append(p.accumulator, m.constant(4, 0))
	}
	actions := p.actions()
	m.Label("start")
	m.Load(m.Param("steps"), p.step)
	m.SUBQ(operand.U8(stepSize), p.step)
	m.Label("next")
	m.ADDQ(operand.U8(stepSize), p.step)
	m.MOVL(memory{Base: p.step, Disp: actionField}, action)
	p.choose(action, 0, append(actions, func() {
		m.ADDQ(operand.U32(words*256), p.at)
		m.CMPQ(p.at, end)
		m.JL(operand.LabelRef("start"))
		m.finish()
	}))
}

// choose writes a binary search for the action, since Go's assembler cannot take the address of a label.
func (p *player) choose(action reg.Register, first int, actions []func()) {
	if len(actions) == 1 {
		actions[0]()
		return
	}
	half := len(actions) / 2
	upper := fmt.Sprint("from", first+half)
	p.CMPL(action, operand.U8(first+half))
	p.JAE(operand.LabelRef(upper))
	p.choose(action, first, actions[:half])
	p.Label(upper)
	p.choose(action, first+half, actions[half:])
}

func (p *player) actions() []func() {
	simple := func(opcode string) func() {
		return p.withOne(func(sum value, x operand.Op) { p.emit(opcode, sum.Op, x, sum) })
	}
	fused := func(opcode string) func() {
		return func() {
			p.read(0, func(x source) {
				p.read(1, func(y source) {
					p.each(func(i int, sum value) { p.write(opcode, sum.Op, true, []operand.Op{y(i), p.loaded(x(i))}) })
				})
			})
		}
	}
	square := func(opcode string) func() {
		return p.withOne(func(sum value, x operand.Op) {
			x = p.loaded(x)
			p.write(opcode, sum.Op, true, []operand.Op{x, x})
		})
	}
	return []func(){
		p.withOne(func(sum value, x operand.Op) { p.emit("VMOVUPS", sum.Op, x) }),
		p.storeAll,
		simple("VADDPS"), simple("VSUBPS"),
		p.withOne(func(sum value, x operand.Op) { p.emit("VSUBPS", sum.Op, sum, p.loaded(x)) }),
		simple("VMULPS"),
		fused("VFMADD213PS"), fused("VFNMADD213PS"), fused("VFMADD231PS"), fused("VFNMADD231PS"),
		square("VFMADD231PS"), square("VFNMADD231PS"),
	}
}

func (p *player) withOne(update func(sum value, x operand.Op)) func() {
	return func() { p.read(0, func(x source) { p.each(func(i int, sum value) { update(sum, x(i)) }) }) }
}

// each ends an action with its work on every vector.
func (p *player) each(work func(i int, sum value)) {
	for i, sum := range p.accumulator {
		work(i, sum)
	}
	p.JMP(operand.LabelRef("next"))
}

func (p *player) loaded(x operand.Op) operand.Op {
	if _, inMemory := x.(memory); inMemory {
		return p.op(4, "VMOVUPS", x)
	}
	return x
}

func (p *player) locate(which int) (v memory) {
	offset := p.GP64()
	p.MOVL(memory{Base: p.step, Disp: which * operandSize}, offset.As32())
	return memory{Base: p.registers, Index: offset, Scale: 1}
}

func (p *player) lanesOf(v memory) source {
	start := p.GP64()
	p.MOVQ(v.Offset(lanesField), start)
	p.ADDQ(p.at, start)
	return func(i int) operand.Op { return memory{Base: start, Disp: i * p.vectorSize()} }
}

// read writes the rest of an action twice: for an operand that varies, and for a uniform one.
func (p *player) read(which int, rest func(source)) {
	v, form, uniform := p.locate(which), p.GP32(), fmt.Sprint("uniform", p.length)
	p.length++
	p.MOVBLZX(v.Offset(formField), form)
	p.ORB(memory{Base: p.step, Disp: which*operandSize + storedField}, form.As8())
	p.JZ(operand.LabelRef(uniform))
	rest(p.lanesOf(v))
	p.Label(uniform)
	spread := p.op(4, "VPBROADCASTD", v.Offset(baseField))
	rest(func(int) operand.Op { return spread })
}

// storeAll gives NaNs their one pattern, which the steps between stores need not keep.
func (p *player) storeAll() {
	to, nan := p.lanesOf(p.locate(0)), p.constant(4, 0x7fffffff)
	p.each(func(i int, sum value) { p.store(p.pick(p.isNaN(sum), nan, sum), to(i).(memory)) })
}
