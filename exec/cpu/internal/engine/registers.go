package engine

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// A write need keep the lanes that are not running only if a waiting group
// will read that slot. Otherwise it may overwrite them, and so stay uniform or
// affine however the threads have diverged.

// newValues returns registers of the given widths.
func newValues(room int, widths ...uint8) []*vec.Value {
	values := make([]*vec.Value, len(widths))
	for i, width := range widths {
		values[i] = &vec.Value{Width: width}
	}
	giveLanes(values, room)
	return values
}

// giveLanes gives some values their memory, each on a cache line of its own.
func giveLanes(values []*vec.Value, room int) {
	size := func(v *vec.Value) int { return max(int(v.Width)*room, int(alignUp(uint64(room/8), 64))) }
	total, at := 0, 0
	for _, v := range values {
		total += size(v)
	}
	slab := mem.Bytes(total)
	for _, v := range values {
		v.Lanes = unsafe.Pointer(&slab[at])
		v.Own, at = v.Lanes, at+size(v)
	}
}

// reg returns a register of the running frame. Decoding has seen to it that r is one.
func (b *block) reg(r reg) *vec.Value {
	return (*vec.Value)(unsafe.Add(unsafe.Pointer(b.regs), uintptr(r)*unsafe.Sizeof(vec.Value{})))
}

func (b *block) keeps(r reg) bool { return b.diverged && b.needed.Has(r) }

// bits returns the lanes of a predicate that is not uniform.
func (b *block) bits(v *vec.Value) lanes.Mask { return unsafe.Slice((*uint64)(v.Lanes), len(b.active)) }

// truth returns the lanes in which a predicate holds.
func (b *block) truth(v *vec.Value) lanes.Mask {
	switch {
	case v.Form != vec.Uniform:
		return b.bits(v)
	case v.Base&1 != 0:
		return b.everyLane
	}
	return b.noLane
}

func (b *block) setUniform(r reg, value uint64) {
	if b.keeps(r) {
		b.mergeAffine(r, value, 0, 0)
		return
	}
	v := b.reg(r)
	v.Base, v.DX, v.DY, v.Form = value, 0, 0, vec.Uniform
}

func (b *block) setAffine(r reg, base, dx, dy uint64) {
	if b.keeps(r) {
		b.mergeAffine(r, base, dx, dy)
		return
	}
	b.reg(r).SetAffine(base, dx, dy)
}

func (b *block) mergeAffine(r reg, base, dx, dy uint64) {
	v := b.reg(r)
	if v.Form != vec.Varying && v.Base == base && v.DX == dx && v.DY == dy {
		return
	}
	fresh := b.scratch(v.Width)
	fresh.SetAffine(base, dx, dy)
	b.fill(fresh)
	b.merge(v, fresh)
}

func (b *block) scratch(width uint8) *vec.Value { return b.spare[width/4] }

// fill makes sure that an affine value can be read lane by lane.
func (b *block) fill(v *vec.Value) {
	if v.Form&vec.Unfilled != 0 {
		b.fillAffine(v)
	}
}

func (b *block) fillAffine(v *vec.Value) {
	wide, words := v.Width/8, len(b.active)
	mad, step, start := b.basics.mad[wide], &b.scalars[0], &b.scalars[1]
	start.Base, v.Form = v.Base, vec.Affine
	if v.DX != 0 {
		step.Base = v.DX
		mad(v, b.axes[wide][0], step, start, 0, words)
		start = v
	}
	if v.DY != 0 {
		step.Base = v.DY
		mad(v, b.axes[wide][1], step, start, 0, words)
	}
}

// spread gives every lane of v its own copy of its value.
func (b *block) spread(v *vec.Value) {
	switch {
	case v.Form != vec.Uniform:
		b.fill(v)
	case v.Width == 0:
		b.bits(v).Set(b.truth(v))
	default:
		b.basics.move[v.Width/8](v, v, v, v, 0, len(b.active))
	}
	v.Form = vec.Varying
}

// merge copies the running lanes of from into v.
func (b *block) merge(v, from *vec.Value) {
	if v.Form != vec.Varying {
		b.spread(v)
	}
	if v.Width != 0 {
		b.basics.choose[v.Width/8](v, from, v, &b.running, b.low, b.high)
		return
	}
	old, fresh := b.bits(v), b.truth(from)
	for i, running := range b.active {
		old[i] = old[i]&^running | fresh[i]&running
	}
}

// target returns where to compute every lane of r, from b.low to b.high; commit follows.
func (b *block) target(r reg) *vec.Value {
	v := b.reg(r)
	if b.keeps(r) {
		return b.scratch(v.Width)
	}
	return v
}

func (b *block) commit(r reg, computed *vec.Value) {
	computed.Form = vec.Varying
	if v := b.reg(r); v != computed {
		b.merge(v, computed)
	}
}

// open readies r for writes to single running lanes. Take any reader of it first.
func (b *block) open(r reg) *vec.Value {
	v := b.reg(r)
	if v.Form != vec.Varying && b.keeps(r) {
		b.spread(v)
	}
	v.Form = vec.Varying
	return v
}

// read returns a copy of r's tag, whose lanes can be read even after r is opened.
func (b *block) read(r reg) vec.Value {
	v := b.reg(r)
	b.fill(v)
	return *v
}

// at returns the value of r in one lane.
func (b *block) at(r reg, lane int) uint64 {
	v := b.reg(r)
	b.fill(v)
	return v.At(lane)
}

// move sets r from a value of the same width, which may be in another frame.
func (b *block) move(r reg, from *vec.Value) {
	v := b.reg(r)
	switch {
	case from.Form != vec.Varying:
		b.setAffine(r, from.Base, from.DX, from.DY)
	case b.keeps(r):
		b.merge(v, from)
	case v.Width == 0:
		b.bits(v).Set(b.bits(from))
		v.Form = vec.Varying
	default:
		b.basics.move[v.Width/8](v, from, from, from, b.low, b.high)
		v.Form = vec.Varying
	}
}

// basics are the vector kernels that the engine itself uses, for lanes of four and of eight bytes.
type basics struct {
	move, choose, mad, locate, equal, isNaN [2]vec.Kernel
	aligned, interleave, widen, narrow, and vec.Kernel
	rows                                    [2]vec.RowMover // that spread a word over each row, and that copy rows
}

func findBasics() basics {
	both := func(name string) [2]vec.Kernel { return [2]vec.Kernel{vec.Named(name + "32"), vec.Named(name + "64")} }
	return basics{
		both("mov.b"), both("selp.b"), both("mad.lo.b"), both("locate.b"), both("setp.eq.b"), both("setp.nan.f"),
		vec.Named("disjoint.b32"), vec.Named("interleave.b32"), vec.Named("cvt.u64.u32"), vec.Named("cvt.u32.u64"), vec.Named("and.b64"),
		vec.RowMovers(),
	}
}

// guarded runs an op for the threads whose guard holds.
func guarded(run runFunc) runFunc {
	return func(b *block, o *op) {
		p := b.reg(o.guard.reg)
		if b.watch != nil {
			b.use(o.guard.reg, o.instr)
		}
		if p.Form == vec.Uniform {
			if (p.Base^o.guard.flip)&1 != 0 {
				run(b, o)
			}
			return
		}
		took, left := b.subset.Select(b.active, b.bits(p), o.guard.flip)
		if !left {
			run(b, o)
		} else if took {
			outer, needed, diverged := b.team, b.needed, b.diverged
			b.activate(b.subset)
			b.needed, b.diverged = b.frame.function.everySlot, true
			run(b, o)
			b.team, b.needed, b.diverged = outer, needed, diverged
		}
	}
}
