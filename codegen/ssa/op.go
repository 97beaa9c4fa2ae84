package ssa

// Op is the operation of a Value.
type Op uint8

// The operations. Unless a comment says otherwise, the arguments and the result
// have one type. No arithmetic traps. Every operation takes every type of its
// class on every target: what a target lacks is expanded later.
const (
	Invalid Op = iota

	// These belong to no block.
	Const    // the bits Int, sign-extended; an integer, float, predicate or pointer
	Undef    // any value
	Addr     // the address of the *Global in Aux, in its own space
	FuncAddr // the address of the *Func in Aux
	Handle   // the I64 handle of the texture, surface or sampler *Global in Aux

	Copy    // Args[0]; what ReplaceWith leaves behind
	Phi     // an argument for each of Block.Preds; first in its block
	Arg     // the function's argument number Int, counted over all fields; Aux holds its Opaque, if any
	Extract // result number Int of the Call or Asm in Args[0]
	Freeze  // Args[0], but no fact that follows from the Flags of other values holds for it
	Special // the I32 special register Register(Int)

	Add
	Sub
	Mul
	SMulHi // the upper half of the full product
	UMulHi
	SDiv // unspecified for a divisor of zero, and for the least integer over -1
	UDiv
	SRem
	URem
	SMin
	SMax
	UMin
	UMax
	Abs // the least integer stays as it is
	And // And, Or and Xor also take Pred
	Or
	Xor
	Shl // Args[1] is an unsigned I32; a count past the width shifts all bits out
	LShr
	AShr
	FunnelLeft  // the upper half of Args[0]:Args[1] shifted left by the I32 Args[2] modulo the width
	FunnelRight // the lower half of the same, shifted right
	PopCount
	LeadingZeros // the width, for zero
	TrailingZeros
	ReverseBits
	ReverseBytes

	FAdd // results are rounded to nearest even, unless Flags allow otherwise
	FSub
	FMul
	FDiv
	FRem // as C's fmod
	FMA  // Args[0]*Args[1] + Args[2], rounded once
	FMin // a NaN argument is ignored
	FMax
	FMinimum // a NaN argument gives NaN, and -0 is less than +0
	FMaximum
	CopySign // the magnitude of Args[0] with the sign of Args[1]
	FNeg
	FAbs
	Sqrt
	Floor
	Ceil
	RoundToZero
	RoundToEven
	RoundAway // halves go away from zero

	Cmp     // a Pred: Cond(Int) holds between two integers, predicates, pointers or unpacked floats
	Select  // Args[1] if the Pred Args[0], else Args[2]
	InSpace // a Pred: the generic pointer Args[0] points into Space(Int)

	Trunc     // an integer to a narrower one, or its lowest bit to Pred
	ZExt      // a Pred or an integer to a wider integer
	SExt      // the same, with copies of the sign
	FConvert  // between unpacked floats
	SToF      // a signed integer to a float
	UToF      // an unsigned integer to a float
	FToS      // towards zero, saturating; unspecified for NaN
	FToU      // the same, to an unsigned integer
	Bitcast   // between types of one width, pointers included
	SpaceCast // a generic pointer to one into a space, or back
	Pack      // Args[0] and Args[1] as the low and high halves of an integer or packed float
	Low       // the low half of an integer or packed float
	High      // the high half

	PtrAdd       // the pointer Args[0] plus Args[1] bytes, an integer of the same width
	Alloca       // Int bytes that live as long as the call, aligned to Access.Align
	DynAlloca    // the same with Args[0] bytes, anew each time it runs
	Load         // from Args[0]+Int
	Store        // Args[1] to Args[0]+Int
	Atomic       // Access.Update at Args[0]+Int with Args[1], giving the old value
	CompareSwap  // Args[2] to Args[0]+Int if it holds Args[1], giving the old value
	MemCopy      // Args[2] bytes to Args[0] from Args[1]; they are the same or do not overlap
	MemMove      // the same, but they may overlap
	MemSet       // Args[2] copies of the I8 Args[1] to Args[0]
	Fence        // of Access.Order and Access.Scope
	Assume       // the Pred Args[0] is true here; it makes no code
	Call         // of the *Func in Aux
	CallIndirect // of Args[0], with the *Signature in Aux and the other Args
	Asm          // the *Template in Aux

	// Only passes make these, but for a vector access that is Volatile.
	SMulWide    // the full product of two integers of half the result's width
	UMulWide    // the same, unsigned
	MulAdd      // Args[0]*Args[1] + Args[2]
	ParamAddr   // the address of the kernel's parameter number Int
	LoadVector  // a Tuple of Access.Lanes adjacent values of type Access.Lane
	StoreVector // Args[1:] to adjacent places

	// One of these ends each block.
	Jump        // to Succs[0]
	If          // to Succs[0] if Args[0], else to Succs[1]
	Switch      // on the integer Args[0] by the []Case in Aux, with Succs[0] the default
	Return      // with an argument for each field of the result
	Trap        // aborts the kernel
	Unreachable // control never gets here

	opCount
)

// class says what types an operation takes, for the checker.
type class uint8

const (
	irregular class = iota
	integer         // all of one integer type
	logical         // all of one integer type, or Pred
	shift           // as integer, but the last argument is I32
	floating        // all of one floating-point type
)

const variadic = -1

type opInfo struct {
	name        string
	args        int8
	class       class
	commutative bool // in the first two arguments
	effects     Effects
}

var ops = [opCount]opInfo{
	Invalid: {name: "invalid"}, Const: {name: "const"}, Undef: {name: "undef"},
	Addr: {name: "addr"}, FuncAddr: {name: "funcaddr"}, Handle: {name: "handle"},
	Copy: {name: "copy", args: 1}, Phi: {name: "phi", args: variadic}, Arg: {name: "arg"},
	Extract: {name: "extract", args: 1}, Freeze: {name: "freeze", args: 1}, Special: {name: "special"},

	Add: {"add", 2, integer, true, 0}, Sub: {"sub", 2, integer, false, 0}, Mul: {"mul", 2, integer, true, 0},
	SMulHi: {"smulhi", 2, integer, true, 0}, UMulHi: {"umulhi", 2, integer, true, 0},
	SDiv: {"sdiv", 2, integer, false, 0}, UDiv: {"udiv", 2, integer, false, 0},
	SRem: {"srem", 2, integer, false, 0}, URem: {"urem", 2, integer, false, 0},
	SMin: {"smin", 2, integer, true, 0}, SMax: {"smax", 2, integer, true, 0},
	UMin: {"umin", 2, integer, true, 0}, UMax: {"umax", 2, integer, true, 0},
	Abs: {"abs", 1, integer, false, 0},
	And: {"and", 2, logical, true, 0}, Or: {"or", 2, logical, true, 0}, Xor: {"xor", 2, logical, true, 0},
	Shl: {"shl", 2, shift, false, 0}, LShr: {"lshr", 2, shift, false, 0}, AShr: {"ashr", 2, shift, false, 0},
	FunnelLeft: {"funnelleft", 3, shift, false, 0}, FunnelRight: {"funnelright", 3, shift, false, 0},
	PopCount:     {"popcount", 1, integer, false, 0},
	LeadingZeros: {"leadingzeros", 1, integer, false, 0}, TrailingZeros: {"trailingzeros", 1, integer, false, 0},
	ReverseBits: {"reversebits", 1, integer, false, 0}, ReverseBytes: {"reversebytes", 1, integer, false, 0},

	FAdd: {"fadd", 2, floating, true, 0}, FSub: {"fsub", 2, floating, false, 0},
	FMul: {"fmul", 2, floating, true, 0}, FDiv: {"fdiv", 2, floating, false, 0},
	FRem: {"frem", 2, floating, false, 0}, FMA: {"fma", 3, floating, true, 0},
	FMin: {"fmin", 2, floating, true, 0}, FMax: {"fmax", 2, floating, true, 0},
	FMinimum: {"fminimum", 2, floating, true, 0}, FMaximum: {"fmaximum", 2, floating, true, 0},
	CopySign: {"copysign", 2, floating, false, 0},
	FNeg:     {"fneg", 1, floating, false, 0}, FAbs: {"fabs", 1, floating, false, 0},
	Sqrt:  {"sqrt", 1, floating, false, 0},
	Floor: {"floor", 1, floating, false, 0}, Ceil: {"ceil", 1, floating, false, 0},
	RoundToZero: {"roundtozero", 1, floating, false, 0}, RoundToEven: {"roundtoeven", 1, floating, false, 0},
	RoundAway: {"roundaway", 1, floating, false, 0},

	Cmp: {name: "cmp", args: 2}, Select: {name: "select", args: 3}, InSpace: {name: "inspace", args: 1},
	Trunc: {name: "trunc", args: 1}, ZExt: {name: "zext", args: 1}, SExt: {name: "sext", args: 1},
	FConvert: {name: "fconvert", args: 1}, SToF: {name: "stof", args: 1}, UToF: {name: "utof", args: 1},
	FToS: {name: "ftos", args: 1}, FToU: {name: "ftou", args: 1},
	Bitcast: {name: "bitcast", args: 1}, SpaceCast: {name: "spacecast", args: 1},
	Pack: {name: "pack", args: 2}, Low: {name: "low", args: 1}, High: {name: "high", args: 1},

	PtrAdd: {name: "ptradd", args: 2}, Alloca: {name: "alloca"},
	DynAlloca:    {name: "dynalloca", args: 1, effects: Ordered},
	Load:         {name: "load", args: 1, effects: Reads},
	Store:        {name: "store", args: 2, effects: Writes},
	Atomic:       {name: "atomic", args: 2, effects: Reads | Writes | Ordered},
	CompareSwap:  {name: "compareswap", args: 3, effects: Reads | Writes | Ordered},
	MemCopy:      {name: "memcopy", args: 3, effects: Reads | Writes},
	MemMove:      {name: "memmove", args: 3, effects: Reads | Writes},
	MemSet:       {name: "memset", args: 3, effects: Writes},
	Fence:        {name: "fence", effects: Reads | Writes | Ordered},
	Assume:       {name: "assume", args: 1, effects: Ordered},
	Call:         {name: "call", args: variadic, effects: AllEffects},
	CallIndirect: {name: "callindirect", args: variadic, effects: AllEffects},
	Asm:          {name: "asm", args: variadic},

	SMulWide: {name: "smulwide", args: 2, commutative: true}, UMulWide: {name: "umulwide", args: 2, commutative: true},
	MulAdd: {"muladd", 3, integer, true, 0}, ParamAddr: {name: "paramaddr"},
	LoadVector:  {name: "loadvector", args: 1, effects: Reads},
	StoreVector: {name: "storevector", args: variadic, effects: Writes},

	Jump: {name: "jump", effects: Ordered}, If: {name: "if", args: 1, effects: Ordered},
	Switch: {name: "switch", args: 1, effects: Ordered}, Return: {name: "return", args: variadic, effects: Ordered},
	Trap: {name: "trap", effects: Ordered}, Unreachable: {name: "unreachable", effects: Ordered},
}

func (op Op) String() string { return ops[op].name }

// IsCommutative reports whether the first two arguments may change places.
func (op Op) IsCommutative() bool { return ops[op].commutative }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Jump }

// IsFloating reports whether a value with op belongs to no block, and may be used anywhere.
func (op Op) IsFloating() bool { return Const <= op && op <= Handle }

// IsIntArithmetic reports whether op is one of Add to ReverseBytes.
func (op Op) IsIntArithmetic() bool { return Add <= op && op <= ReverseBytes }

// IsFloatArithmetic reports whether op is one of FAdd to RoundAway.
func (op Op) IsFloatArithmetic() bool { return ops[op].class == floating }

// IsShift reports whether the last argument of op is an I32 count.
func (op Op) IsShift() bool { return ops[op].class == shift }
