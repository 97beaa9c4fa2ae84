// Package abi holds what passes between a kernel and its host.
package abi

import "github.com/ptxtool/ptxtool/codegen/gpu"

// Particle has padding.
type Particle struct {
	Alive    bool
	Position [3]float32
	ID       int64
}

// Job is split into its fields.
type Job struct {
	Scale int8
	Rows  gpu.View2[int32]
	Last  *Particle
}

//ptx:kernel name=scalars maxthreads=128 minblocks=2
func Scalars(a int8, b uint16, c int, on bool, d float32, z complex128, out []float64) {
	if on {
		copy(out, []float64{float64(a), float64(b), float64(c), float64(d), real(z), imag(z)})
	}
}

//ptx:kernel
func Composites(p Particle, table [40]int16, job Job, text string, out []Particle) {
	p.Position[1] += float32(table[job.Rows.At(1, 1)]) * float32(job.Scale)
	p.ID = int64(text[len(text)-1])
	out[len(out)-1], *job.Last = p, p
}

// Weights is for the host to set.
//
//ptx:constant
var Weights = [2]int32{1, 2}

// Total is for the host to read.
var Total int32

//ptx:kernel
func Variables(_ struct{}) { gpu.AtomicAdd(&Total, Weights[gpu.GlobalID()&1]) }

var names = [...]string{"zero", "one"}

//ptx:kernel
func Print(n int, x float64) {
	gpu.Printf("%d %5d|%-5d|%05d %x %X %#x %o %c %v %t 100%%\n", n, n, n, n, n, uint8(n), uint32(n), -n, 'é', uint64(n), n < 0)
	gpu.Printf("%f %.2f %8.1e %g %v %.1f\n", x, float32(x), x, x, x, complex(x, -x))
	gpu.Printf("%s %q|%6s|%v\n", "50%", "a\n", names[n&1][:3], names[(n+1)&1])
	gpu.Printf("%v %+v %d\n", gpu.BlockDim(), Particle{true, [3]float32{1, 2.5}, 7}, [2][2]int8{{1, int8(n)}})
}

// Staged multiplies two tiles of bfloat16, which it first copies to shared memory.
//
//ptx:kernel
func Staged(a, b []gpu.BFloat16, c []float32) {
	type chunk [8]gpu.BFloat16
	const n = gpu.TileSize
	shared, lane := gpu.DynamicShared[chunk](), gpu.Lane()
	gpu.CopyAsync(&shared[lane], &gpu.Cast[chunk](a)[lane])
	gpu.CommitCopies()
	gpu.CopyAsync(&shared[gpu.WarpSize+lane], &gpu.Cast[chunk](b)[lane])
	gpu.CommitCopies()
	tiles := gpu.NewView3(gpu.Cast[gpu.BFloat16](shared), 2, n, n)
	gpu.WaitCopies(1)
	gpu.Barrier()
	left := gpu.LoadA(tiles.Plane(0))
	gpu.WaitCopies(0)
	gpu.Barrier()
	gpu.MulAdd(left, gpu.LoadB(tiles.Plane(1)), gpu.Accumulator{}).Store(gpu.NewView2(c, n, n))
}

// Relay has each warp wait for the one after it, through memory.
//
//ptx:kernel
func Relay(slots []int32) {
	warp := gpu.ThreadIdx().X / gpu.WarpSize
	if gpu.Lane() != 0 {
		return
	}
	var got int32
	for warp+1 < len(slots) && got == 0 {
		gpu.Sleep(20)
		got = gpu.AtomicAdd(&slots[warp+1], 0)
	}
	gpu.FenceBlock()
	gpu.FenceDevice()
	gpu.FenceSystem()
	gpu.AtomicSwap(&slots[warp], got*2+1)
}
