// Softmax normalises the rows of a matrix, with two reductions and float32 mathematics.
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
	m := gpu.NewView2([]float32{1, 2, 3, 1000, 1000, 0}, 2, 3)
	if err := kernels.Softmax(ctx, shapeFor(m), m); err != nil {
		return err
	}
	fmt.Printf("%.3f %.3f\n", m.Row(0), m.Row(1))
	return nil
}

func shapeFor(m gpu.View2[float32]) gpu.Launch {
	return gpu.Launch{Grid: gpu.Dim{X: m.Rows}, Block: gpu.Dim{X: 128}}
}
