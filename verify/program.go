package verify

import (
	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Program is a module with every name resolved and every constant evaluated.
// Lints, executors and comparisons read this form, never the syntax.
type Program struct {
	Syntax      *ast.Module
	Version     isa.Version
	Target      isa.Target
	Options     []string // the other words of .target, such as "map_f64_to_f32"
	AddressBits int
	Functions   []*Function       // in order of first declaration
	Variables   []*Variable       // of every scope, parameters included
	Files       map[uint32]string // the names that .file gives

	// MinVersion is the lowest version in which the module is valid on Target.
	MinVersion isa.Version
	needs      []need
	needsKnown bool     // no error hides a need
	header     ast.Span // the first .target
	complete   bool
}

// Complete reports whether p holds all of a valid module: there was no error,
// and no body was dropped after Options.Visit. Only such a Program can be run.
func (p *Program) Complete() bool { return p.complete }

// Function is a kernel or a device function.
type Function struct {
	Syntax  *ast.Func // its definition, or else its first declaration
	Name    string
	Linkage string
	Kernel  bool
	Defined bool
	Aliasee *Function // set by .alias; references already lead to the aliasee
	Signature

	// Directives holds the arguments of .maxntid, .reqntid, .noreturn and the like, by name.
	Directives map[string][]uint64

	Variables  []*Variable // declared in the body, in any block
	Registers  []Register  // only those that are used, in order of first use
	Code       []Instr     // the body with its blocks flattened
	Prototypes []Signature // of .callprototype
	Truncates  bool        // some operand in Code is marked Truncated
}

// Signature lists the results and parameters of a function or a prototype.
type Signature struct{ Results, Params []*Variable }

// Register is one scalar register. A vector register is a Register per element.
type Register struct {
	Name   string
	Type   isa.Type
	Syntax *ast.Var
}

// Variable is a parameter, or a variable in memory.
type Variable struct {
	Syntax   *ast.Var
	Decl     *ast.Decl
	Index    int32 // in Program.Variables, or -1 in a prototype or a function without a body
	Name     string
	Function *Function // nil at module scope
	Role     Role
	Linkage  string
	Space    isa.Space
	Type     isa.Type // of one scalar element
	Lanes    uint8    // 4 for .v4, and 1 for a scalar
	Size     int64    // in bytes; 0 for an array of unknown length
	Align    int64    // in bytes, as declared or else natural

	// Init holds the initial bytes, little-endian. What lies beyond it is zero.
	Init        []byte
	Relocations []Relocation

	// Truncated is the first initial value that does not fit in Type, and ShortRow
	// the first list that is cut short although more values follow. Each may be nil.
	Truncated, ShortRow ast.Expr

	// Registers holds, for a .reg parameter or result of a defined function,
	// the index in Function.Registers of each of its elements.
	Registers []int32
}

// ElementSize returns the size of v, or of one element if it is an array.
func (v *Variable) ElementSize() int64 { return int64(v.Type.Bytes()) * int64(v.Lanes) }

// Role says what a Variable is to its function.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	Parameter
	Result
)

// Relocation is an address in an initialiser, known only once the module is loaded.
// It stores the low Size bytes of (address + Addend) >> Shift at Offset.
type Relocation struct {
	Offset   int64
	Size     uint8
	Shift    uint8     // from a byte mask such as 0xFF00(x)
	Generic  bool      // generic(x), rather than the address within its space
	Variable *Variable // one of these two is set
	Function *Function
	Addend   int64
}

// Instr is one instruction.
type Instr struct {
	Syntax *ast.Instr
	*isa.Mnemonic
	Operands []Operand // one for each operand of Syntax
	Loc      *ast.Loc  // the .loc in force, or nil
	Guard    int32     // a predicate in Function.Registers, or NoGuard
	Negated  bool      // the guard is @!p
}

// Call returns the parts of a call. callee is a Func or a Reg; for a Reg, the
// last operand is a Prototype, a CallTable or a Var that lists the functions.
// Each result and argument is a Reg, Vector, Immediate, Sink or .param Var.
func (in *Instr) Call() (results []Operand, callee *Operand, args []Operand) {
	rest := in.Operands
	if rest[0].Kind == List {
		results, rest = rest[0].Elems, rest[1:]
	}
	if len(rest) > 1 && rest[1].Kind == List {
		args = rest[1].Elems
	}
	return results, &rest[0], args
}

// NoGuard is the Guard of an instruction that always runs.
const NoGuard = -1

// OperandKind says what an Operand is, and so what its fields mean.
type OperandKind uint8

// The kinds of operand.
const (
	Invalid     OperandKind = iota // an error has been reported for it
	Reg                            // Function.Registers[Index] plus the offset Value
	Special                        // the special register isa.Special(Index), such as %tid.x
	Immediate                      // the bits Value, already converted to Type
	Var                            // the address of Program.Variables[Index] plus Value
	Func                           // Program.Functions[Index]
	Label                          // Function.Code[Index], or the end of the code
	Sink                           // _
	Vector                         // {a, b} or a whole vector register, in Elems
	Pair                           // p|q, in Elems
	List                           // the (a, b) of a call, in Elems
	Tuple                          // the [t, {x, y}] of a texture, surface or tensor, in Elems
	Element                        // a[%r+1]: Program.Variables[Index] plus Value bytes plus Elems[0] times its ElementSize
	Prototype                      // Function.Prototypes[Index]
	BranchTable                    // .branchtargets: a Label for each of Elems
	CallTable                      // .calltargets: a Func for each of Elems
)

// OperandFlags qualify an Operand.
type OperandFlags uint8

// The flags. Read and Written are set on each register inside a compound
// operand too; an accumulator has both, and a register in brackets is Read.
const (
	Bracketed OperandFlags = 1 << iota // [x]: a Reg, Var, Element or Immediate that addresses memory
	Negated                            // !p, or the -a of a video instruction
	Selected                           // a.b0 or a.h10: Value is not an offset, see Operand.Selector
	Read
	Written
	Truncated // an Immediate that was written with more bits than its Type has
)

// Operand is one resolved operand.
type Operand struct {
	Kind  OperandKind
	Flags OperandFlags
	Type  isa.Type // what the instruction takes it as; a register may be declared wider
	Index int32
	Value uint64
	Elems []Operand
}

// Is reports whether o has any of the flags.
func (o *Operand) Is(flags OperandFlags) bool { return o.Flags&flags != 0 }

// Selector returns the selector of a video operand, such as ".b3210", or "".
// Value holds its bytes, the first in the lowest.
func (o *Operand) Selector() string {
	var text []byte
	for bytes := o.Value; o.Is(Selected) && bytes != 0; bytes >>= 8 {
		text = append(text, byte(bytes))
	}
	return string(text)
}

// Function returns the function with the given name, or nil.
func (p *Program) Function(name string) *Function {
	for _, f := range p.Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Origin returns the place in the source program that in was compiled from, if .loc gives one.
func (p *Program) Origin(in *Instr) diag.Position {
	if in.Loc == nil || in.Loc.Line == 0 {
		return diag.Position{}
	}
	return diag.Position{File: p.Files[in.Loc.File], Line: int(in.Loc.Line), Column: int(in.Loc.Column)}
}

// Errorf returns an error at in, with its Origin.
func (p *Program) Errorf(in *Instr, code diag.Code, format string, args ...any) diag.Diagnostic {
	d := p.Syntax.Source.Errorf(in.Syntax.Span, code, format, args...)
	d.Origin = p.Origin(in)
	return d
}
