package engine

import (
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/flow"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
)

// kernel is an entry point, decoded together with all that it can call.
type kernel struct {
	*Module
	entry     *function
	functions map[*verify.Function]*function
	pending   []*function
	nodes     []*node
	shared    sharedLayout
	sites     []*verify.Instr // the instructions that touch memory, by the sanitizer's numbers
	scopes    []race.Scope    // of those
	traits
	accesses int // how many memory operands there are
	shuffles int
	refused  diag.List
	reasons  map[string]bool
	pointed  []int // the functions whose address is taken; nil until it is needed
}

// refusal is something that the executor lacks.
type refusal struct {
	instr  *verify.Instr
	reason string
}

func compile(m *Module, source *verify.Function) *kernel {
	k := &kernel{Module: m, functions: map[*verify.Function]*function{}, reasons: map[string]bool{}}
	k.entry = k.function(source)
	for i := 0; i < len(k.pending); i++ {
		k.finish(decode(k, k.pending[i]))
	}
	for _, n := range k.nodes {
		if n.call != nil {
			k.checkCall(n)
		}
	}
	k.shared.place()
	k.refused.Sort()
	return k
}

// function returns the decoded form of source, which is complete once compile ends.
func (k *kernel) function(source *verify.Function) *function {
	f := k.functions[source]
	if f == nil {
		f = &function{source: source, serial: len(k.pending)}
		k.functions[source] = f
		k.pending = append(k.pending, f)
	}
	return f
}

func (k *kernel) refuse(r refusal) {
	if !k.reasons[r.reason] {
		k.reasons[r.reason] = true
		k.refused = append(k.refused, k.Program.Errorf(r.instr, exec.Unsupported, "cannot run on the CPU: %s", r.reason))
	}
}

// finish drops what cannot be reached, orders the rest, and gives registers their slots.
func (k *kernel) finish(d *decoder) {
	f := d.function
	successors := make([][]int32, len(d.nodes))
	for i, n := range d.nodes {
		successors[i] = n.successors()
	}
	for i, old := range flow.Order(successors) {
		n := d.nodes[old]
		n.index, n.serial = int32(i), len(k.nodes)
		f.nodes, k.nodes = append(f.nodes, n), append(k.nodes, n)
		for _, r := range n.refusals {
			k.refuse(r)
		}
		if n.call != nil {
			k.link(n.call)
		}
	}
	reads, writes := d.usage()
	d.hoist(writes)
	f.rename(d.hoistedAs)
	if !k.machine.Sanitize {
		d.simplify(reads, writes)
	}
	k.noteCost(f)
	blocks := make([]flow.Block, len(f.nodes))
	for i, n := range f.nodes {
		blocks[i] = flow.Block{Steps: n.steps(f), Successors: n.successors()}
	}
	allocation := flow.Allocate(blocks, d.widths)
	f.assign(allocation)
	for i, n := range f.nodes {
		n.live = allocation.LiveIn[i]
		for j := range n.ops {
			n.ops[j].wrap(k.machine.Sanitize)
		}
		if !k.machine.Sanitize && vec.Best() != vec.Portable {
			n.ops = recordTapes(n.ops)
		}
		n.ops = joinStores(n.ops)
	}
}

func (n *node) successors() (indices []int32) {
	if n.next != nil {
		indices = append(indices, n.next.index)
	}
	for _, target := range n.targets {
		indices = append(indices, target.index)
	}
	return indices
}

func (n *node) steps(f *function) []flow.Step {
	steps := make([]flow.Step, 0, len(n.ops)+2)
	if n.index == 0 {
		steps = append(steps, flow.Step{Defines: f.params})
	}
	for i := range n.ops {
		o := &n.ops[i]
		step := flow.Step{Uses: o.in, Defines: o.out}
		if o.guard.present { // threads that skip the op keep their old values
			step.Uses = append(append([]reg{o.guard.reg}, o.in...), o.out...)
		}
		steps = append(steps, step)
	}
	switch n.exit {
	case branch:
		steps = append(steps, flow.Step{Uses: []reg{n.cond.reg}})
	case choose:
		steps = append(steps, flow.Step{Uses: []reg{n.chooser}})
	case invoke:
		steps = append(steps, flow.Step{Uses: append([]reg{n.chooser}, n.call.args...), Defines: n.call.results})
	case giveBack:
		steps = append(steps, flow.Step{Uses: f.results})
	}
	return steps
}

// rename replaces every register that f names.
func (f *function) rename(to func(reg) reg) {
	var slab []reg
	all := func(regs []reg) []reg {
		if len(slab) < len(regs) {
			slab = make([]reg, len(regs)+128)
		}
		renamed := slab[:len(regs):len(regs)]
		for i, r := range regs {
			renamed[i] = to(r)
		}
		slab = slab[len(regs):]
		return renamed
	}
	inOps := func(ops []op) {
		for i := range ops {
			o := &ops[i]
			o.in, o.out, o.guard.reg = all(o.in), all(o.out), to(o.guard.reg)
			o.noteOperands(to(zero))
		}
	}
	inOps(f.prelude)
	for _, n := range f.nodes {
		inOps(n.ops)
		n.cond.reg, n.chooser = to(n.cond.reg), to(n.chooser)
		if n.call != nil {
			n.call.args, n.call.results = all(n.call.args), all(n.call.results)
		}
	}
	for _, presets := range [][]preset{f.presets, f.invariants} {
		for i := range presets {
			presets[i].reg = to(presets[i].reg)
		}
	}
	f.params, f.results = all(f.params), all(f.results)
}

// noteOperands sets a, b, c and d from in and out.
func (o *op) noteOperands(absent reg) {
	first := [3]reg{absent, absent, absent}
	copy(first[:], o.in)
	if o.a, o.b, o.c = first[0], first[1], first[2]; len(o.out) > 0 {
		o.d = o.out[0]
	}
}

// assign replaces virtual registers by slots. The fixed registers follow the slots.
func (f *function) assign(a flow.Allocation) {
	f.widths, f.everySlot = a.Classes, a.Full
	f.rename(func(r reg) reg {
		if r < 0 {
			return reg(len(f.widths)) + ^r
		}
		return a.Slots[r]
	})
	f.stackCost = f.localSize + callOverhead
	for _, r := range f.fixed {
		f.stackCost += max(1, uint64(r.width))
	}
	for s := range f.widths {
		f.widths[s] &^= lent
		f.stackCost += max(1, uint64(f.widths[s]))
		if a.LiveIn[0].Has(reg(s)) {
			f.undefined = append(f.undefined, reg(s))
		}
	}
}

// wrap puts the sanitizer and the guard around an op.
func (o *op) wrap(sanitize bool) {
	if sanitize {
		o.run = tracked(o.run)
	}
	if o.guard.present {
		o.run = guarded(o.run)
	}
}
