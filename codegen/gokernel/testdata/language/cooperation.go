package language

import (
	"sync/atomic"

	"github.com/ptxtool/ptxtool/codegen/gpu"
)

// affine maps compose associatively, but not commutatively.
type affine struct {
	scale, shift int64
	tag          uint8
}

func then(a, b affine) affine {
	return affine{a.scale * b.scale, a.shift*b.scale + b.shift, a.tag + b.tag}
}

//ptx:kernel
func Warps(in, out []int64) {
	r := begin(in, out)
	t := gpu.ThreadIdx()
	put(&r, t.X, t.Y, gpu.BlockIdx().X, gpu.BlockDim().X, gpu.GridDim().X, gpu.GlobalIdx().X, gpu.GlobalSize(), gpu.Lane())
	put(&r, gpu.Shuffle(r.x, small(r.y, 8)), gpu.ShuffleUp(r.x, 3), gpu.ShuffleXor(r.y, 5))
	put(&r, gpu.ShuffleUp(int8(r.x), 1), gpu.Shuffle([5]int8{4: int8(r.y)}, 2)[4])
	put(&r, gpu.Ballot(r.x < r.y))
	r.bools(gpu.Any(r.x == r.y), gpu.All(r.x != 1), gpu.Shuffle(r.x > 0, 1))
	gpu.WarpBarrier()
	put(&r, gpu.BarrierCount(r.x&1 == 0))
	v := affine{r.x | 1, r.y, 1}
	for _, a := range [...]affine{gpu.WarpReduce(v, then), gpu.WarpScan(v, then), gpu.BlockReduce(v, then), gpu.BlockScan(v, then)} {
		put(&r, a.scale, a.shift, int64(a.tag))
	}
	r.floats(gpu.BlockReduce(float(r.x), gpu.Max), float64(gpu.BlockScan(float32(small(r.y, 9)), gpu.Sum)))
	for i := range gpu.Range(300) {
		put(&r, i)
	}
}

//ptx:shared
var tally struct {
	sum    int64
	least  int32
	most   uint64
	weight float32
	peak   float64
	hits   atomic.Uint32
	bits   uint64
	seen   atomic.Bool
}

//ptx:kernel
func Atomics(in, out []int64) {
	r := begin(in, out)
	if gpu.ThreadIdx().X == 0 {
		tally.sum, tally.least, tally.most, tally.weight, tally.peak, tally.bits = 0, 0, 0, 0, -1, 0
		tally.hits.Store(0)
		tally.seen.Store(false)
	}
	gpu.Barrier()
	gpu.AtomicAdd(&tally.sum, r.x)
	gpu.AtomicMin(&tally.least, int32(r.x))
	gpu.AtomicMax(&tally.most, uint64(r.y))
	gpu.AtomicAdd(&tally.weight, float32(small(r.x, 64)))
	gpu.AtomicMax(&tally.peak, float64(r.x))
	tally.hits.Add(2)
	atomic.OrUint64(&tally.bits, 1<<small(r.y, 64))
	winners := gpu.BarrierCount(tally.seen.CompareAndSwap(false, true))
	put(&r, tally.sum, int64(tally.least), int64(tally.most), int64(tally.hits.Load()), int64(tally.bits), int64(winners))
	r.floats(float64(tally.weight), tally.peak)

	own := &out[gpu.GlobalID()*Slots+Slots-1]
	put(&r, gpu.AtomicSwap(own, r.x), gpu.AtomicCAS(own, r.y, 1), atomic.AddInt64(own, 3), atomic.AndInt64(own, r.y), atomic.SwapInt64(own, 4), atomic.LoadInt64(own))
	var local atomic.Int32
	put(&r, local.Add(int32(r.x)), local.Swap(2), local.Load())
	if put(&r, anywhere(own), anywhere(&r.x)); gpu.BarrierCount(false) == gpu.ThreadIdx().X {
		put(&r, anywhere(&tally.sum))
	}
}

// anywhere does not know the space of p, and a GPU has no atomics in local memory.
//
//ptx:noinline
func anywhere(p *int64) int64 {
	atomic.StoreInt64(p, atomic.LoadInt64(p)+1)
	return gpu.AtomicMax(p, 5) + gpu.AtomicCAS(p, 5, 6)
}

//ptx:constant
var weights = [4]int32{2, 3, 5, 7}

//ptx:kernel
func Memory(in, out []int64) {
	r := begin(in, out)
	t, n := gpu.ThreadIdx().X, gpu.BlockDim().X
	shared := gpu.DynamicShared[int64]()
	gpu.CopyAsync(&shared[t], &in[2*gpu.GlobalID()])
	gpu.CommitCopies()
	gpu.WaitCopies(0)
	gpu.Barrier()
	halves := gpu.Cast[uint32](shared[:n])
	put(&r, len(shared), len(halves), len(gpu.Cast[[3]byte](halves)), int(weights[r.x&3]))
	matrix, stack := gpu.NewView2(halves, n/4, 8), gpu.NewView3(halves, 2, n/4, 4)
	part := matrix.Sub(2, 5, 4, 4)
	put(&r, matrix.At(t/4, t%8), matrix.Row(1)[2], part.At(1, 2), uint32(part.Cols), stack.At(1, 2, t&3), stack.Plane(1).At(0, 1))
	r.bools(matrix.Contains(t, int(r.x)), stack.Contains(t&3, 0, 0))
}

//ptx:kernel
func Halves(in, out []int64) {
	r := begin(in, out)
	x, y := float32(float(r.x)), float32(float(r.y))
	a, b := gpu.ToFloat16(x), gpu.Float16{Bits: uint16(r.y)}
	for _, h := range [...]gpu.Float16{a, b, a.Add(b), a.Sub(b), a.Mul(b), gpu.ToFloat16(x * 0x1p-20)} {
		r.floats(float64(h.Float32()))
	}
	c, d := gpu.ToBFloat16(y), gpu.BFloat16{Bits: uint16(r.x)}
	for _, h := range [...]gpu.BFloat16{c, d, c.Add(d), c.Sub(d), c.Mul(d)} {
		r.floats(float64(h.Float32()))
	}
}

// mix is inline PTX on a device, and Go on the host.
//
//ptx:pure
//ptx:asm lop3.b32 $majority, $words, 0xe8;
//ptx:asm setp.lt.u32 $less, $majority, #limit;
func mix(words [3]uint32, limit uint32) (majority uint32, less bool) {
	a, b, c := words[0], words[1], words[2]
	majority = a&b | a&c | b&c
	return majority, majority < limit
}

//ptx:kernel
func InlinePTX(in, out []int64) {
	r := begin(in, out)
	majority, less := mix([3]uint32{uint32(r.x), uint32(r.y), uint32(r.x >> 32)}, 1<<30)
	put(&r, majority)
	r.bools(less)
}
