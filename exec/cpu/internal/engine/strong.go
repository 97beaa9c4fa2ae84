package engine

import (
	"sync"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Strong accesses (8.4) are those that threads synchronise with. One worker runs
// a whole cluster, so they need care only in global memory, and only with
// several workers. They then hold the lock of a stripe of memory, which a whole
// block's atomics take once, where the host's atomics would fight for each word.

const stripeShift = 16

type stripes [256]struct {
	sync.Mutex
	_ [56]byte // a cache line each
}

// contended reports whether another worker may touch b.place.
func (b *block) contended() bool {
	return b.parallel && b.place.space == isa.Global && !b.place.private
}

// hold takes the lock for an offset in b.place's object, in place of any other. letGo follows.
func (b *block) hold(offset int) {
	if b.contended() {
		b.lock(b.place.object.Base + uint64(offset))
	}
}

func (b *block) lock(address uint64) {
	const golden = 0x9e3779b97f4a7c15
	if lock := &b.machine.stripes[address>>stripeShift*golden>>56].Mutex; lock != b.held {
		b.letGo()
		lock.Lock()
		b.held = lock
	}
}

func (b *block) letGo() {
	if b.held != nil {
		b.held.Unlock()
		b.held = nil
	}
}

// holdLane takes the lock for a member of the batch, and returns where its bytes are.
func (b *block) holdLane(lane int) unsafe.Pointer {
	b.hold(b.batch.index(lane))
	return b.batch.pointer(lane)
}

// holdRange takes the lock for some offsets in the object, if one serves for all.
func (b *block) holdRange(first, last int) bool {
	b.hold(first)
	return b.held == nil || first>>stripeShift == last>>stripeShift
}

func runFence(b *block, o *op) {
	if b.cluster.watchesMemory = true; b.parallel {
		b.fence.Add(1)
	}
	if b.watch != nil {
		scope := scopeOf(o.instr)
		if o.instr.Has(".proxy") { // it orders one thread's ways to memory, and not threads
			scope = race.InBlock
		}
		b.order.Fence(b.rank, b.active, scope)
	}
}

// poll notes that the running threads may be waiting for memory to change.
func (b *block) poll() { b.polled, b.cluster.watchesMemory = true, true }

// atGridBarrier reports whether b.place is where cooperative groups count a block's arrival with one atomic, and poll.
func (b *block) atGridBarrier() bool { return b.gridBarrier != nil && b.place.object == b.gridBarrier }

func (x *transfer) loadStrong(b *block, o *op) {
	b.poll()
	b.beginBatches(o.a)
	for _, r := range o.out {
		b.open(r)
	}
	for b.nextBatch(&x.access) {
		if b.atGridBarrier() && b.gridArrivals > b.gridBarriers.Load() {
			b.fail(o.instr, b.first, exec.Barrier, "the grid's barrier can never complete: another block has ended without reaching it")
		}
		if b.watch != nil {
			b.acquire(&x.access)
			b.observeLoad(&x.access, o.out, x.element)
		}
		if b.holdRange(0, int(b.place.size)-1) {
			x.gather(b, o)
		} else {
			for lane := range b.batch.members.All() {
				p := b.holdLane(lane)
				for i, r := range o.out {
					b.reg(r).Put(lane, x.extend(readElement(unsafe.Add(p, i*x.element), x.element), 0, 0, 0))
				}
			}
		}
		b.letGo()
	}
}

func (x *transfer) storeStrong(b *block, o *op) {
	for b.beginBatches(o.a); b.nextBatch(&x.access); b.letGo() {
		if b.watch != nil {
			b.observeStore(&x.access, o.in[1:], x.element)
			b.release(&x.access, true)
		}
		for lane := range b.batch.members.All() {
			p := b.holdLane(lane)
			for i, r := range o.in[1:] {
				b.update(unsafe.Add(p, i*x.element), x.element, b.at(r, lane))
			}
		}
	}
}

// update writes an element, and notes whether that is news to a thread that polls it.
func (b *block) update(p unsafe.Pointer, size int, value uint64) {
	if (readElement(p, size)^value)<<(64-8*size) != 0 {
		writeElement(p, size, value)
		b.cluster.changes++
	}
}
