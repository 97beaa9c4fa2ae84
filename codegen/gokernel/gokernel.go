// Package gokernel translates kernels written in Go into codegen/ssa.
//
// The standard packages that kernels use most are built in, so no Go toolchain is
// needed unless a kernel imports another, or a package of another module.
package gokernel

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	gossa "golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// The codes of diagnostics.
const (
	Invalid      = load.Invalid      // the Go compiler refuses it too
	BadDirective = load.BadDirective // a //ptx: comment is wrong
	Unsupported  = load.Unsupported  // valid Go that cannot run on a GPU
)

// Options choose how Go is translated. The zero value keeps Go's meaning.
type Options struct {
	Source      []byte // if not nil, the content of the one file to compile
	AddressBits int    // 32, or 64 if zero
	FastMath    bool   // fuse, regroup and approximate floating-point operations
	NoChecks    bool   // leave out the checks of bounds, nil pointers, divisors and shift counts
}

// Load translates the kernels of the Go file or package folder at path.
// If the Go is at fault, the error is a diag.List.
func Load(path string, options Options) (*ssa.Module, error) {
	c, err := compile(path, options)
	if err != nil {
		return nil, err
	}
	return c.module, nil
}

type compiler struct {
	Options
	*load.Program
	graph  *flow.Graph
	module *ssa.Module
	errors diag.List

	layouts   map[types.Type]*layout
	typeIDs   typeutil.Map
	files     map[string]uint16
	variables map[*gossa.Global]*ssa.Global
	written   map[*gossa.Global]bool // by a kernel
	tables    map[string]*ssa.Global // constant bytes, by content
	funcIDs   map[*gossa.Function]int64
	dynamic   *ssa.Global // dynamic shared memory

	// These start afresh once the initialisers have run.
	functions map[functionKey]*ssa.Func
	helpers   map[string]*ssa.Func
	pending   []*function
	atInit    bool
}

func compile(path string, options Options) (*compiler, error) {
	program, err := load.Load(path, options.Source)
	if err != nil {
		return nil, err
	}
	c := &compiler{
		Options: options, Program: program, graph: flow.Analyze(program),
		module:  &ssa.Module{AddressBits: cmp.Or(options.AddressBits, 64)},
		layouts: map[types.Type]*layout{}, files: map[string]uint16{}, tables: map[string]*ssa.Global{},
		variables: map[*gossa.Global]*ssa.Global{}, funcIDs: map[*gossa.Function]int64{},
	}
	c.module.Locate = func(pos ssa.Pos) diag.Location { return program.Locate(token.Pos(pos.Input)) }
	for _, problem := range c.graph.Problems {
		c.refuse(problem.In, c.Errorf(problem.Pos, Unsupported, "%s", problem.Message), problem.Pos, problem.Remedy)
	}
	if len(c.errors) == 0 {
		c.findWritten()
		c.initialize()
		c.startPhase(false)
		c.entries()
		c.translatePending()
	}
	if c.errors.Sort(); len(c.errors) > 0 {
		return nil, c.errors
	}
	return c, nil
}

func (c *compiler) startPhase(atInit bool) {
	c.atInit, c.module.Funcs = atInit, nil
	c.functions, c.helpers = map[functionKey]*ssa.Func{}, map[string]*ssa.Func{}
}

func (c *compiler) translatePending() {
	for len(c.pending) > 0 {
		f := c.pending[0]
		c.pending = c.pending[1:]
		f.translate()
	}
}

// refuse reports d, found at pos in an instance, with the chain of calls that leads
// there. What is found inside a library is reported at the user's call.
func (c *compiler) refuse(in *flow.Instance, d diag.Diagnostic, pos token.Pos, remedy string) {
	d.Remedy = cmp.Or(d.Remedy, remedy)
	chain := []string{c.displayName(in.Fn)}
	for ; in.Caller != nil; in = in.Caller {
		call := flow.Position(in.Call)
		if c.InLibrary(pos) {
			pos, d.Location = call, c.Locate(call)
		} else if call.IsValid() && len(d.Related) < maxChain {
			d.Related = append(d.Related, diag.Related{Location: c.Locate(call), Message: "reached through this call"})
		}
		chain = append(chain, c.displayName(in.Caller.Fn))
	}
	if slices.Reverse(chain); len(chain) > maxChain {
		chain = slices.Replace(chain, maxChain/2, len(chain)-maxChain/2, "...")
	}
	d.Message += fmt.Sprintf(" (in %s)", strings.Join(slices.Compact(chain), " -> "))
	if !slices.ContainsFunc(c.errors, func(e diag.Diagnostic) bool { return e.File == d.File && e.Line == d.Line }) {
		c.errors = append(c.errors, d)
	}
}

const maxChain = 12

// rangeBody marks the function that go/ssa makes of the body of a range over a function.
const rangeBody = "range-over-func yield"

// displayName names fn as a traceback does, but leaves function literals unnumbered.
func (c *compiler) displayName(fn *gossa.Function) string {
	switch {
	case fn.Synthetic == rangeBody:
		return c.displayName(fn.Parent())
	case fn.Parent() != nil:
		return strings.TrimSuffix(c.displayName(fn.Parent()), ".func") + ".func"
	}
	if fn.Origin() != nil {
		fn = fn.Origin()
	}
	name, _, _ := strings.Cut(fn.Name(), "$")
	if recv := fn.Signature.Recv(); recv != nil {
		name = strings.TrimPrefix(c.typeName(recv.Type()), "*") + "." + name
	} else if fn.Pkg != nil && fn.Pkg != c.Main {
		name = fn.Pkg.Pkg.Name() + "." + name
	}
	return name
}

func (c *compiler) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Main.Pkg {
			return ""
		}
		return p.Name()
	})
}

// position converts pos. Library code gets no line, and so takes that of its caller.
func (c *compiler) position(pos token.Pos) ssa.Pos {
	if !pos.IsValid() || c.InLibrary(pos) {
		return ssa.Pos{Input: int32(pos)}
	}
	at := c.Fset.PositionFor(pos, false)
	if c.files[at.Filename] == 0 {
		c.module.Files = append(c.module.Files, at.Filename)
		c.files[at.Filename] = uint16(len(c.module.Files))
	}
	return ssa.Pos{Input: int32(pos), Line: int32(at.Line), Column: uint16(min(at.Column, 1<<16-1)), File: c.files[at.Filename]}
}

// identifier makes a name of ASCII letters, digits and underscores.
func identifier(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !isNameRune(r) }), "_")
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
