// Reduce combines a slice into one value: its sum, and its greatest element.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/ptxtool/ptxtool/codegen/gpu"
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
	x := make([]float32, 100_000)
	for i := range x {
		x[i] = float32(i % 101)
	}
	var total float32
	if err := kernels.Sum(ctx, gpu.Launch{Grid: gpu.Dim{X: 64}, Block: gpu.Dim{X: 256}}, x, &total); err != nil {
		return err
	}
	var peak Peak
	if err := kernels.ArgMax(ctx, gpu.Launch{Block: gpu.Dim{X: 256}}, x, &peak); err != nil {
		return err
	}
	fmt.Printf("the sum is %.0f, and the greatest is x[%d] = %v\n", total, peak.Index, peak.Value)
	return nil
}
