// Package cudatest is the one suite that every binding of package cuda passes,
// on a real GPU and on a fake driver.
package cudatest

import (
	"embed"
	"errors"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

//go:embed testdata
var testdata embed.FS

func file(t *testing.T, name string) []byte {
	t.Helper()
	return must(testdata.ReadFile("testdata/" + name))(t)
}

// must returns a function that gives value, or fails the test with err.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// BuildFake compiles the fake driver, and returns its path.
func BuildFake(t *testing.T) string {
	t.Helper()
	library := filepath.Join(t.TempDir(), "libcuda.so.1")
	cc := osexec.Command(testenv.CC.Need(t), "-shared", "-fPIC", "-Wall", "-Werror", "-I", testenv.CUDA.Need(t), "-o", library, "-x", "c", "-")
	cc.Stdin = strings.NewReader(string(file(t, "libcuda.c")))
	if output, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return library
}

// Run runs the tests that any GPU passes and, if binding reaches the fake, those
// that record calls and inject errors. No kernel faults on a real GPU.
func Run(t *testing.T, binding cuda.Binding) {
	gpus, err := binding.List()
	if errors.Is(err, cuda.ErrUnavailable) {
		t.Skip(err)
	}
	check(t, err)
	t.Logf("on %+v", gpus[0])
	s := suite{binding}
	tests := s.behaviour()
	if strings.HasPrefix(gpus[0].Name, "Fake") {
		tests = append(tests, s.injected()...)
	}
	for _, test := range tests {
		t.Run(test.name, test.run)
	}
}

type suite struct{ binding cuda.Binding }

type test struct {
	name string
	run  func(*testing.T)
}

func (s suite) open(t *testing.T) *cuda.Device {
	t.Helper()
	device := must(s.binding.Open(0))(t)
	t.Cleanup(func() { check(t, device.Close()) })
	return device
}

func (s suite) load(t *testing.T, name string) *exec.Runner {
	t.Helper()
	return must(exec.Load(s.open(t), name, file(t, name)))(t)
}

// calls starts to record the fake's calls, and returns a function that lists them.
func calls(t *testing.T) func() []string {
	path := filepath.Join(t.TempDir(), "calls")
	t.Setenv("FAKE_CUDA_CALLS", path)
	return func() (list []string) {
		for line := range strings.Lines(string(must(os.ReadFile(path))(t))) {
			list = append(list, strings.TrimSpace(line))
		}
		return list
	}
}

func wantCalls(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, call := range want {
		if !slices.Contains(got, call) {
			t.Errorf("no call %q among:\n%s", call, strings.Join(got, "\n"))
		}
	}
}
