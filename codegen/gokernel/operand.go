package gokernel

import (
	"cmp"
	"go/constant"
	"go/types"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// value returns the translation of an operand.
func (f *function) value(v gossa.Value) value {
	switch v := v.(type) {
	case *gossa.Const:
		return f.constant(v)
	case *gossa.Global:
		return value{f.address(f.global(v))}
	case *gossa.Function:
		return value{f.address(f.table("func", littleEndian(f.funcID(v), flow.WordSize)))}
	}
	return f.values[v]
}

func (f *function) scalar(v gossa.Value) *ssa.Value { return f.value(v)[0] }

// integer returns v as an I64.
func (f *function) integer(v gossa.Value) *ssa.Value {
	return f.b.Resize(f.scalar(v), ssa.I64, isSigned(v.Type()))
}

func (f *function) int(n int64) *ssa.Value { return f.b.Const(ssa.I64, n) }

func (f *function) constant(c *gossa.Const) value {
	t := c.Type()
	if c.Value == nil {
		return f.zero(t)
	}
	switch scalar := f.layout(t).fields[0].Type; {
	case is(t, types.IsBoolean):
		return value{f.b.Bool(constant.BoolVal(c.Value))}
	case is(t, types.IsString):
		text := constant.StringVal(c.Value)
		return value{f.cString(text), f.int(int64(len(text)))}
	case is(t, types.IsComplex):
		return value{f.float(scalar, constant.Real(c.Value)), f.float(scalar, constant.Imag(c.Value))}
	case is(t, types.IsFloat):
		return value{f.float(scalar, c.Value)}
	case is(t, types.IsUnsigned):
		return value{f.b.Const(scalar, int64(c.Uint64()))}
	default:
		return value{f.b.Const(scalar, c.Int64())}
	}
}

func (f *function) float(t ssa.Type, x constant.Value) *ssa.Value {
	rounded, _ := constant.Float64Val(x)
	if t == ssa.F32 {
		single, _ := constant.Float32Val(x)
		rounded = float64(single)
	}
	return f.b.Float(t, cmp.Or(rounded, 0)) // a constant is never -0
}

func (f *function) zero(t types.Type) (zeros value) {
	if tuple, ok := t.(*types.Tuple); ok {
		for element := range tuple.Variables() {
			zeros = append(zeros, f.zero(element.Type())...)
		}
		return zeros
	}
	if f.layout(t).inMemory {
		return value{f.variable(t)}
	}
	for _, field := range f.layout(t).fields {
		zeros = append(zeros, f.b.Const(field.Type, 0))
	}
	return zeros
}
