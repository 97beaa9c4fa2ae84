package auto_test

import (
	"fmt"
	"log"
	"runtime"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/auto"
	"github.com/ptxtool/ptxtool/internal/cudatest"
)

func ExampleOpen() {
	device, err := auto.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	x, err := exec.CopySlice(device, []float32{1, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Values())
	// Output: [1 2] <nil>
}

func wantDevice(t *testing.T, prefix string) {
	t.Helper()
	device, err := auto.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	if !strings.HasPrefix(device.Name(), prefix) {
		t.Errorf("got %s, want %s", device.Name(), prefix)
	}
}

func TestNoDriver(t *testing.T) {
	t.Setenv("PTXTOOL_LIBCUDA", "no-driver")
	wantDevice(t, "CPU")
}

func TestDriver(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the fake driver is for Linux")
	}
	t.Setenv("PTXTOOL_LIBCUDA", cudatest.BuildFake(t))
	wantDevice(t, "GPU 0: Fake")
	t.Setenv("FAKE_CUDA_DEVICES", "0")
	wantDevice(t, "CPU")
}
