package main

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/examples/internal/exampletest"
)

func Example() {
	main()
	// Output: [0.090 0.245 0.665] [0.500 0.500 0.000]
}

func TestSoftmax(t *testing.T) {
	const rows, cols = 3, 301
	in := gpu.NewView2(exampletest.Integers[float32](rows*cols), rows, cols)
	inGo, onDevice := in, in
	inGo.Data, onDevice.Data = slices.Clone(in.Data), slices.Clone(in.Data)
	if err := errors.Join(
		shapeFor(in).Run(func() { Softmax(inGo) }),
		exampletest.Load(t, LoadKernels).Softmax(t.Context(), shapeFor(in), onDevice),
	); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(inGo.Data, onDevice.Data) {
		t.Errorf("got %v in Go, and %v on the device", inGo.Data, onDevice.Data)
	}
	for row := range rows {
		sum := 0.0
		for _, x := range in.Row(row) {
			sum += math.Exp(float64(x))
		}
		for col, x := range in.Row(row) {
			if got, want := float64(inGo.At(row, col)), math.Exp(float64(x))/sum; !(math.Abs(got/want-1) < 1e-6) {
				t.Fatalf("element (%d, %d) is %v, want %v", row, col, got, want)
			}
		}
	}
}
