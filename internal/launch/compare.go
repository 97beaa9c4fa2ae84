package launch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/npy"
)

// Mismatch is the code of results that differ.
const Mismatch diag.Code = "mismatch"

// Results is what a launch left behind.
type Results struct {
	From    string // such as "on the GPU", to follow a value in a message
	Outputs []Output
	Printed string
}

// Compare returns an error for each output that differs, about its first such element.
// Floats may lie ulps units in the last place apart, and all NaNs are alike.
// Printed lines may come in any order.
func Compare(file string, got, want Results, ulps uint64) (found diag.List) {
	differ := func(format string, args ...any) {
		found = append(found, diag.FileErrorf(file, Mismatch, format, args...))
	}
	for _, g := range got.Outputs {
		if !slices.ContainsFunc(want.Outputs, func(o Output) bool { return o.Name == g.Name }) {
			differ("%s is %s %s, but not %s", g.Name, g.Array.Describe(), got.From, want.From)
		}
	}
	for _, w := range want.Outputs {
		at := slices.IndexFunc(got.Outputs, func(o Output) bool { return o.Name == w.Name })
		if at < 0 || got.Outputs[at].Array.Describe() != w.Array.Describe() {
			differ("%s is %s %s, but not %s", w.Name, w.Array.Describe(), want.From, got.From)
			continue
		}
		g := got.Outputs[at].Array
		if first, count, widest := differences(g, w.Array, ulps); count > 0 {
			extent := fmt.Sprintf("%d of %d elements differ", count, g.Len())
			if g.Type.Part().IsFloat() && widest != incomparable {
				extent += fmt.Sprintf(", by up to %d ulp", widest)
			}
			differ("%s%s is %s %s and %s %s; %s", w.Name, subscript(g.Shape, first), g.Text(first), got.From, w.Array.Text(first), want.From, extent)
		}
	}
	g, w := slices.Sorted(strings.Lines(got.Printed)), slices.Sorted(strings.Lines(want.Printed))
	for len(g) > 0 && len(w) > 0 && g[0] == w[0] {
		g, w = g[1:], w[1:]
	}
	switch {
	case len(g) > 0 && (len(w) == 0 || g[0] < w[0]):
		differ("the line %q is printed %s, and not or less often %s", g[0], got.From, want.From)
	case len(w) > 0:
		differ("the line %q is printed %s, and not or less often %s", w[0], want.From, got.From)
	}
	return found
}

// incomparable is the distance between different integers, or between a NaN and a number.
const incomparable = ^uint64(0)

func differences(a, b npy.Array, ulps uint64) (first, count int, widest uint64) {
	if bytes.Equal(a.Data, b.Data) {
		return 0, 0, 0
	}
	aParts, bParts := a.Parts(), b.Parts()
	parts := a.Type.Size / aParts.Type.Size
	for i := range a.Len() {
		var apart uint64
		for part := i * parts; part < (i+1)*parts; part++ {
			apart = max(apart, distance(aParts.Type, aParts.Bits(part), bParts.Bits(part)))
		}
		if apart > min(ulps, incomparable-1) {
			if count++; count == 1 {
				first = i
			}
			widest = max(widest, apart)
		}
	}
	return first, count, widest
}

// distance counts the floats from a to b. The two zeros are neighbours.
func distance(t npy.Type, a, b uint64) uint64 {
	if a == b {
		return 0
	}
	if !t.IsFloat() {
		return incomparable
	}
	switch f := t.Format(); {
	case f.IsNaN(a) && f.IsNaN(b):
		return 0
	case f.IsNaN(a) || f.IsNaN(b):
		return incomparable
	case (a^b)&f.Sign() != 0:
		return f.Abs(a) + f.Abs(b) + 1
	}
	return max(a, b) - min(a, b)
}

// subscript returns "[1,2]" for the element at a flat index.
func subscript(shape []int, index int) string {
	at := make([]int, len(shape))
	for axis, extent := range slices.Backward(shape) {
		at[axis], index = index%extent, index/extent
	}
	return strings.ReplaceAll(fmt.Sprint(at), " ", ",")
}
