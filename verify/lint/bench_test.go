package lint_test

import (
	"os"
	"testing"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// BenchmarkLinter times the lints alone, on the module that $PTX names or else on the examples.
func BenchmarkLinter(b *testing.B) {
	var texts [][]byte
	for _, l := range lint.All() {
		texts = append(texts, []byte(l.Repaired))
	}
	if path := os.Getenv("PTX"); path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		texts = [][]byte{text}
	}
	var programs []*verify.Program
	instrs := 0
	for _, text := range texts {
		p, err := verify.Parse("k.ptx", text)
		if err != nil {
			b.Fatal(err)
		}
		for _, f := range p.Functions {
			instrs += len(f.Code)
		}
		programs = append(programs, p)
	}
	linter := lint.New(lint.Options{})
	for b.Loop() {
		for _, p := range programs {
			for _, f := range p.Functions {
				if f.Defined {
					linter.Visit(p, f)
				}
			}
			_ = linter.Finish(p)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instrs), "ns/instruction")
}
