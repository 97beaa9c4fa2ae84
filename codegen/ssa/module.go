package ssa

import "github.com/ptxtool/ptxtool/ast/diag"

// Module is one unit of compilation. Names may hold any bytes: lowering makes
// them legal and unique, and prefers those that other modules can see.
type Module struct {
	AddressBits int // 32 or 64

	// ShortPointers says that shared, constant and local pointers have 32 bits
	// in a 64-bit module, in memory as in registers.
	ShortPointers bool
	// SeparateSamplers says that texture fetches name a sampler, whether or not one is declared.
	SeparateSamplers bool
	// Compact asks that code grow little, since an earlier compiler had its choice of what to unroll and inline.
	Compact bool

	Funcs   []*Func
	Globals []*Global
	Files   []string // the source files that Pos.File counts, from 1
	Asm     []string // PTX text to put at module scope

	// Locate turns a position into a place in the front end's input. It may be nil.
	Locate func(Pos) diag.Location
}

// Bits returns the width of any type.
func (m *Module) Bits(t Type) int {
	switch {
	case !t.IsPtr():
		return t.Bits()
	case m.ShortPointers && t != Ptr && t != PtrGlobal && t != PtrParam:
		return 32
	}
	return m.AddressBits
}

// Size returns how many bytes a value of type t takes in memory. A Pred takes one.
func (m *Module) Size(t Type) int64 { return int64(m.Bits(t)+7) / 8 }

// IntType returns the integer type that is as wide as t.
func (m *Module) IntType(t Type) Type { return IntType(m.Bits(t)) }

// Linkage says who else can see a function or a global.
type Linkage uint8

// The linkages.
const (
	Internal    Linkage = iota // this module only; dropped if unused
	Visible                    // defined here for all
	Extern                     // defined elsewhere
	Weak                       // defined here, but another definition may replace it
	Discardable                // as Weak, but all definitions agree: it may be inlined, and is dropped if unused
	Common                     // a zeroed global that merges with others of its name
)

// Opaque is the kind of a texture, surface or sampler reference.
type Opaque uint8

// The kinds of reference.
const (
	NotOpaque Opaque = iota
	Texture
	Surface
	Sampler
)

// Global is a variable at module scope.
type Global struct {
	Name    string
	Pos     Pos
	Space   Space // GlobalSpace, SharedSpace, ConstSpace or LocalSpace
	Linkage Linkage
	Opaque  Opaque
	Size    int64 // 0 for an Extern array of unknown length, such as dynamic shared memory
	Align   int

	Data   []byte // the first bytes, little-endian; the rest are zero
	Relocs []Reloc

	// Properties initialise an Opaque global, as in {"filter_mode", "nearest"}.
	Properties [][2]string

	ReadOnly bool // nothing changes it, not even the host, so loads from it may fold
	Managed  bool
	Keep     bool // it stays even if unused
}

// Reloc is an address in a Global's initial bytes. It is as wide as its pointer type.
type Reloc struct {
	Offset  int64
	Global  *Global // one of these two is set
	Func    *Func
	Generic bool // the generic address of Global, rather than that within its space
	Addend  int64
}

// Signature gives the .param variables of a function, which fix its ABI.
type Signature struct {
	Params []Param
	Result *Param // nil if there is none
}

// Param is one .param variable. Each of its Fields is one SSA argument or result.
type Param struct {
	Name   string // in the source; may be ""
	Kind   ParamKind
	Size   int64 // in bytes, unless Kind is Scalar
	Align  int   // likewise
	Fields []Field
	Opaque Opaque // a kernel's .texref, .surfref or .samplerref: a Scalar whose I64 is the handle

	// GridConstant says that a kernel never writes this ByValue parameter, so
	// that it needs no copy even if its address is taken.
	GridConstant bool
}

// ParamKind says how a Param is declared and passed.
type ParamKind uint8

// The kinds of parameter.
const (
	// Scalar has one field, and is declared by its type. Between device
	// functions, a predicate or integer of under 32 bits is extended to 32.
	Scalar ParamKind = iota
	// Bytes is an aligned .b8 array, with each field at its offset. A Pred is a byte.
	Bytes
	// ByValue is declared as Bytes is, but its one field is a generic pointer.
	// The caller points at Size bytes, and the callee at a copy of its own.
	ByValue
)

// Field is one scalar of a Param.
type Field struct {
	Type   Type
	Offset int64
	Signed bool // a narrow integer is extended with its sign

	NonNegative bool // an integer without its sign bit, such as a length
	NoAlias     bool // memory reached through this pointer is reached in no other way, or never written
	Align       int  // of what this pointer points at, or 0
}

// ScalarParam returns a parameter that is one value of type t.
func ScalarParam(t Type) Param { return Param{Fields: []Field{{Type: t}}} }

// ArgTypes returns the type of each field of each parameter.
func (s *Signature) ArgTypes() []Type {
	var types []Type
	for i := range s.Params {
		types = s.Params[i].appendTypes(types)
	}
	return types
}

// ResultTypes returns the type of each field of the result.
func (s *Signature) ResultTypes() []Type {
	if s.Result == nil {
		return nil
	}
	return s.Result.appendTypes(nil)
}

func (p *Param) appendTypes(types []Type) []Type {
	for _, field := range p.Fields {
		types = append(types, field.Type)
	}
	return types
}

// Launch holds the directives of a kernel (manual 11.4 and 11.7). A zero means that none is given.
type Launch struct {
	MaxThreads        [3]int // .maxntid
	Threads           [3]int // .reqntid
	MinBlocks         int    // .minnctapersm
	MaxRegisters      int    // .maxnreg
	Cluster           [3]int // .reqnctapercluster
	MaxClusterRank    int    // .maxclusterrank
	ExplicitCluster   bool   // .explicitcluster
	BlocksAreClusters bool   // .blocksareclusters
}

// Inlining is a function's wish about being inlined.
type Inlining uint8

// The wishes. A recursive call is never inlined.
const (
	InlineAuto Inlining = iota
	InlineAlways
	InlineNever
)

// NewFunc adds a function to m. It is a declaration until NewBuilder gives it a block.
func (m *Module) NewFunc(name string, sig Signature) *Func {
	f := &Func{Name: name, Signature: sig, Module: m}
	m.Funcs = append(m.Funcs, f)
	return f
}

// Errorf returns an error at pos.
func (m *Module) Errorf(pos Pos, code diag.Code, format string, args ...any) diag.Diagnostic {
	d := (*diag.Source)(nil).Errorf(diag.Span{}, code, format, args...)
	if m.Locate != nil {
		d.Location = m.Locate(pos)
	}
	return d
}
