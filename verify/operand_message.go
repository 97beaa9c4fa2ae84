package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// reportOperands reports each operand that does not fit the variant that in comes nearest to.
func (c *operandChecker) reportOperands(in *Instr, m *mnemonic) {
	nearest := c.nearestVariant(in)
	if nearest == none {
		c.reportCount(in)
		return
	}
	v := m.variants[nearest].Variant
	c.require(in, &m.variants[nearest].state, in.Text, v.Requirement)
	for i := range in.Operands {
		if m := c.fit(&in.Operands[i], &v.Operands[i]); m.reason != fits {
			c.reportMisfit(in, i, m)
		}
	}
	if i, problem := conflict(in, v); i >= 0 {
		c.reportAt(in.Syntax.Operands[i].Bounds(), codeOperandValue, fmt.Sprintf("operand %d of %s %s", i+1, in.Text, problem), "")
	}
}

// nearestVariant returns the variant with as many operands as in that it misses least, or none.
func (c *operandChecker) nearestVariant(in *Instr) int {
	nearest, least := none, math.MaxInt
	variants := in.Variants()
	for i := range variants {
		v := &variants[i]
		if len(v.Operands) != len(in.Operands) {
			continue
		}
		cost := 0
		for i := range v.Operands {
			switch c.fit(&in.Operands[i], &v.Operands[i]).reason {
			case fits:
			case wrongKind:
				cost += 3
			default:
				cost += 2
			}
		}
		if cost < least {
			nearest, least = i, cost
		}
	}
	return nearest
}

func (c *operandChecker) reportCount(in *Instr) {
	var counts []int
	var syntaxes []string
	for _, v := range in.Variants() {
		counts = append(counts, len(v.Operands))
		if syntax := strings.TrimSpace(in.Text + " " + v.Syntax); !slices.Contains(syntaxes, syntax) {
			syntaxes = append(syntaxes, syntax)
		}
	}
	slices.Sort(counts)
	noun := "operands"
	if counts[len(counts)-1] == 1 {
		noun = "operand"
	}
	remedy := in.WhyNot(len(in.Operands))
	if remedy == "" {
		remedy = "write " + strings.Join(syntaxes[:min(len(syntaxes), 2)], "; or ")
	}
	c.reportAt(in.Syntax.Span, codeOperandCount,
		fmt.Sprintf("%s takes %s %s, not %d", in.Text, wording.Either(slices.Compact(counts)), noun, len(in.Operands)), remedy)
}

func (c *operandChecker) reportMisfit(in *Instr, position int, m misfit) {
	place := fmt.Sprintf("operand %d of %s", position+1, in.Text)
	whole := &in.Operands[position]
	syntax, parent := locatePart(in.Syntax.Operands[position], whole, m.have)
	want := *m.want
	if parent != nil && parent.Kind == Vector {
		i := indexOfPart(parent, m.have)
		place = fmt.Sprintf("element %d of %s", i+1, place)
		want.Type, want.Values, want.Lengths = elementType(parent, m.want, i), valuesOf(m.want, i), nil
	} else if parent != nil {
		place = m.want.Name + " in " + place
	}
	code, problem, remedy := c.explainMisfit(in, misfit{m.reason, m.have, &want})
	c.reportAt(syntax.Bounds(), code, place+" "+problem, remedy, c.declarationOf(m.have)...)
}

func indexOfPart(parent, part *Operand) int {
	for i := range parent.Elems {
		if &parent.Elems[i] == part {
			return i
		}
	}
	return -1
}

// locatePart returns the syntax of a part of an operand, and the operand that holds it, if any.
func locatePart(syntax ast.Expr, whole, part *Operand) (ast.Expr, *Operand) {
	var elems []ast.Expr
	switch x := syntax.(type) {
	case *ast.Braces:
		elems = x.Elems
	case *ast.Address:
		elems = x.Elems
	case *ast.Pair:
		elems = []ast.Expr{x.First, x.Second}
	}
	for i := range whole.Elems {
		inner := syntax
		if len(elems) == len(whole.Elems) {
			inner = elems[i]
		}
		if &whole.Elems[i] == part {
			return inner, whole
		}
		if found, parent := locatePart(inner, &whole.Elems[i], part); parent != nil {
			return found, parent
		}
	}
	return syntax, nil
}

// explainMisfit returns the rest of a sentence that starts with the operand's place.
func (c *operandChecker) explainMisfit(in *Instr, m misfit) (code diag.Code, problem, remedy string) {
	have, want := m.have, m.want
	if have.Kind == Special && have.Is(Bracketed) {
		return codeOperandKind, fmt.Sprintf("cannot be an address in the special register %s", isa.Special(have.Index)), "copy it to a register first, with mov"
	}
	mustBe := fmt.Sprintf("must be %s, but is %s", want.Description(), c.describeOperand(have))
	switch m.reason {
	case wrongLength:
		return codeOperandKind, fmt.Sprintf("must have %s elements, but has %d", wording.Either(want.Lengths), len(have.Elems)), ""
	case wrongNegation:
		if c.declaredType(have) == isa.Pred {
			return codePredicate, "cannot be negated", "only a predicate that is read can have !"
		}
		return codeOperandKind, "cannot be negated", "negate it first, with neg or not"
	case wrongSelector:
		return codeOperandKind, explainSelector(have, want), ""
	case wrongType:
		if code = codeOperandType; want.Type == isa.Pred || c.declaredType(have) == isa.Pred {
			code = codePredicate
		}
		return code, mustBe, c.typeRemedy(have, want)
	case mixedElements:
		return codeOperandType, fmt.Sprintf("is %s, which does not match the other elements", c.describeOperand(have)), "give all elements of a vector one type"
	case wrongValue:
		if want.Is(isa.Fraction) {
			return codeOperandValue, "must be above 0.0 and at most 1.0", ""
		}
		return codeOperandValue, fmt.Sprintf("must be %s, but is %d", describeValues(want), int64(have.Value)), ""
	case wrongSpace:
		v := c.program.Variables[have.Index]
		return codeStateSpace, fmt.Sprintf("must be a %s address, but %s is in %s", cmp.Or(want.Space, want.Window), v.Name, v.Space), spaceRemedy(in, v)
	case notOfFunction:
		return codeStateSpace, "must name an argument or result of a call", "a kernel reads its own parameters with .param or .param::entry"
	case narrowAddress:
		return codeAddressSize, "has 32 bits, but .address_size is 64, and only shared, local, constant and parameter addresses fit in 32",
			"use a 64-bit register, and .u64 for mov and cvta"
	case wrongAddress:
		if want.Is(isa.TensorMemory) {
			return codeAddressSize, fmt.Sprintf("is an address in tensor memory, which %s cannot hold", c.describeOperand(have)), "keep it in a .b32 register"
		}
		return codeAddressSize, fmt.Sprintf("is an address, which %s cannot hold", c.describeOperand(have)),
			fmt.Sprintf("keep it in a .u%d or .b%[1]d register", c.program.AddressBits)
	case absoluteAddress:
		return codeStateSpace, "is an absolute address, which only .local has", "name a variable, or put the address in a register"
	case wrongTextureMode:
		if c.independent() {
			return codeOperandKind, "must name a sampler, since .target has texmode_independent", "write [texture, sampler, {coordinates}]"
		}
		return codeOperandKind, "names a sampler, which only independent texturing has", "add texmode_independent to .target, or leave the sampler out"
	case readOnlyParameter:
		return codeStateSpace, fmt.Sprintf("is the parameter %s, which cannot be written", c.program.Variables[have.Index].Name), "copy it to a register or to .local memory"
	}
	return codeOperandKind, mustBe, kindRemedy(have, want)
}

func explainSelector(have *Operand, want *isa.Operand) string {
	if want.Selectors == nil {
		return "cannot have " + have.Selector()
	}
	return fmt.Sprintf("can select %s, but not %s", wording.Either(want.Selectors), have.Selector())
}

func describeValues(want *isa.Operand) string {
	if want.Is(isa.PowerOfTwo) {
		return strings.TrimSpace("a power of two " + want.Values.String())
	}
	return want.Values.String()
}

// describeOperand says what have is.
func (c *operandChecker) describeOperand(have *Operand) string {
	if have.Is(Bracketed) && have.Kind != Reg && have.Kind != Var {
		return "an address in brackets"
	}
	switch have.Kind {
	case Reg:
		r := &c.fn.Registers[have.Index]
		return describeNamed(have, fmt.Sprintf("the %s register %s", r.Type, r.Name))
	case Special:
		s := isa.Special(have.Index)
		return fmt.Sprintf("the %s special register %s", s.Type(), s)
	case Immediate:
		if have.Type.IsFloat() {
			return fmt.Sprintf("a %d-bit floating-point constant", have.Type.Bits())
		}
		return fmt.Sprintf("the integer %d", int64(have.Value))
	case Var, Element:
		v := c.program.Variables[have.Index]
		return describeNamed(have, fmt.Sprintf("the %s %s variable %s", v.Space, v.Type, v.Name))
	case Func:
		return "the function " + c.program.Functions[have.Index].Name
	case Vector:
		return fmt.Sprintf("a vector of %d", len(have.Elems))
	case Tuple:
		return fmt.Sprintf("%d operands in brackets", len(have.Elems))
	}
	return [...]string{
		Label: "a label", Sink: "_", Pair: "a pair", List: "a list in parentheses", Prototype: "a call prototype",
		BranchTable: "a list of branch targets", CallTable: "a list of call targets",
	}[have.Kind]
}

func describeNamed(have *Operand, text string) string {
	switch {
	case have.Is(Bracketed):
		return text + " in brackets"
	case have.Value != 0 && !have.Is(Selected):
		return text + " with an offset"
	}
	return text
}

func (c *operandChecker) declarationOf(have *Operand) []diag.Related {
	var name string
	var syntax *ast.Var
	switch have.Kind {
	case Reg:
		name, syntax = c.fn.Registers[have.Index].Name, c.fn.Registers[have.Index].Syntax
	case Var, Element:
		name, syntax = c.program.Variables[have.Index].Name, c.program.Variables[have.Index].Syntax
	}
	if syntax == nil || c.program.Syntax.Source == nil {
		return nil
	}
	return []diag.Related{{Location: c.program.Syntax.Source.Locate(syntax.Span), Message: name + " is declared here"}}
}

func (c *operandChecker) typeRemedy(have *Operand, want *isa.Operand) string {
	declared := c.declaredType(have)
	switch {
	case have.Kind == Immediate && (want.Type == isa.F32 || want.Type == isa.F64):
		return fmt.Sprintf("write %d.0", int64(have.Value))
	case have.Kind == Immediate && !isIntegral(want.Type.Element()) || have.Kind == Immediate && want.Type.IsPacked():
		return fmt.Sprintf("%s has no literals: put the bits in a register with mov.b%d", want.Type, max(16, want.Type.Bits()))
	case have.Kind != Reg || want.Type.IsOpaque() || want.Is(isa.Pointer):
		return ""
	case want.Type == isa.Pred:
		return "declare a .pred register, and set it with setp"
	case declared == isa.Pred:
		return "selp turns a predicate into a value"
	}
	var names []string
	for t := isa.B8; t <= isa.F64; t++ {
		if t.IsFundamental() && t.Bits() == want.Type.Bits() && holds(t, want.Type, 0) {
			names = append(names, t.String())
		}
	}
	remedy := "use a " + wording.Either(names) + " register"
	switch {
	case want.Is(isa.Result):
		return remedy
	case declared.Bits() == want.Type.Bits():
		return remedy + fmt.Sprintf("; cvt converts the value, and mov.b%d keeps the bits", declared.Bits())
	}
	return remedy + "; cvt changes the width"
}

func spaceRemedy(in *Instr, v *Variable) string {
	if len(in.Spaces) > 1 {
		return ""
	}
	for _, word := range in.Modifiers {
		if _, ok := isa.ParseSpace(word); ok {
			if other := isa.Parse(strings.Replace(in.Text, word, v.Space.String(), 1)); other.Mistake() == nil {
				return "write " + other.Text
			}
		}
	}
	if len(in.Spaces) == 0 {
		return fmt.Sprintf("add %s to the instruction, or make a generic address with cvta%[1]s", v.Space)
	}
	return ""
}

func kindRemedy(have *Operand, want *isa.Operand) string {
	switch {
	case want.Kind == isa.Address && (have.Kind == Reg || have.Kind == Var) && !have.Is(Bracketed):
		return "put it in brackets"
	case want.Kind != isa.Value || want.Lengths != nil || want.Is(isa.ConstantOnly):
		return ""
	case have.Kind == Special && want.Is(isa.Result):
		return "special registers cannot be written"
	case have.Kind == Special:
		return "copy it to a register with mov first"
	case want.Is(isa.Result):
		return ""
	case have.Is(Bracketed):
		return "load the value with ld first"
	case have.Kind == Var:
		return "load its value with ld, or take its address with mov"
	}
	return ""
}
