package engine

import (
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// Threads that are not running wait in groups, one for each node of a frame.
// The earliest ready group runs until it catches up with another, which it then
// joins. A thread in a barrier is asleep. One that goes round a loop that polls
// memory in vain yields, until no other can run, so that spin locks finish.

// group is the lanes that wait at one node.
type group struct {
	node   *node
	lanes  lanes.Mask
	callee *frame // if set, the lanes are inside this call, and will come back to node
}

// A loop looks up, to see whether it is cancelled or should yield, once in this many rounds.
const patience = 256

// After this many rounds a loop yields although it does not poll: it may spin on a plain load.
const fairShare = 1 << 14

// run goes on until no thread is ready.
func (b *block) run() {
	for b.fresh || b.living > 0 && !b.cluster.paused && b.pick() {
		b.fresh = false
		b.execute()
	}
}

// pick makes the earliest ready group the running one.
func (b *block) pick() bool {
	for f := b.frame; ; {
		i := 0
		for i < len(f.groups) && !f.groups[i].lanes.Meets(b.ready) {
			i++
		}
		switch {
		case i < len(f.groups) && f.groups[i].callee != nil:
			f = f.groups[i].callee
		case i < len(f.groups):
			g := &f.groups[i]
			b.node = g.node
			if _, left := b.active.Select(g.lanes, b.ready, 0); left {
				g.lanes.Remove(b.active)
			} else {
				b.drop(f, i)
			}
			b.recount()
			b.switchTo(f)
			return true
		case f.parent == nil:
			return false
		default:
			f = f.parent
		}
	}
}

func (b *block) drop(f *frame, i int) {
	b.masks = append(b.masks, f.groups[i].lanes)
	for ; i+1 < len(f.groups); i++ {
		f.groups[i] = f.groups[i+1]
	}
	f.groups = f.groups[:i]
}

// switchTo makes f the frame of the running lanes.
func (b *block) switchTo(f *frame) {
	if f != b.frame {
		b.frame, b.regs, b.needed = f, &f.regs[0], f.needed
	}
	b.limit, b.stirred, b.diverged = math.MaxInt32, false, len(f.groups) > 0
	for i := range f.needed {
		var needed uint64
		for j := range f.groups {
			needed |= f.groups[j].node.live[i]
		}
		f.needed[i] = needed
	}
	for i := range f.groups {
		if g := &f.groups[i]; g.lanes.Meets(b.ready) {
			b.limit = g.node.index
			break
		}
	}
}

// park makes lanes wait at a node of the current frame.
func (b *block) park(n *node, m lanes.Mask) {
	if n.exit == quit && len(n.ops) == 0 && b.counts == nil && b.ready.Covers(m) {
		count := m.Count()
		b.executed += uint64(len(n.instrs) * count)
		b.retire(m, count)
		return
	}
	f := b.frame
	i := len(f.groups)
	for i > 0 && f.groups[i-1].node.index > n.index {
		i--
	}
	if i > 0 && f.groups[i-1].node == n && f.groups[i-1].callee == nil {
		f.groups[i-1].lanes.Or(m)
		return
	}
	b.insert(i, group{node: n}, m)
}

func (b *block) insert(i int, g group, m lanes.Mask) {
	f := b.frame
	g.lanes = b.newMask()
	g.lanes.Set(m)
	if i == len(f.groups) {
		f.groups = append(f.groups, g)
	} else {
		f.groups = slices.Insert(f.groups, i, g)
	}
	b.limit, b.diverged = min(b.limit, g.node.index), true
	for i, live := range g.node.live {
		f.needed[i] |= live
	}
}

// execute runs the group until another has a better claim.
func (b *block) execute() {
	for n := b.node; ; {
		b.executed += uint64(len(n.instrs) * b.count)
		if b.counts != nil {
			b.counts[n.serial].add(b.active)
		}
		ops := n.ops
		for i := range ops {
			o := &ops[i]
			o.run(b, o)
		}
		next := n.next
		switch n.exit {
		case branch:
			next = b.branch(n)
		case wait:
			if b.stirred {
				b.park(next, b.active)
				return
			}
		case choose:
			b.choose(n)
			return
		case invoke:
			n = b.invoke(n)
			continue
		case giveBack:
			b.giveBack()
			return
		case quit:
			b.retire(b.active, b.count)
			return
		}
		if next.index <= n.index {
			b.goBack(b.active)
		}
		if b.stirred || next.index >= b.limit && !b.join(next) {
			b.park(next, b.active)
			return
		}
		n = next
	}
}

// join takes in the first waiting group, if it is ready at the node where the running one arrives.
func (b *block) join(n *node) bool {
	f := b.frame
	if g := &f.groups[0]; g.node != n || g.callee != nil || !b.ready.Covers(g.lanes) {
		return false
	}
	b.active.Or(f.groups[0].lanes)
	b.drop(f, 0)
	b.recount()
	b.switchTo(f)
	return true
}

// branch returns where the running lanes go. If they part, those that go further on wait.
func (b *block) branch(n *node) *node {
	p, taken, other := b.reg(n.cond.reg), n.targets[0], n.next
	if b.watch != nil {
		b.use(n.cond.reg, n.last)
	}
	if p.Form == vec.Uniform {
		if (p.Base^n.cond.flip)&1 != 0 {
			return taken
		}
		return other
	}
	flip := n.cond.flip
	if taken.index < other.index {
		taken, other, flip = other, taken, ^flip
	}
	switch took, left := b.subset.Select(b.active, b.bits(p), flip); {
	case !took:
		return other
	case !left:
		return taken
	}
	if other.exit == jump && other.next == taken && n.index < other.index && other.index < b.limit && b.counts == nil {
		b.detour(other)
		return taken
	}
	b.active.Remove(b.subset)
	if b.counts != nil {
		b.counts[n.serial].split(b.active, b.subset)
	}
	b.recount()
	if taken.index <= n.index {
		b.goBack(b.subset)
	}
	b.park(taken, b.subset)
	return other
}

// detour runs one node for the running lanes that are not in b.subset, while those wait at the next.
func (b *block) detour(n *node) {
	low, high, first, last, count, diverged := b.low, b.high, b.first, b.last, b.count, b.diverged
	if b.needed, b.diverged = n.next.live, true; diverged {
		b.bypassed = append(b.bypassed[:0], b.frame.needed...)
		lanes.Mask(b.bypassed).Or(lanes.Mask(n.next.live))
		b.needed = b.bypassed
	}
	active, outer, resting := b.active, b.outer[:len(b.active)], b.subset[:len(b.active)]
	for i, word := range active {
		outer[i], active[i] = word, word&^resting[i]
	}
	b.recount()
	b.executed += uint64(len(n.instrs) * b.count)
	for i := range n.ops {
		n.ops[i].run(b, &n.ops[i])
	}
	active.Set(outer)
	b.low, b.high, b.first, b.last, b.count, b.needed, b.diverged = low, high, first, last, count, b.frame.needed, diverged
}

// choose sends each running lane where its index in a branch table says.
func (b *block) choose(n *node) {
	for left := true; left; {
		index := uint32(b.takeAlike(n, math.MaxUint32))
		if index >= uint32(len(n.targets)) {
			b.fail(n.last, b.subset.Lowest(), exec.Trap, "index %d is past the end of a table of %d branch targets", index, len(n.targets))
		}
		left = b.active.Remove(b.subset)
		if b.counts != nil {
			b.counts[n.serial].split(b.active, b.subset)
		}
		if n.targets[index].index <= n.index {
			b.goBack(b.subset)
		}
		b.park(n.targets[index], b.subset)
	}
}

// takeAlike puts in b.subset the running lanes whose chooser equals that of the lowest, and returns that.
func (b *block) takeAlike(n *node, mask uint64) uint64 {
	if b.watch != nil {
		b.use(n.chooser, n.last)
	}
	v := b.reg(n.chooser)
	if v.Form == vec.Uniform {
		b.subset.Set(b.active)
		return v.Base & mask
	}
	value := &b.scalars[0]
	value.Base = b.at(n.chooser, b.active.Lowest()) & mask
	b.basics.equal[v.Width/8](b.batch.hits, v, value, value, b.low, b.high)
	b.subset.Select(b.active, b.bits(b.batch.hits), 0)
	return value.Base
}

// goBack is passed by lanes that take a back edge.
func (b *block) goBack(m lanes.Mask) {
	if b.loops++; b.loops%patience == 0 || b.polled {
		b.lookUp(m)
	}
}

func (b *block) lookUp(m lanes.Mask) {
	b.checkCancelled()
	if b.polled && (b.seenChanges == b.cluster.changes || b.loops%patience == 0) || b.loops%fairShare == 0 {
		b.ready.Remove(m)
		b.yielded.Or(m)
		b.stirred = true
	}
	b.polled, b.seenChanges = false, b.cluster.changes
}

// retire ends some threads.
func (b *block) retire(m lanes.Mask, count int) {
	if b.watch != nil {
		b.landCopies(m, 0, true)
		b.landReads(m, -1)
	}
	if b.living -= count; b.living == 0 {
		clear(b.alive)
		clear(b.ready)
	} else {
		b.alive.Remove(m)
		b.ready.Remove(m)
	}
	if b.sleepers > 0 || b.cluster.arrivals > 0 {
		b.settle()
	}
}
