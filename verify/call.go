package verify

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const callRemedy = "write call (results), function, (arguments); leave out a list that is empty"

// callSite is a call taken apart: "call (results), callee, (args), prototype".
type callSite struct {
	in            *Instr
	results, args callList
	callee, table int // positions among the operands; table is 0 if there is none
}

type callList struct {
	operands []Operand
	syntax   []ast.Expr
}

// call resolves the operands of a call, and checks them against what it calls (section 9.7.12.5).
func (c *checker) call(in *Instr) {
	clear(in.Operands)
	site := callSite{in: in}
	syntax := in.Syntax.Operands
	next := c.callList(in, 0, &site.results)
	site.callee = next
	if next < len(syntax) {
		next = c.callList(in, next+1, &site.args)
	}
	if next < len(syntax) {
		site.table, next = next, next+1
	}
	if site.callee >= len(syntax) || next < len(syntax) || !isName(syntax[site.callee]) || site.table != 0 && !isName(syntax[site.table]) {
		c.errorf(in.Syntax.Span, codeCall, "the operands of this call are not in a form that call has").remedy(callRemedy)
		return
	}
	callee, name := &in.Operands[site.callee], syntax[site.callee].(*ast.Ident)
	switch c.name(in, callee, name); callee.Kind {
	case Invalid:
	case Func:
		c.directCall(&site, name, c.program.Functions[callee.Index])
	case Reg:
		c.indirectCall(&site, name)
	default:
		c.errorf(name.Span, codeCall, "%s is %s, which cannot be called", name.Name, c.whatIs(name.Name)).Related = c.operands.declarationOf(callee)
	}
}

func isName(x ast.Expr) bool {
	_, ok := x.(*ast.Ident)
	return ok
}

// callList resolves the operand at position if it is a list, and returns the position after it.
func (c *checker) callList(in *Instr, position int, list *callList) int {
	if position >= len(in.Operands) {
		return position
	}
	switch x := in.Syntax.Operands[position].(type) {
	case *ast.List:
		list.syntax = x.Elems
	case *ast.Paren:
		list.syntax = []ast.Expr{x.X}
	default:
		return position
	}
	c.compound(in, &in.Operands[position], List, list.syntax...)
	list.operands = in.Operands[position].Elems
	return position + 1
}

func (c *checker) directCall(site *callSite, name *ast.Ident, f *Function) {
	switch {
	case f.Kernel:
		c.errorf(name.Span, codeCall, "%s is a kernel, which can be launched but not called", f.Name).see(f.Syntax.Name.Span, "declared here")
	case site.table != 0:
		c.errorf(site.in.Syntax.Operands[site.table].Bounds(), codeCall, "a call of a function by its name takes nothing after the arguments").remedy(callRemedy)
	default:
		c.matchCall(site, &f.Signature, f.Syntax.Name)
	}
}

func (c *checker) indirectCall(site *callSite, name *ast.Ident) {
	in := site.in
	callee := &in.Operands[site.callee]
	if site.table == 0 {
		c.errorf(name.Span, codeCall, "a call through the register %s needs a prototype or a list of targets as its last operand", name.Name).
			remedy("declare one before the call, as in P: .callprototype _ (.param .b32 _);")
		return
	}
	c.require(name.Span, "an indirect call", 21, 20)
	typ := c.operands.declaredType(callee)
	if typ != isa.NoType && (!isIntegral(typ) || typ.Bits() != 32 && typ.Bits() != 64) {
		c.errorf(name.Span, codeCall, "%s is a %s register, which cannot hold the address of a function", name.Name, typ).Related = c.operands.declarationOf(callee)
	}
	callee.Type, callee.Flags = isa.U8.WithBits(typ.Bits()), Read

	table, tableName := &in.Operands[site.table], in.Syntax.Operands[site.table].(*ast.Ident)
	switch c.name(in, table, tableName); table.Kind {
	case Invalid:
	case Prototype:
		sym, _ := c.lookup(tableName.Name)
		c.matchCall(site, &c.body.fn.Prototypes[table.Index], &ast.Ident{Span: sym.at, Name: sym.name})
	case CallTable, Var:
		c.matchTargets(site, c.distinctTargets(table, tableName))
	default:
		c.errorf(tableName.Span, codeCall, "%s is %s, but a .callprototype, a .calltargets list or an array of functions is needed", tableName.Name, c.whatIs(tableName.Name))
	}
}

// distinctTargets returns one function of each signature that a table has. They
// are kept, since both a table and the calls through it can be many.
func (c *checker) distinctTargets(table *Operand, name *ast.Ident) []*Function {
	sym, _ := c.lookup(name.Name)
	if sym.targets != nil {
		return *sym.targets
	}
	var all, distinct []*Function
	if table.Kind == Var {
		all = c.tableTargets(c.program.Variables[table.Index], name)
	}
	for _, target := range table.Elems {
		if target.Kind == Func {
			all = append(all, c.program.Functions[target.Index])
		}
	}
	for _, f := range all {
		if !slices.ContainsFunc(distinct, func(other *Function) bool { _, differs := differ(f, other); return !differs }) {
			distinct = append(distinct, f)
		}
	}
	sym.targets = &distinct
	return distinct
}

// tableTargets returns the functions that an array is initialized with.
func (c *checker) tableTargets(v *Variable, name *ast.Ident) (targets []*Function) {
	filled := 0
	for _, r := range v.Relocations {
		if r.Function != nil {
			targets, filled = append(targets, r.Function), filled+v.Type.Bytes()
		}
	}
	if !v.isArray() || len(targets) == 0 || filled != len(v.Init) {
		c.errorf(name.Span, codeCall, "%s is not an array that is initialized with functions only", v.Name).see(v.Syntax.Span, "declared here")
		return nil
	}
	return targets
}

// matchTargets checks a call against each function that it may reach, up to the first that it does not fit.
func (c *checker) matchTargets(site *callSite, targets []*Function) {
	literals := slices.Clone(site.args.operands)
	for _, f := range targets {
		copy(site.args.operands, literals)
		if !c.matchCall(site, &f.Signature, f.Syntax.Name) {
			return
		}
	}
}

func (c *checker) callTarget(o *Operand, name *ast.Ident) {
	switch sym, _ := c.lookup(name.Name); {
	case sym == nil:
		c.undeclared(name, "the function ")
	case sym.kind != Func:
		c.errorf(name.Span, codeCall, "%s is %s, but .calltargets lists functions", name.Name, sym.what()).see(sym.at, "declared here")
	default:
		*o = Operand{Kind: Func, Index: sym.index}
		c.useFunction(sym.index)
	}
}

func (c *checker) prototype(s *ast.Prototype) {
	c.require(s.Span, ".callprototype", 21, 20)
	c.directives(&s.Signature, false)
	f := c.body.fn
	c.declare(symbol{name: s.Name.Name, at: s.Name.Span, kind: Prototype, index: int32(len(f.Prototypes))})
	f.Prototypes = append(f.Prototypes, c.signature(&s.Signature, nil, false))
}

// matchCall checks the results and arguments of a call, and reports whether they fit.
func (c *checker) matchCall(site *callSite, sig *Signature, name *ast.Ident) bool {
	params := sig.Params
	if n := len(params); n > 1 && params[n-1].isOpen() && len(site.args.operands) == n-1 {
		params = params[:n-1] // variable arguments may be left out
	}
	before := c.errorCount
	c.matchList(site, &site.results, sig.Results, name, Written)
	c.matchList(site, &site.args, params, name, Read)
	return c.errorCount == before
}

func (c *checker) matchList(site *callSite, list *callList, formals []*Variable, name *ast.Ident, access OperandFlags) {
	what := "argument"
	if access == Written {
		what = "result"
	}
	if len(list.operands) != len(formals) {
		c.errorf(site.in.Syntax.Span, codeCall, "%s has %s, but the call gives %d", name.Name, counted(len(formals), what), len(list.operands)).
			see(name.Span, "declared here")
		return
	}
	for i, formal := range formals {
		o, x := &list.operands[i], list.syntax[i]
		if problem, remedy := c.argumentMisfit(o, formal, access); problem != "" {
			f := c.errorf(x.Bounds(), codeCall, "%s %d of %s is %s, but %s %s", what, i+1, name.Name, formal.describeStorage(), emit.Expr(x), problem)
			f.Related, f.Remedy = c.operands.declarationOf(o), remedy
			f.see(formal.Syntax.Span, "what it is passed as is declared here")
		} else {
			c.applyArgument(o, formal, access)
		}
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// argumentMisfit says why o cannot be passed as formal, or returns "".
func (c *checker) argumentMisfit(o *Operand, formal *Variable, access OperandFlags) (problem, remedy string) {
	const viaParam = "declare a .param variable like it, fill that with st.param, and pass it"
	switch {
	case o.Kind == Invalid || formal.Type == isa.NoType, o.Kind == Sink && access == Written:
		return "", ""
	case o.Is(Bracketed | Negated | Selected), o.Kind != Immediate && o.Value != 0:
		return "is not a plain name", viaParam
	case o.Kind == Var:
		return variableMisfit(c.program.Variables[o.Index], formal)
	case o.Kind == Immediate && access == Read:
		if formal.isArray() || formal.Lanes > 1 || !formal.Type.IsBits() && formal.Type.IsFloat() != o.Type.IsFloat() {
			return "is " + describeLiteral(o.Type), ""
		}
		return "", ""
	case o.Kind != Reg && (o.Kind != Vector || len(o.Elems) == 0 || o.Elems[0].Kind != Reg):
		return "is neither a register nor a .param variable", ""
	}
	typ, lanes := c.operands.declaredType(o), 1
	if o.Kind == Vector {
		typ, lanes = c.operands.declaredType(&o.Elems[0]), len(o.Elems)
	}
	switch size := int64(lanes * typ.Bytes()); {
	case typ == isa.NoType:
	case formal.isArray():
		return "is a register", viaParam
	case size != formal.Size, lanes == 1 && (formal.Lanes > 1 || !passesAs(typ, formal.Type)):
		if lanes > 1 {
			return fmt.Sprintf("is a .v%d %s register", lanes, typ), ""
		}
		return "is a " + typ.String() + " register", ""
	case size != formal.Align:
		return "is a register, which is aligned to its size", viaParam
	}
	return "", ""
}

func variableMisfit(v, formal *Variable) (problem, remedy string) {
	switch {
	case v.Space != isa.Param:
		return "is in " + v.Space.String(), "pass a register or a .param variable"
	case v.Role != Ordinary:
		return "belongs to the signature of the caller", "copy it through a .param variable that the body declares"
	case v.Type == isa.NoType:
	case v.isArray() != formal.isArray(), v.Size != formal.Size && !formal.isOpen(), !passesAs(v.Type, formal.Type):
		return "is " + v.describeStorage(), ""
	case v.Align != formal.Align:
		return fmt.Sprintf("is aligned to %d bytes", v.Align), fmt.Sprintf("declare it with .align %d", formal.Align)
	}
	return "", ""
}

// passesAs reports whether a value of one type can be passed as another, apart from their sizes.
func passesAs(have, want isa.Type) bool {
	if have == isa.Pred || want == isa.Pred {
		return have == want
	}
	return have.IsBits() || want.IsBits() || have.IsFloat() == want.IsFloat()
}

func (c *checker) applyArgument(o *Operand, formal *Variable, access OperandFlags) {
	if o.Kind == Immediate {
		o.convert(formal.Type, c.body.fn)
	}
	o.Type, o.Flags = formal.Type, o.Flags|access
	for i := range o.Elems {
		elem := &o.Elems[i]
		elem.Type, elem.Flags = c.operands.declaredType(elem), elem.Flags|access
	}
}
