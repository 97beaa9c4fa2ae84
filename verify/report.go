package verify

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

// MaxErrors is how many errors Check reports for one module.
const MaxErrors = 1000

// The codes of the rules that are not in the instruction table.
const (
	codeHeader      diag.Code = "header"
	codePlacement   diag.Code = "placement"
	codeUndeclared  diag.Code = "undeclared"
	codeDuplicate   diag.Code = "duplicate"
	codeDeclaration diag.Code = "declaration"
	codeAlignment   diag.Code = "alignment"
	codeLinkage     diag.Code = "linkage"
	codeInitializer diag.Code = "initializer"
	codeConstant    diag.Code = "constant"
	codeParameter   diag.Code = "parameter"
	codePrototype   diag.Code = "prototype"
	codeCall        diag.Code = "call"
	codeBranch      diag.Code = "branch-target"
	codeAlias       diag.Code = "alias"
	codeDirective   diag.Code = "directive"
	codeDebug       diag.Code = "debug"
	codeTooLarge    diag.Code = "too-large"
	codeMinimum     diag.Code = "minimum"
)

// finding is an error just reported, which can be added to until the next one is.
type finding struct {
	*diag.Diagnostic
	source *diag.Source
}

func (c *checker) report(d diag.Diagnostic) finding {
	switch c.errorCount++; {
	case c.errorCount <= MaxErrors:
		origin := ast.Place{}
		if c.body.loc != nil {
			origin = c.body.loc.Place
		}
		c.errors, c.origins = append(c.errors, d), append(c.origins, origin)
		return finding{&c.errors[len(c.errors)-1], c.program.Syntax.Source}
	case c.errorCount == MaxErrors+1:
		c.errors = append(c.errors, diag.Diagnostic{
			Location: d.Location, Code: diag.Limit,
			Message: fmt.Sprintf("the module has more than %d errors, and the rest are left out", MaxErrors),
		})
	}
	return finding{Diagnostic: &d}
}

// finishErrors adds the places that .loc gives, which must wait since compilers write .file last.
func (c *checker) finishErrors() {
	for i, place := range c.origins {
		c.errors[i].Origin = c.program.Origin(&Instr{Loc: &ast.Loc{Place: place}})
	}
	c.errors.Sort()
	// Two operands of one instruction may need the same.
	c.errors = slices.CompactFunc(c.errors, func(a, b diag.Diagnostic) bool {
		return a.Line != 0 && a.Position == b.Position && a.Message == b.Message
	})
}

// errorf reports an error. Strings among args are cut short, since a name can be of any length.
func (c *checker) errorf(at ast.Span, code diag.Code, format string, args ...any) finding {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = wording.Brief(text)
		}
	}
	return c.report(c.program.Syntax.Source.Errorf(at, code, format, args...))
}

func (f finding) remedy(format string, args ...any) finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

func (f finding) see(at ast.Span, message string) finding {
	if f.source != nil && at != (ast.Span{}) {
		f.Related = append(f.Related, diag.Related{Location: f.source.Locate(at), Message: message})
	}
	return f
}
