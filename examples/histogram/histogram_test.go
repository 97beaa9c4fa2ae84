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
	// Output:
	// a 5000
	// b 2000
	// c 1000
	// d 1000
	// r 2000
}

func TestHistogram(t *testing.T) {
	data := gpu.Cast[byte](exampletest.Integers[int32](3001))
	want, inGo, onDevice := make([]uint32, 256), make([]uint32, 256), make([]uint32, 256)
	for _, b := range data {
		want[b]++
	}
	err := errors.Join(
		shapeFor(want).Run(func() { Histogram(data, inGo) }),
		exampletest.Load(t, LoadKernels).Histogram(t.Context(), shapeFor(want), data, onDevice),
	)
	if err != nil || !slices.Equal(inGo, want) || !slices.Equal(onDevice, want) {
		t.Errorf("got %v in Go and %v on the device (error %v), want %v", inGo, onDevice, err, want)
	}
}
