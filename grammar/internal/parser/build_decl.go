package parser

import "github.com/ptxtool/ptxtool/ast"

// The first two actions come before their first token, and so need the lookahead.

// beginDefinition takes its nodes from outer even in a body, since what a declaration says outlives that.
func (p *Base) beginDefinition() { p.start, p.linkageWord, p.nodes = p.input.Start, "", &p.outer }

func (p *Base) beginDecl() {
	p.decl = p.decls.new()
	p.decl.Start = p.input.Start
}

func (b *builder) linkage()     { b.linkageWord = b.text() }
func (b *builder) space()       { b.decl.Space = b.text() }
func (b *builder) bank()        { b.decl.Bank = b.popInt() }
func (b *builder) vector()      { b.decl.Vector = b.text() }
func (b *builder) elementType() { b.decl.Type = b.text() }

// align keeps the largest of several, as ptxas does.
func (b *builder) align() {
	if align := b.popInt(); b.decl.Align == nil || align.Value > b.decl.Align.Value {
		b.decl.Align = align
	}
}

func (b *builder) pointer() {
	b.decl.Pointer = &ast.Pointer{Span: b.span(), Unmarked: b.token.Type != PtxParserPTR}
}

func (b *builder) pointerSpace() { b.decl.Pointer.Space, b.decl.Pointer.End = b.text(), b.token.End }
func (b *builder) pointerAlign() { b.decl.Pointer.Align, b.decl.Pointer.End = b.popInt(), b.token.End }

func (b *builder) beginVar() {
	b.variable = b.vars.new()
	b.variable.Name = b.ident(b.token.Start, b.token.End)
}

func (b *builder) count()         { b.variable.Count = b.popInt() }
func (b *builder) dimension()     { b.variable.Dims = append(b.variable.Dims, b.pop()) }
func (b *builder) openDimension() { b.variable.Dims = append(b.variable.Dims, nil) }
func (b *builder) initializer()   { b.variable.Init = b.pop() }

func (b *builder) endVar() {
	b.variable.Span = b.from(b.variable.Name.Start)
	b.decl.Vars = append(b.decl.Vars, b.variable)
}

func (b *builder) variables() {
	b.decl.Span, b.decl.Linkage = b.from(b.start), b.linkageWord
	b.add(b.decl)
	b.resumeScope()
}

func (b *builder) beginDirective() { b.current = &ast.Directive{Span: b.span(), Name: b.text()} }

func (b *builder) endDirective() *ast.Directive {
	b.current.End, b.current.Args = b.token.End, b.popFrom(0)
	return b.current
}

func (b *builder) directive() {
	b.function.Directives = append(b.function.Directives, b.endDirective())
}

func (b *builder) attribute() {
	if b.decl == nil {
		b.function.Attributes = append(b.function.Attributes, b.endDirective())
	} else {
		b.decl.Attributes = append(b.decl.Attributes, b.endDirective())
	}
}

func (b *builder) beginFunction() {
	b.function = &ast.Func{Span: b.from(b.start), Linkage: b.linkageWord, Kernel: b.token.Type == PtxParserENTRY}
	b.decl = nil
}

func (b *builder) functionName() { b.function.Name = b.ident(b.token.Start, b.token.End) }

func (b *builder) beginParameters() {
	b.parameters = &b.function.Params
	if b.function.Name == nil {
		b.parameters = &b.function.Results
	}
	*b.parameters = []*ast.Decl{}
}

func (b *builder) parameter() {
	b.decl.End = b.token.End
	*b.parameters = append(*b.parameters, b.decl)
}

// openBody hands the function over to the scope of its body, which adds it when it closes.
func (b *builder) openBody() {
	body := &ast.Block{Span: b.span()}
	b.openScope(scope{span: &body.Span, stmts: &body.Stmts, node: b.function})
	b.function.Body, b.function = body, nil
}

// endFunction adds a function that has no body.
func (b *builder) endFunction() {
	if b.function != nil {
		b.function.End = b.token.End
		b.add(b.function)
		b.resumeScope()
		b.function = nil
	}
}

func (b *builder) beginPrototype() { b.function = &ast.Func{} }

func (b *builder) prototype() {
	b.add(&ast.Prototype{Span: b.from(b.start), Name: b.labelName(), Signature: b.function.Signature})
	b.function = nil
}
