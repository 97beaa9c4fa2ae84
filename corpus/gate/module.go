package gate

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
	"github.com/ptxtool/ptxtool/verify/stats"
)

func (o Options) measureModule(in *input) error {
	if launch.IsSource(in.path) {
		m, err := launch.Load(in.path, nil, "", o.Compile)
		if err == nil {
			o.measureProgram(in, m.Program, m.Relocate)
		}
		return err
	}
	text, err := files.Read(in.path, nil)
	if err != nil {
		return err
	}
	file, found := grammar.Parse(in.path, text)
	in.modules = len(file.Modules)
	for _, module := range file.Modules {
		program, errs := verify.Check(module, verify.Options{})
		if found = append(found, errs...); !found.Has(diag.Error) {
			o.measureProgram(in, program, func(list diag.List) diag.List { return list })
		}
	}
	found.Sort()
	functions := newOutline(file.Modules...)
	for i := range found {
		functions.name(&found[i])
	}
	return found.Err()
}

// measureProgram adds the figures and the warnings of p. Relocate moves diagnostics to the file that the user gave.
func (o Options) measureProgram(in *input, p *verify.Program, relocate func(diag.List) diag.List) {
	definitions := map[string]*ast.Func{}
	for _, f := range p.Functions {
		definitions[f.Name] = f.Syntax
	}
	var subjects []subject
	var places diag.List
	for _, k := range stats.Kernels(p) {
		s := subject{kernelKind, in.file, k.Name}
		for n := 2; in.figures[s] != nil; n++ { // cuobjdump lists a kernel once for each target
			s.name = fmt.Sprintf("%s#%d", k.Name, n)
		}
		in.kernels, in.figures[s] = append(in.kernels, k.Name), kernelFigures(p, k)
		subjects = append(subjects, s)
		places = append(places, diag.Diagnostic{Location: p.Syntax.Source.Locate(definitions[k.Name].Name.Span)})
	}
	for i, place := range relocate(places) {
		in.places[subjects[i]] = place.Location
	}

	warnings, functions := lint.Check(p, o.Lint), newOutline(p.Syntax)
	subjects = subjects[:0]
	for i := range warnings {
		subjects = append(subjects, subject{warningKind, in.file, functions.fingerprint(warnings[i])})
		functions.name(&warnings[i])
	}
	for i, d := range relocate(warnings) {
		s := subjects[i]
		in.warnings[s] = append(in.warnings[s], d)
		in.figures[s] = figures{count: int64(len(in.warnings[s]))}
	}
}

// outline finds the function that a diagnostic lies in.
type outline struct {
	source    *diag.Source
	functions []*ast.Func
}

func newOutline(modules ...*ast.Module) (o outline) {
	for _, m := range modules {
		o.source = m.Source
		for _, stmt := range m.Stmts {
			if f, ok := stmt.(*ast.Func); ok && f.Name != nil {
				o.functions = append(o.functions, f)
			}
		}
	}
	return o
}

func (o outline) function(d diag.Diagnostic) *ast.Func {
	offset := o.source.Offset(d.Position)
	i := sort.Search(len(o.functions), func(i int) bool { return o.functions[i].End > offset })
	if d.Line == 0 || i == len(o.functions) || o.functions[i].Start > offset {
		return nil
	}
	return o.functions[i]
}

// name puts the function before the message, since a pull request shows a diagnostic out of its context.
func (o outline) name(d *diag.Diagnostic) {
	if f := o.function(*d); f != nil && f.Kernel {
		d.Message = "kernel " + f.Name.Name + ": " + d.Message
	} else if f != nil {
		d.Message = "function " + f.Name.Name + ": " + d.Message
	}
}

// fingerprint tells a warning by its function, code and opcode, which moving lines and renaming registers keep.
func (o outline) fingerprint(d diag.Diagnostic) string {
	f := o.function(d)
	if f == nil {
		return "- " + string(d.Code)
	}
	words, offset := []string{f.Name.Name, string(d.Code)}, o.source.Offset(d.Position)
	for block := f.Body; block != nil; {
		stmts := block.Stmts
		block = nil
		i, _ := slices.BinarySearchFunc(stmts, offset+1, func(s ast.Stmt, end int32) int { return int(s.Bounds().End - end) })
		if i == len(stmts) || stmts[i].Bounds().Start > offset {
			break
		}
		switch s := stmts[i].(type) {
		case *ast.Block:
			block = s
		case *ast.Instr:
			opcode, _, _ := strings.Cut(s.Mnemonic, ".")
			words = append(words, opcode)
		}
	}
	return strings.Join(words, " ")
}
