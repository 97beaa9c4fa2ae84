// Package exampletest holds what the tests of the examples share.
package exampletest

import (
	"math/rand/v2"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/auto"
)

// Load gives load a GPU, or else the CPU, for the length of the test.
func Load[Kernels any](t *testing.T, load func(exec.Device) (Kernels, error)) Kernels {
	t.Helper()
	device, err := auto.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Log("on", device.Name())
	t.Cleanup(func() { device.Close() })
	kernels, err := load(device)
	if err != nil {
		t.Fatal(err)
	}
	return kernels
}

// Integers returns n numbers from -8 to 7, always the same. As floats, they add up
// exactly in any order.
func Integers[T int32 | float32](n int) []T {
	values, random := make([]T, n), rand.New(rand.NewPCG(uint64(n), 1))
	for i := range values {
		values[i] = T(random.IntN(16) - 8)
	}
	return values
}

// Product returns the elements of a times b, computed by plain loops.
func Product(a, b gpu.View2[float32]) []float32 {
	c := make([]float32, a.Rows*b.Cols)
	for i := range c {
		for k := range a.Cols {
			c[i] += a.At(i/b.Cols, k) * b.At(k, i%b.Cols)
		}
	}
	return c
}
