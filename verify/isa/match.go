package isa

import (
	"slices"
	"strings"
)

// Variant is one way to use a Mnemonic: a list of operands, and where it exists.
type Variant struct {
	Form        *Form
	Syntax      string // the operands as the manual names them: "d, [a], b"
	Operands    []Operand
	Requirement Requirement
}

// match returns the variants that m has among the forms of sections.
func match(m *Mnemonic, sections []*section, undocumented bool) (variants []Variant) {
	name := nameAmong(sections, m.Text)
	if name == "" {
		return nil
	}
	words := withoutRepeats(m.Modifiers)
	for _, form := range formsOf(sections, m.Opcode, undocumented) {
		if !form.hasAll(words) {
			continue // sooner than place would tell
		}
		p := form.place(words)
		if !p.complete() || nameAmong(sections, p.text()) != name {
			continue
		}
		for _, shape := range form.shapes() {
			if p.operands = shape.names; p.broken() == nil {
				variants = append(variants, p.variant(shape, m))
			}
		}
	}
	return variants
}

// repeatable lists the modifiers that ptxas lets an instruction have twice.
const repeatable = ".sat.cc.uni.sync.NaN.relu.shiftamt.approx.satfinite."

func withoutRepeats(modifiers []string) []string {
	words := make([]string, 0, len(modifiers))
	for _, word := range modifiers {
		if !strings.Contains(repeatable, word+".") || !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// placement is the outcome of fitting modifiers into the slots of a form.
type placement struct {
	use
	strays []string // those that found no slot
}

// The order of modifiers is free, but for the order within each of these groups.
const (
	unordered = iota
	typeGroup
	spaceGroup
	layoutGroup
	operationGroup
	formatGroup
	groupCount
)

func groupOf(word string) int {
	if _, ok := ParseType(word); ok {
		return typeGroup
	}
	if _, ok := ParseSpace(word); ok {
		return spaceGroup
	}
	switch word {
	case ".row", ".col":
		return layoutGroup
	case ".and", ".xor", ".popc":
		return operationGroup
	case ".b8x16", ".b6x16_p32", ".b4x16_p64":
		return formatGroup
	}
	return unordered
}

func (f *Form) place(words []string) placement {
	p := placement{use: use{form: f, words: make([]string, len(f.slots))}}
	var next [groupCount]int
	for _, word := range words {
		group := groupOf(word)
		i := next[group]
		for i < len(f.slots) && (p.words[i] != "" || !slices.Contains(f.slots[i].words, word)) {
			i++
		}
		if i == len(f.slots) {
			p.strays = append(p.strays, word)
			continue
		}
		if p.words[i] = word; group != unordered {
			next[group] = i + 1
		}
	}
	return p
}

// gaps returns the slots that need a modifier and have none.
func (p *placement) gaps() (gaps []slot) {
	for i, s := range p.form.slots {
		if !s.optional && p.words[i] == "" {
			gaps = append(gaps, s)
		}
	}
	return gaps
}

func (p *placement) complete() bool {
	for i, s := range p.form.slots {
		if !s.optional && p.words[i] == "" {
			return false
		}
	}
	return len(p.strays) == 0
}

func (u *use) variant(s shape, m *Mnemonic) Variant {
	v := Variant{Form: u.form, Syntax: s.text, Operands: parseOperands(s.text, m)}
	u.form.scope.eachRule(func(r *rule) {
		if r.verb == requires || r.verb == excludes || !u.holds(r.when) {
			return
		}
		if r.verb == declares {
			u.declare(v.Operands, r.text)
		} else {
			v.Requirement = append(v.Requirement, u.clause(r))
		}
	})
	return v
}
