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
	// Output: [58 64] [139 154]
}

func TestMatMul(t *testing.T) {
	kernels := exampletest.Load(t, LoadKernels)
	for _, size := range []struct{ m, k, n int }{{1, 1, 1}, {16, 32, 16}, {19, 37, 33}} {
		a := gpu.NewView2(exampletest.Integers[float32](size.m*size.k), size.m, size.k)
		b := gpu.NewView2(exampletest.Integers[float32](size.k*size.n+1), size.k, size.n)
		want := exampletest.Product(a, b)
		inGo := gpu.NewView2(make([]float32, len(want)), size.m, size.n)
		onDevice := gpu.NewView2(make([]float32, len(want)), size.m, size.n)
		err := errors.Join(
			shapeFor(inGo).Run(func() { MatMul(halves(a), halves(b), inGo) }),
			kernels.MatMul(t.Context(), shapeFor(onDevice), halves(a), halves(b), onDevice),
		)
		if err != nil || !slices.Equal(inGo.Data, want) || !slices.Equal(onDevice.Data, want) {
			t.Errorf("%+v: got %v in Go and %v on the device (error %v), want %v", size, inGo.Data, onDevice.Data, err, want)
		}
	}
}
