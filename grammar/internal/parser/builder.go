package parser

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
)

// MaxDepth bounds the nesting of blocks and brackets, and the operators in one
// expression, so that whatever walks the tree may recurse.
const MaxDepth = 10_000

// builder carries out the grammar's actions.
type builder struct {
	source      *diag.Source
	diagnostics diag.List
	token       scanner.Token // the one just matched

	comments []ast.Comment // not yet handed over
	banner   int32         // where the last banner ends
	stmts    []ast.Stmt    // of the module and of all open scopes
	scopes   []scope
	partial

	// While streaming, what is inside a body or section comes from inner, and is recycled.
	*nodes
	outer, inner nodes
	module       *ast.Module
	yield        func(*ast.Module)
	mode         Mode
	lastEnd      int32 // of the last statement
}

// partial is the statement being built, and so what a syntax error discards.
type partial struct {
	start     int32
	word      string // its first: a mnemonic, a label or a type
	modifiers []byte // those that stand apart from the mnemonic
	guard     *ast.Guard
	exprStack
	coordinates []uint32
	bytes       []byte

	linkageWord string
	decl        *ast.Decl
	variable    *ast.Var
	current     *ast.Directive
	function    *ast.Func // also stands in for a prototype
	parameters  *[]*ast.Decl
	calls       bool // the targets are those of calls
}

// scope is an open block or section.
type scope struct {
	first int // its first statement in builder.stmts
	span  *ast.Span
	stmts *[]ast.Stmt
	node  ast.Stmt // the block, section or function; nil if its heading did not parse
}

func (b *builder) text() string { return b.source.Text[b.token.Start:b.token.End] }

func (b *builder) span() ast.Span { return b.from(b.token.Start) }

// from returns the span from start through the token just matched.
func (b *builder) from(start int32) ast.Span { return ast.Span{Start: start, End: b.token.End} }

func (b *builder) begin() { b.start = b.token.Start }

func (b *builder) add(stmt ast.Stmt) {
	if len(b.stmts) == cap(b.stmts) {
		b.stmts = slices.Grow(b.stmts, len(b.stmts)) // append would grow it by only a quarter
	}
	b.stmts = append(b.stmts, stmt)
	b.lastEnd = b.token.End
}

func (b *builder) openScope(s scope) {
	if len(b.scopes) == MaxDepth {
		b.exceed("blocks are nested more than %d deep")
	}
	s.first, b.nodes = len(b.stmts), &b.inner
	b.scopes = append(b.scopes, s)
}

// resumeScope goes back to the nodes of the open body, if any, after a declaration.
func (b *builder) resumeScope() {
	if len(b.scopes) > 0 {
		b.nodes = &b.inner
	}
}

func (b *builder) openBlock() {
	block := &ast.Block{Span: b.span()}
	b.openScope(scope{span: &block.Span, stmts: &block.Stmts, node: block})
}

func (b *builder) openSection() {
	section := &ast.Section{Span: b.from(b.start), Name: b.popIdent().Name}
	b.openScope(scope{span: &section.Span, stmts: &section.Stmts, node: section})
}

func (b *builder) closeScope() {
	s := pop(&b.scopes)
	s.span.End = b.token.End
	*s.stmts = b.inner.stmtLists.copyOf(b.stmts[s.first:])
	b.stmts = b.stmts[:s.first]
	if f, ok := s.node.(*ast.Func); ok {
		f.End = b.token.End
	}
	if s.node != nil {
		b.add(s.node)
	}
	if len(b.scopes) == 0 {
		b.nodes = &b.outer
		b.endPart()
	}
}

// setAside takes a token that the grammar never sees.
func (b *builder) setAside(t scanner.Token) {
	span := ast.Span{Start: t.Start, End: t.End}
	kind := ast.LineComment
	switch t.Type {
	case PtxParserBLOCK_COMMENT:
		kind = ast.BlockComment
	case PtxParserLINE_MARKER:
		kind = ast.LineMarker
	case PtxParserBANNER:
		kind, b.banner = ast.Banner, t.End
	case PtxParserOPEN_COMMENT:
		b.report(span, diag.Syntax, "this comment is never closed", "end it with */")
		return
	case PtxParserPREPROCESSOR:
		b.report(span, Preprocessor, "this line is for the C preprocessor, which ptxtool, like ptxas, does not run",
			"expand macros and includes first, as in: cpp -P in.ptx out.ptx")
		return
	}
	if b.mode != Skimming {
		b.comments = append(b.comments, ast.Comment{Span: span, Kind: kind, Text: b.source.Text[t.Start:t.End]})
	}
}
