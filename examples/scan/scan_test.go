package main

import (
	"slices"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/examples/internal/exampletest"
)

func Example() {
	main()
	// Output: [1 4 9 16 25] ... 100000000
}

func plainScan(x []int32) []int32 {
	sums := slices.Clone(x)
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	return sums
}

func TestOnDevice(t *testing.T) {
	kernels := exampletest.Load(t, LoadKernels)
	for _, n := range []int{0, 1, 256, 257, 256*256 + 1} {
		x := exampletest.Integers[int32](n)
		if got, err := runningSums(t.Context(), kernels, x); err != nil || !slices.Equal(got, plainScan(x)) {
			t.Errorf("the running sums of %d elements are wrong (error %v)", n, err)
		}
	}
}

func TestInGo(t *testing.T) {
	x, totals := exampletest.Integers[int32](700), make([]int32, 3)
	want, shape := plainScan(x), gpu.For(len(x))
	if err := shape.Run(func() { ScanBlocks(x, totals) }); err != nil {
		t.Fatal(err)
	}
	totals = plainScan(totals)
	if err := shape.Run(func() { AddOffsets(x, totals) }); err != nil || !slices.Equal(x, want) {
		t.Errorf("got %v (error %v), want %v", x, err, want)
	}
}
