package gpu_test

import (
	"fmt"
	"log"

	"github.com/ptxtool/ptxtool/codegen/gpu"
)

//ptx:shared
var staged [8]int

//ptx:kernel
func Reverse(x []int) {
	i := gpu.ThreadIdx().X
	staged[i] = x[i]
	gpu.Barrier()
	x[i] = staged[len(x)-1-i]
}

// A kernel runs as ordinary Go, with its shared memory and barriers.
func Example() {
	x := []int{1, 2, 3, 4, 5}
	if err := (gpu.Launch{Block: gpu.Dim{X: len(x)}}).Run(func() { Reverse(x) }); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x)
	// Output: [5 4 3 2 1]
}

func ExampleRange() {
	visitor := make([]int, 7)
	err := gpu.Launch{Block: gpu.Dim{X: 3}}.Run(func() {
		for i := range gpu.Range(len(visitor)) {
			visitor[i] = gpu.GlobalID()
		}
	})
	fmt.Println(visitor, err)
	// Output: [0 1 2 0 1 2 0] <nil>
}

func ExampleBlockScan() {
	x := []int{3, 1, 4, 1, 5}
	err := gpu.Launch{Block: gpu.Dim{X: len(x)}}.Run(func() {
		i := gpu.GlobalID()
		x[i] = gpu.BlockScan(x[i], gpu.Sum)
	})
	fmt.Println(x, err)
	// Output: [3 4 8 9 14] <nil>
}

func ExampleCover() {
	fmt.Println(gpu.Cover(gpu.Dim{X: 100, Y: 30}, gpu.Dim{X: 16, Y: 16}).Grid)
	// Output: {7 2 1}
}

func ExampleView2_Sub() {
	corner := gpu.NewView2([]int{1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 3).Sub(1, 1, 16, 16)
	fmt.Println(corner.Rows, corner.Cols, corner.Row(0), corner.Row(1))
	// Output: 2 2 [5 6] [8 9]
}

func ExampleCast() {
	fmt.Println(gpu.Cast[[2]float32]([]float32{1, 2, 3, 4, 5}))
	// Output: [[1 2] [3 4]]
}

func ExampleFloat16() {
	third := gpu.ToFloat16(1.0 / 3)
	fmt.Printf("%#x %v\n", third.Bits, third.Float32())
	// Output: 0x3555 0.33325195
}
