package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// keepKernels marks the kernels of main, and everything that they may use.
// Use is judged by name, which errs towards keeping too much.
func (l *loader) keepKernels(main *pkg) (kernels []*decl) {
	for _, f := range main.files {
		for _, d := range f.decls {
			if d.directives != nil && d.directives.Kernel != nil {
				kernels = append(kernels, d)
				l.keep(d)
			}
		}
	}
	for _, f := range l.open(RuntimePath).files {
		l.keep(f.decls...)
	}
	for len(l.queue) > 0 {
		for len(l.queue) > 0 {
			d := l.queue[0]
			l.queue = l.queue[1:]
			l.follow(d)
		}
		for _, p := range l.opened {
			l.keepImplied(p)
		}
	}
	return kernels
}

func (l *loader) keep(decls ...*decl) {
	for _, d := range decls {
		if !d.kept {
			d.kept = true
			l.queue = append(l.queue, d)
		}
	}
}

// keepImplied keeps what is used without being named: a method of a kept type
// that may be selected, and an initialiser that may set a kept variable.
func (l *loader) keepImplied(p *pkg) {
	for name := range p.methods {
		if l.selected[name] {
			l.keepMethods(p, name)
		}
	}
	for _, d := range p.inits {
		if !d.kept && l.maySetKeptVariable(d) {
			l.keep(d)
		}
	}
}

func (l *loader) keepMethods(p *pkg, name string) {
	for _, method := range p.methods[name] {
		if p.keepsType(method.receiver) {
			l.keep(method)
		}
	}
}

func (p *pkg) keepsType(name string) bool {
	return slices.ContainsFunc(p.decls[name], func(d *decl) bool {
		group, ok := d.node.(*ast.GenDecl)
		if !ok || d.kept || group.Tok != token.TYPE {
			return d.kept
		}
		return group.Specs[0].(*ast.TypeSpec).Assign.IsValid() // an alias stands for any type
	})
}

// maySetKeptVariable reports whether an init function, or the initialiser of a variable,
// comes to mention a kept variable. An initialiser that needs the host is host code.
func (l *loader) maySetKeptVariable(d *decl) (mentions bool) {
	reached, seen := []*decl{d}, map[*decl]bool{d: true}
	for i := 0; i < len(reached); i++ {
		for _, next := range l.mentioned(reached[i]) {
			if next.kept && next.isVariable() {
				mentions = true
			} else if !seen[next] {
				seen[next], reached = true, append(reached, next)
			}
		}
	}
	return mentions && (!d.isVariable() || !slices.ContainsFunc(reached, l.needsHost))
}

// mentioned returns the declarations that d may name, in the packages opened so far.
func (l *loader) mentioned(d *decl) (decls []*decl) {
	p := d.file.pkg
	walkNames(d, d.node, func(x *ast.Ident, selector *ast.Ident) {
		if x != nil {
			decls = append(decls, p.decls[x.Name]...)
		}
		if selector == nil {
			return
		}
		decls = append(decls, p.methods[selector.Name]...)
		if spec := guessImport(d.file, x); spec != nil && l.packages[importPath(spec)] != nil {
			decls = append(decls, l.packages[importPath(spec)].decls[selector.Name]...)
		}
	})
	return decls
}

func (l *loader) needsHost(d *decl) bool {
	return contains[*ast.MapType](d.node) || contains[*ast.ChanType](d.node) || contains[*ast.GoStmt](d.node) || l.refusal(d, d.node) != nil
}

func contains[N ast.Node](root ast.Node) bool {
	for node := range ast.Preorder(root) {
		if _, ok := node.(N); ok {
			return true
		}
	}
	return false
}

// isFree reports whether no enclosing function declares id. Syntactic resolution is
// exact for all but the keys of composite literals.
func (f *file) isFree(id *ast.Ident) bool {
	return id.Obj == nil || f.Scope.Objects[id.Name] == id.Obj //nolint:staticcheck
}

// walkNames calls visit for each x, x.selector and .selector under node, where x
// is a name that no enclosing function declares.
func walkNames(d *decl, node ast.Node, visit func(x, selector *ast.Ident)) {
	group, _ := d.node.(*ast.GenDecl)
	isType := group != nil && group.Tok == token.TYPE
	// go/parser misplaces the types that follow a generic one in a group.
	free := func(id *ast.Ident) bool { return isType || d.file.isFree(id) }
	var inspect func(ast.Node) bool
	inspect = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if free(node) {
				visit(node, nil)
			}
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && free(x) {
				visit(x, node.Sel)
			} else {
				visit(nil, node.Sel)
				ast.Inspect(node.X, inspect)
			}
			return false
		case *ast.InterfaceType:
			for _, method := range node.Methods.List {
				for _, name := range method.Names {
					visit(nil, name)
				}
			}
		case *ast.Field:
			ast.Inspect(node.Type, inspect)
			return false
		case *ast.FuncDecl:
			if node.Recv != nil {
				ast.Inspect(node.Recv, inspect)
			}
			if ast.Inspect(node.Type, inspect); node.Body != nil {
				ast.Inspect(node.Body, inspect)
			}
			return false
		}
		return true
	}
	ast.Inspect(node, inspect)
}

// follow keeps what d mentions. A function whose body needs a package that is not
// to be had loses its body, and is an error only if a kernel turns out to call it.
func (l *loader) follow(d *decl) {
	if fn, ok := d.node.(*ast.FuncDecl); ok && fn.Body != nil {
		if d.directives.Refusal = l.refusal(d, fn.Body); d.directives.Refusal != nil {
			dropBody(fn)
		}
	}
	if refusal := l.refusal(d, d.node); refusal != nil {
		l.errors = append(l.errors, *refusal)
		return
	}
	f := d.file
	walkNames(d, d.node, func(x, selector *ast.Ident) {
		if spec := l.importOf(f, x, selector); spec != nil {
			f.imported[spec] = true
			l.keep(l.open(importPath(spec)).decls[selector.Name]...)
			return
		}
		if selector != nil && !l.selected[selector.Name] {
			l.selected[selector.Name] = true
			l.keepMethods(f.pkg, selector.Name) // so that a chain of methods takes one round
		}
		if x != nil {
			l.keepName(f, x.Name)
		}
	})
}

func (l *loader) keepName(f *file, name string) {
	if name == "error" {
		l.selected["Error"] = true
	}
	l.keep(f.pkg.decls[name]...)
	for _, spec := range f.Imports {
		if spec.Name != nil && spec.Name.Name == "." {
			if p := l.open(importPath(spec)); p.failure == nil {
				f.imported[spec] = true
				l.keep(p.decls[name]...)
			}
		}
	}
}

// refusal reports the first use under node of a package that cannot be opened.
func (l *loader) refusal(d *decl, node ast.Node) (first *diag.Diagnostic) {
	walkNames(d, node, func(x, selector *ast.Ident) {
		if first != nil {
			return
		}
		spec := l.importOf(d.file, x, selector)
		if spec == nil {
			return
		}
		p := l.open(importPath(spec))
		failure := p.failure
		if hostOnlyName(p.path, selector.Name) {
			failure = errHostOnly
		}
		if failure == nil {
			return
		}
		refusal := l.Errorf(x.Pos(), Invalid, "cannot import %s: %v", p.path, failure)
		if errors.Is(failure, errHostOnly) {
			refusal.Code = Unsupported
			refusal.Message = fmt.Sprintf("%s.%s cannot run on a GPU: %v", x.Name, selector.Name, failure)
		}
		if p.path == "fmt" || p.path == "log" {
			refusal.Remedy = "print with gpu.Printf"
		}
		first = &refusal
	})
	return first
}

// importOf returns the import that x.selector goes through, if it is a qualified name.
func (l *loader) importOf(f *file, x, selector *ast.Ident) *ast.ImportSpec {
	if x == nil || selector == nil || f.pkg.decls[x.Name] != nil {
		return nil
	}
	if spec := guessImport(f, x); spec != nil || f.pkg.library {
		return spec
	}
	// A package need not be named after its folder.
	for _, spec := range f.Imports {
		first, _, _ := strings.Cut(importPath(spec), "/")
		standard := !strings.Contains(first, ".") && first != l.module.path
		if spec.Name == nil && !standard && l.open(importPath(spec)).name == x.Name {
			return spec
		}
	}
	return nil
}

func guessImport(f *file, x *ast.Ident) *ast.ImportSpec {
	if x == nil {
		return nil
	}
	for _, spec := range f.Imports {
		dir, name := path.Split(importPath(spec))
		if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil {
			name = path.Base(dir)
		}
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == x.Name {
			return spec
		}
	}
	return nil
}

func importPath(spec *ast.ImportSpec) string {
	text, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return text
}
