package isa

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

// rule is a line of the table that is neither a form nor a set.
type rule struct {
	when condition
	verb verb
	then condition // of requires and excludes
	text string    // what follows the other verbs
}

type verb uint8

const (
	needs    verb = iota // a version and targets
	removed              // from a version and targets on
	requires             // other modifiers or operands
	excludes
	declares // what operands are
)

// condition holds if all its terms do.
type condition []term

// term is "!.slot=.a|.b", where the negation and the slot are optional. It holds
// if the instruction has one of the alternatives: a modifier, a member of a set,
// an opcode or an optional operand.
type term struct {
	negated      bool
	slot         string
	alternatives []string
}

func appendRules(rules []rule, line string) []rule {
	if left, right, ok := strings.Cut(line, " goes with "); ok {
		a, b := parseCondition(left), parseCondition(right)
		return append(rules, rule{when: a, verb: requires, then: b}, rule{when: b, verb: requires, then: a})
	}
	var r rule
	if rest, ok := strings.CutPrefix(line, "if "); ok {
		var when string
		when, line, _ = strings.Cut(rest, ": ")
		r.when = parseCondition(when)
	}
	switch word, rest, _ := strings.Cut(line, " "); word {
	case "needs":
		r.verb, r.text = needs, rest
	case "removed":
		r.verb, r.text = removed, rest
	case "requires":
		r.verb, r.then = requires, parseCondition(rest)
	case "excludes":
		r.verb, r.then = excludes, parseCondition(rest)
	default:
		if !strings.Contains(line, ": ") {
			panic(tableFault(line))
		}
		r.verb, r.text = declares, line
	}
	return append(rules, r)
}

func parseCondition(text string) (c condition) {
	for field := range strings.FieldsSeq(text) {
		var t term
		field, t.negated = strings.CutPrefix(field, "!")
		if slot, rest, ok := strings.Cut(field, "="); ok {
			t.slot, field = slot, rest
		}
		t.alternatives = strings.Split(field, "|")
		c = append(c, t)
	}
	return c
}

// use is a form with a choice of modifiers and of optional operands: what rules speak of.
type use struct {
	form     *Form
	words    []string // one for each slot of the form; "" where it is left out
	operands []string // the names of those that are present
}

func (u *use) holds(c condition) bool {
	for i := range c {
		if (u.witness(&c[i]) != "") == c[i].negated {
			return false
		}
	}
	return true
}

// witness returns the modifier, opcode or operand that u has among t's alternatives, or "".
func (u *use) witness(t *term) string {
	for _, alternative := range t.alternatives {
		if alternative[0] != '.' {
			if alternative == u.form.Opcode || slices.Contains(u.operands, alternative) {
				return alternative
			}
			continue
		}
		words := u.form.scope.set(alternative)
		if words == nil && alternative[len(alternative)-1] == '}' {
			words = u.form.scope.expand(alternative)
		}
		for i, word := range u.words {
			if word == "" || t.slot != "" && t.slot != u.form.slots[i].name {
				continue
			}
			if words == nil && word == alternative || slices.Contains(words, word) {
				return word
			}
		}
	}
	return ""
}

// word returns the modifier in the slot with the given name, or "".
func (u *use) word(slot string) string {
	for i := range u.form.slots {
		if u.form.slots[i].name == slot {
			return u.words[i]
		}
	}
	return ""
}

// broken returns the first rule that u breaks, or nil.
func (u *use) broken() (first *rule) {
	u.form.scope.eachRule(func(r *rule) {
		if first == nil && (r.verb == requires || r.verb == excludes) && u.holds(r.when) && u.holds(r.then) == (r.verb == excludes) {
			first = r
		}
	})
	return first
}

// feature says what in u makes c hold: ".f64 with .rn".
func (u *use) feature(c condition) string {
	var text strings.Builder
	for i := range c {
		switch t := &c[i]; {
		case t.negated && i == 0 && groupOf(u.form.scope.expand(t.alternatives[0])[0]) == spaceGroup:
			text.WriteString("a generic address")
		case t.negated && i == 0:
			text.WriteString("leaving out " + u.choices(t))
		case t.negated:
			text.WriteString(" without " + u.choices(t))
		case i == 0:
			text.WriteString(u.describe(u.witness(t)))
		default:
			text.WriteString(" with " + u.describe(u.witness(t)))
		}
	}
	return text.String()
}

// choices lists the alternatives of t that the form has a place for.
func (u *use) choices(t *term) string {
	var words []string
	for _, alternative := range t.alternatives {
		for _, word := range u.form.scope.expand(alternative) {
			if word[0] != '.' || u.form.has(word) {
				words = append(words, u.describe(word))
			}
		}
	}
	if len(words) == 0 {
		return "other modifiers"
	}
	return wording.Either(words)
}

func (u *use) describe(word string) string {
	if word[0] == '.' || word == u.form.Opcode {
		return word
	}
	return "operand " + word
}

// clause reads the text of a needs or removed rule.
func (u *use) clause(r *rule) Clause {
	c := Clause{Feature: u.feature(r.when), Removed: r.verb == removed}
	below := false
	for field := range strings.FieldsSeq(r.text) {
		target, isTarget := ParseTarget(field)
		version, isVersion := ParseVersion(field)
		switch {
		case field == "below":
			below = true
		case isTarget && below:
			c.Below = target.SM
		case isTarget:
			c.Targets = append(c.Targets, target)
		case isVersion:
			c.Version = version
		default:
			panic(tableFault(r.text))
		}
	}
	return c
}
