package gokernel_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

func TestWhatCannotRunIsRefused(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/errors.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, file := range archive.Files {
		_, err := codegen.CompileGo(file.Name, file.Data, codegen.Options{})
		list, ok := errors.AsType[diag.List](err)
		if !ok {
			t.Errorf("%s gives %v, want diagnostics", file.Name, err)
		}
		for _, d := range list {
			if ours, _, ok := strings.Cut(d.Message, " is not valid: "); ok {
				d.Message, d.Remedy = ours+" is not valid", "" // the rest is the verifier's
			}
			fmt.Fprintln(&got, d)
			if d.Remedy != "" {
				fmt.Fprintln(&got, "\thelp:", d.Remedy)
			}
			for _, note := range d.Related {
				fmt.Fprintf(&got, "\t%d:%d: %s\n", note.Line, note.Column, note.Message)
			}
		}
		got.WriteByte('\n')
	}
	testenv.Golden(t, "testdata/errors.golden", got.String())
}

// Each of these doubles the work at every level, unless the compiler shares it or gives up.
func TestNestingDoesNotExplode(t *testing.T) {
	for _, c := range []struct{ level, last, use, refusal string }{
		{"func f%d(a int) int { return f%[2]d(a*3) + f%[2]d(a+1) }", "func f40(a int) int { return a }", "x[0] = f0(x[1])", ""},
		{"type t%d struct { a int8; b t%d }", "type t40 int", "var a, b t0; a.a = int8(x[0]); if a == b { x[0] = 1 }", ""},
		{"type t%d struct { a, b [1]t%d }", "type t40 int8", "var a, b t23; if clear(x); a == b { x[0] = 1 }", ""},
		{"type t%d struct { a, b t%d }", "type t40 struct{}", "var a t0; _ = a", "more than 1048576 parts"},
		{"type t%d struct { a, b *t%d }", "type t40 int", "var a t0; x[0] = len([]any{a})", ""},
		{"type t%d = struct { a, b *t%d }", "type t40 int", "var a t0; x[0] = len([]any{a})", "more than 1048576 parts"},
		{"type t%d interface { t%d; t%[2]d }", "type t40 interface{ M() }", "var a t0; _ = a", "more than 1048576 parts"},
		{"type t%d[T any] struct { a t%d[t%[2]d[T]] }", "type t40[T any] struct{ a T }", "var a t0[int]; _ = a", "more than 1048576 parts"},
		{"type t%d[T any] struct { a *t%d[*T]; b *t%[2]d[[]T] }", "type t40[T any] struct{}", "var a t0[int]; if a.a == nil { x[0] = 1 }", ""},
		{"const c%d = c%d + c%[2]d", `const c40 = "x"`, "x[0] = len(c0)", "more than 16 MiB"},
		{"const c%d = c%d + c%[2]d", `const c40 = len("x")`, "x[0] = c0", ""},
		{"func f%d(a *[]int) { f%[2]d(a); f%[2]d(a) }", "func f40(a *[]int) {}", "f0(&x)", "more than 50000 chains of calls"},
	} {
		source := "package k\n//ptx:kernel\nfunc K(x []int) { " + c.use + " }\n" + c.last + "\n"
		for i := range 40 {
			source += fmt.Sprintf(c.level+"\n", i, i+1)
		}
		_, err := codegen.CompileGo("k.go", []byte(source), codegen.Options{})
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %v, want %q", c.level, err, c.refusal)
		}
	}
}

func TestHugeSwitchIsRefused(t *testing.T) {
	source := "package k\n//ptx:kernel\nfunc K(x []int) {\nswitch {\n" + strings.Repeat("case x[0] > 1:\n", 10_001) + "}\n}\n"
	_, err := codegen.CompileGo("k.go", []byte(source), codegen.Options{})
	if want := "k.go:4:1: error: this switch has more than 10000 cases"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
