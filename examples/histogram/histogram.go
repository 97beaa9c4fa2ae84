package main

import "github.com/ptxtool/ptxtool/codegen/gpu"

// Histogram adds to bins[b] how often the byte b is in data. Each block counts in
// shared memory first, where atomics are quick. The launch provides that memory,
// 4 bytes for each bin.
//
//ptx:kernel
func Histogram(data []byte, bins []uint32) {
	counts := gpu.DynamicShared[uint32]()[:len(bins)]
	first, step := gpu.ThreadIdx().X, gpu.BlockDim().X
	for b := first; b < len(counts); b += step {
		counts[b] = 0
	}
	gpu.Barrier()
	for i := range gpu.Range(len(data)) {
		gpu.AtomicAdd(&counts[data[i]], 1)
	}
	gpu.Barrier()
	for b := first; b < len(counts); b += step {
		gpu.AtomicAdd(&bins[b], counts[b])
	}
}
