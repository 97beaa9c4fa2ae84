package llvmir

import (
	"cmp"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// instruction translates anything but a phi, and returns the parts of its result.
func (t *translator) instruction(in *ir.Instr) parts {
	switch op := in.Op; {
	case op >= ir.And && op <= ir.Xor && fillsWords(in.Type):
		return t.wordwise(in)
	case op <= ir.FNeg:
		return t.lanewise(in, in.Args, binaryOps[op], (*translator).arithmetic)
	case op == ir.BitCast:
		return t.b.Regroup(t.operand(&in.Args[0]), t.shape(in.Args[0].Type).parts, t.shape(in.Type).parts)
	case op.IsCast():
		return t.lanewise(in, in.Args, ssa.Invalid, (*translator).cast)
	case op <= ir.FCmp:
		return t.lanewise(in, in.Args, ssa.Cmp, (*translator).compare)
	case op == ir.Select && in.Args[0].Type.Kind != ir.Vector:
		return t.choose(in)
	case op == ir.Select:
		return t.lanewise(in, in.Args, ssa.Select, func(t *translator, l lanes) wide.Int { return t.b.Choose(l.x.Limbs[0], l.y, l.z) })
	case op == ir.GetElementPtr:
		return t.index(in)
	case op <= ir.ShuffleVector:
		return t.vector(in)
	case op <= ir.ExtractValue:
		return t.member(in)
	case op == ir.Freeze:
		return t.freeze(t.operand(&in.Args[0]))
	case op <= ir.VAArg:
		return t.memory(in)
	case op == ir.Call:
		return t.call(in)
	}
	t.terminator(in)
	return nil
}

var binaryOps = [...]ssa.Op{
	ir.Add: ssa.Add, ir.Sub: ssa.Sub, ir.Mul: ssa.Mul, ir.UDiv: ssa.UDiv, ir.SDiv: ssa.SDiv, ir.URem: ssa.URem,
	ir.SRem: ssa.SRem, ir.Shl: ssa.Shl, ir.LShr: ssa.LShr, ir.AShr: ssa.AShr, ir.And: ssa.And, ir.Or: ssa.Or,
	ir.Xor: ssa.Xor, ir.FAdd: ssa.FAdd, ir.FSub: ssa.FSub, ir.FMul: ssa.FMul, ir.FDiv: ssa.FDiv, ir.FRem: ssa.FRem,
	ir.FNeg: ssa.FNeg,
}

// lanes is one lane of each operand of an instruction. Those that are not
// integers have one limb, and those that are absent have none.
type lanes struct {
	in      *ir.Instr
	op      ssa.Op
	x, y, z wide.Int
}

// lanewise applies f to each lane of up to three operands, of which the first is
// a vector if any is. Where PTX has op for pairs of halves, f is given pairs.
func (t *translator) lanewise(in *ir.Instr, args []ir.Value, op ssa.Op, f func(*translator, lanes) wide.Int) parts {
	var values [3]parts
	var each [3]wide.Int
	paired := isPairs(in.Type) && (op >= ssa.FAdd && op <= ssa.FMul || op >= ssa.FMA && op <= ssa.FAbs)
	for i := range args {
		if values[i] = t.operand(&args[i]); paired {
			values[i] = t.toCells(t.shape(in.Type), values[i])
		}
	}
	n := args[0].Type.Lanes()
	if paired {
		n /= 2
	}
	var result parts
	for i := range n {
		for j := range args {
			each[j] = lane(values[j], args[j].Type, i)
		}
		limbs := f(t, lanes{in, op, each[0], each[1], each[2]}).Limbs
		if n == 1 && !paired {
			return limbs
		}
		if result == nil {
			result = t.b.Slice(n * len(limbs))[:0]
		}
		result = append(result, limbs...)
	}
	if paired {
		return t.fromCells(t.shape(in.Type), result)
	}
	return result
}

func (t *translator) arithmetic(l lanes) wide.Int {
	switch {
	case l.z.Limbs != nil:
		return t.b.Of(t.b.Ternary(l.op, l.x.Limbs[0], l.y.Limbs[0], l.z.Limbs[0]))
	case l.y.Limbs == nil:
		return t.b.Of(t.b.Unary(l.op, l.x.Limbs[0]))
	case l.op.IsFloatArithmetic():
		return t.b.Of(t.b.Binary(l.op, l.x.Limbs[0], l.y.Limbs[0]))
	}
	result := t.b.Arith(l.op, l.x, l.y)
	if wide.IsNative(result.Bits) {
		promise(result.Limbs[0], l.in.Flags)
	}
	return result
}

// promise passes nsw and its like on to v, which is new if it is no constant.
func promise(v *ssa.Value, flags ir.Flags) {
	if flags &= ir.InBounds - 1; flags != 0 && !v.Op.IsFloating() {
		v.Flags |= convertFlags(flags)
	}
}

func (t *translator) cast(l lanes) (result wide.Int) {
	b, x, to := &t.b, l.x, l.in.Type.Lane()
	switch op := l.in.Op; op {
	case ir.Trunc, ir.ZExt, ir.SExt:
		if result = b.Extend(x, to.Bits, op == ir.SExt); wide.IsNative(x.Bits) && wide.IsNative(to.Bits) {
			promise(result.Limbs[0], l.in.Flags)
		}
		return result
	case ir.FPTrunc, ir.FPExt:
		return b.Of(b.Convert(ssa.FConvert, t.limbType(to), x.Limbs[0]))
	case ir.FPToUI, ir.FPToSI:
		return b.FromFloat(x.Limbs[0], to.Bits, op == ir.FPToSI)
	case ir.UIToFP, ir.SIToFP:
		if result = b.Of(b.ToFloat(x, t.limbType(to), op == ir.SIToFP)); wide.IsNative(x.Bits) {
			promise(result.Limbs[0], l.in.Flags)
		}
		return result
	case ir.PtrToInt:
		return b.Extend(b.Of(b.Bits(x.Limbs[0])), to.Bits, false)
	case ir.IntToPtr:
		return b.Of(b.Convert(ssa.Bitcast, t.limbType(to), b.To(x, t.out.IntType(t.limbType(to)), false)))
	}
	t.space(l.in.Args[0].Type.Lane().Space)
	return b.Of(b.Cast(x.Limbs[0], t.space(to.Space)))
}

func (t *translator) compare(l lanes) wide.Int {
	x, y, cond := l.x.Limbs[0], l.y.Limbs[0], condition(l.in)
	switch {
	case l.in.Word == "true" || l.in.Word == "false":
		return t.b.Of(t.b.Bool(l.in.Word == "true"))
	case !x.Type.IsInt() && x.Type != ssa.Pred:
		return t.b.Of(t.b.Cmp(cond, x, y))
	case x.Op == ssa.Const && y.Op == ssa.Const && wide.IsNative(l.x.Bits): // for __nvvm_reflect
		order := cmp.Compare(x.Int, y.Int)
		if cond&ssa.Unsigned != 0 {
			order = cmp.Compare(x.Uint(), y.Uint())
		}
		return t.b.Of(t.b.Bool(cond&[...]ssa.Cond{ssa.Lt, ssa.Eq, ssa.Gt}[order+1] != 0))
	}
	return t.b.Of(t.b.Compare(cond, l.x, l.y))
}

func condition(in *ir.Instr) (cond ssa.Cond) {
	switch in.Word[len(in.Word)-2:] {
	case "eq":
		cond = ssa.Eq
	case "ne":
		cond = ssa.Ne
	case "lt":
		cond = ssa.Lt
	case "le":
		cond = ssa.Le
	case "gt":
		cond = ssa.Gt
	case "ge":
		cond = ssa.Ge
	case "rd":
		cond = ssa.Eq | ssa.Ne
	}
	switch {
	case in.Word[0] != 'u':
		return cond
	case in.Op == ir.FCmp:
		return cond | ssa.Unordered
	}
	return cond | ssa.Unsigned
}

// choose is select with one condition for a value of any type.
func (t *translator) choose(in *ir.Instr) parts {
	cond, x, y := t.scalar(&in.Args[0]), t.operand(&in.Args[1]), t.operand(&in.Args[2])
	if !t.staysPacked(in) {
		return t.b.Choose(cond, wide.Int{Limbs: x}, wide.Int{Limbs: y}).Limbs
	}
	return t.unpack(in.Type, t.b.Choose(cond, wide.Int{Limbs: t.pack(in.Type, x)}, wide.Int{Limbs: t.pack(in.Type, y)}).Limbs)
}

func (t *translator) freeze(value parts) parts {
	frozen := t.b.Slice(len(value))
	for i, v := range value {
		if frozen[i] = v; v.Op == ssa.Undef {
			frozen[i] = t.b.Const(v.Type, 0)
		} else if !v.Op.IsFloating() {
			frozen[i] = t.b.Unary(ssa.Freeze, v)
		}
	}
	return frozen
}

func (t *translator) clone(value parts) parts { return append(t.b.Slice(len(value))[:0], value...) }

// member is extractvalue or insertvalue.
func (t *translator) member(in *ir.Instr) parts {
	typ, value, indices := in.Args[0].Type, t.operand(&in.Args[0]), in.Args[1:]
	if in.Op == ir.InsertValue {
		indices = indices[1:]
	}
	start := 0
	for i := range indices {
		n, _ := indices[i].Int()
		if typ.Kind == ir.Array {
			start += int(n) * t.count(typ.Elem)
		} else {
			for _, field := range typ.Fields[:n] {
				start += t.count(field)
			}
		}
		typ = typ.Member(int(n))
	}
	if in.Op == ir.ExtractValue {
		return value[start:][:t.count(typ)]
	}
	value = t.clone(value)
	copy(value[start:], t.operand(&in.Args[1]))
	return value
}
