package engine

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// decoder turns one function into nodes.
type decoder struct {
	*kernel
	function *function
	widths   []uint8 // of each virtual register; the first are those of the source
	nodes    []*node
	labels   map[int32]*node
	end      *node // where ret goes
	node     *node // the one being filled
	in       *verify.Instr
	position int // of in
	guard    condition

	constants map[uint64]reg
	specials  map[isa.Special]reg
	addresses map[*verify.Variable]reg
	promoted  map[*verify.Variable]reg // .param variables that live in a register
	uppers    map[reg]reg              // the upper half of each .b128 register
	carry     reg
	hoisted   []reg // of each virtual register: the fixed one that it has become, or 0
}

func decode(k *kernel, f *function) *decoder {
	d := &decoder{
		kernel: k, function: f, labels: map[int32]*node{}, constants: map[uint64]reg{},
		specials: map[isa.Special]reg{}, addresses: map[*verify.Variable]reg{}, uppers: map[reg]reg{},
	}
	for _, r := range f.source.Registers {
		d.widths = append(d.widths, widthOf(r.Type))
	}
	d.constant(0)
	d.carry = d.temporary(0)
	d.node, d.end = d.newNode(), d.newNode()
	code := f.source.Code
	for i := range code {
		d.findLabels(code[i].Operands)
	}
	d.promoteParams()
	d.shareParams()
	d.prologue()
	for i := range code {
		d.position = i
		d.arriveAt(i)
		d.instruction(&code[i])
	}
	d.arriveAt(len(code))
	d.continueIn(d.end)
	d.epilogue()
	return d
}

func (d *decoder) newNode() *node {
	n := &node{index: int32(len(d.nodes)), chooser: zero}
	d.nodes = append(d.nodes, n)
	return n
}

func (d *decoder) findLabels(operands []verify.Operand) {
	for i := range operands {
		if o := &operands[i]; o.Kind == verify.Label && d.labels[o.Index] == nil {
			d.labels[o.Index] = d.newNode()
		} else if o.Kind == verify.BranchTable {
			d.findLabels(o.Elems)
		}
	}
}

func (d *decoder) arriveAt(index int) {
	if label := d.labels[int32(index)]; label != nil {
		d.continueIn(label)
	}
}

// continueIn makes the current node lead to n, and goes on filling n.
func (d *decoder) continueIn(n *node) { d.node.next, d.node = n, n }

// leave ends the current node with an exit that comes back to the next instruction.
func (d *decoder) leave(how exit) {
	d.node.exit, d.node.last = how, d.in
	d.continueIn(d.newNode())
	d.node.follows = d.in
}

func (d *decoder) instruction(in *verify.Instr) {
	defer func() {
		if caught := recover(); caught != nil {
			r, ok := caught.(refusal)
			if !ok {
				panic(caught)
			}
			d.node.refusals = append(d.node.refusals, r)
		}
	}()
	d.in, d.guard = in, condition{}
	d.node.instrs = append(d.node.instrs, in)
	if d.machine.Trace != nil {
		defer d.traceBefore()()
	}
	if in.Guard != verify.NoGuard {
		d.guard = condition{reg: in.Guard, present: true}
		if in.Negated {
			d.guard.flip = ^uint64(0)
		}
	}
	d.dispatch()
}

// unsupported gives up on the current instruction.
func (d *decoder) unsupported(format string, args ...any) {
	panic(refusal{d.in, fmt.Sprintf(format, args...)})
}

func (d *decoder) must(err error) {
	if err != nil {
		d.unsupported("%v", err)
	}
}

func (d *decoder) dispatch() {
	switch opcode := d.in.Opcode; {
	case opcode == "bra":
		d.branch(d.labels[d.in.Operands[0].Index])
	case opcode == "ret":
		d.branch(d.end)
	case alu.Has(opcode):
		d.arithmetic()
	default:
		if !d.straight(opcode) {
			d.unguarded(func() { d.control(opcode) })
		}
	}
}

// straight decodes an instruction that neither branches nor waits, if it is one.
func (d *decoder) straight(opcode string) bool {
	switch opcode {
	case "mov":
		d.mov()
	case "ld", "ldu":
		d.ld()
	case "st":
		return d.st()
	case "atom", "red":
		return d.atom()
	case "cp":
		return d.cp()
	case "cvta":
		d.cvta()
	case "isspacep":
		d.isspacep()
	case "mapa", "getctarank":
		d.mapa()
	case "membar", "fence":
		d.fences = true
		d.emit(op{run: runFence})
	case "mbarrier":
		d.mbarrier()
	case "activemask":
		d.usesWarps = true
		d.emit(op{run: runActiveMask, out: d.dests(&d.in.Operands[0])})
	case "alloca", "stacksave", "stackrestore":
		d.stack()
	case "nanosleep":
		d.emit(op{run: func(b *block, _ *op) { b.polled = true }})
	case "createpolicy":
		d.move(d.dest(&d.in.Operands[0]), zero)
	case "prefetch", "prefetchu", "applypriority", "discard", "pmevent", "griddepcontrol", "setmaxnreg":
		// These only steer caches, counters and scheduling.
	default:
		return false
	}
	return true
}

func (d *decoder) control(opcode string) {
	switch opcode {
	case "brx":
		d.brx()
	case "call":
		d.call()
	case "exit":
		d.stop()
	case "trap", "brkpt":
		d.emit(op{run: runTrap})
		d.stop()
	case "bar", "barrier":
		d.usesBlock = d.usesBlock || !d.in.Has(".warp")
		d.barrier()
	case "shfl", "vote", "match", "redux", "elect":
		d.collective()
	default:
		d.unit()
	}
}

// unguarded decodes body with the guard turned into a branch around it.
func (d *decoder) unguarded(body func()) {
	if !d.guard.present {
		body()
		return
	}
	after := d.newNode()
	d.guard.flip = ^d.guard.flip
	d.branch(after)
	d.guard = condition{}
	defer d.continueIn(after)
	body()
}

func (d *decoder) branch(target *node) {
	if !d.guard.present {
		d.continueIn(target)
		d.node = d.newNode()
		return
	}
	d.node.cond, d.node.targets = d.guard, []*node{target}
	d.leave(branch)
}

func (d *decoder) brx() {
	d.node.chooser = d.source(&d.in.Operands[0])
	for _, label := range d.in.Operands[1].Elems {
		d.node.targets = append(d.node.targets, d.labels[label.Index])
	}
	d.node.exit, d.node.last = choose, d.in
	d.node = d.newNode()
}

func (d *decoder) stop() {
	d.node.exit = quit
	d.node = d.newNode()
}

// emit adds an op under the instruction's guard.
func (d *decoder) emit(o op) {
	o.guard = d.guard
	d.emitAlways(o)
}

// emitAlways adds an op that has no effect but on a temporary, and so needs no guard.
func (d *decoder) emitAlways(o op) {
	if o.instr = d.in; len(o.out) > 0 {
		o.resultBits = d.bitsOf(o.out[0])
	}
	d.node.ops = append(d.node.ops, o)
}

// modifier returns the first of the choices that the instruction has, or "".
func (d *decoder) modifier(choices ...string) string {
	if i := slices.IndexFunc(choices, d.in.Has); i >= 0 {
		return choices[i]
	}
	return ""
}

// space returns the first state space that the instruction names.
func (d *decoder) space() isa.Space {
	if len(d.in.Spaces) == 0 {
		return isa.Generic
	}
	return d.in.Spaces[0]
}

// dataType returns the last type that the instruction names.
func (d *decoder) dataType() isa.Type { return d.in.Types[len(d.in.Types)-1] }
