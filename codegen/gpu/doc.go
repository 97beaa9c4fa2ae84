// Package gpu is what kernels written in Go import: thread indices, barriers,
// warp operations, atomics, half floats, tensor cores and printing.
//
// A kernel is a function marked //ptx:kernel:
//
//	//ptx:kernel
//	func Scale(a float32, x []float32) {
//		if i := gpu.GlobalID(); i < len(x) {
//			x[i] *= a
//		}
//	}
//
// ptxtool compiles it to PTX. It is also ordinary Go: [Launch.Run] runs it once
// for each thread of a grid, with barriers, shared memory and warps, so that
// tests, debuggers and coverage work.
//
// # Directives
//
// On a function:
//
//	//ptx:kernel [name=ENTRY] [maxthreads=N] [minblocks=N]
//	//ptx:asm TEXT    the body on a device; $x is the parameter or result x
//	//ptx:pure        with asm: the results depend on the parameters alone
//	//ptx:inline
//	//ptx:noinline
//
// On a package-level variable:
//
//	//ptx:shared      each block has its own copy, which starts undefined
//	//ptx:constant    it lies in constant memory, where only the host writes
package gpu

import "embed"

// Source holds the code of this package and of math32 for the compiler, which
// so needs no Go toolchain. It skips host*.go, with which the fuzzer builds
// kernels as plain Go. Kernels have no use for it.
//
//go:embed atomic.go collective.go copy.go half.go memory.go print.go sync.go tensor.go thread.go view.go warp.go
//go:embed host*.go
//go:embed math32/exact.go math32/exp.go math32/log.go math32/trig.go
var Source embed.FS
