package gokernel

import (
	"go/token"
	"go/types"
	"slices"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (f *function) binary(v *gossa.BinOp) value {
	t, x, y := v.X.Type(), f.value(v.X), f.value(v.Y)
	switch v.Op {
	case token.EQL:
		return value{f.equalOperands(v, x, y)}
	case token.NEQ:
		return value{f.b.Not(f.equalOperands(v, x, y))}
	case token.LSS:
		return value{f.compare(ssa.Lt, t, x, y)}
	case token.LEQ:
		return value{f.compare(ssa.Le, t, x, y)}
	case token.GTR:
		return value{f.compare(ssa.Gt, t, x, y)}
	case token.GEQ:
		return value{f.compare(ssa.Ge, t, x, y)}
	case token.SHL, token.SHR:
		return value{f.shift(v, x[0], y[0])}
	}
	switch {
	case is(t, types.IsString):
		f.unsupported("copy the parts into an array of bytes", "joining strings needs a heap unless they are constant")
		return nil
	case is(t, types.IsComplex):
		return f.complexArithmetic(v.Op, x, y)
	case is(t, types.IsFloat):
		return value{f.b.Binary(floatOp(v.Op), x[0], y[0])}
	case v.Op == token.QUO || v.Op == token.REM:
		return value{f.divide(v.Op == token.REM, isSigned(t), x[0], y[0])}
	case v.Op == token.AND_NOT:
		return value{f.b.Binary(ssa.And, x[0], f.b.Not(y[0]))}
	}
	op := [...]ssa.Op{token.ADD: ssa.Add, token.SUB: ssa.Sub, token.MUL: ssa.Mul, token.AND: ssa.And, token.OR: ssa.Or, token.XOR: ssa.Xor}
	return value{f.b.Binary(op[v.Op], x[0], y[0])}
}

func floatOp(op token.Token) ssa.Op {
	return [...]ssa.Op{token.ADD: ssa.FAdd, token.SUB: ssa.FSub, token.MUL: ssa.FMul, token.QUO: ssa.FDiv}[op]
}

func (f *function) divide(remainder, signed bool, x, y *ssa.Value) *ssa.Value {
	if y.Op != ssa.Const || y.Int == 0 {
		f.check(f.b.CmpConst(ssa.Ne, y, 0), "integer divide by zero")
	}
	var result, overMinusOne *ssa.Value
	switch {
	case !signed && remainder:
		return f.b.Binary(ssa.URem, x, y)
	case !signed:
		return f.b.Binary(ssa.UDiv, x, y)
	case remainder:
		result, overMinusOne = f.b.Binary(ssa.SRem, x, y), f.b.Const(x.Type, 0)
	default:
		result, overMinusOne = f.b.Binary(ssa.SDiv, x, y), f.b.Neg(x)
	}
	if y.Op == ssa.Const && y.Int != -1 {
		return result
	}
	// Go defines the least integer over -1, and PTX does not.
	return f.b.Select(f.b.CmpConst(ssa.Eq, y, -1), overMinusOne, result)
}

func (f *function) shift(v *gossa.BinOp, x, count *ssa.Value) *ssa.Value {
	if isSigned(v.Y.Type()) && (count.Op != ssa.Const || count.Int < 0) {
		f.check(f.b.CmpConst(ssa.Ge, count, 0), "negative shift amount")
	}
	if count.Type == ssa.I64 && (count.Op != ssa.Const || count.Uint() > 64) {
		count = f.b.BinaryConst(ssa.UMin, count, 64)
	}
	switch {
	case v.Op == token.SHL:
		return f.b.Binary(ssa.Shl, x, count)
	case isSigned(v.Type()):
		return f.b.Binary(ssa.AShr, x, count)
	}
	return f.b.Binary(ssa.LShr, x, count)
}

// complexArithmetic multiplies and divides in float64, as the Go compiler does.
func (f *function) complexArithmetic(op token.Token, x, y value) value {
	if op == token.ADD || op == token.SUB {
		return value{f.b.Binary(floatOp(op), x[0], y[0]), f.b.Binary(floatOp(op), x[1], y[1])}
	}
	parts := slices.Concat(x, y)
	if !f.FastMath || op == token.QUO {
		parts = f.convertFloats(parts, ssa.F64)
	}
	if op == token.QUO {
		return f.convertFloats(f.callRuntime("DivideComplex", parts...), x[0].Type)
	}
	product := func(i, j int) *ssa.Value { return f.b.Binary(ssa.FMul, parts[i], parts[2+j]) }
	re, im := f.b.Binary(ssa.FSub, product(0, 0), product(1, 1)), f.b.Binary(ssa.FAdd, product(0, 1), product(1, 0))
	return f.convertFloats(value{re, im}, x[0].Type)
}

func (f *function) convertFloats(parts value, to ssa.Type) (converted value) {
	for _, part := range parts {
		converted = append(converted, f.b.Convert(ssa.FConvert, to, part))
	}
	return converted
}

// compare orders two numbers or strings.
func (f *function) compare(cond ssa.Cond, t types.Type, x, y value) *ssa.Value {
	switch {
	case is(t, types.IsString):
		return f.b.CmpConst(cond, f.callRuntime("CompareStrings", x[0], x[1], y[0], y[1])[0], 0)
	case is(t, types.IsUnsigned):
		cond |= ssa.Unsigned
	}
	return f.b.Cmp(cond, x[0], y[0])
}

func (f *function) extreme(greatest bool, t types.Type, x, y value) value {
	cond, ops := ssa.Lt, [...]ssa.Op{ssa.FMinimum, ssa.SMin, ssa.UMin}
	if greatest {
		cond, ops = ssa.Gt, [...]ssa.Op{ssa.FMaximum, ssa.SMax, ssa.UMax}
	}
	switch {
	case is(t, types.IsString):
		return f.choose(f.compare(cond, t, y, x), y, x)
	case is(t, types.IsFloat):
		return value{f.b.Binary(ops[0], x[0], y[0])}
	case isSigned(t):
		return value{f.b.Binary(ops[1], x[0], y[0])}
	}
	return value{f.b.Binary(ops[2], x[0], y[0])}
}
