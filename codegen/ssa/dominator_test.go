package ssa_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// A block dominates another if, without it, the other cannot be reached.
func TestDominators(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		f := (&ssa.Module{AddressBits: 64}).NewFunc("f", ssa.Signature{})
		b := ssa.NewBuilder(f)
		for range rapid.IntRange(1, 50).Draw(t, "blocks") {
			f.NewBlock()
		}
		targets := rapid.SampledFrom(f.Blocks[1:])
		for _, b.Block = range f.Blocks {
			b.If(f.Undef(ssa.Pred), targets.Draw(t, "then"), targets.Draw(t, "otherwise"))
		}
		f.Finish()
		dom := f.Dominators()
		for _, without := range f.Blocks {
			reached := map[*ssa.Block]bool{}
			for work := f.Blocks[:1:1]; len(work) > 0; work = work[1:] {
				if block := work[0]; block != without && !reached[block] {
					reached[block], work = true, append(work, block.Succs...)
				}
			}
			for _, block := range f.Blocks {
				if dom.Dominates(without, block) == reached[block] {
					t.Fatalf("wrong on whether %s dominates %s in\n%s", without, block, f)
				}
			}
		}
	})
}
