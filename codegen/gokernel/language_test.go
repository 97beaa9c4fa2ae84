package gokernel_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/codegen/gokernel/testdata/language"
	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

const languagePath = "testdata/language"

// inputs returns each pair of edge values, and then random ones.
func inputs(threads int) (in []int64) {
	edges := []int64{0, 1, -1, 2, 3, 12, 13, 14, 15, 64, math.MinInt8, math.MinInt16, math.MinInt32, math.MinInt64, math.MaxInt64}
	for _, x := range edges {
		for _, y := range edges {
			in = append(in, x, y)
		}
	}
	for random := rand.New(rand.NewPCG(1, 2)); len(in) < 2*threads; {
		in = append(in, int64(random.Uint64())>>(random.IntN(3)*random.IntN(32)))
	}
	return in
}

// compareWithGo runs each kernel of package language as Go and on the runner's device.
func compareWithGo(t *testing.T, runner *exec.Runner) {
	const blocks, size = 8, 72 // so the last warp of a block is not full
	in := inputs(blocks * size)
	for _, kernel := range runner.Module.Program().Functions {
		if !kernel.Kernel || kernel.Name == "Panics" {
			continue
		}
		t.Run(kernel.Name, func(t *testing.T) {
			want, got := make([]int64, blocks*size*language.Slots), make([]int64, blocks*size*language.Slots)
			shape := gpu.Launch{Grid: gpu.Dim{X: blocks}, Block: gpu.Dim{X: size}, SharedBytes: 8*size + 4}
			if err := shape.Run(func() { language.Kernels[kernel.Name](in, want) }); err != nil {
				t.Fatal(err)
			}
			launch := exec.Launch{Kernel: kernel.Name, Grid: exec.Dim(shape.Grid), Block: exec.Dim(shape.Block), SharedBytes: shape.SharedBytes}
			if _, err := runner.Run(t.Context(), launch, in, got); err != nil {
				t.Fatal(err)
			}
			for i := range want {
				if thread := i / language.Slots; got[i] != want[i] {
					t.Fatalf("result %d for inputs %d is %#x, and in Go %#x", i%language.Slots, in[2*thread:][:2], uint64(got[i]), uint64(want[i]))
				}
			}
		})
	}
}

func TestKernelsMeanWhatGoMeans(t *testing.T) {
	for name, options := range map[string]codegen.Options{
		"default":     {CheckPasses: true},
		"unoptimised": {NoOptimize: true},
		"unchecked":   {NoChecks: true},
		"32-bit":      {AddressBits: 32},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "default" {
				t.Skip("one set of options is enough for -short")
			}
			runner := load(t, cpu.New(cpu.Options{}), compile(t, languagePath, "", options))
			if compareWithGo(t, runner); !options.NoChecks {
				t.Run("Panics", func(t *testing.T) { comparePanics(t, runner) })
			}
		})
	}
}

var languagePTX = flag.String("language-ptx", "", "testdata/language, compiled, for a machine with a GPU and no go command")

func TestKernelsMeanWhatGoMeansOnAGPU(t *testing.T) {
	if device := openGPU(t); *languagePTX != "" {
		compareWithGo(t, load(t, device, readFile(t, *languagePTX)))
	} else {
		compareWithGo(t, load(t, device, compile(t, languagePath, "", codegen.Options{})))
	}
}

func comparePanics(t *testing.T, runner *exec.Runner) {
	file := filepath.Join(languagePath, "panics.go")
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	which := 0
	for index, line := range strings.Split(string(source), "\n") {
		_, message, marked := strings.Cut(line, "// panic: ")
		if !marked {
			continue
		}
		var inGo *gpu.Panic
		err := gpu.Launch{}.Run(func() { language.Panics(which, 0, make([]int64, 2)) })
		if !errors.As(err, &inGo) || !strings.Contains(fmt.Sprint(inGo.Value), message) || !bytes.Contains(inGo.Stack, fmt.Appendf(nil, "panics.go:%d", index+1)) {
			t.Errorf("case %d gives %v in Go, want %q at line %d", which, err, message, index+1)
		}
		var faults diag.List
		_, err = runner.Run(t.Context(), exec.Launch{Kernel: "Panics"}, which, 0, make([]int64, 2))
		if !errors.As(err, &faults) || faults[0].Code != exec.Trap || !strings.Contains(faults[0].Message, message) {
			t.Errorf("case %d gives %v, want a trap with %q", which, err, message)
		} else if at := faults[0].Origin; at.File != file || at.Line != index+1 {
			t.Errorf("case %d is reported at %v, want line %d", which, at, index+1)
		}
		which++
	}
}
