package flow

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
)

// SSA tells, for each read of a register, which write it sees.
type SSA struct {
	// Values are in the Order of the dominators, so each comes after those that
	// it is made from, but for what a phi takes from the end of a loop.
	Values []Value

	graph *Graph
	refs  []Ref
	spans []span // for each instruction, and for the return at Exit
	args  []int32

	readsUndefined bool
	needed         []bool // for each value

	// What only Solve needs.
	definitions, cyclic []int32
	firstUse            []int32
	uses                []use
	dirty               []uint64

	// What only Build needs.
	registers []register
	phis      []phi
	links     []link
	blocks    []blockState
	undo      []Ref
	work      []int32
}

// The first two of Values.
const (
	Undefined = 0 // what a register holds before it is written
	Incoming  = 1 // what a .reg parameter holds
)

// Value is one write of a register, or a phi where several meet.
type Value struct {
	Register int32
	Block    int32
	Instr    int32 // None for a phi
	Prior    int32 // for a guarded write, what the register keeps if the guard fails; otherwise None
	args     int32
}

// Ref is a register that an instruction reads or writes, and its value there.
type Ref struct{ Register, Value int32 }

type span struct{ reads, writes, end int32 }

// Hidden is state other than registers, such as the carry flag, that an
// instruction reads and writes. Each is a number from len(Registers) on, or None.
type Hidden struct{ Read, Written int32 }

// Reads returns what an instruction reads, its guard first. At the end of the
// code, the function's results are read.
func (s *SSA) Reads(instr int32) []Ref { return s.refs[s.spans[instr].reads:s.spans[instr].writes] }

// Writes returns what an instruction writes.
func (s *SSA) Writes(instr int32) []Ref { return s.refs[s.spans[instr].writes:s.spans[instr].end] }

// Read returns the value that an instruction reads from a register.
func (s *SSA) Read(instr, register int32) int32 {
	for _, ref := range s.Reads(instr) {
		if ref.Register == register {
			return ref.Value
		}
	}
	return Undefined
}

// IsPhi reports whether value is a phi.
func (s *SSA) IsPhi(value int32) bool { return value > Incoming && s.Values[value].Instr == None }

// Args returns the value of a phi for each of the Preds of its block. It is None
// for one that cannot be reached.
func (s *SSA) Args(phi int32) []int32 {
	v := &s.Values[phi]
	return s.args[v.args:][:len(s.graph.Blocks[v.Block].Preds)]
}

// MayReadUndefined reports whether an instruction may see the Undefined value, be it through phis.
func (s *SSA) MayReadUndefined() bool {
	if s.readsUndefined || !slices.Contains(s.args, Undefined) {
		return s.readsUndefined
	}
	// Most phis that take it are for registers that are no longer live there.
	s.needed = reuse.Zeroed(s.needed, len(s.Values))
	s.needed[Incoming] = true
	for _, ref := range s.refs { // with the writes, so that the search below meets only phis
		s.needed[ref.Value] = true
	}
	s.work = s.work[:0]
	for v := int32(len(s.Values) - 1); v > Incoming; v-- {
		if prior := s.Values[v].Prior; prior != None {
			s.needed[prior] = true
		} else if s.Values[v].Instr == None && s.needed[v] {
			s.work = append(s.work, v)
		}
	}
	for i := 0; i < len(s.work); i++ {
		for _, arg := range s.Args(s.work[i]) {
			if arg == Undefined {
				return true
			}
			if arg != None && !s.needed[arg] {
				s.needed[arg], s.work = true, append(s.work, arg)
			}
		}
	}
	return false
}

// Build makes s the form of g, whose dominators are given. hidden is nil, or has
// an element for each instruction and for the end of the code.
//
// In contrived graphs the form is quadratic in size. Build then gives up in
// linear time, and reports false.
func (s *SSA) Build(g *Graph, dominators *Tree, hidden []Hidden) bool {
	s.graph, s.readsUndefined = g, false
	s.gather(dominators, hidden)
	if !s.placePhis(dominators) {
		return false
	}
	s.rename(dominators)
	s.listDefinitions()
	return true
}

// rename walks down the dominators, with the current value of each register.
func (s *SSA) rename(dominators *Tree) {
	g := s.graph
	none := Value{Register: None, Instr: None, Prior: None}
	s.Values, s.undo = append(slices.Grow(s.Values[:0], len(g.Function.Code)+len(s.phis)), none, none), s.undo[:0]
	for _, block := range dominators.Order {
		state := &s.blocks[block]
		if parent := dominators.Parent[block]; parent != None {
			s.restore(s.blocks[parent].undoMark)
		}
		for p := state.phis; p != None; p = s.phis[p].next {
			phi := s.define(s.phis[p].register, block, None, None)
			s.Values[phi].args = s.phis[p].args
		}
		for i := g.Blocks[block].Start; i < g.end(block); i++ {
			s.renameInstr(block, i)
		}
		state.undoMark = int32(len(s.undo))
		for _, next := range g.Blocks[block].Succs {
			if p := s.blocks[next].phis; p != None {
				edge, _ := slices.BinarySearch(g.Blocks[next].Preds, block)
				for ; p != None; p = s.phis[p].next {
					s.args[int(s.phis[p].args)+edge] = s.registers[s.phis[p].register].current
				}
			}
		}
	}
}

// end returns the End of a block, counting the return at Exit as an instruction.
func (g *Graph) end(block int32) int32 {
	if block == g.Exit() {
		return g.Blocks[block].End + 1
	}
	return g.Blocks[block].End
}

func (s *SSA) renameInstr(block, instr int32) {
	reads, writes := s.Reads(instr), s.Writes(instr)
	for i := range reads {
		if reads[i].Value = s.registers[reads[i].Register].current; reads[i].Value == Undefined {
			s.readsUndefined = true
		}
	}
	for i := range writes {
		register, prior := writes[i].Register, int32(None)
		if s.graph.Function.Code[instr].Guard != verify.NoGuard {
			prior = s.registers[register].current
			s.readsUndefined = s.readsUndefined || prior == Undefined
		}
		writes[i].Value = s.define(register, block, instr, prior)
	}
}

func (s *SSA) define(register, block, instr, prior int32) int32 {
	r := &s.registers[register]
	if r.writes > 1 || r.exposed {
		s.undo = append(s.undo, Ref{register, r.current})
	}
	r.current = int32(len(s.Values))
	s.Values = append(s.Values, Value{})
	v := &s.Values[r.current]
	v.Register, v.Block, v.Instr, v.Prior = register, block, instr, prior
	return r.current
}

func (s *SSA) restore(mark int32) {
	for _, ref := range slices.Backward(s.undo[mark:]) {
		s.registers[ref.Register].current = ref.Value
	}
	s.undo = s.undo[:mark]
}
