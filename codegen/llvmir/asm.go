package llvmir

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// assembly is a call of inline assembly on its way to a template.
type assembly struct {
	ssa.Template
	args          []*ssa.Value
	outputs       []asmOutput
	operands      []string // what $N of the source becomes
	before, after string   // the moves that 128-bit operands need
}

type asmOutput struct {
	typ      *ir.Type
	first    int // in Template.Results
	register []wide.Piece
}

func (t *translator) inlineAssembly(in *ir.Instr, asm *ir.Value, args []ir.Value) parts {
	a := &assembly{Template: ssa.Template{Effects: asmEffects(in, asm)}}
	var outputs, inputs []string
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		if code, isOutput := strings.CutPrefix(constraint, "="); isOutput {
			outputs = append(outputs, strings.TrimPrefix(code, "&"))
		} else if constraint != "" && constraint[0] != '~' {
			inputs = append(inputs, strings.TrimPrefix(constraint, "%"))
		}
	}
	types := []*ir.Type{in.Type}
	if len(outputs) != 1 || in.Type.Kind == ir.Void {
		types = in.Type.Fields
	}
	if len(types) != len(outputs) || len(args) != len(inputs) || len(outputs) == 0 && in.Type.Kind != ir.Void {
		t.invalid("constraints %q do not suit the type of this call", asm.Constraints)
	}
	for i, code := range outputs {
		t.asmOutput(a, code, types[i])
	}
	for i, code := range inputs {
		t.asmInput(a, code, &args[i])
	}
	if a.Text = t.substitute(asm.Text, a.operands); a.before+a.after != "" {
		a.Text = "{\n" + a.before + a.Text + "\n" + a.after + "}"
	}
	results := t.b.Asm(&a.Template, a.args...)
	var value parts
	for _, out := range a.outputs {
		value = append(value, t.fromRegister(results[out.first:][:len(out.register)], out.register, out.typ)...)
	}
	return value
}

func asmEffects(in *ir.Instr, asm *ir.Value) (effects ssa.Effects) {
	memory, _ := in.Attrs.Get("memory")
	switch {
	case asm.Bits != 0:
		return ssa.AllEffects
	case strings.Contains(asm.Constraints, "~{memory}"):
		effects = ssa.Reads | ssa.Writes | ssa.Ordered
	case memory == "read" || in.Attrs.Has("readonly"):
		effects = ssa.Reads
	case memory != "none" && !in.Attrs.Has("readnone"):
		effects = ssa.Reads | ssa.Writes
	}
	if in.Attrs.Has("convergent") {
		effects |= ssa.Convergent
	}
	return effects
}

// register returns what holds an operand with a constraint code, and checks that typ fits in it.
func (t *translator) register(code string, typ *ir.Type) []wide.Piece {
	i := strings.Index("bchrlNfdq", code)
	if len(code) != 1 || i < 0 {
		t.refuse("constraint %q of inline assembly is not supported: use b, c, h, r, l, q, f, d or n", code)
	}
	kind := [...]ssa.Type{ssa.Pred, ssa.I16, ssa.I16, ssa.I32, ssa.I64, ssa.I64, ssa.F32, ssa.F64, ssa.I64}[i]
	pieces := []wide.Piece{{Type: kind, Bits: kind.Bits()}}
	if code == "q" {
		pieces = append(pieces, pieces[0])
	}
	fits := typ.Lane().IsScalar() && typ.Lanes()*typ.Lane().Bits <= len(pieces)*kind.Bits()
	if !fits && typ.Kind != ir.Pointer && typ.Kind != ir.Int {
		t.invalid("a value of type %s does not fit constraint %q", typ, code)
	}
	return pieces
}

func (t *translator) fromRegister(values []*ssa.Value, register []wide.Piece, typ *ir.Type) parts {
	return t.b.Regroup(values, register, t.shape(typ).parts)
}

func (t *translator) asmOutput(a *assembly, code string, typ *ir.Type) {
	out := asmOutput{typ, len(a.Results), t.register(code, typ)}
	name := "$" + strconv.Itoa(out.first)
	if len(out.register) == 2 {
		name = "__operand" + strconv.Itoa(len(a.operands))
		a.before += ".reg .b128 " + name + ";\n"
		a.after += fmt.Sprintf("mov.b128 {$%d, $%d}, %s;\n", out.first, out.first+1, name)
	}
	for _, piece := range out.register {
		a.Results = append(a.Results, piece.Type)
	}
	a.outputs, a.operands = append(a.outputs, out), append(a.operands, name)
}

func (t *translator) asmInput(a *assembly, code string, v *ir.Value) {
	number := len(a.Results) + len(a.args)
	if code == "n" || code == "i" {
		a.args, a.operands = append(a.args, t.immediate(v)), append(a.operands, "#"+strconv.Itoa(number))
		return
	}
	name := "$" + strconv.Itoa(number)
	var register []wide.Piece
	tie, err := strconv.Atoi(code)
	switch {
	case err != nil:
		if register = t.register(code, v.Type); len(register) == 2 {
			name = "__operand" + strconv.Itoa(len(a.operands))
			a.before += ".reg .b128 " + name + ";\n"
		}
	case tie < 0 || tie >= len(a.outputs) || !v.Type.Lane().IsScalar():
		t.invalid("constraint %q names no output that this operand can share", code)
	default:
		if name, register = a.operands[tie], a.outputs[tie].register; len(register) == 1 {
			a.Ties = append(a.Ties, ssa.Tie{Result: a.outputs[tie].first, Arg: len(a.args)})
		}
	}
	if len(register) == 2 {
		a.before += fmt.Sprintf("mov.b128 %s, {$%d, $%d};\n", name, number, number+1)
	}
	value := t.operand(v)
	if !v.Type.IsScalar() || len(register) > 1 || !sameRegister(t.out, value[0].Type, register[0].Type) || v.Type.Bits != register[0].Bits {
		value = t.b.Regroup(value, t.shape(v.Type).parts, register)
	}
	a.args, a.operands = append(a.args, value...), append(a.operands, name)
}

// sameRegister reports whether a value may stay as it is, so that the passes can
// still see that a pointer is one.
func sameRegister(m *ssa.Module, have, want ssa.Type) bool {
	return have == want || have.IsPtr() && m.IntType(have) == want
}

func (t *translator) immediate(v *ir.Value) *ssa.Value {
	if g := t.globalOf(v); g != nil && g.Kind == ir.Variable {
		return t.b.Addr(t.declareVariable(g))
	}
	if v.Kind == ir.Local || !v.Type.IsScalar() || v.Type.Bits > 64 {
		t.m.Fail(v.Pos, Invalid, "this operand must be a constant")
	}
	if v.Type.Kind == ir.Int && v.Type.Bits != 64 && v.Type.Bits != 32 {
		return t.b.To(t.integer(v), ssa.I64, v.Type.Bits > 1)
	}
	return t.scalar(v)
}

// substitute turns LLVM's $N and ${N:modifier} into a template's operands.
func (t *translator) substitute(text string, operands []string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i+1:]
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		var reference string
		switch {
		case c == '#' && digits > 0: // only comments hold this; a template would read it as an operand
			out.WriteString("# ")
			continue
		case c != '$':
			out.WriteByte(c)
			continue
		case strings.HasPrefix(rest, "$"), strings.HasPrefix(rest, "("), strings.HasPrefix(rest, ")"), strings.HasPrefix(rest, "|"):
			out.WriteString([...]string{"$$", "{", "}", "|"}[strings.IndexByte("$()|", rest[0])])
			i++
			continue
		case strings.HasPrefix(rest, "{") && strings.Contains(rest, "}"):
			reference, _, _ = strings.Cut(rest[1:], "}")
			i += len(reference) + 2
		default:
			reference = rest[:digits]
			i += digits
		}
		out.WriteString(t.asmOperand(reference, operands))
	}
	return out.String()
}

func (t *translator) asmOperand(reference string, operands []string) string {
	number, modifier, _ := strings.Cut(reference, ":")
	if reference == ":uid" {
		return strconv.Itoa(int(t.pos))
	}
	if modifier != "" && modifier != "r" && modifier != "c" {
		t.refuse("${%s} in inline assembly is not supported", reference)
	}
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= len(operands) {
		t.invalid("$%s in inline assembly names no operand; write $$ for a dollar sign", reference)
	}
	return operands[n]
}
