package isa

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
)

// Form is one line of syntax, such as "add{.rnd}{.ftz}{.sat}.f32 d, a, b".
type Form struct {
	Opcode   string
	syntax   string // the modifiers, as the table has them
	operands string
	slots    []slot
	scope    *scope
}

// slot is the place of one modifier in a Form.
type slot struct {
	name     string
	words    []string
	optional bool
}

// appendForms adds a Form for each opcode that line stands for.
func appendForms(forms []*Form, line string, s *scope) []*Form {
	mnemonic, operands, _ := strings.Cut(line, "  ")
	end := wordEnd(mnemonic)
	form := Form{syntax: mnemonic[end:], operands: strings.TrimSpace(operands), scope: s}
	form.slots = make([]slot, 0, strings.Count(form.syntax, "."))
	for rest := form.syntax; rest != ""; {
		var place slot
		if place.optional = rest[0] == '{'; place.optional {
			place.name, rest, _ = strings.Cut(rest[1:], "}")
		} else {
			end := wordEnd(rest)
			place.name, rest = rest[:end], rest[end:]
		}
		place.words = s.expand(place.name)
		form.slots = append(form.slots, place)
	}
	for _, form.Opcode = range s.expand(mnemonic[:end]) {
		forms = append(forms, new(form))
	}
	return forms
}

// wordEnd returns where the second word of a form's mnemonic starts.
func wordEnd(text string) int {
	if end := strings.IndexAny(text[1:], ".{"); end >= 0 {
		return 1 + end
	}
	return len(text)
}

// String returns f in the notation of the manual.
func (f *Form) String() string { return strings.TrimSpace(f.Opcode + f.syntax + " " + f.operands) }

// has reports whether f has a place for a modifier.
func (f *Form) has(word string) bool {
	return slices.ContainsFunc(f.slots, func(s slot) bool { return slices.Contains(s.words, word) })
}

func (f *Form) hasAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !f.has(word) })
}

// Places returns, for each place of a modifier in f, the words that can stand there.
func (f *Form) Places() [][]string {
	places := make([][]string, len(f.slots))
	for i, s := range f.slots {
		places[i] = slices.Clone(s.words)
	}
	return places
}

// Modifiers returns every modifier that f has a place for, sorted.
func (f *Form) Modifiers() []string {
	words := slices.Concat(f.Places()...)
	slices.Sort(words)
	return slices.Compact(words)
}

// Mnemonics yields the text of each valid mnemonic of f, with its modifiers in
// the manual's order. The forms of ld and st have some hundred thousand.
func (f *Form) Mnemonics() iter.Seq[string] {
	return func(yield func(string) bool) {
		u := use{form: f, words: make([]string, len(f.slots))}
		shapes := f.shapes()
		var fill func(i int) bool
		fill = func(i int) bool {
			if i == len(f.slots) {
				return !u.validWithAny(shapes) || yield(u.text())
			}
			if u.words[i] = ""; f.slots[i].optional && !fill(i+1) {
				return false
			}
			for _, u.words[i] = range f.slots[i].words {
				if !fill(i + 1) {
					return false
				}
			}
			return true
		}
		fill(0)
	}
}

// Sample returns the text of a random mnemonic that has the syntax of f. It may
// break a rule of f, and so be a near miss: Parse tells.
func (f *Form) Sample(random *rand.Rand) string {
	u := use{form: f, words: make([]string, len(f.slots))}
	omitted := random.Float64()
	for i, s := range f.slots {
		if !s.optional || random.Float64() >= omitted {
			u.words[i] = s.words[random.IntN(len(s.words))]
		}
	}
	return u.text()
}

func (u *use) text() string { return u.form.Opcode + strings.Join(u.words, "") }

func (u *use) validWithAny(shapes []shape) bool {
	return slices.ContainsFunc(shapes, func(s shape) bool {
		u.operands = s.names
		return u.broken() == nil
	})
}

// shape is the operands of a form, with a choice of the optional ones.
type shape struct {
	text  string
	names []string
}

// shapes returns each choice of f's optional operands, the shortest first.
func (f *Form) shapes() []shape {
	texts := []string{""}
	for rest := f.operands; rest != ""; {
		var fixed, optional string
		fixed, rest, _ = strings.Cut(rest, "{")
		optional, rest, _ = strings.Cut(rest, "}")
		for i := range texts {
			if texts[i] += fixed; optional != "" {
				texts = append(texts, texts[i]+optional)
			}
		}
	}
	shapes := make([]shape, len(texts))
	for i, text := range texts {
		shapes[i] = shape{text, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []|", r) })}
	}
	return shapes
}
