package engine

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// count is how often one node ran.
type count struct{ threads, warps, divergent uint64 }

func (c *count) add(m lanes.Mask) {
	c.threads += uint64(m.Count())
	for range m.ByWarp() {
		c.warps++
	}
}

// split counts the warps that have lanes on both sides of a branch.
func (c *count) split(one, other lanes.Mask) {
	for w := range one.ByWarp() {
		c.divergent += bit(other.Warp(w) != 0)
	}
}

// profile returns the count of every instruction that the kernel can reach, in the order of the text.
func (l *launch) profile(workers []*worker) (counts []exec.Count) {
	for serial, n := range l.kernel.nodes {
		var sum count
		for _, w := range workers {
			c := w.counts[serial]
			sum = count{sum.threads + c.threads, sum.warps + c.warps, sum.divergent + c.divergent}
		}
		for _, in := range n.instrs {
			c := exec.Count{Instr: in, Threads: sum.threads, Warps: sum.warps}
			if in == n.last { // lanes that a table sends three ways split their warp twice
				c.Divergent = min(sum.divergent, sum.warps)
			}
			counts = append(counts, c)
		}
	}
	slices.SortStableFunc(counts, func(a, b exec.Count) int { return cmp.Compare(a.Instr.Syntax.Start, b.Instr.Syntax.Start) })
	return counts
}

// Trace follows one thread.
type Trace struct {
	Block, Thread exec.Dim   // its coordinates, from 0
	Step          func(Step) // is called for each instruction that it reaches
}

// Step is one instruction of a traced thread.
type Step struct {
	Instr         *verify.Instr
	Depth         int     // of calls; 0 in the kernel itself
	Skipped       bool    // its guard did not hold
	Reads, Writes []Value // the registers that it read, and those that it wrote
}

// Value is what a register held.
type Value struct {
	Name string
	Type isa.Type
	Bits uint64
}

type tracer struct {
	lane    int
	pending *Step // until its results are known
}

// in returns a tracer if the thread is in b.
func (t *Trace) in(b *block) *tracer {
	if t == nil || b.position != [3]int{t.Block.X, t.Block.Y, t.Block.Z} {
		return nil
	}
	for lane := range b.threads {
		if coordinates(lane, b.shape) == [3]int{t.Thread.X, t.Thread.Y, t.Thread.Z} {
			return &tracer{lane: lane}
		}
	}
	return nil
}

// traceBefore adds an op that notes the instruction's sources. What it returns adds one for the results.
func (d *decoder) traceBefore() func() {
	in := d.in
	reads, sources := d.registersWith(verify.Read, in.Operands)
	writes, results := d.registersWith(verify.Written, in.Operands)
	guard := zero
	if in.Guard != verify.NoGuard {
		guard = in.Guard
	}
	d.emitAlways(op{in: append(sources, guard), effect: ignores, run: tracing(func(b *block, o *op, t *tracer) {
		step := &Step{Instr: in, Depth: b.depth(), Reads: b.values(reads, o.in, t.lane)}
		step.Skipped = in.Guard != verify.NoGuard && b.at(o.in[len(reads)], t.lane)&1 == bit(in.Negated)
		if step.Skipped || len(writes) == 0 || in.Opcode == "call" {
			b.machine.Trace.Step(*step)
		} else {
			t.pending = step
		}
	})})
	return func() {
		if len(writes) == 0 {
			return
		}
		d.emitAlways(op{in: results, effect: ignores, run: tracing(func(b *block, o *op, t *tracer) {
			if step := t.pending; step != nil {
				step.Writes, t.pending = b.values(writes, o.in, t.lane), nil
				b.machine.Trace.Step(*step)
			}
		})})
	}
}

func tracing(f func(b *block, o *op, t *tracer)) runFunc {
	return func(b *block, o *op) {
		if t := b.traced; t != nil && b.active.Has(t.lane) {
			f(b, o, t)
		}
	}
}

func (d *decoder) registersWith(flag verify.OperandFlags, operands []verify.Operand) (values []Value, regs []reg) {
	for i := range operands {
		o := &operands[i]
		inner, innerRegs := d.registersWith(flag, o.Elems)
		values, regs = append(values, inner...), append(regs, innerRegs...)
		if o.Kind != verify.Reg || !o.Is(flag) || slices.Contains(regs, o.Index) {
			continue
		}
		r := &d.function.source.Registers[o.Index]
		value := Value{Name: r.Name, Type: r.Type}
		if r.Type.IsBits() && o.Type.Bits() == r.Type.Bits() && !o.Is(verify.Bracketed) {
			value.Type = o.Type
		}
		values, regs = append(values, value), append(regs, o.Index)
	}
	return values, regs
}

func (b *block) values(template []Value, regs []reg, lane int) []Value {
	values := slices.Clone(template)
	for i := range values {
		spare := 64 - min(64, values[i].Type.Bits())
		values[i].Bits = b.at(regs[i], lane) << spare >> spare
	}
	return values
}
