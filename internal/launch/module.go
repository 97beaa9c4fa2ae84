package launch

import (
	"os"
	"slices"
	"sort"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/verify"
)

// Module is PTX that has passed the verifier.
type Module struct {
	Path    string // of what the user gave
	Name    string // of the PTX, in positions
	PTX     []byte
	Program *verify.Program

	compiled bool // the user never saw the PTX, so positions are reported in its source
}

// Parse reads and verifies PTX. Of a file with several modules it takes the first that has the kernel.
func Parse(name string, ptx []byte, kernel string) (*Module, error) {
	file, found := grammar.Parse(name, ptx)
	if err := found.Err(); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(file.Modules, func(m *ast.Module) bool {
		return slices.ContainsFunc(m.Stmts, func(s ast.Stmt) bool {
			f, ok := s.(*ast.Func)
			return ok && f.Kernel && (kernel == "" || f.Name.Name == kernel)
		})
	})
	program, found := verify.Check(file.Modules[max(at, 0)], verify.Options{})
	if err := found.Err(); err != nil {
		return nil, err
	}
	return &Module{Path: name, Name: name, PTX: ptx, Program: program}, nil
}

// locator finds the places that a user knows for places in the PTX.
type locator struct {
	*Module
	sources map[string]*diag.Source
}

func (m *Module) locator() locator { return locator{m, map[string]*diag.Source{}} }

// instruction returns where in is, in the file that the user gave.
func (l locator) instruction(in *verify.Instr) diag.Location {
	if origin := l.Program.Origin(in); l.compiled && origin.File != "" {
		return l.quote(origin)
	}
	return l.Program.Syntax.Source.Locate(in.Syntax.Span)
}

func (l locator) quote(at diag.Position) diag.Location {
	source, known := l.sources[at.File]
	if !known {
		// A file that is gone, or is part of the compiler, is reported without its text.
		text, _ := os.ReadFile(at.File)
		source = &diag.Source{Text: string(text)}
		l.sources[at.File] = source
	}
	return diag.Location{Position: at, Excerpt: source.Line(at.Line)}
}

// following returns the source of the first instruction at or after a place in compiled PTX.
func (l locator) following(at diag.Location) diag.Location {
	source, best := l.Program.Syntax.Source, (*verify.Instr)(nil)
	for _, f := range l.Program.Functions {
		i := sort.Search(len(f.Code), func(i int) bool { return source.Locate(f.Code[i].Syntax.Span).Line >= at.Line })
		for i < len(f.Code) && l.Program.Origin(&f.Code[i]).File == "" {
			i++
		}
		if i < len(f.Code) && (best == nil || f.Code[i].Syntax.Start < best.Syntax.Start) {
			best = &f.Code[i]
		}
	}
	switch {
	case at.Line == 0:
		return diag.Location{Position: diag.Position{File: l.Path}}
	case best == nil:
		return at
	}
	return l.instruction(best)
}

// Relocate moves diagnostics from compiled PTX to its source.
func (m *Module) Relocate(list diag.List) diag.List {
	if !m.compiled {
		return list
	}
	l := m.locator()
	list = slices.Clone(list)
	for i := range list {
		d := &list[i]
		if d.Origin.File != "" {
			d.Location, d.Origin = l.quote(d.Origin), diag.Position{}
		} else {
			d.Location = l.following(d.Location)
		}
		related := d.Related
		d.Related = nil
		for _, r := range related {
			// A panic is a call in the PTX, but its source has only the one place.
			if r.Location = l.following(r.Location); d.Code != exec.Trap || r.File != d.File || r.Line != d.Line {
				r.Message = strings.TrimSuffix(r.Message, " ("+r.Position.String()+")")
				d.Related = append(d.Related, r)
			}
		}
	}
	return list
}
