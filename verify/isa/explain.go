package isa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

// Explain returns the forms of an instruction as the table has them, and whether
// there is such an instruction. The name may be an opcode, as "cp", go on as
// "cp.async.bulk" does, or be a whole mnemonic, whose operands and requirements
// then come first. It may also be a special register.
func Explain(name string) (string, bool) {
	if s, count := ParseSpecial(name); count > 0 {
		typ := s.Type().String()
		if count > 1 {
			typ = ".v4 " + typ
		}
		return fmt.Sprintf("%s is a special register of type %s. Read it with mov.\n%s\n", name, typ, availability(s.Requirement())), true
	}
	m := Parse(name)
	if m.Opcode == "" {
		return "", false
	}
	var out strings.Builder
	var seen []string
	for _, v := range m.Variants() {
		if text := explainVariant(m, &v); len(m.Modifiers) > 0 && !slices.Contains(seen, text) {
			seen = append(seen, text)
			out.WriteString(text)
		}
	}
	tables, sections := out.Len(), sectionsFor(m)
	for _, s := range sections {
		title, body, _ := strings.Cut(s.text, "\n")
		fmt.Fprintf(&out, "%s\n\n", title)
		for line := range strings.SplitSeq(strings.TrimSpace(body), "\n") {
			fmt.Fprintln(&out, strings.TrimRight("    "+line, " "))
		}
		out.WriteByte('\n')
	}
	if len(sections) == 0 {
		return "", false
	}
	text := out.String()[tables:]
	for _, set := range table().common.sets {
		if uses(text, set.name) {
			fmt.Fprintf(&out, "%s = %s\n", set.name, strings.Join(set.words, " "))
		}
	}
	out.WriteString(legend)
	for _, flag := range flagFacts {
		if hasAttribute(text, flag.name) {
			fmt.Fprintf(&out, "    %-13s the operand %s\n", flag.name, flag.meaning)
		}
	}
	return out.String(), true
}

const legend = `Braces mark what is optional. The operands d, p and q are results. An operand has
the instruction's first type, unless a line such as "b: .u32" says otherwise; {4} is
a vector. "needs" gives the first version and target. Section numbers are those of
the PTX ISA 9.2 manual.
`

// uses reports whether text names a set that it does not define.
func uses(text, set string) bool {
	for _, after := range []string{".", " ", "{", "}", "\n"} {
		if strings.Contains(text, set+after) {
			return !strings.Contains(text, set+" = ")
		}
	}
	return false
}

// hasAttribute reports whether a rule in text gives an operand the attribute.
func hasAttribute(text, attribute string) bool {
	for line := range strings.Lines(text) {
		if colon := strings.LastIndex(line, ": "); colon >= 0 && slices.Contains(strings.Fields(line[colon:]), attribute) {
			return true
		}
	}
	return false
}

// sectionsFor returns the sections that hold the variants of m, or else those
// whose names start as m does.
func sectionsFor(m *Mnemonic) []*section {
	all := slices.DeleteFunc(sectionsOf(m.Opcode), func(s *section) bool { return s.undocumented })
	for _, wanted := range []func(*section) bool{
		func(s *section) bool {
			return len(m.Types) > 0 && slices.ContainsFunc(m.Variants(), func(v Variant) bool { return slices.Contains(s.parsed(), v.Form) })
		},
		func(s *section) bool {
			return len(m.Modifiers) > 0 && slices.Contains(strings.Fields(s.heading), nameOf(m.Text))
		},
		func(s *section) bool { return s.has(m.Text) },
	} {
		if found := slices.DeleteFunc(slices.Clone(all), func(s *section) bool { return !wanted(s) }); len(found) > 0 {
			return found
		}
	}
	return all
}

func explainVariant(m *Mnemonic, v *Variant) string {
	var out strings.Builder
	fmt.Fprintln(&out, strings.TrimSpace(m.Text+" "+v.Syntax))
	var list func(operands []Operand)
	list = func(operands []Operand) {
		for i := range operands {
			if o := &operands[i]; o.Elems != nil {
				list(o.Elems)
			} else if o.Kind != CallOperands {
				fmt.Fprintf(&out, "    %s: %s\n", o.Name, o.Description())
			}
		}
	}
	list(v.Operands)
	fmt.Fprintf(&out, "    %s\n\n", availability(v.Requirement))
	return out.String()
}

func availability(r Requirement) string {
	target, ok := r.LowestTarget()
	if !ok {
		return "No target has it."
	}
	version, _ := r.On(target)
	if target.Suffix == 0 {
		text := fmt.Sprintf("It needs %s and PTX %s, or later.", target, version)
		for _, c := range r {
			if c.Removed {
				text += fmt.Sprintf(" It is gone from PTX %s on, for %s.", c.Version, cmp.Or(c.Where(), "all targets"))
			}
		}
		return text
	}
	var names []string
	for _, t := range Targets() {
		if v, ok := r.On(t); ok {
			names = append(names, fmt.Sprintf("%s (PTX %s)", t, v))
		}
	}
	return "It needs " + wording.Either(names) + "."
}

// Description says what fits o, such as "a .u32 register".
func (o *Operand) Description() string {
	switch {
	case o.Kind == Address && o.Is(RegisterOnly|TensorMemory):
		return "a register in brackets"
	case o.Kind == Address:
		return "an address in brackets"
	case o.Kind == Label:
		return "a label"
	case o.Kind == BranchTable:
		return "the label of a .branchtargets list"
	case o.Kind != Value:
		return "of the form " + o.Name
	case o.Is(Discarded):
		return "_"
	case o.Is(Pointer):
		return "an address in an integer register"
	case o.Type.IsOpaque():
		return fmt.Sprintf("a %s, or a .u64 register that holds one", o.Type)
	case o.Is(Pieces) && o.Lengths != nil:
		return fmt.Sprintf("a vector in braces, %d bits in all", o.Type.Bits())
	case o.Lengths != nil:
		return fmt.Sprintf("a vector of %s %s values in braces", wording.Either(o.Lengths), o.Type)
	case o.Is(ConstantOnly) && o.Values.Ranges != nil:
		return "a constant, " + o.Values.String()
	case o.Is(ConstantOnly):
		return "an integer constant"
	case o.Type == Pred:
		return "a predicate"
	case o.Is(Result | RegisterOnly):
		return fmt.Sprintf("a %s register", o.Type)
	}
	return fmt.Sprintf("a %s value", o.Type)
}
