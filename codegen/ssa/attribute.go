package ssa

// Effects say what an operation does besides giving its result. With none it is
// pure: it may be merged with its like, run where it was not asked for, or dropped.
type Effects uint8

// The effects.
const (
	Reads      Effects = 1 << iota // it reads memory
	Writes                         // it writes memory, or makes other threads' writes visible
	Ordered                        // it is never dropped or merged, and keeps its order with its like
	Convergent                     // it involves other threads, so it stays under the same branches

	AllEffects = Reads | Writes | Ordered | Convergent // what a barrier has
)

// Flags are promises about a Value, and freedoms granted to it. If a promise is
// broken, each use of the value may see anything.
type Flags uint16

// The flags.
const (
	NoSignedWrap   Flags = 1 << iota // Add, Sub, Mul, Shl, Trunc
	NoUnsignedWrap                   // the same
	Exact                            // a division or right shift loses no bits
	Disjoint                         // the arguments of an Or share no set bit
	NonNegative                      // the integer result has no sign bit; for ZExt, UToF, UDiv and URem, nor have the arguments

	Contract     // it may fuse with a neighbour that has this flag too
	Reassociate  // it may be regrouped
	NoNaN        // no argument or result is NaN
	NoInf        // no argument or result is infinite
	NoSignedZero // the sign of a zero does not matter
	Reciprocal   // x/y may be x*(1/y)
	Approximate  // FDiv and Sqrt may be approximate
	FlushToZero  // F32 subnormals may be taken as zero, in arguments and results

	Volatile  // a memory access that happens exactly as written
	Invariant // a Load of memory that does not change while the kernel runs
	NoAlias   // an Arg whose Field says so

	FastMath = Contract | Reassociate | NoNaN | NoInf | NoSignedZero | Reciprocal | Approximate
)

// Cond is the condition of a Cmp: the set of outcomes for which it is true.
// For floats the bits are those of LLVM's fcmp predicates, so Ne is false for
// NaN, and Go's != is Ne|Unordered.
type Cond uint8

// The conditions.
const (
	Eq Cond = 1 << iota
	Gt
	Lt
	Unordered // floats only: also true if either is NaN
	Unsigned  // integers and pointers only

	Ne  = Lt | Gt
	Le  = Lt | Eq
	Ge  = Gt | Eq
	ULt = Lt | Unsigned
	ULe = Le | Unsigned
	UGt = Gt | Unsigned
	UGe = Ge | Unsigned
)

// Swapped returns the condition that holds with the arguments exchanged.
func (c Cond) Swapped() Cond { return c&^Ne | c&Gt<<1 | c&Lt>>1 }

// Negated returns the opposite of c, for arguments of type t.
func (c Cond) Negated(t Type) Cond {
	if t.IsFloat() {
		c ^= Unordered
	}
	return c ^ (Eq | Ne)
}

// Ordering is the memory ordering of an access or a fence.
type Ordering uint8

// The orderings, as C++ has them. NotAtomic is for plain loads and stores.
const (
	NotAtomic Ordering = iota
	Relaxed
	Acquire
	Release
	AcquireRelease
	Sequential
)

// Scope is the set of threads with which an atomic access or a fence synchronises.
type Scope uint8

// The scopes.
const (
	SystemScope Scope = iota
	DeviceScope
	ClusterScope
	BlockScope
	ThreadScope
)

// Update is what an Atomic does to memory.
type Update uint8

// The updates. Those that the target lacks become a loop of CompareSwap.
const (
	AtomicSwap Update = iota // of any type
	AtomicAdd                // of integers or floats
	AtomicSub                // of integers or floats
	AtomicAnd
	AtomicNand
	AtomicOr
	AtomicXor
	AtomicSMin
	AtomicSMax
	AtomicUMin
	AtomicUMax
	AtomicFMin
	AtomicFMax
	AtomicFMinimum
	AtomicFMaximum
	AtomicInc     // old >= x ? 0 : old+1
	AtomicDec     // old == 0 || old > x ? x : old-1
	AtomicSubCond // old >= x ? old-x : old
	AtomicSubSat  // old >= x ? old-x : 0
)

// Access describes how a Value touches memory.
type Access struct {
	Align       uint32 // of the address with its offset, in bytes; any power of two
	SourceAlign uint16 // of the source of a MemCopy or MemMove
	Order       Ordering
	Scope       Scope
	Update      Update

	// Lane is the type in memory: of each part of a LoadVector
	// or StoreVector, or of a Load that extends or a Store that truncates.
	Lane   Type
	Lanes  uint8
	Signed bool // such a Load extends with the sign
}

// AlignAt returns the alignment of what lies offset bytes past an address of the given alignment.
func AlignAt(align int, offset int64) int {
	both := int64(align) | offset
	return int(both & -both)
}

// Register is a special register whose range the passes know. Read the others with an Asm.
type Register uint8

// The special registers. Add 1 to an X for its Y, and 2 for its Z.
const (
	ThreadX Register = iota
	ThreadY
	ThreadZ
	BlockDimX
	BlockDimY
	BlockDimZ
	BlockX
	BlockY
	BlockZ
	GridDimX
	GridDimY
	GridDimZ
	LaneID
)

// String returns the register as PTX spells it.
func (r Register) String() string {
	return [...]string{
		"%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z",
		"%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid",
	}[r]
}

// Template is PTX text that an Asm value stands for: one instruction of an
// intrinsic, such as "shfl.sync.down.b32 $0|$1, $2, #3, #4, #5;", or any
// statements of inline assembly. It never changes once built, so values may share it.
//
// Operands are numbered from 0, first the results and then the arguments. $N is
// operand N in a register. #N is a literal if the operand is a constant, a name
// if it is an Addr, FuncAddr or Handle, and otherwise a register. $$ is a dollar sign.
//
// Registers are .pred; .b16 for I8, I16, F16 and BF16; .b32 for I32 and packed
// types; .b64; .f32; .f64; and .b32 or .b64 for pointers. The upper byte of an
// I8 is unspecified. No result shares its register with an argument.
type Template struct {
	Text    string
	Results []Type
	Effects Effects
	Ties    []Tie
}

// Tie says that a result of a Template holds an argument before the text runs.
// Both count from 0, each in its own list.
type Tie struct{ Result, Arg int }

// Case is one way out of a Switch.
type Case struct {
	Value int64 // sign-extended, as Const holds it
	Succ  int   // an index into Block.Succs
}

// Pos says where a Value came from.
type Pos struct {
	// Input is the place in the front end's own input, for diagnostics. Only
	// Module.Locate knows what it means.
	Input int32
	// Line, Column and File become a .loc, unless Line is 0. File counts from 1 in Module.Files.
	Line         int32
	Column, File uint16
}
