package isa

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// parsed returns the forms of s. A paragraph without forms holds for the rest of the section.
func (s *section) parsed() []*Form {
	s.parse.Do(func() {
		shared := table().common
		_, body, _ := strings.Cut(s.text, "\n")
		for paragraph := range strings.SplitSeq(strings.TrimSpace(body), "\n\n") {
			end := 0
			for line := range strings.Lines(paragraph) {
				if !isForm(line) {
					break
				}
				end += len(line)
			}
			if end == 0 {
				shared = newScope(shared, paragraph)
				continue
			}
			local := newScope(shared, paragraph[end:])
			for line := range strings.Lines(paragraph[:end]) {
				s.forms = appendForms(s.forms, strings.TrimSpace(line), local)
			}
		}
	})
	return s.forms
}

// isForm tells a form from a set or a rule: it has no operands, or two spaces before them.
func isForm(line string) bool {
	space := strings.IndexByte(line, ' ')
	return space < 0 || space > 0 && line[space+1] == ' '
}

// scope holds the sets and rules of a paragraph, of a section or of the whole table.
type scope struct {
	outer *scope
	text  string
	sets  []set

	// Most forms are only ever told apart by their modifiers, so rules are read late.
	parse  sync.Once
	parsed []rule
}

type set struct {
	name  string
	words []string
}

// lines yields the sets of s, or else its rules.
func (s *scope) lines(sets bool, yield func(string)) {
	for line := range strings.SplitSeq(s.text, "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && strings.Contains(line, " = ") == sets {
			yield(line)
		}
	}
}

func newScope(outer *scope, text string) *scope {
	s := &scope{outer: outer, text: text, sets: make([]set, 0, strings.Count(text, " = "))}
	s.lines(true, func(line string) {
		last := strings.LastIndex(line, " = ")
		members := line[last+len(" = "):]
		words := make([]string, 0, 1+strings.Count(members, " "))
		for word := range strings.SplitSeq(members, " ") {
			if s.set(word) == nil && !strings.ContainsAny(word, "{(") {
				words = append(words, word)
			} else {
				words = append(words, s.expand(word)...)
			}
		}
		for name := range strings.SplitSeq(line[:last], " = ") {
			s.sets = append(s.sets, set{name, words})
		}
	})
	return s
}

func (s *scope) rules() []rule {
	s.parse.Do(func() {
		count := 0
		s.lines(false, func(string) { count++ })
		s.parsed = make([]rule, 0, count+strings.Count(s.text, " goes with "))
		s.lines(false, func(line string) { s.parsed = appendRules(s.parsed, line) })
	})
	return s.parsed
}

// set returns the words of the innermost set with the given name, or nil.
func (s *scope) set(name string) []string {
	for ; s != nil; s = s.outer {
		for i := range s.sets {
			if s.sets[i].name == name {
				return s.sets[i].words
			}
		}
	}
	return nil
}

// expand returns the words that word stands for: those of a set, the two of
// ".shared{::cta}", the series ".x(2..8/2)", or else word itself.
func (s *scope) expand(word string) []string {
	if words := s.set(word); words != nil {
		return words
	}
	if stem, suffix, ok := strings.Cut(word, "{"); ok {
		return []string{stem, stem + strings.TrimSuffix(suffix, "}")}
	}
	stem, rest, ok := strings.Cut(word, "(")
	if !ok {
		return []string{word}
	}
	series, suffix, _ := strings.Cut(rest, ")")
	bounds, step, _ := strings.Cut(series, "/")
	first, last, _ := strings.Cut(bounds, "..")
	var words []string
	for n := number(first); n <= number(last); n += number(step) {
		words = append(words, stem+strconv.Itoa(n)+suffix)
	}
	return words
}

// eachRule visits the rules in force in s, the outermost first.
func (s *scope) eachRule(visit func(*rule)) {
	if s.outer != nil {
		s.outer.eachRule(visit)
	}
	rules := s.rules()
	for i := range rules {
		visit(&rules[i])
	}
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(tableFault(text))
	}
	return n
}

func tableFault(text string) string { return fmt.Sprintf("isa: the table cannot be read at %q", text) }
