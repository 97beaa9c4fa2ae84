package engine

import (
	"fmt"
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

type call struct {
	args, results []reg
	target        *verify.Function // nil if the call is indirect
	signature     *verify.Signature
	table         []verify.Operand // of .calltargets
	mask          uint64           // of the pointer

	callee     *function
	candidates map[uint64]*function // by address
}

func (d *decoder) prologue() {
	f := d.function
	if len(f.source.Code) > 0 {
		d.in = &f.source.Code[0]
	}
	if !f.source.Kernel {
		for _, v := range f.source.Params {
			f.params = append(f.params, d.receive(v)...)
		}
	}
	d.continueIn(d.newNode())
}

func (d *decoder) epilogue() {
	f := d.function
	if d.guard = (condition{}); f.source.Kernel {
		d.node.exit = quit
		d.foldEnds()
		return
	}
	for _, v := range f.source.Results {
		f.results = append(f.results, d.send(v)...)
	}
	d.node.exit = giveBack
}

// foldEnds lets threads that reach a kernel's ret end there, rather than wait for the rest.
func (d *decoder) foldEnds() {
	for _, n := range d.nodes {
		if n.exit == jump && n.next == d.end {
			n.exit, n.next = quit, nil
		}
	}
}

// call decodes "call (results), target, (arguments), table or prototype".
func (d *decoder) call() {
	operands := d.in.Operands
	list := func() (elems []verify.Operand) {
		if len(operands) > 0 && operands[0].Kind == verify.List {
			elems, operands = operands[0].Elems, operands[1:]
		}
		return elems
	}
	results, target := list(), &operands[0]
	operands = operands[1:]
	args, c := list(), d.callee(target, operands)
	if len(args) != len(c.signature.Params) || len(results) != len(c.signature.Results) {
		d.unsupported("a call whose arguments differ in number from the parameters is not implemented")
	}
	for i := range args {
		c.args = append(c.args, d.fitted(d.argument(&args[i]), c.signature.Params[i])...)
	}
	for _, width := range shapeOf(c.signature.Results) {
		c.results = append(c.results, d.temporary(width))
	}
	if c.target != nil && !c.target.Defined {
		d.builtin(c)
	} else {
		if c.target == nil { // a node of its own, since lanes with another target come back to it
			chooser := d.source(target)
			d.continueIn(d.newNode())
			d.node.chooser = chooser
		}
		d.node.call = c
		d.leave(invoke)
	}
	d.takeResults(results, c.results)
}

func (d *decoder) callee(target *verify.Operand, rest []verify.Operand) *call {
	c := &call{mask: math.MaxUint32}
	switch {
	case target.Kind == verify.Func:
		c.target = d.Program.Functions[target.Index]
		c.signature = &c.target.Signature
	case len(rest) > 0 && rest[0].Kind == verify.Prototype:
		c.signature = &d.function.source.Prototypes[rest[0].Index]
	case len(rest) > 0 && rest[0].Kind == verify.CallTable:
		c.table = rest[0].Elems
		c.signature = &d.Program.Functions[c.table[0].Index].Signature
	case len(rest) > 0 && d.named(&rest[0]) != nil && len(d.named(&rest[0]).Relocations) > 0 && d.named(&rest[0]).Relocations[0].Function != nil:
		c.signature = &d.named(&rest[0]).Relocations[0].Function.Signature
	default:
		d.unsupported("an indirect call without a prototype or a table is not implemented")
	}
	if target.Kind == verify.Reg && d.widths[target.Index] == 8 {
		c.mask = math.MaxUint64
	}
	return c
}

func (d *decoder) argument(o *verify.Operand) []reg {
	if v := d.named(o); v != nil && v.Space == isa.Param {
		return d.send(v)
	}
	return d.sources(o)
}

// fitted returns the registers of an argument, with the widths that its parameter has.
func (d *decoder) fitted(regs []reg, formal *verify.Variable) []reg {
	widths := shapeOf([]*verify.Variable{formal})
	if len(widths) != len(regs) {
		d.unsupported("an argument that differs in size from the parameter %s is not implemented", formal.Name)
	}
	regs = slices.Clone(regs)
	for i, r := range regs {
		if !d.fits(r, widths[i]) {
			regs[i] = d.temporary(widths[i])
			d.move(regs[i], r)
		}
	}
	return regs
}

func (d *decoder) takeResults(results []verify.Operand, values []reg) {
	for i := range results {
		mark := len(d.node.ops)
		var to []reg
		if v := d.named(&results[i]); v != nil {
			to = d.receive(v)
		} else {
			to = d.dests(&results[i])
		}
		if len(to) > len(values) {
			d.unsupported("a result that differs in size from what the function returns is not implemented")
		}
		stores := slices.Clone(d.node.ops[mark:])
		d.node.ops = d.node.ops[:mark]
		for j, r := range to {
			d.move(r, values[j])
		}
		d.node.ops, values = append(d.node.ops, stores...), values[len(to):]
	}
}

// link queues the functions that a call can reach.
func (k *kernel) link(c *call) {
	if c.target != nil {
		c.callee = k.function(c.target)
		return
	}
	var indices []int
	for _, o := range c.table {
		indices = append(indices, int(o.Index))
	}
	if c.table == nil {
		indices = k.pointedTo()
	}
	c.candidates = map[uint64]*function{}
	params, results := shapeOf(c.signature.Params), shapeOf(c.signature.Results)
	for _, index := range indices {
		f := k.Program.Functions[index]
		if f.Defined && !f.Kernel && slices.Equal(params, shapeOf(f.Params)) && slices.Equal(results, shapeOf(f.Results)) {
			c.candidates[functionAddress(index)] = k.function(f)
		}
	}
}

// pointedTo returns the functions whose address is taken anywhere in the module.
func (k *kernel) pointedTo() []int {
	if k.pointed != nil {
		return k.pointed
	}
	taken := map[*verify.Function]bool{}
	for _, v := range k.Program.Variables {
		for _, r := range v.Relocations {
			taken[r.Function] = true
		}
	}
	for _, f := range k.Program.Functions {
		for i := range f.Code {
			for _, o := range f.Code[i].Operands {
				if o.Kind == verify.Func && f.Code[i].Opcode != "call" {
					taken[k.Program.Functions[o.Index]] = true
				}
			}
		}
	}
	k.pointed = []int{}
	for i, f := range k.Program.Functions {
		if taken[f] {
			k.pointed = append(k.pointed, i)
		}
	}
	return k.pointed
}

// checkCall refuses a call whose callee takes its parameters in another shape than its declaration suggests.
func (k *kernel) checkCall(n *node) {
	check := func(f *function) {
		if len(f.params) != len(n.call.args) || len(f.results) != len(n.call.results) {
			k.refuse(refusal{n.last, fmt.Sprintf("the parameters of %s are not implemented", f.source.Name)})
		}
	}
	if n.call.callee != nil {
		check(n.call.callee)
	}
	for _, f := range n.call.candidates {
		check(f)
	}
}
