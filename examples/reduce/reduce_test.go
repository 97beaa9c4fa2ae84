package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/examples/internal/exampletest"
)

func Example() {
	main()
	// Output: the sum is 4999545, and the greatest is x[100] = 100
}

func TestSum(t *testing.T) {
	kernels := exampletest.Load(t, LoadKernels)
	shape := gpu.Launch{Grid: gpu.Dim{X: 3}, Block: gpu.Dim{X: 100}}
	for _, n := range []int{0, 1, 299, 5000} {
		x := exampletest.Integers[float32](n)
		var want, inGo, onDevice float32
		for _, v := range x {
			want += v
		}
		err := errors.Join(shape.Run(func() { Sum(x, &inGo) }), kernels.Sum(t.Context(), shape, x, &onDevice))
		if err != nil || inGo != want || onDevice != want {
			t.Errorf("%d elements: got %v in Go and %v on the device (error %v), want %v", n, inGo, onDevice, err, want)
		}
	}
}

func TestArgMax(t *testing.T) {
	kernels := exampletest.Load(t, LoadKernels)
	shape := gpu.Launch{Block: gpu.Dim{X: 100}}
	for _, n := range []int{1, 7, 5000} {
		x := exampletest.Integers[float32](n)
		want := Peak{slices.Index(x, slices.Max(x)), slices.Max(x)}
		var inGo, onDevice Peak
		err := errors.Join(shape.Run(func() { ArgMax(x, &inGo) }), kernels.ArgMax(t.Context(), shape, x, &onDevice))
		if err != nil || inGo != want || onDevice != want {
			t.Errorf("%d elements: got %v in Go and %v on the device (error %v), want %v", n, inGo, onDevice, err, want)
		}
	}
}
