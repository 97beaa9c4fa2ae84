package engine

import (
	"fmt"
	"math/bits"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
)

const barrierCount = 16

// synchronisation is what the sleeping threads of a block wait for.
type synchronisation struct {
	sleepers int
	barriers []barrier // nil until one is needed
	votes    lanes.Mask
	tallies  []tally // of each lane: the outcome of its last bar.red

	meeting  lanes.Mask // in a warp-wide instruction
	meetings []meeting
	briefed  int        // how many lanes hold minutes
	gathered lanes.Mask // in a warpgroup-wide instruction

	arrived, expecting lanes.Mask // at the cluster's barrier, and asleep in its wait
}

type tally struct{ yes, all int }

// barrier is a named barrier (9.7.13.1). It counts a warp once all its living threads have come.
type barrier struct {
	coming, counted, waiting lanes.Mask
	warps, expected          int // expected is 0 for the whole block
	reduces                  bool
	clock                    *race.Clock
}

func (s *synchronisation) prepare(b *block) {
	for _, m := range []*lanes.Mask{&s.votes, &s.meeting, &s.gathered, &s.arrived, &s.expecting} {
		*m = b.newMask()
	}
}

func (s *synchronisation) reset() {
	for i := range s.barriers {
		s.barriers[i].restart()
	}
	clear(s.arrived)
}

func (bar *barrier) restart() {
	clear(bar.counted)
	bar.warps, bar.clock = 0, nil
}

func (b *block) sleep(w int, members uint32) {
	b.ready.RemoveWarp(w, members)
	b.sleepers, b.stirred = b.sleepers+bits.OnesCount32(members), true
}

func (b *block) wake(w int, members uint32) {
	b.ready.AddWarp(w, members)
	b.sleepers, b.stirred = b.sleepers-bits.OnesCount32(members), true
}

// settle wakes the threads that were waiting only for some that have now ended.
func (b *block) settle() {
	for i := range b.barriers {
		b.advance(&b.barriers[i])
	}
	for w := range b.meeting.ByWarp() {
		b.adjourn(w)
	}
	b.releaseWarpgroups()
	b.cluster.advance()
}

func (d *decoder) barrier() {
	switch operands := d.in.Operands; {
	case d.in.Has(".warp"):
		d.meet(d.source(&operands[0]), zero, false)
	case d.in.Has(".cluster") && d.in.Has(".arrive"):
		d.emit(op{run: runClusterArrive})
		d.leave(wait)
	case d.in.Has(".cluster"):
		d.emit(op{run: runClusterWait})
		d.leave(wait)
	case d.in.Has(".red"):
		d.reduction()
	default:
		in := []reg{d.source(&operands[0])}
		if len(operands) > 1 {
			in = append(in, d.source(&operands[1]))
		}
		run := runBarrierSync
		if d.in.Has(".arrive") {
			run = func(b *block, o *op) { b.arrive(o, false, false) }
		}
		d.emit(op{run: run, in: in})
		d.leave(wait)
	}
}

func (d *decoder) reduction() {
	operands := d.in.Operands
	in := []reg{d.source(&operands[1]), zero, d.source(&operands[len(operands)-1])}
	if len(operands) == 4 {
		in[1] = d.source(&operands[2])
	}
	d.emit(op{in: in, run: func(b *block, o *op) {
		votes := b.truth(b.reg(o.c))
		for i, running := range b.active {
			b.votes[i] = b.votes[i]&^running | votes[i]&running
		}
		b.arrive(o, true, true)
	}})
	d.leave(wait)
	outcome := func(t tally) uint64 { return uint64(t.yes) }
	if d.in.Has(".and") {
		outcome = func(t tally) uint64 { return bit(t.yes == t.all) }
	} else if d.in.Has(".or") {
		outcome = func(t tally) uint64 { return bit(t.yes > 0) }
	}
	d.emit(op{out: d.dests(&operands[0]), run: func(b *block, o *op) {
		v := b.open(o.d)
		for lane := range b.active.All() {
			v.Put(lane, outcome(b.tallies[lane]))
		}
	}})
}

func runBarrierSync(b *block, o *op) {
	id, expected := b.reg(o.a), b.reg(o.b)
	if b.count != b.living || id.Form|expected.Form != 0 || uint32(id.Base) >= barrierCount || uint32(expected.Base) != 0 {
		b.arrive(o, true, false)
	} else if b.watch != nil {
		b.order.SyncBlock(b.rank)
	}
}

func (b *block) arrive(o *op, waits, reduces bool) {
	if b.barriers == nil {
		b.barriers, b.tallies = make([]barrier, barrierCount), make([]tally, b.room)
		for i := range b.barriers {
			b.barriers[i] = barrier{coming: lanes.New(b.room), counted: lanes.New(b.room), waiting: lanes.New(b.room)}
		}
	}
	for w, members := range b.active.ByWarp() {
		lane := w*lanes.Warp + bits.TrailingZeros32(members)
		id, expected := uint32(b.at(o.a, lane)), int(uint32(b.at(o.b, lane)))
		if id >= barrierCount || expected%lanes.Warp != 0 {
			b.fail(o.instr, lane, exec.Barrier, "barrier %d for %d threads: a block has %d barriers, and each counts whole warps", id, expected, barrierCount)
		}
		bar := &b.barriers[id]
		bar.expected, bar.reduces = expected, reduces
		bar.coming.AddWarp(w, members)
		if waits {
			bar.waiting.AddWarp(w, members)
		}
		b.sleep(w, members)
		b.countWarp(bar, w)
	}
}

func (b *block) advance(bar *barrier) {
	for w := range bar.coming.ByWarp() {
		b.countWarp(bar, w)
	}
	b.complete(bar)
}

func (b *block) countWarp(bar *barrier, w int) {
	members := bar.coming.Warp(w)
	if b.alive.Warp(w)&^members != 0 {
		return
	}
	bar.coming.RemoveWarp(w, members)
	bar.counted.AddWarp(w, members)
	bar.warps++
	if b.watch != nil && bar.expected != 0 {
		bar.clock = b.order.Join(bar.clock, b.snapshotWarp(w, members))
	}
	b.wake(w, members&^bar.waiting.Warp(w))
	b.complete(bar)
}

// complete releases a barrier that is full. A thread that has ended counts as arrived at one for the whole block.
func (b *block) complete(bar *barrier) {
	whole := bar.expected == 0 || bar.expected == int(alignUp(uint64(b.threads), lanes.Warp))
	if full := bar.warps*lanes.Warp == bar.expected || whole && bar.counted.Covers(b.alive); bar.warps == 0 || !full {
		return
	}
	var outcome tally
	for w, members := range bar.counted.ByWarp() {
		outcome.yes += bits.OnesCount32(members & b.votes.Warp(w))
		outcome.all += bits.OnesCount32(members)
	}
	everyone := bar.waiting.Covers(b.alive) && whole
	if b.watch != nil && everyone {
		b.order.SyncBlock(b.rank)
	}
	for w, members := range bar.counted.ByWarp() {
		members &= bar.waiting.Warp(w)
		bar.waiting.RemoveWarp(w, members)
		b.wake(w, members)
		if b.watch != nil && !everyone {
			b.learn(w, members, bar.clock)
		}
		if bar.reduces {
			for i := range lanes.Members(members) {
				b.tallies[w*lanes.Warp+i] = outcome
			}
		}
	}
	bar.restart()
}

func runClusterArrive(b *block, _ *op) {
	b.arrived.Or(b.active)
	c := b.cluster
	c.arrivals++
	if b.watch != nil {
		c.clock = b.order.Join(c.clock, b.order.Snapshot(b.rank, b.active))
	}
	c.advance()
}

func runClusterWait(b *block, _ *op) {
	for w, members := range b.active.ByWarp() {
		early := members & b.arrived.Warp(w)
		b.expecting.AddWarp(w, early)
		b.sleep(w, early)
		if b.watch != nil {
			b.learn(w, members&^early, b.cluster.passed)
		}
	}
}

// advance releases the cluster's barrier if every living thread has arrived (9.7.13.3).
func (c *cluster) advance() {
	for _, b := range c.blocks {
		if !b.arrived.Covers(b.alive) {
			return
		}
	}
	c.arrivals, c.passed, c.clock = 0, c.clock, nil
	c.changes++
	for _, b := range c.blocks {
		for w, members := range b.expecting.ByWarp() {
			b.wake(w, members)
			if b.watch != nil {
				b.learn(w, members, c.passed)
			}
		}
		clear(b.arrived)
		clear(b.expecting)
	}
}

// awaited says what a sleeping lane waits for.
func (b *block) awaited(lane int) string {
	w := lane / lanes.Warp
	for id := range b.barriers {
		switch bar := &b.barriers[id]; {
		case bar.coming.Has(lane):
			return fmt.Sprintf("barrier %d can never complete: lanes %#08x of the warp do not reach it", id, b.alive.Warp(w)&^bar.coming.Warp(w))
		case bar.waiting.Has(lane) && bar.expected == 0:
			return fmt.Sprintf("barrier %d can never complete: %d of %d threads have arrived", id, bar.counted.Count(), b.living)
		case bar.waiting.Has(lane):
			return fmt.Sprintf("barrier %d can never complete: %d of %d threads have arrived", id, bar.warps*lanes.Warp, bar.expected)
		}
	}
	switch {
	case b.meeting.Has(lane):
		return fmt.Sprintf("the warp can never meet: lanes %#08x are in the mask %#08x but do not come with it", b.absent(lane), b.meetings[lane].members)
	case b.gathered.Has(lane):
		return "the warpgroup can never meet: not all of its threads come here"
	}
	return "the cluster's barrier can never complete: not all of its threads arrive"
}
