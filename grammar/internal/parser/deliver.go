package parser

import "github.com/ptxtool/ptxtool/ast"

// A section may be most of a module, so it is streamed in parts of this many lines.
const sectionPart = 1024

// endModule hands over what is left of the module that ends at end, and starts another.
func (b *builder) endModule(end int32) {
	b.module.End = end
	b.deliver(end)
	b.module = &ast.Module{Span: ast.Span{Start: end}, Source: b.source}
}

// endPart, while streaming, hands over the statements so far. No scope may be open.
func (b *builder) endPart() {
	if b.mode != Whole {
		b.deliver(b.token.End)
	}
}

// splitSection ends a part in the middle of the open section.
func (b *builder) splitSection() {
	section := b.scopes[0].node.(*ast.Section)
	section.Unfinished = true
	b.closeScope()
	rest := &ast.Section{Span: section.Span, Name: section.Name, Resumed: true}
	b.openScope(scope{span: &rest.Span, stmts: &rest.Stmts, node: rest})
}

// deliver yields the statements so far, with the comments that start before end.
func (b *builder) deliver(end int32) {
	n := len(b.comments)
	for n > 0 && b.comments[n-1].Start >= end {
		n--
	}
	b.module.Stmts, b.module.Comments = b.stmts, b.comments[:n:n]
	b.yield(b.module)
	if b.mode == Whole {
		b.stmts, b.comments = nil, b.comments[n:]
		return
	}
	for _, stmt := range b.stmts {
		switch stmt := stmt.(type) {
		case *ast.Section:
			stmt.Stmts = nil
		case *ast.Func:
			if stmt.Body != nil {
				stmt.Body.Stmts = nil
			}
		}
	}
	b.stmts, b.comments = b.stmts[:0], append(b.comments[:0], b.comments[n:]...)
	b.inner.recycle()
}
