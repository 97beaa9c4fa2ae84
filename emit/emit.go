// Package emit prints syntax trees as PTX.
//
// There is one style: a statement on each line, tabs for nesting, labels
// outdented, and operands in a column. Printing, parsing and printing again
// gives the same text.
package emit

import (
	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar"
)

// File formats a parsed file. It keeps the author's comments, blank lines,
// spelling of numbers, and line breaks in initialisers.
func File(f *ast.File) []byte { return printModules(false, f.Modules...) }

// Module formats one module as File does. The comments of a module that a
// program built have no position, and are printed first.
func Module(m *ast.Module) []byte { return printModules(false, m) }

// Canonical formats a file so that the text depends on nothing but its tokens'
// meaning: no comments, no layout of the author's, and one spelling for each
// number. Several modules are set apart as cuobjdump does it.
func Canonical(f *ast.File) []byte { return printModules(true, f.Modules...) }

// Format gives what File or Canonical gives for the parsed data, or nil if that
// has a syntax error. It is quicker, since it never holds the whole tree.
func Format(name string, data []byte, canonical bool) ([]byte, diag.List) {
	p := printer{canonical: canonical}
	list := grammar.Stream(name, data, p.part)
	if list.Has(diag.Error) {
		return nil, list
	}
	return p.finish(), list
}

func printModules(canonical bool, modules ...*ast.Module) []byte {
	p := printer{canonical: canonical}
	for _, m := range modules {
		p.part(m)
	}
	return p.finish()
}

// Stmt returns a statement for use in a message: with no comments, and
// on one line unless it has a body.
func Stmt(s ast.Stmt) string {
	p := printer{compact: true, nextComment: noComment}
	p.stmt(s)
	return string(p.out)
}

// Expr returns an operand, initialiser or constant expression on one line.
func Expr(x ast.Expr) string {
	p := printer{compact: true, nextComment: noComment}
	p.expr(x)
	return string(p.out)
}
