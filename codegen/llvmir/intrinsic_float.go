package llvmir

import (
	"math"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

func (t *translator) floatIntrinsic(c *intrinsic) (parts, bool) {
	var signature string
	var f func(x *ssa.Value, y wide.Int) wide.Int
	b, to := &t.b, c.in.Type.Lane()
	switch c.stem {
	case "fptosi.sat", "fptoui.sat":
		signature, f = "i:f", func(x *ssa.Value, _ wide.Int) wide.Int { return b.FromFloatSaturating(x, to.Bits, c.stem[4] == 's') }
	case "lround", "llround":
		signature, f = "i:f", func(x *ssa.Value, _ wide.Int) wide.Int { return b.FromFloat(b.Unary(ssa.RoundAway, x), to.Bits, true) }
	case "lrint", "llrint":
		signature, f = "i:f", func(x *ssa.Value, _ wide.Int) wide.Int {
			return b.FromFloat(b.Unary(ssa.RoundToEven, x), to.Bits, true)
		}
	case "convert.to.fp16":
		signature, f = "n:f", func(x *ssa.Value, _ wide.Int) wide.Int {
			return b.Extend(b.Of(b.Bits(b.Convert(ssa.FConvert, ssa.F16, x))), to.Bits, false)
		}
	case "convert.from.fp16":
		signature, f = "f:n", func(x *ssa.Value, _ wide.Int) wide.Int {
			return b.Of(b.Convert(ssa.FConvert, t.limbType(to), b.Convert(ssa.Bitcast, ssa.F16, b.Resize(x, ssa.I16, false))))
		}
	case "canonicalize": // adding -0 quiets a NaN, and flushes a subnormal where that is asked for
		signature, f = "f:=", func(x *ssa.Value, _ wide.Int) wide.Int {
			return b.Of(b.Binary(ssa.FAdd, x, b.Const(x.Type, 1<<(to.Bits-1))))
		}
	case "is.fpclass":
		signature, f = "i:fn", func(x *ssa.Value, _ wide.Int) wide.Int {
			return b.Extend(b.Of(t.inClass(x, c.args[0].Type.Lane(), t.constant(c, 1))), to.Bits, false)
		}
	case "powi":
		signature, f = "f:=n", func(x *ssa.Value, n wide.Int) wide.Int { return b.Of(t.power(x, b.To(n, ssa.I32, true))) }
	case "ldexp":
		signature, f = "f:=i", func(x *ssa.Value, n wide.Int) wide.Int { return b.Of(t.scale(x, n)) }
	case "frexp", "modf", "sincos":
		return t.twoResults(c), true
	case "fptrunc.round":
		return t.roundedTruncation(c), true
	case "sin", "cos", "tan", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "asin", "acos", "atan", "sinh", "cosh":
		signature, f = "f:=", func(x *ssa.Value, _ wide.Int) wide.Int { return b.Of(t.transcendental(c, c.stem, x)) }
	case "pow", "atan2":
		signature, f = "f:==", func(x *ssa.Value, y wide.Int) wide.Int { return b.Of(t.transcendental(c, c.stem, x, y.Limbs[0])) }
	default:
		return nil, false
	}
	t.want(c, signature)
	return t.lanewise(c.in, c.args, ssa.Invalid, func(_ *translator, l lanes) wide.Int { return f(l.x.Limbs[0], l.y) }), true
}

// inClass tests ranges of the magnitude's bits. The mask has a bit for each of:
// signalling and quiet NaN, then infinity, normal, subnormal and zero with a
// minus sign, then the same in reverse with a plus sign.
func (t *translator) inClass(x *ssa.Value, typ *ir.Type, mask int64) *ssa.Value {
	b, bits := &t.b, t.b.Bits(x)
	sign, normal := int64(1)<<(typ.Bits-1), int64(1)<<typ.Fraction()
	infinity := sign - normal
	magnitude, result := b.BinaryConst(ssa.And, bits, sign-1), b.Bool(false)
	within := func(v *ssa.Value, low, end int64) {
		result = b.Binary(ssa.Or, result, b.CmpConst(ssa.ULt, b.BinaryConst(ssa.Sub, v, low), end-low))
	}
	bounds := [...]int64{0, 1, normal, infinity, infinity + 1, infinity + normal/2, sign}
	for i, class := range [...][2]int{{6, 5}, {7, 4}, {8, 3}, {9, 2}, {0, 0}, {1, 1}} {
		switch plus, minus := mask>>class[0]&1 != 0, mask>>class[1]&1 != 0; {
		case plus && minus:
			within(magnitude, bounds[i], bounds[i+1])
		case plus:
			within(bits, bounds[i], bounds[i+1])
		case minus:
			within(bits, sign+bounds[i], sign+bounds[i+1])
		}
	}
	return result
}

// like returns the constant x in the type of v.
func (t *translator) like(v *ssa.Value, x float64) *ssa.Value {
	return t.b.Convert(ssa.FConvert, v.Type, t.b.Float(max(v.Type, ssa.F32), x))
}

// power multiplies by repeated squaring.
func (t *translator) power(x, n *ssa.Value) *ssa.Value {
	b, one := &t.b, t.like(x, 1)
	result := one
	if n.Op == ssa.Const {
		for left := max(n.Int, -n.Int); left != 0; left, x = left>>1, b.Binary(ssa.FMul, x, x) {
			if left&1 != 0 {
				result = b.Binary(ssa.FMul, result, x)
			}
		}
	} else {
		result = b.Repeat(parts{one, x, b.Unary(ssa.Abs, n)}, func(s parts) (parts, *ssa.Value) {
			product := b.Select(b.Resize(s[2], ssa.Pred, false), b.Binary(ssa.FMul, s[0], s[1]), s[0])
			left := b.BinaryConst(ssa.LShr, s[2], 1)
			return parts{product, b.Binary(ssa.FMul, s[1], s[1]), left}, b.CmpConst(ssa.Ne, left, 0)
		})[0]
	}
	return b.Select(b.CmpConst(ssa.Lt, n, 0), b.Binary(ssa.FDiv, one, result), result)
}

// scale is ldexp. It works in doubles, in three steps. If one before the last
// rounds, the result is zero either way.
func (t *translator) scale(x *ssa.Value, exponent wide.Int) *ssa.Value {
	b := &t.b
	b.Math &= ssa.FlushToZero
	clamp := func(n *ssa.Value, low, high int64) *ssa.Value {
		return b.BinaryConst(ssa.SMax, b.BinaryConst(ssa.SMin, n, high), low)
	}
	n := b.Resize(clamp(b.To(exponent, max(wide.Container(exponent.Bits), ssa.I32), true), -2200, 2200), ssa.I32, true)
	double := b.Convert(ssa.FConvert, ssa.F64, x)
	if x.Type != ssa.F64 {
		return b.Convert(ssa.FConvert, x.Type, b.Binary(ssa.FMul, double, b.PowerOfTwo(clamp(n, -400, 400))))
	}
	last := clamp(n, -1022, 1023)
	rest := b.Binary(ssa.Sub, n, last)
	middle := clamp(rest, -1022, 1023)
	for _, step := range [...]*ssa.Value{b.Binary(ssa.Sub, rest, middle), middle, last} {
		double = b.Binary(ssa.FMul, double, b.PowerOfTwo(step))
	}
	return double
}

func (t *translator) twoResults(c *intrinsic) parts {
	t.want(c, "?:f")
	b, typ, second := &t.b, c.args[0].Type, c.args[0].Type
	if c.stem == "frexp" {
		second = t.m.LanesOf(typ, t.m.IntType(32))
	}
	t.require(c, c.in.Type == t.m.StructOf(typ, second))
	value := t.operand(&c.args[0])
	results := b.Slice(2 * len(value))
	for i, x := range value {
		switch first, other := &results[i], &results[len(value)+i]; c.stem {
		case "sincos":
			*first, *other = t.transcendental(c, "sin", x), t.transcendental(c, "cos", x)
		case "modf":
			*other = b.Unary(ssa.RoundToZero, x)
			*first = b.Binary(ssa.CopySign, b.Select(b.Cmp(ssa.Eq, x, *other), b.Const(x.Type, 0), b.Binary(ssa.FSub, x, *other)), x)
		default:
			*first, *other = t.fraction(x)
		}
	}
	return results
}

// fraction is frexp.
func (t *translator) fraction(x *ssa.Value) (fraction, exponent *ssa.Value) {
	b := &t.b
	double := b.Convert(ssa.FConvert, ssa.F64, x)
	magnitude := b.Unary(ssa.FAbs, double)
	boost := b.Select(b.Cmp(ssa.Lt, magnitude, b.Float(ssa.F64, 0x1p-1022)), b.Const(ssa.I32, 64), b.Const(ssa.I32, 0))
	low, high := b.Unpack(b.Bits(b.Binary(ssa.FMul, double, b.PowerOfTwo(boost))))
	exponent = b.Binary(ssa.Sub, b.BinaryConst(ssa.Sub, b.BinaryConst(ssa.And, b.BinaryConst(ssa.LShr, high, 20), 0x7ff), 1022), boost)
	high = b.BinaryConst(ssa.Or, b.BinaryConst(ssa.And, high, ^(0x7ff<<20)), 1022<<20)
	fraction = b.Convert(ssa.FConvert, x.Type, b.Convert(ssa.Bitcast, ssa.F64, b.Pack(low, high)))
	ordinary := b.Binary(ssa.And, b.CmpConst(ssa.Gt, magnitude, 0), b.Cmp(ssa.Lt, magnitude, b.Float(ssa.F64, math.Inf(1))))
	return b.Select(ordinary, fraction, x), b.Select(ordinary, exponent, b.Const(ssa.I32, 0))
}

func (t *translator) roundedTruncation(c *intrinsic) parts {
	t.want(c, "f:f?")
	t.require(c, c.args[1].Kind == ir.Metadata && c.in.Type.Lane().Bits < c.args[0].Type.Lane().Bits)
	for _, mode := range [...][2]string{{"tonearest", "rn"}, {"towardzero", "rz"}, {"downward", "rm"}, {"upward", "rp"}} {
		if c.args[1].Text != "round."+mode[0] {
			continue
		}
		return t.lanewise(c.in, c.args[:1], ssa.Invalid, func(t *translator, l lanes) wide.Int {
			x, to := l.x.Limbs[0], t.limbType(c.in.Type.Lane())
			return t.b.Of(t.b.Instr("cvt."+mode[1]+"."+to.String()+"."+x.Type.String()+" $0, $1;", to, 0, x))
		})
	}
	t.refuse("rounding mode %q is not supported", c.args[1].Text)
	return nil
}

// transcendental uses the hardware's approximation where that is allowed, and
// otherwise libdevice, if it has been linked in.
func (t *translator) transcendental(c *intrinsic, name string, args ...*ssa.Value) *ssa.Value {
	typ, library := args[0].Type, "__nv_"+name
	if typ != ssa.F64 {
		library += "f"
		for i, x := range args {
			args[i] = t.b.Convert(ssa.FConvert, ssa.F32, x)
		}
		if name == "exp2" || t.b.Math&ssa.Approximate != 0 {
			if result := t.approximate(name, args); result != nil {
				return t.b.Convert(ssa.FConvert, typ, result)
			}
		}
	}
	g := t.m.Lookup(library)
	if g == nil || g.Kind != ir.Function || g == t.body.Func || g.Type.Len != len(args) || g.Type.Elem != g.Type.Fields[0] || !g.Type.Elem.IsFloat() {
		t.refuse("PTX has no exact instruction for %s: link libdevice, which has %s, or for floats allow an approximation with --fast-math", c.name, library)
	}
	return t.b.Convert(ssa.FConvert, typ, t.b.Call(t.declareFunc(g), args...)[0])
}

func (t *translator) approximate(name string, args []*ssa.Value) *ssa.Value {
	b, x := &t.b, args[0]
	unit := func(opcode string, x *ssa.Value) *ssa.Value {
		if opcode += ".approx"; b.Math&ssa.FlushToZero != 0 && !strings.HasPrefix(opcode, "tanh") {
			opcode += ".ftz"
		}
		return b.Instr(opcode+".f32 $0, #1;", ssa.F32, 0, x)
	}
	times := func(x *ssa.Value, factor float64) *ssa.Value { return b.Binary(ssa.FMul, x, b.Float(ssa.F32, factor)) }
	switch name {
	case "sin", "cos", "tanh":
		return unit(name, x)
	case "tan":
		return b.Binary(ssa.FDiv, unit("sin", x), unit("cos", x))
	case "exp2":
		return unit("ex2", x)
	case "exp":
		return unit("ex2", times(x, math.Log2E))
	case "exp10":
		return unit("ex2", times(x, math.Ln10/math.Ln2))
	case "log2":
		return unit("lg2", x)
	case "log":
		return times(unit("lg2", x), math.Ln2)
	case "log10":
		return times(unit("lg2", x), math.Ln2/math.Ln10)
	}
	return nil
}
