// Package lower turns SSA, once the target has an instruction for each of its
// values, into the syntax tree of a PTX module. Register allocation and
// scheduling are left to ptxas.
package lower

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Result is a lowered module.
type Result struct {
	// Module names the latest .version.
	Module *ast.Module

	// Origins holds the position of each function and each template. The nodes
	// that come of one have a Span that starts at its index here.
	Origins []ssa.Pos
}

type lowerer struct {
	Result
	nodes
	module    *ssa.Module
	machine   *target.Machine
	names     *names
	templates map[string][]ast.Stmt
	declared  map[*ssa.Func]bool
	samplers  bool // the module has one, and so keeps textures and samplers apart
	doubles   bool
	err       error

	// The memory of one function serves the next.
	spareStmts    []ast.Stmt
	spareOperands []ast.Expr
}

// Module lowers m. It takes the blocks from each function when done with it, so that they can be collected.
func Module(m *ssa.Module, machine *target.Machine) (Result, error) {
	l := &lowerer{
		module: m, machine: machine, names: nameModule(m),
		templates: map[string][]ast.Stmt{}, declared: map[*ssa.Func]bool{},
	}
	l.Origins = []ssa.Pos{{}}
	l.Module = ast.NewModule(isa.Latest.Major(), isa.Latest.Minor(), m.AddressBits, machine.String())
	for i, name := range m.Files {
		l.Module.Add(&ast.SourceFile{Index: ast.Uint(uint64(i + 1)), Name: ast.Quote(name)})
	}
	for _, text := range m.Asm {
		l.Module.Add(l.parse(text, ssa.Pos{})...)
	}
	l.globals()
	for i, f := range m.Funcs {
		if len(f.Blocks) > 0 {
			l.declared[f] = true
			l.Module.Add(l.function(f, i))
		}
	}
	l.aliases()

	header := l.Module.Stmts[1].(*ast.Target)
	if l.samplers || m.SeparateSamplers {
		header.Names = append(header.Names, ast.Name("texmode_independent"))
	}
	if l.doubles && machine.MapsDoubles() {
		header.Names = append(header.Names, ast.Name("map_f64_to_f32"))
	}
	return l.Result, l.err
}

func (l *lowerer) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// origin returns the span for nodes that come from pos.
func (l *lowerer) origin(pos ssa.Pos) ast.Span {
	l.Origins = append(l.Origins, pos)
	start := int32(len(l.Origins) - 1)
	return ast.Span{Start: start, End: start}
}

// reference returns the name of f, after giving it a prototype if nothing has declared it yet.
func (l *lowerer) reference(f *ssa.Func) *ast.Ident {
	if !l.declared[f] {
		l.declared[f] = true
		l.Module.Add(l.header(f))
	}
	return l.names.funcs[f]
}

func (l *lowerer) aliases() {
	for _, f := range l.module.Funcs {
		if f.Aliasee != nil {
			aliasee, name := l.reference(f.Aliasee), l.reference(f)
			l.Module.Add(&ast.Alias{Span: l.origin(f.Pos), Name: name, Aliasee: aliasee})
		}
	}
}

var linkages = [...]string{
	ssa.Visible: ".visible", ssa.Extern: ".extern", ssa.Weak: ".weak", ssa.Discardable: ".weak", ssa.Common: ".common",
}

// header returns the declaration of f.
func (l *lowerer) header(f *ssa.Func) *ast.Func {
	name := l.names.funcs[f]
	h := &ast.Func{Span: l.origin(f.Pos), Linkage: linkages[f.Linkage], Kernel: f.Kernel, Name: name}
	name.Span = h.Span
	if len(f.Blocks) == 0 && f.Aliasee == nil {
		h.Linkage = ".extern"
	}
	h.Signature = l.signature(&f.Signature, f.Kernel, l.names.params(f), l.names.local("func_retval0"))
	if f.Kernel {
		h.Directives = l.launchDirectives(f.Launch)
		for _, d := range h.Directives {
			d.Span = h.Span
		}
	}
	return h
}

func (l *lowerer) launchDirectives(launch ssa.Launch) []*ast.Directive {
	var directives []*ast.Directive
	add := func(name string, sizes ...int) {
		if slices.Max(sizes) == 0 {
			return
		}
		d := &ast.Directive{Name: name}
		for _, size := range sizes {
			d.Args = append(d.Args, ast.Uint(uint64(max(size, 1))))
		}
		directives = append(directives, d)
	}
	// ptxas refuses .maxntid beside .reqntid, which says more.
	if add(".reqntid", launch.Threads[:]...); len(directives) == 0 {
		add(".maxntid", launch.MaxThreads[:]...)
	}
	add(".minnctapersm", launch.MinBlocks)
	add(".maxnreg", launch.MaxRegisters)
	if launch.ExplicitCluster {
		directives = append(directives, &ast.Directive{Name: ".explicitcluster"})
	}
	if add(".reqnctapercluster", launch.Cluster[:]...); launch.Cluster == [3]int{} {
		add(".maxclusterrank", launch.MaxClusterRank)
	}
	if launch.BlocksAreClusters {
		directives = append(directives, &ast.Directive{Name: ".blocksareclusters"})
	}
	return directives
}
