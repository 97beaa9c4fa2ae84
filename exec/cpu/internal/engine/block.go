package engine

import (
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
	regs   []vec.Value
	needed flow.Set // the slots that waiting groups will read
	team
	frame *frame
	node  *node
	limit int32 // the earliest node at which a ready group of this frame waits

	geometry
	*launch
	windows  windows
	granules []uint16
	basics   basics

	cluster  *cluster
	peers    []*block // the blocks of the cluster
	rank     int
	position [3]int
	shared   []mem.Object
	local    []byte

	alive, ready, yielded lanes.Mask // a living lane that is neither ready nor yielded is asleep
	living                int
	stirred               bool // lanes have fallen asleep or woken since the group was picked
	polled                bool // the group may be waiting for another thread
	seenChanges           uint64
	loops                 uint32
	executed              uint64
	counts                []count
	synchronisation

	frames [][]*frame // not in use, by function
	masks  []lanes.Mask
	fence  atomic.Uint32
	watch  *watcher // nil without the sanitizer
	order  *race.Cluster
	traced *tracer // nil unless the traced thread is in this block

	// Room for the op under way.
	place     place
	batch     batch
	subset    lanes.Mask
	spare     []vec.Value
	scalars   [2]vec.Value
	sources   [4]vec.Value
	expanded  [4][]uint64
	operands  []vec.Value
	tables    map[isa.Special]*vec.Value
	unitState unitState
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
	axes              [2][2]vec.Value // %tid.x and %tid.y, in lanes of four and of eight bytes
	everyLane, noLane lanes.Mask
}

func newGeometry(shape [3]int) geometry {
	g := geometry{shape: shape, threads: shape[0] * shape[1] * shape[2]}
	g.everyLane, g.noLane = lanes.First(g.threads), lanes.New(g.threads)
	g.room = len(g.everyLane) * lanes.Word
	g.tiled = shape[0]%vec.RowLanes == 0 && shape[2] == 1
	values := newValues([]uint8{4, 4, 8, 8}, 0, g.room)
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
	for _, m := range []*lanes.Mask{&b.alive, &b.ready, &b.yielded, &b.subset, &b.batch.members, &b.batch.pending, &b.active} {
		*m = b.newMask()
	}
	b.synchronisation.prepare(b)
	b.spare = newValues([]uint8{0, 4, 8, 4, 0}, 0, b.room)
	b.batch.located, b.batch.hits = &b.spare[3], &b.spare[4]
	b.batch.located.Form, b.batch.offsets = vec.Varying, b.batch.located.Words(b.room)
	if l.machine.Sanitize {
		b.watch, b.order = newWatcher(b), &c.order
	}
	return b
}

// start readies the block to run at a position in the grid.
func (b *block) start(position [3]int) {
	b.position, b.living, b.executed, b.polled = position, b.threads, 0, false
	b.alive.Set(b.everyLane)
	b.ready.Set(b.everyLane)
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
	b.active.Set(b.everyLane)
	b.activate(b.active)
	b.enter(b.kernel.entry, nil, nil)
	b.park(b.frame.function.nodes[0], b.active)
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
	b.first, b.last, b.count = b.active.Lowest(), b.active.Highest(), b.active.Count()
	b.low, b.high = b.first>>6, b.last>>6+1
}
