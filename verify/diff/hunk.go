package diff

import (
	"slices"
	"strings"
)

// context is how many equal lines are shown around a change.
const context = 2

func compareBodies(before, after *body) []Hunk {
	switch gap, oldOf, ok := oneGap(before, after); {
	case ok && gap.from == gap.to:
		return nil
	case ok:
		oldOf.addNamesakes(before, after)
		after.adoptNames(before, oldOf)
		return hunks(before, after, []window{gap})
	}
	keys := &interner{numbers: map[string]rune{}}
	oldOf := guessRenaming(before, after, keys)
	oldKeys := before.keyed(keys, func(u use) rune { return u.local })
	newKeys := after.keyed(keys, func(u use) rune {
		if oldOf[u.local] == unmatched {
			return unmatched - u.local
		}
		return oldOf[u.local]
	})
	after.adoptNames(before, oldOf)
	whole := window{to: match{len(oldKeys), len(newKeys)}}
	gaps := whole.gaps(alignInSteps([][]rune{oldKeys}, [][]rune{newKeys}))
	return hunks(before, after, slices.DeleteFunc(gaps, func(w window) bool { return w.from == w.to }))
}

// adoptNames gives the locals their old names. One with no counterpart gets a
// prime if its own name is taken.
func (b *body) adoptNames(before *body, oldOf renaming) {
	taken := map[string]bool{}
	for _, l := range before.locals {
		taken[l.name] = true
	}
	for i, old := range oldOf {
		if l := &b.locals[i]; old != unmatched {
			l.name = before.locals[old].name
		} else if taken[l.name] {
			l.name += "'"
		}
	}
}

func hunks(before, after *body, changes []window) (result []Hunk) {
	shown := 0 // the old lines before this are dealt with
	for i, change := range changes {
		if i == 0 || change.from.before-shown > context {
			lead := min(context, change.from.before-shown)
			shown = change.from.before - lead
			result = append(result, Hunk{OldLine: before.sourceLine(shown), NewLine: after.sourceLine(change.from.after - lead)})
		}
		trail := min(change.to.before+context, len(before.lines))
		if i+1 < len(changes) {
			trail = min(trail, changes[i+1].from.before)
		}
		h := &result[len(result)-1]
		h.Lines = append(h.Lines, slices.Concat(
			before.print(" ", shown, change.from.before), before.print("-", change.from.before, change.to.before),
			after.print("+", change.from.after, change.to.after), before.print(" ", change.to.before, trail))...)
		shown = trail
	}
	return result
}

func (b *body) sourceLine(index int) int {
	span := b.function.Syntax.Span
	if index < len(b.lines) {
		span = b.lines[index].span
	}
	return b.Syntax.Source.Locate(span).Line
}

func (b *body) print(mark string, from, to int) (texts []string) {
	for _, line := range b.lines[from:to] {
		var text strings.Builder
		if text.WriteString(mark); !strings.HasSuffix(line.shape, ":") {
			text.WriteString("    ")
		}
		for i, piece := range strings.Split(line.shape, hole) {
			if i > 0 {
				text.WriteString(b.locals[line.uses[i-1].local].name)
			}
			text.WriteString(piece)
		}
		texts = append(texts, text.String())
	}
	return texts
}
