// Package ast declares the syntax tree of PTX. It knows nothing of how text is
// parsed or printed, and nothing of what instructions exist.
//
// Words that PTX writes with a dot keep it: a state space is ".global" and a
// type ".u32". Positions are byte offsets, and names are slices of the source.
//
// Nodes are plain structs. The functions in build.go are shorthand for programs
// that build a module to print or verify it.
package ast

import "github.com/ptxtool/ptxtool/ast/diag"

// Span is the range of source text that a node covers.
type Span = diag.Span

// Node is a file, a module, a statement, an expression or a part of one.
type Node interface{ Bounds() Span }

// File is one parsed input. It has one module, unless it is the output of
// cuobjdump, which may have several.
type File struct {
	Source  *diag.Source
	Modules []*Module
}

// Bounds returns the range of all the modules.
func (f *File) Bounds() Span {
	if len(f.Modules) == 0 {
		return Span{}
	}
	return Span{Start: f.Modules[0].Start, End: f.Modules[len(f.Modules)-1].End}
}

// Module is one unit of assembly: a .version directive and all that follows it.
type Module struct {
	Span
	Source   *diag.Source // nil if a program built the module
	Stmts    []Stmt
	Comments []Comment // in source order

	// Damaged says that syntax errors cost the module some statements, so that
	// a name may be missing only because its declaration did not parse.
	Damaged bool
}

// CommentKind tells apart the kinds of text that have no meaning as PTX.
type CommentKind uint8

// The kinds of comment.
const (
	LineComment  CommentKind = iota // from // to the end of the line
	BlockComment                    // from /* to */
	LineMarker                      // # 12 "x.cu", as a C preprocessor leaves it
	Banner                          // the lines that cuobjdump prints before a module
)

// Comment is source text that has no meaning as PTX.
type Comment struct {
	Span
	Kind CommentKind
	Text string // with its delimiters
}
