package dominator_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/internal/dominator"
)

// Blocks 1 and 2 form a loop with two entries. Block 4 cannot be reached.
func ExampleFind() {
	successors := [][]int{{1, 2}, {2}, {1, 3}, {}, {3}}
	predecessors := [][]int{{}, {0, 2}, {0, 1}, {2, 4}, {}}
	marks := make([]int32, len(successors))
	nodes := dominator.Find(nil, 0,
		func(b int) *int32 { return &marks[b] },
		func(b int) []int { return successors[b] },
		func(b int) []int { return predecessors[b] })
	for _, n := range nodes[1:] {
		fmt.Println(nodes[n.Dominator].Block, "dominates", n.Block)
	}
	// Output:
	// 0 dominates 1
	// 0 dominates 2
	// 2 dominates 3
}
