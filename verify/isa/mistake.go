package isa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

// Mistake says why a Mnemonic is no instruction.
type Mistake struct {
	UnknownOpcode bool
	Word          string // the modifier at fault, if it is one
	Message       string
	Remedy        string // or ""
}

// maxModifiers is twice what any form has. Past it no help is sought.
const maxModifiers = 32

// Mistake returns what is wrong with m, or nil if it has Variants.
func (m *Mnemonic) Mistake() *Mistake {
	if len(m.Variants()) > 0 {
		return nil
	}
	forms := Forms(m.Opcode)
	if len(forms) == 0 || m.Opcode == "" {
		return &Mistake{UnknownOpcode: true, Message: "unknown instruction " + wording.Brief(m.Opcode), Remedy: wording.DidYouMean(m.Opcode, Opcodes())}
	}
	if len(m.Modifiers) > maxModifiers {
		return &Mistake{Message: fmt.Sprintf("%s has %d modifiers, far more than any instruction takes", m.Opcode, len(m.Modifiers))}
	}
	words, name := withoutRepeats(m.Modifiers), nameOf(m.Text)
	nearest := nearestPlacements(forms, words, name)
	p := &nearest[0]
	subject := cmp.Or(name, m.Opcode)
	switch {
	case len(p.strays) > 0:
		return m.strayMistake(nearest, forms, subject)
	case len(p.gaps()) > 0:
		return gapMistake(nearest, m.Text)
	case nameOf(p.text()) != name:
		return &Mistake{Message: fmt.Sprintf("the words of %s must come first, in this order", nameOf(p.text())), Remedy: "write " + p.text()}
	}
	// A modifier may have led to a form whose rules say nothing to the writer.
	mistake := p.ruleMistake(subject)
	if groupOf(mistake.Word) != typeGroup {
		return mistake
	}
	for _, word := range words {
		if needless := m.needless(word); needless != nil {
			return needless
		}
	}
	for _, form := range forms {
		if p := form.place(words); p.example() != "" {
			return gapMistake([]placement{p}, m.Text)
		}
	}
	return mistake
}

// example returns the instruction that p is with its one gap filled, or "" if that is none.
func (p placement) example() string {
	gaps := p.gaps()
	if len(gaps) != 1 || len(p.strays) > 0 {
		return ""
	}
	filled := p.form.place(append(dottedWords(strings.Join(p.words, "")), gaps[0].words[0]))
	if len(split(filled.text()).Variants()) == 0 {
		return ""
	}
	return filled.text()
}

// edited returns m with another word, or "", in the place of word. It returns "" if that is no instruction.
func (m *Mnemonic) edited(word, other string) string {
	words := slices.Clone(m.Modifiers)
	words[slices.Index(words, word)] = other
	if next := split(m.Opcode + strings.Join(words, "")); len(next.Variants()) > 0 && !next.Undocumented() {
		return next.Text
	}
	return ""
}

// needless returns the mistake of a word without which m would be right, or else nil.
func (m *Mnemonic) needless(word string) *Mistake {
	rest := m.edited(word, "")
	if rest == "" || groupOf(word) != unordered {
		return nil
	}
	return &Mistake{Word: word, Message: fmt.Sprintf("%s does not take %s", rest, word), Remedy: "leave it out"}
}

// substitutes returns the words that would make m right in the place of word.
// For a type they are those of its width, if there are any.
func (m *Mnemonic) substitutes(word string, known []string) []string {
	words := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		return groupOf(other) != groupOf(word) || m.edited(word, other) == ""
	})
	t, isType := ParseType(word)
	if !isType {
		return words
	}
	sortTypes(words)
	alike := slices.DeleteFunc(slices.Clone(words), func(other string) bool {
		u, _ := ParseType(other)
		return u.Bits() != t.Bits() || u.IsPacked() != t.IsPacked()
	})
	if len(alike) > 0 {
		return alike
	}
	return words
}

// sortTypes puts the everyday types first, and leaves other words as they are.
func sortTypes(words []string) {
	slices.SortStableFunc(words, func(a, b string) int {
		s, _ := ParseType(a)
		t, _ := ParseType(b)
		return cmp.Compare(s, t)
	})
}

// nearestPlacements returns the placements that need the fewest changes.
func nearestPlacements(forms []*Form, words []string, name string) (nearest []placement) {
	least := 0
	for _, form := range forms {
		p := form.place(words)
		// A type is the last thing that a writer gets wrong, and a swap is one change.
		cost := 8*max(len(p.strays), len(p.gaps())) + 2*len(p.strays)
		for _, word := range p.strays {
			if groupOf(word) == typeGroup {
				cost += 3
			}
		}
		if nameOf(p.text()) != name {
			cost++
		}
		if nearest == nil || cost < least {
			nearest, least = nil, cost
		}
		if cost == least {
			nearest = append(nearest, p)
		}
	}
	return nearest
}

func (m *Mnemonic) strayMistake(nearest []placement, forms []*Form, subject string) *Mistake {
	p := &nearest[0]
	word := p.strays[0]
	mistake := &Mistake{Word: word}
	var known []string
	for _, form := range forms {
		for _, s := range form.slots {
			known = append(known, slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return slices.Contains(known, word) })...)
		}
	}
	gaps := p.gaps()
	rival := slices.IndexFunc(p.form.slots, func(s slot) bool { return slices.Contains(s.words, word) })
	switch {
	case !slices.Contains(known, word):
		mistake.Message = fmt.Sprintf("%s does not take %s", subject, wording.Brief(word))
		if groupOf(word) == unordered {
			mistake.Remedy = wording.DidYouMean(word, known)
		}
	case rival >= 0 && len(gaps) == 0 && p.words[rival] == word:
		mistake.Message = fmt.Sprintf("%s has %s once too often", subject, word)
		return mistake
	case rival >= 0 && len(gaps) == 0 && p.words[rival] != "":
		mistake.Message = fmt.Sprintf("%s takes only one of %s and %s", subject, p.words[rival], word)
		return mistake
	default:
		if needless := m.needless(word); needless != nil {
			return needless
		}
		mistake.Message = fmt.Sprintf("%s does not go with the other modifiers of this %s", word, subject)
		if len(p.strays) == 1 && groupOf(word) == unordered && len(m.Types) == len(m.Modifiers)-1 {
			mistake.Message = fmt.Sprintf("%s does not take %s", p.text(), word)
		}
	}
	if mistake.Remedy == "" && (len(gaps) > 0 || groupOf(word) != unordered) {
		if words := m.substitutes(word, known); len(words) > 0 {
			mistake.Remedy = "in its place, use " + wording.Either(words)
		}
	}
	if mistake.Remedy == "" {
		mistake.Remedy = p.form.hint()
	}
	return mistake
}

func (f *Form) hint() string {
	return fmt.Sprintf(`the nearest form is %s; "ptxtool explain %s" prints them all`, f, f.Opcode)
}

func gapMistake(nearest []placement, text string) *Mistake {
	words := fillers(nearest)
	mistake := &Mistake{Message: fmt.Sprintf("%s lacks %s", text, wording.Either(words)), Remedy: nearest[0].form.hint()}
	if groupOf(words[0]) == typeGroup {
		sortTypes(words)
		mistake.Message = fmt.Sprintf("%s lacks a type: %s", text, wording.Either(words))
	}
	for _, p := range nearest {
		if example := p.example(); example != "" {
			mistake.Remedy = "add one, as in " + example
			break
		}
	}
	return mistake
}

// fillers returns the modifiers that would fill the first gap of any of the placements.
func fillers(nearest []placement) (words []string) {
	for _, p := range nearest {
		if gaps := p.gaps(); len(gaps) > 0 && slices.Equal(p.strays, nearest[0].strays) {
			for _, word := range gaps[0].words {
				if !slices.Contains(words, word) {
					words = append(words, word)
				}
			}
		}
	}
	return words
}

// ruleMistake explains the rule that u breaks whichever operands it has.
func (u *use) ruleMistake(subject string) *Mistake {
	var r *rule
	for _, shape := range u.form.shapes() {
		u.operands = shape.names
		if r = u.broken(); !r.when.namesOperand() && !r.then.namesOperand() {
			break
		}
	}
	mistake := &Mistake{Message: u.explain(r, subject)}
	if len(r.when) > 0 {
		mistake.Word = u.witness(&r.when[0])
	}
	return mistake
}

func (c condition) namesOperand() bool {
	return slices.ContainsFunc(c, func(t term) bool { return t.alternatives[0][0] != '.' })
}

// explain says how u breaks r.
func (u *use) explain(r *rule, subject string) string {
	if len(r.when) > 0 {
		subject = "in " + subject + ", " + u.feature(r.when)
	}
	if r.verb == excludes {
		return subject + " cannot be used with " + u.feature(r.then)
	}
	var wanted []string
	for i := range r.then {
		wanted = append(wanted, u.choices(&r.then[i]))
	}
	return subject + " needs " + strings.Join(wanted, " with ")
}

// WhyNot explains why m does not take count operands, where other modifiers
// would let it. Otherwise it returns "".
func (m *Mnemonic) WhyNot(count int) string {
	for _, variant := range m.Variants() {
		p := variant.Form.place(withoutRepeats(m.Modifiers))
		for _, shape := range slices.Backward(variant.Form.shapes()) {
			p.operands = shape.names
			if r := p.broken(); r != nil && len(parseOperands(shape.text, m)) == count {
				return p.explain(r, nameOf(m.Text))
			}
		}
	}
	return ""
}

// Successors returns the mnemonics that version v has on t, and that are m with
// one modifier more: what replaces an m that was removed.
func (m *Mnemonic) Successors(v Version, t Target) (successors []*Mnemonic) {
	for _, form := range Forms(m.Opcode) {
		for _, word := range form.Modifiers() {
			if word == ".ftz" || word == ".sat" || m.Has(word) {
				continue
			}
			p := form.place(append(slices.Clone(m.Modifiers), word))
			if !p.complete() {
				continue
			}
			next := Parse(p.text())
			if slices.ContainsFunc(next.Variants(), func(variant Variant) bool { return variant.Requirement.Allows(v, t) }) {
				successors = append(successors, next)
			}
		}
	}
	return successors
}
