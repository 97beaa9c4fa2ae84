package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/examples/internal/exampletest"
)

func Example() {
	main()
	// Output: [12 24 36 48]
}

func TestSaxpy(t *testing.T) {
	const n = 1000
	x, want := exampletest.Integers[float32](n), make([]float32, n)
	for i := range x {
		want[i] = 4 * x[i]
	}
	inGo, onDevice := slices.Clone(x), slices.Clone(x)
	err := errors.Join(
		gpu.For(n).Run(func() { Saxpy(3, x, inGo) }),
		exampletest.Load(t, LoadKernels).Saxpy(t.Context(), gpu.For(n), 3, x, onDevice),
	)
	if err != nil || !slices.Equal(inGo, want) || !slices.Equal(onDevice, want) {
		t.Errorf("got %v in Go and %v on the device (error %v), want %v", inGo, onDevice, err, want)
	}
}

func TestShortInputPanics(t *testing.T) {
	err := gpu.For(2).Run(func() { Saxpy(3, []float32{1}, []float32{1, 2}) })
	if err == nil || !strings.Contains(err.Error(), "saxpy.go:10") {
		t.Errorf("got %v, want a panic at x[i]", err)
	}
}
