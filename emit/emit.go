// Package emit prints syntax trees as PTX.
//
// There is one style: a statement on each line, tabs for nesting, labels
// outdented, and operands in a column. Printing, parsing and printing again
// gives the same text.
package emit

import "github.com/ptxtool/ptxtool/ast"

// File formats a parsed file. It keeps the author's comments, blank lines,
// spelling of numbers, and line breaks in initialisers.
func File(f *ast.File) []byte {
	p := newPrinter(f.Source, f.Comments)
	for _, m := range f.Modules {
		p.stmts(m.Stmts)
	}
	return p.finish()
}

// Module formats one module as File does. The comments of a module that a
// program built have no position, and are printed first.
func Module(m *ast.Module) []byte {
	p := newPrinter(m.Source, m.Comments)
	p.stmts(m.Stmts)
	return p.finish()
}

// Canonical formats a file so that the text depends on nothing but its tokens'
// meaning: no comments, no layout of the author's, and one spelling for each
// number. Several modules are set apart as cuobjdump does it.
func Canonical(f *ast.File) []byte {
	p := newPrinter(f.Source, nil)
	p.source, p.canonical = "", true
	for _, m := range f.Modules {
		if len(f.Modules) > 1 {
			p.wantBlank = true
			p.startLine(0, 0)
			p.put("Fatbin ptx code:\n================")
			p.wantBlank = true
		}
		p.stmts(m.Stmts)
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

// Instr is Stmt for an instruction.
func Instr(in *ast.Instr) string { return Stmt(in) }

// Expr returns an operand, initialiser or constant expression on one line.
func Expr(x ast.Expr) string {
	p := printer{compact: true, nextComment: noComment}
	p.expr(x)
	return string(p.out)
}
