package gokernel_test

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

const gpuPath = "github.com/ptxtool/ptxtool/codegen/gpu"

func compile(t testing.TB, path string, source string, options codegen.Options) []byte {
	t.Helper()
	var text []byte
	if source != "" {
		text = []byte(source)
	}
	module, err := codegen.CompileGo(path, text, options)
	if err != nil {
		t.Fatal(err)
	}
	return emit.Module(module)
}

func load(t testing.TB, device exec.Device, ptx []byte) *exec.Runner {
	t.Helper()
	t.Cleanup(func() { device.Close() })
	runner, err := exec.Load(device, "kernels.ptx", ptx)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func openGPU(t *testing.T) exec.Device {
	t.Helper()
	device, err := cuda.Open(0)
	if err != nil {
		t.Skip(err)
	}
	return device
}

// assemble runs ptxas, and returns the path of the cubin.
func assemble(t *testing.T, ptx []byte) string {
	t.Helper()
	ptxas, path := testenv.Ptxas.Need(t), filepath.Join(t.TempDir(), "kernels")
	if err := os.WriteFile(path+".ptx", ptx, 0o644); err != nil {
		t.Fatal(err)
	}
	if output, err := osexec.Command(ptxas, "-arch=sm_80", "-o", path, path+".ptx").CombinedOutput(); err != nil {
		t.Fatalf("ptxas: %v\n%s", err, output)
	}
	return path
}
