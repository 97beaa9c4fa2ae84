// Package bench holds the kernels of corpus/bench/testdata/kernels.cu, in Go.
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
	if i := gpu.GlobalID(); i < int(n) {
		y[i] = math32.FMA(a, x[i], y[i])
	}
}

//ptx:shared
var as, bs [tile][tile]float32

//ptx:kernel name=sgemm
func Sgemm(size int32, a, b, c []float32) {
	n, t := int(size), gpu.ThreadIdx()
	row, col := gpu.BlockIdx().Y*tile+t.Y, gpu.BlockIdx().X*tile+t.X
	var sum float32
	for start := 0; start < n; start += tile {
		as[t.Y][t.X] = a[row*n+start+t.X]
		bs[t.Y][t.X] = b[(start+t.Y)*n+col]
		gpu.Barrier()
		for k := range tile {
			sum = math32.FMA(as[t.Y][k], bs[k][t.X], sum)
		}
		gpu.Barrier()
	}
	c[row*n+col] = sum
}

//ptx:shared
var sums [block]float32

//ptx:kernel name=reduce
func Reduce(n int32, in, out []float32) {
	t, i := gpu.ThreadIdx().X, gpu.GlobalID()
	var x float32
	if i < int(n) {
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
func Mandelbrot(width, limit int32, step float32, out []int32) {
	w, p := int(width), gpu.GlobalIdx()
	if p.X >= w || p.Y >= w {
		return
	}
	re, im := math32.FMA(float32(p.X), step, -2), math32.FMA(float32(p.Y), step, -1.5)
	var x, y float32
	var n int32
	for ; n < limit && math32.FMA(x, x, y*y) <= 4; n++ {
		x, y = math32.FMA(x, x, math32.FMA(-y, y, re)), math32.FMA(x+x, y, im)
	}
	out[p.Y*w+p.X] = n
}

//ptx:shared
var counts [block]uint32

//ptx:kernel name=histogram
func Histogram(n int32, in, bins []uint32) {
	t, i := gpu.ThreadIdx().X, gpu.GlobalID()
	counts[t] = 0
	gpu.Barrier()
	if i < int(n) {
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
	i := gpu.GlobalID()
	if i >= int(n) {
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
