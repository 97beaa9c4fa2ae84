package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

const unmatched = -1

// renaming gives, for each local of the new body, the old one that it stands for.
// It is one to one, and keeps to classes.
type renaming []int32

func newRenaming(b *body) renaming { return slices.Repeat(renaming{unmatched}, len(b.locals)) }

// isRenamed reports whether the two bodies differ in names alone.
func isRenamed(before, after *body) bool {
	if len(before.lines) != len(after.lines) {
		return false
	}
	oldOf, newOf := newRenaming(after), newRenaming(before)
	for i, line := range before.lines {
		if line.shape != after.lines[i].shape {
			return false
		}
		for j, use := range line.uses {
			a, b := use.local, after.lines[i].uses[j].local
			if oldOf[b] == unmatched && newOf[a] == unmatched && before.locals[a].class == after.locals[b].class {
				oldOf[b], newOf[a] = a, b
			} else if oldOf[b] != a {
				return false
			}
		}
	}
	return true
}

// guessRenaming lines the bodies up without regard to names, and lets each pair
// of lines vote for the locals that stand in the same places.
func guessRenaming(before, after *body, keys *interner) renaming {
	type pair struct{ before, after int32 }
	votes := map[pair]int{}
	for _, m := range alignInSteps(before.fingerprints(keys), after.fingerprints(keys)) {
		for j, use := range before.lines[m.before].uses {
			votes[pair{use.local, after.lines[m.after].uses[j].local}]++
		}
	}
	oldOf, taken := newRenaming(after), make([]bool, len(before.locals))
	for _, p := range slices.SortedFunc(maps.Keys(votes), func(p, q pair) int {
		return cmp.Or(cmp.Compare(votes[q], votes[p]), cmp.Compare(p.before, q.before), cmp.Compare(p.after, q.after))
	}) {
		if oldOf[p.after] == unmatched && !taken[p.before] {
			oldOf[p.after], taken[p.before] = p.before, true
		}
	}
	// What got no vote, such as a parameter, is best taken for its namesake.
	namesakes := map[local]int32{}
	for i, l := range before.locals {
		namesakes[l] = int32(i)
	}
	for i, l := range after.locals {
		if old, ok := namesakes[l]; ok && oldOf[i] == unmatched && !taken[old] {
			oldOf[i], taken[old] = old, true
		}
	}
	return oldOf
}

// fingerprints returns keys for the lines, the most exacting first. The last
// tells only shapes and classes apart. Each before it also tells apart the lines
// whose inputs were last written by lines that the next one tells apart.
func (b *body) fingerprints(keys *interner) [][]rune {
	const depth = 3
	levels := make([][]rune, depth+1)
	levels[depth] = b.keyed(keys, func(u use) rune { return keys.of([]byte(b.locals[u.local].class)) })
	for level := depth - 1; level >= 0; level-- {
		writer := make([]rune, len(b.locals))
		for i, line := range b.lines {
			key := []rune{levels[level+1][i]}
			for _, u := range line.uses {
				if !u.defines {
					key = append(key, writer[u.local])
				}
			}
			for _, u := range line.uses {
				if u.defines {
					writer[u.local] = levels[level+1][i]
				}
			}
			levels[level] = append(levels[level], keys.ofNumbers("", key))
		}
	}
	return levels
}

// keyed returns a key for each line: of its shape, and of what fill gives for each hole.
func (b *body) keyed(keys *interner, fill func(use) rune) []rune {
	result := make([]rune, len(b.lines))
	var numbers []rune
	for i, line := range b.lines {
		numbers = numbers[:0]
		for _, u := range line.uses {
			numbers = append(numbers, fill(u))
		}
		result[i] = keys.ofNumbers(line.shape, numbers)
	}
	return result
}

// interner numbers strings from 1, so that lines compare as integers.
type interner struct {
	numbers map[string]rune
	scratch []byte
}

func (in *interner) of(key []byte) rune {
	number, known := in.numbers[string(key)]
	if !known {
		number = rune(len(in.numbers) + 1)
		in.numbers[string(key)] = number
	}
	return number
}

func (in *interner) ofNumbers(text string, numbers []rune) rune {
	in.scratch = append(in.scratch[:0], text...)
	for _, n := range numbers {
		in.scratch = strconv.AppendInt(append(in.scratch, hole...), int64(n), 36)
	}
	return in.of(in.scratch)
}
