package verify

import (
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// maxSuggestions bounds the searches for a similar name, each of which reads all visible names.
const maxSuggestions = 20

// missingNames is what reporting undeclared names needs.
type missingNames struct {
	reported    map[missingName]bool
	declared    map[string][]ast.Span // every name in the module, and "%r<" for a range
	suggestions int
}

type missingName struct {
	name string
	in   *Function
}

// undeclared reports a name that is not visible, once for each function.
func (c *checker) undeclared(name *ast.Ident, what string) {
	c.body.faulty = true
	key := missingName{name.Name, c.body.fn}
	if c.damaged() || c.missing.reported[key] || c.errorCount > MaxErrors {
		return
	}
	if c.missing.reported == nil {
		c.missing.reported = map[missingName]bool{}
		c.missing.declared = declaredNames(c.program.Syntax)
	}
	c.missing.reported[key] = true

	f := c.errorf(name.Span, codeUndeclared, "%s%s is not declared", what, name.Name)
	prefix, number, numbered := splitNumber(name.Name)
	if family := c.families[prefix]; numbered && family != nil && len(family.ranges) > 0 {
		r := &c.symbols[family.ranges[len(family.ranges)-1]]
		prefix = wording.Brief(prefix)
		f.see(r.at, "the range is declared here").
			remedy("%s<%d> stops before %s%d; declare %s<%d>", prefix, r.count, prefix, r.count, prefix, uint64(number)+1)
		return
	}
	places := c.missing.declared[name.Name]
	if len(places) == 0 && numbered {
		places = c.missing.declared[prefix+"<"]
	}
	if !c.explainHidden(f, name, places) && c.missing.suggestions < maxSuggestions {
		c.missing.suggestions++
		f.Remedy = wording.DidYouMean(name.Name, c.visibleNames(name.Name))
	}
}

// explainHidden says why the declarations at places do not reach name, if one is near enough to be meant.
func (c *checker) explainHidden(f finding, name *ast.Ident, places []ast.Span) bool {
	var within ast.Span
	if c.body.fn != nil {
		within = c.body.fn.Syntax.Span
	}
	for _, at := range places {
		inside := within.Start <= at.Start && at.End <= within.End
		switch {
		case at.Start > name.Start && (inside || len(places) == 1):
			f.see(at, "it is declared here").Remedy = "declare it before this use, in a block that encloses it"
			return true
		case inside || len(places) == 1:
			f.see(at, "it is declared here").Remedy = "a name is visible only inside the braces that declare it"
			return true
		}
	}
	return false
}

func declaredNames(m *ast.Module) map[string][]ast.Span {
	names := map[string][]ast.Span{}
	add := func(name string, at ast.Span) { names[name] = append(names[name], at) }
	ast.Inspect(m, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Instr, *ast.Section:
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
		name := s.String()
		if s.IsComponent() {
			name = name[:len(name)-len(".x")]
		}
		names = append(names, name)
	}
	return names
}
