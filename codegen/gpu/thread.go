package gpu

import "iter"

// WarpSize is the number of threads in a warp.
const WarpSize = 32

// Dim is an index or an extent in three dimensions. X varies fastest.
type Dim struct{ X, Y, Z int }

// ThreadIdx returns the index of the calling thread in its block.
//
//ptx:builtin special tid
func ThreadIdx() Dim { return self().index }

// BlockIdx returns the index of the calling thread's block in the grid.
//
//ptx:builtin special ctaid
func BlockIdx() Dim { return self().block.index }

// BlockDim returns the extent of a block, in threads.
//
//ptx:builtin special ntid
func BlockDim() Dim { return self().block.Block }

// GridDim returns the extent of the grid, in blocks.
//
//ptx:builtin special nctaid
func GridDim() Dim { return self().block.Grid }

// Lane returns the index of the calling thread in its warp.
//
//ptx:builtin special laneid
func Lane() int { return self().rank % WarpSize }

// GlobalIdx returns the index of the calling thread in the grid.
func GlobalIdx() Dim {
	block, size, thread := BlockIdx(), BlockDim(), ThreadIdx()
	return Dim{block.X*size.X + thread.X, block.Y*size.Y + thread.Y, block.Z*size.Z + thread.Z}
}

// GlobalID returns GlobalIdx().X, the thread's index in a grid of one dimension.
func GlobalID() int { return BlockIdx().X*BlockDim().X + ThreadIdx().X }

// GlobalSize returns the number of threads in the grid along X.
func GlobalSize() int { return GridDim().X * BlockDim().X }

// Range shares the numbers below n among the threads along X, and yields those
// of the calling thread. A kernel that loops over it is right for any grid.
func Range(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := GlobalID(); within(i, max(n, 0)) && yield(i); i += GlobalSize() {
		}
	}
}

// rank numbers the threads of a block in the order in which they fill warps.
func rank() int {
	thread, size := ThreadIdx(), BlockDim()
	return (thread.Z*size.Y+thread.Y)*size.X + thread.X
}

func blockSize() int {
	size := BlockDim()
	return size.X * size.Y * size.Z
}
