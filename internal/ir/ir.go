// Package ir reads the text form of LLVM IR, from LLVM 3.7 on, and checks it.
//
// Read takes in the top level of a module and only notes where function bodies
// and metadata nodes are. They are parsed when asked for, so code that is never
// reached and debug data that is never used cost one scan of their bytes.
//
// Faults unwind to the nearest deferred Catch.
package ir

import (
	"github.com/ptxtool/ptxtool/ast/diag"
)

// The codes of diagnostics.
const (
	Syntax      diag.Code = "ir-syntax"
	Invalid     diag.Code = "ir-invalid"
	Unsupported diag.Code = "unsupported"
)

// Limits on input.
const (
	MaxDepth   = 256     // of types and constants
	MaxIntBits = 1024    // of an integer type
	MaxSize    = 1 << 40 // of a type, in bytes
)

// Module is the top level of an IR file.
type Module struct {
	Source  *diag.Source
	Globals []*Global   // variables, functions and aliases, in order of definition
	Asm     []Value     // the lines of "module asm"
	Outline []diag.Span // of each thing at the top level, but numbered metadata
	Types

	globals map[string]*Global
	groups  map[string]*Attributes
	named   map[string][]Ref
	nodes   numbered // where each metadata node starts
	files   map[Ref]string

	complete bool // the top level has been read
}

// GlobalKind says what a name that starts with @ stands for.
type GlobalKind uint8

// The kinds of Global.
const (
	Undeclared GlobalKind = iota
	Variable
	Function
	Alias
)

// Linkage is LLVM's linkage, less the differences that PTX cannot express.
type Linkage uint8

// The linkages.
const (
	External    Linkage = iota
	Internal            // and private
	Weak                // and weak_odr, extern_weak
	LinkOnce            // weak, and dropped if unused
	Replaceable         // available_externally: another module has the same definition
	Common
	Appending
)

// Global is a variable, a function or an alias.
type Global struct {
	Kind    GlobalKind
	Name    string
	Pos     int32
	Index   int // in Module.Globals
	Linkage Linkage
	Defined bool
	Type    *Type // of the value: for a function, its signature
	Space   int
	Align   int64 // or 0
	Section string

	Constant              bool
	ExternallyInitialized bool
	Init                  Value // or the aliasee

	Kernel bool
	Params []Param
	Result ParamAttrs
	Attrs  Attributes

	Body diag.Span // with its braces

	address Details
}

// Param is a parameter of a function.
type Param struct {
	Name string
	diag.Span
	ParamAttrs

	quoted bool
}

// ValueKind says what an operand is.
type ValueKind uint8

// The kinds of Value.
const (
	Undef     ValueKind = iota // or poison
	Zero                       // of any type
	Scalar                     // Bits, or Words beyond 64 bits
	Local                      // Bits is an index in Body.Locals
	Address                    // of Global
	Aggregate                  // Elems
	Splat                      // Elems[0] in every lane
	Bytes                      // Text
	Expr                       // Instr
	Asm                        // Text and Constraints; Bits is 1 if it has side effects
	Metadata                   // Text, if it is a string
)

// Value is an operand. Locals and scalars are whole without Details.
type Value struct {
	Kind ValueKind
	Pos  int32
	Type *Type
	Bits uint64
	*Details
}

// Details is what the rarer kinds of Value hold.
type Details struct {
	Global            *Global
	Elems             []Value
	Words             []uint64 // the lowest first
	Text, Constraints string
	Instr             *Instr
}

// Int returns the value of an integer constant of up to 64 bits, sign-extended.
func (v *Value) Int() (value int64, ok bool) {
	if v.Type.Kind != Int || v.Type.Bits > 64 || v.Kind > Scalar {
		return 0, false
	}
	spare := 64 - v.Type.Bits
	return int64(v.Bits) << spare >> spare, true
}

// Elem returns field, element or lane i of a constant that is not an Expr.
func (v *Value) Elem(i int) Value {
	switch v.Kind {
	case Aggregate:
		return v.Elems[i]
	case Splat:
		return v.Elems[0]
	case Bytes:
		return Value{Kind: Scalar, Pos: v.Pos, Type: v.Type.Elem, Bits: uint64(v.Text[i])}
	}
	return Value{Kind: v.Kind, Pos: v.Pos, Type: v.Type.Member(i)}
}

// Lookup returns the global with a name, or nil.
func (m *Module) Lookup(name string) *Global { return m.globals[name] }

type fault struct{ diag.Diagnostic }

// Fail unwinds with an error at the token that starts at pos.
func (m *Module) Fail(pos int32, code diag.Code, format string, args ...any) {
	panic(fault{m.Source.Errorf(m.Span(pos), code, format, args...)})
}

// Span returns the extent of the word that starts at pos.
func (m *Module) Span(pos int32) diag.Span {
	end := min(int(pos)+1, len(m.Source.Text))
	for end < len(m.Source.Text) && class[m.Source.Text[end]]&nameByte != 0 {
		end++
	}
	return diag.Span{Start: pos, End: int32(end)}
}

// Catch, when deferred, turns a call of Fail into a diag.List.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case fault:
		*err = diag.List{r.Diagnostic}
	default:
		panic(r)
	}
}

// numbered maps the numbers in %7 and !7 to positive values. They are nearly
// always dense, but cost must not follow the size of a number.
type numbered struct {
	dense  []int32
	sparse map[uint64]int32
	count  uint64
}

func (n *numbered) get(key uint64) int32 {
	if key < uint64(len(n.dense)) && n.dense[key] != 0 {
		return n.dense[key]
	}
	return n.sparse[key]
}

func (n *numbered) set(key uint64, value int32) {
	n.count++
	if key > 4*n.count+4096 {
		if n.sparse == nil {
			n.sparse = map[uint64]int32{}
		}
		n.sparse[key] = value
		return
	}
	for key >= uint64(len(n.dense)) {
		n.dense = append(n.dense, 0)
	}
	n.dense[key] = value
}
