package isa

import (
	"slices"
	"strings"
	"sync"
)

// Mnemonic is an opcode with its modifiers, taken apart. Equal text gives the
// same *Mnemonic, so what follows from it can be worked out once and cached.
type Mnemonic struct {
	Text      string   // "ld.global.v4.f32"
	Opcode    string   // the first word: "ld"
	Modifiers []string // all other words with their dots, in source order
	Types     []Type   // the modifiers that are types, in order
	Spaces    []Space  // the modifiers that are state spaces, in order
	Vector    int      // 4 for .v4, or 0
	Serial    uint32   // counts the mnemonics as they are met, and so can index a cache; two may share one

	matched      sync.Once
	variants     []Variant
	undocumented bool
}

// The limits of interning. Real programs use a few hundred mnemonics, and the
// longest has about 150 bytes.
const (
	maxInterned     = 1 << 16
	maxInternedText = 256
)

var interned struct {
	sync.RWMutex
	byText map[string]*Mnemonic
}

// Parse takes text apart, whether or not PTX has such an instruction. It is
// safe for concurrent use. So that hostile input cannot fill memory, a text
// longer than 256 bytes, or met after 65,536 others, gets a new *Mnemonic each time.
func Parse(text string) *Mnemonic {
	interned.RLock()
	m := interned.byText[text]
	interned.RUnlock()
	if m != nil {
		return m
	}
	m = split(strings.Clone(text))
	interned.Lock()
	defer interned.Unlock()
	if first := interned.byText[text]; first != nil {
		return first
	}
	if interned.byText == nil {
		interned.byText = map[string]*Mnemonic{}
	}
	if m.Serial = uint32(len(interned.byText)); m.Serial < maxInterned && len(text) <= maxInternedText {
		interned.byText[m.Text] = m
	}
	return m
}

func split(text string) *Mnemonic {
	opcode, _, _ := strings.Cut(text, ".")
	m := &Mnemonic{Text: text, Opcode: opcode, Modifiers: dottedWords(text[len(opcode):])}
	for _, word := range m.Modifiers {
		if t, ok := ParseType(word); ok {
			m.Types = append(m.Types, t)
		} else if s, ok := ParseSpace(word); ok {
			m.Spaces = append(m.Spaces, s)
		} else if word == ".v2" || word == ".v4" || word == ".v8" {
			m.Vector = int(word[2] - '0')
		}
	}
	return m
}

// dottedWords splits ".a.b" into ".a" and ".b".
func dottedWords(text string) []string {
	words := make([]string, 0, strings.Count(text, "."))
	for text != "" {
		end := strings.IndexByte(text[1:], '.') + 1
		if end == 0 {
			end = len(text)
		}
		words, text = append(words, text[:end]), text[end:]
	}
	return words
}

func (m *Mnemonic) String() string { return m.Text }

// Has reports whether m has a modifier, given with its dot.
func (m *Mnemonic) Has(modifier string) bool { return slices.Contains(m.Modifiers, modifier) }

// Variants returns the ways in which m can be used, one for each list of
// operands that it takes. If there are none, Mistake says why.
func (m *Mnemonic) Variants() []Variant {
	m.matched.Do(m.match)
	return m.variants
}

func (m *Mnemonic) match() {
	sections := sectionsOf(m.Opcode)
	if m.variants = match(m, sections, false); m.variants == nil {
		m.variants = match(m, sections, true)
		m.undocumented = m.variants != nil
	}
}

// Undocumented reports whether ptxas takes m although the manual does not have
// it, so that nothing says what it means.
func (m *Mnemonic) Undocumented() bool {
	m.matched.Do(m.match)
	return m.undocumented
}

// On returns the lowest version in which t has m, and whether it has m at all.
// The version is never below t.MinVersion. An optional operand may need more:
// see Variants. No target counts as having what is Undocumented.
func (m *Mnemonic) On(t Target) (lowest Version, ok bool) {
	if m.Undocumented() {
		return 0, false
	}
	for _, variant := range m.Variants() {
		if v, has := variant.Requirement.On(t); has && (!ok || v < lowest) {
			lowest, ok = v, true
		}
	}
	return lowest, ok
}

// LowestTarget returns the lowest target that has m, and whether there is one.
func (m *Mnemonic) LowestTarget() (Target, bool) { return lowestTarget(m.On) }
