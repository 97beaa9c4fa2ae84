package engine

import (
	"slices"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Workers that all add to one histogram would spend their time passing its cache
// lines around. In a kernel without polls or fences, no thread can tell when
// another block's additions arrive. So as long as a block only adds to a small
// object, it adds to zeroed counters of its own, which reach the object later.

const largestCounters = 64 << 10 // bytes

// counters stand in for an object. They have no sums once it has been used in another way.
type counters struct{ object, sums *mem.Object }

func (l *launch) countsPrivately() bool {
	return l.parallel && l.kernel.adds && l.kernel.polls == 0 && !l.kernel.fences && l.request.Cluster.X == 0
}

// divert points b.place, which a has just reached, at the block's counters if it may.
func (b *block) divert(a *access) {
	p := &b.place
	if !b.diverts || p.space != isa.Global || p.size > largestCounters || p.object.Heap {
		return
	}
	i := slices.IndexFunc(b.counters, func(c counters) bool { return c.object == p.object })
	if i < 0 {
		i, b.counters = len(b.counters), append(b.counters, counters{object: p.object})
		if a.adds {
			b.counters[i].sums = &mem.Object{Data: mem.Bytes(int(p.size))}
		}
	}
	switch c := &b.counters[i]; {
	case c.sums == nil:
	case a.adds:
		p.object, p.private = c.sums, true
	default:
		b.handIn(c)
		c.sums = nil
		clear(b.recent)
	}
}

// handIn moves the sums to their object.
func (b *block) handIn(c *counters) {
	if c.sums == nil {
		return
	}
	words := func(o *mem.Object) []uint32 {
		return unsafe.Slice((*uint32)(unsafe.Pointer(&o.Data[0])), len(o.Data)/4)
	}
	totals, sums := words(c.object), words(c.sums)
	for i, sum := range sums {
		if sum != 0 {
			b.lock(c.object.Base + 4*uint64(i))
			totals[i], sums[i] = totals[i]+sum, 0
		}
	}
	b.letGo()
}

// handInCounters also serves threads that spin on plain loads.
func (w *worker) handInCounters() {
	for _, clusters := range [][]*cluster{w.idle, w.resident} {
		for _, c := range clusters {
			b := c.blocks[0]
			for i := range b.counters {
				b.handIn(&b.counters[i])
			}
		}
	}
}
