// Package codegen compiles LLVM IR and Go to PTX.
//
// A front end (codegen/llvmir or codegen/gokernel) builds codegen/ssa, the passes
// of passes.go improve it and fit it to the target, and lowering builds an
// ast.Module, which emit.Module prints. Every result has passed the verifier and
// names the lowest .version that suffices. The same input gives the same output.
//
// If the input is at fault, the error is a diag.List.
package codegen

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/internal/lower"
	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/llvmir"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// DefaultSM is the architecture that the zero Options compile for.
const DefaultSM = 80

// Options choose how to compile. The zero value keeps the input's meaning and optimises.
type Options struct {
	Target      isa.Target // sm_80 if zero
	AddressBits int        // 32 or 64; if zero, what the IR says, or 64 for Go
	FastMath    bool       // fuse, regroup and approximate floating-point operations
	NoChecks    bool       // for Go: leave out the checks of bounds, nil pointers and divisors
	NoOptimize  bool       // run only the passes that the target cannot do without

	// InputLines makes each .loc name a line of the LLVM IR itself, in place of what its debug data says.
	InputLines bool

	// PrintAfter names passes, of those that Passes lists, after which the SSA is written to Log.
	PrintAfter []string
	Log        io.Writer

	// CheckPasses runs the SSA checker after each pass, to find a fault in the compiler itself.
	CheckPasses bool
}

// settled checks the options and fills in the defaults.
func (o Options) settled() (Options, error) {
	o.Target = cmp.Or(o.Target, isa.Target{SM: DefaultSM})
	if o.Log == nil {
		o.Log = io.Discard
	}
	for _, name := range o.PrintAfter {
		if !slices.Contains(Passes(), name) {
			return o, fmt.Errorf("there is no pass %q: want one of %s", name, strings.Join(Passes(), ", "))
		}
	}
	if o.Target.MinVersion() == 0 {
		return o, fmt.Errorf("there is no target %s", o.Target)
	}
	if o.AddressBits != 0 && o.AddressBits != 32 && o.AddressBits != 64 {
		return o, fmt.Errorf("an address has 32 or 64 bits, not %d", o.AddressBits)
	}
	return o, nil
}

// CompileIR compiles the text of LLVM IR. The name is used only in diagnostics.
func CompileIR(name string, src []byte, opts Options) (*ast.Module, error) {
	opts, err := opts.settled()
	if err != nil {
		return nil, err
	}
	m, err := llvmir.Parse(name, src, llvmir.Options{Target: opts.Target, AddressBits: opts.AddressBits, FastMath: opts.FastMath})
	if err != nil {
		return nil, err
	}
	if opts.InputLines {
		m.Files = []string{name}
		for _, f := range m.Funcs {
			for v := range f.Values() {
				at := m.Locate(v.Pos)
				v.Pos.File, v.Pos.Line, v.Pos.Column = 1, int32(at.Line), uint16(at.Column)
			}
		}
	}
	return Compile(m, opts)
}

// Compile compiles a module that a front end has built, and uses it up.
// FastMath, NoChecks and AddressBits are for the front end, and do nothing here.
func Compile(m *ssa.Module, opts Options) (*ast.Module, error) {
	opts, err := opts.settled()
	if err != nil {
		return nil, err
	}
	c := &compiler{Options: opts, machine: target.New(opts.Target, m)}
	if err := c.optimize(m); err != nil {
		return nil, err
	}
	lowered, err := lower.Module(m, c.machine)
	if err != nil {
		return nil, err
	}
	program, problems := verify.Check(lowered.Module, verify.Options{Visit: func(*verify.Program, *verify.Function) {}})
	if problems.Has(diag.Error) {
		return nil, blame(m, lowered)
	}
	version := lowered.Module.Stmts[0].(*ast.Version)
	version.Major, version.Minor = program.MinVersion.Major(), program.MinVersion.Minor()
	return lowered.Module, nil
}

// blame returns the verifier's errors, each at the place in the input that it comes of.
func blame(m *ssa.Module, lowered lower.Result) diag.List {
	// In this text, the line of a span tells its origin.
	lowered.Module.Source = &diag.Source{Text: strings.Repeat("\n", len(lowered.Origins))}
	_, problems := verify.Check(lowered.Module, verify.Options{})
	for i, d := range problems {
		origin := lowered.Origins[min(max(d.Line, 1), len(lowered.Origins))-1]
		problems[i] = m.Errorf(origin, d.Code, "the PTX for this is not valid: %s", d.Message)
		problems[i].Remedy = d.Remedy
		// The user chooses a target by a flag, and cannot write the header.
		if rest, ok := strings.CutPrefix(d.Remedy, "write .target "); ok {
			lowest, _, _ := strings.Cut(rest, ",")
			problems[i].Code, problems[i].Message, problems[i].Remedy = target.Unsupported, d.Message, "compile with --arch "+lowest
		}
	}
	return slices.CompactFunc(problems, func(a, b diag.Diagnostic) bool { return a.String() == b.String() })
}
