package engine

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// An instruction such as shfl.sync waits for all the lanes in its mask, which
// may run it at different places in the code (9.7.9.6). Usually they are all
// running already, and the instruction reads their registers. Otherwise each
// leaves its value in a meeting, and takes away those of the others.

type meeting struct {
	mnemonic *isa.Mnemonic
	members  uint32
	value    uint64
	delivers bool
	minutes  *minutes // once it is over, and until the instruction has used them
}

// minutes are the values of the lanes of a warp that were present.
type minutes struct {
	present uint32
	values  [lanes.Warp]uint64
}

const warpgroup = 4 * lanes.Warp

// meet makes the lanes in a mask wait for each other.
func (d *decoder) meet(members, value reg, delivers bool) {
	d.usesWarps = true
	d.emit(op{in: []reg{members, value}, effect: ignores, run: func(b *block, o *op) {
		if b.watch == nil && (b.count == b.living || b.active.WholeWarps()) {
			return
		}
		masks, values := b.read(o.a), b.read(o.b)
		for w, running := range b.active.ByWarp() {
			if b.converged(&masks, w, running) {
				if b.watch != nil {
					b.syncMembers(&masks, w, running)
				}
				continue
			}
			if b.meetings == nil {
				b.meetings = make([]meeting, b.room)
			}
			for i := range lanes.Members(running) {
				lane := w*lanes.Warp + i
				b.meetings[lane] = meeting{o.instr.Mnemonic, uint32(masks.At(lane)), values.At(lane), delivers, nil}
			}
			b.meeting.AddWarp(w, running)
			b.sleep(w, running)
			b.adjourn(w)
		}
	}})
	d.leave(wait)
}

// converge brings together all the threads of each warp, or of each warpgroup.
func (d *decoder) converge(threads int) {
	if threads == lanes.Warp {
		d.meet(d.constant(math.MaxUint32), zero, false)
		return
	}
	d.usesBlock = true
	d.emit(op{run: func(b *block, _ *op) {
		b.gathered.Or(b.active)
		for w, members := range b.active.ByWarp() {
			b.sleep(w, members)
		}
		b.releaseWarpgroups()
	}})
	d.leave(wait)
}

func (b *block) releaseWarpgroups() {
	const words = warpgroup / lanes.Word
	for first := 0; first < len(b.gathered); first += words {
		end := min(first+words, len(b.gathered))
		group := b.gathered[first:end]
		if !group.Any() || !group.Covers(b.alive[first:end]) {
			continue
		}
		if b.watch != nil {
			b.syncWords(first, group)
		}
		for w, members := range group.ByWarp() {
			b.wake(2*first+w, members)
		}
		clear(group)
	}
}

// converged reports whether the running lanes of a warp wait for no others.
func (b *block) converged(masks *vec.Value, w int, running uint32) bool {
	missing := b.alive.Warp(w) &^ running
	if missing == 0 || masks.Form == vec.Uniform {
		return uint32(masks.Base)&missing == 0
	}
	for i := range lanes.Members(running) {
		if uint32(masks.At(w*lanes.Warp+i))&missing != 0 {
			return false
		}
	}
	return true
}

// absent returns the lanes that a lane in a meeting still waits for.
func (b *block) absent(lane int) uint32 {
	w, own := lane/lanes.Warp, &b.meetings[lane]
	absent := own.members & b.alive.Warp(w)
	for i := range lanes.Members(absent & b.meeting.Warp(w)) {
		if other := &b.meetings[w*lanes.Warp+i]; other.mnemonic == own.mnemonic && other.members == own.members {
			absent &^= 1 << i
		}
	}
	return absent
}

// adjourn ends the meetings of a warp at which everyone is present.
func (b *block) adjourn(w int) {
	meetings := b.meetings[w*lanes.Warp:][:lanes.Warp]
	for rest := b.meeting.Warp(w); rest != 0; {
		first := bits.TrailingZeros32(rest)
		present := uint32(0)
		for i := range lanes.Members(rest) {
			if meetings[i].mnemonic == meetings[first].mnemonic && meetings[i].members == meetings[first].members {
				present |= 1 << i
			}
		}
		if rest &^= present; meetings[first].members&b.alive.Warp(w)&^present != 0 {
			continue
		}
		if meetings[first].delivers {
			taken := &minutes{present: present}
			b.briefed += bits.OnesCount32(present)
			for i := range lanes.Members(present) {
				taken.values[i], meetings[i].minutes = meetings[i].value, taken
			}
		}
		if b.watch != nil {
			b.syncWarp(w, present)
		}
		b.meeting.RemoveWarp(w, present)
		b.wake(w, present)
	}
}

// exchange calls f for the running lanes of each warp, with the values that they can see.
func (b *block) exchange(value *vec.Value, f func(w int, members uint32, seen *minutes)) {
	direct := &b.unitState.minutes
	for w, running := range b.active.ByWarp() {
		first := w * lanes.Warp
		direct.present = running
		for i := range lanes.Members(running) {
			direct.values[i] = value.At(first + i)
		}
		for rest := running; rest != 0; {
			members, seen := rest, direct
			if b.briefed > 0 {
				members, seen = b.takeMinutes(first, rest, direct)
			}
			f(w, members, seen)
			rest &^= members
		}
	}
}

// takeMinutes returns those of some lanes that come from the same meeting as the lowest.
func (b *block) takeMinutes(first int, among uint32, direct *minutes) (members uint32, seen *minutes) {
	seen = b.meetings[first+bits.TrailingZeros32(among)].minutes
	for i := range lanes.Members(among) {
		if m := &b.meetings[first+i]; m.minutes == seen {
			members |= 1 << i
		}
	}
	for i := range lanes.Members(members) {
		b.meetings[first+i].minutes = nil
	}
	if seen == nil {
		return members, direct
	}
	b.briefed -= bits.OnesCount32(members)
	return members, seen
}
