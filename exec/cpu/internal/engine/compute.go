package engine

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// arithmetic decodes an instruction whose meaning package alu gives.
func (d *decoder) arithmetic() {
	meaning, err := alu.Decode(d.Program, d.in)
	d.must(err)
	in := make([]reg, len(meaning.Sources), 4)
	for i := range in {
		in[i] = d.source(&meaning.Sources[i])
	}
	if meaning.CarryIn {
		in = append(in, zero, zero, zero)[:4]
		in[3] = d.carry
	}
	if d.lower(&meaning, in) {
		return
	}
	var ops []op
	for i := range meaning.Results {
		result := &meaning.Results[i]
		ops = append(ops, op{run: runScalar, scalar: result.Func, in: in, out: []reg{d.dest(&result.Dest)}, effect: d.effect(), pure: true})
	}
	if meaning.CarryOut != nil {
		ops = append(ops, op{run: runScalar, scalar: meaning.CarryOut, in: in, out: []reg{d.carry}, effect: computes})
	} else if len(ops) == 1 && !meaning.CarryIn && d.isPlain() {
		d.accelerate(&ops[0], d.in.Mnemonic)
	}
	d.emitTogether(ops)
}

// emitTogether adds ops that must all read their sources before any writes its result.
func (d *decoder) emitTogether(ops []op) {
	var late [][2]reg
	for i, o := range ops {
		if needed := readsAny(ops[i+1:], o.out[0]) || d.guard.present && d.guard.reg == o.out[0]; i == len(ops)-1 || !needed {
			d.emit(o)
			continue
		}
		t := d.temporary(d.widths[o.out[0]])
		late = append(late, [2]reg{o.out[0], t})
		o.out = []reg{t}
		d.emitAlways(o)
	}
	if len(late) > 0 && d.guard.present { // the guard may be among the results
		held := d.temporary(0)
		at := len(d.node.ops) - len(ops)
		d.emitAlways(op{run: runMove, in: []reg{d.guard.reg}, out: []reg{held}, effect: rearranges})
		rotate(d.node.ops[at:])
		d.guard.reg = held
	}
	for _, pair := range late {
		d.move(pair[0], pair[1])
	}
}

// rotate moves the last op to the front.
func rotate(ops []op) {
	last := ops[len(ops)-1]
	copy(ops[1:], ops)
	ops[0] = last
}

func readsAny(ops []op, r reg) bool {
	for _, o := range ops {
		for _, source := range o.in {
			if source == r {
				return true
			}
		}
	}
	return false
}

// isPlain reports whether the mnemonic alone says what the instruction does.
func (d *decoder) isPlain() bool {
	for i := range d.in.Operands {
		if o := &d.in.Operands[i]; o.Is(negatedOrSelected) || len(o.Elems) > 0 {
			return false
		}
	}
	return !d.mapsDoubles() && d.Program.Target.SM >= 20 // older targets flush subnormals
}

// accelerate gives an op the vector kernel of a mnemonic, if there is one.
func (d *decoder) accelerate(o *op, m *isa.Mnemonic) {
	kernel, widths, partial := vec.Find(m)
	if kernel == nil || len(widths) != len(o.in)+1 || d.widths[o.out[0]] != widths[0] {
		return
	}
	for i, r := range o.in {
		if !d.fits(r, widths[i+1]) {
			return
		}
	}
	o.run, o.kernel, o.name = shortcut(m), kernel, m.Text
	if partial {
		o.run, o.name = runPartial, ""
	}
}

// runPartial runs an op of one source, whose kernel leaves a few lanes to the scalar function.
func runPartial(b *block, o *op) {
	x := b.reg(o.a)
	if x.Form == vec.Uniform {
		b.setUniform(o.d, o.scalar(x.Base, 0, 0, 0))
		return
	}
	b.fill(x)
	fresh, left := b.scratch(x.Width), b.batch.hits
	fresh.Form = vec.Varying
	o.kernel(fresh, x, x, x, b.low, b.high)
	b.basics.isNaN[x.Width/8](left, fresh, fresh, fresh, b.low, b.high)
	if some, _ := b.bits(left).Select(b.active, b.bits(left), 0); some {
		for lane := range b.bits(left).All() {
			fresh.Put(lane, o.scalar(x.At(lane), 0, 0, 0))
		}
	}
	b.move(o.d, fresh)
}

// sum returns an op that adds two integers.
func (d *decoder) sum(to, x, y reg) op {
	o := op{run: runScalar, scalar: func(a, b, _, _ uint64) uint64 { return a + b }, in: []reg{x, y}, out: []reg{to}, effect: computes, pure: true}
	d.accelerate(&o, isa.Parse([...]string{"add.u32", "add.u64"}[d.widths[to]/8]))
	return o
}

// runVector runs an op that has a vector kernel.
func runVector(b *block, o *op) {
	x, y, z := b.reg(o.a), b.reg(o.b), b.reg(o.c)
	switch forms := x.Form | y.Form | z.Form; {
	case forms == vec.Uniform:
		b.setUniform(o.d, o.scalar(x.Base, y.Base, z.Base, 0))
		return
	case forms&vec.Unfilled != 0:
		b.fill(x)
		b.fill(y)
		b.fill(z)
	}
	if b.keeps(o.d) {
		fresh := b.scratch(b.reg(o.d).Width)
		o.kernel(fresh, x, y, z, b.low, b.high)
		b.commit(o.d, fresh)
		return
	}
	v := b.reg(o.d)
	o.kernel(v, x, y, z, b.low, b.high)
	v.Form = vec.Varying
}

// runScalar is the general path: it applies the op's function lane by lane.
func runScalar(b *block, o *op) {
	var forms vec.Form
	sources := &b.sources
	for i := range sources {
		if sources[i].Form = vec.Uniform; i < len(o.in) {
			sources[i] = b.read(o.in[i])
			forms |= sources[i].Form
		}
	}
	f := o.scalar
	if forms == vec.Uniform {
		b.setUniform(o.d, f(sources[0].Base, sources[1].Base, sources[2].Base, sources[3].Base))
		return
	}
	x, y, z, w := b.cursor(0), b.cursor(1), b.cursor(2), b.cursor(3)
	v := b.open(o.d)
	for lane := range b.active.All() {
		v.Put(lane, f(x.at(lane), y.at(lane), z.at(lane), w.at(lane)))
	}
}

// cursor reads the lanes of any value without a branch. Above the value's width it gives rubbish.
type cursor struct {
	start  unsafe.Pointer
	stride int
}

func (c cursor) at(lane int) uint64 { return *(*uint64)(unsafe.Add(c.start, lane*c.stride)) }

// cursor returns a cursor over b.sources[i].
func (b *block) cursor(i int) cursor {
	switch v := &b.sources[i]; {
	case v.Form == vec.Uniform:
		return cursor{unsafe.Pointer(&v.Base), 0}
	case v.Width != 0:
		return cursor{v.Lanes, int(v.Width)}
	default:
		if b.expanded[i] == nil {
			b.expanded[i] = make([]uint64, b.room)
		}
		for lane := range b.active.All() {
			b.expanded[i][lane] = v.At(lane)
		}
		return cursor{unsafe.Pointer(&b.expanded[i][0]), 8}
	}
}
