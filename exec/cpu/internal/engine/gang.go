package engine

import "github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"

// A dispatch costs as much as working on a few hundred lanes. So where nothing
// in a kernel belongs to a block, several one-dimensional blocks run as the rows
// of one wide block, a gang. %ctaid.x is then affine in the row.

// traits are what the launch needs to know of a kernel's code.
type traits struct {
	prints    bool
	polls     bool // it has a volatile or atomic read
	usesBlock bool // it has a barrier, or reads a register such as %smid
	usesWarps bool
	isCostly  bool // it has a loop, a call or an op with no vector kernel
}

// The lanes of a gang. A loop does best while its registers fit the first-level cache.
const (
	gangLanes      = 256
	shortGangLanes = 2048
	minimumGangs   = 32 // so that workers have enough to share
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
	wanted := gangLanes
	if !k.isCostly && len(k.entry.widths) <= 16 && k.entry.localSize == 0 {
		wanted = shortGangLanes
	}
	return max(1, min(wanted/r.Block.X, r.Grid.X, r.Grid.Count()/minimumGangs))
}

// noteCost looks for what makes a function costly.
func (k *kernel) noteCost(f *function) {
	for _, n := range f.nodes {
		for _, next := range n.successors() {
			k.isCostly = k.isCostly || next <= n.index || n.call != nil
		}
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
