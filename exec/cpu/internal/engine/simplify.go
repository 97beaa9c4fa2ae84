package engine

import (
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// Every op passes over all the lanes, even one that only copies them. Most
// registers are temporaries, written once and read soon after in the same node,
// and for those the copy can often be left out.

// lent is added to the width of a register whose lanes may lie in the memory that it was loaded from.
const lent = 0x80

// simplifier rewrites the ops of one node. An op that it removes has no run.
type simplifier struct {
	*decoder
	reads, writes []int32 // of each virtual register
	ops           []op
}

// usage counts how often each virtual register is read and written.
func (d *decoder) usage() (reads, writes []int32) {
	reads, writes = make([]int32, len(d.widths)), make([]int32, len(d.widths))
	count := func(counts []int32, regs []reg) {
		for _, r := range regs {
			if r >= 0 {
				counts[r]++
			}
		}
	}
	for _, n := range d.function.nodes {
		for _, step := range n.steps(d.function) {
			count(reads, step.Uses)
			count(writes, step.Defines)
		}
	}
	return reads, writes
}

func (d *decoder) simplify(reads, writes []int32) {
	s := simplifier{decoder: d, reads: reads, writes: writes}
	for _, n := range d.function.nodes {
		s.ops = n.ops
		for i := range s.ops {
			s.forward(i)
		}
		for i := range s.ops {
			s.avoidCopy(i)
		}
		n.ops = slices.DeleteFunc(n.ops, func(o op) bool { return o.run == nil })
		s.ops = n.ops
		for i := range s.ops {
			s.ops[i].fleeting = s.lastReader(i) == i+1 && s.reads[s.ops[i].d] == 1
		}
	}
}

// lastReader returns the op after which the result of op i is dead, or -1 if that is not a temporary.
func (s *simplifier) lastReader(i int) int {
	const horizon = 64
	o := &s.ops[i]
	if o.run == nil || o.guard.present || len(o.out) != 1 || s.writes[o.d] != 1 {
		return -1
	}
	left, last := s.reads[o.d], i
	for ; left > 0; left -= occurrences(s.ops[last].in, o.d) {
		if last++; last == min(len(s.ops), i+horizon) {
			return -1
		}
	}
	return last
}

func occurrences(regs []reg, r reg) (count int32) {
	for _, other := range regs {
		count += int32(bit(other == r))
	}
	return count
}

func (s *simplifier) remove(i int) {
	if o := &s.ops[i]; len(o.in) > 0 && o.a >= 0 {
		s.reads[o.a]--
	}
	s.ops[i] = op{}
}

// forward removes an op whose result is not read, or whose readers can as well read its source.
func (s *simplifier) forward(i int) {
	o, last := &s.ops[i], s.lastReader(i)
	if last < 0 || o.a >= 0 && slices.ContainsFunc(s.ops[i+1:max(i+1, last)], func(between op) bool { return slices.Contains(between.out, o.a) }) {
		return
	}
	switch reader := &s.ops[last]; {
	case last == i && o.pure:
		s.remove(i)
	case last == i:
		if o.discards = true; o.instr.Opcode == "atom" {
			s.polls--
		}
	case o.isMove && o.a >= 0:
		s.reads[o.a] += s.reads[o.d]
		for j := i + 1; j <= last; j++ {
			s.ops[j].substitute(o.d, o.a)
		}
		s.remove(i)
	case o.name == "neg.f32" && reader.name == "fma.rn.f32" && s.reads[o.d] == 1 && o.a >= 0:
		s.reads[o.a]++
		reader.negate(o.d)
		reader.substitute(o.d, o.a)
		s.remove(i)
	}
}

func (o *op) substitute(old, fresh reg) {
	if slices.Contains(o.in, old) {
		for i, r := range o.in {
			if r == old {
				o.in[i] = fresh
			}
		}
		o.noteOperands(zero)
	}
}

// negate has an fma change the sign of one source.
func (o *op) negate(source reg) {
	name, ofProduct := "fms.f32", uint64(0)
	if o.c != source {
		name, ofProduct = "fnma.f32", 1<<31
	}
	fma := o.scalar
	o.scalar = func(a, b, c, _ uint64) uint64 { return fma(a^ofProduct, b, c^ofProduct^1<<31, 0) }
	o.kernel, o.name = vec.Named(name), name
}

// avoidCopy spares a load, or the move that takes an op's result, from copying lanes.
func (s *simplifier) avoidCopy(i int) {
	o, last := &s.ops[i], s.lastReader(i)
	if last <= i {
		return
	}
	reader, between := &s.ops[last], s.ops[i+1:last]
	if !reader.isMove || reader.guard.present {
		if o.transfer != nil && o.transfer.direct && !slices.ContainsFunc(s.ops[i+1:last+1], func(o op) bool { return o.run != nil && !o.pure && o.transfer == nil }) {
			o.run = runLend
			s.widths[o.d] |= lent
		}
		return
	}
	names := func(o op) bool {
		return slices.Contains(o.in, reader.d) || slices.Contains(o.out, reader.d) || o.guard.present && o.guard.reg == reader.d
	}
	if s.reads[o.d] == 1 && (o.pure || o.transfer != nil) && !slices.ContainsFunc(between, names) {
		o.out[0], o.d = reader.d, reader.d
		s.ops[last] = op{}
	} else {
		reader.run, reader.isMove = runHandOver, false
	}
}

// runHandOver is a move from a register that is dead afterwards.
func runHandOver(b *block, o *op) {
	to, from := b.reg(o.d), b.reg(o.a)
	if from.Form != vec.Varying || b.keeps(o.d) || b.keeps(o.a) {
		b.move(o.d, from)
		return
	}
	to.Lanes, from.Lanes, to.Form = from.Lanes, to.Lanes, vec.Varying
}
