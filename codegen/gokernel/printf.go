package gokernel

import (
	"fmt"
	"go/constant"
	"go/types"
	"strings"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/std/runtime"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxPrinted is the most arguments that CUDA's printf takes.
const maxPrinted = 32

// printer turns a Go format into one for CUDA's vprintf.
type printer struct {
	*function
	format strings.Builder
	args   value
}

func (f *function) printf(call *gossa.CallCommon) {
	var format *gossa.Const
	args, listed := variadicArguments(call.Args[len(call.Args)-1])
	if format, _ = call.Args[0].(*gossa.Const); format == nil || !listed || call.StaticCallee() == nil {
		f.unsupported("", "gpu.Printf must be called directly, with a constant format and its arguments written out")
		return
	}
	p := &printer{function: f}
	for text := constant.StringVal(format.Value); text != ""; {
		literal, rest, found := strings.Cut(text, "%")
		if p.format.WriteString(literal); !found {
			break
		}
		text = strings.TrimLeft(rest, "+-# 0123456789.")
		switch flags := rest[:len(rest)-len(text)]; {
		case strings.HasPrefix(text, "%"):
			p.format.WriteString("%%")
		case text == "" || len(args) == 0:
			f.unsupported("", "the format of gpu.Printf has an unfinished verb, or more verbs than arguments")
			return
		default:
			p.verb(flags, text[0], args[0])
			args = args[1:]
		}
		text = text[1:]
	}
	if len(args) > 0 {
		f.unsupported("", "gpu.Printf has more arguments than its format has verbs")
	}
	p.flush()
}

// print is Go's built-in print or println.
func (f *function) print(line bool, args []gossa.Value) {
	p := &printer{function: f}
	for i, arg := range args {
		if i > 0 && line {
			p.format.WriteByte(' ')
		}
		p.verb("", 'v', arg)
	}
	if line {
		p.format.WriteByte('\n')
	}
	p.flush()
}

// variadicArguments returns the values that go/ssa has packed into a []any.
func variadicArguments(v gossa.Value) (args []gossa.Value, ok bool) {
	slice, ok := v.(*gossa.Slice)
	if !ok {
		_, none := v.(*gossa.Const)
		return nil, none
	}
	array, ok := slice.X.(*gossa.Alloc)
	if !ok || array.Comment != "varargs" {
		return nil, false
	}
	for _, user := range *array.Referrers() {
		if element, ok := user.(*gossa.IndexAddr); ok {
			arg := (*element.Referrers())[0].(*gossa.Store).Val
			if made, ok := arg.(*gossa.MakeInterface); ok {
				arg = made.X
			}
			args = append(args, arg)
		}
	}
	return args, true
}

func (p *printer) verb(flags string, verb byte, arg gossa.Value) {
	if text, ok := arg.(*gossa.Const); ok && is(arg.Type(), types.IsString) && strings.IndexByte("vsqxX", verb) >= 0 {
		p.format.WriteString(strings.ReplaceAll(fmt.Sprintf("%"+flags+string(verb), constant.StringVal(text.Value)), "%", "%%"))
		return
	}
	p.operand(flags, verb, arg.Type(), p.value(arg))
}

func (p *printer) operand(flags string, verb byte, t types.Type, v value) {
	list := func(brackets string, n int, element func(i int)) {
		p.format.WriteString(brackets[:1])
		for i := range n {
			p.format.WriteString(pick(i > 0, " ", ""))
			element(i)
		}
		p.format.WriteString(brackets[1:])
	}
	fields, isStruct := t.Underlying().(*types.Struct)
	array, isArray := t.Underlying().(*types.Array)
	switch takes := func(verbs string) bool { return strings.IndexByte(verbs, verb) >= 0 }; {
	case p.layout(t).inMemory || verb == 'v' && strings.Contains(flags, "#"):
		p.refuse(verb, t)
	case isStruct:
		list("{}", fields.NumFields(), func(i int) {
			if verb == 'v' && strings.Contains(flags, "+") {
				p.format.WriteString(fields.Field(i).Name() + ":")
			}
			p.operand(flags, verb, fields.Field(i).Type(), p.member(t, v, i))
		})
	case isArray && array.Len() <= maxPrinted && (takes("vd") || p.layout(array.Elem()).size > 1): // bytes may mean text
		n := len(p.layout(array.Elem()).fields)
		list("[]", int(array.Len()), func(i int) { p.operand(flags, verb, array.Elem(), v[i*n:][:n]) })
	case verb == 'v' && strings.Contains(flags, "+"):
		p.operand(strings.ReplaceAll(flags, "+", ""), verb, t, v)
	case is(t, types.IsComplex) && takes(floatVerbs):
		p.format.WriteByte('(')
		p.float(flags, verb, v[0])
		p.float("+"+flags, verb, v[1])
		p.format.WriteString("i)")
	case is(t, types.IsString) && takes("vs"):
		text := p.alloca(runtime.MaxPrinted+1, 1)
		p.callRuntime("Terminate", text, v[0], v[1])
		p.add(flags+"s", text)
	case is(t, types.IsBoolean) && takes("vt"):
		p.add(flags+"s", p.b.Select(v[0], p.cString("true"), p.cString("false")))
	case is(t, types.IsInteger) && takes("vdxXoc"):
		p.integer(flags, verb, isSigned(t), p.b.Resize(v[0], ssa.I64, isSigned(t)))
	case is(t, types.IsFloat) && takes(floatVerbs):
		p.float(flags, verb, v[0])
	case flow.IsPointer(t) && takes("vp"):
		p.format.WriteString("0x")
		p.add("llx", p.b.Resize(p.b.Bits(v[0]), ssa.I64, false))
	default:
		p.refuse(verb, t)
	}
}

func (p *printer) refuse(verb byte, t types.Type) {
	p.unsupported("print numbers, booleans, strings, pointers, and small arrays and structs of them",
		"a GPU cannot print this %s with %%%c", p.typeName(t), verb)
}

func (p *printer) integer(flags string, verb byte, signed bool, n *ssa.Value) {
	switch {
	case verb == 'v' || verb == 'd':
		p.add(flags+pick(signed, "lld", "llu"), n)
	case verb == 'c':
		text := p.variable(types.Typ[types.Int64])
		p.callRuntime("EncodeRune", text, n)
		p.add(flags+"s", text)
	case signed: // Go prints a sign where C prints the two's complement
		p.add("s", p.b.Select(p.b.CmpConst(ssa.Lt, n, 0), p.cString("-"), p.cString("")))
		p.add(flags+"ll"+string(verb), p.b.Unary(ssa.Abs, n))
	default:
		p.add(flags+"ll"+string(verb), n)
	}
}

const floatVerbs = "veEfFgG"

func (p *printer) float(flags string, verb byte, x *ssa.Value) {
	p.add(flags+strings.NewReplacer("v", "g", "F", "f").Replace(string(verb)), p.b.Convert(ssa.FConvert, ssa.F64, x))
}

func (p *printer) add(specification string, arg *ssa.Value) {
	p.format.WriteString("%" + specification)
	p.args = append(p.args, arg)
}

func (p *printer) flush() {
	if len(p.args) > maxPrinted {
		p.unsupported("print in several calls", "a GPU prints at most %d values at once", maxPrinted)
	}
	buffer, offset := p.alloca(int64(len(p.args))*flow.WordSize, flow.WordSize), int64(0)
	for _, arg := range p.args {
		size := p.module.Size(arg.Type)
		offset = (offset + size - 1) &^ (size - 1)
		p.b.Store(buffer, offset, arg, int(size))
		offset += size
	}
	p.b.Call(p.extern("vprintf", ssa.I32, ssa.Ptr, ssa.Ptr), p.cString(p.format.String()), buffer)
}
