package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// MaxWarnings is how many warnings are reported for one module.
const MaxWarnings = 1000

// maxPending bounds the warnings that are kept, of which some may yet be dropped.
const maxPending = 100 * MaxWarnings

// tooComplex is the code of the note for a function that is left out.
const tooComplex = diag.Limit

const none = analysis.None

// warning is a diagnostic whose lines are not yet worked out.
type warning struct {
	code         diag.Code
	at           ast.Span
	message, fix string
	place        ast.Place // in the source program
	instr        int32     // while its function is being checked; or none
	related      []remark

	// holds, if set, is asked at the end of the module, when all functions are known.
	holds func() bool

	supposed bool // it may have been found for another parameter too
}

type remark struct {
	at      ast.Span
	message string
}

// cause is what several instructions of a function may be faulty through.
type cause struct {
	code diag.Code
	key  int32
}

// fresh reports whether the current lint meets a cause for the first time in this function.
func (p *pass) fresh(key int32) bool {
	if p.reported == nil {
		p.reported = map[cause]bool{}
	}
	seen := p.reported[cause{p.code, key}]
	p.reported[cause{p.code, key}] = true
	return !seen
}

// freshAt is fresh for a cause of several instructions. One that no thread comes to leaves it to the others.
func (p *pass) freshAt(instr, key int32) bool { return !p.Never(instr) && p.fresh(key) }

// sprintf cuts short the strings among args, since a name can be of any length.
func sprintf(format string, args ...any) string {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = wording.Brief(text)
		}
	}
	return fmt.Sprintf(format, args...)
}

// phrase is text of our own, which is never cut short.
type phrase string

func (p *pass) warnAt(at ast.Span, format string, args ...any) *warning {
	w := &warning{code: p.code, at: at, instr: none, message: sprintf(format, args...)}
	if len(p.warnings) <= maxPending {
		p.warnings = append(p.warnings, w)
	}
	return w
}

// warn reports a fault in an instruction of the current function.
func (p *pass) warn(instr int32, format string, args ...any) *warning {
	w := p.warnAt(p.span(instr), format, args...)
	w.instr, w.place = instr, p.place(instr)
	return w
}

// dropUnreached takes back the warnings from first on that no thread can come to.
func (p *pass) dropUnreached(first int) {
	kept := slices.DeleteFunc(p.warnings[first:], func(w *warning) bool { return w.instr != none && p.Never(w.instr) })
	p.warnings = p.warnings[:first+len(kept)]
}

func (p *pass) place(instr int32) ast.Place {
	if loc := p.Code[instr].Loc; loc != nil {
		return loc.Place
	}
	return ast.Place{}
}

// span returns where an instruction is, or the zero Span for none.
func (p *pass) span(instr int32) ast.Span {
	if instr == none {
		return ast.Span{}
	}
	return p.Code[instr].Syntax.Span
}

// see points to another place, if there is one.
func (w *warning) see(at ast.Span, format string, args ...any) *warning {
	if at != (ast.Span{}) && at != w.at {
		w.related = append(w.related, remark{at, sprintf(format, args...)})
	}
	return w
}

func (w *warning) declared(v *verify.Variable) *warning {
	return w.see(v.Syntax.Span, "%s is declared here", v.Name)
}

func (w *warning) remedy(format string, args ...any) *warning {
	w.fix = sprintf(format, args...)
	return w
}

func (p *pass) diagnostics(program *verify.Program) (list diag.List) {
	source := program.Syntax.Source
	comments := silencer{source, map[question]bool{}}
	slices.SortStableFunc(p.warnings, func(a, b *warning) int { return cmp.Compare(a.at.Start, b.at.Start) })
	var last *warning
	for _, w := range p.warnings {
		if w.supposed && last != nil && last.at == w.at && last.code == w.code || w.holds != nil && !w.holds() || comments.silences(w.at, w.code) {
			continue
		}
		last = w
		d := diag.Diagnostic{
			Location: source.Locate(w.at), Severity: diag.Warning, Code: w.code, Message: w.message, Remedy: w.fix,
			Origin: program.Origin(&verify.Instr{Loc: &ast.Loc{Place: w.place}}),
		}
		if len(list) == MaxWarnings {
			return append(list, diag.Diagnostic{
				Location: d.Location, Severity: diag.Note, Code: diag.Limit,
				Message: fmt.Sprintf("the module has more than %d warnings, and the rest are left out", MaxWarnings),
			})
		}
		if w.code == tooComplex {
			d.Severity = diag.Note
		}
		for _, r := range w.related {
			d.Related = append(d.Related, diag.Related{Location: source.Locate(r.at), Message: r.message})
		}
		list = append(list, d)
	}
	return list
}
