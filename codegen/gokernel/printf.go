package gokernel

import (
	"fmt"
	"go/constant"
	"go/types"
	"strings"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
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
	t := arg.Type()
	takes := func(verbs string) bool { return strings.IndexByte(verbs, verb) >= 0 }
	text, isConstant := arg.(*gossa.Const)
	switch {
	case is(t, types.IsString) && isConstant && takes("vsqxX"):
		p.format.WriteString(strings.ReplaceAll(fmt.Sprintf("%"+flags+string(verb), constant.StringVal(text.Value)), "%", "%%"))
	case is(t, types.IsBoolean) && takes("vt"):
		p.add(flags+"s", p.b.Select(p.scalar(arg), p.cString("true"), p.cString("false")))
	case is(t, types.IsInteger) && takes("vd"):
		p.add(flags+pick(isSigned(t), "lld", "llu"), p.integer(arg))
	case is(t, types.IsInteger) && takes("xXo"):
		n := p.integer(arg)
		if isSigned(t) { // Go prints a sign where C prints the two's complement
			p.add("s", p.b.Select(p.b.CmpConst(ssa.Lt, n, 0), p.cString("-"), p.cString("")))
			n = p.b.Unary(ssa.Abs, n)
		}
		p.add(flags+"ll"+string(verb), n)
	case is(t, types.IsInteger) && takes("c"):
		p.add(flags+"c", p.b.Resize(p.scalar(arg), ssa.I32, false))
	case is(t, types.IsFloat) && takes("veEfFgG"):
		p.add(flags+strings.NewReplacer("v", "g", "F", "f").Replace(string(verb)), p.b.Convert(ssa.FConvert, ssa.F64, p.scalar(arg)))
	case flow.IsPointer(t) && takes("vp"):
		p.add("#"+flags+"llx", p.b.Resize(p.b.Bits(p.scalar(arg)), ssa.I64, false))
	default:
		p.unsupported("print integers, floats, booleans, pointers and constant strings one by one",
			"a GPU cannot print this %s with %%%c", p.typeName(t), verb)
	}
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
