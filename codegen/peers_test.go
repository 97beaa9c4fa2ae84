package codegen_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func command(t *testing.T, input []byte, program string, args ...string) []byte {
	t.Helper()
	var problems bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &problems
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &problems)
	}
	return out
}

func assemble(t *testing.T, ptx []byte, target isa.Target) {
	t.Helper()
	ptxas := testenv.Ptxas
	if target.SM < 75 {
		ptxas = testenv.Ptxas12
	}
	path := filepath.Join(t.TempDir(), "test.ptx")
	if err := os.WriteFile(path, ptx, 0o644); err != nil {
		t.Fatal(err)
	}
	command(t, nil, ptxas.Need(t), "-c", "-O0", "-arch="+target.String(), "-o", path+".o", path)
}

func TestPtxasAssembles(t *testing.T) {
	if testing.Short() {
		t.Skip("this runs ptxas many times")
	}
	runFiles(t, []uint16{52, 90}, func(t *testing.T, src string, _ []string, target isa.Target) {
		assemble(t, compile(t, src, codegen.Options{Target: target}), target)
	})
}

// What clang makes of C++ must give what the same source gives on the host.
func TestClang(t *testing.T) {
	if testing.Short() {
		t.Skip("this runs clang several times")
	}
	const source, threads = "testdata/language.cu", 32
	clang, host := testenv.Clang.Need(t), filepath.Join(t.TempDir(), "host")
	in := make([]byte, threads*16*4)
	_, _ = rand.NewChaCha8([32]byte{}).Read(in)
	command(t, nil, clang, "-x", "c++", "-std=c++20", "-w", "-ffp-contract=off", "-fno-rtti", "-Wl,--defsym=__cxa_pure_virtual=0", "-o", host, source, "-lm")
	want := command(t, in, host)

	for _, level := range []string{"-O0", "-O1 -g", "-O3"} {
		src := command(t, nil, clang, append(strings.Fields(level), "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80",
			"--cuda-feature=+ptx80", "-nocudainc", "-nocudalib", "-std=c++20", "-w", "-ffp-contract=off", "-S", "-emit-llvm", "-o", "-", source)...)
		for _, options := range []codegen.Options{{}, {NoOptimize: true}, {Target: isa.Target{SM: 52}, AddressBits: 32}} {
			got := make([]byte, len(want))
			if err := runKernel(compile(t, string(src), options), "language", threads, slices.Clone(in), got); err != nil {
				t.Fatalf("clang %s, %+v: %v", level, options, err)
			}
			for i := 0; i < len(want); i += 4 {
				if got, want := binary.LittleEndian.Uint32(got[i:]), binary.LittleEndian.Uint32(want[i:]); got != want {
					t.Fatalf("clang %s, %+v: word %d of thread %d is %#x, want %#x", level, options, i/4%256, i/4/256, got, want)
				}
			}
		}
	}
}
