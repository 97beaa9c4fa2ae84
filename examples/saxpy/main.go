// Saxpy is the smallest example: one thread for each element.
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
	x, y := []float32{1, 2, 3, 4}, []float32{10, 20, 30, 40}
	if err := kernels.Saxpy(ctx, gpu.For(len(y)), 2, x, y); err != nil {
		return err
	}
	fmt.Println(y)
	return nil
}
