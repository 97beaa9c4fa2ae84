package isa

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The table is text, in the notation that table/README.md explains. It is part
// of the program, so a fault in it panics; the tests read all of it.
//
//go:embed table/*.txt
var chapters embed.FS

// section is the text under one heading. It is parsed when one of its opcodes is first used.
type section struct {
	names []string // the opcodes, each with the modifiers that must follow it directly
	title string
	body  string

	undocumented bool

	parse  sync.Once
	shared *scope
	forms  []*Form
}

type index struct {
	sections []*section
	byOpcode map[string][]*section
	common   *scope
}

var (
	indexOnce sync.Once
	theIndex  index
)

// table reads the headings of all chapters, once.
func table() *index {
	indexOnce.Do(func() {
		theIndex.byOpcode = make(map[string][]*section, 256)
		files, _ := chapters.ReadDir("table")
		for _, file := range files {
			text, _ := chapters.ReadFile("table/" + file.Name())
			for _, part := range strings.Split(string(text), "\n[")[1:] {
				theIndex.add(part, file.Name() == "undocumented.txt")
			}
		}
	})
	return &theIndex
}

func (x *index) add(text string, undocumented bool) {
	heading, body, _ := strings.Cut(text, "\n")
	names, title, _ := strings.Cut(heading, "] ")
	if heading == "*]" {
		x.common = &scope{}
		x.common.read(body)
		return
	}
	s := &section{names: strings.Fields(names), title: title, body: strings.TrimSpace(body), undocumented: undocumented}
	x.sections = append(x.sections, s)
	for _, name := range s.names {
		opcode, _, _ := strings.Cut(name, ".")
		if !slices.Contains(x.byOpcode[opcode], s) {
			x.byOpcode[opcode] = append(x.byOpcode[opcode], s)
		}
	}
}

// Opcodes returns the first word of every instruction, sorted.
func Opcodes() []string { return slices.Sorted(maps.Keys(table().byOpcode)) }

// Forms returns the forms that the manual gives an opcode, or all instructions if opcode is "".
func Forms(opcode string) []*Form { return formsOf(opcode, false) }

// UndocumentedForms is like Forms, for those that only ptxas knows.
func UndocumentedForms(opcode string) []*Form { return formsOf(opcode, true) }

func formsOf(opcode string, undocumented bool) []*Form {
	sections := table().byOpcode[opcode]
	if opcode == "" {
		sections = table().sections
	}
	var forms []*Form
	for _, s := range sections {
		if s.undocumented != undocumented {
			continue
		}
		for _, form := range s.parsed() {
			if opcode == "" || form.Opcode == opcode {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// nameOf returns the longest name in a heading that text starts with, or "".
func nameOf(text string) (longest string) {
	opcode, _, _ := strings.Cut(text, ".")
	for _, s := range table().byOpcode[opcode] {
		for _, name := range s.names {
			if len(name) > len(longest) && startsWithWords(text, name) {
				longest = name
			}
		}
	}
	return longest
}

func startsWithWords(text, prefix string) bool {
	rest, ok := strings.CutPrefix(text, prefix)
	return ok && (rest == "" || rest[0] == '.')
}

// parsed returns the forms of s. A paragraph without forms holds for the whole section.
func (s *section) parsed() []*Form {
	s.parse.Do(func() {
		s.shared = &scope{outer: table().common}
		for paragraph := range strings.SplitSeq(s.body, "\n\n") {
			local := s.shared
			lines := strings.Split(paragraph, "\n")
			count := 0
			for count < len(lines) && isForm(lines[count]) {
				count++
			}
			if count > 0 {
				local = &scope{outer: s.shared}
			}
			for _, line := range lines[count:] {
				local.readLine(line)
			}
			for _, line := range lines[:count] {
				s.forms = append(s.forms, parseForms(line, local)...)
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
	var words []string
	for word := range strings.FieldsSeq(line[last+len(" = "):]) {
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

// covers reports whether word is among those that pattern expands to.
func (s *scope) covers(pattern, word string) bool {
	return slices.Contains(s.expand(pattern), word)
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
