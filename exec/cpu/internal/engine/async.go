package engine

import (
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// An asynchronous copy is made at once. Only the sanitizer treats it as under
// way until its thread has waited for it.

// cp decodes cp.async (9.7.9.25.3), but leaves the bulk copies to their units.
func (d *decoder) cp() bool {
	operands := d.in.Operands
	watched := func(f func(b *block)) {
		if d.machine.Sanitize {
			d.emit(op{run: func(b *block, _ *op) { f(b) }})
		}
	}
	switch {
	case d.in.Has(".bulk") && d.in.Has(".commit_group"):
		watched((*block).commitReads)
	case d.in.Has(".bulk") && d.in.Has(".wait_group"):
		watched(func(b *block) { b.landReads(b.active, int(operands[0].Value)) })
	case d.in.Has(".bulk"):
		return d.in.Has(".prefetch")
	case d.in.Has(".commit_group"):
		watched((*block).commitCopies)
	case d.in.Has(".wait_group"):
		watched(func(b *block) { b.landCopies(b.active, int(operands[0].Value), false) })
	case d.in.Has(".wait_all"):
		watched(func(b *block) { b.landCopies(b.active, 0, true) })
	case d.in.Has(".mbarrier"):
		watched(func(b *block) { b.landCopies(b.active, 0, true) })
		address, a := d.access(&operands[0], d.space(), 8)
		arrivals := int64(bit(d.in.Has(".noinc"))) // otherwise it adds the arrival that it then makes
		d.emit(op{in: []reg{address}, run: changingMbarrier(a, func(m *mbarrier, _ int64) { m.pending -= arrivals })})
	default:
		d.copyAsync(operands)
	}
	return true
}

// asyncCopy is a cp.async. Its op has the target in a, the source in b, and in c how much to read.
type asyncCopy struct{ to, from access }

func (d *decoder) copyAsync(operands []verify.Operand) {
	size := operands[2].Value
	target, to := d.access(&operands[0], isa.Shared, int(size))
	source, from := d.access(&operands[1], isa.Global, int(size))
	to.kind = race.Write | race.Async
	length := d.constant(size)
	if len(operands) > 3 && (len(operands) > 4 || !d.in.Has(".L2::cache_hint")) {
		if length = d.source(&operands[3]); operands[3].Type == isa.Pred {
			length = d.derive(4, func(ignore, _, _, _ uint64) uint64 { return (^ignore & 1) * size }, length)
		}
	}
	d.emit(op{run: (&asyncCopy{*to, *from}).run, in: []reg{target, source, length}})
}

func (c *asyncCopy) run(b *block, o *op) {
	target, source, length := b.read(o.a), b.read(o.b), b.read(o.c)
	from := c.from
	for lane := range b.active.All() {
		var data [16]byte
		if from.size = int(uint32(length.At(lane))); from.size > c.to.size {
			b.fail(o.instr, lane, exec.OutOfBounds, "a copy of %d bytes cannot read %d", c.to.size, from.size)
		} else if from.size > 0 {
			copy(data[:], b.bytes(&from, lane, source.At(lane)))
		}
		if b.watch != nil {
			b.watch.incoming = append(b.watch.incoming[:0], data[:c.to.size]...)
		}
		copy(b.bytes(&c.to, lane, target.At(lane)), data[:])
		if b.watch != nil {
			b.startCopy(&c.to, lane)
		}
	}
}

// pendingCopy is a cp.async that its thread has not waited for.
type pendingCopy struct {
	access *access
	object *mem.Object
	offset int
	group  int
}

const maxPendingCopies = 1024 // of one thread

func (b *block) startCopy(a *access, lane int) {
	w := b.watch
	if w.copies == nil {
		w.copies, w.commits = make([][]pendingCopy, b.room), make([]int, b.room)
	}
	w.copies[lane] = append(w.copies[lane], pendingCopy{a, b.place.object, int(b.place.offset), w.commits[lane]})
	if len(w.copies[lane]) == maxPendingCopies {
		b.landCopies(w.only(lane), 0, true)
	}
}

func (b *block) commitCopies() {
	if w := b.watch; w.copies != nil {
		for lane := range b.active.All() {
			w.commits[lane]++
		}
	}
}

// landCopies ends the copies of some lanes: all of them, or all but those of the latest groups.
func (b *block) landCopies(members lanes.Mask, latest int, all bool) {
	w := b.watch
	if w.copies == nil {
		return
	}
	for lane := range members.All() {
		copies := w.copies[lane]
		for ; len(copies) > 0 && (all || copies[0].group < w.commits[lane]-latest); copies = copies[1:] {
			a := *copies[0].access
			a.kind = race.Write | race.Landed
			b.place.object, b.place.space = copies[0].object, isa.Shared
			b.observe(&a, w.only(lane), copies[0].offset, w.zeros, nil)
		}
		w.copies[lane] = append(w.copies[lane][:0], copies...)
	}
}
