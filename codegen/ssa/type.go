// Package ssa is the one intermediate form between the front ends and PTX.
//
// A Value is a scalar of a type that a PTX register can have. Front ends split
// aggregates, vectors and integers of other widths into scalars. Memory is
// untyped bytes, reached by a pointer and a byte offset, and effects happen in
// the order of a block's values. A front end may keep every variable in an
// Alloca and leave SSA construction to the passes.
//
// Operations that passes reason about are rows of the table in op.go. Every
// other PTX instruction is an Asm: a template with declared effects.
//
// To build a function: Module.NewFunc, NewBuilder, the Builder's methods, and
// last Func.Finish. Check finds mistakes, and String prints the result.
package ssa

// Type is the type of a Value.
type Type uint8

// The types. Integers have no sign: operations do.
const (
	Void Type = iota
	Pred
	I8
	I16
	I32
	I64
	F16
	BF16
	F16x2 // two halves in one register, the first in the low bits
	BF16x2
	F32
	F64
	Tuple // the results of a Call or an Asm, read by Extract

	Ptr // a generic pointer, or the address of a function
	PtrGlobal
	PtrShared
	PtrConst
	PtrLocal
	PtrParam
	PtrCluster
)

// Space is a state space.
type Space uint8

// The state spaces, in the order of their pointer types.
const (
	Generic Space = iota
	GlobalSpace
	SharedSpace
	ConstSpace
	LocalSpace
	ParamSpace
	ClusterSpace // .shared::cluster
)

var typeNames = [...]string{
	"void", "pred", "i8", "i16", "i32", "i64", "f16", "bf16", "f16x2", "bf16x2", "f32", "f64", "tuple",
	"ptr", "ptr.global", "ptr.shared", "ptr.const", "ptr.local", "ptr.param", "ptr.cluster",
}

var typeBits = [len(typeNames)]uint8{
	Pred: 1, I8: 8, I16: 16, I32: 32, I64: 64, F16: 16, BF16: 16, F16x2: 32, BF16x2: 32, F32: 32, F64: 64,
}

func (t Type) String() string { return typeNames[t] }

// IsInt reports whether t is I8, I16, I32 or I64.
func (t Type) IsInt() bool { return I8 <= t && t <= I64 }

// IsFloat reports whether t is a floating-point type, packed or not.
func (t Type) IsFloat() bool { return F16 <= t && t <= F64 }

// IsPacked reports whether t is F16x2 or BF16x2.
func (t Type) IsPacked() bool { return t == F16x2 || t == BF16x2 }

// IsPtr reports whether t is a pointer into any space.
func (t Type) IsPtr() bool { return t >= Ptr }

// Space returns the space that a pointer type points into.
func (t Type) Space() Space { return Space(t - Ptr) }

// Bits returns the width of t. It is 0 for pointers: see Module.Bits.
func (t Type) Bits() int { return int(typeBits[t]) }

// Half returns the type of the Low and High halves of I16, I32, I64 or a packed type.
func (t Type) Half() Type {
	if t.IsPacked() {
		return t - F16x2 + F16
	}
	return t - 1
}

// IntType returns the integer type of 8, 16, 32 or 64 bits, Pred for 1, and otherwise Void.
func IntType(bits int) Type {
	for t := Pred; t <= I64; t++ {
		if t.Bits() == bits {
			return t
		}
	}
	return Void
}

// Ptr returns the type of pointers into s.
func (s Space) Ptr() Type { return Ptr + Type(s) }

// String returns the space as PTX spells it, which is "" for Generic.
func (s Space) String() string {
	return [...]string{"", ".global", ".shared", ".const", ".local", ".param", ".shared::cluster"}[s]
}
