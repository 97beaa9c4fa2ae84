package codegen_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/verify/isa"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random kernel")
	seeds     = flag.Uint64("seeds", 300, "how many random kernels to try")
)

// Random SSA must give on the CPU executor, once compiled for any target, what it gives when interpreted.
func TestRandomKernels(t *testing.T) {
	failures := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds && failures < 10; seed++ {
		if err := tryRandomKernel(seed, func(string) {}); err != nil {
			t.Errorf("-seed %d: %v", seed, err)
			failures++
		}
	}
	if failures > 0 && *seeds == 1 {
		_ = tryRandomKernel(*firstSeed, func(text string) { t.Log(text) })
	}
}

// FuzzRandomKernels is the same under "go test -fuzz".
func FuzzRandomKernels(f *testing.F) {
	f.Add(uint64(1 << 40))
	f.Fuzz(func(t *testing.T, seed uint64) {
		if err := tryRandomKernel(seed, func(string) {}); err != nil {
			t.Fatal(err)
		}
	})
}

func tryRandomKernel(seed uint64, log func(string)) error {
	const threads = 12
	random := rand.New(rand.NewPCG(seed, 0))
	target := isa.Target{SM: [...]uint16{10, 13, 20, 30, 53, 70, 80, 80, 80, 90}[random.IntN(10)]}
	m := randomModule(random, target, [...]int{32, 64, 64, 64}[random.IntN(4)])

	records := make([]byte, threads*recordBytes)
	for i := 0; i < len(records); i += 8 {
		x := int64(random.Uint64()) >> [...]int{0, 0, 32, 56, 60, 62}[random.IntN(6)]
		binary.LittleEndian.PutUint64(records[i:], uint64(x))
	}
	reference := interpreter{module: m, memory: bytes.Clone(records)}
	for reference.thread = range int64(threads) {
		reference.call(m.Funcs[0], []int64{0})
	}

	options := codegen.Options{Target: target, NoOptimize: random.IntN(8) == 0, CheckPasses: true}
	var passes bytes.Buffer
	if *seeds == 1 {
		options.PrintAfter, options.Log = []string{"all"}, &passes
	}
	module, err := codegen.Compile(m, options)
	log(passes.String())
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	ptx := emit.Module(module)
	log(string(ptx))
	if err := runKernel(ptx, "random", threads, records); err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	for i, want := range reference.memory[:len(records)] {
		if records[i] != want {
			at := i &^ 7
			return fmt.Errorf("%s, NoOptimize %t: thread %d has %#x at offset %d, want %#x", target, options.NoOptimize,
				at/recordBytes, binary.LittleEndian.Uint64(records[at:]), at%recordBytes, binary.LittleEndian.Uint64(reference.memory[at:]))
		}
	}
	return nil
}

// runKernel launches one block on the CPU.
func runKernel(ptx []byte, kernel string, threads int, args ...any) error {
	device := cpu.New(cpu.Options{Threads: 1})
	defer device.Close()
	runner, err := exec.Load(device, "compiled.ptx", ptx)
	if err != nil {
		return err
	}
	_, err = runner.Run(context.Background(), exec.Launch{Kernel: kernel, Block: exec.Dim{X: threads}}, args...)
	return err
}
