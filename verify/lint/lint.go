// Package lint finds the faults that assemble: code that ptxas accepts, and
// that is wrong.
package lint

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
)

// Lint describes one kind of warning.
type Lint struct {
	Code     diag.Code
	Summary  string // one line, in lower case and without a full stop
	Doc      string // paragraphs of plain text
	Faulty   string // a whole module that draws this warning and no other
	Repaired string // its twin, which draws none
}

// All returns every lint, in order of code.
func All() []Lint { return nil }

// Lookup returns the lint that has the given code.
func Lookup(code diag.Code) (Lint, bool) {
	all := All()
	if i := slices.IndexFunc(all, func(l Lint) bool { return l.Code == code }); i >= 0 {
		return all[i], true
	}
	return Lint{}, false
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
	options  Options
	warnings diag.List
}

// New returns a Linter.
func New(opts Options) *Linter { return &Linter{options: opts} }

// Visit checks the body of f. It keeps nothing of f.Code or f.Registers.
func (l *Linter) Visit(*verify.Program, *verify.Function) {}

// Finish checks the declarations of p, and returns all its warnings in order of
// position. p may have errors: only the bodies that were visited count.
func (l *Linter) Finish(*verify.Program) diag.List {
	warnings := l.warnings
	l.warnings = nil
	warnings.Sort()
	return warnings
}
