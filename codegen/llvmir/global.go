package llvmir

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// maxInitialised bounds the bytes of a module's variables, less the zeros that
// end each. PTX must spell them all out.
const maxInitialised = 1 << 26

func linkage(g *ir.Global) ssa.Linkage {
	if !g.Defined {
		return ssa.Extern
	}
	return [...]ssa.Linkage{
		ir.External: ssa.Visible, ir.Internal: ssa.Internal, ir.Weak: ssa.Weak, ir.LinkOnce: ssa.Discardable,
		ir.Replaceable: ssa.Discardable, ir.Common: ssa.Common, ir.Appending: ssa.Internal,
	}[g.Linkage]
}

func (t *translator) declareVariable(g *ir.Global) *ssa.Global {
	if v := t.symbols[g.Index].variable; v != nil {
		return v
	}
	use := t.pos
	t.pos = g.Pos
	v := &ssa.Global{
		Name: g.Name, Pos: ssa.Pos{Input: g.Pos}, Space: cmp.Or(t.space(g.Space), ssa.GlobalSpace),
		Linkage: linkage(g), Align: int(max(g.Align, 1)),
		ReadOnly: g.Constant && g.Defined && !g.ExternallyInitialized && g.Linkage != ir.Weak,
	}
	if v.Space == ssa.ParamSpace || v.Space == ssa.ClusterSpace {
		t.refuse("a variable cannot be in address space %d", g.Space)
	}
	if g.Defined || !g.Type.IsOpaque() {
		layout := t.m.Layout(g.Type, g.Pos)
		v.Size, v.Align = layout.Size, int(cmp.Or(g.Align, layout.Align))
	}
	if g.Defined {
		v.Size = max(v.Size, 1)
		t.pending = append(t.pending, g)
	}
	t.annotateVariable(g, v)
	t.symbols[g.Index].variable, t.out.Globals, t.pos = v, append(t.out.Globals, v), use
	return v
}

// address returns the value of @name, which has the type that its user gave it.
func (t *translator) address(v *ir.Value) parts {
	g := v.Global
	if g.Space != v.Type.Space && g.Kind != ir.Alias {
		t.m.Fail(v.Pos, Invalid, "@%s is in address space %d, but is used as %s", g.Name, g.Space, v.Type)
	}
	target := t.evaluate(v, 0)
	var p *ssa.Value
	if target.Func != nil {
		p = t.b.FuncAddr(target.Func)
	} else {
		p = t.b.Addr(target.Global)
	}
	return t.b.One(t.b.PtrOffset(t.b.Cast(p, t.space(v.Type.Space)), target.Addend))
}

// evaluate works out a constant of up to 64 bits, as an address plus a number
// or as a number alone.
func (t *translator) evaluate(v *ir.Value, depth int) (r ssa.Reloc) {
	switch {
	case depth > 2*ir.MaxDepth:
		t.m.Fail(v.Pos, Invalid, "this alias is defined by itself")
	case !v.Type.IsScalar() || v.Type.Bits > 64:
		t.m.Fail(v.Pos, Unsupported, "an expression of type %s cannot initialise a variable", v.Type)
	case v.Kind == ir.Expr:
		r = t.evaluateExpr(v.Instr, depth+1)
	case v.Kind != ir.Address:
		r.Addend = int64(v.Bits)
	case v.Global.Kind == ir.Alias:
		r = t.evaluate(&v.Global.Init, depth+1)
		if isNumber(r) {
			t.m.Fail(v.Pos, Invalid, "@%s is not an alias of a function or a variable", v.Global.Name)
		}
	case strings.HasPrefix(v.Global.Name, "llvm."):
		t.m.Fail(v.Pos, Invalid, "@%s has no address", v.Global.Name)
	case v.Global.Kind == ir.Function:
		r.Func = t.declareFunc(v.Global)
	default:
		if r.Global, r.Generic = t.declareVariable(v.Global), v.Type.Space == 0; r.Global.Opaque != ssa.NotOpaque {
			t.m.Fail(v.Pos, Unsupported, "@%s has no address: pass it to llvm.nvvm.texsurf.handle", v.Global.Name)
		}
	}
	spare := 64 - v.Type.Bits
	r.Addend = r.Addend << spare >> spare
	return r
}

func isNumber(r ssa.Reloc) bool { return r.Global == nil && r.Func == nil }

func (t *translator) evaluateExpr(in *ir.Instr, depth int) ssa.Reloc {
	x, from := t.evaluate(&in.Args[0], depth), in.Args[0].Type
	switch op := in.Op; {
	case op == ir.GetElementPtr:
		x.Addend += t.walkIndices(in, func(index *ir.Value, stride int64) {
			x.Addend += stride * t.evaluateNumber(index, depth)
		})
		return x
	case op == ir.AddrSpaceCast && (x.Global == nil || in.Type.Space == 0 || t.space(in.Type.Space) == x.Global.Space):
		x.Generic = x.Global != nil && in.Type.Space == 0
		return x
	case op == ir.BitCast, op == ir.PtrToInt, op == ir.IntToPtr, op == ir.Trunc, op == ir.ZExt, op == ir.SExt:
		if isNumber(x) && op != ir.SExt {
			x.Addend &= int64(^uint64(0) >> (64 - from.Bits))
		}
		if isNumber(x) || in.Type.Bits == from.Bits {
			return x
		}
	case op == ir.Add, op == ir.Sub, op == ir.Mul, op == ir.Xor:
		if r, ok := combine(op, x, t.evaluate(&in.Args[1], depth)); ok {
			return r
		}
	}
	t.m.Fail(in.Pos, Unsupported, "this expression cannot initialise a variable: PTX takes a number, or an address plus a number")
	return x
}

func combine(op ir.Op, x, y ssa.Reloc) (r ssa.Reloc, ok bool) {
	switch op {
	case ir.Add:
		if isNumber(x) {
			x, y = y, x
		}
		x.Addend += y.Addend
		return x, isNumber(y)
	case ir.Sub:
		if x.Addend, y.Addend = x.Addend-y.Addend, x.Addend-y.Addend; x == y {
			return ssa.Reloc{Addend: x.Addend}, true
		}
		return x, isNumber(y)
	case ir.Mul:
		r.Addend = x.Addend * y.Addend
	default:
		r.Addend = x.Addend ^ y.Addend
	}
	return r, isNumber(x) && isNumber(y)
}

func (t *translator) evaluateNumber(v *ir.Value, depth int) int64 {
	r := t.evaluate(v, depth)
	if !isNumber(r) {
		t.m.Fail(v.Pos, Unsupported, "an address cannot stand here in an initialiser")
	}
	return r.Addend
}

func (t *translator) initialise(g *ir.Global) {
	v := t.symbols[g.Index].variable
	if v.Opaque != ssa.NotOpaque {
		return
	}
	t.write(v, &g.Init, 0)
	if (v.Space == ssa.SharedSpace || v.Space == ssa.LocalSpace) && len(v.Data)+len(v.Relocs) > 0 {
		t.refuse("@%s has an initial value, which a %s variable cannot have", g.Name, v.Space)
	}
}

// write puts a constant into the initial bytes of v.
func (t *translator) write(v *ssa.Global, c *ir.Value, offset int64) {
	switch typ := c.Type; {
	case c.Kind == ir.Undef || c.Kind == ir.Zero:
	case c.Kind == ir.Bytes:
		t.writeBytes(v, []byte(c.Text), offset)
	case c.Kind == ir.Scalar && typ.Bits > 64:
		for i, word := range c.Words {
			t.writeWord(v, word, offset+8*int64(i))
		}
	case c.Kind == ir.Expr || typ.IsScalar():
		r := t.evaluate(c, 0)
		if r.Offset = offset; isNumber(r) {
			t.writeWord(v, uint64(r.Addend)&(^uint64(0)>>(64-typ.Bits)), offset)
		} else {
			v.Relocs = append(v.Relocs, r)
		}
	case typ.Kind == ir.Vector && typ.Elem.Bits%8 != 0:
		for i := range typ.Len {
			elem := c.Elem(i)
			var words []uint64
			if elem.Kind == ir.Scalar && elem.Type.Bits > 64 {
				words = elem.Words
			} else if elem.Kind > ir.Zero {
				words = []uint64{uint64(t.evaluateNumber(&elem, 0))}
			}
			for j := range min(elem.Type.Bits, 64*len(words)) {
				bit := int64(i*elem.Type.Bits + j)
				t.writeWord(v, words[j/64]>>(j%64)&1<<(bit%8), offset+bit/8)
			}
		}
	default:
		for i := range typ.Len {
			elem := c.Elem(i)
			t.write(v, &elem, offset+typ.Offset(i))
		}
	}
}

func (t *translator) writeWord(v *ssa.Global, word uint64, offset int64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], word)
	t.writeBytes(v, bytes[:], offset)
}

func (t *translator) writeBytes(v *ssa.Global, bytes []byte, offset int64) {
	for len(bytes) > 0 && bytes[len(bytes)-1] == 0 {
		bytes = bytes[:len(bytes)-1]
	}
	end := offset + int64(len(bytes))
	if len(bytes) > 0 && end > int64(len(v.Data)) {
		if t.initialised += end - int64(len(v.Data)); t.initialised > maxInitialised {
			t.refuse("with @%s, the initial values of variables take more than %d MiB", v.Name, maxInitialised>>20)
		}
		v.Data = append(v.Data, make([]byte, end-int64(len(v.Data)))...)
	}
	for i, b := range bytes {
		v.Data[offset+int64(i)] |= b
	}
}
