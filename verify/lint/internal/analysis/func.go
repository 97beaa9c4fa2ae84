// Package analysis works out what the lints share: where addresses come from,
// which threads take which way, and what is read before it is written.
//
// A false alarm costs more than a miss, so each analysis claims only what it can
// show, and claims nothing once it has used up a budget that is linear in the
// size of the function.
package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// None stands for no block, instruction, value or variable.
const None = flow.None

// Func holds the analyses of one function. Build uses its memory again for the next.
type Func struct {
	*verify.Function
	Program    *verify.Program
	Graph      flow.Graph
	Dominators flow.Tree
	SSA        flow.SSA

	// MayWait tells whether a callee may wait for other threads. The user sets it.
	MayWait func(*verify.Function) bool

	// OutcomeOf tells what is known of a callee. The user may set it.
	OutcomeOf func(*verify.Function) Outcome

	Ops    []*Op  // beside Code
	Traits Traits // those of all the instructions together

	// Instrs lists the reachable instructions, each after all that lead to it but
	// for loops, and Calls and Barriers those among them.
	Instrs, Calls, Barriers []int32

	// Accesses lists the addresses that reachable code uses, each after all that
	// lead to it but for loops.
	Accesses []Access

	ops         map[*isa.Mnemonic]*Op
	recentOps   [256]knownOp // spares most instructions a look-up in ops
	hidden      []flow.Hidden
	facts       []Fact   // for each value
	firstAccess []int32  // for each instruction
	reloads     []reload // for each instruction, if any is one
	tested      []int32  // the roots of pointers whose low bits are looked at
	slots       slots
	shape       shape
	supposed    *verify.Variable

	// What is worked out only on demand.
	ready       stage
	loops       flow.Loops
	control     control
	spreads     spreads
	splits      splits
	crowds      []Crowd
	reaches     []reach // for each block
	unwritten   unwritten
	trial       trial
	firstWrites []int32 // for each register
	counted     struct {
		loop int32
		is   bool
	}
	recentSums [7]knownSum
	formulaFor Formula
	usages     map[int32]Usage
	computed   []bool // for each value
}

type stage uint16

const (
	loopsReady stage = 1 << iota
	controlReady
	spreadsReady
	splitsReady
	crowdsReady
	writesReady
	countedReady
	reachReady
	votedReady
	sumsReady
	calleesReady
)

// first reports whether s has yet to be worked out, and notes that it will be.
func (f *Func) first(s stage) bool {
	was := f.ready
	f.ready |= s
	return was&s == 0
}

// Build analyses fn. It reports false for a function too tangled to analyse in
// linear time.
func (f *Func) Build(p *verify.Program, fn *verify.Function) bool {
	f.Program, f.Function, f.ready, f.tested, f.reloads = p, fn, 0, f.tested[:0], f.reloads[:0]
	f.classify()
	f.shape, f.supposed = shapeOf(fn), nil
	f.Graph.Build(p, fn)
	f.Dominators.Build(&f.Graph)
	f.Instrs = f.listInstrs(f.Instrs, f.Dominators.Order)
	if !f.SSA.Build(&f.Graph, &f.Dominators, f.carries()) || !f.findFacts() {
		return false
	}
	f.findAccesses()
	f.findSlots()
	if local, other := f.findReloads(), f.findParked(); local || other {
		if !f.findFacts() {
			return false
		}
		f.findAccesses()
	}
	return true
}

func (f *Func) classify() {
	const maxRemembered = 1 << 14
	if f.ops == nil || len(f.ops) > maxRemembered {
		f.ops = map[*isa.Mnemonic]*Op{}
	}
	f.Ops, f.Traits = reuse.Resized(f.Ops, len(f.Code)), 0
	for i := range f.Code {
		m := f.Code[i].Mnemonic
		recent := &f.recentOps[m.Serial%uint32(len(f.recentOps))]
		if recent.mnemonic != m {
			if f.ops[m] == nil {
				f.ops[m] = newOp(m)
			}
			*recent = knownOp{m, f.ops[m]}
		}
		f.Ops[i] = recent.op
		f.Traits |= recent.op.Traits
	}
}

type knownOp struct {
	mnemonic *isa.Mnemonic
	op       *Op
}

// Carry returns the number that stands for the carry flag among the registers.
func (f *Func) Carry() int32 { return int32(len(f.Registers)) }

func (f *Func) carries() []flow.Hidden {
	if f.Traits&ReadsCarry == 0 {
		return nil
	}
	f.hidden = reuse.Filled(f.hidden, len(f.Code)+1, flow.Hidden{Read: None, Written: None})
	for i, op := range f.Ops {
		if op.Is(ReadsCarry) {
			f.hidden[i].Read = f.Carry()
		}
		if op.Is(WritesCarry | Calls) {
			f.hidden[i].Written = f.Carry()
		}
	}
	return f.hidden
}

// Loops returns the nest of loops.
func (f *Func) Loops() *flow.Loops {
	if f.first(loopsReady) {
		f.loops.Build(&f.Graph, &f.Dominators)
	}
	return &f.loops
}

func (f *Func) listInstrs(list, blocks []int32) []int32 {
	list = slices.Grow(list[:0], len(f.Code))
	for _, block := range blocks {
		for i, end := f.Graph.Blocks[block].Start, f.Graph.Blocks[block].End; i < end; i++ {
			list = append(list, i)
		}
	}
	return list
}

// Guard returns the value of the guard of an instruction, or None.
func (f *Func) Guard(instr int32) int32 {
	if f.Code[instr].Guard == verify.NoGuard {
		return None
	}
	return f.SSA.Reads(instr)[0].Value
}

// Value returns the value that an instruction reads in an operand, or None if that is no register.
func (f *Func) Value(instr int32, o *verify.Operand) int32 {
	if o.Kind != verify.Reg {
		return None
	}
	return f.SSA.Read(instr, o.Index)
}

// condition returns the value that decides the way out of a block, or None.
func (f *Func) condition(block int32) int32 {
	b := &f.Graph.Blocks[block]
	if len(b.Succs) < 2 {
		return None
	}
	return f.SSA.Reads(b.End - 1)[0].Value
}
