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
	if len(forms) == 0 {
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
		return strayMistake(nearest, forms, subject)
	case len(p.gaps()) > 0:
		return gapMistake(nearest, m.Text)
	case nameOf(p.text()) != name:
		return &Mistake{Message: fmt.Sprintf("the words of %s must come first, in this order", nameOf(p.text())), Remedy: "write " + p.text()}
	}
	return p.ruleMistake(subject)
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

func strayMistake(nearest []placement, forms []*Form, subject string) *Mistake {
	p := &nearest[0]
	word := p.strays[0]
	mistake := &Mistake{Word: word}
	var known []string
	for _, form := range forms {
		known = append(known, form.Modifiers()...)
	}
	gaps := p.gaps()
	rival := slices.IndexFunc(p.form.slots, func(s slot) bool { return slices.Contains(s.words, word) })
	switch {
	case !slices.Contains(known, word):
		mistake.Message = fmt.Sprintf("%s does not take %s", subject, wording.Brief(word))
		if groupOf(word) != typeGroup {
			mistake.Remedy = wording.DidYouMean(word, known)
		}
	case rival >= 0 && len(gaps) == 0 && p.words[rival] == word:
		mistake.Message = fmt.Sprintf("%s has %s once too often", subject, word)
	case rival >= 0 && len(gaps) == 0 && p.words[rival] != "":
		mistake.Message = fmt.Sprintf("%s takes only one of %s and %s", subject, p.words[rival], word)
	default:
		mistake.Message = fmt.Sprintf("%s does not go with the other modifiers of this %s", word, subject)
	}
	if mistake.Remedy == "" && len(gaps) > 0 {
		mistake.Remedy = "in its place, use " + wording.Either(fillers(nearest))
	}
	if mistake.Remedy == "" {
		mistake.Remedy = "the nearest form is " + p.form.String()
	}
	return mistake
}

func gapMistake(nearest []placement, text string) *Mistake {
	return &Mistake{
		Message: fmt.Sprintf("%s lacks %s", text, wording.Either(fillers(nearest))),
		Remedy:  "the nearest form is " + nearest[0].form.String(),
	}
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
