package ir

import "github.com/ptxtool/ptxtool/ast/diag"

// Op is an opcode.
type Op uint8

// The opcodes. Those up to ExtractValue may also be constant expressions.
const (
	Add Op = iota + 1
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	FAdd
	FSub
	FMul
	FDiv
	FRem
	FNeg
	Trunc
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	PtrToInt
	IntToPtr
	BitCast
	AddrSpaceCast
	ICmp
	FCmp
	Select
	GetElementPtr
	ExtractElement
	InsertElement
	ShuffleVector
	InsertValue // the indices are Args too
	ExtractValue
	Freeze
	Alloca
	Load
	Store // Args: value, address
	Fence
	CmpXchg
	AtomicRMW
	VAArg
	Phi    // Args: value, label, value, label...
	Call   // Args: the arguments, then the callee
	Br     // Args: label, or condition, label, label
	Switch // Args: value, label, then pairs of constant and label
	Ret
	Unreachable
)

// IsCast reports whether op is written "value to type".
func (op Op) IsCast() bool { return Trunc <= op && op <= AddrSpaceCast }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Br }

// Flags are the keywords and metadata that qualify an instruction.
type Flags uint16

// The flags.
const (
	NoSignedWrap Flags = 1 << iota
	NoUnsignedWrap
	Exact
	Disjoint
	NonNegative
	InBounds
	Volatile
	Invariant
	NoNaNs
	NoInfs
	NoSignedZeros
	Reciprocal
	Contract
	Approximate
	Reassociate

	Fast = NoNaNs | NoInfs | NoSignedZeros | Reciprocal | Contract | Approximate | Reassociate
)

// Ordering is the ordering of an atomic operation.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Monotonic          // or unordered
	Acquire
	Release
	AcquireRelease
	Sequential
)

// Instr is an instruction or a constant expression.
type Instr struct {
	Op          Op
	Ordering    Ordering
	Flags       Flags
	Span        diag.Span // with the name of its result
	Pos         int32
	Result      int32 // an index in Body.Locals, or -1
	Debug       Ref
	Note        Ref   // !llvm.loop or !callalign
	Align       int32 // of an intrinsic, that of its first argument
	SourceAlign int32 // that of an intrinsic's second argument
	Type        *Type // of the result
	Elem        *Type // what is allocated or indexed; the signature of a call
	Args        []Value
	Word        string // a predicate, or the operation of atomicrmw
	*Extra
}

// Extra is what atomic operations, inline assembly and calls of functions have.
type Extra struct {
	Scope  string
	Params []ParamAttrs
	Return ParamAttrs
	Attrs  Attributes
}

// Callee returns what a call calls.
func (in *Instr) Callee() *Value { return &in.Args[len(in.Args)-1] }

func opcode(word string) Op {
	switch word {
	case "add":
		return Add
	case "sub":
		return Sub
	case "mul":
		return Mul
	case "udiv":
		return UDiv
	case "sdiv":
		return SDiv
	case "urem":
		return URem
	case "srem":
		return SRem
	case "shl":
		return Shl
	case "lshr":
		return LShr
	case "ashr":
		return AShr
	case "and":
		return And
	case "or":
		return Or
	case "xor":
		return Xor
	case "fadd":
		return FAdd
	case "fsub":
		return FSub
	case "fmul":
		return FMul
	case "fdiv":
		return FDiv
	case "frem":
		return FRem
	case "fneg":
		return FNeg
	case "trunc":
		return Trunc
	case "zext":
		return ZExt
	case "sext":
		return SExt
	case "fptrunc":
		return FPTrunc
	case "fpext":
		return FPExt
	case "fptoui":
		return FPToUI
	case "fptosi":
		return FPToSI
	case "uitofp":
		return UIToFP
	case "sitofp":
		return SIToFP
	case "ptrtoint", "ptrtoaddr":
		return PtrToInt
	case "inttoptr":
		return IntToPtr
	case "bitcast":
		return BitCast
	case "addrspacecast":
		return AddrSpaceCast
	case "icmp":
		return ICmp
	case "fcmp":
		return FCmp
	case "select":
		return Select
	case "getelementptr":
		return GetElementPtr
	case "extractelement":
		return ExtractElement
	case "insertelement":
		return InsertElement
	case "shufflevector":
		return ShuffleVector
	case "insertvalue":
		return InsertValue
	case "extractvalue":
		return ExtractValue
	case "freeze":
		return Freeze
	case "alloca":
		return Alloca
	case "load":
		return Load
	case "store":
		return Store
	case "fence":
		return Fence
	case "cmpxchg":
		return CmpXchg
	case "atomicrmw":
		return AtomicRMW
	case "va_arg":
		return VAArg
	case "phi":
		return Phi
	case "call":
		return Call
	case "br":
		return Br
	case "switch":
		return Switch
	case "ret":
		return Ret
	case "unreachable":
		return Unreachable
	}
	return 0
}
