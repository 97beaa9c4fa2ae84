// Package race finds accesses to memory that nothing orders.
//
// One logical clock ticks at every synchronisation, and each access is stamped
// with it. A barrier of a whole block or warp only raises a floor, below which
// all that the block or warp did is ordered. Anything finer, such as a named
// barrier, an mbarrier or a lock, passes vector clocks between the threads of a
// cluster. Between clusters the rule is coarser, and errs towards silence: an
// access is ordered if its cluster released it, and a chain of flags leads from that cluster to the other access.
package race

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Detector watches the launches of one device, one cluster at a time.
type Detector struct {
	now      uint32
	start    uint32             // of this launch; all that is earlier is ordered
	turns    []turn             // who ran when
	released map[int][]uint32   // of each cluster, by thread: the time before which it has offered its accesses to others
	flags    map[uint64]horizon // what was offered at each location
	cells    int                // that this launch has made
	budget   int64              // bytes
	allocate func(size int) []byte
	slab     []cell // not yet in use
}

type turn struct {
	start   uint32
	cluster int
}

// Begin starts a launch that may take so many bytes, most of them from allocate.
// If it returns true, the clock has started again, and every Shadow must be Reset.
func (d *Detector) Begin(budget int64, allocate func(size int) []byte) (restarted bool) {
	d.cells, d.budget, d.allocate = 0, budget, allocate
	if restarted = d.now > math.MaxUint32/2; restarted {
		d.now = 0
	}
	d.start, d.turns, d.released, d.flags = d.tick(), d.turns[:0], map[int][]uint32{}, map[uint64]horizon{}
	return restarted
}

// Exhausted returns an error once the clock or the host's memory is about to run out.
func (d *Detector) Exhausted() error {
	switch {
	case d.now > math.MaxUint32-1<<26:
		return errors.New("the launch synchronises more than the two billion times that the sanitizer can follow")
	case int64(d.cells+len(d.turns)+2*len(d.flags))*cellBytes > d.budget:
		return fmt.Errorf("the sanitizer needs more than %d MB for this launch, which is half of this machine's memory: try a smaller input", d.budget>>20)
	}
	return nil
}

func (d *Detector) tick() uint32 {
	d.now++
	return d.now
}

func (d *Detector) clusterAt(time uint32) int {
	return d.turns[sort.Search(len(d.turns), func(i int) bool { return d.turns[i].start > time })-1].cluster
}

// Clock holds, for each thread of a cluster, the time before which its accesses
// are known. It never changes once made, and nil knows nothing.
type Clock struct {
	times   []uint32
	horizon horizon
}

// Cluster is the order among the threads of one cluster. Its threads are
// numbered block by block, with the same room for each.
type Cluster struct {
	*Detector
	id, room   int
	born, turn uint32
	horizons   []horizon // of each thread, besides that of its view
	anyHorizon bool
	fenced     *Clock // what came before a fence for the grid
	anyFence   bool
	leftStamps bool     // in memory that outlives it
	floors     []uint32 // of each block
	warpFloors []uint32
	views      []*Clock // of each thread
	anyView    bool
	locations  map[uint64]*Clock
	lastJoin   [3]*Clock
}

// Reset makes c a new cluster of the given blocks, each with room for so many lanes.
func (c *Cluster) Reset(d *Detector, id, blocks, room int) {
	if len(c.views) != blocks*room || len(c.floors) != blocks {
		c.floors, c.warpFloors = make([]uint32, blocks), make([]uint32, blocks*room/lanes.Warp)
		c.views, c.locations = make([]*Clock, blocks*room), map[uint64]*Clock{}
		c.horizons = make([]horizon, blocks*room)
	}
	if n := len(d.turns); c.Detector != nil && !c.leftStamps && n > 0 && d.turns[n-1].cluster == c.id {
		d.turns = d.turns[:n-1]
	}
	clear(c.floors)
	clear(c.warpFloors)
	c.forgetViews()
	if c.anyHorizon {
		clear(c.horizons)
	}
	c.Detector, c.id, c.room, c.born = d, id, room, d.tick()
	c.fenced, c.anyFence, c.anyHorizon, c.leftStamps = nil, false, false, false
}

func (c *Cluster) forgetViews() {
	if c.anyView {
		clear(c.views)
	}
	clear(c.locations)
	c.anyView = false
}

// Born returns the time at which the cluster began.
func (c *Cluster) Born() uint32 { return c.born }

// Resume says that the cluster runs from now on.
func (c *Cluster) Resume() {
	if n := len(c.turns); n == 0 || c.turns[n-1].cluster != c.id {
		c.turn = c.tick()
		c.turns = append(c.turns, turn{c.turn, c.id})
	}
}

// ordered reports whether an earlier access happens before what thread does now.
func (c *Cluster) ordered(earlier stamp, thread int, since uint32) bool {
	time, other := earlier.time(), earlier.thread()
	switch {
	case time < since:
		return true
	case time == inFlight:
		return false
	case time < c.turn:
		if owner := c.clusterAt(time); owner != c.id {
			return c.orderedAcross(earlier, owner, thread)
		}
	}
	if other == thread ||
		other/lanes.Warp == thread/lanes.Warp && time < c.warpFloors[other/lanes.Warp] ||
		other/c.room == thread/c.room && time < c.floors[other/c.room] {
		return true
	}
	view := c.views[thread]
	return view != nil && time < view.times[other]
}

// SyncBlock orders all that the threads of a block have done before all that they will do.
func (c *Cluster) SyncBlock(block int) {
	c.floors[block] = c.tick()
	if len(c.floors) > 1 {
		c.shareViews(block*c.room, c.room)
	} else {
		c.forgetViews() // a view's horizon was first that of some thread of this block
	}
	c.shareHorizons(block*c.room, c.room)
}

// SyncWarp does the same for all the threads of one warp.
func (c *Cluster) SyncWarp(block, warp int) {
	first := block*c.room + warp*lanes.Warp
	c.warpFloors[first/lanes.Warp] = c.tick()
	c.shareHorizons(first, lanes.Warp)
	c.shareViews(first, lanes.Warp)
}

func (c *Cluster) shareViews(first, count int) {
	if !c.anyView {
		return
	}
	var all, last *Clock
	views := c.views[first:][:count]
	for _, view := range views {
		if view != last {
			all, last = c.Join(all, view), view
		}
	}
	for i := range views {
		views[i] = all
	}
}

// Snapshot returns all that some lanes of a block have done or know of.
func (c *Cluster) Snapshot(block int, members lanes.Mask) *Clock {
	first, now := block*c.room, c.tick()
	times := make([]uint32, len(c.views))
	var known horizon
	for lane := range c.room {
		times[first+lane] = c.floors[block]
	}
	var last *Clock
	for w, bits := range members.ByWarp() {
		start := first + w*lanes.Warp
		for i := range lanes.Warp {
			times[start+i] = max(times[start+i], c.warpFloors[start/lanes.Warp])
		}
		for i := range lanes.Members(bits) {
			times[start+i], known = now, known.join(c.horizons[start+i])
			if view := c.views[start+i]; view != nil && view != last {
				raise(times, view.times)
				last, known = view, known.join(view.horizon)
			}
		}
	}
	return &Clock{times, known}
}

func raise(times, by []uint32) {
	for i, time := range by {
		times[i] = max(times[i], time)
	}
}

// Join returns what either clock knows.
func (c *Cluster) Join(a, b *Clock) *Clock {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	case a == c.lastJoin[0] && b == c.lastJoin[1], a == c.lastJoin[2] && b == c.lastJoin[1]:
		return c.lastJoin[2]
	}
	joined := b
	if !b.covers(a) {
		joined = &Clock{slices.Clone(a.times), a.horizon.join(b.horizon)}
		raise(joined.times, b.times)
	}
	c.lastJoin = [3]*Clock{a, b, joined}
	return joined
}

func (c *Clock) covers(other *Clock) bool {
	for i, time := range other.times {
		if time > c.times[i] {
			return false
		}
	}
	return c.horizon.join(other.horizon) == c.horizon
}

// Learn adds what clock knows to what a lane knows.
func (c *Cluster) Learn(block, lane int, clock *Clock) {
	if clock != nil {
		view := &c.views[block*c.room+lane]
		*view, c.anyView = c.Join(*view, clock), true
	}
}

// Publish leaves a clock at a location, for threads that later read it.
func (c *Cluster) Publish(location uint64, clock *Clock) {
	c.locations[location] = c.Join(c.locations[location], clock)
}

// Published returns what was left at a location, or nil.
func (c *Cluster) Published(location uint64) *Clock { return c.locations[location] }

// HasPublished reports whether anything was left at any location.
func (c *Cluster) HasPublished() bool { return len(c.locations) > 0 }
