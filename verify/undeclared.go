package verify

import (
	"cmp"
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// maxSuggestions bounds the searches for a similar name, each of which reads all visible names.
const maxSuggestions = 20

// missingNames is what reporting undeclared names needs.
type missingNames struct {
	// Of the current function: the names reported, and where it first declares each name, with "%r<" for a range.
	in       *Function
	reported map[string]bool
	declared map[string]ast.Span

	unexplained []missingName // the module may yet declare these
	suggestions int
}

type missingName struct {
	name  string
	error int // in checker.errors
}

// undeclared reports a name that is not visible, once for each function.
func (c *checker) undeclared(name *ast.Ident, what string) {
	c.body.faulty = true
	m := &c.missing
	if c.damaged() || c.errorCount > MaxErrors {
		return
	}
	if m.reported == nil || m.in != c.body.fn {
		m.in, m.reported, m.declared = c.body.fn, map[string]bool{}, declaredNames(c.body.fn)
	}
	if m.reported[name.Name] {
		return
	}
	m.reported[name.Name] = true

	f := c.errorf(name.Span, codeUndeclared, "%s%s is not declared", what, name.Name)
	prefix, number, numbered := splitNumber(name.Name)
	if family := c.families[prefix]; numbered && family != nil && len(family.ranges) > 0 {
		r := &c.symbols[family.ranges[len(family.ranges)-1]]
		prefix = wording.Brief(prefix)
		f.see(r.at, "the range is declared here").
			remedy("%s<%d> stops before %s%d; declare %s<%d>", prefix, r.count, prefix, r.count, prefix, uint64(number)+1)
		return
	}
	place, declared := m.declared[name.Name]
	if !declared && numbered {
		place, declared = m.declared[prefix+"<"]
	}
	switch {
	case !declared:
		m.unexplained = append(m.unexplained, missingName{name.Name, len(c.errors) - 1})
		if m.suggestions++; m.suggestions <= maxSuggestions {
			f.Remedy = wording.DidYouMean(name.Name, c.visibleNames(name.Name))
		}
	case place.Start > name.Start:
		f.see(place, "it is declared here").Remedy = "declare it before this use, in a block that encloses it"
	default:
		f.see(place, "it is declared here").Remedy = "a name is visible only inside the braces that declare it"
	}
}

// finishUndeclared explains the names that the module declares only after their use.
func (c *checker) finishUndeclared() {
	for _, missing := range c.missing.unexplained {
		if sym, _ := c.lookup(missing.name); sym != nil {
			f := finding{&c.errors[missing.error], c.program.Syntax.Source}
			f.see(sym.at, "it is declared here").Remedy = "declare it before this use"
			if sym.kind == Func {
				f.Remedy += ": a function can be declared without its body, and defined later"
			}
		}
	}
}

// declaredNames indexes the declarations in the body of f, which may be nil.
func declaredNames(f *Function) map[string]ast.Span {
	if f == nil {
		return nil
	}
	names := map[string]ast.Span{}
	add := func(name string, at ast.Span) { names[name] = cmp.Or(names[name], at) }
	ast.Inspect(f.Syntax.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Instr:
			return false
		case *ast.Func:
			add(n.Name.Name, n.Name.Span)
		case *ast.Label:
			add(n.Name, n.Span)
		case *ast.Prototype:
			add(n.Name.Name, n.Name.Span)
			return false
		case *ast.Targets:
			add(n.Name.Name, n.Name.Span)
			return false
		case *ast.Var:
			if n.Count != nil {
				add(n.Name.Name+"<", n.Span)
			} else {
				add(n.Name.Name, n.Name.Span)
			}
			return false
		}
		return true
	})
	return names
}

// visibleNames returns the names that could have been meant, innermost first.
// A range stands for its member that has the number of like.
func (c *checker) visibleNames(like string) []string {
	const most = 2000
	_, number, _ := splitNumber(like)
	var names []string
	for i := len(c.symbols) - 1; i >= 0 && len(names) < most; i-- {
		switch sym := &c.symbols[i]; {
		case !sym.ranged:
			names = append(names, sym.name)
		case number < sym.count:
			names = append(names, sym.name+strconv.Itoa(int(number)))
		}
	}
	for s := range isa.Specials() {
		if name := s.String(); s.IsComponent() {
			names = append(names, name, name[:len(name)-len(".x")])
		} else {
			names = append(names, name)
		}
	}
	return names
}
