package verify

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// mnemonic is an isa.Mnemonic, with what one module has found out about it.
type mnemonic struct {
	*isa.Mnemonic
	text     string // as Text, but one step nearer
	special  specialCase
	variants []variant
	mistake  *isa.Mistake // once it has been reported
}

// specialCase marks the opcodes that the table alone cannot check.
type specialCase uint8

const (
	isCall specialCase = iota + 1
	isBranch
	isTcgen05
)

// variant is an isa.Variant, with what one module has found out about it.
type variant struct {
	*isa.Variant
	state  availability
	places []place
	tied   bool // some operands depend on each other
	open   bool // it takes anything
}

// place is what most instructions need of an isa.Operand, which is large.
type place struct {
	takes  typeSet // the types of plain register that have fitted it
	typ    isa.Type
	access OperandFlags // 0 if a register here needs more than that and typ
}

// typeSet has a bit for each fundamental type.
type typeSet uint32

func newMnemonic(text string) *mnemonic {
	parsed := isa.Parse(text)
	variants := parsed.Variants()
	m := &mnemonic{Mnemonic: parsed, text: parsed.Text, variants: make([]variant, len(variants))}
	for i := range variants {
		v := &variants[i]
		tied := slices.ContainsFunc(v.Operands, func(o isa.Operand) bool { return o.AtMost != "" || o.Is(isa.Negatable) })
		places := make([]place, len(v.Operands))
		for j := range places {
			if want := &v.Operands[j]; want.Kind == isa.Value && !want.Is(isa.Pointer) && !want.Type.IsOpaque() {
				places[j] = place{typ: want.Type, access: accessOf(want)}
			}
		}
		m.variants[i] = variant{Variant: v, places: places, tied: tied, open: takesAnything(v)}
	}
	switch m.Opcode {
	case "call":
		m.special = isCall
	case "bra":
		m.special = isBranch
	case "tcgen05":
		m.special = isTcgen05
	}
	return m
}

// mnemonics holds those that a module has used.
type mnemonics struct {
	recent [512]*mnemonic // spares most instructions a look-up in byText
	byText map[string]*mnemonic
}

func (t *mnemonics) get(text string) *mnemonic {
	recent := &t.recent[hashMnemonic(text)%uint64(len(t.recent))]
	if m := *recent; m != nil && m.text == text {
		return m
	}
	m := t.byText[text]
	if m == nil {
		m = newMnemonic(text)
		if t.byText == nil {
			t.byText = map[string]*mnemonic{}
		}
		t.byText[m.text] = m
	}
	*recent = m
	return m
}

// hashMnemonic reads the first and the last eight bytes, which tell most mnemonics apart.
func hashMnemonic(text string) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(len(text))
	if len(text) < 8 {
		hash += shortKey(text)
	} else {
		hash += firstEight(text) + firstEight(text[len(text)-8:])*odd>>7
	}
	return hash * odd >> 48
}

// firstFour compiles to one load.
func firstFour(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// firstEight compiles to one load.
func firstEight(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
