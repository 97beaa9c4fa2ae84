package ast

// Stmt is a directive, a label, a block or an instruction.
type Stmt interface {
	Node
	stmt()
}

// Version is the directive ".version 8.0".
type Version struct {
	Span
	Major, Minor int
}

// Target is the directive ".target sm_80, debug".
type Target struct {
	Span
	Names []*Ident
}

// AddressSize is the directive ".address_size 64".
type AddressSize struct {
	Span
	Bits *Int
}

// SourceFile is the directive `.file 1 "x.cu", timestamp, size`.
type SourceFile struct {
	Span
	Index           *Int
	Name            *String
	Timestamp, Size *Int // each may be nil
}

// Place is a file index, a line and a column, as .loc gives them.
type Place struct{ File, Line, Column uint32 }

// Loc is the directive ".loc 1 20 5, function_name f+4, inlined_at 1 9 3".
type Loc struct {
	Span
	Place
	Function  Expr // a label with an optional offset; nil unless the code was inlined
	InlinedAt Place
}

// Pragma is the directive `.pragma "nounroll";`.
type Pragma struct {
	Span
	Strings []*String
}

// Section is the directive ".section .debug_info { ... }". It holds Data and Label.
type Section struct {
	Span
	Name  string
	Stmts []Stmt

	// When a module is streamed, a long section comes in parts. All but the
	// first are Resumed, and all but the last are Unfinished.
	Resumed, Unfinished bool
}

// Data is one line of a Section, such as ".b8 1, 2" or ".b32 .debug_loc+8".
// The name of a section is an Ident with its dot.
type Data struct {
	Span
	Type   string
	Values []Expr

	// Bytes stands in for Values where all are decimal .b8 numbers. Those are
	// most of a module with debug data, and need no node each.
	Bytes []byte
}

// Dwarf is a line that starts with @@DWARF, the debug data of PTX 1.x.
type Dwarf struct {
	Span
	Text string // the whole line
}

// Alias is the directive ".alias name, aliasee;".
type Alias struct {
	Span
	Name, Aliasee *Ident
}

// Decl declares variables, registers or one parameter:
// ".visible .global .align 16 .v4 .f32 a, b[4];".
type Decl struct {
	Span
	Linkage    string // ".visible", ".extern", ".weak", ".common" or ""
	Space      string
	Bank       *Int // 2 in ".const[2]", or nil
	Attributes []*Directive
	Align      *Int   // the largest that is given, or nil
	Vector     string // ".v2", ".v4" or ""
	Type       string
	Pointer    *Pointer // or nil
	Vars       []*Var
}

// Pointer is the ".ptr .global .align 16" of a kernel parameter.
type Pointer struct {
	Span
	Space string // or ""
	Align *Int   // or nil

	// Unmarked says that ".ptr" is left out, as in ".param .b64 .align 8 p".
	Unmarked bool
}

// Var is one name of a Decl or of Targets: "a", "%r<8>" or "a[2][] = {...}".
type Var struct {
	Span
	Name  *Ident
	Count *Int   // 8 in "%r<8>", or nil
	Dims  []Expr // an element is nil for "[]"
	Init  Expr   // or nil
}

// Func declares or defines a kernel (.entry) or a device function (.func).
type Func struct {
	Span
	Linkage    string
	Kernel     bool
	Attributes []*Directive
	Name       *Ident
	Signature
	Body *Block // nil in a declaration
}

// Signature is what a function and a call prototype have in common.
type Signature struct {
	Results, Params []*Decl // nil where the parentheses are left out
	Directives      []*Directive
}

// Directive is a word with arguments: ".maxntid 256, 1, 1", ".noreturn" or
// `.pragma "nounroll";` after a signature, or ".managed" and ".unified(1, 2)"
// inside ".attribute(...)".
type Directive struct {
	Span
	Name string
	Args []Expr
}

// Prototype is the directive "name: .callprototype (.param .b32 _) _ (.param .b32 _);".
type Prototype struct {
	Span
	Name *Ident
	Signature
}

// Targets is the directive "name: .branchtargets a, b;" or "name: .calltargets f, g;".
type Targets struct {
	Span
	Name    *Ident
	Calls   bool
	Targets []*Var
}

// Block is statements in braces, and a scope for the names they declare.
type Block struct {
	Span
	Stmts []Stmt
}

// Label is "name:". It marks the next instruction.
type Label struct {
	Span
	Name string
}

// Instr is an instruction: "@!p ld.global.u32 a, [b+4];".
type Instr struct {
	Span
	Guard    *Guard // or nil
	Mnemonic string // the opcode with its modifiers, and no space between them
	Operands []Expr
}

// Guard is the "@p" or "@!p" before an instruction.
type Guard struct {
	Span
	Negated   bool
	Predicate Ident
}

func (*Version) stmt()     {}
func (*Target) stmt()      {}
func (*AddressSize) stmt() {}
func (*SourceFile) stmt()  {}
func (*Loc) stmt()         {}
func (*Pragma) stmt()      {}
func (*Section) stmt()     {}
func (*Data) stmt()        {}
func (*Dwarf) stmt()       {}
func (*Alias) stmt()       {}
func (*Decl) stmt()        {}
func (*Func) stmt()        {}
func (*Prototype) stmt()   {}
func (*Targets) stmt()     {}
func (*Block) stmt()       {}
func (*Label) stmt()       {}
func (*Instr) stmt()       {}
