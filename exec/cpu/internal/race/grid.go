package race

import (
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Scope is the threads for which a strong access or a fence counts (manual, 8.5).
type Scope uint8

// The scopes, from the widest.
const (
	InGrid Scope = iota
	InCluster
	InBlock
)

// horizon is what is known of other clusters: all that they had released by a
// time. Those whose numbers differ by 64 share a bit, which can only hide a race.
type horizon struct {
	clusters uint64
	time     uint32
}

func (h horizon) join(other horizon) horizon {
	return horizon{h.clusters | other.clusters, max(h.time, other.time)}
}

func bitOf(cluster int) uint64 { return 1 << (cluster & 63) }

// orderedAcross is ordered for an access by another cluster.
func (c *Cluster) orderedAcross(earlier stamp, owner, thread int) bool {
	known := c.horizons[thread]
	if view := c.views[thread]; view != nil {
		known = known.join(view.horizon)
	}
	time, released := earlier.time(), c.released[owner]
	return known.clusters&bitOf(owner) != 0 && time < known.time && released != nil && time < released[earlier.thread()]
}

func (c *Cluster) shareHorizons(first, count int) {
	if !c.anyHorizon {
		return
	}
	var all horizon
	horizons := c.horizons[first:][:count]
	for _, h := range horizons {
		all = all.join(h)
	}
	for i := range horizons {
		horizons[i] = all
	}
}

// Fence notes a fence by some lanes: from now on the cluster's strong writes release what came before it.
func (c *Cluster) Fence(block int, members lanes.Mask, scope Scope) {
	if c.anyFence = true; scope == InGrid {
		c.fenced = c.Join(c.fenced, c.Snapshot(block, members))
	}
}

// Fenced reports whether the cluster has run a fence of any scope.
func (c *Cluster) Fenced() bool { return c.anyFence }

// ReleaseToGrid offers at some locations as much of what a clock knows as has been fenced for the grid.
func (c *Cluster) ReleaseToGrid(done *Clock, locations []uint64) {
	offered := done.horizon
	if c.fenced != nil {
		offered = offered.join(horizon{bitOf(c.id), c.now})
		if c.released[c.id] == nil {
			c.released[c.id] = make([]uint32, len(done.times))
			c.cells += 4 * len(done.times) / cellBytes
		}
		times := c.released[c.id]
		for i, time := range done.times {
			times[i] = max(times[i], min(time, c.fenced.times[i]))
		}
	}
	if offered.clusters == 0 {
		return
	}
	for _, location := range slices.Compact(locations) {
		c.flags[location] = c.flags[location].join(offered)
	}
}

// AnyOffered reports whether the launch has released anything to the grid.
func (d *Detector) AnyOffered() bool { return len(d.flags) > 0 }

// AcquireFromGrid lets a lane take what was offered at a location, and reports whether that is news.
func (c *Cluster) AcquireFromGrid(block, lane int, location uint64) bool {
	known := &c.horizons[block*c.room+lane]
	before := *known
	*known, c.anyHorizon = before.join(c.flags[location]), true
	return *known != before
}
