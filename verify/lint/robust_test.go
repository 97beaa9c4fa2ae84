package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// statements lists the instructions of the cases that are valid by themselves.
func statements(t *testing.T) (list []string) {
	forEachCase(t, func(_ *testing.T, text string) {
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "//")
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, ".") && !strings.Contains(line, ": ") {
				list = append(list, line)
			}
		}
	})
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(line string) bool {
		_, err := verify.Parse("k.ptx", []byte(module(line)))
		return err != nil
	})
}

// Random statements in a random graph, with dead code and cycles of every shape.
func TestAnyCodeGivesTheSameWarningsTwice(t *testing.T) {
	pool, used := statements(t), lint.New(lint.Options{})
	testenv.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 40).Draw(t, "length")
		pick := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "") }
		var body strings.Builder
		for i := range n {
			fmt.Fprintf(&body, "X%d: ", i)
			if pick(4) == 0 {
				fmt.Fprintf(&body, "%sbra X%d;\n", []string{"", "@%p1 ", "@!%p2 "}[pick(3)], pick(n+1))
			} else {
				fmt.Fprintln(&body, pool[pick(len(pool))])
			}
		}
		p, err := verify.Parse("k.ptx", []byte(module(fmt.Sprintf("%sX%d:", &body, n))))
		if err != nil {
			t.Fatal(err)
		}
		used.Visit(p, p.Function("k"))
		if first, again := lint.Check(p, lint.Options{}), used.Finish(p); fmt.Sprint(codes(first)) != fmt.Sprint(codes(again)) {
			t.Fatalf("a new linter finds %v, and a used one %v", codes(first), codes(again))
		}
	})
}
