package engine

import (
	"runtime"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
)

// worker runs clusters on one thread of the host. It runs each to its end,
// unless it polls memory for long: it may be waiting for a block that a GPU
// would have started by now, so the worker starts more, and takes them in turns.
type worker struct {
	*launch
	next, end int // the clusters that it has claimed
	stride    int // how many it claims at once
	share     int // how many it may hold at once
	resident  []*cluster
	idle      []*cluster
	current   *block
	waiting   bool // in this round, a cluster has polled memory
	executed  uint64
	counts    []count
	fault     *fault
	_         [64]byte // keeps the next worker off its cache lines
}

// How many rounds clusters may poll before more are started.
const roundsBeforeMore = 32

func newWorker(l *launch, workers int) *worker {
	w := &worker{launch: l, stride: max(1, min(16, l.total/(64*workers))), share: (l.capacity + workers - 1) / workers}
	if l.kernel.polls > 0 {
		w.stride = 1 // so that a block never waits for an earlier one that has not started
	}
	if l.machine.Profile {
		w.counts = make([]count, len(l.kernel.nodes))
	}
	return w
}

func (w *worker) run() {
	defer w.catch()
	for rounds := 0; len(w.resident) > 0 || w.admit(); {
		before := len(w.resident)
		w.waiting = false
		w.resident = slices.DeleteFunc(w.resident, w.turn)
		if len(w.resident) > 0 && w.countsPrivately() {
			w.handInCounters()
		}
		if len(w.resident) < before || !w.waiting {
			rounds = 0
		} else if rounds++; w.request.Cooperative || rounds%roundsBeforeMore == 0 {
			for len(w.resident) < min(2*before, w.share) && w.admit() {
			}
			if len(w.resident) == before && w.parallel {
				runtime.Gosched()
			}
		}
	}
	w.handInCounters()
}

// admit starts the next cluster of the grid, if there is one.
func (w *worker) admit() bool {
	if w.next == w.end {
		w.end = int(w.launch.next.Add(int64(w.stride)))
		w.next = w.end - w.stride
	}
	if w.next >= w.total {
		return false
	}
	if len(w.idle) == 0 {
		w.idle = append(w.idle, newCluster(w))
	}
	c := w.idle[len(w.idle)-1]
	w.idle, w.resident = w.idle[:len(w.idle)-1], append(w.resident, c)
	c.start(w.next)
	w.next++
	return true
}

// turn runs a cluster until all its threads have ended or yielded, and reports whether they have ended.
func (w *worker) turn(c *cluster) bool {
	if w.machine.Sanitize {
		c.order.Resume()
	}
	for again := true; again; {
		for _, b := range c.blocks {
			w.current = b
			b.checkCancelled()
			b.run()
		}
		again = len(c.blocks) > 1 && !c.paused && c.anyReady()
	}
	if slices.ContainsFunc(c.blocks, func(b *block) bool { return b.living > 0 }) {
		c.rouse()
		return false
	}
	for _, b := range c.blocks {
		if w.executed += b.executed; w.request.Cooperative {
			w.gridBarriers.Store(b.gridArrivals)
		}
	}
	w.idle = append(w.idle, c)
	return true
}

// cluster is the blocks that can reach each other's shared memory. Usually it is one.
type cluster struct {
	*worker
	id      int
	blocks  []*block
	changes uint64 // counts what its threads do that another may be polling for
	order   race.Cluster
	flights map[uint64][]flight // by mbarrier
	paused  bool                // the sanitizer has ended its turn early

	arrivals      int // at its barrier
	clock, passed *race.Clock

	// An mbarrier that is polled for many rounds, in which nothing else happens, is stuck.
	unanswered    suspect
	watchesMemory bool
	quietRounds   int
	seenChanges   uint64
}

const roundsUntilStuck = 1 << 17

func newCluster(w *worker) *cluster {
	c := &cluster{worker: w, blocks: make([]*block, w.request.Cluster.Count())}
	for rank := range c.blocks {
		c.blocks[rank] = newBlock(c, rank)
		c.blocks[rank].peers = c.blocks
	}
	return c
}

func (c *cluster) start(id int) {
	c.id, c.arrivals, c.clock, c.passed, c.quietRounds, c.paused = id, 0, nil, nil, 0, false
	if c.machine.Sanitize {
		for key := range c.flights {
			c.blocks[0].landOn(key)
		}
		c.order.Reset(&c.machine.detector, id, len(c.blocks), c.blockGeometry.room)
	}
	for rank, b := range c.blocks {
		b.start(c.positionOf(id, rank))
	}
}

// positionOf returns where in the grid a block of a cluster lies.
func (l *launch) positionOf(cluster, rank int) [3]int {
	position := [3]int{cluster}
	if cluster >= l.clusters[0] {
		position = coordinates(cluster, l.clusters)
	}
	if position[0] *= l.gang; l.request.Cluster.X != 0 {
		for axis, within := range coordinates(rank, l.clusterShape) {
			position[axis] = position[axis]*l.clusterShape[axis] + within
		}
	}
	return position
}

func (c *cluster) anyReady() bool {
	return slices.ContainsFunc(c.blocks, func(b *block) bool { return b.ready.Any() })
}

// rouse readies the threads that yielded, or faults if the cluster can never go on.
func (c *cluster) rouse() {
	paused := c.paused && c.anyReady()
	if c.paused = false; paused { // those that yielded wait on, or a spinner would keep a lock's holder from running
		c.waiting = true
		return
	}
	roused := false
	for _, b := range c.blocks {
		roused = roused || b.yielded.Any()
		b.ready.Or(b.yielded)
		clear(b.yielded)
	}
	if !roused {
		c.failDeadlocked()
	}
	if c.watchesMemory || c.changes != c.seenChanges || c.unanswered.block == nil {
		c.quietRounds = 0
	} else if c.quietRounds++; c.quietRounds > roundsUntilStuck {
		c.failStuck()
	}
	c.waiting = c.waiting || c.watchesMemory
	c.watchesMemory, c.seenChanges, c.unanswered = false, c.changes, suspect{}
}
