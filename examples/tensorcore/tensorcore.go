package main

import "github.com/ptxtool/ptxtool/codegen/gpu"

// MatMul sets c to a times b on the tensor cores, which multiply float16 and add in
// float32. A block is one warp, and computes one tile of c. The matrices may have
// any shape: a tile that hangs over an edge reads zeros there.
//
//ptx:kernel maxthreads=32
func MatMul(a, b gpu.View2[gpu.Float16], c gpu.View2[float32]) {
	const tile = gpu.TileSize
	row, col := gpu.BlockIdx().Y*tile, gpu.BlockIdx().X*tile
	var sum gpu.Accumulator
	for k := 0; k < a.Cols; k += tile {
		sum = gpu.MulAdd(gpu.LoadA(a.Sub(row, k, tile, tile)), gpu.LoadB(b.Sub(k, col, tile, tile)), sum)
	}
	sum.Store(c.Sub(row, col, tile, tile))
}
