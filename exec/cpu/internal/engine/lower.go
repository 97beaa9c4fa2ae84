package engine

import (
	"math"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// A vector kernel has three sources and one result. An instruction with more is
// spelled as several simple ones, which together are far quicker than its scalar function.

// lower decodes an instruction in that way, if it can.
func (d *decoder) lower(meaning *alu.Op, in []reg) bool {
	t := d.dataType()
	if d.machine.Sanitize || d.machine.Trace != nil || len(meaning.Results) != 1 || t.Bits() < 32 {
		return false
	}
	s := speller{d, widthOf(t), [...]string{"32", "64"}[t.Bits()/64]}
	switch {
	case meaning.CarryIn || meaning.CarryOut != nil:
		s.chain(meaning, in)
	case d.in.Opcode == "lop3" && len(in) == 3:
		d.move(d.dest(&meaning.Results[0].Dest), s.logic(uint8(d.in.Operands[4].Value), in))
	case d.in.Opcode == "bfi" && t == isa.B32:
		d.move(d.dest(&meaning.Results[0].Dest), s.insert(in))
	default:
		return false
	}
	return true
}

// speller adds ops on integers of one width. They write only temporaries.
type speller struct {
	*decoder
	width uint8
	bits  string
}

// step takes a mnemonic that lacks only the number of bits.
func (s speller) step(stem string, in ...reg) reg { return s.compute(stem+s.bits, s.width, in...) }

func (s speller) below(x, y reg) reg { return s.compute("setp.lo.u"+s.bits, 0, x, y) }

func (s speller) compute(mnemonic string, width uint8, in ...reg) reg {
	m := isa.Parse(mnemonic)
	meaning, err := alu.Decode(s.Program, &verify.Instr{Mnemonic: m, Operands: make([]verify.Operand, 1+len(in))})
	s.must(err)
	o := op{run: runScalar, scalar: meaning.Results[0].Func, in: in, out: []reg{s.temporary(width)}, pure: true}
	s.accelerate(&o, m)
	s.emitAlways(o)
	return o.out[0]
}

// chain spells an instruction that reads or writes the carry.
func (s speller) chain(meaning *alu.Op, in []reg) {
	x, y, one := in[0], in[1], s.constant(1)
	carryIn := zero
	switch s.in.Opcode {
	case "sub", "subc":
		y, carryIn = s.step("not.b", y), one
	case "mad", "madc":
		x, y = s.compute("mul"+s.modifier(".lo", ".hi")+s.dataType().String(), s.width, x, y), in[2]
	}
	if meaning.CarryIn {
		carryIn = s.step("selp.b", one, zero, s.carry)
	}
	partial := s.step("add.u", x, y)
	sum := partial
	if carryIn != zero {
		sum = s.step("add.u", partial, carryIn)
	}
	if meaning.CarryOut != nil {
		carry := s.below(partial, x)
		if sum != partial {
			carry = s.compute("or.pred", 0, carry, s.below(sum, partial))
		}
		s.move(s.carry, carry)
	}
	s.move(s.dest(&meaning.Results[0].Dest), sum)
}

// logic spells a truth table over some sources, of which the first chooses between its halves.
func (s speller) logic(table uint8, in []reg) reg {
	ones := s.constant(math.MaxUint32)
	if len(in) == 0 {
		return [...]reg{zero, ones}[table&1]
	}
	half := 1 << (len(in) - 1)
	unset := table & (1<<half - 1)
	base, change := s.logic(unset, in[1:]), s.logic(unset^table>>half, in[1:])
	switch change {
	case zero:
		return base
	case ones:
		change = in[0]
	default:
		change = s.step("and.b", in[0], change)
	}
	if base == zero {
		return change
	}
	return s.step("xor.b", base, change)
}

// insert spells bfi.
func (s speller) insert(in []reg) reg {
	start, length := s.step("and.b", in[2], s.constant(0xff)), s.step("and.b", in[3], s.constant(0xff))
	field := s.step("shl.b", s.step("not.b", s.step("shl.b", s.constant(math.MaxUint32), length)), start)
	return s.step("xor.b", in[1], s.step("and.b", field, s.step("xor.b", in[1], s.step("shl.b", in[0], start))))
}
