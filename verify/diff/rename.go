package diff

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
)

const unmatched = -1

// renaming gives, for each local of the new body, the old one that it stands for.
// It is one to one, and keeps to classes.
type renaming []int32

func newRenaming(b *body) renaming { return slices.Repeat(renaming{unmatched}, len(b.locals)) }

// pairing is a renaming that grows as lines are found equal.
type pairing struct {
	before, after *body
	oldOf, newOf  renaming
}

func newPairing(before, after *body) pairing {
	return pairing{before, after, newRenaming(after), newRenaming(before)}
}

// equate reports whether two lines can be the same, and makes them so.
func (p pairing) equate(m match) bool {
	before, after := &p.before.lines[m.before], &p.after.lines[m.after]
	if before.shape != after.shape {
		return false
	}
	for i, use := range before.uses {
		a, b := use.local, after.uses[i].local
		if p.oldOf[b] == unmatched && p.newOf[a] == unmatched && p.before.locals[a].class == p.after.locals[b].class {
			p.oldOf[b], p.newOf[a] = a, b
		} else if p.oldOf[b] != a {
			return false
		}
	}
	return true
}

// run equates up to limit pairs of lines, going by step, and returns how many were the same.
func (p pairing) run(from match, step, limit int) (n int) {
	for n < limit && p.equate(match{from.before + n*step, from.after + n*step}) {
		n++
	}
	return n
}

// oneGap finds whether the bodies are the same but for names and one stretch of
// lines that only the longer has. The gap is empty if they differ in names alone.
func oneGap(before, after *body) (gap window, oldOf renaming, ok bool) {
	const tries = 32 // only a run of like lines leaves a choice of places
	end := match{len(before.lines), len(after.lines)}
	common := min(end.before, end.after)
	last := newPairing(before, after).run(match{}, 1, common)
	if end.before == end.after {
		return window{}, nil, last == common
	}
	first := common - newPairing(before, after).run(match{end.before - 1, end.after - 1}, -1, common)
	for at := last; at >= max(first, last-tries); at-- {
		gap = window{match{at, at}, match{at + end.before - common, at + end.after - common}}
		if p := newPairing(before, after); p.run(match{}, 1, at)+p.run(gap.to, 1, common-at) == common {
			return gap, p.oldOf, true
		}
	}
	return window{}, nil, false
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
	oldOf.addNamesakes(before, after)
	oldOf.followValues(before, after, keys)
	return oldOf
}

// addNamesakes takes what has no counterpart yet, such as an unused parameter, for its namesake.
func (oldOf renaming) addNamesakes(before, after *body) {
	newOf := oldOf.inverse(before)
	namesakes := map[local]int32{}
	for i, l := range before.locals {
		if l.class != "" {
			namesakes[l] = int32(i)
		}
	}
	for i, l := range after.locals {
		if old, ok := namesakes[l]; ok && oldOf[i] == unmatched && newOf[old] == unmatched {
			oldOf[i], newOf[old] = old, int32(i)
		}
	}
}

func (oldOf renaming) inverse(before *body) renaming {
	newOf := newRenaming(before)
	for b, a := range oldOf {
		if a != unmatched {
			newOf[a] = int32(b)
		}
	}
	return newOf
}

// followValues mends the guesses that a run of like lines has shifted. A register
// that is written once stands for the only old one computed alike from the same inputs.
func (oldOf renaming) followValues(before, after *body, keys *interner) {
	oldWriters, newWriters, newOf := before.onlyWriters(), after.onlyWriters(), oldOf.inverse(before)
	var numbers []rune
	value := func(l *line, oldName func(int32) int32) rune {
		numbers = numbers[:0]
		for _, u := range l.uses {
			if !u.defines {
				numbers = append(numbers, oldName(u.local))
			}
		}
		return keys.ofNumbers(l.shape, numbers)
	}
	newValue := func(l *line) rune { return value(l, func(b int32) int32 { return oldOf[b] }) }
	holders := map[rune]int32{}
	for a, writer := range oldWriters {
		if writer != nil {
			key := value(writer, func(a int32) int32 { return a })
			if _, twice := holders[key]; twice {
				a = unmatched
			}
			holders[key] = int32(a)
		}
	}
	for b, writer := range newWriters { // registers are in order of first use
		if writer == nil {
			continue
		}
		key := newValue(writer)
		a, known := holders[key]
		if !known || a == unmatched || before.locals[a].class != after.locals[b].class {
			continue
		}
		if rival := newOf[a]; rival != unmatched {
			if newWriters[rival] == nil || newValue(newWriters[rival]) == key {
				continue
			}
			oldOf[rival] = unmatched
		}
		if oldOf[b] != unmatched {
			newOf[oldOf[b]] = unmatched
		}
		oldOf[b], newOf[a] = a, int32(b)
	}
}

// onlyWriters returns, for each register that just one line writes, that line.
func (b *body) onlyWriters() []*line {
	writers, written := make([]*line, len(b.function.Registers)), make([]bool, len(b.function.Registers))
	for i := range b.lines {
		for _, u := range b.lines[i].uses {
			if u.defines && int(u.local) < len(writers) {
				if writers[u.local] = &b.lines[i]; written[u.local] {
					writers[u.local] = nil
				}
				written[u.local] = true
			}
		}
	}
	return writers
}

// fingerprints returns keys for the lines, the most exacting first. The last
// tells only shapes and classes apart. Each before it also tells apart the lines
// whose inputs were last written by lines that the next one tells apart.
func (b *body) fingerprints(keys *interner) [][]rune {
	const depth = 3
	levels := make([][]rune, depth+1)
	levels[depth] = b.keyed(keys, func(u use) rune { return keys.of([]byte(b.locals[u.local].class)) })
	var key []rune
	for level := depth - 1; level >= 0; level-- {
		writer := make([]rune, len(b.locals))
		for i, line := range b.lines {
			key = append(key[:0], levels[level+1][i])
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
		in.scratch = binary.LittleEndian.AppendUint32(append(in.scratch, hole...), uint32(n))
	}
	return in.of(in.scratch)
}
