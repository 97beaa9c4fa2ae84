package isa

import (
	"fmt"
	"strconv"
	"strings"
)

// parsed returns the forms of s. A paragraph without forms holds for the whole section.
func (s *section) parsed() []*Form {
	s.parse.Do(func() {
		shared := &scope{outer: &table().common}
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
				shared.read(paragraph)
				continue
			}
			local := &scope{outer: shared}
			local.read(paragraph[end:])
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
	sets  []set
	rules []rule
}

type set struct {
	name  string
	words []string
}

func (s *scope) read(text string) {
	for line := range strings.Lines(text) {
		s.readLine(line)
	}
}

func (s *scope) readLine(line string) {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return
	}
	last := strings.LastIndex(line, " = ")
	if last < 0 {
		s.rules = appendRules(s.rules, line)
		return
	}
	members := line[last+len(" = "):]
	words := make([]string, 0, 1+strings.Count(members, " "))
	for word := range strings.SplitSeq(members, " ") {
		words = append(words, s.expand(word)...)
	}
	for name := range strings.SplitSeq(line[:last], " = ") {
		s.sets = append(s.sets, set{name, words})
	}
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
	for i := range s.rules {
		visit(&s.rules[i])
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
