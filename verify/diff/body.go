package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// body is a function as lines of text with holes, which local names fill.
type body struct {
	*side
	function *verify.Function
	lines    []line
	locals   []local // registers, then a label for each place in the code, then variables

	variables  map[*verify.Variable]int32
	prototypes []*ast.Prototype // beside those of function
	text       []byte           // of the line being written
	uses       []use
	lineUses   int // where those of that line start
}

// hole marks where a line takes a local's name. PTX text cannot hold it.
const hole = "\x00"

type line struct {
	shape string
	uses  []use // one for each hole
	span  ast.Span
}

type use struct {
	local   int32
	defines bool
}

// local is something whose name does not matter. It may only stand for one of the same class.
type local struct{ name, class string }

// body takes over the memory of the one that it returned last.
func (s *side) body(f *verify.Function) *body {
	b := &s.last
	*b = body{
		side: s, function: f, variables: map[*verify.Variable]int32{}, text: b.text,
		lines: slices.Grow(b.lines[:0], len(f.Code)), uses: slices.Grow(b.uses[:0], 3*len(f.Code)),
		locals: slices.Grow(b.locals[:0], len(f.Registers)+len(f.Code)+1),
	}
	for _, r := range f.Registers {
		b.locals = append(b.locals, local{r.Name, s.storedType(r.Type).String()})
	}
	b.locals = append(b.locals, make([]local, len(f.Code)+1)...)
	for i, v := range slices.Concat(f.Results, f.Params) {
		position := "parameter " + strconv.Itoa(i)
		b.addVariable(v, position)
		for element, register := range v.Registers {
			b.locals[register].class = position + "." + strconv.Itoa(element)
		}
	}
	for _, v := range declared(f) {
		summary := s.variable(v).String()
		b.put(summary + " ")
		b.name(b.addVariable(v, "variable"), true)
		b.endLine(v.Syntax.Span)
	}
	b.writeCode()
	return b
}

// declared returns the variables of f that take memory whether or not they are used.
func declared(f *verify.Function) []*verify.Variable {
	return slices.DeleteFunc(slices.Clone(f.Variables), func(v *verify.Variable) bool { return v.Space == isa.Param })
}

func (b *body) addVariable(v *verify.Variable, class string) int32 {
	b.variables[v] = int32(len(b.locals))
	b.locals = append(b.locals, local{v.Name, class})
	return b.variables[v]
}

func (b *body) label(index int32) int32 { return int32(len(b.function.Registers)) + index }

// writeCode writes the instructions, with the pragmas and the labels in use between them.
func (b *body) writeCode() {
	code := b.function.Code
	for i := range code {
		b.markLabels(code[i].Operands)
		if in := &code[i]; in.Opcode == "bra" {
			b.locals[b.label(in.Operands[0].Index)].name = emit.Expr(in.Syntax.Operands[0])
		}
	}
	pragmas := b.scanSyntax()
	for i := range int32(len(code) + 1) {
		span := b.function.Syntax.Span
		if span.Start = span.End - 1; int(i) < len(code) {
			span = code[i].Syntax.Span
		}
		pragmas = b.writePragmas(pragmas, i, true)
		if b.locals[b.label(i)].class != "" {
			b.name(b.label(i), true)
			b.put(":")
			b.endLine(span)
		}
		pragmas = b.writePragmas(pragmas, i, false)
		if int(i) < len(code) {
			b.instruction(&code[i])
			b.endLine(span)
		}
	}
}

func (b *body) markLabels(operands []verify.Operand) {
	for i := range operands {
		if o := &operands[i]; o.Kind == verify.Label {
			b.locals[b.label(o.Index)].class = "label"
		} else {
			b.markLabels(o.Elems)
		}
	}
}

// pragma is one in a body. Before a label it belongs to another basic block than after it.
type pragma struct {
	*ast.Pragma
	next        int32 // the instruction that follows
	beforeLabel bool
}

// writePragmas writes those at the start of list that stand at the given place, and returns the rest.
func (b *body) writePragmas(list []pragma, next int32, beforeLabel bool) []pragma {
	for ; len(list) > 0 && list[0].next == next && list[0].beforeLabel == beforeLabel; list = list[1:] {
		b.put(emit.Stmt(list[0].Pragma))
		b.endLine(list[0].Span)
	}
	return list
}

// scanSyntax finds what the resolved form leaves out: pragmas, the directives
// of prototypes, and the names of labels that only a table lists.
func (b *body) scanSyntax() (pragmas []pragma) {
	if b.function.Syntax.Body == nil {
		return nil
	}
	next := int32(0)
	ast.Inspect(b.function.Syntax.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Instr:
			next++
		case *ast.Pragma:
			pragmas = append(pragmas, pragma{Pragma: n, next: next})
		case *ast.Prototype:
			b.prototypes = append(b.prototypes, n)
		case *ast.Label:
			label := &b.locals[b.label(next)]
			if label.name = cmp.Or(label.name, n.Name); label.name == n.Name {
				for i := len(pragmas) - 1; i >= 0 && pragmas[i].next == next; i-- {
					pragmas[i].beforeLabel = true
				}
			}
		case *ast.Block:
			return true
		}
		return false
	})
	return pragmas
}

func (b *body) put(text string) { b.text = append(b.text, text...) }

func (b *body) name(local int32, defines bool) {
	b.put(hole)
	b.uses = append(b.uses, use{local, defines})
}

func (b *body) endLine(span ast.Span) {
	shape, known := b.shapes[string(b.text)]
	if !known {
		shape = string(b.text)
		b.shapes[shape] = shape
	}
	b.lines = append(b.lines, line{shape, b.uses[b.lineUses:], span})
	b.text, b.lineUses = b.text[:0], len(b.uses)
}

func (b *body) instruction(in *verify.Instr) {
	if in.Guard != verify.NoGuard {
		if b.put("@"); in.Negated {
			b.put("!")
		}
		b.name(in.Guard, false)
		b.put(" ")
	}
	mnemonic, untyped := b.mnemonic(b.function, in)
	if b.put(mnemonic); len(in.Operands) > 0 {
		b.put(" ")
	}
	b.operands("", in.Operands, ", ", ";", untyped)
}

func (b *body) operands(open string, list []verify.Operand, separator, close string, untyped bool) {
	b.put(open)
	for i := range list {
		if i > 0 {
			b.put(separator)
		}
		o := &list[i]
		bracketed := o.Is(verify.Bracketed) || o.Kind == verify.Tuple
		if bracketed {
			b.put("[")
		}
		if b.operand(o, untyped); bracketed && o.Is(verify.Selected) {
			b.put("].unified")
		} else if bracketed {
			b.put("]")
		}
	}
	b.put(close)
}

func (b *body) operand(o *verify.Operand, untyped bool) {
	if o.Is(verify.Negated) && o.Type == isa.Pred {
		b.put("!")
	} else if o.Is(verify.Negated) {
		b.put("-")
	}
	switch o.Kind {
	case verify.Immediate:
		b.immediate(o, untyped)
		return
	case verify.Reg:
		b.name(o.Index, o.Is(verify.Written))
	case verify.Label:
		b.name(b.label(o.Index), false)
	case verify.Special:
		b.put(isa.Special(o.Index).String())
	case verify.Func:
		b.put(b.Functions[o.Index].Name)
	case verify.Sink:
		b.put(ast.Sink)
	case verify.Var:
		b.variableName(b.Variables[o.Index])
	case verify.Element:
		b.variableName(b.Variables[o.Index])
		b.operands("["+b.Variables[o.Index].Decl.Type+" ", o.Elems, "", "]", untyped)
	case verify.Prototype:
		s := b.function.Prototypes[o.Index]
		b.put(fmt.Sprintf("(%s) _ (%s)", strings.Join(b.parameters(s.Results), ", "), strings.Join(b.parameters(s.Params), ", ")))
		if text := directives(b.prototypes[o.Index].Directives); text != "" {
			b.put(" " + text)
		}
	case verify.Pair:
		b.operands("", o.Elems, "|", "", untyped)
	case verify.List:
		b.operands("(", o.Elems, ", ", ")", untyped)
	case verify.Tuple:
		b.operands("", o.Elems, ", ", "", untyped)
	default:
		b.operands("{", o.Elems, ", ", "}", untyped)
	}
	if o.Is(verify.Selected) && !o.Is(verify.Bracketed) {
		b.put(o.Selector())
	} else if o.Value != 0 {
		b.text = strconv.AppendInt(append(b.text, '+'), int64(o.Value), 10)
	}
}

func (b *body) variableName(v *verify.Variable) {
	local, known := b.variables[v]
	switch {
	case known:
		b.name(local, false)
	case v.Function == nil:
		b.put(v.Name)
	default: // an argument or result of a call
		b.name(b.addVariable(v, b.variable(v).String()), false)
	}
}

func (b *body) immediate(o *verify.Operand, untyped bool) {
	bits := o.Type.Bits()
	switch {
	case o.Type == isa.F32 && !untyped:
		b.text = fmt.Appendf(b.text, "0f%08X", o.Value)
	case o.Type == isa.F64 && !untyped:
		b.text = fmt.Appendf(b.text, "0d%016X", o.Value)
	case bits >= 8 && bits < 64 && !o.Is(verify.Bracketed):
		b.text = strconv.AppendInt(b.text, int64(o.Value)<<(64-bits)>>(64-bits), 10)
	default:
		b.text = strconv.AppendInt(b.text, int64(o.Value), 10)
	}
}
