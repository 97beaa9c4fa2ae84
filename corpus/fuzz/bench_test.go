package fuzz

import (
	"testing"

	"github.com/ptxtool/ptxtool/corpus/gen"
)

// BenchmarkProgram generates, evaluates and checks one program of LLVM IR, for one target.
func BenchmarkProgram(b *testing.B) {
	for n := uint64(0); b.Loop(); n++ {
		program, config := decode(randomBytes(0, n), false)
		for program.Dialect == gen.Go {
			n++
			program, config = decode(randomBytes(0, n), false)
		}
		if err := (Checker{}).Check(b.Context(), newCase(program, config)); err != nil {
			b.Fatal(err)
		}
	}
}
