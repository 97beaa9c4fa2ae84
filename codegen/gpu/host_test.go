package gpu_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/gpu"
)

// That each operation gives the same here and on a device is tested in codegen/gokernel.

func TestEveryThreadRunsOnce(t *testing.T) {
	shape := gpu.Cover(gpu.Dim{X: 9, Y: 5, Z: 6}, gpu.Dim{X: 3, Y: 5, Z: 3})
	visits := gpu.NewView3(make([]int, 6*5*9), 6, 5, 9)
	err := shape.Run(func() {
		at, own := gpu.GlobalIdx(), gpu.ThreadIdx()
		gpu.AtomicAdd(visits.Ptr(at.Z, at.Y, at.X), 1)
		if want := (own.Z*15 + own.Y*3 + own.X) % gpu.WarpSize; gpu.Lane() != want {
			t.Errorf("thread %v is in lane %d, want %d", own, gpu.Lane(), want)
		}
	})
	if err != nil || slices.Min(visits.Data) != 1 || slices.Max(visits.Data) != 1 {
		t.Errorf("got %v (error %v), want all ones", visits.Data, err)
	}
}

func TestThreadsThatReturnedAreNotWaitedFor(t *testing.T) {
	var count int
	var lanes uint32
	err := gpu.Launch{Block: gpu.Dim{X: 40}}.Run(func() {
		if gpu.GlobalID()%2 == 0 {
			count, lanes = gpu.BarrierCount(true), gpu.Ballot(true)
		}
	})
	if err != nil || count != 20 || lanes != 0x55 {
		t.Errorf("got %d threads and lanes %#x (error %v), want 20 and 0x55", count, lanes, err)
	}
}

func TestFaultyLaunches(t *testing.T) {
	pair := gpu.Launch{Block: gpu.Dim{X: 2}}
	either := func(first, second func()) func() { return func() { [...]func(){first, second}[gpu.Lane()]() } }
	for want, err := range map[string]error{
		"must have 1 to 1024 threads":  gpu.Launch{Block: gpu.Dim{X: 33, Y: 32}}.Run(nil),
		"grid {1 -1 1} is outside":     gpu.Launch{Grid: gpu.Dim{Y: -1}}.Run(nil),
		"SharedBytes is -1":            gpu.Launch{SharedBytes: -1}.Run(nil),
		"is stuck":                     pair.Run(either(gpu.Barrier, gpu.WarpBarrier)),
		"in different warp operations": pair.Run(either(func() { gpu.Any(true) }, gpu.WarpBarrier)),
		"at most 32 bytes":             pair.Run(func() { gpu.BlockScan([5]int{}, func(a, _ [5]int) [5]int { return a }) }),
		"4, 8 or 16 bytes":             pair.Run(func() { gpu.CopyAsync(new(int8), new(int8)) }),
		"not aligned":                  pair.Run(func() { gpu.Cast[int32](gpu.Cast[byte](make([]int32, 2))[1:]) }),
		"out of range of a view":       pair.Run(func() { gpu.NewView2(make([]int, 4), 2, 2).At(0, 2) }),
		"NewView2: the shape":          pair.Run(func() { gpu.NewView2(make([]int, 4), 2, 3) }),
		"NewView3: the shape":          pair.Run(func() { gpu.NewView3(make([]int, 4), 1, -1, -1) }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPanicNamesItsThreadAndEndsTheOthers(t *testing.T) {
	before, passed := runtime.NumGoroutine(), 0
	err := gpu.Launch{Grid: gpu.Dim{X: 3}, Block: gpu.Dim{X: 8}}.Run(func() {
		if gpu.GlobalID() == 13 {
			panic("unlucky")
		}
		gpu.Barrier()
		passed++
	})
	p, ok := errors.AsType[*gpu.Panic](err)
	if !ok || p.Value != "unlucky" || p.Block.X != 1 || p.Thread.X != 5 || !strings.Contains(p.Error(), "host_test.go") {
		t.Errorf("got %v, want the panic of thread 5 of block 1", err)
	}
	if left := runtime.NumGoroutine() - before; passed != 8 || left > 0 {
		t.Errorf("%d threads passed the barrier and %d are left, want 8 and 0", passed, left)
	}
}

func TestCopiesArriveOnlyWhenWaitedFor(t *testing.T) {
	var seen [][2]int64
	err := gpu.Launch{SharedBytes: 16}.Run(func() {
		shared := gpu.DynamicShared[int64]()
		clear(shared)
		for i := range shared {
			gpu.CopyAsync(&shared[i], new(int64(7)))
			gpu.CommitCopies()
		}
		for pending := 2; pending >= 0; pending-- {
			gpu.WaitCopies(pending)
			seen = append(seen, [2]int64(shared))
		}
	})
	if want := [][2]int64{{0, 0}, {7, 0}, {7, 7}}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("got %v (error %v), want %v", seen, err, want)
	}
}

func TestHalvesRoundToEven(t *testing.T) {
	check := func(name string, largest uint16, widen func(uint16) float32, narrow func(float32) uint16) {
		for bits := range largest {
			low, high := widen(bits), widen(bits+1)
			middle := low + (high-low)/2
			got := [...]uint16{narrow(-low), narrow(math.Nextafter32(middle, low)), narrow(middle), narrow(math.Nextafter32(middle, high))}
			if want := [...]uint16{bits | 1<<15, bits, (bits + 1) &^ 1, bits + 1}; got != want {
				t.Fatalf("%s around %v: got %#x, want %#x", name, middle, got, want)
			}
		}
		if got := widen(narrow(math.MaxFloat32)); got <= math.MaxFloat32 {
			t.Errorf("%s overflows to %v", name, got)
		}
	}
	check("Float16", 0x7bff, func(b uint16) float32 { return gpu.Float16{Bits: b}.Float32() }, func(x float32) uint16 { return gpu.ToFloat16(x).Bits })
	check("BFloat16", 0x7f7f, func(b uint16) float32 { return gpu.BFloat16{Bits: b}.Float32() }, func(x float32) uint16 { return gpu.ToBFloat16(x).Bits })
}
