package main

import "github.com/ptxtool/ptxtool/codegen/gpu"

// ScanBlocks replaces each block's part of x by its running sums, and leaves the
// sum of that part in totals.
//
//ptx:kernel
func ScanBlocks(x, totals []int32) {
	i := gpu.GlobalID()
	var sum int32
	if i < len(x) {
		sum = x[i]
	}
	sum = gpu.BlockScan(sum, gpu.Sum) // threads past the end take part too
	if i < len(x) {
		x[i] = sum
	}
	if gpu.ThreadIdx().X == gpu.BlockDim().X-1 {
		totals[gpu.BlockIdx().X] = sum
	}
}

// AddOffsets adds to each block's part of x the sum of all earlier parts.
//
//ptx:kernel
func AddOffsets(x, runningTotals []int32) {
	if i, block := gpu.GlobalID(), gpu.BlockIdx().X; block > 0 && i < len(x) {
		x[i] += runningTotals[block-1]
	}
}
