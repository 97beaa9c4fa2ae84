package cuda_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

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
	gpu, err := cuda.Open(0)
	if err != nil {
		fmt.Println(err) // errors.Is(err, cuda.ErrUnavailable) if there is no driver or no card
		return
	}
	defer gpu.Close()
	fmt.Println(gpu.Name())
}
