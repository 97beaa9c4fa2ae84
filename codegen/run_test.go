package codegen_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// The files of testdata/run carry their own results, in lines such as
//
//	; expect i32 @twice(i32 4) = 8
//
// and may name their lowest target in a line "; from sm_20". Results that do not
// depend on PTX were computed on the host by lli.
var (
	expectLine = regexp.MustCompile(`(?m)^; expect (.+?) (@\w+)\((.*)\) = (.+)$`)
	fromLine   = regexp.MustCompile(`(?m)^; from (sm_\w+)$`)
	argument   = regexp.MustCompile(`(<[^>]*>|\w+) (<[^>]*>|[^,]+)`)
)

const slotBytes = 16

// withKernel adds a kernel that makes each call twice: with constants, and with arguments
// that the passes cannot see. It stores both results, and then the expected one.
func withKernel(src string) (module string, calls []string) {
	var globals, body strings.Builder
	for i, line := range expectLine.FindAllStringSubmatch(src, -1) {
		result, callee, constants, want := line[1], line[2], line[3], line[4]
		var hidden []string
		for j, arg := range argument.FindAllStringSubmatch(constants, -1) {
			name := fmt.Sprintf("arg.%d.%d", i, j)
			fmt.Fprintf(&globals, "@%s = addrspace(1) global %s\n", name, arg[0])
			fmt.Fprintf(&body, "%%%s = load %s, ptr addrspace(1) @%[1]s\n", name, arg[1])
			hidden = append(hidden, arg[1]+" %"+name)
		}
		fmt.Fprintf(&body, "%%constant.%d = call %s %s(%s)\n", i, result, callee, constants)
		fmt.Fprintf(&body, "%%hidden.%d = call %s %s(%s)\n", i, result, callee, strings.Join(hidden, ", "))
		for j, value := range []string{fmt.Sprintf("%%constant.%d", i), fmt.Sprintf("%%hidden.%d", i), want} {
			fmt.Fprintf(&body, "%%slot.%d = getelementptr i8, ptr %%out, i32 %d\nstore %s %s, ptr %%slot.%[1]d\n", 3*i+j, (3*i+j)*slotBytes, result, value)
		}
		calls = append(calls, line[0])
	}
	return src + globals.String() + "define ptx_kernel void @expect(ptr %out) {\n" + body.String() + "ret void\n}\n", calls
}

// runFiles calls visit with each file of testdata/run, for each of the targets that it suits.
func runFiles(t *testing.T, targets []uint16, visit func(t *testing.T, src string, calls []string, target isa.Target)) {
	paths, _ := filepath.Glob("testdata/run/*.ll")
	for _, path := range paths {
		src, calls := withKernel(readFile(t, path))
		var lowest isa.Target
		if from := fromLine.FindStringSubmatch(src); from != nil {
			lowest, _ = isa.ParseTarget(from[1])
		}
		for _, sm := range targets {
			if target := (isa.Target{SM: sm}); sm >= lowest.SM {
				t.Run(filepath.Base(path)+"/"+target.String(), func(t *testing.T) {
					t.Parallel()
					visit(t, src, calls, target)
				})
			}
		}
	}
}

func TestExpectedResults(t *testing.T) {
	targets := []uint16{10, 13, 20, 35, 53, 70, 80, 90, 121}
	if testing.Short() {
		targets = []uint16{13, 90}
	}
	runFiles(t, targets, func(t *testing.T, src string, calls []string, target isa.Target) {
		if len(calls) == 0 {
			t.Fatal("the file expects nothing")
		}
		for _, options := range []codegen.Options{{}, {NoOptimize: true}, {AddressBits: 32, NoOptimize: target.SM%20 == 0}} {
			options.Target = target
			out := make([]byte, 3*slotBytes*len(calls))
			if err := runKernel(compile(t, src, options), "expect", 1, out); err != nil {
				t.Fatalf("%+v: %v", options, err)
			}
			slots := slices.Collect(slices.Chunk(out, slotBytes))
			for i, call := range calls {
				if constant, hidden, want := slots[3*i], slots[3*i+1], slots[3*i+2]; !bytes.Equal(constant, want) || !bytes.Equal(hidden, want) {
					t.Errorf("%s\n%+v\nof constants %x\nof variables %x\nwant         %x", call, options, constant, hidden, want)
				}
			}
		}
	})
}

// compile returns PTX on which the checker, the verifier and the lints have nothing to say.
func compile(t testing.TB, src string, options codegen.Options) []byte {
	t.Helper()
	options.CheckPasses = true
	module, err := codegen.CompileIR("test.ll", []byte(src), options)
	if err != nil {
		t.Fatalf("%+v: %v", options, err)
	}
	program, problems := verify.Check(module, verify.Options{})
	if len(problems) == 0 {
		problems = lint.Check(program, lint.Options{})
	}
	if len(problems) > 0 {
		t.Errorf("%+v: %v", options, problems)
	}
	return emit.Module(module)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
