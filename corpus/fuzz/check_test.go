package fuzz

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/corpus/internal/shell"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

var sh = testenv.Tool{Variable: "SH", Program: "sh"}

func randomCase(n uint64, dialect gen.Dialect) *Case {
	return newCase(gen.Generate(randomBytes(0, n), dialect), configure(dialect, 0, false, false))
}

func codeOf(err error) diag.Code {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Code
	} else if err != nil {
		return diag.Code(err.Error())
	}
	return ""
}

// printing returns a compiler whose kernel has a given body, with the output's address in out.
func printing(body string) string {
	return "echo " + shell.Quote(`.version 8.0 .target sm_80 .address_size 64
		.entry Kernel(.param .u64 p, .param .u64 q) { .reg .b64 out; ld.param.u64 out, [q]; `+body+` }`)
}

func TestEachFailure(t *testing.T) {
	sh.Need(t)
	for _, c := range []struct {
		checker Checker
		want    diag.Code
	}{
		{Checker{Against: printing("st.u32 [out], 7;")}, ""},
		{Checker{Against: printing("st.u32 [out], 8;")}, WrongResult},
		{Checker{Against: printing("st.u32 [out+4], 7;")}, Fault},
		{Checker{Against: printing("st.u32 [out], %tid;")}, BadOutput},
		{Checker{Against: printing("L: bra L;"), kernelTimeout: time.Millisecond}, Endless},
		{Checker{Against: "exit 1"}, Refused},
		{Checker{Against: "false | cat"}, Refused},
		{Checker{Against: "sleep 60", Timeout: 10 * time.Millisecond}, Hang},
		{Checker{Against: printing("st.u32 [out], 7;"), Peers: Peers{Ptxas: "false"}}, Ptxas},
		{Checker{Against: printing("st.u32 [out], 7;"), Peers: Peers{Ptxas: filepath.Join(t.TempDir(), "gone")}}, ""},
	} {
		err := c.checker.Check(t.Context(), &Case{Grid: 1, Block: 1, Input: make([]byte, 4), Want: []byte{7, 0, 0, 0}})
		if codeOf(err) != c.want {
			t.Errorf("%s: got %q (%v), want %q", c.checker.Against, codeOf(err), err, c.want)
		}
	}
}

func TestOwnBackEnd(t *testing.T) {
	programs := uint64(40)
	if testing.Short() {
		programs = 4
	}
	for _, dialect := range []gen.Dialect{gen.Full, gen.Portable, gen.Basic, gen.Go} {
		for n := range programs {
			p := gen.Generate(randomBytes(0, n), dialect)
			c := newCase(p, configure(dialect, int(n), n%3 == 2, n%2 == 1))
			if err := (Checker{Timeout: time.Hour}).Check(t.Context(), c); err != nil {
				t.Fatalf("%v\nwith %+v on:\n%s", err, c.Config, c.Source)
			}
			if dialect == gen.Go && n >= programs/4 {
				break
			}
		}
	}
}

func TestFindingsStayFixed(t *testing.T) {
	folders, err := filepath.Glob("testdata/findings/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no findings: %v", err)
	}
	for _, folder := range folders {
		finding, err := ReadFinding(folder)
		if err == nil {
			err = Checker{Timeout: time.Hour}.Check(t.Context(), &finding.Case)
		}
		if err != nil {
			t.Errorf("%s: %v", folder, err)
		}
	}
}

// sub.sat.s32 would be right on the CPU, but ptxas 13 folds the wrapping sum into it.
func TestAvoidsSaturatingInstruction(t *testing.T) {
	out, err := compileOwn(&Case{Source: `declare i32 @llvm.ssub.sat.i32(i32, i32)
		define i32 @f(i32 %x) {
			%sum = add i32 %x, 67108863
			%y = call i32 @llvm.ssub.sat.i32(i32 %sum, i32 -2147483647)
			ret i32 %y
		}`})
	if err != nil || bytes.Contains(out.ptx, []byte(".sat.s32")) {
		t.Errorf("got %v:\n%s", err, out.ptx)
	}
}

// agreed wants a case to pass, and returns the peers that judged it.
func agreed(t *testing.T, peers Peers, c *Case) Agreed {
	t.Helper()
	out, err := Checker{Timeout: time.Hour}.check(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	got, err := peers.check(t.Context(), c, out)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestPtxasAgrees(t *testing.T) {
	peers := Peers{Ptxas: testenv.Ptxas.Need(t)}
	for n := range uint64(4) {
		if got := agreed(t, peers, randomCase(n, gen.Full)); got != (Agreed{Ptxas: 1}) {
			t.Errorf("program %d: %+v", n, got)
		}
	}
}

func TestGoCompilerAgrees(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	peers, c := Peers{Go: testenv.Tool{Variable: "GO", Program: "go"}.Need(t)}, randomCase(1, gen.Go)
	if got := agreed(t, peers, c); got != (Agreed{Go: 1}) {
		t.Errorf("got %+v", got)
	}
	c.Want[20]++
	if err := peers.runGo(t.Context(), c, compiled{}); codeOf(err) != GoCompiler {
		t.Errorf("a wrong answer gives %v", err)
	}
}

// The CPU stands in for the card.
func TestCard(t *testing.T) {
	card, c := &Card{Device: cpu.New(cpu.Options{}), SM: 80, PTX: 255}, randomCase(0, gen.Full)
	c.Recursive = false
	if got := agreed(t, Peers{GPU: card}, c); got != (Agreed{GPU: 1}) {
		t.Errorf("got %+v", got)
	}
	if got := agreed(t, Peers{GPU: &Card{SM: 75}}, c); got != (Agreed{}) {
		t.Errorf("an older card gives %+v", got)
	}
	out, _ := compileOwn(c)
	c.Want[20]++
	wrong := card.run(t.Context(), c, out)
	c.Want = c.Want[:4]
	fault, after := card.run(t.Context(), c, out), card.run(t.Context(), c, out)
	if codeOf(wrong) != GPU || codeOf(fault) != GPUFault || !errors.Is(after, errNoVerdict) {
		t.Errorf("got %q, %q and %q", codeOf(wrong), codeOf(fault), codeOf(after))
	}
}

func TestTreeDifferenceAgreesWithCmp(t *testing.T) {
	ignored := cmp.Options{
		cmpopts.IgnoreTypes(ast.Span{}), cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(ast.Int{}, "Text"), cmpopts.IgnoreFields(ast.Float{}, "Text"),
	}
	for n := range uint64(3) {
		built, err := randomCase(n, gen.Full).compile()
		if err != nil {
			t.Fatal(err)
		}
		file, _ := grammar.Parse("", emit.Module(built))
		parsed := file.Modules[0]
		if diff, where := cmp.Diff(built.Stmts, parsed.Stmts, ignored), treeDifference(built.Stmts, parsed.Stmts); diff != "" || where != "" {
			t.Fatalf("program %d changes at %q:\n%s", n, where, diff)
		}
		var last *ast.Ident
		ast.Inspect(parsed, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				last = name
			}
			return true
		})
		if last.Name += "x"; cmp.Equal(built.Stmts, parsed.Stmts, ignored) || treeDifference(built.Stmts, parsed.Stmts) == "" {
			t.Errorf("program %d: a changed name goes unnoticed", n)
		}
	}
}

func TestReadCorpus(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"5d41":                 "go test fuzz v1\r\n[]byte(\"go\\x00\")\r\n",
		"README":               "not an input",
		"notes.json":           "{}",
		"corpus/a":             "raw",
		"corpus/b":             "go test fuzz v1\n[]byte(\"mixed\")\n",
		"corpus/.hidden":       "not an input",
		"crashers/c":           "crash",
		"crashers/c.output":    "not an input",
		"crashers/c.quoted":    "not an input",
		"findings/1/kernel.ll": "not an input",
	} {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	got, err := ReadCorpus(folder)
	if diff := cmp.Diff([][]byte{[]byte("go\x00"), []byte("raw"), []byte("mixed"), []byte("crash")}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
