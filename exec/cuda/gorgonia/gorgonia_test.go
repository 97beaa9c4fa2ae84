//go:build cuda

package gorgonia_test

import (
	"fmt"
	"log"
	"runtime"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/exec/cuda/gorgonia"
	"github.com/ptxtool/ptxtool/internal/cudatest"
)

func TestSuite(t *testing.T) { cudatest.Run(t, cuda.Gorgonia) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleAttach() {
	// What a gorgonia program already has: a context, and memory in it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	context := must(cu.Device(0).RetainPrimaryCtx())
	must(0, cu.PushCurrentCtx(context))
	defer func() { must(cu.PopCurrentCtx()) }()
	x := [2]float32{1.5, 2}
	pointer := must(cu.MemAlloc(8))
	must(0, cu.MemcpyHtoD(pointer, unsafe.Pointer(&x), 8))

	device := must(gorgonia.Attach(context))
	defer device.Close()
	buffer := gorgonia.Buffer(device, pointer, 8) // pass it to exec.Runner's Run
	values := make([]float32, 2)
	must(0, exec.Download(buffer, exec.Bytes(values)))
	fmt.Println(values)
	// Output: [1.5 2]
}
