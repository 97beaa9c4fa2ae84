// Package llvmir turns the text of LLVM IR into codegen/ssa. It reads what clang,
// rustc and Triton write for NVPTX, with typed or opaque pointers.
//
// Aggregates, vectors and integers of odd widths are split into scalars here.
// An intrinsic becomes generic operations where the SSA has them, and otherwise
// a template of PTX. Functions and variables that nothing can reach are left
// unread, so a module may have all of libdevice linked in.
package llvmir

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The codes of diagnostics.
const (
	Syntax      = ir.Syntax      // the text is not LLVM IR
	Invalid     = ir.Invalid     // it breaks a rule of the language, such as on types
	Unsupported = ir.Unsupported // it is valid, and cannot be compiled
)

// Options are the choices that bear on the meaning of IR.
type Options struct {
	// Target answers __nvvm_reflect("__CUDA_ARCH"). The zero Target means sm_80.
	Target isa.Target
	// AddressBits is 32 or 64, or 0 for what the module says. The layout of memory
	// stays as the module has it, since its offsets and sizes rest on that: in IR
	// for nvptx64, a 32-bit address fills the low half of eight bytes.
	AddressBits int
	// FastMath lets floating-point operations be fused, regrouped and approximated,
	// but for the NVVM intrinsics that name their rounding.
	FastMath bool
}

// Parse translates one module. A fault in the input comes back as a diag.List.
func Parse(name string, src []byte, opts Options) (module *ssa.Module, err error) {
	source, err := diag.NewSource(name, src)
	if err != nil {
		return nil, err
	}
	m, err := ir.Read(source, opts.AddressBits)
	if err != nil {
		return nil, err
	}
	defer ir.Catch(&err)
	opts.Target.SM = cmp.Or(opts.Target.SM, 80)
	if opts.AddressBits = cmp.Or(opts.AddressBits, m.PointerBits); opts.AddressBits > m.PointerBits {
		m.Fail(m.TargetPos, Unsupported, "this IR has room for only 32 bits in a pointer: make it for nvptx64, or leave out --address-size")
	}
	t := &translator{
		m: m, opts: opts, symbols: make([]symbol, len(m.Globals)), fileNumbers: map[string]uint16{},
		out: &ssa.Module{
			Compact:     true,
			AddressBits: opts.AddressBits, ShortPointers: m.ShortPointers && opts.AddressBits == 64,
			Locate: func(pos ssa.Pos) diag.Location { return source.Locate(m.Span(pos.Input)) },
		},
	}
	t.b.HasCarry, t.templates = opts.Target.SM >= 20, map[string]cachedTemplate{}
	t.module()
	return t.out, nil
}

type translator struct {
	m    *ir.Module
	out  *ssa.Module
	opts Options

	symbols     []symbol     // by Global.Index
	pending     []*ir.Global // declared in out, but not yet defined
	shapes      []*shape     // by Type.ID
	fileNumbers map[string]uint16
	initialised int64 // bytes
	pos         int32 // of what is being translated

	b wide.Builder
	function
}

// symbol is what is known of a global.
type symbol struct {
	annotations []annotation
	function    *ssa.Func
	variable    *ssa.Global
}

func (t *translator) invalid(format string, args ...any) { t.m.Fail(t.pos, Invalid, format, args...) }

func (t *translator) refuse(format string, args ...any) {
	t.m.Fail(t.pos, Unsupported, format, args...)
}

func (t *translator) module() {
	t.readAnnotations()
	for _, line := range t.m.Asm {
		t.out.Asm = append(t.out.Asm, line.Text)
	}
	for _, g := range t.m.Globals {
		t.pos = g.Pos
		t.root(g)
	}
	for i := 0; i < len(t.pending); i++ {
		g := t.pending[i]
		if t.pos = g.Pos; g.Kind == ir.Function {
			t.define(g)
		} else {
			t.initialise(g)
		}
	}
	slices.SortFunc(t.out.Funcs, func(a, b *ssa.Func) int { return cmp.Compare(a.Pos.Input, b.Pos.Input) })
	slices.SortFunc(t.out.Globals, func(a, b *ssa.Global) int { return cmp.Compare(a.Pos.Input, b.Pos.Input) })
}

// root declares g if it must be in the output whether or not it is used.
func (t *translator) root(g *ir.Global) {
	exported := g.Linkage == ir.External || g.Linkage == ir.Weak || g.Linkage == ir.Common
	switch {
	case !g.Defined:
	case g.Name == "llvm.used" || g.Name == "llvm.compiler.used":
		t.keep(&g.Init)
	case g.Linkage == ir.Appending:
		if g.Type.Len > 0 && g.Section != "llvm.metadata" {
			t.refuse("@%s is not supported: PTX has no appending linkage, and runs no constructors", g.Name)
		}
	case g.Kind == ir.Function && (exported || t.isKernel(g)):
		t.declareFunc(g)
	case g.Kind == ir.Variable && exported:
		t.declareVariable(g)
	case g.Kind == ir.Alias && exported:
		t.declareAlias(g)
	}
}

func (t *translator) keep(list *ir.Value) {
	if list.Kind != ir.Aggregate {
		return
	}
	for i := range list.Elems {
		switch g := t.globalOf(&list.Elems[i]); {
		case g == nil || !g.Defined:
		case g.Kind == ir.Function:
			t.declareFunc(g).Keep = true
		default:
			t.declareVariable(g).Keep = true
		}
	}
}

// globalOf returns the function or variable that v is the address of, seen
// through casts and aliases, or nil.
func (t *translator) globalOf(v *ir.Value) *ir.Global {
	for range ir.MaxDepth {
		switch {
		case v.Kind == ir.Expr && (v.Instr.Op == ir.BitCast || v.Instr.Op == ir.AddrSpaceCast):
			v = &v.Instr.Args[0]
		case v.Kind != ir.Address:
			return nil
		case v.Global.Kind == ir.Alias:
			v = &v.Global.Init
		default:
			return v.Global
		}
	}
	return nil
}
