package llvmir

import (
	"cmp"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

func (t *translator) memoryIntrinsic(c *intrinsic) (parts, bool) {
	pointerAlign := t.out.AddressBits / 8
	switch c.stem {
	case "memcpy", "memcpy.inline", "memmove", "memset", "memset.inline":
		t.copyOrFill(c)
	case "va_start":
		t.want(c, "v:p")
		if t.varargs == nil {
			t.invalid("llvm.va_start is for variadic functions only")
		}
		t.b.Store(t.pointer(&c.args[0]), 0, t.varargs, pointerAlign)
	case "va_copy":
		t.want(c, "v:pp")
		t.b.Store(t.pointer(&c.args[0]), 0, t.b.Load(ssa.Ptr, t.pointer(&c.args[1]), 0, pointerAlign), pointerAlign)
	case "stacksave":
		t.want(c, "p:")
		top := t.b.Instr("stacksave"+t.stackType()+" $0;", ssa.PtrLocal, ssa.Reads|ssa.Writes|ssa.Ordered)
		return t.b.One(t.b.Cast(top, t.space(c.in.Type.Space))), true
	case "stackrestore":
		t.want(c, "v:p")
		t.b.Instr("stackrestore"+t.stackType()+" $0;", ssa.Void, ssa.Reads|ssa.Writes|ssa.Ordered, t.b.Cast(t.pointer(&c.args[0]), ssa.LocalSpace))
	case "ptrmask":
		t.want(c, "p:=n")
		p := t.pointer(&c.args[0])
		cleared := t.b.Binary(ssa.And, t.b.Bits(p), t.b.Not(t.b.To(t.integer(&c.args[1]), t.out.IntType(p.Type), false)))
		return t.b.One(t.b.PtrAdd(p, t.b.Neg(cleared))), true
	case "masked.load", "masked.gather":
		return t.masked(c, c.in.Type, 0), true
	case "masked.store", "masked.scatter":
		t.require(c, len(c.args) > 0 && c.in.Type.Kind == ir.Void)
		t.masked(c, c.args[0].Type, 1)
	default:
		return nil, false
	}
	return nil, true
}

func (t *translator) stackType() string {
	if t.out.Bits(ssa.PtrLocal) == 32 {
		return ".u32"
	}
	return ".u64"
}

// copyOrFill is memcpy, memmove or memset. Before LLVM 7 the alignment was an argument.
func (t *translator) copyOrFill(c *intrinsic) {
	fill, signature := strings.HasPrefix(c.stem, "memset"), "v:ppn"
	if fill {
		signature = "v:pnn"
	}
	toAlign, fromAlign := int64(c.in.Align), int64(c.in.SourceAlign)
	if len(c.args) == 5 {
		t.want(c, signature+"nb")
		toAlign = t.constant(c, 3)
		fromAlign = toAlign
	} else {
		t.want(c, signature+"b")
	}
	to, size := t.pointer(&c.args[0]), t.b.Fill(t.integer(&c.args[2]), false).Limbs[0]
	var v *ssa.Value
	if fill {
		v = t.b.MemSet(to, t.b.To(t.integer(&c.args[1]), ssa.I8, false), size, powerOfTwo(toAlign))
	} else if v = t.b.MemCopy(to, t.pointer(&c.args[1]), size, powerOfTwo(toAlign), powerOfTwo(fromAlign)); c.stem == "memmove" {
		v.Op = ssa.MemMove
	}
	if t.constant(c, len(c.args)-1) != 0 {
		v.Flags = ssa.Volatile
	}
}

func powerOfTwo(align int64) int { return ssa.AlignAt(1<<30, cmp.Or(align, 1)) }

// masked is a masked load or gather, or with its address second, a store or
// scatter. Before LLVM 22 the alignment was an argument.
func (t *translator) masked(c *intrinsic, typ *ir.Type, at int) (result parts) {
	mask, align := len(c.args)-2+at, int64(max(c.in.Align, c.in.SourceAlign))
	t.require(c, (len(c.args) == 3 || len(c.args) == 4) && typ.Kind == ir.Vector && typ.Elem.Bits%8 == 0)
	address, data := &c.args[at], &c.args[(len(c.args)-1)*(1-at)]
	t.require(c, data.Type == typ && c.args[mask].Type == t.m.LanesOf(typ, t.m.IntType(1)) && address.Type.Lane().Kind == ir.Pointer &&
		(address.Type.Kind == ir.Pointer || address.Type.Len == typ.Len))
	if t.space(address.Type.Lane().Space); len(c.args) == 4 {
		align = t.constant(c, at+1)
	}
	pointers, values := t.operand(address), t.operand(data)
	for i, on := range t.operand(&c.args[mask]) {
		p, value, offset := lane(pointers, address.Type, i).Limbs[0], lane(values, typ, i).Limbs, int64(0)
		if address.Type.Kind == ir.Pointer {
			offset = typ.Offset(i)
		}
		how := access{align: int64(ssa.AlignAt(powerOfTwo(align), offset))}
		result = append(result, t.b.When(on, func() parts {
			if at == 0 {
				return t.load(typ.Elem, p, offset, how)
			}
			t.store(typ.Elem, value, p, offset, how)
			return nil
		}, value)...)
	}
	return result
}
