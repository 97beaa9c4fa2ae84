package load

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// pkg is a parsed package, with its declarations indexed by name.
type pkg struct {
	path, name, goVersion string
	library               bool
	lone                  bool // one file, named on its own
	failure               error
	files                 []*file
	decls                 map[string][]*decl
	methods               map[string][]*decl // by the name of the method
	inits                 []*decl            // init functions, and variables whose initialisers make calls

	checking bool
	types    *types.Package
	ssa      *ssa.Package
}

type file struct {
	*ast.File
	pkg      *pkg
	decls    []*decl
	imported map[*ast.ImportSpec]bool // by kept declarations
}

// decl is a function, one type or variable specification, or a group of constants.
type decl struct {
	node       ast.Decl
	file       *file
	receiver   string
	directives *Directives
	kept       bool
}

func (d *decl) isVariable() bool {
	gen, ok := d.node.(*ast.GenDecl)
	return ok && gen.Tok == token.VAR
}

func (l *loader) parse(p *pkg, name string, text []byte) {
	mode := parser.ParseComments
	if p.library {
		mode |= parser.SkipObjectResolution
	}
	base := l.Fset.Base()
	syntax, err := parser.ParseFile(l.Fset, name, text, mode)
	tokens := l.Fset.File(token.Pos(base))
	l.sources[tokens], l.library[tokens] = &diag.Source{Name: name, Text: string(text)}, p.library
	if err != nil {
		l.syntaxErrors(tokens, err)
		return
	}
	f := &file{File: syntax, pkg: p, imported: map[*ast.ImportSpec]bool{}}
	p.name, p.files = syntax.Name.Name, append(p.files, f)
	attached := map[*ast.CommentGroup]bool{}
	for _, node := range syntax.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			attached[node.Doc] = true
			l.indexFunction(f, node)
		case *ast.GenDecl:
			l.indexGroup(f, node, attached)
		}
	}
	for _, group := range syntax.Comments {
		if !attached[group] {
			l.refuseStray(group)
		}
	}
}

func (l *loader) indexFunction(f *file, fn *ast.FuncDecl) {
	d := &decl{node: fn, file: f, directives: l.functionDirectives(fn, f.pkg.library)}
	l.directives[fn.Name.Pos()] = d.directives
	if d.directives.Asm != nil || d.directives.Builtin != "" {
		dropBody(fn)
	}
	p, name := f.pkg, fn.Name.Name
	f.decls = append(f.decls, d)
	switch {
	case fn.Recv != nil && len(fn.Recv.List) > 0:
		d.receiver = receiverName(fn.Recv.List[0].Type)
		p.methods[name] = append(p.methods[name], d)
	case name == "init":
		p.inits = append(p.inits, d)
	default:
		p.decls[name] = append(p.decls[name], d)
	}
}

// dropBody leaves "for {}", which type-checks under any signature, generic ones included.
func dropBody(fn *ast.FuncDecl) {
	start, end := fn.Type.End(), fn.End()
	loop := &ast.ForStmt{For: start, Body: &ast.BlockStmt{Lbrace: start, Rbrace: start}}
	fn.Body = &ast.BlockStmt{Lbrace: start, List: []ast.Stmt{loop}, Rbrace: end}
}

func receiverName(typ ast.Expr) (name string) {
	ast.Inspect(typ, func(node ast.Node) bool {
		if id, ok := node.(*ast.Ident); ok && name == "" {
			name = id.Name
		}
		return name == ""
	})
	return name
}

func (l *loader) indexGroup(f *file, group *ast.GenDecl, attached map[*ast.CommentGroup]bool) {
	if group.Tok == token.IMPORT {
		return
	}
	var d *decl
	for _, spec := range group.Specs {
		switch {
		case group.Tok != token.CONST:
			d = &decl{node: &ast.GenDecl{TokPos: group.TokPos, Tok: group.Tok, Specs: []ast.Spec{spec}}, file: f}
			f.decls = append(f.decls, d)
		case d == nil: // iota and repeated expressions tie constants together
			d = &decl{node: group, file: f}
			f.decls = append(f.decls, d)
		}
		var names []*ast.Ident
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = []*ast.Ident{spec.Name}
		case *ast.ValueSpec:
			if names = spec.Names; group.Tok == token.VAR {
				attached[group.Doc], attached[spec.Doc] = true, true
				d.directives = l.variableDirectives(spec, group.Doc, spec.Doc)
				if !f.pkg.library && contains[*ast.CallExpr](spec) {
					f.pkg.inits = append(f.pkg.inits, d)
				}
			}
		}
		for _, name := range names {
			l.directives[name.Pos()] = d.directives
			if name.Name != "_" {
				f.pkg.decls[name.Name] = append(f.pkg.decls[name.Name], d)
			}
		}
	}
}

// keptFiles returns p's files with only the kept declarations and their imports.
func (p *pkg) keptFiles() (files []*ast.File) {
	for _, f := range p.files {
		imports := &ast.GenDecl{Tok: token.IMPORT, TokPos: f.Name.End(), Lparen: f.Name.End(), Rparen: f.Name.End()}
		f.Imports = slices.DeleteFunc(f.Imports, func(spec *ast.ImportSpec) bool { return !f.imported[spec] })
		for _, spec := range f.Imports {
			imports.Specs = append(imports.Specs, spec)
		}
		f.Decls = []ast.Decl{imports}
		for _, d := range f.decls {
			if d.kept {
				f.Decls = append(f.Decls, d.node)
			}
		}
		files = append(files, f.File)
	}
	return files
}
