package main

import "github.com/ptxtool/ptxtool/codegen/gpu"

// Sum adds all of x to *total. It is right for any grid: each thread sums its
// share, each block combines those, and one thread of the block adds that in.
//
//ptx:kernel
func Sum(x []float32, total *float32) {
	var sum float32
	for i := range gpu.Range(len(x)) {
		sum += x[i]
	}
	sum = gpu.BlockReduce(sum, gpu.Sum)
	if gpu.ThreadIdx().X == 0 {
		gpu.AtomicAdd(total, sum)
	}
}

// Peak is an element of a slice, and where it is.
type Peak struct {
	Index int // -1 for none
	Value float32
}

// higher prefers the earlier of two equal peaks.
func higher(a, b Peak) Peak {
	if a.Index < 0 || b.Index >= 0 && (b.Value > a.Value || b.Value == a.Value && b.Index < a.Index) {
		return b
	}
	return a
}

// ArgMax finds the greatest element of x, with one block. A reduction takes any
// type and any associative function.
//
//ptx:kernel
func ArgMax(x []float32, result *Peak) {
	best := Peak{Index: -1}
	for i := range gpu.Range(len(x)) {
		best = higher(best, Peak{i, x[i]})
	}
	best = gpu.BlockReduce(best, higher)
	if gpu.ThreadIdx().X == 0 {
		*result = best
	}
}
