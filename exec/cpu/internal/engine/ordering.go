package engine

import (
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// These tell package race what orders the threads of a block.

// location is a key for the word at an offset from p.
func (p *place) location(offset uint64) uint64 { return (p.object.Base + p.offset + offset) &^ 3 }

func (b *block) batchLocation(lane int) uint64 {
	return b.place.location(uint64(b.batch.index(lane)) - b.place.offset)
}

// acquire lets the lanes of a strong read learn what was released at its addresses.
func (b *block) acquire() {
	if b.place.space == isa.Global {
		b.order.AcquireFromGrid(b.rank, b.batch.members)
	}
	if b.place.object != nil && b.order.HasPublished() {
		for lane := range b.batch.members.All() {
			b.order.Learn(b.rank, lane, b.order.Published(b.batchLocation(lane)))
		}
	}
}

// release follows a strong write. Within a cluster, one that sets a flag or a lock needs no fence.
func (b *block) release(a *access, signals bool) {
	if a.instr.Has(".release") || a.instr.Has(".acq_rel") {
		b.order.Fence(b.rank, b.batch.members)
	}
	if b.place.object == nil || !b.order.Fenced() && !signals {
		return
	}
	done := b.order.Snapshot(b.rank, b.batch.members)
	if b.order.Fenced() && b.place.space == isa.Global {
		b.order.ReleaseToGrid(done)
	}
	for lane := range b.batch.members.All() {
		b.order.Publish(b.batchLocation(lane), done)
	}
}

func (b *block) snapshotWarp(w int, members uint32) *race.Clock {
	m := b.watch.single
	clear(m)
	m.AddWarp(w, members)
	return b.order.Snapshot(b.rank, m)
}

func (b *block) learn(w int, members uint32, clock *race.Clock) {
	for i := range lanes.Members(members) {
		b.order.Learn(b.rank, w*lanes.Warp+i, clock)
	}
}

func (b *block) syncWarp(w int, members uint32) {
	if members == b.alive.Warp(w) {
		b.order.SyncWarp(b.rank, w)
	} else {
		b.learn(w, members, b.snapshotWarp(w, members))
	}
}

// syncMembers orders the running lanes of a warp, each with those in its mask.
func (b *block) syncMembers(masks *vec.Value, w int, running uint32) {
	for i := range lanes.Members(running) {
		if running>>i&1 != 0 {
			members := uint32(masks.At(w*lanes.Warp+i))&running | 1<<i
			b.syncWarp(w, members)
			if running &^= members; running == 0 {
				return
			}
		}
	}
}

// syncWords orders the lanes in some words of a mask.
func (b *block) syncWords(first int, words lanes.Mask) {
	m := b.watch.single
	clear(m)
	copy(m[first:], words)
	done := b.order.Snapshot(b.rank, m)
	for w, members := range m.ByWarp() {
		b.learn(w, members, done)
	}
}
