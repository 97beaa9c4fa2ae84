package cuda_test

import (
	"errors"
	"fmt"
	"log"
	"runtime"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/cudatest"
)

func TestHardware(t *testing.T) { cudatest.Run(t, cuda.Dynamic) }

func TestFake(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the fake driver is for Linux")
	}
	t.Setenv("PTXTOOL_LIBCUDA", cudatest.BuildFake(t))
	cudatest.Run(t, cuda.Dynamic)
}

func TestNoDriver(t *testing.T) {
	t.Setenv("PTXTOOL_LIBCUDA", "/nowhere/libcuda.so.1")
	if _, err := cuda.Open(0); !errors.Is(err, cuda.ErrUnavailable) {
		t.Errorf("got %v, want ErrUnavailable", err)
	}
}

func ExampleOpen() {
	var device exec.Device
	switch gpu, err := cuda.Open(0); {
	case err == nil:
		device = gpu
	case errors.Is(err, cuda.ErrUnavailable): // no driver or no card; package auto does the same
		device = cpu.New(cpu.Options{})
	default:
		log.Fatal(err)
	}
	defer device.Close()
	slice, err := exec.CopySlice(device, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slice.Values())
	// Output: [1 2 3] <nil>
}

func TestGorgoniaNeedsItsPackage(t *testing.T) {
	if _, err := cuda.Gorgonia.Open(0); err == nil || !strings.Contains(err.Error(), "exec/cuda/gorgonia") {
		t.Errorf("got %v", err)
	}
}
