package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// dfa is a deterministic automaton over bytes. State 0 is dead, and state 1 starts.
type dfa struct {
	next   [][256]int
	accept []int // the token that ends in each state, or 0
}

// thread is a place in the ATN, with the states to which open fragments return, a rune each.
type thread struct {
	state   int
	returns string
}

// determinize is the subset construction.
func (a *atn) determinize() *dfa {
	var subsets [][]thread
	numberOf := map[string]int{}
	number := func(seeds []thread) int {
		subset := a.closure(seeds)
		key := fmt.Sprint(subset)
		if _, known := numberOf[key]; !known {
			numberOf[key] = len(subsets)
			subsets = append(subsets, subset)
		}
		return numberOf[key]
	}
	number(nil)
	number([]thread{{state: a.start}})

	d := &dfa{}
	for i := 0; i < len(subsets); i++ {
		var row [256]int
		for b := range row {
			row[b] = number(a.step(subsets[i], b))
		}
		d.next = append(d.next, row)
		d.accept = append(d.accept, a.accepted(subsets[i]))
	}
	return d
}

// closure returns, in a fixed order, all threads that pending reach without consuming a byte.
func (a *atn) closure(pending []thread) []thread {
	seen := map[thread]bool{}
	for len(pending) > 0 {
		t := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[t] {
			continue
		}
		seen[t] = true
		if returns := []rune(t.returns); a.states[t.state].isRuleStop && len(returns) > 0 {
			pending = append(pending, thread{int(returns[0]), string(returns[1:])})
		}
		for _, e := range a.states[t.state].edges {
			if e.follow != noFollow {
				pending = append(pending, thread{e.target, string(rune(e.follow)) + t.returns})
			} else if e.bytes == nil {
				pending = append(pending, thread{e.target, t.returns})
			}
		}
	}
	return slices.SortedFunc(maps.Keys(seen), func(x, y thread) int {
		return cmp.Or(cmp.Compare(x.state, y.state), cmp.Compare(x.returns, y.returns))
	})
}

func (a *atn) step(subset []thread, b int) (moved []thread) {
	for _, t := range subset {
		for _, e := range a.states[t.state].edges {
			if e.bytes != nil && e.bytes[b] {
				moved = append(moved, thread{e.target, t.returns})
			}
		}
	}
	return moved
}

// accepted returns the token that ends in subset. Of several, the first in the grammar wins.
func (a *atn) accepted(subset []thread) (token int) {
	for _, t := range subset {
		if ended := a.states[t.state].token; ended != 0 && t.returns == "" && (token == 0 || ended < token) {
			token = ended
		}
	}
	return token
}

// minimize merges the states that no input tells apart, by Moore's refinement.
// Groups are numbered in order of their first state, so 0 and 1 keep their meaning.
func (d *dfa) minimize() *dfa {
	type behaviour struct {
		accept int
		next   [256]int
	}
	groupOf := make([]int, len(d.next))
	for previous := 0; ; {
		merged, refined, groups := &dfa{}, make([]int, len(d.next)), map[behaviour]int{}
		for state, row := range d.next {
			for b, target := range row {
				row[b] = groupOf[target]
			}
			key := behaviour{d.accept[state], row}
			if _, known := groups[key]; !known {
				groups[key] = len(merged.next)
				merged.next, merged.accept = append(merged.next, row), append(merged.accept, key.accept)
			}
			refined[state] = groups[key]
		}
		if len(groups) == previous {
			return merged
		}
		previous, groupOf = len(groups), refined
	}
}

// byteClasses groups the bytes that every state treats alike, and returns one byte of each class.
func (d *dfa) byteClasses() (classOf [256]int, examples []int) {
	for b := range classOf {
		classOf[b] = slices.IndexFunc(examples, func(example int) bool {
			return !slices.ContainsFunc(d.next, func(row [256]int) bool { return row[b] != row[example] })
		})
		if classOf[b] < 0 {
			classOf[b], examples = len(examples), append(examples, b)
		}
	}
	return classOf, examples
}
