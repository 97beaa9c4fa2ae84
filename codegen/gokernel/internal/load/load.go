// Package load reads a package of Go kernels and builds go/ssa for it.
//
// Only the declarations that kernels can reach are type-checked. That keeps it
// quick, and lets kernels share a package with host code that imports anything.
package load

import (
	"errors"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// The codes of the diagnostics of the Go front end.
const (
	Invalid      diag.Code = "go"           // the Go compiler refuses it too
	BadDirective diag.Code = "go-directive" // a //ptx: comment is wrong
	Unsupported  diag.Code = "unsupported"  // valid Go that cannot run on a GPU
)

// Program is the part of a package, and of its imports, that kernels reach.
type Program struct {
	Fset     *token.FileSet
	Main     *ssa.Package
	Packages []*ssa.Package  // each after those that it imports
	Kernels  []*ssa.Function // in source order
	Runtime  *ssa.Package    // what the compiler itself calls
	Info     *types.Info
	Sizes    *Sizes

	// HostWrites gives, for the position of a variable, one at which host code changes it.
	HostWrites map[token.Pos]token.Pos

	// Offsets gives, for the position of a call of unsafe.Offsetof that is not constant,
	// the path to the field. The call's argument has become the struct.
	Offsets map[token.Pos][]int

	sources    map[*token.File]*diag.Source
	directives map[token.Pos]*Directives // by the position of the declared name
	library    map[*token.File]bool
}

// Load reads the Go file or the package folder at path. If text is not nil, it
// is the content of the file.
func Load(path string, text []byte) (*Program, error) {
	l := &loader{
		Program: &Program{
			Fset:       token.NewFileSet(),
			Sizes:      newSizes(),
			Offsets:    map[token.Pos][]int{},
			sources:    map[*token.File]*diag.Source{},
			directives: map[token.Pos]*Directives{},
			library:    map[*token.File]bool{},
		},
		packages: map[string]*pkg{},
		selected: map[string]bool{},
	}
	main, err := l.openMain(path, text)
	if err != nil {
		return nil, err
	}
	kernels := l.keepKernels(main)
	if len(kernels) == 0 && len(l.errors) == 0 {
		return nil, diag.List{{
			Location: diag.Location{Position: diag.Position{File: path}}, Code: BadDirective,
			Message: "no function is marked as a kernel",
			Remedy:  "write the line //ptx:kernel, with no space after the slashes, directly above the function",
		}}
	}
	if len(l.errors) == 0 {
		l.refuseGrowth()
	}
	if len(l.errors) == 0 {
		l.findHostWrites()
		l.build(main, kernels)
	}
	if len(l.errors) > 0 {
		l.errors.Sort()
		return nil, l.errors
	}
	return l.Program, nil
}

type loader struct {
	*Program
	dir      string // of the main package
	module   module
	packages map[string]*pkg // by import path
	opened   []*pkg
	selected map[string]bool // names that kept code may use as methods
	queue    []*decl         // kept, and not yet read for what they mention
	errors   diag.List
}

func (l *loader) build(main *pkg, kernels []*decl) {
	l.Info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	program := ssa.NewProgram(l.Fset, ssa.InstantiateGenerics|ssa.BareInits|ssa.BuildSerially)
	program.CreatePackage(types.Unsafe, nil, nil, true)
	runtime := l.packages[RuntimePath]
	l.check(program, runtime)
	if l.check(program, main); len(l.errors) > 0 {
		return
	}
	program.Build()
	l.Main, l.Runtime = main.ssa, runtime.ssa
	for _, kernel := range kernels {
		l.Kernels = append(l.Kernels, l.Main.Func(kernel.node.(*ast.FuncDecl).Name.Name))
	}
}

// check type-checks what is kept of p, after the packages that it imports.
func (l *loader) check(program *ssa.Program, p *pkg) *types.Package {
	if p.checking || p.types != nil {
		return p.types
	}
	p.checking = true
	config := types.Config{
		GoVersion:                p.goVersion,
		Sizes:                    l.Sizes,
		DisableUnusedImportCheck: true,
		Error:                    l.typeError,
		Importer: importer(func(path string) (*types.Package, error) {
			if path == "unsafe" {
				return types.Unsafe, nil
			}
			if imported := l.check(program, l.packages[path]); imported != nil {
				return imported, nil
			}
			return nil, errors.New("import cycle")
		}),
	}
	files := p.keptFiles()
	p.types, _ = config.Check(p.path, l.Fset, files, l.Info) // errors went to config.Error
	if len(l.errors) == 0 {
		l.dropUnevaluated(files)
		info := *l.Info // each check overwrites InitOrder
		l.Info.InitOrder = nil
		p.ssa = program.CreatePackage(p.types, files, &info, true)
		l.Packages = append(l.Packages, p.ssa)
	}
	return p.types
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

func (l *loader) typeError(err error) {
	var e types.Error
	if !errors.As(err, &e) {
		return
	}
	if note, ok := strings.CutPrefix(e.Msg, "\t"); ok && len(l.errors) > 0 {
		last := &l.errors[len(l.errors)-1]
		last.Related = append(last.Related, diag.Related{Location: l.Locate(e.Pos), Message: note})
		return
	}
	d := l.Errorf(e.Pos, Invalid, "%s", strings.Join(strings.Fields(e.Msg), " "))
	if name, ok := strings.CutPrefix(e.Msg, "undefined: "); ok && l.opened[0].lone && !strings.Contains(name, ".") {
		d.Remedy = "a file is compiled alone; if another file of the package declares it, name their folder instead"
	}
	l.errors = append(l.errors, d)
}

func (l *loader) syntaxErrors(file *token.File, err error) {
	var list scanner.ErrorList
	errors.As(err, &list)
	for _, e := range list {
		l.errors = append(l.errors, l.Errorf(file.Pos(e.Pos.Offset), Invalid, "%s", e.Msg))
	}
}

// Errorf returns an error at pos.
func (p *Program) Errorf(pos token.Pos, code diag.Code, format string, args ...any) diag.Diagnostic {
	d := (*diag.Source)(nil).Errorf(diag.Span{}, code, format, args...)
	d.Location = p.Locate(pos)
	return d
}

// Locate returns where pos is.
func (p *Program) Locate(pos token.Pos) diag.Location {
	file := p.Fset.File(pos)
	if file == nil {
		return diag.Location{}
	}
	offset := int32(file.Offset(pos))
	return p.sources[file].Locate(diag.Span{Start: offset, End: offset + 1})
}

// InLibrary reports whether pos lies outside the user's own code: in the
// standard library or in package gpu.
func (p *Program) InLibrary(pos token.Pos) bool { return p.library[p.Fset.File(pos)] }

// Directives returns the //ptx: comments of a function or a package-level variable.
func (p *Program) Directives(member ssa.Member) *Directives {
	if fn, ok := member.(*ssa.Function); ok {
		if _, declared := fn.Syntax().(*ast.FuncDecl); !declared {
			return &Directives{} // a wrapper has the position of what it wraps
		}
	}
	if d := p.directives[member.Pos()]; d != nil {
		return d
	}
	return &Directives{}
}
