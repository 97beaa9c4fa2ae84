package diff

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// storedType is the type of a register or variable, which never changes what an instruction does with it.
func (s *side) storedType(t isa.Type) isa.Type {
	if !s.IgnoreTypes || !hasBitType(t) {
		return t
	}
	return isa.B32.WithBits(t.Bits())
}

func hasBitType(t isa.Type) bool {
	return t.Lanes() <= 1 && (t.IsSigned() || t.IsUnsigned() || t.IsBits()) || t == isa.F32 || t == isa.F64
}

type mnemonicUse struct {
	*isa.Mnemonic
	widens bool
}

// mnemonic returns the text of in's mnemonic, and whether its type was made a bit type.
func (s *side) mnemonic(f *verify.Function, in *verify.Instr) (text string, untyped bool) {
	if !s.IgnoreTypes || len(in.Types) != 1 || !hasBitType(in.Types[0]) {
		return in.Text, false
	}
	key := mnemonicUse{in.Mnemonic, widens(f, in.Operands, in.Types[0].Bits())}
	text, known := s.mnemonics[key]
	if !known {
		if s.typeIsMoot(key) {
			modifiers := slices.Clone(in.Modifiers)
			modifiers[slices.Index(modifiers, in.Types[0].String())] = s.storedType(in.Types[0]).String()
			text = in.Opcode + strings.Join(modifiers, "")
		}
		s.mnemonics[key] = text
	}
	if text == "" {
		return in.Text, false
	}
	return text, true
}

// typeIsMoot reports whether only the width of the instruction's type matters.
func (s *side) typeIsMoot(m mnemonicUse) bool {
	t := m.Types[0]
	if t == isa.F64 && slices.Contains(s.Program.Options, "map_f64_to_f32") {
		return false
	}
	switch m.Opcode {
	case "mov", "st", "selp":
		return true
	case "ld", "ldu":
		return !m.widens || !t.IsSigned() // which extends the sign
	case "add", "sub":
		return !t.IsFloat() && len(m.Modifiers) == 1
	case "mul", "mad":
		return m.Has(".lo") && len(m.Modifiers) == 2
	case "setp":
		return !t.IsFloat() && (m.Has(".eq") || m.Has(".ne"))
	}
	return false
}

// widens reports whether any register that is written has more than bits.
func widens(f *verify.Function, operands []verify.Operand, bits int) bool {
	return slices.ContainsFunc(operands, func(o verify.Operand) bool {
		return o.Kind == verify.Reg && o.Is(verify.Written) && f.Registers[o.Index].Type.Bits() > bits || widens(f, o.Elems, bits)
	})
}
