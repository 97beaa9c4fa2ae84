package fuzz_test

import (
	"path/filepath"
	"testing"

	"github.com/ptxtool/ptxtool/corpus/fuzz"
	"github.com/ptxtool/ptxtool/verify/lint"
)

func corpus(t testing.TB, name string) [][]byte {
	inputs, err := fuzz.ReadCorpus(filepath.Join("testdata", name))
	if err != nil || len(inputs) == 0 {
		t.Fatalf("no inputs in %s: %v", name, err)
	}
	return inputs
}

func modules(t testing.TB) [][]byte {
	inputs := corpus(t, "ptx")
	for _, l := range lint.All() {
		inputs = append(inputs, []byte(l.Faulty))
	}
	return inputs
}

func drive(f *testing.F, target func([]byte) int, seeds [][]byte) {
	if testing.Short() {
		seeds = seeds[:min(len(seeds), 12)]
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, data []byte) { target(data) })
}

func FuzzBackend(f *testing.F)  { drive(f, fuzz.Fuzz, corpus(f, "programs")) }
func FuzzParser(f *testing.F)   { drive(f, fuzz.FuzzParser, modules(f)) }
func FuzzVerifier(f *testing.F) { drive(f, fuzz.FuzzVerifier, modules(f)) }
func FuzzIR(f *testing.F)       { drive(f, fuzz.FuzzIR, corpus(f, "ir")) }
func FuzzExecutor(f *testing.F) { drive(f, fuzz.FuzzExecutor, modules(f)) }

func TestScores(t *testing.T) {
	const kernel = ".version 8.0\n.target sm_80\n.entry k() {\n"
	for _, c := range []struct {
		target, input string
		want          int
	}{
		{"Backend", "", 1},
		{"Parser", kernel + "nonsense;\n}", 1},
		{"Parser", kernel, 0},
		{"Verifier", kernel + "ret;\n}", 1},
		{"Verifier", kernel + "nonsense;\n}", 0},
		{"IR", "define ptx_kernel void @k() {\nret void\n}", 1},
		{"IR", "define void @k() {\nret i8 0\n}", 0},
		{"Executor", kernel + "nonsense;\nL: bra L;\n}", 1},
		{"Executor", ".global .b8 huge[1000000000];", 0},
	} {
		if got := fuzz.Target(c.target)([]byte(c.input)); got != c.want {
			t.Errorf("%s scores %q as %d, want %d", c.target, c.input, got, c.want)
		}
	}
}
