package emit

import "github.com/ptxtool/ptxtool/ast"

func (p *printer) decl(d *ast.Decl) {
	p.word(d.Linkage)
	p.put(d.Space)
	if d.Bank != nil {
		p.enclosed("[", d.Bank, "]")
	}
	p.put(" ")
	p.attributes(d.Attributes)
	p.align(d.Align)
	p.word(d.Vector)
	p.word(d.Type)
	if d.Pointer != nil {
		if !d.Pointer.Unmarked {
			p.word(".ptr")
		}
		p.word(d.Pointer.Space)
		p.align(d.Pointer.Align)
	}
	p.vars(d.Vars)
}

func (p *printer) align(bytes *ast.Int) {
	if bytes != nil {
		p.enclosed(".align ", bytes, " ")
	}
}

func (p *printer) attributes(list []*ast.Directive) {
	separator := ".attribute("
	for _, a := range list {
		p.put(separator + a.Name)
		if len(a.Args) > 0 {
			p.list("(", a.Args, ")")
		}
		separator = ", "
	}
	if len(list) > 0 {
		p.put(") ")
	}
}

func (p *printer) vars(list []*ast.Var) {
	for i, v := range list {
		if i > 0 {
			p.put(", ")
		}
		p.expr(v.Name)
		if v.Count != nil {
			p.enclosed("<", v.Count, ">")
		}
		for _, dim := range v.Dims {
			p.enclosed("[", dim, "]")
		}
		if v.Init != nil {
			p.put(" = ")
			p.initializer(v.Init)
		}
	}
}

func (p *printer) function(f *ast.Func) {
	p.word(f.Linkage)
	if f.Kernel {
		p.put(".entry ")
	} else {
		p.put(".func ")
	}
	p.attributes(f.Attributes)
	p.signature(&f.Signature, f.Name, !p.compact)
	if f.Body == nil {
		p.inlineDirectives(f.Directives)
		return
	}
	for _, d := range f.Directives {
		p.commentsBefore(d.Start)
		p.startLine(0, p.depth)
		p.directive(d)
	}
	p.commentsBefore(f.Body.Start)
	p.startLine(0, p.depth)
	p.stmt(f.Body)
	p.wantBlank = true
}

func (p *printer) prototype(proto *ast.Prototype) {
	p.put(proto.Name.Name + ": .callprototype ")
	p.signature(&proto.Signature, ast.Name(ast.Sink), false)
	p.inlineDirectives(proto.Directives)
}

// signature prints results, name and parameters; if tall, several parameters take a line each.
func (p *printer) signature(s *ast.Signature, name *ast.Ident, tall bool) {
	if s.Results != nil {
		p.inlineParameters(s.Results)
		p.put(" ")
	}
	p.expr(name)
	if name.Name == ast.Sink && s.Params != nil {
		p.put(" ")
	}
	if tall && len(s.Params) > 1 {
		p.tallParameters(s.Params)
	} else if s.Params != nil {
		p.inlineParameters(s.Params)
	}
}

func (p *printer) inlineParameters(list []*ast.Decl) {
	p.put("(")
	for i, d := range list {
		if i > 0 {
			p.put(", ")
		}
		p.commentsWithin(d.Start)
		p.decl(d)
	}
	p.put(")")
}

func (p *printer) tallParameters(list []*ast.Decl) {
	p.open("(")
	for i, d := range list {
		if i > 0 {
			p.put(",")
		}
		p.line(d.Start, p.depth)
		p.decl(d)
	}
	p.close(")", p.tokenAfter(list[len(list)-1].End))
}

// tokenAfter returns where the first token after offset starts.
func (p *printer) tokenAfter(offset int32) int32 {
	for comments := p.comments; int(offset) < len(p.source); {
		switch {
		case p.source[offset] <= ' ':
			offset++
		case len(comments) > 0 && comments[0].Start <= offset:
			offset, comments = max(offset, comments[0].End), comments[1:]
		default:
			return offset
		}
	}
	return offset
}

func (p *printer) inlineDirectives(list []*ast.Directive) {
	for _, d := range list {
		p.put(" ")
		p.directive(d)
	}
	p.put(";")
}

func (p *printer) directive(d *ast.Directive) {
	p.put(d.Name)
	if len(d.Args) > 0 {
		p.list(" ", d.Args, "")
	}
	if d.Name == ".pragma" {
		p.put(";")
	}
}
