// Package bench holds the kernels of kernels.cu, in Go. Where CUDA has an int, they have an int32.
package bench

import (
	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/codegen/gpu/math32"
)

const (
	tile  = 16
	block = 256
)

//ptx:kernel name=saxpy
func Saxpy(n int32, a float32, x, y []float32) {
	if i := int32(gpu.GlobalID()); i < n {
		y[i] = math32.FMA(a, x[i], y[i])
	}
}

//ptx:shared
var as, bs [tile][tile]float32

//ptx:kernel name=sgemm
func Sgemm(n int32, a, b, c []float32) {
	tx, ty := int32(gpu.ThreadIdx().X), int32(gpu.ThreadIdx().Y)
	row, col := int32(gpu.BlockIdx().Y)*tile+ty, int32(gpu.BlockIdx().X)*tile+tx
	var sum float32
	for start := int32(0); start < n; start += tile {
		as[ty][tx] = a[row*n+start+tx]
		bs[ty][tx] = b[(start+ty)*n+col]
		gpu.Barrier()
		for k := range tile {
			sum = math32.FMA(as[ty][k], bs[k][tx], sum)
		}
		gpu.Barrier()
	}
	c[row*n+col] = sum
}

//ptx:shared
var sums [block]float32

//ptx:kernel name=reduce
func Reduce(n int32, in, out []float32) {
	t, i := gpu.ThreadIdx().X, int32(gpu.GlobalID())
	var x float32
	if i < n {
		x = in[i]
	}
	sums[t] = x
	gpu.Barrier()
	for d := gpu.BlockDim().X / 2; d > 0; d >>= 1 {
		if t < d {
			sums[t] += sums[t+d]
		}
		gpu.Barrier()
	}
	if t == 0 {
		out[gpu.BlockIdx().X] = sums[0]
	}
}

//ptx:kernel name=mandelbrot
func Mandelbrot(w, limit int32, step float32, out []int32) {
	px, py := int32(gpu.GlobalIdx().X), int32(gpu.GlobalIdx().Y)
	if px >= w || py >= w {
		return
	}
	re, im := math32.FMA(float32(px), step, -2), math32.FMA(float32(py), step, -1.5)
	var x, y float32
	var n int32
	for ; n < limit && math32.FMA(x, x, y*y) <= 4; n++ {
		x, y = math32.FMA(x, x, math32.FMA(-y, y, re)), math32.FMA(x+x, y, im)
	}
	out[py*w+px] = n
}

//ptx:shared
var counts [block]uint32

//ptx:kernel name=histogram
func Histogram(n int32, in, bins []uint32) {
	t, i := gpu.ThreadIdx().X, int32(gpu.GlobalID())
	counts[t] = 0
	gpu.Barrier()
	if i < n {
		gpu.AtomicAdd(&counts[in[i]&255], 1)
	}
	gpu.Barrier()
	if counts[t] != 0 {
		gpu.AtomicAdd(&bins[t], counts[t])
	}
}

type Float4 struct{ X, Y, Z, W float32 }

//ptx:kernel name=nbody
func Nbody(n int32, pos, acc []Float4) {
	i := int32(gpu.GlobalID())
	if i >= n {
		return
	}
	p := pos[i]
	var a Float4
	for _, q := range pos[:n] {
		dx, dy, dz := q.X-p.X, q.Y-p.Y, q.Z-p.Z
		r := math32.Rsqrt(math32.FMA(dx, dx, math32.FMA(dy, dy, math32.FMA(dz, dz, 0.01))))
		f := q.W * r * r * r
		a.X, a.Y, a.Z = math32.FMA(dx, f, a.X), math32.FMA(dy, f, a.Y), math32.FMA(dz, f, a.Z)
	}
	acc[i] = a
}
