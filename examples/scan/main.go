// Scan computes running sums, in several launches on memory that stays on the device.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/auto"
)

//go:generate go run github.com/ptxtool/ptxtool/cmd/ptxtool generate

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	device, err := auto.Open() // a GPU, or else the CPU
	if err != nil {
		return err
	}
	defer device.Close()
	kernels, err := LoadKernels(device)
	if err != nil {
		return err
	}
	odd := make([]int32, 10_000)
	for i := range odd {
		odd[i] = int32(2*i + 1)
	}
	squares, err := runningSums(ctx, kernels, odd)
	if err != nil {
		return err
	}
	fmt.Println(squares[:5], "...", squares[len(squares)-1])
	return nil
}

// runningSums copies values to the device once, and the result back once.
func runningSums(ctx context.Context, kernels *Kernels, values []int32) (sums []int32, err error) {
	x, err := exec.CopySlice(kernels.Runner.Device, values)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, x.Free()) }()
	if err := scan(ctx, kernels, x); err != nil {
		return nil, err
	}
	return x.Values()
}

// scan works in place. The totals of the blocks need a scan themselves.
func scan(ctx context.Context, kernels *Kernels, x exec.Slice[int32]) (err error) {
	shape := gpu.For(x.Len())
	totals, err := exec.MakeSlice[int32](kernels.Runner.Device, shape.Grid.X)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, totals.Free()) }()
	if err := kernels.Resident.ScanBlocks(ctx, shape, x, totals); err != nil || totals.Len() == 1 {
		return err
	}
	if err := scan(ctx, kernels, totals); err != nil {
		return err
	}
	return kernels.Resident.AddOffsets(ctx, shape, x, totals)
}
