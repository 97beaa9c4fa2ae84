package gokernel_test

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/codegen/gokernel"
	"github.com/ptxtool/ptxtool/codegen/gokernel/testdata/abi"
	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

const abiPath = "testdata/abi"

// Other programs launch our PTX, so a change to this file breaks them.
func TestEntriesAreStable(t *testing.T) {
	ptx := compile(t, abiPath, "", codegen.Options{})
	visible := regexp.MustCompile(`(?m)^\.visible[^{;=]*[^{;=\s]`).FindAllString(string(ptx), -1)
	testenv.Golden(t, "testdata/abi.golden", strings.Join(visible, "\n\n")+"\n")
	assemble(t, ptx)
}

func TestLauncher(t *testing.T) {
	launcher, err := gokernel.Launcher(abiPath, "kernels.ptx")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "testdata/launcher.golden", string(launcher))
}

func TestABI(t *testing.T)       { testABI(t, cpu.New(cpu.Options{})) }
func TestABIOnAGPU(t *testing.T) { testABI(t, openGPU(t)) }

func testABI(t *testing.T, device exec.Device) {
	runner := load(t, device, compile(t, abiPath, "", codegen.Options{}))
	run := func(t *testing.T, kernel string, shape gpu.Launch, args ...any) {
		t.Helper()
		launch := exec.Launch{Kernel: kernel, Block: exec.Dim(shape.Block), SharedBytes: shape.SharedBytes, Stdout: shape.Stdout}
		if _, err := runner.Run(t.Context(), launch, args...); err != nil {
			t.Fatal(err)
		}
	}
	inGo := func(t *testing.T, shape gpu.Launch, kernel func()) {
		t.Helper()
		if err := shape.Run(kernel); err != nil {
			t.Fatal(err)
		}
	}
	same := func(t *testing.T, want, got any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	t.Run("scalars, and a slice as pointer and length", func(t *testing.T) {
		out := make([]float64, 7)
		run(t, "scalars", gpu.Launch{}, int8(-3), uint16(65535), -1<<40, true, float32(0.5), 2-7i, out, 6)
		same(t, []float64{-3, 65535, -1 << 40, 0.5, 2, -7, 0}, out)
	})
	t.Run("composites", func(t *testing.T) {
		out, last := make([]abi.Particle, 2), abi.Particle{}
		run(t, "Composites", gpu.Launch{}, abi.Particle{Alive: true, Position: [3]float32{1, 2, 3}}, [40]int16{39: 10},
			int8(-2), []int32{0, 0, 0, 39}, 2, 2, 2, &last, []byte("ok"), out)
		want := abi.Particle{Alive: true, Position: [3]float32{1, -18, 3}, ID: 'k'}
		same(t, []abi.Particle{{}, want, want}, append(out, last))
	})
	t.Run("variables", func(t *testing.T) {
		weights, err1 := runner.Module.Variable("Weights")
		total, err2 := runner.Module.Variable("Total")
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		if _, err := weights.WriteAt(exec.Bytes([]int32{100}), 0); err != nil {
			t.Fatal(err)
		}
		run(t, "Variables", gpu.Launch{Block: gpu.Dim{X: 3}})
		got := make([]int32, 1)
		if err := exec.Download(total, exec.Bytes(got)); err != nil {
			t.Fatal(err)
		}
		same(t, []int32{202}, got)
	})
	t.Run("printing", func(t *testing.T) {
		var want, got bytes.Buffer
		for _, n := range []int{42, -1} {
			inGo(t, gpu.Launch{Stdout: &want}, func() { abi.Print(n, float64(n)/8) })
			run(t, "Print", gpu.Launch{Stdout: &got}, n, float64(n)/8)
		}
		same(t, want.String(), got.String())
	})
	t.Run("tensor cores", func(t *testing.T) {
		const n = gpu.TileSize
		a, b := make([]gpu.BFloat16, n*n), make([]gpu.BFloat16, n*n)
		for i := range a {
			a[i], b[i] = gpu.ToBFloat16(float32(i%23)), gpu.ToBFloat16(float32(i%19-9))
		}
		want, got := make([]float32, n*n), make([]float32, n*n)
		for i := range want {
			for k := range n {
				want[i] += a[i/n*n+k].Float32() * b[k*n+i%n].Float32()
			}
		}
		shape := gpu.Launch{Block: gpu.Dim{X: gpu.WarpSize}, SharedBytes: 4 * n * n}
		inGo(t, shape, func() { abi.Staged(a, b, got) })
		same(t, want, got)
		clear(got)
		run(t, "Staged", shape, a, b, got)
		same(t, want, got)
	})
	t.Run("waiting through memory", func(t *testing.T) {
		shape, host, got := gpu.Launch{Block: gpu.Dim{X: 3 * gpu.WarpSize}}, make([]int32, 3), make([]int32, 3)
		inGo(t, shape, func() { abi.Relay(host) })
		run(t, "Relay", shape, got)
		same(t, slices.Repeat([]int32{7, 3, 1}, 2), append(host, got...))
	})
}
