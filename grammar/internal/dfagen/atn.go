package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// atn is ANTLR's automaton for a lexer. The runtime keeps its transitions
// private, so it is read here from the serialised form, version 4.
type atn struct {
	states []atnState
	start  int
}

type atnState struct {
	isRuleStop bool
	token      int // what a rule's stop state accepts; 0 in a fragment
	edges      []edge
}

// edge consumes one of bytes, or nothing if that is nil. One that enters a
// fragment comes back to follow.
type edge struct {
	target, follow int
	bytes          *byteSet
}

type byteSet [256]bool

const noFollow = -1

// The kinds of state and transition, as ANTLR numbers them.
const (
	stateInvalid        = 0
	stateBlockStart     = 3
	statePlusBlockStart = 4
	stateStarBlockStart = 5
	stateRuleStop       = 7
	stateLoopEnd        = 12

	edgeEpsilon  = 1
	edgeRange    = 2
	edgeRule     = 3
	edgeAtom     = 5
	edgeAction   = 6
	edgeSet      = 7
	edgeNotSet   = 8
	edgeWildcard = 9
)

type numbers []int

func (n *numbers) next() int {
	first := (*n)[0]
	*n = (*n)[1:]
	return first
}

// readATN reads the automaton at the end of a lexer's .interp file.
func readATN(interp string) (*atn, error) {
	_, list, _ := strings.Cut(interp, "atn:")
	var in numbers
	if err := json.Unmarshal([]byte(list), &in); err != nil {
		return nil, err
	}
	if version := in.next(); version != 4 {
		return nil, fmt.Errorf("the automaton has version %d, want 4", version)
	}
	in = in[2:] // the kind of grammar, and its highest token type

	a := &atn{states: make([]atnState, in.next())}
	ruleOf := a.readStates(&in)
	if nonGreedy, precedence := in.next(), in.next(); nonGreedy+precedence > 0 {
		return nil, errors.New("a DFA cannot hold a non-greedy rule")
	}
	tokenOf := make([]int, in.next())
	for rule := range tokenOf {
		in.next() // its start state
		tokenOf[rule] = in.next()
	}
	for i := range a.states {
		if a.states[i].isRuleStop {
			a.states[i].token = tokenOf[ruleOf[i]]
		}
	}
	if modes := in.next(); modes != 1 {
		return nil, errors.New("a DFA cannot hold lexer modes")
	}
	a.start = in.next()
	return a, a.readEdges(&in, readSets(&in))
}

func (a *atn) readStates(in *numbers) (ruleOf []int) {
	ruleOf = make([]int, len(a.states))
	for i := range a.states {
		kind := in.next()
		if kind == stateInvalid {
			continue
		}
		ruleOf[i] = in.next()
		switch kind {
		case stateBlockStart, statePlusBlockStart, stateStarBlockStart, stateLoopEnd:
			in.next() // its partner state
		case stateRuleStop:
			a.states[i].isRuleStop = true
		}
	}
	return ruleOf
}

func readSets(in *numbers) []byteSet {
	sets := make([]byteSet, in.next())
	for i := range sets {
		intervals := in.next()
		in.next() // whether it holds the end of input
		for range intervals {
			sets[i].add(in.next(), in.next())
		}
	}
	return sets
}

func (a *atn) readEdges(in *numbers, sets []byteSet) error {
	for range in.next() {
		source, target, kind, first, second, _ := in.next(), in.next(), in.next(), in.next(), in.next(), in.next()
		e := edge{target: target, follow: noFollow, bytes: new(byteSet)}
		switch kind {
		case edgeEpsilon, edgeAction:
			e.bytes = nil
		case edgeRule:
			e = edge{target: first, follow: target}
		case edgeAtom:
			e.bytes.add(first, first)
		case edgeRange:
			e.bytes.add(first, second)
		case edgeWildcard:
			e.bytes.add(0, 255)
		case edgeSet, edgeNotSet:
			for b, member := range sets[first] {
				e.bytes[b] = member == (kind == edgeSet)
			}
		default:
			return fmt.Errorf("a DFA cannot hold a transition of kind %d", kind)
		}
		a.states[source].edges = append(a.states[source].edges, e)
	}
	return nil
}

func (s *byteSet) add(first, last int) {
	for b := first; b <= min(last, 255); b++ {
		s[b] = true
	}
}
