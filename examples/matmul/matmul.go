package main

import (
	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/codegen/gpu/math32"
)

const tile = 16

//ptx:shared
var tileA, tileB [tile][tile]float32

// MatMul sets c to a times b. A block of tile by tile threads computes one tile of
// c, and reads each element of a and b that it needs once, into shared memory.
//
//ptx:kernel maxthreads=256
func MatMul(a, b, c gpu.View2[float32]) {
	t, at := gpu.ThreadIdx(), gpu.GlobalIdx()
	var sum float32
	for start := 0; start < a.Cols; start += tile {
		tileA[t.Y][t.X] = orZero(a, at.Y, start+t.X)
		tileB[t.Y][t.X] = orZero(b, start+t.Y, at.X)
		gpu.Barrier()
		for k := range tile {
			sum = math32.FMA(tileA[t.Y][k], tileB[k][t.X], sum)
		}
		gpu.Barrier()
	}
	if c.Contains(at.Y, at.X) {
		c.Set(at.Y, at.X, sum)
	}
}

func orZero(m gpu.View2[float32], row, col int) float32 {
	if m.Contains(row, col) {
		return m.At(row, col)
	}
	return 0
}
