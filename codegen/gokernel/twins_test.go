package gokernel_test

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// twins is the stem of the files that hold the same six kernels in Go, CUDA and nvcc's PTX.
const twins = "../../corpus/bench/testdata/kernels"

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// runTwins returns the output of each kernel.
func runTwins(t *testing.T, device exec.Device, ptx []byte) map[string]any {
	const n, side = 1000, 48
	state := uint32(1)
	bytes := func(n int) []uint32 {
		values := make([]uint32, n)
		for i := range values {
			state = state*1664525 + 1013904223
			values[i] = state >> 24
		}
		return values
	}
	floats := func(n int) (values []float32) {
		for _, b := range bytes(n) {
			values = append(values, float32(b)/255)
		}
		return values
	}
	line := exec.Launch{Grid: exec.Dim{X: 4}, Block: exec.Dim{X: 256}}
	square := exec.Launch{Grid: exec.Dim{X: 3, Y: 3}, Block: exec.Dim{X: 16, Y: 16}}
	runner, outputs := load(t, device, ptx), map[string]any{}
	run := func(kernel string, launch exec.Launch, args ...any) {
		launch.Kernel, outputs[kernel] = kernel, args[len(args)-1]
		if _, err := runner.Run(t.Context(), launch, args...); err != nil {
			t.Fatal(err)
		}
	}
	run("saxpy", line, n, 2.5, floats(n), floats(n))
	run("sgemm", square, side, floats(side*side), floats(side*side), make([]float32, side*side))
	run("reduce", line, n, floats(n), make([]float32, 4))
	run("mandelbrot", square, side, 256, 3.0/side, make([]int32, side*side))
	run("histogram", line, n, bytes(n), make([]uint32, 256))
	run("nbody", line, 300, floats(4*300), make([]float32, 4*300))
	return outputs
}

func TestTwinsAgree(t *testing.T) {
	want := runTwins(t, cpu.New(cpu.Options{}), readFile(t, twins+".ptx"))
	for name, ptx := range map[string]func(*testing.T) []byte{
		"Go":           func(t *testing.T) []byte { return compile(t, twins+".go", "", codegen.Options{}) },
		"Go unchecked": func(t *testing.T) []byte { return compile(t, twins+".go", "", codegen.Options{NoChecks: true}) },
		"LLVM IR":      twinsThroughClang,
	} {
		t.Run(name, func(t *testing.T) {
			ours := ptx(t)
			if diff := cmp.Diff(want, runTwins(t, cpu.New(cpu.Options{}), ours)); diff != "" {
				t.Errorf("(-nvcc +ours):\n%s", diff)
			}
			assemble(t, ours)
		})
	}
}

func TestTwinsAgreeOnAGPU(t *testing.T) {
	want := runTwins(t, openGPU(t), readFile(t, twins+".ptx"))
	got := runTwins(t, openGPU(t), compile(t, twins+".go", "", codegen.Options{}))
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Errorf("(-nvcc +ours):\n%s", diff)
	}
}

func twinsThroughClang(t *testing.T) []byte {
	command := osexec.Command(testenv.Clang.Need(t), "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80",
		"--cuda-feature=+ptx80", "-nocudainc", "-nocudalib", "-include", filepath.Join(twins, "../cuda.h"), "-O2", "-S", "-emit-llvm", "-o", "-", twins+".cu")
	command.Stderr = t.Output()
	ir, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	module, err := codegen.CompileIR("kernels.ll", ir, codegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return emit.Module(module)
}

// machineInstructions counts what ptxas makes of each kernel with its unrolling off, less padding.
func machineInstructions(t *testing.T, ptx []byte) map[string]int {
	const header, width, nop = ".address_size 64", 16, 0x7918
	cubin, err := elf.Open(assemble(t, []byte(strings.Replace(string(ptx), header, header+"\n.pragma \"nounroll\";", 1))))
	if err != nil {
		t.Fatal(err)
	}
	defer cubin.Close()
	counts := map[string]int{}
	for _, section := range cubin.Sections {
		if kernel, ok := strings.CutPrefix(section.Name, ".text."); ok {
			code, err := section.Data()
			if err != nil {
				t.Fatal(err)
			}
			for instruction := range slices.Chunk(code, width) {
				if binary.LittleEndian.Uint64(instruction) != nop {
					counts[kernel]++
				}
			}
		}
	}
	return counts
}

func TestTwinsAreAsShortAsNvccs(t *testing.T) {
	theirs := machineInstructions(t, readFile(t, twins+"-rolled.ptx"))
	ours := machineInstructions(t, compile(t, twins+".go", "", codegen.Options{NoChecks: true}))
	mean := 1.0
	for kernel, n := range theirs {
		mean *= math.Pow(float64(ours[kernel])/float64(n), 1/float64(len(theirs)))
	}
	if t.Logf("ours %v, nvcc's %v: geometric mean %.3f", ours, theirs, mean); len(theirs) != 6 || !(0 < mean && mean <= 1.1) {
		t.Error("want at most 1.1 times nvcc's machine instructions")
	}
}
