package lower

import (
	"slices"
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// fieldRef finds an SSA argument among the parameters.
type fieldRef struct {
	param  int
	offset int64
}

func fieldRefs(sig *ssa.Signature) []fieldRef {
	var refs []fieldRef
	for i, param := range sig.Params {
		for _, field := range param.Fields {
			refs = append(refs, fieldRef{i, field.Offset})
		}
	}
	return refs
}

// passesRegisters reports whether parameters are .reg variables, one for each field.
func (l *lowerer) passesRegisters(kernel bool) bool {
	return !kernel && !l.machine.HasGenericAddresses()
}

// signature declares parameters by the given names.
func (l *lowerer) signature(sig *ssa.Signature, kernel bool, names []string, result string) ast.Signature {
	s := ast.Signature{Params: []*ast.Decl{}}
	for i := range sig.Params {
		s.Params = l.declareParam(s.Params, &sig.Params[i], kernel, names[i])
	}
	if sig.Result != nil {
		s.Results = l.declareParam(nil, sig.Result, kernel, result)
	}
	return s
}

func (l *lowerer) declareParam(decls []*ast.Decl, p *ssa.Param, kernel bool, name string) []*ast.Decl {
	switch {
	case l.passesRegisters(kernel):
		for i, field := range p.Fields {
			decls = append(decls, ast.Declare(".reg", l.machine.RegisterType(field.Type), "%"+name+"_"+strconv.Itoa(i)))
		}
		return decls
	case p.Opaque != ssa.NotOpaque:
		return append(decls, ast.Declare(".param", l.opaqueType(p.Opaque), name))
	case p.Kind != ssa.Scalar:
		d := ast.Declare(".param", ".b8", name, uint64(max(p.Size, 1)))
		d.Align = ast.Uint(uint64(max(p.Align, 1)))
		return append(decls, d)
	case !kernel:
		return append(decls, ast.Declare(".param", l.machine.Suffix('b', l.module.IntType(p.Fields[0].Type)), name))
	}
	field := p.Fields[0]
	d := ast.Declare(".param", l.machine.MemoryType(field.Type), name)
	if field.Type > ssa.Ptr && field.Type <= ssa.PtrLocal {
		d.Pointer = &ast.Pointer{Space: field.Type.Space().String(), Align: ast.Uint(uint64(max(field.Align, 1)))}
	}
	l.doubles = l.doubles || field.Type == ssa.F64
	return append(decls, d)
}

func nameOf(d *ast.Decl) *ast.Ident { return d.Vars[0].Name }

func (l *funcLowerer) argument(v *ssa.Value) {
	switch field := l.fields[v.Int]; {
	case l.passesRegisters(l.f.Kernel):
		l.emit(l.moveOf(v.Type), l.result(v), nameOf(l.signature.Params[v.Int]))
	case !inRegister(v):
		l.operands[v.ID] = nameOf(l.signature.Params[field.param])
	default:
		l.emit(l.paramAccess(false, v.Type), l.result(v), l.at(nameOf(l.signature.Params[field.param]), field.offset))
	}
}

// paramAccess returns the mnemonic of ld.param or st.param.
func (l *lowerer) paramAccess(store bool, t ssa.Type) string {
	pointer := ssa.Value{Type: ssa.PtrParam}
	access := ssa.Value{Op: ssa.Load, Args: []*ssa.Value{&pointer}, Access: ssa.Access{Lane: t}}
	if store {
		access.Op = ssa.Store
	}
	return l.machine.Select(&access).Mnemonic
}

func (l *funcLowerer) storeFields(name *ast.Ident, p *ssa.Param, values []*ssa.Value) {
	for i, field := range p.Fields {
		if values[i].Op != ssa.Undef || p.Kind == ssa.Scalar {
			l.emit(l.paramAccess(true, field.Type), l.at(name, field.Offset), l.source(values[i]))
		}
	}
}

func (l *funcLowerer) returnValues(v *ssa.Value) {
	if l.passesRegisters(l.f.Kernel) {
		for i, result := range v.Args {
			l.emit(l.moveOf(result.Type), nameOf(l.signature.Results[i]), l.source(result))
		}
	} else if l.f.Result != nil {
		l.storeFields(nameOf(l.signature.Results[0]), l.f.Result, v.Args)
	}
}

// call emits a block that declares the .param variables, fills them, calls and reads the result (manual 7.1).
func (l *funcLowerer) call(v *ssa.Value) {
	sig, args := v.Signature(), v.Args
	var callee ast.Expr
	if f, ok := v.Aux.(*ssa.Func); ok {
		callee = l.reference(f)
	} else {
		callee, args = l.register(args[0]), args[1:]
	}
	results := l.results(v, sig.ResultTypes())
	if l.passesRegisters(false) {
		l.emitCall("call.uni", results, callee, l.vector(args).(*ast.Braces).Elems)
		return
	}

	start := len(l.stmts)
	declare := func(p *ssa.Param, name string) *ast.Ident {
		d := l.declareParam(nil, p, false, l.names.local(name))[0]
		l.stmts = append(l.stmts, d)
		return nameOf(d)
	}
	var in, out []ast.Expr
	for i := range sig.Params {
		param := &sig.Params[i]
		name := declare(param, "param"+strconv.Itoa(i))
		l.storeFields(name, param, args)
		in, args = append(in, name), args[len(param.Fields):]
	}
	if sig.Result != nil {
		out = append(out, declare(sig.Result, "retval0"))
	}
	if v.Op == ssa.Call {
		l.emitCall("call.uni", out, callee, in)
	} else {
		prototype := &ast.Prototype{Name: l.newLabel(), Signature: l.lowerer.signature(sig, false, slices.Repeat([]string{ast.Sink}, len(in)), ast.Sink)}
		l.stmts = append(l.stmts, prototype)
		call := l.emitCall("call", out, callee, in)
		call.Operands = append(call.Operands, prototype.Name)
	}
	for i, result := range results {
		field := sig.Result.Fields[i]
		l.emit(l.paramAccess(false, field.Type), result, l.at(out[0], field.Offset))
	}
	l.enclose(start)
}

func (l *funcLowerer) emitCall(mnemonic string, results []ast.Expr, callee ast.Expr, args []ast.Expr) *ast.Instr {
	if len(results) == 0 {
		return l.emit(mnemonic, callee, &ast.List{Elems: args})
	}
	return l.emit(mnemonic, &ast.List{Elems: results}, callee, &ast.List{Elems: args})
}

// enclose puts braces around the statements from start on.
func (l *funcLowerer) enclose(start int) {
	block := &ast.Block{Stmts: slices.Clone(l.stmts[start:])}
	l.stmts = append(l.stmts[:start], block)
}
