package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	process "os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

var hopper = Options{Version: 90, Target: isa.Target{SM: 90, Suffix: 'a'}}

func ExampleCompare() {
	// The reference is usually a GPU, from cuda.Open.
	reference, subject := cpu.New(cpu.Options{}), cpu.New(cpu.Options{Sanitize: true})
	options := Options{Version: 90, Target: isa.Target{SM: 90}, Opcodes: []string{"popc", "movmatrix"}}
	report, err := Compare(context.Background(), reference, subject, options)
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Cases, "cases,", report.Values, "values:", report.Err())
	// Output: 3 cases, 7168 values: <nil>
}

// faulty is a device that mistakes brev.b32 for not.b32, and refuses brev.b64.
type faulty struct{ exec.Device }

func (faulty) Name() string { return "faulty" }

func (f faulty) Load(program *verify.Program) (exec.Module, error) {
	text := program.Syntax.Source.Text
	if strings.Contains(text, "brev.b64") {
		return nil, errors.New("too wide")
	}
	program, err := verify.Parse("faulty.ptx", []byte(strings.ReplaceAll(text, "brev.b32", "not.b32")))
	if err != nil {
		return nil, err
	}
	return f.Device.Load(program)
}

func TestFaultsAreReported(t *testing.T) {
	options := hopper
	options.Opcodes = []string{"brev", "clz"}
	report, err := Compare(t.Context(), cpu.New(cpu.Options{}), faulty{cpu.New(cpu.Options{})}, options)
	if err != nil || len(report.Differences) != 1 {
		t.Fatal(report, err)
	}
	want := fmt.Sprintf(`1 cases differ and 1 failed, such as:
brev.b64 %%d0, %%d1: faulty: too wide
brev.b32 %%r0, %%r1: %d values differ: %%r0 of thread 0, %%r1 = 0x0, is 0xffffffff, want 0x0`, report.Differences[0].Count)
	if diff := cmp.Diff(want, report.Err().Error()); diff != "" || report.Cases != 3 {
		t.Errorf("%d cases ran\n%s", report.Cases, diff)
	}
}

func TestTolerance(t *testing.T) {
	bits := func(x float32) uint64 { return uint64(math.Float32bits(x)) }
	for _, c := range []struct {
		mnemonic          string
		source, want, got uint64
		near              bool
	}{
		{"rcp.approx.f32", bits(3), 0x3eaaaaab, 0x3eaaaaa9, true},
		{"rcp.approx.f32", bits(3), 0x3eaaaaab, 0x3eaaaaa8, false},
		{"ex2.approx.f32", 0, bits(1), bits(1) - 1, false},
		{"sin.approx.f32", bits(1e-9), 0, bits(1e-9), true},
		{"lg2.approx.f32", bits(-1), 0x7fffffff, 0x7ffffffe, false},
		{"tanh.approx.f16x2", 0x3800_3800, 0x3764_3764, 0x3767_3765, false},
	} {
		if near := (&trial{Mnemonic: isa.Parse(c.mnemonic)}).near([]uint64{c.source}, c.want, c.got); near != c.near {
			t.Errorf("%+v: got %v", c, near)
		}
	}
}

func TestPtxasTakesTheKernels(t *testing.T) {
	ptxas := testenv.Ptxas.Need(t)
	var sample []*trial
	for i, c := range hopper.trials() {
		if i%37 == 0 {
			sample = append(sample, c)
		}
	}
	path := filepath.Join(t.TempDir(), "sweep.ptx")
	if err := os.WriteFile(path, moduleText(hopper.Version, hopper.Target, sample), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, err := process.Command(ptxas, "-arch=sm_90a", path, "-o", path+".cubin").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
