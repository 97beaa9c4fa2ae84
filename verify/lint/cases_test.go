package lint_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// module completes a case. That is the body of a kernel or, if it has a line
// "=", declarations and then the body.
func module(text string) string {
	declarations, body, found := strings.Cut(text, "\n=\n")
	if !found {
		declarations, body = "", text
	}
	return `.version 8.0 .target sm_90a .address_size 64
.shared .align 16 .b8 tile[256]; .global .align 16 .u32 table[4]; .extern .func fill(.param .b64 p);
` + declarations + `
.visible .entry k(.param .u64 out, .param .u32 n) {
.local .align 16 .b8 frame[16]; .reg .pred %p<5>; .reg .b32 %r<10>, %tid0, %n; .reg .b64 %rd<8>, %out; .reg .f32 %f<4>;
ld.param.u64 %out, [out]; ld.param.u32 %n, [n]; mov.u32 %tid0, %tid.x;
` + body + "}\n"
}

func check(t testing.TB, text string, opts lint.Options) diag.List {
	t.Helper()
	program, err := verify.Parse("k.ptx", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return lint.Check(program, opts)
}

// forEachCase runs a subtest for each section of the archives in testdata.
func forEachCase(t *testing.T, test func(t *testing.T, text string)) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(file.Name, func(t *testing.T) { test(t, module(string(file.Data))) })
		}
	}
}

// A line that ends in "//! CODE" must draw that warning, and any other line none.
func TestCases(t *testing.T) {
	forEachCase(t, func(t *testing.T, text string) {
		var want, got []string
		for line := range strings.Lines(text) {
			if _, code, found := strings.Cut(line, "//! "); found {
				want = append(want, fmt.Sprintf("%s: %s", strings.TrimSpace(code), strings.TrimSpace(line)))
			}
		}
		for _, d := range check(t, text, lint.Options{}) {
			got = append(got, fmt.Sprintf("%s: %s", d.Code, d.Excerpt))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("warnings (-want +got):\n%s", diff)
		}
	})
}
