package isa

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEveryFormHasMnemonics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, form := range slices.Concat(Forms(""), UndocumentedForms("")) {
		count := 0
		for text := range form.Mnemonics() {
			if mistake := split(text).Mistake(); mistake != nil {
				t.Errorf("%s: %s: %s", form, text, mistake.Message)
			}
			if count++; count == 20 {
				break
			}
		}
		if count == 0 {
			t.Errorf("%s has no valid mnemonic", form)
		}
		for range 20 {
			if m := split(form.Sample(random)); len(m.Variants()) == 0 && m.Mistake().Message == "" {
				t.Errorf("%s is refused without a reason", m)
			}
		}
	}
}

// A rule that names a word which no form of its section has never applies, and is a slip of the pen.
func TestRulesNameKnownWords(t *testing.T) {
	for _, s := range sectionsOf("") {
		known := map[string]bool{}
		for _, form := range s.parsed() {
			for _, word := range append(form.Modifiers(), form.Opcode) {
				known[word] = true
			}
			for _, shape := range form.shapes() {
				for _, name := range shape.names {
					known[name] = true
				}
			}
		}
		for _, form := range s.parsed() {
			var rules []rule
			for scope := form.scope; scope != table().common; scope = scope.outer {
				rules = append(rules, scope.rules()...)
			}
			for _, r := range rules {
				for _, term := range slices.Concat(r.when, r.then) {
					for _, name := range term.alternatives {
						if !slices.ContainsFunc(form.scope.expand(name), func(word string) bool { return known[word] }) && !strings.Contains(s.text, name+" = ") {
							t.Errorf("[%s] has a rule on %s, but no form has that", s.heading, name)
						}
					}
				}
			}
		}
	}
}

func TestOddText(t *testing.T) {
	for _, text := range []string{"", ".", ".u32", "add.", "add..u32", "[add]", "add sub", "ld" + strings.Repeat(".global", 1000)} {
		if Parse(text).Mistake() == nil {
			t.Errorf("%q counts as an instruction", text)
		}
	}
}

func TestUndocumentedFormsAreOnNoTarget(t *testing.T) {
	m := Parse("addc.u16")
	if _, ok := m.LowestTarget(); ok || !m.Undocumented() || m.Mistake() != nil {
		t.Errorf("%s should verify, but be offered to no code generator", m)
	}
}

func TestIncludes(t *testing.T) {
	for pair, want := range map[string]bool{
		"sm_90 sm_80": true, "sm_80 sm_86": false, "sm_100a sm_90": true,
		"sm_90a sm_90a": true, "sm_90 sm_90a": false, "sm_100a sm_90a": false,
		"sm_103f sm_100f": true, "sm_100f sm_103f": false, "sm_103a sm_100f": true,
		"sm_103 sm_100f": false, "sm_120f sm_100f": false, "sm_110a sm_101a": true,
	} {
		first, second, _ := strings.Cut(pair, " ")
		a, _ := ParseTarget(first)
		b, _ := ParseTarget(second)
		if a.Includes(b) != want {
			t.Errorf("%s includes %s: got %t", a, b, !want)
		}
	}
}

func TestNamesRoundTrip(t *testing.T) {
	for s := range Specials() {
		if got, count := ParseSpecial(s.String()); got != s || count != 1 {
			t.Errorf("ParseSpecial(%s) = %s, %d", s, got, count)
		}
	}
	for _, target := range Targets() {
		if got, _ := ParseTarget(target.String()); got != target {
			t.Errorf("ParseTarget(%s) = %s", target, got)
		}
	}
	for typ := Pred; int(typ) < len(typeFacts); typ++ {
		if got, _ := ParseType(typ.String()); got != typ {
			t.Errorf("ParseType(%s) = %s", typ, got)
		}
	}
}
