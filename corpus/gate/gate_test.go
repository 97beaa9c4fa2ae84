package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/ast/diag"
)

func Example() {
	baseline := new(Baseline) // or ParseBaseline, of a stored one
	if err := baseline.SetTolerance("local", "16"); err != nil {
		panic(err)
	}
	measured, err := Measure(context.Background(), []string{"../bench/testdata/kernels.ptx"}, Options{})
	if err != nil {
		panic(err)
	}
	if _, err := baseline.Update(measured); err != nil {
		panic(err)
	}
	fmt.Println(baseline.Compare(measured).Verdict())
	// Output: passed: 6 kernels, 0 launches
}

// Every later release must read this file whole.
func readVersion1(t *testing.T) string {
	text, err := os.ReadFile("testdata/version1.baseline")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBaselineAsSaved(t *testing.T) {
	text := readVersion1(t)
	for name, saved := range map[string]string{
		"clean":            text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"byte-order mark":  "\xef\xbb\xbf" + text,
		"no final newline": strings.TrimSpace(text),
		"trailing blanks":  strings.ReplaceAll(text, "\n", " \t\n"),
	} {
		b, err := ParseBaseline(name, []byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(text, string(b.Encode())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestCutOffBaseline(t *testing.T) {
	text := strings.TrimSpace(readVersion1(t))
	for end := range len(text) {
		if _, err := ParseBaseline("b", []byte(text[:end])); !errors.As(err, new(diag.List)) {
			t.Errorf("the first %d bytes give %v", end, err)
		}
	}
}

func TestDamagedBaseline(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"baseline 1", "baseline 2", `b:1:1: error: the baseline has format version "2"`},
		{"tolerance local 16", "<<<<<<< HEAD", "merge conflict"},
		{"local 16", "local -1", `the tolerance "-1" is not`},
		{"local 16", "local NaN", `the tolerance "NaN" is not`},
		{"version 0", "version 1", `the tolerance of version is 0 or "any"`},
		{"registers=7 ", "", "a kernel has a path, a name and the figures"},
		{"registers=7", "regs=7", `want registers=VALUE in place of "regs=7"`},
		{"sm_90a", "sm_91", `"sm_91" is not a value of target`},
		{`b.ptx"`, "b.ptx", "quotes are damaged"},
		{"\nend", "launch runs/saxpy.ptxrun saxpy executed=1\nend", "line 16 lists this launch already"},
		{"\nend", "\nend\nend", "goes on after"},
	} {
		_, err := ParseBaseline("b", []byte(strings.Replace(readVersion1(t), c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for %q: got %v, want %q", c.new, c.old, err, c.want)
		}
	}
}

func TestTolerances(t *testing.T) {
	for _, c := range []struct {
		figure   figure
		old, now int64
		allowed  bool
	}{
		{instructions, 100, 104, true},
		{instructions, 100, 105, false},
		{registers, 0, 1, false},
		{registers, 0, 0, true},
		{local, 8, 9, false},
		{shared, 8, 4, true},
		{constant, 0, 4096, true},
		{version, 70, 71, false},
	} {
		if got := new(Baseline).tolerance(c.figure).allows(c.old, c.now); got != c.allowed {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	r := Report{Changes: []Change{{File: "`a|b`\n<img> @all", Kernel: "_k_", Figure: "registers", Old: "1", New: "2", Difference: "+1"}}}
	want := "| `` `a\\|b` <img> @all `` | `_k_` | registers | 1 | 2 | +1 |\n"
	if got := string(r.Markdown()); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end in\n%s", got, want)
	}
}
