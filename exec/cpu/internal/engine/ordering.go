package engine

import (
	"iter"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// These tell package race what orders the threads of a block.

// location is a key for the word at an offset from p.
func (p *place) location(offset uint64) uint64 { return (p.object.Base + p.offset + offset) &^ 3 }

// batchLocations yields each word that a lane of the batch touches.
func (b *block) batchLocations(a *access) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for lane := range b.batch.members.All() {
			for at := 0; at < a.size; at += 4 {
				if !yield(lane, b.place.location(uint64(b.batch.index(lane)+at)-b.place.offset)) {
					return
				}
			}
		}
	}
}

func scopeOf(in *verify.Instr) race.Scope {
	switch {
	case in.Has(".cta"):
		return race.InBlock
	case in.Has(".cluster"):
		return race.InCluster
	}
	return race.InGrid
}

// seedsSwap reports whether the current instruction loads the first guess of a
// compare-and-swap loop. Compilers make that a plain load, even for an atomic of the source.
func (d *decoder) seedsSwap(from *verify.Operand) bool {
	const nearby = 24 // instructions
	code := d.function.source.Code[d.position:]
	return d.in.Opcode == "ld" && slices.ContainsFunc(code[:min(len(code), nearby)], func(in verify.Instr) bool {
		if in.Opcode != "atom" || !in.Has(".cas") {
			return false
		}
		to := &in.Operands[1]
		return to.Kind == from.Kind && to.Index == from.Index && to.Value == from.Value
	})
}

func (b *block) reachesGrid(a *access) bool {
	return b.place.space == isa.Global && a.scope == race.InGrid
}

func (b *block) outOfScope(a *access) bool {
	return a.scope == race.InBlock && b.place.space == isa.Shared && b.place.owner != b
}

// acquire lets the lanes of a strong read learn what was released at its addresses.
func (b *block) acquire(a *access) {
	if b.reachesGrid(a) && b.order.AnyOffered() {
		for lane, location := range b.batchLocations(a) {
			if b.order.AcquireFromGrid(b.rank, lane, location) && len(b.cluster.resident) > 1 {
				// Others that poll here go first, or they would also acquire all that this cluster does next.
				b.cluster.paused, b.stirred = true, true
			}
		}
	}
	if b.place.object != nil && b.order.HasPublished() && !b.outOfScope(a) {
		for lane, location := range b.batchLocations(a) {
			b.order.Learn(b.rank, lane, b.order.Published(location))
		}
	}
}

// release follows a strong write. Within a cluster, one that sets a flag or a lock needs no fence.
func (b *block) release(a *access, signals bool) {
	if a.instr.Has(".release") || a.instr.Has(".acq_rel") {
		b.order.Fence(b.rank, b.batch.members, a.scope)
	}
	if b.place.object == nil || !b.order.Fenced() && !signals || b.outOfScope(a) {
		return
	}
	done, locations := b.order.Snapshot(b.rank, b.batch.members), b.watch.locations[:0]
	for _, location := range b.batchLocations(a) {
		b.order.Publish(location, done)
		locations = append(locations, location)
	}
	if b.watch.locations = locations; b.reachesGrid(a) {
		b.order.ReleaseToGrid(done, locations)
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
