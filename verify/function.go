package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// functionInfo is what only the checker needs to know of a function.
type functionInfo struct {
	used    bool
	alias   *ast.Alias
	callees []int32     // the functions that its body names
	shared  []*Variable // the .shared variables of the module that its body names
}

// function checks a declaration or a definition (section 11.2).
func (c *checker) function(s *ast.Func) {
	f := &Function{Syntax: s, Name: s.Name.Name, Linkage: s.Linkage, Kernel: s.Kernel}
	switch {
	case s.Linkage == ".common":
		c.errorf(s.Name.Span, codeLinkage, "only a variable can be .common")
	case s.Linkage == ".extern" && s.Body != nil:
		c.errorf(s.Name.Span, codeLinkage, "%s is .extern, so it cannot have a body here", f.Name).remedy("write .visible to export it")
	default:
		c.linkage(s.Name.Span, s.Linkage)
	}
	for _, attribute := range s.Attributes {
		c.attribute(attribute)
	}
	f.Signature = c.signature(&s.Signature, f, f.Kernel)
	f.Directives = c.directives(&s.Signature, f.Kernel)
	if slices.ContainsFunc(slices.Concat(f.Results, f.Params), func(v *Variable) bool { return v.Name == ast.Sink }) {
		c.errorf(s.Name.Span, codeParameter, "a parameter of %s has no name", f.Name).remedy("only a .callprototype can use _")
	}
	if f.Kernel && s.Body == nil {
		c.require(s.Name.Span, "a kernel without a body", 30, 0)
	}
	if f.Kernel {
		c.checkParameterSize(f)
	}
	f, index := c.declareFunction(f)
	switch {
	case s.Body == nil:
	case c.body.fn != nil:
		c.errorf(s.Name.Span, codePlacement, "a function cannot be defined inside another")
	default:
		c.define(f, index)
	}
}

// declareFunction merges f with an earlier declaration. Wherever a function is
// declared, its name is one of the module.
func (c *checker) declareFunction(f *Function) (*Function, int32) {
	s := f.Syntax
	index, known := c.functionIndex[f.Name]
	if known {
		first := c.program.Functions[index]
		if first.Defined {
			c.errorf(s.Name.Span, codeDuplicate, "%s is already defined", f.Name).see(first.Syntax.Name.Span, "defined here")
			return f, index
		}
		c.checkRedeclaration(first, f)
		if s.Body != nil {
			first.Syntax, first.Kernel, first.Signature, first.Directives = s, f.Kernel, f.Signature, f.Directives
			for _, v := range slices.Concat(f.Results, f.Params) {
				v.Function = first
			}
		}
		f = first
	} else {
		index = int32(len(c.program.Functions))
		c.program.Functions = append(c.program.Functions, f)
		c.functions = append(c.functions, functionInfo{})
		c.functionIndex[f.Name] = index
	}
	if old := c.local(f.Name); old == nil || old.kind != Func {
		c.checkNotSpecial(s.Name)
		c.declare(symbol{name: f.Name, at: s.Name.Span, kind: Func, index: index})
	}
	return f, index
}

func (c *checker) checkRedeclaration(first, f *Function) {
	at, before := f.Syntax.Name.Span, first.Syntax.Name.Span
	if f.Linkage != first.Linkage && (f.Linkage != "" || first.Linkage == ".extern") {
		c.errorf(at, codeLinkage, "%s is %s here, but %s before", f.Name, describeLinkage(f.Linkage), describeLinkage(first.Linkage)).
			see(before, "first declared here").remedy("give both the same linkage; .extern is for what another module defines")
	} else if d, ok := differ(f, first); ok {
		c.errorf(d.at, codePrototype, "%s differs from its declaration: %s is %s here, but %s there", f.Name, d.what, d.this, d.that).
			see(before, "first declared here")
	}
}

func describeLinkage(linkage string) string {
	if linkage == "" {
		return "private to the module"
	}
	return linkage
}

// difference is the first thing in which two functions disagree.
type difference struct {
	at               ast.Span
	what, this, that string
}

func differ(f, other *Function) (difference, bool) {
	at := f.Syntax.Name.Span
	if f.Kernel != other.Kernel {
		kinds := map[bool]string{true: ".entry", false: ".func"}
		return difference{at, "its kind", kinds[f.Kernel], kinds[other.Kernel]}, true
	}
	if d, ok := differInList(at, "result", f.Results, other.Results); ok {
		return d, true
	}
	if d, ok := differInList(at, "parameter", f.Params, other.Params); ok {
		return d, true
	}
	for _, name := range []string{".noreturn", ".abi_preserve", ".abi_preserve_control"} {
		if this, that := f.describeDirective(name), other.describeDirective(name); this != that {
			return difference{at, name, this, that}, true
		}
	}
	return difference{}, false
}

func differInList(at ast.Span, what string, these, those []*Variable) (difference, bool) {
	if len(these) != len(those) {
		return difference{at, "the number of " + what + "s", fmt.Sprint(len(these)), fmt.Sprint(len(those))}, true
	}
	for i, a := range these {
		b := those[i]
		if a.Space != b.Space || a.Type != b.Type || a.Lanes != b.Lanes || a.Size != b.Size || a.Align != b.Align || a.isArray() != b.isArray() {
			return difference{at, fmt.Sprintf("%s %d", what, i+1), a.describeStorage(), b.describeStorage()}, true
		}
	}
	return difference{}, false
}

func (f *Function) describeDirective(name string) string {
	switch args, ok := f.Directives[name]; {
	case !ok:
		return "absent"
	case len(args) > 0:
		return fmt.Sprint(args[0])
	}
	return "given"
}

// describeType returns the type of v as it is declared: ".v2 .f32[4]".
func (v *Variable) describeType() string {
	text := strings.TrimSpace(v.Decl.Vector + " " + v.Decl.Type)
	for _, dim := range v.Syntax.Dims {
		if text += "["; dim != nil {
			text += emit.Expr(dim)
		}
		text += "]"
	}
	return text
}

func (v *Variable) describeStorage() string {
	if v.Decl.Align != nil {
		return fmt.Sprintf("%s .align %d %s", v.Space, v.Align, v.describeType())
	}
	return v.Space.String() + " " + v.describeType()
}

// signature checks the parameters of f, which is nil for a prototype.
func (c *checker) signature(s *ast.Signature, f *Function, kernel bool) Signature {
	sig := Signature{c.parameters(s.Results, f, Result, kernel), c.parameters(s.Params, f, Parameter, kernel)}
	if kernel && len(s.Params) > 0 {
		c.require(s.Params[0].Span, "the parameter list of a kernel", 14, 0)
	}
	if i := slices.IndexFunc(sig.Results, func(v *Variable) bool { return v.Space == isa.Param }); i >= 0 && len(sig.Results) > 1 {
		c.errorf(sig.Results[i].Decl.Span, codeParameter, "several results must all be in .reg").remedy("return one .param array that holds them all")
	}
	return sig
}

func (c *checker) parameters(decls []*ast.Decl, f *Function, role Role, kernel bool) []*Variable {
	list := make([]*Variable, 0, len(decls))
	for i, d := range decls {
		for _, syntax := range d.Vars {
			v := new(c.storage(d))
			v.Function, v.Role = f, role
			c.shape(v, syntax)
			if kernel {
				c.checkKernelParameter(v)
			} else {
				c.checkFunctionParameter(v, role == Parameter && i == len(decls)-1)
			}
			list = append(list, v)
		}
	}
	return list
}

func (c *checker) checkKernelParameter(v *Variable) {
	switch {
	case v.Space != isa.Param:
		c.errorf(v.Decl.Span, codeParameter, "%s is in %s, but the parameters of a kernel are in .param", v.Name, v.Space)
	case v.isOpen():
		c.errorf(v.Syntax.Span, codeParameter, "the kernel parameter %s needs a length", v.Name)
	}
	if pointer := v.Decl.Pointer; pointer != nil {
		c.require(pointer.Span, ".ptr", 22, 0)
		if pointer.Align != nil {
			c.alignment(pointer.Align, 1)
		}
	}
}

func (c *checker) checkFunctionParameter(v *Variable, last bool) {
	switch d := v.Decl; {
	case v.Space != isa.Param && v.Space != isa.Reg:
		c.errorf(d.Span, codeParameter, "%s is in %s, but the parameters of a function are in .param or .reg", v.Name, v.Space)
	case v.Type.IsOpaque():
		c.errorf(d.Span, codeParameter, "only a kernel can take a %s", v.Type).remedy("pass its handle as a .u64")
	case d.Pointer != nil:
		c.errorf(d.Pointer.Span, codeParameter, "only the parameter of a kernel can say what it points to")
	case v.isOpen() && !last:
		c.errorf(v.Syntax.Span, codeParameter, "%s needs a length: only the last parameter may leave it out", v.Name)
	case v.isOpen():
		c.require(v.Syntax.Span, "a parameter without a length", 60, 30)
	case v.Space == isa.Param:
		c.require(d.Span, "a .param parameter of a function", 20, 20)
		c.checkParameterAlign(v)
	}
}

func (c *checker) finishFunctions() {
	// A function with several results turns the ABI off for its module.
	abi := c.program.Version >= 30 && c.program.Target.SM >= 20 &&
		!slices.ContainsFunc(c.program.Functions, func(f *Function) bool { return len(f.Results) > 1 })
	for i, f := range c.program.Functions {
		switch info := &c.functions[i]; {
		case !f.Defined && f.Linkage != ".extern" && info.alias == nil && !c.damaged():
			c.errorf(f.Syntax.Name.Span, codeLinkage, "%s is declared, but never defined", f.Name).remedy("define it, or declare it .extern")
		case f.Defined && !f.Kernel && abi && (info.used || f.Linkage != ""):
			c.checkABI(f)
		}
	}
}

func (c *checker) checkABI(f *Function) {
	for _, v := range slices.Concat(f.Results, f.Params) {
		narrow := v.Type.IsInteger() && v.Type.Bits() < 32 || v.Type == isa.Pred && v.Space == isa.Reg
		if narrow && v.Lanes == 1 && !v.isArray() {
			c.errorf(v.Decl.Span, codeParameter, "%s is %s, which the calling convention cannot pass", v.Name, v.Type).remedy("widen it to .b32")
		}
	}
}
