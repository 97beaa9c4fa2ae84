package gokernel_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

var samples = flag.Int("samples", 4096, "how many arguments TestMathAccuracy gives each function")

// mathFunction is a function of math or math32, and the range in which it is most used.
type mathFunction struct {
	name     string
	inGo     any
	from, to float64
	absolute bool // it has zeros that are no floats, so below 1 its error is in ulps of 1
}

func mathFunctions() []mathFunction {
	return []mathFunction{
		{"Acos", math.Acos, -1, 1, false}, {"Acosh", math.Acosh, 1, 3, false},
		{"Asin", math.Asin, -1, 1, false}, {"Asinh", math.Asinh, -3, 3, false},
		{"Atan", math.Atan, -3, 3, false}, {"Atan2", math.Atan2, -3, 3, false},
		{"Atanh", math.Atanh, -1, 1, false}, {"Cbrt", math.Cbrt, -9, 9, false},
		{"Cos", math.Cos, -100, 100, false}, {"Cosh", math.Cosh, -20, 20, false},
		{"Erf", math.Erf, -6, 6, false}, {"Erfc", math.Erfc, -6, 28, false},
		{"Erfcinv", math.Erfcinv, 0, 2, false}, {"Erfinv", math.Erfinv, -1, 1, false},
		{"Exp", math.Exp, -110, 110, false}, {"Exp2", math.Exp2, -160, 160, false},
		{"Expm1", math.Expm1, -3, 3, false}, {"Gamma", math.Gamma, -180, 180, false},
		{"Hypot", math.Hypot, -9, 9, false}, {"J0", math.J0, -40, 40, true}, {"J1", math.J1, -40, 40, true},
		{"Jn", func(x float64) float64 { return math.Jn(7, x) }, -40, 40, true},
		{"Lgamma", func(x float64) float64 { y, _ := math.Lgamma(x); return y }, -20, 20, true},
		{"Log", math.Log, 0, 3, false}, {"Log10", math.Log10, 0, 3, false},
		{"Log1p", math.Log1p, -1, 3, false}, {"Log2", math.Log2, 0, 3, false},
		{"Pow", math.Pow, 0, 140, false},
		{"Rsqrt", func(x float64) float64 { return 1 / math.Sqrt(x) }, 0, 9, false},
		{"Sin", math.Sin, -100, 100, false}, {"Sinh", math.Sinh, -20, 20, false},
		{"Tan", math.Tan, -100, 100, false}, {"Tanh", math.Tanh, -4, 4, false},
		{"Y0", math.Y0, 0, 40, true}, {"Y1", math.Y1, 0, 40, true},
		{"Yn", func(x float64) float64 { return math.Yn(7, x) }, 0, 40, true},
	}
}

// mathKernel is a compiled mathFunction, and the error that the manual allows it.
type mathKernel struct {
	mathFunction
	bits  int
	bound float64
}

func (k mathKernel) entry() string { return k.name + "_" + strconv.Itoa(k.bits) }

func (k mathKernel) source() string {
	args, results := fmt.Sprintf("float%d(in[2*i])", k.bits), "y"
	switch _, binary := k.inGo.(func(x, y float64) float64); {
	case binary:
		args += fmt.Sprintf(", float%d(in[2*i+1])", k.bits)
	case k.name == "Jn" || k.name == "Yn":
		args = "7, " + args
	case k.name == "Lgamma":
		results += ", _"
	}
	return fmt.Sprintf("//ptx:kernel\nfunc %s(in, out []float64) { for i := range gpu.Range(len(out)) { %s := math%d.%s(%s); out[i] = float64(y) } }\n",
		k.entry(), results, k.bits, k.name, args)
}

func (k mathKernel) round(x float64) float64 {
	if k.bits == 32 {
		return float64(float32(x))
	}
	return x
}

func (k mathKernel) run(t *testing.T, runner *exec.Runner, in []float64) []float64 {
	out := make([]float64, len(in)/2)
	if _, err := runner.Run(t.Context(), exec.Launch{Kernel: k.entry(), Grid: exec.Dim{X: 2}, Block: exec.Dim{X: 256}}, in, out); err != nil {
		t.Fatal(err)
	}
	return out
}

// arguments returns pairs: half from the usual range, a quarter of moderate size, and a quarter of any.
func (k mathKernel) arguments(n int) []float64 {
	in, random := make([]float64, 2*n), rand.New(rand.NewPCG(3, 4))
	for i := range in {
		switch kind := i / 2 % 4; {
		case kind < 2:
			in[i] = k.from + (k.to-k.from)*random.Float64()
		case kind == 2:
			in[i] = math.Ldexp(2*random.Float64()-1, random.IntN(48)-24)
		case k.bits == 32:
			in[i] = float64(math.Float32frombits(random.Uint32()))
		default:
			in[i] = math.Float64frombits(random.Uint64())
		}
		in[i] = k.round(in[i])
	}
	return in
}

// ulps measures got against want, which lacks so many of its own last places.
func (k mathKernel) ulps(got, want, rest float64) float64 {
	if rounded := k.round(want); got != got || math.IsInf(got, 0) || rounded != rounded || math.IsInf(rounded, 0) {
		if fmt.Sprint(got) == fmt.Sprint(rounded) {
			return 0
		}
		return math.Inf(1)
	}
	own := max(math.Ilogb(want), -1022) - 52
	unit := own
	if k.bits == 32 {
		unit = max(math.Ilogb(want), -126) - 23
	}
	if k.absolute {
		unit = max(unit, -52)
	}
	return math.Abs(math.Ldexp(got-want, -unit) - math.Ldexp(rest, own-unit))
}

// loadMath compiles each function for which the manual's table has a bound.
func loadMath(t *testing.T, device exec.Device) (kernels []mathKernel, runner *exec.Runner) {
	manual, err := os.ReadFile("../../docs/go-math.md")
	if err != nil {
		t.Fatal(err)
	}
	source := "package k\nimport (math64 \"math\"; \"" + gpuPath + "\"; \"" + gpuPath + "/math32\")\n"
	for _, f := range mathFunctions() {
		row := regexp.MustCompile("(?m)^\\|[^|]*`" + f.name + "`[^|]*\\|(.*)\\|(.*)\\|$").FindSubmatch(manual)
		if row == nil {
			t.Fatalf("the manual states no error for %s", f.name)
		}
		for column, bits := range []int{64, 32} {
			if bound, err := strconv.ParseFloat(strings.TrimSpace(string(row[column+1])), 64); err == nil {
				kernels = append(kernels, mathKernel{f, bits, bound})
				source += kernels[len(kernels)-1].source()
			}
		}
	}
	return kernels, load(t, device, compile(t, "math.go", source, codegen.Options{}))
}

func TestMathAccuracy(t *testing.T) {
	cc, reference := testenv.CC.Need(t), filepath.Join(t.TempDir(), "reference")
	if output, err := osexec.Command(cc, "-w", "-o", reference, "testdata/reference.c", "-lm").CombinedOutput(); err != nil {
		t.Skipf("the C library lacks functions of long double: %s", output)
	}
	kernels, runner := loadMath(t, cpu.New(cpu.Options{}))
	for _, k := range kernels {
		in, command := k.arguments(*samples), osexec.Command(reference, k.name)
		command.Stdin = bytes.NewReader(exec.Bytes(in))
		output, err := command.Output()
		if exit, ok := errors.AsType[*osexec.ExitError](err); ok && exit.ExitCode() == 3 {
			t.Skip("long double is no more precise than double here")
		}
		want := make([]float64, len(in))
		if n := copy(exec.Bytes(want), output); err != nil || n != 8*len(in) {
			t.Fatalf("the reference gave %d bytes, and error %v", n, err)
		}
		worst, at := 0.0, 0
		for i, got := range k.run(t, runner, in) {
			if ulps := k.ulps(got, want[2*i], want[2*i+1]); !(ulps <= worst) {
				worst, at = ulps, i
			}
		}
		if t.Logf("%-7s float%d %6.2f ulps at %v", k.name, k.bits, worst, in[2*at:][:2]); !(worst <= k.bound) {
			t.Errorf("%s is off by %.2f ulps, and the manual says at most %v", k.entry(), worst, k.bound)
		}
	}
}

func TestMathSpecialCasesAreGos(t *testing.T) {
	var in []float64
	specials := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 2, -2, 3, -3, 1000, -1000, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, x := range specials {
		for _, y := range specials {
			in = append(in, x, y)
		}
	}
	kernels, runner := loadMath(t, cpu.New(cpu.Options{}))
	for _, k := range kernels {
		for i, got := range k.run(t, runner, in) {
			var want float64
			switch f := k.inGo.(type) {
			case func(x float64) float64:
				want = k.round(f(in[2*i]))
			case func(x, y float64) float64:
				want = k.round(f(in[2*i], in[2*i+1]))
			}
			if fmt.Sprint(got) != fmt.Sprint(want) && !(math.Abs(got/want-1) < 1e-6) {
				t.Errorf("%s of %v is %v, and in Go %v", k.entry(), in[2*i:][:2], got, want)
				break
			}
		}
	}
}

// The functions are made of operations that IEEE 754 defines, so all devices give the same bits.
func TestMathIsTheSameOnAGPU(t *testing.T) {
	kernels, onGPU := loadMath(t, openGPU(t))
	_, onCPU := loadMath(t, cpu.New(cpu.Options{}))
	for _, k := range kernels {
		in := k.arguments(*samples)
		want := k.run(t, onCPU, in)
		for i, got := range k.run(t, onGPU, in) {
			if ulps := k.ulps(got, want[i], 0); ulps > 0 && (k.name != "Rsqrt" || ulps > k.bound) {
				t.Errorf("%s of %v is %v, and on the CPU %v", k.entry(), in[2*i:][:2], got, want[i])
				break
			}
		}
	}
}
