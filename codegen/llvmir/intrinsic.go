package llvmir

import (
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// intrinsic is one call of a function whose name starts with "llvm.".
type intrinsic struct {
	in   *ir.Instr
	name string // in full
	stem string // without "llvm." and the types that overload it
	args []ir.Value
}

func (t *translator) intrinsic(in *ir.Instr, name string, args []ir.Value) parts {
	c := intrinsic{in: in, name: name, stem: stem(name[len("llvm."):]), args: args}
	if strings.HasPrefix(name, "llvm.nvvm.") {
		return t.nvvm(&c)
	}
	if op, signature := plainOp(c.stem); op != ssa.Invalid {
		if c.stem == "fmuladd" { // it need not be fused
			t.b.Math |= ssa.Contract
		}
		return t.plain(&c, op, signature)
	}
	for _, family := range [...]func(*translator, *intrinsic) (parts, bool){
		(*translator).hint, (*translator).memoryIntrinsic, (*translator).integerIntrinsic, (*translator).floatIntrinsic,
	} {
		if value, ok := family(t, &c); ok {
			return value
		}
	}
	t.refuse("intrinsic %s is not supported", name)
	return nil
}

// stem drops words such as ".v4f32" and ".p0" from the end of a name.
func stem(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		digits := strings.TrimLeft(name[dot+1:], "abfipv")
		if dot < 0 || digits == "" || len(name)-dot-len(digits) > 3 || digits[0] < '0' || digits[0] > '9' || name[dot+1:] == "fp16" {
			return name
		}
		name = name[:dot]
	}
}

// want checks a call against a signature: a letter for the result, a colon, and
// one for each argument.
//
//	v void         b i1           p a pointer     n a scalar integer   ? anything
//	i integers     f floats       = the type of the result             ^ that of the argument before
//
// i and f may be vectors, of as many lanes as the first argument.
func (t *translator) want(c *intrinsic, signature string) {
	ok := len(c.args) == len(signature)-2
	for i := 0; ok && i < len(signature); i++ {
		typ := c.in.Type
		if i >= 2 {
			typ = c.args[i-2].Type
		}
		switch letter := signature[i]; letter {
		case 'v':
			ok = typ.Kind == ir.Void
		case 'b':
			ok = typ.IsInt(1)
		case 'p':
			ok = typ.Kind == ir.Pointer
		case 'n':
			ok = typ.Kind == ir.Int
		case '=':
			ok = typ == c.in.Type
		case '^':
			ok = typ == c.args[i-3].Type
		case 'i', 'f':
			ok = typ.Lanes() == c.args[0].Type.Lanes() && (letter == 'i' && typ.Lane().Kind == ir.Int || letter == 'f' && typ.Lane().IsFloat())
		}
	}
	t.require(c, ok)
}

func (t *translator) require(c *intrinsic, ok bool) {
	if !ok {
		t.invalid("%s does not take these operands, or give this result", c.name)
	}
}

func (t *translator) constant(c *intrinsic, i int) int64 {
	n, ok := c.args[i].Int()
	if !ok {
		t.m.Fail(c.args[i].Pos, Invalid, "this operand of %s must be a constant", c.name)
	}
	return n
}

// plainOp returns the operation that an intrinsic is, if the SSA has it.
func plainOp(stem string) (op ssa.Op, signature string) {
	for _, row := range plainOps {
		if row.stem == stem {
			return row.op, row.signature
		}
	}
	return ssa.Invalid, ""
}

var plainOps = [...]struct {
	stem      string
	op        ssa.Op
	signature string
}{
	{"fma", ssa.FMA, "f:==="}, {"fmuladd", ssa.FMA, "f:==="}, {"fabs", ssa.FAbs, "f:="}, {"sqrt", ssa.Sqrt, "f:="},
	{"minnum", ssa.FMin, "f:=="}, {"maxnum", ssa.FMax, "f:=="}, {"minimumnum", ssa.FMin, "f:=="}, {"maximumnum", ssa.FMax, "f:=="},
	{"minimum", ssa.FMinimum, "f:=="}, {"maximum", ssa.FMaximum, "f:=="}, {"copysign", ssa.CopySign, "f:=="},
	{"floor", ssa.Floor, "f:="}, {"ceil", ssa.Ceil, "f:="}, {"trunc", ssa.RoundToZero, "f:="}, {"round", ssa.RoundAway, "f:="},
	{"rint", ssa.RoundToEven, "f:="}, {"nearbyint", ssa.RoundToEven, "f:="}, {"roundeven", ssa.RoundToEven, "f:="},
	{"smin", ssa.SMin, "i:=="}, {"smax", ssa.SMax, "i:=="}, {"umin", ssa.UMin, "i:=="}, {"umax", ssa.UMax, "i:=="},
	{"abs", ssa.Abs, "i:=b"}, {"fshl", ssa.FunnelLeft, "i:==="}, {"fshr", ssa.FunnelRight, "i:==="},
	{"ctpop", ssa.PopCount, "i:="}, {"ctlz", ssa.LeadingZeros, "i:=b"}, {"cttz", ssa.TrailingZeros, "i:=b"},
	{"bitreverse", ssa.ReverseBits, "i:="}, {"bswap", ssa.ReverseBytes, "i:="},
}

func (t *translator) plain(c *intrinsic, op ssa.Op, signature string) parts {
	if signature == "i:=b" && len(c.args) == 1 { // old IR lacks the flag that makes a result poison
		signature = "i:="
	}
	t.want(c, signature)
	t.require(c, op != ssa.ReverseBytes || c.in.Type.Lane().Bits%16 == 0)
	return t.lanewise(c.in, c.args[:strings.Count(signature, "=")], op, func(t *translator, l lanes) wide.Int {
		switch l.op {
		case ssa.Abs:
			return t.b.Abs(l.x)
		case ssa.FunnelLeft, ssa.FunnelRight:
			return t.b.Funnel(l.op, l.x, l.y, l.z)
		case ssa.PopCount, ssa.LeadingZeros, ssa.TrailingZeros:
			return t.b.Count(l.op, l.x)
		case ssa.ReverseBits, ssa.ReverseBytes:
			return t.b.Reverse(l.op, l.x)
		}
		return t.arithmetic(l)
	})
}

// hint covers the intrinsics that compute nothing.
func (t *translator) hint(c *intrinsic) (parts, bool) {
	switch c.stem {
	case "lifetime.start", "lifetime.end", "dbg.declare", "dbg.value", "dbg.addr", "dbg.label", "dbg.assign", "invariant.end",
		"experimental.noalias.scope.decl", "donothing", "sideeffect", "var.annotation", "prefetch", "fake.use", "pseudoprobe", "va_end":
		t.require(c, c.in.Type.Kind == ir.Void)
	case "invariant.start":
		return t.operand(&ir.Value{Kind: ir.Zero, Type: c.in.Type}), true
	case "assume":
		t.want(c, "v:b")
		if cond := t.scalar(&c.args[0]); cond.Op != ssa.Const {
			t.b.Assume(cond)
		}
	case "expect", "expect.with.probability", "launder.invariant.group", "strip.invariant.group", "ptr.annotation",
		"annotation", "ssa.copy", "arithmetic.fence":
		t.require(c, len(c.args) > 0 && c.args[0].Type == c.in.Type)
		if c.stem == "arithmetic.fence" {
			return t.freeze(t.operand(&c.args[0])), true
		}
		return t.operand(&c.args[0]), true
	case "is.constant":
		t.want(c, "b:?")
		return t.b.One(t.b.Bool(c.args[0].Kind == ir.Scalar || c.args[0].Kind == ir.Zero)), true
	case "objectsize": // it is never known: 0 for a lower bound, and -1 for an upper
		t.require(c, len(c.args) > 1 && c.in.Type.Kind == ir.Int)
		return t.b.Constant(c.in.Type.Bits, ^t.constant(c, 1)).Limbs, true
	case "trap", "ubsantrap":
		t.require(c, c.in.Type.Kind == ir.Void)
		t.b.Trap()
		t.b.Block = t.b.NewBlock()
	case "debugtrap":
		t.want(c, "v:")
		t.b.Instr("brkpt;", ssa.Void, ssa.AllEffects)
	case "readcyclecounter":
		return t.template(c, "read.ptx.sreg.clock64"), true
	case "readsteadycounter":
		return t.template(c, "read.ptx.sreg.globaltimer"), true
	default:
		return nil, false
	}
	return nil, true
}

func (t *translator) integerIntrinsic(c *intrinsic) (parts, bool) {
	if operation, ok := strings.CutPrefix(strings.TrimPrefix(c.stem, "experimental."), "vector.reduce."); ok {
		return t.reduce(c, strings.TrimPrefix(operation, "v2."))
	}
	first, kind, _ := strings.Cut(c.stem, ".")
	if len(first) != 4 || first[0] != 's' && first[0] != 'u' {
		return nil, false
	}
	signed, op := first[0] == 's', opNamed(first[1:])
	switch {
	case kind == "with.overflow" && op >= ssa.Add && op <= ssa.Mul:
		return t.withOverflow(c, op, signed), true
	case kind == "sat" && (op == ssa.Add || op == ssa.Sub || op == ssa.Shl):
		t.want(c, "i:==")
		return t.lanewise(c.in, c.args, op, func(t *translator, l lanes) wide.Int { return t.b.Saturate(op, signed, l.x, l.y) }), true
	case kind == "" && op == ssa.Cmp:
		t.want(c, "i:i^")
		sign := ssa.Unsigned
		if signed {
			sign = 0
		}
		return t.lanewise(c.in, c.args, op, func(t *translator, l lanes) wide.Int {
			bits := c.in.Type.Lane().Bits
			greater := t.b.Extend(t.b.Of(t.b.Compare(ssa.Gt|sign, l.x, l.y)), bits, false)
			return t.b.Choose(t.b.Compare(ssa.Lt|sign, l.x, l.y), t.b.Constant(bits, -1), greater)
		}), true
	}
	return nil, false
}

// opNamed returns the arithmetic operation that the SSA prints as name.
func opNamed(name string) ssa.Op {
	for op := ssa.Add; op <= ssa.Cmp; op++ {
		if op.String() == name {
			return op
		}
	}
	return ssa.Invalid
}

func (t *translator) withOverflow(c *intrinsic, op ssa.Op, signed bool) parts {
	t.want(c, "?:i^")
	typ := c.args[0].Type
	t.require(c, c.in.Type == t.m.StructOf(typ, t.m.LanesOf(typ, t.m.IntType(1))))
	var flags parts
	results := t.lanewise(c.in, c.args, op, func(t *translator, l lanes) wide.Int {
		result, overflow := t.b.Overflow(op, signed, l.x, l.y)
		flags = append(flags, overflow)
		return result
	})
	return append(results[:len(results):len(results)], flags...)
}

func (t *translator) reduce(c *intrinsic, operation string) (parts, bool) {
	op := opNamed(operation)
	if !op.IsCommutative() || op == ssa.FMA || op == ssa.SMulHi || op == ssa.UMulHi {
		return nil, false
	}
	starts := 0 // fadd and fmul have a first value
	if op == ssa.FAdd || op == ssa.FMul {
		starts = 1
	}
	t.require(c, len(c.args) == starts+1 && c.in.Type.IsFloat() == op.IsFloatArithmetic() && c.in.Type.Kind != ir.Pointer)
	vector := &c.args[starts]
	t.require(c, vector.Type.Kind == ir.Vector && vector.Type.Elem == c.in.Type && (starts == 0 || c.args[0].Type == c.in.Type))
	value := t.operand(vector)
	result := lane(t.operand(&c.args[0]), c.args[0].Type, 0)
	for i := 1 - starts; i < vector.Type.Len; i++ {
		result = t.arithmetic(lanes{in: c.in, op: op, x: result, y: lane(value, vector.Type, i)})
	}
	return result.Limbs, true
}
