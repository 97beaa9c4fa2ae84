package engine

import (
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/flow"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
)

const (
	// maxStack is the most local memory that hardware gives a thread.
	maxStack = 512 << 10
	// maxBlockStack bounds what the calls of all the threads of a block take.
	maxBlockStack = 128 << 20
	callOverhead  = 32
	localGap      = 32 // between variables, so that a small overrun hits nothing
)

// frame is one call of a function, by lanes that made it together.
type frame struct {
	function *function
	regs     []vec.Value
	needed   flow.Set
	groups   []group // in the order of their nodes
	parent   *frame
	site     *node // of the call, in parent

	base      uint64   // the local address of its variables
	stack     uint64   // what it and its callers take of the stack
	tops      []uint64 // of each lane, once the function has used alloca
	allocated local    // all that alloca gave
	marks     [][]mark // by register and lane, under the sanitizer
}

func (f *function) addLocal(v *verify.Variable) uint64 {
	name := "local variable " + v.Name
	if v.Role != verify.Ordinary {
		name = "parameter " + v.Name
	}
	offset := alignUp(f.localSize, min(frameAlign, max(chunk, uint64(v.Align))))
	f.locals = append(f.locals, local{name, offset, uint64(v.Size)})
	f.localSize = min(offset+alignUp(uint64(v.Size), chunk)+localGap, 1<<40)
	return offset
}

const frameAlign = 128

// top returns the first local address that none of the running lanes uses in f.
func (b *block) top(f *frame) uint64 {
	top := f.base + f.function.localSize
	if f.tops != nil {
		for lane := range b.active.All() {
			top = max(top, f.tops[lane])
		}
	}
	return top
}

// enter gives the running lanes a new frame.
func (b *block) enter(fn *function, parent *frame, site *node) {
	base, stack := uint64(frameAlign), uint64(0)
	if parent != nil {
		base, stack = alignUp(b.top(parent), frameAlign), parent.stack+fn.stackCost
		if stack > b.stackLimit {
			b.fail(site.last, b.first, exec.Trap, "stack overflow: calls nested %d deep need more than %d bytes", b.depth()+1, b.stackLimit)
		}
	}
	var f *frame
	if free := b.frames[fn.serial]; len(free) > 0 {
		f, b.frames[fn.serial] = free[len(free)-1], free[:len(free)-1]
	} else {
		f = b.newFrame(fn)
	}
	f.parent, f.site, f.tops, f.base, f.stack = parent, site, nil, base, stack
	b.switchTo(f)
	if fn.localSize > 0 {
		b.reserve(f.base, f.base+fn.localSize, site)
	}
	clear(f.marks)
	for _, r := range fn.undefined {
		f.regs[r].SetAffine(0, 0, 0)
	}
	for _, p := range fn.presets {
		f.regs[p.reg].Base = p.value(b)
	}
}

// reserve makes a range of local addresses usable, and unwritten, for the running lanes.
func (b *block) reserve(start, end uint64, site *node) {
	if end > maxLocal {
		b.fail(site.last, b.first, exec.Trap, "stack overflow: the thread needs more than %d bytes of local memory", maxStack)
	}
	if size := int(alignUp(end, chunk)) * b.room; size > len(b.local) {
		if size > cap(b.local) {
			b.local = append(mem.Bytes(max(size, 2*len(b.local)))[:0], b.local...)
		}
		b.local = b.local[:size]
	}
	if b.watch != nil {
		b.unwrite(start, end)
	}
}

// maxLocal leaves room for the gaps between variables.
const maxLocal = maxStack + maxStack/8

func (b *block) depth() (depth int) {
	for f := b.frame; f.parent != nil; f = f.parent {
		depth++
	}
	return depth
}

func (b *block) newFrame(fn *function) *frame {
	f := &frame{function: fn, regs: make([]vec.Value, len(fn.widths)+len(fn.fixed))}
	f.needed = make(flow.Set, len(fn.everySlot))
	if b.watch != nil {
		f.marks = make([][]mark, len(f.regs))
	}
	var stored []*vec.Value
	for i, width := range fn.widths {
		f.regs[i].Width, stored = width, append(stored, &f.regs[i])
	}
	for i, r := range fn.fixed {
		v := &f.regs[len(fn.widths)+i]
		if v.Base, v.Width = r.value, r.width; r.hoisted {
			stored = append(stored, v)
		}
	}
	giveLanes(stored, b.room)
	for _, p := range fn.invariants {
		f.regs[p.reg].Base = p.value(b)
	}
	b.switchTo(f)
	b.runPrelude(fn)
	return f
}

// releaseFrame frees a frame, with any calls whose threads ended inside them.
func (b *block) releaseFrame(f *frame) {
	for _, g := range f.groups {
		if b.masks = append(b.masks, g.lanes); g.callee != nil {
			b.releaseFrame(g.callee)
		}
	}
	f.groups = f.groups[:0]
	b.frames[f.function.serial] = append(b.frames[f.function.serial], f)
}

func (b *block) root() *frame {
	f := b.frame
	for f.parent != nil {
		f = f.parent
	}
	return f
}

func (b *block) releaseAll() { b.releaseFrame(b.root()) }

// invoke makes the call that ends n, and returns the callee's first node.
func (b *block) invoke(n *node) *node {
	if b.loops++; b.loops%patience == 0 {
		b.checkCancelled()
	}
	caller, callee := b.frame, n.call.callee
	if callee == nil {
		callee = b.chooseCallee(n)
	}
	i := len(caller.groups)
	for i > 0 && caller.groups[i-1].node.index >= n.next.index {
		i--
	}
	b.insert(i, group{node: n.next}, b.active)
	b.enter(callee, caller, n)
	caller.groups[i].callee = b.frame
	b.pass(callee.params, caller, n.call.args)
	return callee.nodes[0]
}

// chooseCallee narrows the running lanes to those that call one function. The rest try again later.
func (b *block) chooseCallee(n *node) *function {
	address := b.takeAlike(n, n.call.mask)
	callee := n.call.candidates[address]
	if callee == nil {
		b.fail(n.last, b.first, exec.Trap, "call through %#x, which is not the address of a function that fits the call", address)
	}
	if b.active.Remove(b.subset) {
		b.park(n, b.active)
	}
	b.active.Set(b.subset)
	b.recount()
	return callee
}

// pass copies registers of another frame into the current one.
func (b *block) pass(to []reg, from *frame, values []reg) {
	for i, r := range to {
		b.move(r, &from.regs[values[i]])
		if b.watch != nil && b.watch.tainted {
			b.copyMarks(r, from.marks[values[i]])
		}
	}
}

// giveBack returns the running lanes to their caller.
func (b *block) giveBack() {
	f := b.frame
	caller := f.parent
	i := slices.IndexFunc(caller.groups, func(g group) bool { return g.callee == f })
	inside := caller.groups[i].lanes
	inside.Remove(b.active)
	finished := !inside.Meets(b.alive)
	if finished {
		b.drop(caller, i)
	}
	b.switchTo(caller)
	b.pass(f.site.call.results, f, f.function.results)
	if finished {
		b.releaseFrame(f)
	}
	b.park(f.site.next, b.active)
}

// stack decodes alloca, stacksave and stackrestore (9.7.17).
func (d *decoder) stack() {
	operands, site := d.in.Operands, &node{last: d.in}
	each := func(f func(b *block, o *op, lane int, top *uint64)) runFunc {
		return func(b *block, o *op) {
			b.sources[0] = b.read(o.a)
			if len(o.out) > 0 {
				b.open(o.d)
			}
			frame := b.frame
			if frame.tops == nil {
				frame.allocated = local{name: "memory from alloca", offset: frame.function.localSize}
				frame.tops = slices.Repeat([]uint64{frame.base + frame.allocated.offset}, b.room)
			}
			for lane := range b.active.All() {
				f(b, o, lane, &frame.tops[lane])
			}
			top := slices.Max(frame.tops)
			frame.allocated.size = top - frame.base - frame.allocated.offset
			b.reserve(top, top, site)
		}
	}
	switch d.in.Opcode {
	case "stacksave":
		d.emit(op{out: d.dests(&operands[0]), run: each(func(b *block, o *op, lane int, top *uint64) { b.reg(o.d).Put(lane, *top) })})
	case "stackrestore":
		d.emit(op{in: d.sources(&operands[0]), run: each(func(b *block, _ *op, lane int, top *uint64) {
			*top = max(b.frame.base+b.frame.allocated.offset, min(*top, uint64(uint32(b.sources[0].At(lane)))))
		})})
	default:
		align, extend := uint64(8), extension(d.dataType())
		if len(operands) > 2 {
			align = max(align, operands[2].Value)
		}
		d.emit(op{in: d.sources(&operands[1]), out: d.dests(&operands[0]), run: each(func(b *block, o *op, lane int, top *uint64) {
			start := alignUp(*top, align)
			*top = start + min(extend(b.sources[0].At(lane), 0, 0, 0), 2*maxLocal)
			if b.reg(o.d).Put(lane, start); b.watch != nil {
				b.reserve(*top, *top, site)
				b.unwriteLanes(lane, 1, start, *top)
			}
		})})
	}
}
