package diff

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// match pairs a line of the old body with one of the new.
type match struct{ before, after int }

// window is the lines from one pair up to, and without, another.
type window struct{ from, to match }

func (w window) isOneSided() bool { return w.from.before == w.to.before || w.from.after == w.to.after }

// gaps returns the parts of w around matches, one more than there are of those.
func (w window) gaps(matches []match) (gaps []window) {
	for _, m := range matches {
		gaps, w.from = append(gaps, window{w.from, m}), match{m.before + 1, m.after + 1}
	}
	return append(gaps, w)
}

// alignInSteps matches lines by their first keys, what is left between by their
// second, and so on. Until the last, only a key that is unique in its gap counts.
func alignInSteps(before, after [][]rune) []match {
	whole := window{to: match{len(before[0]), len(after[0])}}
	var matches []match
	refine := func(level int, find func(a, b []rune, w window) []match) {
		var refined []match
		for i, gap := range whole.gaps(matches) {
			if !gap.isOneSided() {
				refined = append(refined, find(before[level], after[level], gap)...)
			}
			refined = append(refined, matches[i:min(i+1, len(matches))]...)
		}
		matches = refined
	}
	for level := range before {
		refine(level, anchors)
	}
	refine(len(before)-1, commonSubsequence)
	return matches
}

// anchors matches the most keys that occur once on each side, in order, as patience diff does.
func anchors(before, after []rune, w window) []match {
	type tally struct{ before, after, place int }
	tallies := map[rune]tally{}
	for _, key := range before[w.from.before:w.to.before] {
		tallies[key] = tally{before: tallies[key].before + 1}
	}
	for j := w.from.after; j < w.to.after; j++ {
		t := tallies[after[j]]
		tallies[after[j]] = tally{t.before, t.after + 1, j}
	}
	type chain struct {
		match
		previous *chain
	}
	var ends []*chain // of the best rising chain of each length
	for i := w.from.before; i < w.to.before; i++ {
		if t := tallies[before[i]]; t.before == 1 && t.after == 1 {
			c := &chain{match: match{i, t.place}}
			length := sort.Search(len(ends), func(n int) bool { return ends[n].after > c.after })
			if length > 0 {
				c.previous = ends[length-1]
			}
			if length == len(ends) {
				ends = append(ends, nil)
			}
			ends[length] = c
		}
	}
	var matches []match
	if len(ends) > 0 {
		for c := ends[len(ends)-1]; c != nil; c = c.previous {
			matches = append(matches, c.match)
		}
	}
	slices.Reverse(matches)
	return matches
}

// commonSubsequence matches equal keys. The library bounds its search and leaves
// the middle of a long window unmatched, so this asks again for what is left.
func commonSubsequence(before, after []rune, w window) (matches []match) {
	next := w.from
	matchUpTo := func(end int) {
		for ; next.before < end; next = (match{next.before + 1, next.after + 1}) {
			matches = append(matches, next)
		}
	}
	for _, d := range lcs.DiffRunes(before[w.from.before:w.to.before], after[w.from.after:w.to.after]) {
		matchUpTo(w.from.before + d.Start)
		rest := window{next, match{w.from.before + d.End, w.from.after + d.ReplEnd}}
		if rest != w && !rest.isOneSided() {
			matches = append(matches, commonSubsequence(before, after, rest)...)
		}
		next = rest.to
	}
	matchUpTo(w.to.before)
	return matches
}
