package verify

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
)

// alias checks the directive .alias (section 11.2.3).
func (c *checker) alias(s *ast.Alias) {
	c.require(s.Span, ".alias", 63, 30)
	i, j := c.aliasOperand(s.Name), c.aliasOperand(s.Aliasee)
	if i == none {
		return
	}
	earlier := c.functions[i].alias
	c.functions[i].alias = s
	if j == none {
		return
	}
	f, aliasee := c.program.Functions[i], c.program.Functions[j]
	c.functions[j].used = true
	switch d, differs := differ(f, aliasee); {
	case f == aliasee:
		c.errorf(s.Span, codeAlias, "%s cannot be an alias of itself", f.Name)
	case f.Kernel || aliasee.Kernel:
		c.errorf(s.Span, codeAlias, ".alias is for functions, not kernels")
	case earlier != nil:
		c.errorf(s.Name.Span, codeAlias, "%s is already an alias", f.Name).see(earlier.Span, "made one here")
	case f.Defined:
		c.errorf(s.Name.Span, codeAlias, "%s has a body, so it cannot be an alias", f.Name).see(f.Syntax.Name.Span, "defined here")
	case aliasee.Linkage == ".extern" || aliasee.Linkage == ".weak":
		c.errorf(s.Aliasee.Span, codeAlias, "%s is %s, so it cannot have an alias", aliasee.Name, aliasee.Linkage).see(aliasee.Syntax.Name.Span, "declared here")
	case differs:
		c.errorf(s.Span, codeAlias, "%s is %s in %s, but %s in %s", d.what, d.this, f.Name, d.that, aliasee.Name).remedy("give both the same prototype")
	default:
		f.Aliasee = aliasee
	}
}

// aliasOperand returns the index of a function, or none.
func (c *checker) aliasOperand(name *ast.Ident) int32 {
	switch sym, _ := c.lookup(name.Name); {
	case sym == nil:
		c.undeclared(name, "the function ")
	case sym.kind != Func:
		c.errorf(name.Span, codeAlias, "%s is %s, but .alias is for functions", name.Name, sym.what()).see(sym.at, "declared here")
	default:
		return sym.index
	}
	return none
}

// finishAliases leads every reference to an alias to its aliasee.
func (c *checker) finishAliases() {
	functions := c.program.Functions
	if !slices.ContainsFunc(functions, func(f *Function) bool { return f.Aliasee != nil }) {
		return
	}
	for i, f := range functions {
		switch s := c.functions[i].alias; {
		case f.Aliasee == nil:
		case f.Defined:
			c.errorf(f.Syntax.Name.Span, codeAlias, "%s is an alias, so it cannot have a body", f.Name).see(s.Span, "made one here")
		case c.functions[c.functionIndex[f.Aliasee.Name]].alias != nil:
			c.errorf(s.Aliasee.Span, codeAlias, "%s is an alias itself", f.Aliasee.Name).remedy("name the function that has the body")
		}
		for j := range f.Code {
			c.redirect(f.Code[j].Operands)
		}
	}
	for _, v := range c.program.Variables {
		for i, r := range v.Relocations {
			if r.Function != nil && r.Function.Aliasee != nil {
				v.Relocations[i].Function = r.Function.Aliasee
			}
		}
	}
}

func (c *checker) redirect(operands []Operand) {
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case CallTable:
			c.redirect(o.Elems)
		case Func:
			if aliasee := c.program.Functions[o.Index].Aliasee; aliasee != nil {
				o.Index = c.functionIndex[aliasee.Name]
			}
		}
	}
}
