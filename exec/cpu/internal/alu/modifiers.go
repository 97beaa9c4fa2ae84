package alu

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Modifiers is a mnemonic whose modifiers are consumed as they are given a
// meaning, so that none can be ignored by mistake.
type Modifiers struct {
	*isa.Mnemonic
	left []string
}

// NewModifiers starts with all the modifiers of m but its types.
func NewModifiers(m *isa.Mnemonic) Modifiers {
	all := Modifiers{m, slices.Clone(m.Modifiers)}
	for _, t := range m.Types {
		all.Take(t.String())
	}
	return all
}

// Take consumes a modifier, and reports whether it was there.
func (m *Modifiers) Take(modifier string) bool { return m.Choose(modifier) != "" }

// Choose consumes the first modifier that is one of the choices, or returns "".
func (m *Modifiers) Choose(choices ...string) string {
	for i, modifier := range m.left {
		if slices.Contains(choices, modifier) {
			m.left = slices.Delete(m.left, i, i+1)
			return modifier
		}
	}
	return ""
}

// Rounding consumes .rn and its like, with the given ending. The default is Nearest.
func (m *Modifiers) Rounding(ending string) (mode float.Mode, given bool) {
	names := [...]string{float.Nearest: ".rn", float.TowardZero: ".rz", float.Down: ".rm", float.Up: ".rp", float.NearestAway: ".rna"}
	for mode, name := range names {
		if m.Take(name + ending) {
			return float.Mode(mode), true
		}
	}
	return float.Nearest, false
}

// Check refuses an instruction that was not understood, or has a modifier left.
func (m *Modifiers) Check(understood bool) error {
	switch {
	case !understood:
		return fmt.Errorf("%s is not implemented", m.Text)
	case len(m.left) > 0:
		return fmt.Errorf("the modifier %s of %s is not implemented", m.left[0], m.Text)
	}
	return nil
}
