package engine

import (
	"slices"
	"time"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The machine that special registers describe, and that bounds a cooperative launch: an H100.
const (
	multiprocessors = 132
	residentWarps   = 64 // on one multiprocessor
	residentBlocks  = 32
)

// special returns a register that holds a special register (chapter 10), read as type t.
func (d *decoder) special(s isa.Special, t isa.Type) reg {
	width := widthOf(t)
	if read := clockReader(s); read != nil {
		r := d.temporary(width)
		d.emitAlways(op{run: func(b *block, o *op) { b.setUniform(o.d, read(b)) }, out: []reg{r}})
		return r
	}
	if isa.ReservedSmemOffsetBegin <= s && s <= isa.ReservedSmemOffset1 {
		start := d.variable(d.shared.reserve())
		if s == isa.ReservedSmemOffsetEnd || s == isa.ReservedSmemOffsetCap {
			return d.offset(start, reservedBytes)
		}
		return start
	}
	if value := blockValue(s); value != nil && s != isa.CtaidX {
		d.usesBlock = d.usesBlock || s == isa.SMID || isa.ClusterIDX <= s && s <= isa.NclusterIDW
		define := d.invariant
		if s == isa.SMID || s == isa.CtaidY || s == isa.CtaidZ || isa.ClusterIDX <= s && s <= isa.ClusterIDZ {
			define = d.preset
		}
		if _, ok := d.specials[s]; !ok {
			d.specials[s] = define(value)
		}
		return d.specials[s]
	}
	set := laneValue(s)
	if set == nil {
		d.unsupported("%s is not implemented", s)
	}
	r := d.temporary(4)
	d.emitAlways(op{run: set, out: []reg{r}, pure: s != isa.CtaidX})
	return r
}

// clockReader serves the registers that change. Clocks count instructions, so that runs repeat.
func clockReader(s isa.Special) func(*block) uint64 {
	clock := func(b *block) uint64 { return b.executed/uint64(b.threads) + 1 }
	timer := func(*block) uint64 { return uint64(time.Now().UnixNano()) }
	switch s {
	case isa.Clock, isa.Clock64:
		return clock
	case isa.ClockHi:
		return func(b *block) uint64 { return clock(b) >> 32 }
	case isa.GlobalTimer, isa.GlobalTimerLo:
		return timer
	case isa.GlobalTimerHi:
		return func(b *block) uint64 { return timer(b) >> 32 }
	}
	return nil
}

// blockValue serves the registers that all threads of a block agree on.
func blockValue(s isa.Special) func(*block) uint64 {
	constant := func(value uint64) func(*block) uint64 { return func(*block) uint64 { return value } }
	if axis := int(s % 4); s.IsComponent() {
		if axis == 3 {
			return constant(0)
		}
		return blockComponent(s-isa.Special(axis), axis)
	}
	switch s {
	case isa.NwarpID:
		return constant(residentWarps)
	case isa.SMID:
		return func(b *block) uint64 { return uint64(b.cluster.id*len(b.cluster.blocks)+b.rank) % multiprocessors }
	case isa.NsmID:
		return constant(multiprocessors)
	case isa.GridID:
		return constant(1)
	case isa.IsExplicitCluster:
		return func(b *block) uint64 { return bit(b.request.Cluster.X != 0) }
	case isa.ClusterCtarank:
		return func(b *block) uint64 { return uint64(b.rank) }
	case isa.ClusterNctarank:
		return func(b *block) uint64 { return uint64(len(b.cluster.blocks)) }
	case isa.DynamicSmemSize:
		return func(b *block) uint64 { return uint64(b.request.SharedBytes) }
	case isa.TotalSmemSize, isa.AggrSmemSize:
		return func(b *block) uint64 { return alignUp(b.kernel.shared.static+uint64(b.request.SharedBytes), 128) }
	case isa.EnvReg0 + 1: // cooperative groups find the grid's barrier through these two
		return func(b *block) uint64 { return b.workspace >> 32 }
	case isa.EnvReg0 + 2:
		return func(b *block) uint64 { return b.workspace & 0xffffffff }
	}
	if s >= isa.CurrentGraphExec {
		return constant(0)
	}
	return nil
}

func blockComponent(vector isa.Special, axis int) func(*block) uint64 {
	switch vector {
	case isa.NtidX:
		return func(b *block) uint64 { return uint64(b.request.Block.Extents()[axis]) }
	case isa.CtaidX:
		return func(b *block) uint64 { return uint64(b.position[axis]) }
	case isa.NctaidX:
		return func(b *block) uint64 { return uint64(b.request.Grid.Extents()[axis]) }
	case isa.ClusterIDX:
		return func(b *block) uint64 { return uint64(b.position[axis] / b.clusterShape[axis]) }
	case isa.NclusterIDX:
		return func(b *block) uint64 { return uint64(b.clusters[axis]) }
	case isa.ClusterCtaidX:
		return func(b *block) uint64 { return uint64(b.position[axis] % b.clusterShape[axis]) }
	case isa.ClusterNctaidX:
		return func(b *block) uint64 { return uint64(b.clusterShape[axis]) }
	}
	return nil
}

// laneValue serves the registers that differ between threads.
func laneValue(s isa.Special) runFunc {
	table := func(f func(b *block, lane int) uint32) runFunc {
		return func(b *block, o *op) { b.move(o.d, b.table(s, f)) }
	}
	mask := func(f func(own uint32) uint32) runFunc {
		return table(func(_ *block, lane int) uint32 { return f(1 << (lane % lanes.Warp)) })
	}
	switch s {
	case isa.TidX:
		return func(b *block, o *op) { b.setAffine(o.d, 0, bit(b.shape[0] > 1), 0) }
	case isa.TidY:
		return func(b *block, o *op) { b.setAffine(o.d, 0, 0, bit(b.request.Block.Y > 1)) }
	case isa.CtaidX:
		return func(b *block, o *op) { b.setAffine(o.d, uint64(b.position[0]), 0, bit(b.gang > 1)) }
	case isa.TidZ:
		return table(func(b *block, lane int) uint32 { return uint32(coordinates(lane, b.shape)[2]) })
	case isa.LaneID:
		return table(func(_ *block, lane int) uint32 { return uint32(lane % lanes.Warp) })
	case isa.WarpID:
		return table(func(_ *block, lane int) uint32 { return uint32(lane / lanes.Warp) })
	case isa.LanemaskEq:
		return mask(func(own uint32) uint32 { return own })
	case isa.LanemaskLt:
		return mask(func(own uint32) uint32 { return own - 1 })
	case isa.LanemaskLe:
		return mask(func(own uint32) uint32 { return own<<1 - 1 })
	case isa.LanemaskGe:
		return mask(func(own uint32) uint32 { return ^(own - 1) })
	case isa.LanemaskGt:
		return mask(func(own uint32) uint32 { return ^(own<<1 - 1) })
	}
	return nil
}

// table returns the values of a special register, which it works out once.
func (b *block) table(s isa.Special, f func(b *block, lane int) uint32) *vec.Value {
	v := b.tables[s]
	if v == nil {
		values := make([]uint32, b.room+1)
		for lane := range b.threads {
			values[lane] = f(b, lane%(b.threads/b.gang))
		}
		v = &vec.Value{}
		if slices.Max(values) != 0 {
			v = &vec.Value{Lanes: unsafe.Pointer(&values[0]), Form: vec.Varying, Width: 4}
		}
		b.tables[s] = v
	}
	return v
}

// coordinates takes a linear index apart, with x varying fastest.
func coordinates(index int, shape [3]int) [3]int {
	return [3]int{index % shape[0], index / shape[0] % shape[1], index / shape[0] / shape[1]}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func alignUp(n, to uint64) uint64 { return (n + to - 1) &^ (to - 1) }
