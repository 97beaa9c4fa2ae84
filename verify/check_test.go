package verify

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// A line of a module in testdata that is at fault ends with this mark and the
// codes of its errors. Without those lines the module is valid.
const errorMark = "// ERROR "

func eachSource(t *testing.T, test func(t *testing.T, path, text string)) {
	paths, _ := filepath.Glob("testdata/*.ptx")
	if len(paths) == 0 {
		t.Fatal("testdata has no modules")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, string(text)) })
	}
}

func errorsOf(text string, opts Options) diag.List { return Stream("k.ptx", []byte(text), opts, nil) }

func TestMarkedErrors(t *testing.T) {
	eachSource(t, func(t *testing.T, path, text string) {
		want, got := map[int]string{}, map[int]string{}
		for i, line := range strings.Split(text, "\n") {
			if _, codes, ok := strings.Cut(line, errorMark); ok {
				want[i+1] = codes
			}
		}
		var messages strings.Builder
		for _, d := range errorsOf(text, Options{}) {
			got[d.Line] = strings.TrimSpace(got[d.Line] + " " + string(d.Code))
			fmt.Fprintf(&messages, "%d: %s: %s\n", d.Line, d.Excerpt[d.Column-1:][:d.Length], d.Message)
			if d.Origin.File != "" {
				fmt.Fprintf(&messages, "\tfrom %s\n", d.Origin)
			}
			if d.Remedy != "" {
				fmt.Fprintf(&messages, "\t%s\n", d.Remedy)
			}
			for _, related := range d.Related {
				fmt.Fprintf(&messages, "\t%d: %s\n", related.Line, related.Message)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("codes by line (-marked +reported):\n%s", diff)
		}
		testenv.Golden(t, strings.TrimSuffix(path, ".ptx")+".golden", messages.String())
	})
}

// withOneFault returns text without its marked lines, but for the one at index keep.
func withOneFault(text string, keep int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i != keep && strings.Contains(line, errorMark) {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// ptxasComplaint returns what ptxas has against a module, or "".
func ptxasComplaint(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "k.ptx")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	arch := "-arch=sm_90"
	if !strings.Contains(text, ".address_size 64") {
		arch = "-arch=compute_90" // it still checks 32-bit modules, but makes no code of them
	}
	if output, err := exec.Command(testenv.Ptxas.Need(t), arch, "-o", path+".o", path).CombinedOutput(); err != nil {
		return fmt.Sprint(string(output), err)
	}
	return ""
}

func TestPtxasAgreesWithMarks(t *testing.T) {
	eachSource(t, func(t *testing.T, _, text string) {
		if complaint := ptxasComplaint(t, withOneFault(text, -1)); complaint != "" {
			t.Fatalf("ptxas refuses a line that has no mark: %s", complaint)
		}
		for i, line := range strings.Split(text, "\n") {
			if !testing.Short() && strings.Contains(line, errorMark) && ptxasComplaint(t, withOneFault(text, i)) == "" {
				t.Errorf("ptxas takes line %d: %s", i+1, line)
			}
		}
	})
}

func TestStreamEqualsCheck(t *testing.T) {
	eachSource(t, func(t *testing.T, _, text string) {
		// A second function makes the parser reuse the memory of the first.
		text += ".func padding() { .reg .b32 a, b; .loc 9 9 9 mov.b32 a, 1; L: add.u32 b, a, a; bra L; }\n"
		file, _ := grammar.Parse("k.ptx", []byte(text))
		whole, want := Check(file.Modules[0], Options{})
		got := Stream("k.ptx", []byte(text), Options{}, func(streamed *Program) {
			for i, v := range streamed.Variables {
				if diff := cmp.Diff(whole.Variables[i].Decl, v.Decl); diff != "" {
					t.Errorf("the declaration of %s (-whole +streamed):\n%s", v.Name, diff)
				}
			}
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-whole +streamed):\n%s", diff)
		}
	})
}

func TestVisitSkipsFaultyBodies(t *testing.T) {
	var visited []string
	list := errorsOf(`.version 8.0 .target sm_80
		.func good() { ret; }
		.func typo() { mov.b32 r, 1; }
		.func declared();
		.entry last() { call good; exit; }`, Options{Visit: func(_ *Program, f *Function) {
		visited = append(visited, fmt.Sprint(f.Name, len(f.Code)))
	}})
	if diff := cmp.Diff([]string{"good1", "last2"}, visited); diff != "" || len(list) != 2 {
		t.Error(diff, list)
	}
}

func TestModules(t *testing.T) {
	const banner = "\nFatbin ptx code:\n================\narch = sm_80\ncode version = [8,0]\n\n"
	const head = ".version 8.0\n.target sm_80\n"
	for _, test := range []struct{ name, text, want string }{
		{"empty", "", "1 header"},
		{"no version", ".target sm_80\n", "1 header"},
		{"no target", ".version 8.0\n.entry k() {}", "2 header"},
		{"swapped", ".target sm_80\n.version 8.0\n", "1 header"},
		{"late", head + ".entry k() {}\n.address_size 64", "4 header"},
		{"future version", ".version 9.9\n.target sm_80\n.entry k() { bar.warp.sync 1; }", "1 header"},
		{"unknown target", ".version 8.0\n.target sm80\n.entry k() { bar.warp.sync 1; }", "2 header"},
		{"target too new", ".version 7.0\n.target sm_90\n.entry k() { fence.proxy.async; }", "2 version"},
		{"5.1 is 6.0", ".version 5.1\n.target sm_70\n.entry k() { bar.warp.sync 1; }", ""},
		{"address size", head + ".address_size 48", "3 header"},
		{"texturing modes", ".version 8.0\n.target sm_80, texmode_unified, texmode_independent", "2 header"},
		{"debug without data", ".version 8.0\n.target sm_80, debug", "2 debug"},
		{"doubles", ".version 1.4\n.target sm_10\n.entry k() { .reg .f64 d; add.f64 d, d, d; }", "3 target"},
		{"mapped doubles", ".version 1.4\n.target sm_10, map_f64_to_f32\n.entry k() { .reg .f64 d; add.f64 d, d, d; }", ""},
		{"needless mapping", ".version 8.0\n.target sm_80, map_f64_to_f32", "2 target"},
		{"a range costs nothing", head + ".entry k() { .reg .b32 r<2000000000>; mov.b32 r1999999999, r0; }", ""},
		{"independent handles", ".version 4.2\n.target sm_52, texmode_independent\n.entry k() { .reg .b64 t; .reg .v4 .f32 v; tex.1d.v4.f32.f32 v, [t, t, {v.x}]; }", "3 version"},
		{"a kernel declared early", ".version 2.3\n.target sm_20\n.extern .entry k();", "3 version"},
		{"array of .b128", head + ".global .b128 a[2];", ""},
		{"two groups of blocks", ".version 8.6\n.target sm_100a\n.entry k() { .reg .b32 a;\ntcgen05.shift.cta_group::1.down [a];\ntcgen05.shift.cta_group::2.down [a]; }", "5 modifier"},
		{"a broken declaration has no echo", head + ".entry k() {\n.reg .b32 a b;\nmov.b32 a, b;\nfrob; }", "4 syntax, 6 unknown-opcode"},
		{"a later syntax error hides nothing", head + ".entry a() { bra L; }\n.entry b() { ret }", "3 undeclared, 4 syntax"},
		{"each module of a dump stands alone", banner + head + ".global .u32 g;\n" + banner + head + ".global .u64 p = g;\n", "18 undeclared"},
	} {
		var got []string
		for _, d := range errorsOf(test.text, Options{}) {
			got = append(got, fmt.Sprint(d.Line, " ", d.Code))
		}
		if got := strings.Join(got, ", "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestErrorsAreCapped(t *testing.T) {
	list := errorsOf(".version 8.0 .target sm_80 .entry k() {\n"+strings.Repeat("frob; bra nowhere;\n", 2*MaxErrors)+"}", Options{})
	if len(list) != MaxErrors+1 || list[MaxErrors].Code != diag.Limit {
		t.Errorf("got %d errors, the last %s", len(list), list[len(list)-1])
	}
}
