package reach

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/testenv"
)

func TestRunsAreWhatEachRootReaches(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		const n = 30
		node := rapid.Int32Range(0, n-1)
		edges := rapid.SliceOfN(rapid.SliceOfN(node, 0, 2), n, n).Draw(t, "edges")
		roots := rapid.SliceOfN(node, 60, 140).Draw(t, "roots")
		got := make([][]int32, len(roots))
		for nodes, places := range Runs(n, func(node int32) []int32 { return edges[node] }, roots) {
			for _, place := range places {
				got[place] = append(got[place], nodes...)
			}
		}
		for place, root := range roots {
			want := []int32{root}
			for i := 0; i < len(want); i++ {
				for _, next := range edges[want[i]] {
					if !slices.Contains(want, next) {
						want = append(want, next)
					}
				}
			}
			if slices.Sort(want); !slices.Equal(got[place], want) {
				t.Fatalf("from %d: got %v, want %v", root, got[place], want)
			}
		}
	})
}

func TestRootsShareTheWork(t *testing.T) {
	const n = 640 // a ring, with a root at each node
	var roots []int32
	for node := range int32(n) {
		roots = append(roots, node)
	}
	steps := 0
	for nodes := range Runs(n, func(node int32) []int32 { steps++; return []int32{(node + 1) % n} }, roots) {
		steps += len(nodes)
	}
	if steps > n*n/10 {
		t.Errorf("%d steps", steps)
	}
}

func TestLayoutIsOneVariableAfterAnother(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var l Layout
		start := rapid.Int64Range(0, 99).Draw(t, "start")
		end := start
		for range 6 {
			align, size := int64(1)<<rapid.IntRange(0, 5).Draw(t, "align"), rapid.Int64Range(1, 40).Draw(t, "size")
			l.Add(align, size)
			if end = (end+align-1)/align*align + size; l.End(start) != end {
				t.Fatalf("got %d, want %d", l.End(start), end)
			}
		}
	})
}
