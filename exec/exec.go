// Package exec is the interface to whatever runs PTX. Packages exec/cpu and
// exec/cuda implement it.
//
// A kernel that faults makes Launch return a diag.List. Any other error means
// that the request was wrong, or that the device failed.
package exec

import (
	"context"
	"io"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
)

// Device runs kernels and owns their memory.
type Device interface {
	// Name describes the device to a person.
	Name() string
	// Load prepares a program that has passed the verifier.
	Load(program *verify.Program) (Module, error)
	// Alloc returns size bytes of zeroed global memory, aligned to 256 bytes.
	Alloc(size int64) (Buffer, error)
	// NewImage returns an image of zeros, for textures and surfaces.
	NewImage(format ImageFormat) (Image, error)
	// EncodeTensorMap returns the TensorMapBytes that stand for m in a kernel on this device.
	EncodeTensorMap(m TensorMap) ([]byte, error)
	// Close frees all modules, buffers and images.
	Close() error
}

// Module is a program loaded on a Device.
type Module interface {
	// Program returns what was loaded.
	Program() *verify.Program
	// Variable returns the memory of a .global or .const variable at module scope.
	Variable(name string) (Buffer, error)
	// BindTexture and BindSurface give a .texref or a .surfref at module scope its image.
	BindTexture(name string, image Image, sampler Sampler) error
	BindSurface(name string, image Image) error
	// Launch runs a kernel to its end, or until ctx is done.
	Launch(ctx context.Context, launch Launch) (Result, error)
	Close() error
}

// Buffer is memory on a Device.
type Buffer interface {
	io.ReaderAt
	io.WriterAt
	Size() int64
	// Address returns the buffer's address as a 64-bit kernel sees it.
	Address() uint64
	Free() error
}

// Dim is the extent of a grid, a cluster or a block. A zero counts as one.
type Dim struct{ X, Y, Z int }

// Launch describes one run of a kernel.
type Launch struct {
	Kernel      string // may be empty if the module has only one
	Grid, Block Dim
	Cluster     Dim // zero for what the kernel declares
	SharedBytes int // of dynamic shared memory
	Cooperative bool
	Args        []Arg     // one for each parameter; one Buffer serves for a slice, see LengthMark
	Stdout      io.Writer // takes what the kernel prints; nil discards it
}

// Arg is the value of one kernel parameter: the address of Buffer, as wide as
// the parameter, or else Bytes.
type Arg struct {
	Buffer Buffer
	Bytes  []byte
}

// Result describes a launch that ran to its end.
type Result struct {
	Elapsed time.Duration // of the kernel alone

	// Instructions counts those executed, summed over threads. It is 0 on a
	// device that does not count.
	Instructions uint64
	Profile      []Count // only from a device that was asked to profile
}

// Count says how often one instruction ran.
type Count struct {
	Instr          *verify.Instr
	Threads, Warps uint64 // executions by a thread, and by a warp
	Divergent      uint64 // executions by a warp that split it
}

// The codes of faults.
const (
	OutOfBounds   diag.Code = "out-of-bounds"
	Misaligned    diag.Code = "misaligned"
	Barrier       diag.Code = "barrier"
	Trap          diag.Code = "trap"
	Timeout       diag.Code = "timeout"
	Race          diag.Code = "race"
	Uninitialized diag.Code = "uninitialized"
	Unsupported   diag.Code = "unsupported"
)
