package opt

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// graph builds a function in which block i switches among the blocks succs[i], or returns if it has none.
func graph(succs [][]int, kernel bool) *ssa.Func {
	f := (&ssa.Module{AddressBits: 64}).NewFunc("f", ssa.Signature{Params: []ssa.Param{ssa.ScalarParam(ssa.I32)}})
	f.Kernel = kernel
	b := ssa.NewBuilder(f)
	blocks := []*ssa.Block{b.Block}
	for range succs[1:] {
		blocks = append(blocks, f.NewBlock())
	}
	for i, next := range succs {
		var values []int64
		var targets []*ssa.Block
		for n, succ := range next {
			values, targets = append(values, int64(n)), append(targets, blocks[succ])
		}
		if b.Block = blocks[i]; next == nil {
			b.Return()
		} else {
			b.Switch(b.Args[0], targets[0], values[1:], targets[1:])
		}
	}
	f.Finish()
	return f
}

// unify runs the pass, and fails if that leaves f malformed, or a device function irreducible.
func unify(t *testing.T, succs [][]int, kernel bool) (f *ssa.Func, changed bool) {
	t.Helper()
	f = graph(succs, kernel)
	changed = UnifyEntries(f)
	if err := f.Check(); err != nil {
		t.Fatalf("%v: %v", succs, err)
	}
	if _, irreducible := findIrreducible(f); irreducible && !kernel {
		t.Fatalf("%v is still irreducible:\n%s", succs, f)
	}
	return f, changed
}

func TestWhichCyclesGetHeaders(t *testing.T) {
	for _, test := range []struct {
		name                 string
		succs                [][]int
		inKernel, inFunction bool
	}{
		{"natural loops", [][]int{{1}, {2}, {2, 3}, {1, 4}, nil}, false, false},
		{"two entries", [][]int{{1, 2}, {2}, {1, 3}, nil}, false, true},
		{"Duff's device", [][]int{{1, 2, 3}, {2}, {3}, {1, 4}, nil}, false, true},
		{"after a loop", [][]int{{1}, {1, 2, 3}, {3}, {2, 4}, nil}, false, true},
		{"around a loop", [][]int{{1, 2}, {1, 2}, {1, 3}, nil}, false, true},
		{"inside a loop", [][]int{{1}, {2, 3}, {3}, {2, 4}, {1, 5}, nil}, true, true},
		{"inside one of its own kind", [][]int{{1, 4}, {2, 3}, {3}, {2, 4}, {1, 5}, nil}, true, true},
		{"two that share a block", [][]int{{1, 2, 3}, {2, 3}, {1, 3}, {1, 2, 4}, nil}, true, true},
	} {
		for kernel, want := range map[bool]bool{true: test.inKernel, false: test.inFunction} {
			if _, got := unify(t, test.succs, kernel); got != want {
				t.Errorf("%s, in a kernel %t: changed is %t", test.name, kernel, got)
			}
		}
	}
}

func TestRandomCycles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		succs := make([][]int, 2+random.IntN(12))
		for i := range succs {
			for range random.IntN(4) {
				succs[i] = append(succs[i], 1+random.IntN(len(succs)-1))
			}
		}
		if f, _ := unify(t, succs, true); UnifyEntries(f) {
			t.Fatalf("%v changes a second time", succs)
		}
		unify(t, succs, false)
	}
}

func TestManyEntries(t *testing.T) {
	const entries = 5000
	succs := make([][]int, 1+entries)
	for i := 1; i <= entries; i++ {
		succs[0], succs[i] = append(succs[0], i), slices.Compact([]int{max(i-1, 1), min(i+1, entries)})
	}
	if f, _ := unify(t, succs, false); f.NumValues() > 5*entries {
		t.Errorf("%d entries take %d values", entries, f.NumValues())
	}
}
