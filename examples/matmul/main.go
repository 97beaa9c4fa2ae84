// Matmul multiplies matrices in tiles, with views, shared memory and barriers.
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
	a := gpu.NewView2([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	b := gpu.NewView2([]float32{7, 8, 9, 10, 11, 12}, 3, 2)
	c := gpu.NewView2(make([]float32, 4), 2, 2)
	if err := kernels.MatMul(ctx, shapeFor(c), a, b, c); err != nil {
		return err
	}
	fmt.Println(c.Row(0), c.Row(1))
	return nil
}

func shapeFor(c gpu.View2[float32]) gpu.Launch {
	return gpu.Cover(gpu.Dim{X: c.Cols, Y: c.Rows}, gpu.Dim{X: tile, Y: tile})
}
