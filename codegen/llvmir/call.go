package llvmir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// param declares a parameter or a result as llc does, so that either's code can
// call the other's.
func (t *translator) param(typ *ir.Type, attrs *ir.ParamAttrs) ssa.Param {
	if attrs.ByValue != nil {
		layout := t.m.Layout(attrs.ByValue, t.pos)
		return ssa.Param{
			Kind: ssa.ByValue, Size: max(layout.Size, 1), Align: int(max(layout.Align, attrs.Align, attrs.StackAlign)),
			Fields: []ssa.Field{{Type: ssa.Ptr}}, GridConstant: attrs.GridConstant,
		}
	}
	s := t.shape(typ)
	if typ.IsScalar() && typ.Bits <= 64 {
		field := ssa.Field{Type: s.parts[0].Type, Signed: attrs.SignExt}
		if field.Type.IsPtr() {
			field.NoAlias, field.Align = attrs.NoAlias, int(attrs.Align)
		}
		return ssa.Param{Fields: []ssa.Field{field}}
	}
	layout := t.m.Layout(typ, t.pos)
	p := ssa.Param{Kind: ssa.Bytes, Size: max(layout.Size, 1), Align: int(cmp.Or(attrs.StackAlign, min(layout.Align, 128)))}
	if fillsWords(typ) {
		for i := range t.registers(typ) {
			p.Fields = append(p.Fields, ssa.Field{Type: ssa.I32, Offset: 4 * int64(i)})
		}
		return p
	}
	for i, cell := range s.cells {
		p.Fields = append(p.Fields, ssa.Field{Type: cell.Type, Offset: s.starts[i]})
	}
	return p
}

// signature gives a variadic function one more parameter, which points to the
// further arguments.
func (t *translator) signature(result *ir.Type, resultAttrs *ir.ParamAttrs, params []ssa.Param, variadic bool) ssa.Signature {
	sig := ssa.Signature{Params: params}
	if variadic {
		sig.Params = append(params, ssa.ScalarParam(ssa.Ptr))
	}
	if result.Kind != ir.Void {
		attrs := ir.ParamAttrs{SignExt: resultAttrs.SignExt, StackAlign: resultAttrs.StackAlign}
		sig.Result = new(t.param(result, &attrs))
	}
	return sig
}

func (t *translator) declareFunc(g *ir.Global) *ssa.Func {
	if f := t.symbols[g.Index].function; f != nil {
		return f
	}
	use, name := t.pos, g.Name
	t.pos = g.Pos
	if name == "printf" && !g.Defined && g.Type.Variadic && g.Type.Len == 1 {
		// The driver's vprintf takes just what a variadic printf is passed.
		if other := t.m.Lookup("vprintf"); other != nil && other.Kind == ir.Function {
			return t.declareFunc(other)
		}
		name = "vprintf"
	}
	params := make([]ssa.Param, len(g.Params), len(g.Params)+1)
	for i := range params {
		params[i] = t.param(g.Type.Fields[i], &g.Params[i].ParamAttrs)
		if name := g.Params[i].Name; strings.Trim(name, "0123456789") != "" {
			params[i].Name = name
		}
	}
	f := t.out.NewFunc(name, t.signature(g.Type.Elem, &g.Result, params, g.Type.Variadic))
	f.Pos, f.Linkage, f.Kernel, f.NoReturn = ssa.Pos{Input: g.Pos}, linkage(g), t.isKernel(g), g.Attrs.Has("noreturn")
	if g.Attrs.Has("alwaysinline") {
		f.Inlining = ssa.InlineAlways
	} else if g.Attrs.Has("noinline") && !g.Attrs.Has("optnone") { // clang -O0 puts both on everything
		f.Inlining = ssa.InlineNever
	}
	if f.Kernel && (f.Result != nil || g.Type.Variadic) {
		t.invalid("kernel @%s must return void, and cannot be variadic", g.Name)
	}
	if f.Kernel && f.Linkage == ssa.Discardable {
		f.Linkage = ssa.Weak
	}
	f.Keep = f.Kernel
	if t.annotateFunc(g, f); g.Defined {
		t.pending = append(t.pending, g)
	}
	t.symbols[g.Index].function, t.pos = f, use
	return f
}

func (t *translator) declareAlias(g *ir.Global) {
	target := t.globalOf(&g.Init)
	if target == nil || target.Kind != ir.Function || !target.Defined || t.isKernel(target) {
		t.refuse("alias @%s is not supported: PTX exports aliases only of device functions that it defines", g.Name)
	}
	aliasee := t.declareFunc(target)
	f := t.out.NewFunc(g.Name, aliasee.Signature)
	f.Pos, f.Linkage, f.Aliasee = ssa.Pos{Input: g.Pos}, linkage(g), aliasee
}

// toFields returns v as the fields of p.
func (t *translator) toFields(p *ssa.Param, v *ir.Value) []*ssa.Value {
	switch {
	case p.Kind == ssa.ByValue:
		return t.b.One(t.b.Cast(t.pointer(v), ssa.Generic))
	case fillsWords(v.Type):
		return t.regroup(t.operand(v), t.shape(v.Type).parts, t.registers(v.Type))
	case p.Kind == ssa.Bytes:
		return t.toCells(t.shape(v.Type), t.operand(v))
	case v.Type.Kind == ir.Int && v.Type.Bits > 1 && !wide.IsNative(v.Type.Bits):
		return t.b.Fill(t.integer(v), p.Fields[0].Signed).Limbs
	}
	return t.operand(v)
}

func (t *translator) fromFields(p *ssa.Param, typ *ir.Type, fields []*ssa.Value) parts {
	switch {
	case p.Kind == ssa.ByValue:
		return t.b.One(t.b.Cast(fields[0], t.space(typ.Space)))
	case fillsWords(typ):
		return t.regroup(fields, t.registers(typ), t.shape(typ).parts)
	case p.Kind == ssa.Bytes:
		return t.fromCells(t.shape(typ), fields)
	}
	return fields
}

func (t *translator) receiveParams(g *ir.Global, f *ssa.Func) {
	args := t.b.Args
	for i, typ := range g.Type.Fields {
		n := len(f.Params[i].Fields)
		t.values[i], args = t.fromFields(&f.Params[i], typ, args[:n:n]), args[n:]
	}
	if t.varargs = nil; g.Type.Variadic {
		t.varargs = args[0]
	}
}

func (t *translator) call(in *ir.Instr) parts {
	callee, args := in.Callee(), in.Args[:len(in.Args)-1]
	switch {
	case callee.Kind == ir.Address && strings.HasPrefix(callee.Global.Name, "llvm."):
		return t.intrinsic(in, callee.Global.Name, args)
	case callee.Kind == ir.Address && !callee.Global.Defined && strings.HasPrefix(callee.Global.Name, "__nvvm_reflect"):
		return t.reflect(&intrinsic{in: in, name: callee.Global.Name, args: args})
	case callee.Kind == ir.Asm:
		return t.inlineAssembly(in, callee, args)
	}
	fixed, variadic := len(args), in.Elem != nil && in.Elem.Variadic
	if variadic {
		fixed = in.Elem.Len
	}
	direct, sig := t.resolveCallee(in, args[:fixed], variadic)
	if direct != nil && direct.Name == "vprintf" && len(args) > 0 && t.hasSpareWord(args[0].Type) {
		t.checkFormat(&args[0])
	}
	fields := make([]*ssa.Value, 0, len(args)+1)
	for i := range fixed {
		fields = append(fields, t.toFields(&sig.Params[i], &args[i])...)
	}
	if variadic {
		fields = append(fields, t.packVariadic(args[fixed:], in.Params[fixed:]))
	}
	if direct != nil {
		fields = t.b.Call(direct, fields...)
	} else {
		fields = t.b.CallIndirect(sig, t.b.Cast(t.pointer(callee), ssa.Generic), fields...)
	}
	if sig.Result == nil {
		return nil
	}
	return t.fromFields(sig.Result, in.Type, fields)
}

// checkFormat refuses a printf that may be given a pointer in eight bytes, where the driver reads four.
func (t *translator) checkFormat(format *ir.Value) {
	text, safe := t.constantString(format)
	for _, conversion := range strings.Split(strings.ReplaceAll(text, "%%", ""), "%")[1:] {
		letter := strings.TrimLeft(conversion, "0123456789.*+-# ")
		safe = safe && !strings.HasPrefix(letter, "s") && !strings.HasPrefix(letter, "p")
	}
	if !safe {
		t.refuse("with 32-bit addresses, printf in IR for nvptx64 needs a constant format without %%s or %%p: make the IR for nvptx")
	}
}

// resolveCallee returns the function that in calls, if that is known and has the
// type of the call. Otherwise the call is indirect, and its own attributes give
// its signature.
func (t *translator) resolveCallee(in *ir.Instr, args []ir.Value, variadic bool) (*ssa.Func, *ssa.Signature) {
	if g := t.globalOf(in.Callee()); g != nil && g.Kind == ir.Function && !strings.HasPrefix(g.Name, "llvm.") {
		f := t.declareFunc(g)
		if f.Kernel {
			t.refuse("@%s is a kernel, and PTX cannot call one", g.Name)
		}
		sameType := func(v ir.Value, typ *ir.Type) bool { return v.Type == typ }
		if g.Type.Elem == in.Type && g.Type.Variadic == variadic && slices.EqualFunc(args, g.Type.Fields, sameType) &&
			len(f.Params) >= len(args) && (f.Result == nil) == (in.Type.Kind == ir.Void) {
			return f, &f.Signature
		}
	}
	params := make([]ssa.Param, len(args), len(args)+1)
	for i := range args {
		params[i] = t.param(args[i].Type, &in.Params[i])
	}
	sig := t.signature(in.Type, &in.Return, params, variadic)
	for _, item := range t.m.Items(in.Note) {
		t.annotateParam(&sig, annotation{"align", t.itemNumber(item)})
	}
	return nil, &sig
}

// packVariadic lays arguments out in local memory, each at its natural alignment.
func (t *translator) packVariadic(args []ir.Value, attrs []ir.ParamAttrs) *ssa.Value {
	if len(args) == 0 {
		return t.b.Const(ssa.Ptr, 0)
	}
	offsets, size, align := make([]int64, len(args)), int64(0), int64(8)
	for i := range args {
		layout := t.m.Layout(cmp.Or(attrs[i].ByValue, args[i].Type), t.pos)
		offsets[i] = ir.AlignUp(size, layout.Align)
		size, align = offsets[i]+layout.Size, max(align, layout.Align)
	}
	buffer := t.b.Alloca(max(size, 1), int(align))
	for i := range args {
		if attrs[i].ByValue == nil {
			t.store(args[i].Type, t.operand(&args[i]), buffer, offsets[i], access{})
			continue
		}
		layout := t.m.Layout(attrs[i].ByValue, t.pos)
		t.b.MemCopy(t.b.PtrOffset(buffer, offsets[i]), t.pointer(&args[i]), t.b.Const(ssa.I64, layout.Size),
			int(layout.Align), int(cmp.Or(attrs[i].Align, layout.Align)))
	}
	return buffer
}

// nextVariadic is va_arg. A va_list is one pointer, to the next argument.
func (t *translator) nextVariadic(typ *ir.Type, list *ssa.Value) parts {
	layout, pointerAlign := t.m.Layout(typ, t.pos), t.out.AddressBits/8
	p := t.b.Load(ssa.Ptr, list, 0, pointerAlign)
	p = t.b.PtrAdd(p, t.b.BinaryConst(ssa.And, t.b.Neg(t.b.Bits(p)), layout.Align-1))
	t.b.Store(list, 0, t.b.PtrOffset(p, layout.Size), pointerAlign)
	return t.load(typ, p, 0, access{})
}
