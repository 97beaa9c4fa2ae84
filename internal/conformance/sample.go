package conformance

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Sample returns a batch of size instructions under a random header, for a target
// from oldest on. They are of forms, in equal parts as they should be, with a
// wrong modifier and with a wrong operand. The header allows most of them.
func (g *Generator) Sample(forms []*isa.Form, oldest isa.Target, size int) Batch {
	targets := slices.DeleteFunc(isa.Targets(), func(t isa.Target) bool { return t.SM < oldest.SM })
	b := Batch{Version: isa.Latest, Target: pick(g, targets)}
	for tries := g.random.IntN(12); tries > 0; tries-- {
		v, ok := isa.NewVersion(b.Target.MinVersion().Major()+g.random.IntN(3), g.random.IntN(9))
		if ok && v >= b.Target.MinVersion() {
			b.Version = v
		}
	}
	if b.Target.SM == 101 && b.Version >= 90 {
		b.Target.SM = 110 // its name from PTX 9.0 on
	}
	fills := [...]func(*Batch, *isa.Form){g.Fill, g.FillWrongModifier, g.FillWrongOperand}
	for i := range size {
		form := pick(g, forms)
		for tries := 8; i%len(fills) != 0 && tries > 0 && !g.likelyAllowed(b, form); tries-- {
			form = pick(g, forms) // an error of version or target would hide the near miss
		}
		fills[i%len(fills)](&b, form)
	}
	return b
}

func (g *Generator) likelyAllowed(b Batch, form *isa.Form) bool {
	return slices.ContainsFunc(g.mnemonicOf(form).Variants(), func(v isa.Variant) bool { return v.Requirement.Allows(b.Version, b.Target) })
}

// Lowest returns a batch of one instruction of a form, under the lowest header
// that has it and 64-bit addresses. It reports false if there is no such header.
func (g *Generator) Lowest(form *isa.Form) (Batch, bool) {
	const addressSize = 23 // the version that brought .address_size
	m := g.mnemonicOf(form)
	variants := m.Variants()
	requirement := append(isa.Requirement{{Version: addressSize, Targets: []isa.Target{{SM: 20}}}}, variants[len(variants)-1].Requirement...)
	target, ok := requirement.LowestTarget()
	version, _ := requirement.On(target)
	b := Batch{Version: version, Target: target}
	g.types = b.registerTypes()
	b.Instrs = []string{g.instrOf(m, form).String()}
	return b, ok
}
