// Histogram counts bytes, with atomics and dynamic shared memory.
package main

import (
	"bytes"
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
	text, bins := bytes.Repeat([]byte("abracadabra"), 1000), make([]uint32, 128)
	if err := kernels.Histogram(ctx, shapeFor(bins), text, bins); err != nil {
		return err
	}
	for letter, count := range bins {
		if count > 0 {
			fmt.Printf("%c %d\n", letter, count)
		}
	}
	return nil
}

func shapeFor(bins []uint32) gpu.Launch {
	return gpu.Launch{Grid: gpu.Dim{X: 16}, Block: gpu.Dim{X: 128}, SharedBytes: 4 * len(bins)}
}
