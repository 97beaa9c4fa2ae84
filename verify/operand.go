package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The codes of what the instruction table refuses.
const (
	codeUnknownOpcode diag.Code = "unknown-opcode"
	codeModifier      diag.Code = "modifier"
	codeVersion       diag.Code = "version"
	codeTarget        diag.Code = "target"
	codeOperandCount  diag.Code = "operand-count"
	codeOperandKind   diag.Code = "operand-kind"
	codeOperandType   diag.Code = "operand-type"
	codeOperandValue  diag.Code = "operand-value"
	codePredicate     diag.Code = "predicate"
	codeStateSpace    diag.Code = "state-space"
	codeAddressSize   diag.Code = "address-size"
)

// operandChecker checks instructions against the forms of the instruction table.
type operandChecker struct {
	program *Program
	report  func(diag.Diagnostic)

	// needs holds each owner's first use of each variant and special register, in order.
	needs     []need
	owner     ast.Node
	turn      int32 // counts the owners
	mnemonics mnemonics
	specials  [256]availability

	handles, independentHandles availability // in registers

	fn       *Function
	ctaGroup string // the .cta_group that fn has used
}

// availability is whether the module meets a requirement.
type availability struct {
	turn int32 // in which the requirement was last added to the needs, or 0
	met  bool
}

func (c *operandChecker) isSettled(a availability) bool { return a.met && a.turn == c.turn }

// newOperandChecker needs the version, target, options and address size of program to be set.
func newOperandChecker(program *Program, report func(diag.Diagnostic)) *operandChecker {
	return &operandChecker{program: program, report: report, owner: program.Syntax, turn: 1}
}

// check reports what is wrong with in, an instruction of c.fn. It gives each
// operand its type and its Read and Written flags, and converts immediates.
func (c *operandChecker) check(in *Instr, m *mnemonic) {
	variants := m.variants
	if len(variants) == 0 {
		c.reportMnemonic(in, m)
		return
	}
	for i := range variants {
		if v := &variants[i]; c.fitsVariant(in, v) {
			if !c.isSettled(v.state) {
				c.require(in, &v.state, in.Text, v.Requirement)
			}
			c.applyVariant(in, v)
			if m.special == isTcgen05 {
				c.checkCTAGroup(in)
			}
			return
		}
	}
	c.reportOperands(in, m)
}

func takesAnything(v *isa.Variant) bool {
	return len(v.Operands) == 1 && v.Operands[0].Kind == isa.CallOperands
}

func (c *operandChecker) fitsVariant(in *Instr, v *variant) bool {
	if v.open {
		return true
	}
	if len(in.Operands) != len(v.places) {
		return false
	}
	for i := range v.places {
		have, plain := &in.Operands[i], typeSet(0)
		if have.Kind == Reg && have.Flags == 0 && have.Value == 0 {
			if plain = 1 << c.fn.Registers[have.Index].Type; v.places[i].takes&plain != 0 {
				continue
			}
		}
		if c.fit(have, &v.Operands[i]).reason != fits {
			return false
		}
		v.places[i].takes |= plain
	}
	if !v.tied {
		return true
	}
	position, _ := conflict(in, v.Variant)
	return position < 0
}

// conflict returns an operand that fits its place but not the other operands,
// and why, or else -1.
func conflict(in *Instr, v *isa.Variant) (position int, problem string) {
	for i := range v.Operands {
		want, have := &v.Operands[i], &in.Operands[i]
		if want.AtMost != "" && have.Kind == Immediate {
			j := slices.IndexFunc(v.Operands, func(o isa.Operand) bool { return o.Name == want.AtMost })
			if limit := &in.Operands[j]; limit.Kind == Immediate && have.Value > limit.Value {
				return i, fmt.Sprintf("must be from 0 to %d, the value of operand %d", limit.Value, j+1)
			}
		}
		// vmad, section 9.7.18.1.3.
		if i == 3 && want.Is(isa.Negatable) && have.Is(Negated) && in.Operands[1].Is(Negated) != in.Operands[2].Is(Negated) {
			return i, "cannot be negated as well as the product"
		}
	}
	return -1, ""
}

// independent reports whether samplers are apart from textures (section 9.7.10.1).
func (c *operandChecker) independent() bool {
	return c.program.hasOption(optionIndependent)
}

func (c *operandChecker) applyVariant(in *Instr, v *variant) {
	if v.open {
		return
	}
	for i, place := range v.places {
		if have := &in.Operands[i]; have.Kind == Reg && place.access != 0 {
			have.Type, have.Flags = place.typ, have.Flags|place.access // most are this simple
		} else {
			c.apply(in, have, &v.Operands[i])
		}
	}
}

func (c *operandChecker) reportMnemonic(in *Instr, m *mnemonic) {
	if m.mistake == nil {
		m.mistake = m.Mistake()
	}
	mistake := m.mistake
	code := codeModifier
	if mistake.UnknownOpcode {
		code = codeUnknownOpcode
	}
	c.reportAt(c.mnemonicSpan(in, mistake.Word), code, mistake.Message, mistake.Remedy)
}

// mnemonicSpan returns where the mnemonic of in stands, or within it the last
// modifier that equals word.
func (c *operandChecker) mnemonicSpan(in *Instr, word string) ast.Span {
	span, source := in.Syntax.Span, c.program.Syntax.Source
	if source == nil || int(span.End) > len(source.Text) {
		return span
	}
	start := strings.Index(source.Text[span.Start:span.End], in.Text)
	if start < 0 {
		return span
	}
	length := len(in.Text)
	if at := strings.LastIndex(in.Text+".", word+"."); word != "" && at >= 0 {
		start, length = start+at, len(word)
	}
	return ast.Span{Start: span.Start + int32(start), End: span.Start + int32(start+length)}
}

func (c *operandChecker) reportAt(span ast.Span, code diag.Code, message, remedy string, related ...diag.Related) {
	d := c.program.Syntax.Source.Errorf(span, code, "%s", message)
	d.Remedy, d.Related = remedy, related
	c.report(d)
}

// checkCTAGroup holds a function to one .cta_group (section 9.7.16.5).
func (c *operandChecker) checkCTAGroup(in *Instr) {
	i := slices.IndexFunc(in.Modifiers, func(word string) bool { return strings.HasPrefix(word, ".cta_group") })
	if i < 0 {
		return
	}
	if c.ctaGroup == "" {
		c.ctaGroup = in.Modifiers[i]
	}
	if group := in.Modifiers[i]; group != c.ctaGroup {
		c.reportAt(c.mnemonicSpan(in, group), codeModifier,
			fmt.Sprintf("%s uses %s here and %s before", c.fn.Name, group, c.ctaGroup),
			"give all tcgen05 instructions of a kernel the same .cta_group")
	}
}
