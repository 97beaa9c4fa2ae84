package main

import "github.com/ptxtool/ptxtool/codegen/gpu"

// Saxpy adds a*x to y.
//
//ptx:kernel
func Saxpy(a float32, x, y []float32) {
	if i := gpu.GlobalID(); i < len(y) {
		y[i] += a * x[i]
	}
}
