package engine

import (
	"fmt"
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Arguments and results travel in registers. A .param variable that is only
// ever one scalar is a register throughout; any other lives in local memory,
// and is cut into pieces for the journey.

type call struct {
	args, results []reg
	target        *verify.Function // nil if the call is indirect
	signature     *verify.Signature
	table         []verify.Operand // of .calltargets
	mask          uint64           // of the pointer

	callee     *function
	candidates map[uint64]*function // by address
}

// promoteParams finds the .param variables that can live in a register.
func (d *decoder) promoteParams() {
	d.promoted = map[*verify.Variable]reg{}
	source := d.function.source
	consider := func(variables []*verify.Variable) {
		for _, v := range variables {
			if v.Space == isa.Param && len(pieces(v.Size)) == 1 {
				d.promoted[v] = d.temporary(widthOf(pieces(v.Size)[0]))
			}
		}
	}
	if consider(source.Variables); !source.Kernel {
		consider(source.Params)
		consider(source.Results)
	}
	for i := range source.Code {
		in := &source.Code[i]
		for j := range in.Operands {
			if o := &in.Operands[j]; d.named(o) != nil && !isWhole(in, o, d.named(o)) {
				delete(d.promoted, d.named(o))
			}
		}
	}
}

func isWhole(in *verify.Instr, o *verify.Operand, v *verify.Variable) bool {
	if o.Kind != verify.Var || o.Value != 0 || !o.Is(verify.Bracketed) || in.Vector != 0 || len(in.Types) != 1 {
		return false
	}
	size := int64(in.Types[0].Bytes())
	return in.Opcode == "ld" && size <= v.Size || in.Opcode == "st" && size == v.Size
}

func (d *decoder) loadPromoted(to, from reg, t isa.Type) {
	if d.widths[to] == d.widths[from] && int(d.widths[to]) == t.Bytes() {
		d.move(to, from)
	} else {
		d.emit(op{run: runScalar, scalar: extension(t), in: []reg{from}, out: []reg{to}, effect: rearranges})
	}
}

// pieces cuts a parameter of the given size into scalars.
func pieces(size int64) (types []isa.Type) {
	if size == 8 {
		return []isa.Type{isa.B64}
	}
	for _, t := range []isa.Type{isa.B32, isa.B16, isa.B8} {
		for ; size >= int64(t.Bytes()) && len(types) < maxStack/4; size -= int64(t.Bytes()) {
			types = append(types, t)
		}
	}
	return types
}

// shapeOf returns the widths of the registers that carry some parameters.
func shapeOf(formals []*verify.Variable) (widths []uint8) {
	for _, v := range formals {
		if v.Space == isa.Param {
			for _, t := range pieces(v.Size) {
				widths = append(widths, widthOf(t))
			}
			continue
		}
		for range max(1, v.Size/int64(min(8, v.Type.Bytes()))) {
			widths = append(widths, widthOf(v.Type))
		}
	}
	return widths
}

// eachPiece calls f with a new register for each piece of a variable in memory, and returns them.
func (d *decoder) eachPiece(v *verify.Variable, f func(r reg, at *verify.Operand, t isa.Type)) (regs []reg) {
	at := verify.Operand{Kind: verify.Var, Flags: verify.Bracketed, Index: v.Index}
	for _, t := range pieces(v.Size) {
		regs = append(regs, d.temporary(widthOf(t)))
		f(regs[len(regs)-1], &at, t)
		at.Value += uint64(t.Bytes())
	}
	return regs
}

// send returns registers that hold a parameter.
func (d *decoder) send(v *verify.Variable) []reg {
	if regs := d.inRegisters(v); regs != nil {
		return regs
	}
	return d.eachPiece(v, func(r reg, at *verify.Operand, t isa.Type) { d.load([]reg{r}, at, isa.Param, t, 0) })
}

// receive returns registers whose values become a parameter.
func (d *decoder) receive(v *verify.Variable) []reg {
	if regs := d.inRegisters(v); regs != nil {
		return regs
	}
	return d.eachPiece(v, func(r reg, at *verify.Operand, t isa.Type) { d.store(at, []reg{r}, isa.Param, t, 0) })
}

func (d *decoder) inRegisters(v *verify.Variable) (regs []reg) {
	if r, ok := d.promoted[v]; ok {
		return []reg{r}
	}
	for _, r := range v.Registers {
		if v.Type == isa.B128 {
			regs = append(regs, d.halves(r)...)
		} else {
			regs = append(regs, r)
		}
	}
	return regs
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
