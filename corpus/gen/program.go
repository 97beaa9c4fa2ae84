// Package gen turns any bytes into a kernel that has one right answer, and
// works that answer out.
//
// A Program is a tree in a small language in which every operation is defined
// for every operand. It prints as LLVM IR or as Go. The evaluator here runs the
// tree directly, and imports nothing from the rest of ptxtool, so it shares no
// mistake with the compiler or the executor.
//
// The evaluator also notes what each operation met. A division that never saw a
// zero is printed without its guard, and an addition that never wrapped may be
// printed with nsw. So the text has the bare operations and the promises that
// real compilers emit, and no undefined behaviour on its own input.
package gen

import "slices"

// Dialect says what a program may use.
type Dialect uint8

// The dialects.
const (
	Full     Dialect = iota // all of LLVM IR; it needs sm_30
	Portable                // Full, less what llc 22 is known to get wrong
	Basic                   // integers, with no calls, generic pointers or warps; it runs on sm_13
	Go                      // what can be printed as Go; it needs sm_30
)

// KernelName is the name of a program's kernel. Its parameters are the
// addresses of the input and of the output, which starts as zeros.
const KernelName = "Kernel"

// Program is a kernel with its launch and its input.
type Program struct {
	Dialect     Dialect
	Grid, Block int
	Input       []byte

	kernel *function
	table  []byte // the contents of the constant and the global table
	slots  int    // of output, for each thread
	tally  [tallies]op

	expected []byte // nil until the program has been run
}

// The sizes of memory, in bytes. The output starts with the tallies, and then
// each thread has a region and its slots.
const (
	regionSize = 32
	tableSize  = 64
	inputSize  = 256
	slotSize   = 16
	tallies    = 4
	warpSize   = 32
	maxTrips   = 3 // of a loop; also a mask
	depthMask  = 2 // what of its index says how deep a thread recurses
)

func (p *Program) stride() int { return regionSize + p.slots*slotSize }

// OutputSize returns the size of the kernel's output in bytes.
func (p *Program) OutputSize() int { return 4*tallies + p.Grid*p.Block*p.stride() }

// The regions of memory. Each thread has its own of the first four, and may write to those.
const (
	globalRegion = iota
	sharedRegion
	localRegion
	otherLocalRegion
	inputRegion
	constantRegion
	tableRegion
	regionCount
)

type kind uint8

const (
	integer kind = iota
	half
	bfloat
	single
	double
	pointer // to the start of a region
)

type scalar struct {
	kind kind
	bits int
}

// typ is a scalar, a vector of up to four lanes, or a record.
type typ struct {
	scalar
	lanes  int
	record *record
}

type record struct {
	fields []scalar
	array  bool
}

func intType(bits int) typ { return typ{scalar: scalar{integer, bits}} }

func (s scalar) isFloat() bool { return s.kind >= half && s.kind <= double }

func (t typ) with(s scalar) typ { return typ{scalar: s, lanes: t.lanes} }

func (t typ) count() int {
	if t.record != nil {
		return len(t.record.fields)
	}
	return max(t.lanes, 1)
}

func (t typ) member(i int) scalar {
	if t.record != nil {
		return t.record.fields[i]
	}
	return t.scalar
}

// size returns how many bytes a store of t writes.
func (t typ) size() int { return (t.count()*t.bits + 7) / 8 }

// align returns the least power of two that is no less than the size.
func (t typ) align() (n int) {
	for n = 1; n < t.size(); n *= 2 {
	}
	return n
}

// fitsRegister reports whether t is a scalar of 8, 16, 32 or 64 bits.
func (t typ) fitsRegister() bool {
	return t.lanes == 0 && t.record == nil && t.bits == 8*t.align() && t.bits <= 64
}

// value holds the bits of each lane or field. Bits above a width are zero.
type value [4]number

type op uint8

const (
	opConst op = iota
	opVar
	opThread // the index in the block, of the block, in the warp, or the size of the block
	opRegion
	opLoad // from region args[0], element args[1]
	opSelect
	opFreeze
	opExtract // member n, or the lane args[1]
	opInsert  // args[1] as member n, or as the lane args[2]
	opShuffle
	opReduce // by the operation n
	opBitcast

	// The rest work lane by lane.
	opTrunc
	opZExt
	opSExt
	opFConvert
	opSToF
	opUToF
	opFToS // saturating, with 0 for NaN
	opFToU
	opICmp // by intPredicates[n]
	opFCmp // by floatPredicates[n]
	opClass
	opOverflow // whether overflowing[n] does

	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShl // a count past the width shifts all bits out
	opLShr
	opAShr
	opUDiv // by 1 where the quotient would be undefined
	opSDiv
	opURem
	opSRem
	opSMin
	opSMax
	opUMin
	opUMax
	opUAddSat
	opUSubSat
	opSAddSat
	opSSubSat
	opFunnelLeft
	opFunnelRight
	opAbs
	opPopCount
	opLeadingZeros
	opTrailingZeros
	opReverseBits
	opReverseBytes

	opFAdd
	opFSub
	opFMul
	opFDiv
	opFRem
	opMinimum
	opMaximum
	opMinNum // a zero result is positive
	opMaxNum
	opCopySign
	opFMA
	opFNeg
	opFAbs
	opSqrt
	opFloor
	opCeil
	opRoundToZero
	opRoundToEven
	opRoundAway
)

// opNames are LLVM's.
var opNames = [...]string{
	opTrunc: "trunc", "zext", "sext", "", "sitofp", "uitofp", "fptosi", "fptoui", "icmp", "fcmp", "is.fpclass", "",
	"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem",
	"smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "fshl", "fshr",
	"abs", "ctpop", "ctlz", "cttz", "bitreverse", "bswap",
	"fadd", "fsub", "fmul", "fdiv", "frem", "minimum", "maximum", "minnum", "maxnum", "copysign", "fma",
	"fneg", "fabs", "sqrt", "floor", "ceil", "trunc", "roundeven", "round",
}

var (
	intPredicates = [...]string{"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"}
	// The bits of an index stand for equal, greater, less and unordered.
	floatPredicates = [...]string{
		"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	}
	overflowing = [...]string{"uadd", "usub", "umul", "sadd", "ssub", "smul"}
)

func (o op) arity() int {
	switch {
	case o == opFunnelLeft || o == opFunnelRight || o == opFMA:
		return 3
	case o >= opAbs && o <= opReverseBytes || o >= opFNeg:
		return 1
	}
	return 2
}

// facts are what an operation has met in any thread.
type facts uint8

const (
	guarded      facts = 1 << iota // an operand for which the bare instruction is undefined or unspecified
	signedWrap                     // for floats, a NaN
	unsignedWrap                   // for floats, an infinity
	inexact                        // also: the operands of an Or share a bit, or that of a ZExt is negative
)

// access says how a load, a store or an atomic operation reaches its element.
type access struct {
	mode  accessMode
	order string // as LLVM writes it, if the access is atomic
}

type accessMode uint8

const (
	plain    accessMode = iota
	packed              // the index counts bytes, in the first half of the region
	backward            // by a negative index, from the end of the region
	volatile
	viaInteger
)

type expr struct {
	op      op
	typ     typ
	args    []*expr
	n       int
	bits    value // of a constant; the lanes that a shuffle picks
	variant bool  // print it with promises, or through a generic pointer
	asm     bool  // print it as inline PTX
	access
	met facts
}

type stmtKind uint8

const (
	assign   stmtKind = iota // target = args[0]
	observe                  // slot n = args[0]
	store                    // element args[1] of region args[0] = args[2]
	move                     // to byte args[1] of args[0], from byte args[3] of args[2]: args[4] bytes
	fill                     // to byte args[1] of args[0]: args[2], args[3] times
	atomic                   // target = atomicNames[n] on element args[1] of args[0], with args[2] and args[3]
	tallyUp                  // tally n takes in args[0]
	call                     // target = callee(args...), or its twin if the last argument is true
	branch                   // if args[0] bodies[0] else bodies[1]
	cases                    // bodies[i] if args[0] is keys[i], and the last otherwise
	loop                     // args[0] trips counted in target; the first skips bodies[0] if args[1]
	leave                    // break from loop if args[0]
	resume                   // continue loop if args[0]
	giveBack                 // return args[1] if args[0]

	// All threads of a block do the rest together.
	exchange // target = args[0] of the thread args[1], through shared memory
	shuffle  // target = args[0] of the lane that mode n and args[1] name
	vote     // target = voteNames[n] of args[0]
	repeat   // bodies[0], as often as byte n of the input says, counted in target
)

var (
	atomicNames  = [...]string{"xchg", "add", "cmpxchg", "umin", "umax", "min", "max", "sub", "and", "or", "xor", "nand", "uinc_wrap", "udec_wrap"}
	shuffleNames = [...]string{"idx", "bfly", "up", "down"}
	voteNames    = [...]string{"ballot", "any", "all", "count"} // the last is over the block
)

type stmt struct {
	kind    stmtKind
	target  int
	n       int
	args    []*expr
	bodies  [][]*stmt
	keys    []number
	loop    *stmt
	callee  *function
	variant bool // a loop tests at its end; a move is a memcpy where it can be; twins are in a table
	recurs  bool // a call of the function itself, which is made only while there is depth left
	access
	met facts
}

type variable struct {
	typ       typ
	inMemory  bool   // it is printed as an alloca
	byValue   bool   // a parameter that points to a copy
	counter   bool   // only its loop assigns to it
	extension string // the attribute of a narrow parameter
}

// function has its parameters first among its variables. The others start as
// zero, or if they are pointers, as the first variable, which is always one.
type function struct {
	id        int
	params    int
	variables []variable
	body      []*stmt
	result    *expr
	attribute string
	recursive bool      // it has a last parameter for the depth that is left
	twin      *function // of the same type
}

func walk(body []*stmt, visit func(*stmt)) {
	for _, s := range body {
		visit(s)
		for _, inner := range s.bodies {
			walk(inner, visit)
		}
	}
}

// functions returns the kernel and all that it may call.
func (p *Program) functions() []*function {
	all, seen := []*function{p.kernel}, map[*function]bool{nil: true}
	for i := 0; i < len(all); i++ {
		walk(all[i].body, func(s *stmt) {
			for _, f := range s.callees() {
				if !seen[f] {
					seen[f], all = true, append(all, f)
				}
			}
		})
	}
	return all
}

// Recursive reports whether a function of p calls itself.
func (p *Program) Recursive() bool {
	return slices.ContainsFunc(p.functions(), func(f *function) bool { return f.recursive })
}

func (s *stmt) callees() [2]*function {
	if s.kind == call && len(s.args) > s.callee.params {
		return [2]*function{s.callee, s.callee.twin}
	}
	return [2]*function{s.callee}
}

// expressions visits the place of each expression, parents first.
func (p *Program) expressions(visit func(**expr)) {
	var each func(places []*expr)
	each = func(places []*expr) {
		for i := range places {
			visit(&places[i])
			each(places[i].args)
		}
	}
	for _, f := range p.functions() {
		walk(f.body, func(s *stmt) { each(s.args) })
		if f.result != nil {
			visit(&f.result)
			each(f.result.args)
		}
	}
}

// returned is what a giveBack gives, or nil in the kernel.
func (s *stmt) returned() *expr {
	if len(s.args) > 1 {
		return s.args[1]
	}
	return nil
}
