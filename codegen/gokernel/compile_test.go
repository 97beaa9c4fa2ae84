package gokernel_test

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/codegen/gokernel"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

// kernel returns a file with a kernel K of that body.
func kernel(params, body string) string {
	return "package k\nimport \"" + gpuPath + "\"\nvar _ gpu.Dim\n//ptx:kernel\nfunc K(" + params + ") {\n" + body + "\n}\n"
}

func TestNeedlessChecksAreRemoved(t *testing.T) {
	for body, checked := range map[string]bool{
		"x[gpu.GlobalID()] = 1":                                                    true,
		"if i := gpu.GlobalID(); i < len(x) { x[i] = y[i] }":                       true,
		"if i := gpu.GlobalID(); i < len(x) { x[i] /= i }":                         true,
		"if i := gpu.GlobalID(); i < len(x) { x[i] /= i + 1 }":                     false,
		"if i := gpu.GlobalID(); i < min(len(x), len(y)) { x[i] = y[i] }":          false,
		"if len(x) == len(y) { for i := range x { x[i] = y[i] << i } }":            false,
		"for i := 1; i < len(x); i += 2 { x[i] += x[i-1] }":                        false,
		"for i := gpu.GlobalID(); i < len(x); i += gpu.GlobalSize() { x[i]++ }":    false,
		"for i := range gpu.Range(len(x)) { x[i] = gpu.BlockScan(x[i], gpu.Sum) }": false,
		"var t [8]int; for _, v := range y { t[v&7]++ }; copy(x, t[:])":            false,
		"for ; len(x) > 1; x = x[2:] { x[0] = x[1] }":                              false,
	} {
		source := kernel("x, y []int", body)
		if got := bytes.Contains(compile(t, "k.go", source, codegen.Options{}), []byte("__assertfail")); got != checked {
			t.Errorf("%s: checked is %v, want %v", body, got, checked)
		}
		if bytes.Contains(compile(t, "k.go", source, codegen.Options{NoChecks: true}), []byte("__assertfail")) {
			t.Errorf("%s: it is checked under NoChecks", body)
		}
	}
}

func TestAbstractionsNeedNoMemoryOrCalls(t *testing.T) {
	for _, body := range []string{
		"for i := range gpu.Range(len(x)) { x[i]++ }",
		"add := func(n int) func(int) int { return func(v int) int { return v + n } }; x[0] = add(x[1])(x[2])",
		"type v struct{ a, b, c int }; x[0] = gpu.WarpReduce(v{x[0], x[1], 2}, func(p, q v) v { return v{p.b, q.a, p.c + q.c} }).c",
		"m := gpu.NewView2(x, 4, 4).Sub(1, 1, 2, 2); m.Set(0, 1, m.At(1, 0))",
	} {
		ptx := string(compile(t, "k.go", kernel("x []int", body), codegen.Options{NoChecks: true}))
		if entry, _, _ := strings.Cut(ptx, ".extern"); strings.Contains(entry, ".local") || strings.Count(entry, "call") > strings.Count(entry, "exit;") {
			t.Errorf("%s gives\n%s", body, ptx)
		}
	}
}

func TestOnlyFastMathFuses(t *testing.T) {
	const epsilon = 0x1p-20
	for fast, want := range map[bool]float32{false: 0, true: -epsilon * epsilon} {
		x := []float32{1 + epsilon, 1 - epsilon, -1}
		ptx := compile(t, "k.go", kernel("x []float32", "x[0] = x[0]*x[1] + x[2]"), codegen.Options{FastMath: fast})
		if _, err := load(t, cpu.New(cpu.Options{}), ptx).Run(t.Context(), exec.Launch{}, x); err != nil || x[0] != want {
			t.Errorf("with FastMath %v: got %v (error %v), want %v", fast, x[0], err, want)
		}
	}
}

func TestLanguageAssembles(t *testing.T) {
	if testing.Short() {
		t.Skip("ptxas takes seconds")
	}
	ptx := compile(t, languagePath, "", codegen.Options{})
	if !bytes.Equal(ptx, compile(t, languagePath, "", codegen.Options{})) {
		t.Error("two compilations differ")
	}
	if generic := regexp.MustCompile(`atom(\.(acquire|cta|gpu))*\.(max|cas).*`).Find(ptx); generic != nil && !bytes.Contains(ptx, []byte("isspacep.local")) {
		t.Errorf("%s would fault on a local variable", generic)
	}
	assemble(t, ptx)
}

// The committed PTX of an example may lag behind the passes; its launcher may not.
func TestExamplesCompile(t *testing.T) {
	launchers, _ := filepath.Glob("../../examples/*/kernels.ptx.go")
	if len(launchers) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range launchers {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			if got, err := gokernel.Launcher(filepath.Dir(path), "kernels.ptx"); err != nil || !bytes.Equal(got, readFile(t, path)) {
				t.Errorf("run go generate (error %v)", err)
			}
			assemble(t, compile(t, filepath.Dir(path), "", codegen.Options{}))
		})
	}
}

func TestOwnPackagesNeedNoToolchain(t *testing.T) {
	files, err := txtar.FS(txtar.Parse([]byte(`
-- go.mod --
module example.com/app
go 1.26
-- kernels/k.go --
package kernels
import ("math"; "net/http"; "slices"; "example.com/app/units"; "github.com/ptxtool/ptxtool/codegen/gpu")
//ptx:kernel
func K(x []float64) { x[gpu.GlobalID()] = math.Sqrt(units.Scale) }
func host(x []int) { slices.Sort(x); http.NotFound(nil, nil) }
-- units/host.go --
//go:build !ptx
package units
const Scale = 4
-- units/device.go --
//go:build ptx
package units
const Scale = 9
-- sorting/k.go --
package sorting
import "slices"
//ptx:kernel
func K(x []float64) { slices.Sort(x) }
`)))
	if t.Chdir(t.TempDir()); err != nil || os.CopyFS(".", files) != nil {
		t.Fatal("cannot write the module", err)
	}
	t.Setenv("PATH", "")
	x := []float64{0}
	runner := load(t, cpu.New(cpu.Options{}), compile(t, "kernels", "", codegen.Options{}))
	if _, err := runner.Run(t.Context(), exec.Launch{}, x); err != nil || x[0] != 3 {
		t.Errorf("got %v (error %v), want 3", x[0], err)
	}
	if _, err := codegen.CompileGo("sorting", nil, codegen.Options{}); err == nil || !strings.Contains(err.Error(), "cannot import slices: it is not built in, and there is no go command") {
		t.Errorf("got %v, want word of the missing toolchain", err)
	}
}

func TestStandInsHaveTheStandardNames(t *testing.T) {
	exported := func(path string) map[string]bool {
		listed, err := osexec.Command("go", "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, path).Output()
		if err != nil {
			t.Fatal(err)
		}
		names := map[string]bool{}
		for name := range strings.Lines(string(listed)) {
			file, err := parser.ParseFile(token.NewFileSet(), strings.TrimSpace(name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for name := range file.Scope.Objects { //nolint:staticcheck // exact at the top level
				names[name] = true
			}
		}
		maps.DeleteFunc(names, func(name string, _ bool) bool {
			return !ast.IsExported(name) || slices.Contains([]string{"Pull", "Pull2", "Value"}, name)
		})
		return names
	}
	for _, path := range []string{"cmp", "iter", "math", "math/bits", "sync/atomic"} {
		if diff := cmp.Diff(exported(path), exported("./internal/std/"+filepath.Base(path))); diff != "" {
			t.Errorf("%s (-Go +ours):\n%s", path, diff)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for name, path := range map[string]string{"saxpy": "../../examples/saxpy/saxpy.go", "six": twins + ".go", "language": languagePath} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				compile(b, path, "", codegen.Options{})
			}
		})
	}
}
