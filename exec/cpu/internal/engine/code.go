// Package engine runs kernels. It decodes a kernel once into basic blocks of
// small operations, and then runs all the threads of a block in lock step, so
// that one dispatch serves up to 1,024 threads.
//
// A register holds a value for every thread, but is tagged where that value is
// uniform or affine in the thread index, and then costs one scalar operation.
// Threads that diverge become groups, and the group that is earliest in the
// code runs first (schedule.go).
//
// A fault unwinds by panicking with a *fault, which never leaves the package.
package engine

import (
	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/flow"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
)

// reg names a register. While a function is decoded it is a virtual register, or
// the complement of an index in function.fixed; afterwards it is an index in frame.regs.
type reg = int32

// zero is the constant 0, which also stands for a source that is absent.
const zero = ^reg(0)

type runFunc func(b *block, o *op)

// op is one step for all the running threads. An instruction becomes one or a few.
type op struct {
	run        runFunc
	d, a, b, c reg // out[0] and in[0:3], kept here for speed
	kernel     vec.Kernel
	scalar     alu.Func
	in, out    []reg
	guard      condition
	instr      *verify.Instr

	// For the sanitizer.
	effect     effect
	resultBits uint8 // of out[0]

	// For the passes that rewrite ops.
	pure     bool      // it has one result, which follows from its sources and the lane, and it cannot fault
	isMove   bool      // between registers of one width
	fleeting bool      // only the next op reads its result, and only once
	discards bool      // nothing reads its result
	name     string    // of its kernel, if that gives every lane
	transfer *transfer // of a plain load
	stores   *transfer // of a plain store
}

// condition is a predicate, perhaps negated. The zero condition always holds.
type condition struct {
	reg     reg
	present bool
	flip    uint64 // all ones if it is negated
}

// exit says how control leaves a node.
type exit uint8

const (
	jump     exit = iota // to next
	branch               // to targets[0] where cond holds, and otherwise to next
	choose               // to targets[index]
	wait                 // to next, but the last op may have put threads to sleep
	invoke               // call, and come back to next
	giveBack             // return to the caller
	quit                 // the threads end
)

// node is a basic block. Threads part, meet and sleep only between nodes.
type node struct {
	ops     []op
	exit    exit
	index   int32
	next    *node
	targets []*node
	cond    condition
	chooser reg // of choose, and of an indirect invoke
	call    *call
	live    flow.Set // the slots that threads here will read

	instrs   []*verify.Instr // those that a pass through this node counts as executed
	last     *verify.Instr   // the one that exit stands for
	follows  *verify.Instr   // the one that threads asleep here wait in
	serial   int             // among all nodes of the kernel
	refusals []refusal
}

// function is a decoded kernel or device function.
type function struct {
	source              *verify.Function
	nodes               []*node
	widths              []uint8 // of each slot: 0 for a predicate, 4 or 8
	fixed               []fixed
	prelude             []op // computes the hoisted registers
	presets, invariants []preset
	params, results     []reg
	undefined           []reg    // the slots that may be read before they are written
	everySlot           flow.Set // for a write that must keep what other threads hold
	locals              []local
	localSize           uint64
	stackCost           uint64 // what a call takes of a thread's stack
	serial              int
}

// fixed is a register outside the slots: a constant, a preset, or the result of a hoisted op.
type fixed struct {
	value   uint64
	varies  bool // from block to block, or from call to call
	hoisted bool
	width   uint8 // if it is hoisted
}

// preset is a register that is set on entry to a function, to one value for all threads.
type preset struct {
	reg   reg
	value func(b *block) uint64
}

// local is a variable in a function's frame.
type local struct {
	name         string
	offset, size uint64
}
