package engine

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/flow"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// block is the state of one thread block. It is used again for block after block.
type block struct {
	// The running group.
	regs     *vec.Value // the first of its frame
	diverged bool       // other groups wait in the frame
	needed   flow.Set   // the slots that they will read
	team
	frame *frame
	node  *node
	fresh bool  // the block has not run yet, and the group is all of it
	limit int32 // the earliest node at which a ready group of this frame waits

	geometry
	*launch
	windows  windows
	granules []uint16
	basics   basics

	cluster    *cluster
	peers      []*block // the blocks of the cluster
	rank       int
	position   [3]int
	shared     []mem.Object
	local      []byte
	stackLimit uint64
	recent     []recent // for each memory operand

	alive, ready, yielded lanes.Mask // a living lane that is neither ready nor yielded is asleep
	living                int
	stirred               bool // lanes have fallen asleep or woken since the group was picked
	polled                bool // the group may be waiting for another thread
	seenChanges           uint64
	loops                 uint32
	executed              uint64
	gridArrivals          int64
	counts                []count
	synchronisation
	permutations []permutation // for each shuffle

	frames   [][]*frame // not in use, by function
	masks    []lanes.Mask
	counters []counters
	diverts  bool        // to those
	held     *sync.Mutex // a stripe
	fence    atomic.Uint32
	watch    *watcher // nil without the sanitizer
	order    *race.Cluster
	traced   *tracer // nil unless the traced thread is in this block

	// Room for the op under way.
	place         place
	batch         batch
	subset, outer lanes.Mask
	bypassed      flow.Set
	spare         [3]*vec.Value // by width
	window        vec.Value     // memory, seen as a register
	scalars       [2]vec.Value
	sources       [4]vec.Value
	expanded      [4][]uint64
	operands      []vec.Value
	tables        map[isa.Special]*vec.Value
	unitState     unitState
}

// team is the running lanes.
type team struct {
	active      lanes.Mask
	running     vec.Value // active, as a predicate
	low, high   int       // the words of active that have lanes
	first, last int
	count       int
}

// geometry is what follows from the shape of a block.
type geometry struct {
	shape             [3]int
	threads, room     int // room is threads, rounded up to whole words of a mask
	tiled             bool
	axes              [2][2]*vec.Value // %tid.x and %tid.y, in lanes of four and of eight bytes
	everyLane, noLane lanes.Mask
}

func newGeometry(shape [3]int) geometry {
	g := geometry{shape: shape, threads: shape[0] * shape[1] * shape[2]}
	g.everyLane, g.noLane = lanes.First(g.threads), lanes.New(g.threads)
	g.room = len(g.everyLane) * lanes.Word
	g.tiled = shape[0]%vec.RowLanes == 0 && shape[2] == 1
	values := newValues(g.room, 4, 4, 8, 8)
	for i := range values {
		values[i].Form = vec.Varying
		for lane, x, y := 0, 0, 0; lane < g.threads; lane++ {
			values[i].Put(lane, uint64([...]int{x, y}[i%2]))
			if x++; x == shape[0] {
				x, y = 0, (y+1)%shape[1]
			}
		}
		g.axes[i/2][i%2] = values[i]
	}
	return g
}

func newBlock(c *cluster, rank int) *block {
	l := c.launch
	b := &block{
		geometry: l.blockGeometry, launch: l, windows: l.kernel.windows, granules: l.kernel.shared.granules, basics: findBasics(),
		cluster: c, rank: rank, shared: l.kernel.shared.objects(rank, l.request.SharedBytes),
		frames: make([][]*frame, len(l.kernel.functions)), counts: c.counts, tables: map[isa.Special]*vec.Value{},
	}
	for _, m := range []*lanes.Mask{&b.alive, &b.ready, &b.yielded, &b.subset, &b.outer, &b.active} {
		*m = b.newMask()
	}
	b.activate(b.active)
	b.diverts = l.countsPrivately()
	b.window.Form = vec.Varying
	b.synchronisation.prepare(b)
	b.spare = [3]*vec.Value(newValues(b.room, 0, 4, 8))
	b.batch.prepare(b)
	b.recent, b.stackLimit = make([]recent, l.kernel.accesses), min(maxStack, l.blockStack/uint64(b.room))
	b.permutations = make([]permutation, l.kernel.shuffles)
	if l.machine.Sanitize {
		b.watch, b.order = newWatcher(b), &c.order
	}
	return b
}

// start readies the block to run at a position in the grid.
func (b *block) start(position [3]int) {
	b.position, b.living, b.executed, b.polled, b.loops, b.gridArrivals = position, b.threads, 0, false, 0, 0
	if left := b.request.Grid.X - position[0]; left < b.gang {
		b.living = left * b.request.Block.X
		b.alive.Around(b.living, true, false, false)
	} else {
		copy(b.alive, b.everyLane)
	}
	copy(b.ready, b.alive)
	copy(b.active, b.alive)
	b.low, b.high, b.first, b.last, b.count = 0, (b.living+lanes.Word-1)/lanes.Word, 0, b.living-1, b.living
	for i := range b.shared {
		clear(b.shared[i].Data)
	}
	clear(b.local)
	b.synchronisation.reset()
	if b.watch != nil {
		b.watch.reset()
	}
	b.traced = b.machine.Trace.in(b)
	if b.frame != nil {
		b.releaseAll()
	}
	b.enter(b.kernel.entry, nil, nil)
	b.node, b.fresh = b.kernel.entry.nodes[0], true
}

func (b *block) newMask() lanes.Mask {
	if n := len(b.masks); n > 0 {
		m := b.masks[n-1]
		b.masks = b.masks[:n-1]
		return m
	}
	return lanes.New(b.threads)
}

// activate makes m, which has a lane, the running lanes.
func (b *block) activate(m lanes.Mask) {
	b.active, b.running = m, vec.Value{Lanes: unsafe.Pointer(&m[0]), Form: vec.Varying}
	b.recount()
}

// recount follows a change to b.active.
func (b *block) recount() {
	active, low, top := b.active, 0, len(b.active)-1
	for top > 0 && active[top] == 0 {
		top--
	}
	for low < top && active[low] == 0 {
		low++
	}
	b.low, b.high, b.count = low, top+1, active[low:top+1].Count()
	b.first = low*lanes.Word + bits.TrailingZeros64(active[low])
	b.last = top*lanes.Word + bits.Len64(active[top]) - 1
}
