package llvmir

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/nvvm"
	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// nvvm gives the passes generic operations where an intrinsic is one, and a
// template otherwise.
func (t *translator) nvvm(c *intrinsic) parts {
	name, stem := c.name[len("llvm.nvvm."):], strings.TrimPrefix(c.stem, "nvvm.")
	t.b.Math = 0 // each of these says how it rounds and flushes
	if op, signature := genericOp(name); op != ssa.Invalid {
		if op == ssa.Sqrt {
			if t.b.Math = ssa.Approximate; strings.Contains(name, "ftz") {
				t.b.Math |= ssa.FlushToZero
			}
		}
		t.require(c, c.in.Type.IsFloat() || wide.IsNative(c.in.Type.Bits) || isPairs(c.in.Type))
		return t.plain(c, op, signature)
	}
	switch family, rest, _ := strings.Cut(stem, "."); {
	case family == "read":
		for r := ssa.ThreadX; r <= ssa.LaneID; r++ {
			if strings.TrimPrefix(rest, "ptx.sreg.") == r.String()[1:] {
				t.require(c, len(c.args) == 0 && c.in.Type.IsInt(32))
				return t.b.One(t.b.Special(r))
			}
		}
		if stem == "read.ptx.sreg.warpsize" && c.in.Type.IsInt(32) {
			return t.b.Constant(32, 32).Limbs
		}
	case family == "isspacep":
		for space := ssa.GlobalSpace; space <= ssa.LocalSpace; space++ {
			if rest == space.String()[1:] {
				t.want(c, "b:p")
				test := t.b.Emit(ssa.InSpace, ssa.Pred, t.b.Cast(t.pointer(&c.args[0]), ssa.Generic))
				test.Int = int64(space)
				return t.b.One(test)
			}
		}
	case family == "tex" || family == "tld4":
		t.out.SeparateSamplers = t.out.SeparateSamplers || !strings.HasPrefix(rest, "unified")
	case family == "atomic":
		return t.nvvmAtomic(c, rest)
	case family == "ldg" || family == "ldu":
		return t.loadGlobal(c, family == "ldu")
	case family == "reflect":
		return t.reflect(c)
	case family == "texsurf":
		return t.handle(c)
	case family == "ptr" || stem == "internal.addrspace.wrap":
		t.want(c, "p:p")
		return t.b.One(t.b.Cast(t.pointer(&c.args[0]), t.space(c.in.Type.Space)))
	case family == "move" || family == "bitcast" || name == "lohi.i2d" || stem == "d2i.lo" || stem == "d2i.hi":
		return t.moveBits(c, stem == "d2i.hi")
	case family == "rotate" || name == "swap.lo.hi.b64":
		return t.rotate(c)
	}
	if value, ok := t.retired(c, stem); ok {
		return value
	}
	return t.template(c, name)
}

// genericOp includes intrinsics that LLVM has since replaced with generic ones.
func genericOp(name string) (op ssa.Op, signature string) {
	switch name {
	case "fma.rn.f", "fma.rn.d":
		return ssa.FMA, "f:==="
	case "fabs.f", "fabs.d", "fabs.f32", "fabs.f64":
		return ssa.FAbs, "f:="
	case "sqrt.approx.f", "sqrt.approx.ftz.f":
		return ssa.Sqrt, "f:="
	case "fmin.f", "fmin.d":
		return ssa.FMin, "f:=="
	case "fmax.f", "fmax.d":
		return ssa.FMax, "f:=="
	case "mulhi.s", "mulhi.i", "mulhi.ll":
		return ssa.SMulHi, "n:=="
	case "mulhi.us", "mulhi.ui", "mulhi.ull":
		return ssa.UMulHi, "n:=="
	case "min.s", "min.i", "min.ll", "max.s", "max.i", "max.ll":
		return opNamed("s" + name[:3]), "n:=="
	case "min.us", "min.ui", "min.ull", "max.us", "max.ui", "max.ull":
		return opNamed("u" + name[:3]), "n:=="
	case "abs.i", "abs.ll":
		return ssa.Abs, "n:="
	case "brev32", "brev64":
		return ssa.ReverseBits, "n:="
	}
	return ssa.Invalid, ""
}

// retired covers the other intrinsics that only old IR has.
func (t *translator) retired(c *intrinsic, stem string) (parts, bool) {
	op := ssa.PopCount
	switch stem {
	case "h2f":
		c.stem = "convert.from.fp16"
		return t.floatIntrinsic(c)
	case "clz.i", "clz.ll":
		op = ssa.LeadingZeros
	case "popc.i", "popc.ll":
	default:
		return nil, false
	}
	t.want(c, "n:n")
	return t.b.Extend(t.b.Count(op, t.integer(&c.args[0])), c.in.Type.Bits, false).Limbs, true
}

func (t *translator) rotate(c *intrinsic) parts {
	op, count := ssa.FunnelLeft, t.b.Constant(32, 32)
	if strings.Contains(c.stem, "swap") {
		t.want(c, "n:=")
	} else {
		t.want(c, "n:=n")
		count = t.integer(&c.args[1])
	}
	if strings.Contains(c.stem, "right") {
		op = ssa.FunnelRight
	}
	x := t.integer(&c.args[0])
	return t.b.Funnel(op, x, x, t.b.Extend(count, x.Bits, false)).Limbs
}

// moveBits joins the bits of the arguments, and takes the first or the second result's worth.
func (t *translator) moveBits(c *intrinsic, second bool) parts {
	var values parts
	var from []wide.Piece
	bits := 0
	for i := range c.args {
		t.require(c, c.args[i].Type.IsScalar())
		values, from = append(values, t.operand(&c.args[i])...), append(from, t.shape(c.args[i].Type).parts...)
		bits += c.args[i].Type.Bits
	}
	t.require(c, c.in.Type.IsScalar() && c.in.Type.Bits <= 64 && (bits == c.in.Type.Bits && !second || bits == 2*c.in.Type.Bits))
	to := t.shape(c.in.Type).parts
	if second {
		return t.b.Regroup(values, from, slices.Repeat(to, 2))[1:]
	}
	return t.b.Regroup(values, from, to)
}

// nvvmAtomic covers "add.gen.i.cta" and the older "load.inc.32".
func (t *translator) nvvmAtomic(c *intrinsic, name string) parts {
	operation, _, _ := strings.Cut(strings.TrimPrefix(name, "load."), ".")
	scope := ssa.DeviceScope
	if strings.Contains(name, ".cta") {
		scope = ssa.BlockScope
	} else if strings.Contains(name, ".sys") {
		scope = ssa.SystemScope
	}
	t.require(c, c.in.Type.IsScalar() && wide.IsNative(c.in.Type.Bits))
	if operation == "cas" {
		t.want(c, "n:p==")
		return t.b.One(t.b.CompareSwap(t.pointer(&c.args[0]), t.scalar(&c.args[1]), t.scalar(&c.args[2]), ssa.Relaxed, scope))
	}
	switch operation {
	case "exch":
		operation = "xchg"
	case "inc", "dec":
		operation = "u" + operation + "_wrap"
	}
	t.want(c, "?:p=")
	update := t.update(operation)
	t.require(c, update <= ssa.AtomicAdd && c.in.Type.IsFloat() || c.in.Type.Kind == ir.Int && operation[0] != 'f')
	return t.b.One(t.b.Atomic(update, t.pointer(&c.args[0]), t.scalar(&c.args[1]), ssa.Relaxed, scope))
}

func (t *translator) loadGlobal(c *intrinsic, uniform bool) parts {
	t.want(c, "?:pn")
	t.require(c, c.in.Type.Lane().IsScalar())
	p, how := t.b.Cast(t.pointer(&c.args[0]), ssa.GlobalSpace), access{flags: ssa.Invariant}
	if align, _ := c.args[1].Int(); align != 0 {
		how.align = int64(powerOfTwo(align))
	}
	s := t.prepare(c.in.Type, &how)
	if !uniform || how.align < int64(s.cells[0].Bits/8) || t.opts.Target.SM < 20 {
		return t.load(c.in.Type, p, 0, how)
	}
	cells := t.b.Slice(len(s.cells))
	for i, cell := range s.cells {
		cells[i] = t.b.Instr("ldu.global.b"+strconv.Itoa(cell.Bits)+" $0, [$1];", cell.Type, ssa.Reads, t.b.PtrOffset(p, s.starts[i]))
	}
	return t.fromCells(s, cells)
}

func (t *translator) handle(c *intrinsic) parts {
	t.require(c, len(c.args) > 0 && c.in.Type.IsInt(64))
	if g := t.globalOf(&c.args[len(c.args)-1]); g != nil && g.Kind == ir.Variable && t.declareVariable(g).Opaque != ssa.NotOpaque {
		return t.b.One(t.b.Addr(t.declareVariable(g)))
	}
	t.invalid("%s needs a global that is annotated as a texture, a surface or a sampler", c.name)
	return nil
}

// reflect answers libdevice's questions about the compilation, as llc does.
func (t *translator) reflect(c *intrinsic) parts {
	t.want(c, "n:p")
	question, ok := t.constantString(&c.args[0])
	if !ok {
		t.invalid("the argument of __nvvm_reflect must be a constant string")
	}
	answer := 0
	switch question {
	case "__CUDA_ARCH":
		answer = 10 * int(t.opts.Target.SM)
	case "__CUDA_FTZ":
		answer = t.moduleFlag("nvvm-reflect-ftz")
	case "__CUDA_PREC_SQRT":
		answer = t.moduleFlag("nvvm-reflect-prec-sqrt")
	}
	return t.b.Constant(c.in.Type.Bits, int64(answer)).Limbs
}

// constantString returns the string that v points into, if that is plain to see.
func (t *translator) constantString(v *ir.Value) (text string, ok bool) {
	for range ir.MaxDepth {
		if g := t.globalOf(v); g != nil && g.Init.Kind == ir.Bytes {
			return strings.TrimSuffix(g.Init.Text, "\x00"), true
		}
		in := t.body.Def(v)
		if in == nil || !in.Op.IsCast() && in.Op != ir.GetElementPtr && in.Op != ir.Call {
			break
		}
		v = &in.Args[0]
	}
	return "", false
}

type cachedTemplate struct {
	call     nvvm.Call
	template *ssa.Template
}

// registers returns how an intrinsic's operand lies in registers: as its parts,
// but that a vector of narrow lanes fills 32 bits at a time.
func (t *translator) registers(typ *ir.Type) []wide.Piece {
	if typ.Kind == ir.Struct {
		var pieces []wide.Piece
		for _, field := range typ.Fields {
			pieces = append(pieces, t.registers(field)...)
		}
		return pieces
	}
	s := t.shape(typ)
	if bits := typ.Lanes() * typ.Lane().Bits; isPairs(typ) {
		return s.cells
	} else if typ.Kind == ir.Vector && typ.Elem.Bits < 32 && bits%32 == 0 {
		return slices.Repeat([]wide.Piece{{Type: ssa.I32, Bits: 32}}, bits/32)
	}
	return s.parts
}

func (t *translator) regroup(values parts, from, to []wide.Piece) parts {
	if slices.Equal(from, to) {
		return values
	}
	return t.b.Regroup(values, from, to)
}

func (t *translator) template(c *intrinsic, name string) parts {
	pieces, registers := t.shape(c.in.Type).parts, t.registers(c.in.Type)
	call := nvvm.Call{Name: name}
	for _, register := range registers {
		call.Results = append(call.Results, register.Type)
	}
	var args parts
	for i := range c.args {
		typ := c.args[i].Type
		args = append(args, t.regroup(t.operand(&c.args[i]), t.shape(typ).parts, t.registers(typ))...)
	}
	for _, arg := range args {
		operand := nvvm.Operand{Type: arg.Type, Bits: t.out.Bits(arg.Type), Const: arg.Op == ssa.Const}
		if operand.Const {
			operand.Value = arg.Int
		}
		call.Args = append(call.Args, operand)
	}
	cached := t.templates[name]
	if cached.template == nil || !slices.Equal(cached.call.Args, call.Args) || !slices.Equal(cached.call.Results, call.Results) {
		template, err := call.Template()
		if t.require(c, !errors.Is(err, nvvm.ErrOperands)); err != nil {
			t.refuse("intrinsic %s is not supported", c.name)
		}
		cached = cachedTemplate{call, template}
		t.templates[name] = cached
	}
	return t.regroup(t.b.Asm(cached.template, args...), registers, pieces)
}
