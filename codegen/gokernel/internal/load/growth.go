package load

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// A few dozen declarations that each double the last make a constant or a type too large
// for go/types, which cannot be stopped. So both are measured first, from the syntax alone.
const (
	maxJoinedBytes = 16 << 20
	maxTypeParts   = 1 << 20
	maxExpansions  = 10_000 // of generic types, within one type
)

// maxCases bounds a switch, for which go/ssa takes quadratic time and memory.
const maxCases = 10_000

type growth struct {
	*loader
	definitions map[declared]definition
	known       map[measure]int
}

// declared is a name of a package, or else an object of a function.
type declared struct {
	pkg   *pkg
	name  string
	local *ast.Object //nolint:staticcheck
}

// definition is that of a constant, or of a type if it has a spec.
type definition struct {
	file  *file
	value ast.Expr
	spec  *ast.TypeSpec
}

type measure struct {
	of     ast.Expr
	byName bool
}

// scope is where a type is written: in a file, and perhaps in an instance of a generic type.
type scope struct {
	file    *file
	generic *ast.TypeSpec
	args    []ast.Expr // written in outer
	outer   *scope

	expansions *int // so far, of the outermost instance
}

// refuseGrowth reports the first constant, type or switch of the user's that is past its limit.
func (l *loader) refuseGrowth() {
	g := growth{l, map[declared]definition{}, map[measure]int{}}
	var kept []*decl
	for _, p := range l.opened {
		for _, f := range p.files {
			for _, d := range f.decls {
				if d.kept && !p.library {
					kept = append(kept, d)
					g.index(d)
				}
			}
		}
	}
	for _, d := range kept {
		in := &scope{file: d.file}
		for node := range ast.Preorder(d.node) {
			if message, remedy := g.excess(node, in); message != "" {
				refusal := l.Errorf(node.Pos(), Unsupported, "%s", message)
				refusal.Remedy = remedy
				l.errors = append(l.errors, refusal)
				return
			}
		}
	}
}

func (g growth) excess(node ast.Node, in *scope) (message, remedy string) {
	switch node := node.(type) {
	case *ast.SwitchStmt:
		if len(node.Body.List) > maxCases {
			return fmt.Sprintf("this switch has more than %d cases", maxCases), "use a table"
		}
	case *ast.BinaryExpr:
		if g.bytes(node, in.file) > maxJoinedBytes {
			return fmt.Sprintf("this constant joins more than %d MiB of strings", maxJoinedBytes>>20), "pass the data in a slice"
		}
	case *ast.StructType, *ast.InterfaceType, *ast.FuncType, *ast.MapType, *ast.IndexExpr, *ast.IndexListExpr:
		if e := node.(ast.Expr); g.parts(e, in, false) > maxTypeParts || g.parts(e, in, true) > maxTypeParts {
			return fmt.Sprintf("written out, this type has more than %d parts or %d generic types", maxTypeParts, maxExpansions),
				"use an array in place of fields of one type"
		}
	}
	return "", ""
}

func (g growth) index(d *decl) {
	for node := range ast.Preorder(d.node) {
		group, ok := node.(*ast.GenDecl)
		if !ok || group.Tok == token.VAR {
			continue
		}
		define := func(name *ast.Ident, value ast.Expr, spec *ast.TypeSpec) {
			key := declared{local: name.Obj} //nolint:staticcheck
			if node == d.node {
				key = declared{pkg: d.file.pkg, name: name.Name}
			}
			g.definitions[key] = definition{d.file, value, spec}
		}
		var values []ast.Expr // which a constant without any repeats
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				define(spec.Name, spec.Type, spec)
			case *ast.ValueSpec:
				if spec.Values != nil {
					values = spec.Values
				}
				for i := range min(len(spec.Names), len(values)) {
					define(spec.Names[i], values[i], nil)
				}
			}
		}
	}
}

// resolve returns what e names, or the zero definition.
func (g growth) resolve(e ast.Expr, f *file) definition {
	switch e := e.(type) {
	case *ast.Ident:
		if local, ok := g.definitions[declared{local: e.Obj}]; ok && e.Obj != nil { //nolint:staticcheck
			return local
		}
		return g.definitions[declared{pkg: f.pkg, name: e.Name}]
	case *ast.SelectorExpr:
		x, _ := e.X.(*ast.Ident)
		if spec := guessImport(f, x); spec != nil {
			return g.definitions[declared{pkg: g.packages[importPath(spec)], name: e.Sel.Name}]
		}
	}
	return definition{}
}

// once takes each measure once. What refers to itself counts as nothing, and is left to go/types.
func (g growth) once(m measure, take func() int) int {
	if _, ok := g.known[m]; !ok {
		g.known[m] = 0
		g.known[m] = take()
	}
	return g.known[m]
}

// bytes returns the length of the string literals that e joins.
func (g growth) bytes(e ast.Expr, f *file) int {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			return len(e.Value)
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return g.once(measure{of: e}, func() int { return min(g.bytes(e.X, f)+g.bytes(e.Y, f), maxJoinedBytes+1) })
		}
	case *ast.CallExpr:
		if name, _ := e.Fun.(*ast.Ident); len(e.Args) == 1 && (name != nil && name.Name == "string" || g.resolve(e.Fun, f).spec != nil) {
			return g.bytes(e.Args[0], f)
		}
	default:
		if d := g.resolve(e, f); d.value != nil && d.spec == nil {
			return g.once(measure{of: e}, func() int { return g.bytes(d.value, d.file) })
		}
	}
	return 0
}

// parts counts the leaves of a type. If byName, as when types are compared or
// printed, a defined type is its name and arguments; if not, a pointer is a leaf.
func (g growth) parts(e ast.Expr, in *scope, byName bool) int {
	if in.generic != nil {
		return max(1, g.count(e, in, byName))
	}
	return max(1, g.once(measure{e, byName}, func() int { return g.count(e, in, byName) }))
}

func (g growth) count(e ast.Expr, in *scope, byName bool) (sum int) {
	add := func(times int, parts ...ast.Expr) {
		for _, part := range parts {
			if sum <= maxTypeParts { // so that the work stops at the limit too
				sum = min(sum+times*g.parts(part, in, byName), maxTypeParts+1)
			}
		}
	}
	addFields := func(list *ast.FieldList) {
		for i := 0; list != nil && i < len(list.List); i++ {
			add(max(1, len(list.List[i].Names)), list.List[i].Type)
		}
	}
	name, args := ast.Unparen(e), []ast.Expr(nil)
	switch e := name.(type) {
	case *ast.StructType:
		addFields(e.Fields)
	case *ast.InterfaceType:
		addFields(e.Methods)
	case *ast.BinaryExpr:
		if e.Op == token.OR {
			add(1, e.X, e.Y)
		}
	case *ast.ArrayType:
		if byName || e.Len != nil {
			add(1, e.Elt)
		}
	case *ast.StarExpr:
		if byName {
			add(1, e.X)
		}
	case *ast.MapType:
		if byName {
			add(1, e.Key, e.Value)
		}
	case *ast.FuncType:
		if byName {
			addFields(e.Params)
			addFields(e.Results)
		}
	case *ast.IndexExpr:
		name, args = e.X, []ast.Expr{e.Index}
	case *ast.IndexListExpr:
		name, args = e.X, e.Indices
	case *ast.Ident:
		if arg := in.argument(e.Name); arg != nil {
			return g.parts(arg, in.outer, byName)
		}
	}
	switch d := g.resolve(name, in.file); {
	case d.spec == nil || in.within(d.spec):
		return sum
	case byName && !d.spec.Assign.IsValid():
		add(1, args...)
		return sum
	case d.spec.TypeParams == nil:
		return g.parts(d.value, &scope{file: d.file}, byName)
	default:
		inner := &scope{d.file, d.spec, args, in, cmp.Or(in.expansions, new(0))}
		if *inner.expansions++; *inner.expansions > maxExpansions {
			return maxTypeParts + 1
		}
		return g.parts(d.value, inner, byName)
	}
}

// argument returns what stands for the type parameter of that name, or nil.
func (s *scope) argument(name string) ast.Expr {
	if s.generic == nil {
		return nil
	}
	var params []*ast.Ident
	for _, field := range s.generic.TypeParams.List {
		params = append(params, field.Names...)
	}
	if i := slices.IndexFunc(params, func(p *ast.Ident) bool { return p.Name == name }); 0 <= i && i < len(s.args) {
		return s.args[i]
	}
	return nil
}

func (s *scope) within(generic *ast.TypeSpec) bool {
	return s != nil && (s.generic == generic || s.outer.within(generic))
}
