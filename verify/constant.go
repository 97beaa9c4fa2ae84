package verify

import (
	"cmp"
	"math"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// constant is the value of a constant expression (section 4.5.5). Its type is
// S64, U64, F32 or F64, or NoType once an error has been reported.
type constant struct {
	bits uint64
	typ  isa.Type
}

const warpSize = 32

func truth(b bool) constant {
	if b {
		return constant{1, isa.S64}
	}
	return constant{0, isa.S64}
}

func double(f float64) constant { return constant{math.Float64bits(f), isa.F64} }

// float returns v for arithmetic. There ptxas takes the bits of a 0f literal as those of a double.
func (v constant) float() float64 { return math.Float64frombits(v.bits) }

func literal(x *ast.Int) constant {
	if x.Unsigned || x.Value > math.MaxInt64 {
		return constant{x.Value, isa.U64}
	}
	return constant{x.Value, isa.S64}
}

func (c *checker) constant(x ast.Expr) constant {
	switch x := x.(type) {
	case *ast.Int:
		return literal(x)
	case *ast.Float:
		if x.Single {
			return constant{x.Bits, isa.F32}
		}
		return constant{x.Bits, isa.F64}
	case *ast.Paren:
		return c.constant(x.X)
	case *ast.Unary:
		return c.unary(x)
	case *ast.Binary:
		return c.binary(x)
	case *ast.Cast:
		return c.cast(x)
	case *ast.Conditional:
		cond, then, otherwise := c.integer(x.Cond), c.integer(x.Then), c.integer(x.Else)
		if cond.bits != 0 {
			return then
		}
		return otherwise
	case *ast.Ident:
		if x.Name == ast.WarpSize {
			return constant{warpSize, isa.S64}
		}
	case *ast.List:
		if len(x.Elems) == 1 {
			return c.constant(x.Elems[0])
		}
	}
	c.errorf(x.Bounds(), codeConstant, "%s is not a constant", emit.Expr(x))
	return constant{}
}

func (c *checker) integer(x ast.Expr) constant {
	v := c.constant(x)
	if v.typ.IsFloat() {
		c.errorf(x.Bounds(), codeConstant, "%s is a floating-point number, but an integer is needed here", emit.Expr(x))
		return constant{}
	}
	return v
}

func (c *checker) cast(x *ast.Cast) constant {
	typ, _ := isa.ParseType(x.Type)
	if typ != isa.S64 && typ != isa.U64 {
		c.errorf(x.Span, codeConstant, "a constant can be cast only to .s64 or .u64, not to %s", x.Type)
		return constant{}
	}
	v := c.integer(x.X)
	if v.typ != isa.NoType {
		v.typ = typ
	}
	return v
}

func (c *checker) unary(x *ast.Unary) constant {
	if x.Op == ast.Add || x.Op == ast.Sub {
		switch v := c.constant(x.X); {
		case x.Op == ast.Add:
			return v
		case v.typ.IsFloat():
			return double(-v.float())
		default:
			return constant{-v.bits, v.typ}
		}
	}
	switch v := c.integer(x.X); {
	case v.typ == isa.NoType:
		return v
	case x.Op == ast.Not:
		return truth(v.bits == 0)
	default:
		return constant{^v.bits, isa.U64}
	}
}

func isComparison(op ast.Operator) bool { return ast.Less <= op && op <= ast.NotEqual }

func (c *checker) binary(x *ast.Binary) constant {
	evaluate := c.integer
	if x.Op <= ast.Div || isComparison(x.Op) {
		evaluate = c.constant
	}
	a, b := evaluate(x.X), constant{}
	if a.typ != isa.NoType {
		b = evaluate(x.Y)
	}
	switch {
	case a.typ == isa.NoType || b.typ == isa.NoType:
	case a.typ.IsFloat() != b.typ.IsFloat():
		c.errorf(x.Span, codeConstant, "%s has an integer on one side and a floating-point number on the other", x.Op).
			remedy("PTX does not convert between them: write 2.0 for 2")
	case (x.Op == ast.Div || x.Op == ast.Rem) && (b.bits == 0 || b.typ.IsFloat() && b.float() == 0):
		c.errorf(x.Span, codeConstant, "this constant expression divides by zero")
	case a.typ.IsFloat():
		return floatBinary(x.Op, a.float(), b.float())
	default:
		return integerBinary(x.Op, a, b)
	}
	return constant{}
}

func floatBinary(op ast.Operator, a, b float64) constant {
	switch op {
	case ast.Add:
		return double(a + b)
	case ast.Sub:
		return double(a - b)
	case ast.Mul:
		return double(a * b)
	case ast.Div:
		return double(a / b)
	}
	return compare(op, a, b)
}

func compare[T cmp.Ordered](op ast.Operator, a, b T) constant {
	switch op {
	case ast.Less:
		return truth(a < b)
	case ast.Greater:
		return truth(a > b)
	case ast.LessEqual:
		return truth(a <= b)
	case ast.GreaterEqual:
		return truth(a >= b)
	case ast.Equal:
		return truth(a == b)
	}
	return truth(a != b)
}

func integerBinary(op ast.Operator, x, y constant) constant {
	a, b, typ := x.bits, y.bits, isa.U64
	if x.typ == isa.S64 && y.typ == isa.S64 {
		typ = isa.S64
	}
	switch op {
	case ast.Add:
		return constant{a + b, typ}
	case ast.Sub:
		return constant{a - b, typ}
	case ast.Mul:
		return constant{a * b, typ}
	case ast.Div:
		if typ == isa.S64 {
			return constant{uint64(int64(a) / int64(b)), typ}
		}
		return constant{a / b, typ}
	case ast.Rem:
		return constant{a % b, isa.U64}
	case ast.Shl:
		return constant{a << (b % 64), x.typ}
	case ast.Shr:
		if x.typ == isa.S64 {
			return constant{uint64(int64(a) >> (b % 64)), x.typ}
		}
		return constant{a >> (b % 64), x.typ}
	case ast.And:
		return constant{a & b, typ}
	case ast.Xor:
		return constant{a ^ b, typ}
	case ast.Or:
		return constant{a | b, typ}
	case ast.LogicalAnd:
		return truth(a != 0 && b != 0)
	case ast.LogicalOr:
		return truth(a != 0 || b != 0)
	}
	if typ == isa.S64 {
		return compare(op, int64(a), int64(b))
	}
	return compare(op, a, b)
}

// word returns a number of a directive, which must fit in 32 bits.
func (c *checker) word(x *ast.Int) uint32 {
	if x.Value > math.MaxUint32 {
		c.errorf(x.Span, codeConstant, "%d does not fit in 32 bits", x.Value)
	}
	return uint32(min(x.Value, math.MaxUint32))
}

// fits reports whether v keeps its meaning as a t, read as signed or as unsigned.
// Since ~x is unsigned, so is a value that has only ones above t.
func (v constant) fits(t isa.Type) bool {
	switch {
	case v.typ == isa.F64 && t.Bits() == 32:
		return math.IsInf(v.float(), 0) || !math.IsInf(float64(float32(v.float())), 0)
	case v.typ.IsFloat() || t == isa.Pred || t == isa.NoType || t.Bits() >= 64:
		return true
	}
	above := int64(v.bits) >> t.Bits()
	return above == 0 || above == -1 && (v.typ == isa.U64 || v.bits>>(t.Bits()-1)&1 == 1)
}

// convert gives an Immediate of f the bits that it has as a t.
func (o *Operand) convert(t isa.Type, f *Function) {
	if !(constant{o.Value, o.Type}).fits(t) {
		o.Flags, f.Truncates = o.Flags|Truncated, true
	}
	o.Value = convertLiteral(o.Value, o.Type, t)
}
