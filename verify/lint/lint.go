// Package lint finds the faults that assemble: code that ptxas accepts, and
// that is wrong.
//
// A false alarm costs more than a miss, so a lint keeps quiet where it cannot
// show the fault. The comment "// ptxtool:ignore CODE" silences one code on its
// line or, if it stands alone, on the next.
package lint

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// Lint describes one kind of warning.
type Lint struct {
	Code     diag.Code
	Summary  string // one line, in lower case and without a full stop
	Doc      string // paragraphs of plain text
	Faulty   string // a whole module that draws this warning and no other
	Repaired string // its twin, which draws none
}

// rule is a lint with its checks.
type rule struct {
	code         diag.Code
	summary, doc string

	// example is a module without its header. A line that starts with - is in the
	// faulty one only, and one that starts with + in the repaired one.
	example string

	function func(*pass)
	variable func(*pass, *verify.Variable)
	argument argumentCheck

	// supposes has function run again for each parameter that may be the index of the thread.
	supposes bool
}

// rules is in order of code.
var rules = [...]*rule{
	&alignAsLog2, &asyncNotAwaited, &carryNotSet, &constantTooWide, &divergentAligned, &divergentBarrier,
	&forbiddenAccess, &memberMask, &misalignedAccess, &missingReturnValue, &offsetOutOfBounds, &paramOverrun,
	&shortInitializer, &shuffleClamp, &staleLoad, &truncatedPointer, &underAlignedVariable, &uniOnDivergent,
	&unwrittenArgument, &unwrittenLocal, &unwrittenOnAPath, &unwrittenRegister, &wrongCvta, &wrongStateSpace,
}

// All returns every lint, in order of code.
func All() []Lint {
	all := make([]Lint, len(rules))
	for i, r := range rules {
		all[i] = r.describe()
	}
	return all
}

// Lookup returns the lint that has the given code.
func Lookup(code diag.Code) (Lint, bool) {
	for _, r := range rules {
		if r.code == code {
			return r.describe(), true
		}
	}
	return Lint{}, false
}

func (r *rule) describe() Lint {
	side := func(own, other string) string {
		var text strings.Builder
		text.WriteString(".version 8.0\n.target sm_90\n.address_size 64\n")
		for line := range strings.Lines(r.example) {
			if !strings.HasPrefix(line, other) {
				text.WriteString(strings.TrimPrefix(line, own))
			}
		}
		return text.String() + "\n"
	}
	return Lint{Code: r.code, Summary: r.summary, Doc: r.doc, Faulty: side("-", "+"), Repaired: side("+", "-")}
}

// Options adjust the lints. The zero value turns all of them on.
type Options struct {
	// Ignore lists codes that are never reported.
	Ignore []diag.Code
}

// Check returns the warnings for a program that has no errors, in order of position.
func Check(p *verify.Program, opts Options) diag.List {
	l := New(opts)
	for _, f := range p.Functions {
		if f.Defined {
			l.Visit(p, f)
		}
	}
	return l.Finish(p)
}

// Linter checks one function at a time, and uses its memory again for the next.
// Set verify.Options.Visit to its Visit, and call Finish after verify.Check. It
// is then ready for another module. It is not safe for concurrent use.
type Linter struct {
	rules []*rule
	pass  pass
}

// New returns a Linter.
func New(opts Options) *Linter {
	l := &Linter{rules: slices.Clone(rules[:])}
	l.rules = slices.DeleteFunc(l.rules, func(r *rule) bool { return slices.Contains(opts.Ignore, r.code) })
	l.pass.MayWait, l.pass.OutcomeOf = l.pass.mayHaveBarrier, l.pass.outcomeOf
	return l
}

// pass is what a check works with: the analyses of the current function, and
// what is kept for the module.
type pass struct {
	analysis.Func
	unwritten []analysis.Unwritten
	usages    map[int32]analysis.Usage

	code      diag.Code
	budget    int // for the searches of the current lint, which keeps quiet once it is spent
	warnings  []*warning
	passed    []passedAddress
	reported  map[cause]bool
	summaries map[*verify.Function]*summary
}

// Visit checks the body of f. It keeps nothing of f.Code or f.Registers.
func (l *Linter) Visit(program *verify.Program, f *verify.Function) {
	p := &l.pass
	if len(l.rules) == 0 || len(p.warnings) > maxPending {
		return
	}
	if p.code = tooComplex; !p.Build(program, f) {
		p.warnAt(f.Syntax.Name.Span, "the flow of %s is too tangled to follow, so the lints have left it out", f.Name)
		return
	}
	p.reported, p.unwritten = nil, p.Unwritten()
	defer p.dropUnreached(len(p.warnings))
	p.summarize()
	for _, r := range l.rules {
		p.run(r)
	}
	p.supposeIndexes(l.rules)
}

func (p *pass) run(r *rule) {
	if p.code, p.budget = r.code, 8*len(p.Code)+1<<14; r.function != nil {
		r.function(p)
	}
}

// Finish checks the declarations of a program, and returns all its warnings in
// order of position. It may have errors: only the bodies that were visited count.
func (l *Linter) Finish(program *verify.Program) diag.List {
	p := &l.pass
	for _, r := range l.rules {
		if p.code = r.code; r.argument.isWrong != nil {
			p.checkArguments(r.argument)
		}
		for i := 0; r.variable != nil && i < len(program.Variables); i++ {
			r.variable(p, program.Variables[i])
		}
	}
	list := p.diagnostics(program)
	p.warnings, p.passed, p.summaries = nil, nil, nil
	return list
}
