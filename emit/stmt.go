package emit

import "github.com/ptxtool/ptxtool/ast"

// padding is as wide as the column of mnemonics. A fixed width means that
// editing one line never moves another.
const padding = "                    "

// wrapAbove is how many vector elements an instruction may have on one line.
const wrapAbove = 16

func (p *printer) stmts(list []ast.Stmt) {
	var previous ast.Stmt
	for _, s := range list {
		depth := p.depth
		switch s := s.(type) {
		case *ast.Label, *ast.Prototype, *ast.Targets:
			depth = max(0, depth-1)
		case *ast.Section:
			p.section(s)
			continue
		}
		if p.source == "" && previous != nil && startsParagraph(previous, s) {
			p.wantBlank = true
		}
		span := s.Bounds()
		if span.End == 0 && previous != nil {
			p.trailingComments(previous.Bounds().End) // they are not about a statement that a program put in
		}
		p.line(span.Start, depth)
		p.stmt(s)
		previous = s
	}
}

// startsParagraph places blank lines where there is no author's layout to follow.
func startsParagraph(previous, s ast.Stmt) bool {
	switch s.(type) {
	case *ast.Func:
		return true
	case *ast.Label:
		return is[*ast.Instr](previous) || is[*ast.Decl](previous)
	case *ast.Target, *ast.AddressSize:
		return false
	}
	return is[*ast.Target](previous) || is[*ast.AddressSize](previous) || is[*ast.Func](previous) ||
		is[*ast.Decl](previous) && !is[*ast.Decl](s)
}

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

func (p *printer) stmt(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.Instr:
		p.instr(s)
	case *ast.Data:
		p.data(s)
	case *ast.Loc:
		p.loc(s)
	case *ast.Label:
		p.put(s.Name)
		p.put(":")
	case *ast.Decl:
		p.decl(s)
		p.put(";")
	case *ast.Block:
		p.block(s.Stmts, s.End)
	case *ast.Func:
		p.function(s)
	case *ast.Prototype:
		p.prototype(s)
	case *ast.Targets:
		p.targets(s)
	case *ast.Section:
		p.section(s)
	default:
		p.directiveStmt(s)
	}
}

// directiveStmt prints the statements that are a word and its arguments.
func (p *printer) directiveStmt(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.Version:
		p.put(".version ")
		p.number(uint64(s.Major))
		p.put(".")
		p.number(uint64(s.Minor))
	case *ast.Target:
		p.put(".target ")
		p.exprs(asExprs(s.Names))
	case *ast.AddressSize:
		p.put(".address_size ")
		p.expr(s.Bits)
	case *ast.SourceFile:
		p.put(".file ")
		p.expr(s.Index)
		p.put(" ")
		p.expr(s.Name)
		for _, n := range []*ast.Int{s.Timestamp, s.Size} {
			if n != nil {
				p.put(", ")
				p.expr(n)
			}
		}
	case *ast.Pragma:
		p.put(".pragma ")
		p.exprs(asExprs(s.Strings))
		p.put(";")
	case *ast.Alias:
		p.put(".alias " + s.Name.Name + ", " + s.Aliasee.Name + ";")
	case *ast.Dwarf:
		p.put(s.Text)
		p.lineEnded = true
	}
}

// section starts its own line, since a part of one may have no heading.
func (p *printer) section(s *ast.Section) {
	if !s.Resumed {
		p.wantBlank = p.wantBlank || p.source == ""
		p.line(s.Start, p.depth)
		p.put(".section " + s.Name)
		p.startLine(0, p.depth)
		p.open("{")
	}
	p.stmts(s.Stmts)
	if !s.Unfinished {
		p.close("}", s.End-1)
		p.wantBlank = true
	}
}

func (p *printer) block(stmts []ast.Stmt, end int32) {
	p.open("{")
	p.stmts(stmts)
	p.close("}", end-1)
}

func (p *printer) instr(in *ast.Instr) {
	start := len(p.out)
	if in.Guard != nil {
		p.put("@")
		if in.Guard.Negated {
			p.put("!")
		}
		p.word(in.Guard.Predicate.Name)
	}
	p.put(in.Mnemonic)
	if width := len(p.out) - start; len(in.Operands) > 0 {
		if p.compact || width >= len(padding) {
			width = len(padding) - 1
		}
		p.put(padding[width:])
	}
	if p.compact || len(in.Operands) < 4 || vectorElements(in.Operands) <= wrapAbove {
		p.exprs(in.Operands)
	} else {
		p.wrappedOperands(in.Operands)
	}
	p.put(";")
}

func vectorElements(operands []ast.Expr) (n int) {
	for _, x := range operands {
		if vector, ok := x.(*ast.Braces); ok {
			n += len(vector.Elems)
		}
	}
	return n
}

// wrappedOperands gives each vector of a matrix instruction a line.
func (p *printer) wrappedOperands(operands []ast.Expr) {
	p.depth++
	for i, x := range operands {
		if i > 0 {
			p.put(", ")
		}
		if i == 0 || is[*ast.Braces](x) || is[*ast.Braces](operands[i-1]) {
			p.commentsBefore(x.Bounds().Start)
			p.startLine(0, p.depth)
		}
		p.expr(x)
	}
	p.depth--
}

func (p *printer) data(d *ast.Data) {
	p.word(d.Type)
	p.exprs(d.Values)
	for i, value := range d.Bytes {
		if i > 0 {
			p.put(", ")
		}
		p.number(uint64(value))
	}
}

func (p *printer) loc(loc *ast.Loc) {
	p.put(".loc ")
	p.place(loc.Place)
	if loc.Function != nil {
		p.put(", function_name ")
		p.expr(loc.Function)
		p.put(", inlined_at ")
		p.place(loc.InlinedAt)
	}
}

func (p *printer) place(place ast.Place) {
	p.number(uint64(place.File))
	p.put(" ")
	p.number(uint64(place.Line))
	p.put(" ")
	p.number(uint64(place.Column))
}

func (p *printer) targets(t *ast.Targets) {
	if t.Calls {
		p.put(t.Name.Name + ": .calltargets ")
	} else {
		p.put(t.Name.Name + ": .branchtargets ")
	}
	p.vars(t.Targets)
	p.put(";")
}
