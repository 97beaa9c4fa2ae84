// Tensorcore multiplies matrices of float16 on the tensor cores of sm_80 and later.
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
	a := halves(gpu.NewView2([]float32{1, 2, 3, 4, 5, 6}, 2, 3))
	b := halves(gpu.NewView2([]float32{7, 8, 9, 10, 11, 12}, 3, 2))
	c := gpu.NewView2(make([]float32, 4), 2, 2)
	if err := kernels.MatMul(ctx, shapeFor(c), a, b, c); err != nil {
		return err
	}
	fmt.Println(c.Row(0), c.Row(1))
	return nil
}

func halves(m gpu.View2[float32]) gpu.View2[gpu.Float16] {
	data := make([]gpu.Float16, len(m.Data))
	for i, x := range m.Data {
		data[i] = gpu.ToFloat16(x)
	}
	return gpu.NewView2(data, m.Rows, m.Cols)
}

// shapeFor gives each tile of c a warp.
func shapeFor(c gpu.View2[float32]) gpu.Launch {
	shape := gpu.Cover(gpu.Dim{X: c.Cols, Y: c.Rows}, gpu.Dim{X: gpu.TileSize, Y: gpu.TileSize})
	shape.Block = gpu.Dim{X: gpu.WarpSize}
	return shape
}
