package load

import (
	"go/ast"
	"go/token"
)

// findHostWrites notes where code that no kernel reaches plainly changes a variable that one does.
func (l *loader) findHostWrites() {
	l.HostWrites = map[token.Pos]token.Pos{}
	for _, p := range l.opened {
		for _, f := range p.files {
			for _, d := range f.decls {
				if !d.kept && !p.library {
					l.findWrites(d)
				}
			}
		}
	}
}

func (l *loader) findWrites(d *decl) {
	for node := range ast.Preorder(d.node) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				l.noteWrite(d.file, target)
			}
		case *ast.IncDecStmt:
			l.noteWrite(d.file, node.X)
		case *ast.CallExpr: // as in flag.IntVar(&n, ...)
			if callee, ok := node.Fun.(*ast.SelectorExpr); ok && len(node.Args) > 0 {
				x, _ := callee.X.(*ast.Ident)
				address, _ := node.Args[0].(*ast.UnaryExpr)
				if spec := guessImport(d.file, x); spec != nil && importPath(spec) == "flag" && address != nil {
					l.noteWrite(d.file, address.X)
				}
			}
		}
	}
}

func (l *loader) noteWrite(f *file, target ast.Expr) {
	note := func(p *pkg, name string) {
		for _, d := range p.decls[name] {
			if !d.kept || !d.isVariable() {
				continue
			}
			for _, declared := range d.node.(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Names {
				if declared.Name == name {
					l.HostWrites[declared.Pos()] = target.Pos()
				}
			}
		}
	}
	switch target := ast.Unparen(target).(type) {
	case *ast.Ident:
		if f.isFree(target) {
			note(f.pkg, target.Name)
		}
	case *ast.SelectorExpr:
		x, _ := target.X.(*ast.Ident)
		if spec := guessImport(f, x); spec != nil && f.isFree(x) && l.packages[importPath(spec)] != nil {
			note(l.packages[importPath(spec)], target.Sel.Name)
		} else {
			l.noteWrite(f, target.X)
		}
	case *ast.IndexExpr:
		l.noteWrite(f, target.X)
	case *ast.StarExpr:
		l.noteWrite(f, target.X)
	}
}
