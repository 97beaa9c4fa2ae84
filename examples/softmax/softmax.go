package main

import (
	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/codegen/gpu/math32"
)

// Softmax turns each row of m into probabilities, in place. A block takes one row.
// Subtracting the row's greatest element keeps Exp from overflowing.
//
//ptx:kernel
func Softmax(m gpu.View2[float32]) {
	row := m.Row(gpu.BlockIdx().X)
	first, step := gpu.ThreadIdx().X, gpu.BlockDim().X

	greatest := math32.Inf(-1)
	for i := first; i < len(row); i += step {
		greatest = max(greatest, row[i])
	}
	greatest = gpu.BlockReduce(greatest, gpu.Max)

	var sum float32
	for i := first; i < len(row); i += step {
		row[i] = math32.Exp(row[i] - greatest)
		sum += row[i]
	}
	sum = gpu.BlockReduce(sum, gpu.Sum)

	for i := first; i < len(row); i += step {
		row[i] /= sum
	}
}
