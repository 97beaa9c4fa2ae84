package engine

import "github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"

// A dispatch costs as much as working on a few hundred lanes. So where nothing
// in a kernel belongs to a block, several one-dimensional blocks run as the rows
// of one wide block, a gang. %ctaid.x is then affine in the row.

// traits are what the launch needs to know of a kernel's code.
type traits struct {
	prints       bool
	polls        int  // how many volatile or atomic accesses it has that a thread may spin on
	usesBlock    bool // it has a barrier, or reads a register such as %smid
	usesWarps    bool
	fences       bool
	narrowScopes bool // some strong access counts only within its block or cluster
	adds         bool // it may add to global counters
	isCostly     bool // it has a call, or an op with no vector kernel, which is cheap only while it is uniform
}

const (
	fewestLanes = 256
	mostLanes   = 2048
	cacheBytes  = 48 << 10 // between those, a gang's registers should fit in this
	gangsEach   = 4        // so that workers have enough to share
)

// gangSize returns how many blocks run as one.
func (l *launch) gangSize() int {
	k, r, m := l.kernel, &l.request, l.machine
	switch {
	case m.Sanitize || m.Profile || m.Trace != nil || r.Cooperative || r.Cluster.X != 0,
		k.usesBlock || k.prints || len(k.shared.variables) > 0,
		r.Block.X != r.Block.Count() || k.usesWarps && r.Block.X%lanes.Warp != 0:
		return 1
	}
	laneSize := 1 + int(min(k.entry.localSize, cacheBytes))
	for _, width := range k.entry.widths {
		laneSize += int(width)
	}
	wanted := min(mostLanes, max(fewestLanes, cacheBytes/laneSize))
	if k.isCostly {
		wanted = fewestLanes
	}
	return max(1, min(wanted/r.Block.X, r.Grid.X, r.Grid.Count()/(gangsEach*l.workers())))
}

// noteCost looks for what makes a function costly.
func (k *kernel) noteCost(f *function) {
	for _, n := range f.nodes {
		k.isCostly = k.isCostly || n.call != nil
		for i := range n.ops {
			k.isCostly = k.isCostly || n.ops[i].scalar != nil && n.ops[i].kernel == nil
		}
	}
}

// threadOf returns the position of a lane's block in the grid, and of the lane in that block.
func (l *launch) threadOf(position [3]int, lane int) (block, thread [3]int) {
	size := l.request.Block.Count()
	position[0] += lane / size
	return position, coordinates(lane%size, l.request.Block.Extents())
}
