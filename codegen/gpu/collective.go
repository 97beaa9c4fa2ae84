package gpu

import (
	"cmp"
	"unsafe"
)

// Number is any type that [Sum] adds.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Sum returns a+b. It is an operator for reductions and scans.
func Sum[T Number](a, b T) T { return a + b }

// Min returns min(a, b). It is an operator for reductions and scans.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max returns max(a, b). It is an operator for reductions and scans.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }

// WarpReduce combines the v of all lanes, in order, and returns the result to
// each. op must be associative. Every thread of the warp must make the call.
func WarpReduce[T any](v T, op func(a, b T) T) T {
	return Shuffle(reduceLanes(v, op, warpWidth()), 0)
}

// WarpScan combines the v of the lanes up to and including the caller's.
// op must be associative. Every thread of the warp must make the call.
func WarpScan[T any](v T, op func(a, b T) T) T {
	for step := 1; step < WarpSize; step *= 2 {
		if below := ShuffleUp(v, step); Lane() >= step {
			v = op(below, v)
		}
	}
	return v
}

// BlockReduce is [WarpReduce] over the whole block, whose every thread must make
// the call. T takes at most 32 bytes.
func BlockReduce[T any](v T, op func(a, b T) T) T {
	v = reduceLanes(v, op, warpWidth())
	totals := warpTotals[T]()
	if Lane() == 0 {
		totals[warpIndex()] = v
	}
	Barrier()
	v = totals[0]
	for warp := 1; warp*WarpSize < blockSize(); warp++ {
		v = op(v, totals[warp&(maxWarps-1)])
	}
	Barrier()
	return v
}

// BlockScan is [WarpScan] over the whole block, whose every thread must make the
// call. T takes at most 32 bytes.
func BlockScan[T any](v T, op func(a, b T) T) T {
	v = WarpScan(v, op)
	totals, own := warpTotals[T](), warpIndex()
	if Lane() == WarpSize-1 {
		totals[own] = v
	}
	Barrier()
	for warp := own - 1; warp >= 0; warp-- {
		v = op(totals[warp&(maxWarps-1)], v)
	}
	Barrier()
	return v
}

// reduceLanes leaves the combination of the first width lanes in lane 0.
func reduceLanes[T any](v T, op func(a, b T) T, width int) T {
	for step := 1; step < WarpSize; step *= 2 {
		if above := ShuffleDown(v, step); Lane()+step < width {
			v = op(v, above)
		}
	}
	return v
}

// warpIndex is masked, as other indices of warps are, to spare a bounds check.
func warpIndex() int { return rank() / WarpSize & (maxWarps - 1) }

// warpWidth is below WarpSize in the last warp of a block that does not fill it.
func warpWidth() int { return min(WarpSize, blockSize()-rank()&^(WarpSize-1)) }

//ptx:shared
var scratch [maxWarps][4]uint64

const maxWarps = 32

func warpTotals[T any]() *[maxWarps]T {
	var v T
	if unsafe.Sizeof(v) > unsafe.Sizeof(scratch[0]) {
		panic("gpu: a block reduces or scans values of at most 32 bytes")
	}
	return (*[maxWarps]T)(unsafe.Pointer(&scratch))
}
