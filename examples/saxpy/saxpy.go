// Package saxpy is the smallest example: one thread for each element.
package saxpy

import "github.com/ptxtool/ptxtool/codegen/gpu"

//go:generate go run github.com/ptxtool/ptxtool/cmd/ptxtool generate

// Saxpy adds a*x to y.
//
//ptx:kernel
func Saxpy(a float32, x, y []float32) {
	if i := gpu.GlobalID(); i < len(y) {
		y[i] += a * x[i]
	}
}
