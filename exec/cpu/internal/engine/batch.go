package engine

import (
	"math"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// batch is the lanes of one access that fall in one object, which b.place describes.
type batch struct {
	members lanes.Mask
	data    unsafe.Pointer
	start   int      // of data, in the object or in b.local
	offsets []uint32 // of each member, from data

	address                vec.Value
	left                   bool // some lanes are in no batch yet
	pending                lanes.Mask
	located, hits, spelled *vec.Value
	ramps                  map[[2]int]*ramp
	chunks                 *vec.Value // where each lane's chunk of local memory starts
}

// ramp is the offsets of an affine address from that of lane 0. They are the same in every block.
type ramp struct {
	dx, dy  int
	offsets []uint32
	rises   bool // from lane to lane
	most    uint32
}

func (t *batch) prepare(b *block) {
	values := newValues(b.room, 4, 4, 0, 8)
	t.located, t.chunks, t.hits, t.spelled = values[0], values[1], values[2], values[3]
	t.located.Form, t.chunks.Form = vec.Varying, vec.Varying
	t.members, t.pending, t.ramps = b.newMask(), b.newMask(), map[[2]int]*ramp{}
	for lane := range b.room {
		t.chunks.Put(lane, uint64(lane*chunk))
	}
}

func (b *block) beginBatches(address reg) {
	b.batch.address, b.batch.left = *b.reg(address), true
	b.batch.pending.Set(b.active)
}

// nextBatch checks the lowest lane that is left, and takes with it all that are valid in the same object.
func (b *block) nextBatch(a *access) bool {
	t := &b.batch
	if !t.left {
		return false
	}
	if t.address.Form != vec.Varying && b.takeRamp(a) {
		t.members, t.pending, t.left = t.pending, t.members, false
		return true
	}
	if t.address.Form&vec.Unfilled != 0 { // not in its register, which may be the result's too
		t.address.Lanes = t.spelled.Lanes
		b.fillAffine(&t.address)
	}
	const reach = 1 << 30 // offsets stay below twice this, so that their top bit can mark a miss
	lane := t.pending.Lowest()
	address, low := t.address.At(lane), lane/lanes.Word
	p := b.check(a, lane, address+a.offset)
	start := p.offset &^ (reach - 1)
	origin, limit := &b.scalars[0], &b.scalars[1]
	origin.Base, limit.Base = address-(p.offset-start), min(p.size-start-uint64(a.size), math.MaxInt32)
	b.basics.locate[bit(a.wide)](t.located, &t.address, origin, limit, low, b.high)
	limit.Base = 1<<31 | uint64(a.align-1)
	b.basics.aligned(t.hits, t.located, limit, limit, low, b.high)
	t.members.Select(t.pending, b.bits(t.hits), 0)
	t.members.Add(lane)
	t.left, t.offsets = t.pending.Remove(t.members), t.located.Words(b.room)
	if p.object != nil {
		t.startAt(p.object.Data, int(start))
		return true
	}
	limit.Base = uint64(b.room * chunk)
	b.basics.interleave(t.located, t.located, limit, t.chunks, low, b.high)
	t.startAt(b.local, b.localIndex(p.start, 0))
	return true
}

func (t *batch) startAt(memory []byte, start int) {
	t.data, t.start = unsafe.Pointer(&memory[start]), start
}

// takeRamp makes one batch of an affine address, if all that is between lane 0 and the last lane is valid.
func (b *block) takeRamp(a *access) bool {
	t := &b.batch
	r := b.recent[a.serial].ramp
	if dx, dy := a.strides(&t.address); r == nil || r.dx != dx || r.dy != dy {
		if uint(dx|dy) >= 1<<19 || (dx|dy)&(a.align-1) != 0 {
			return false
		}
		r = b.rampOf(dx, dy)
		b.recent[a.serial].ramp = r
	}
	first, last := uint64(r.offsets[b.first]), uint64(r.most)
	if r.rises {
		last = uint64(r.offsets[b.last])
	}
	switch p := b.check(a, b.first, t.address.Base+first+a.offset); {
	case p.object == nil && r.most == 0:
		t.offsets = t.chunks.Words(b.room)
		t.startAt(b.local, b.localIndex(p.start+p.offset, 0))
	case p.object != nil && first <= p.offset && p.holds(last-first+uint64(a.size)):
		t.offsets = r.offsets
		t.startAt(p.object.Data, int(p.offset-first))
	default:
		return false
	}
	return true
}

func (b *block) rampOf(dx, dy int) *ramp {
	const kept = 64
	ramps := b.batch.ramps
	if r := ramps[[2]int{dx, dy}]; r != nil {
		return r
	}
	r := &ramp{dx: dx, dy: dy, offsets: make([]uint32, b.room), rises: true}
	xs, ys := b.axes[0][0].Words(b.threads), b.axes[0][1].Words(b.threads)
	for lane, x := range xs {
		offset := x*uint32(dx) + ys[lane]*uint32(dy)
		r.offsets[lane], r.rises, r.most = offset, r.rises && (lane == 0 || offset > r.most), max(r.most, offset)
	}
	if len(ramps) < kept {
		ramps[[2]int{dx, dy}] = r
	}
	return r
}

// pointer returns where a member's bytes are.
func (t *batch) pointer(lane int) unsafe.Pointer { return unsafe.Add(t.data, t.offsets[lane]) }

// index returns where a member's bytes are in their object, or in b.local.
func (t *batch) index(lane int) int { return t.start + int(t.offsets[lane]) }
