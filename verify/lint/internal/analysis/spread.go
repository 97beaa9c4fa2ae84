package analysis

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// spread says how a value differs among threads. It errs towards being the
// same: %tid.x / 32 is alike in a warp, as it is in any block of whole warps.
type spread struct {
	lanes  uint64 // the bits that differ within a warp
	warps  bool   // it differs between warps
	skewed bool   // lane 0 does not start a multiple of the range of lanes
	murky  bool   // it may differ in ways that are not known
}

const allBits = math.MaxUint64

func (a spread) or(b spread) spread {
	return spread{a.lanes | b.lanes, a.warps || b.warps, a.skewed || b.skewed, a.murky || b.murky}
}

// scrambled is for a function of a of which nothing more is known.
func (a spread) scrambled() spread {
	if a.lanes != 0 {
		a.lanes = allBits
	}
	return a
}

// hidden is for a function of a that may well be the same in all lanes.
func (a spread) hidden() spread { return spread{murky: a.murky || a.lanes != 0 || a.warps} }

type spreads struct {
	of       []spread // for each value
	wanted   []bool   // for each value; the others are not worked out
	all      bool
	joining  []int32 // for each block, the first branch whose ways meet there
	nextJoin []int32
	work     []int32
}

// maxBranches is how many of the branches that meet at a block a phi looks at.
const maxBranches = 4

func (f *Func) spreadOf(value int32) spread {
	s := &f.spreads
	if f.prepareSpreads(); !s.all && !s.wanted[value] {
		s.all = true
		f.solveSpreads()
	}
	return s.of[value]
}

func (f *Func) prepareSpreads() {
	s := &f.spreads
	if !f.first(spreadsReady) {
		return
	}
	s.of, s.wanted, s.all = zeroed(s.of, len(f.SSA.Values)), zeroed(s.wanted, len(f.SSA.Values)), false
	s.of[flow.Incoming].murky, s.wanted[flow.Incoming], s.wanted[flow.Undefined] = true, true, true
	s.joining, s.nextJoin = filled(s.joining, len(f.Graph.Blocks), None), resized(s.nextJoin, len(f.Graph.Blocks))
	for _, block := range f.Dominators.Order {
		if join := f.Join(block); join != None && f.parts(block) {
			s.nextJoin[block], s.joining[join] = s.joining[join], block
		}
	}
}

// wantSpread marks a value, and all that its spread depends on, for solveSpreads.
// The conditions that matter come from a small part of most functions.
func (f *Func) wantSpread(value int32) {
	f.prepareSpreads()
	s := &f.spreads
	work := s.work[:0]
	want := func(value int32) {
		if value != None && !s.wanted[value] {
			s.wanted[value], work = true, append(work, value)
		}
	}
	want(value)
	for i := 0; i < len(work); i++ {
		v := &f.SSA.Values[work[i]]
		if loop := f.loops.Header[v.Block]; loop != None {
			for _, block := range f.ends(loop) {
				want(f.condition(block))
			}
		}
		if v.Instr == None {
			for _, arg := range f.SSA.Args(work[i]) {
				want(arg)
			}
			for n, branch := 0, s.joining[v.Block]; n < maxBranches && branch != None; n, branch = n+1, s.nextJoin[branch] {
				want(f.condition(branch))
			}
			continue
		}
		want(v.Prior)
		want(f.SSA.Writes(v.Instr)[0].Value)
		if store, data := f.reload(v.Instr); data != nil {
			want(f.Value(store, data))
		}
		for _, ref := range f.SSA.Reads(v.Instr) {
			want(ref.Value)
		}
	}
	s.work = work
}

func (f *Func) solveSpreads() {
	s := &f.spreads
	if !f.SSA.Solve(func(value int32) bool { return (s.all || s.wanted[value]) && f.updateSpread(value) }) {
		s.of, s.all = filled(s.of, len(s.of), spread{murky: true}), true
	}
}

// ends returns the blocks of a loop where its test usually stands.
func (f *Func) ends(loop int32) [2]int32 {
	blocks := f.loops.Blocks(loop)
	return [2]int32{loop, blocks[len(blocks)-1]}
}

// parts reports whether more than one way out of a block has threads that stay.
func (f *Func) parts(block int32) bool {
	count := 0
	for _, next := range f.controlOf().graph.Blocks[block].Succs {
		if !f.leaves(block, next) {
			count++
		}
	}
	return count > 1
}

func (f *Func) updateSpread(value int32) (changed bool) {
	of, instr := f.spreads.of, f.SSA.Values[value].Instr
	set := func(value int32, s spread) {
		s = s.or(of[value])
		changed, of[value] = changed || s != of[value], s
	}
	if instr == None {
		set(value, f.phiSpread(value))
		return changed
	}
	result := f.resultSpread(instr)
	for _, ref := range f.SSA.Writes(instr) {
		s := result
		if prior := f.SSA.Values[ref.Value].Prior; prior > flow.Undefined {
			if s = s.or(of[prior]); !f.facts[ref.Value].Exact() {
				s = s.or(of[f.Guard(instr)].scrambled())
			}
		}
		set(ref.Value, s)
	}
	return changed
}

func (f *Func) phiSpread(phi int32) (s spread) {
	block, args := f.SSA.Values[phi].Block, f.SSA.Args(phi)
	for _, arg := range args {
		if arg != None {
			s = s.or(f.spreads.of[arg])
		}
	}
	if f.loops.Header[block] == block {
		return s
	}
	s.murky = true
	branch := f.spreads.joining[block]
	for n := 0; n < maxBranches && branch != None; n, branch = n+1, f.spreads.nextJoin[branch] {
		if by := f.spreads.of[f.condition(branch)]; (by.lanes != 0 || by.warps) && f.chooses(branch, phi) {
			s = s.or(by.scrambled())
		}
	}
	return s
}

// chooses reports whether the way out of a branch matters to a phi. Compilers
// often compute one value on both ways, so it takes a constant to show that.
func (f *Func) chooses(branch, phi int32) bool {
	var all Fact
	anyConstant := false
	for i, arg := range f.SSA.Args(phi) {
		if arg > flow.Undefined && f.Dominators.Dominates(branch, f.Graph.Blocks[f.SSA.Values[phi].Block].Preds[i]) {
			_, ok := f.facts[arg].Constant()
			all, anyConstant = meet(all, f.facts[arg]), anyConstant || ok
		}
	}
	return anyConstant && !all.Exact()
}

// readSpread returns the spread of a value where an instruction reads it.
func (f *Func) readSpread(instr, value int32) spread {
	s, v := f.spreads.of[value], &f.SSA.Values[value]
	// Lanes that leave a loop at different times take different counts with them.
	if loop := f.loops.Header[v.Block]; loop != None && s.lanes == 0 && !f.loops.Contains(loop, f.Graph.BlockOf[instr]) {
		for _, block := range f.ends(loop) {
			if join := f.Join(block); join != None && !f.loops.Contains(loop, join) && f.parts(block) {
				if by := f.spreads.of[f.condition(block)]; f.counts(value, loop) {
					s = s.or(by.scrambled())
				} else {
					s = s.or(by.hidden())
				}
			}
		}
	}
	return s
}

// counts reports whether a value is a counter of a loop, before or after its step.
func (f *Func) counts(value, loop int32) bool {
	v := &f.SSA.Values[value]
	if v.Instr == None && v.Block == loop {
		for _, arg := range f.SSA.Args(value) {
			if arg > value && f.SSA.Values[arg].Instr != None && f.counts(arg, loop) {
				return true
			}
		}
	}
	if v.Instr == None || f.Ops[v.Instr].Kind != Add {
		return false
	}
	operands := f.Code[v.Instr].Operands
	before := f.Value(v.Instr, &operands[1])
	return operands[2].Kind == verify.Immediate && f.SSA.IsPhi(before) && f.SSA.Values[before].Block == loop
}

func (f *Func) operandSpread(instr int32, o *verify.Operand) (s spread) {
	switch o.Kind {
	case verify.Reg:
		if o.Is(verify.Read) {
			return f.readSpread(instr, f.Value(instr, o))
		}
	case verify.Special:
		return f.shape.spread(isa.Special(o.Index))
	}
	for i := range o.Elems {
		s = s.or(f.operandSpread(instr, &o.Elems[i]).scrambled())
	}
	return s
}

func (s *shape) spread(register isa.Special) spread {
	warps := s.threads > WarpSize
	switch register {
	case isa.TidX, isa.TidY, isa.TidZ:
		if !s.required {
			if register == isa.TidX && s.threads > 1 {
				return spread{lanes: WarpSize - 1, warps: warps}
			}
			return spread{warps: warps, murky: true}
		}
		inWarp, _ := s.special(register, uint64(min(WarpSize, s.threads)-1))
		if register == isa.TidX {
			inWarp = min(s.size[0], WarpSize) - 1
		} else if register == isa.TidY && s.size[0]*s.size[1] < WarpSize {
			inWarp = s.size[1] - 1
		}
		return spread{lanes: lowBits(uint8(bits.Len64(inWarp))), warps: warps && s.size[register-isa.TidX] > inWarp+1}
	case isa.LaneID:
		return spread{lanes: WarpSize - 1}
	case isa.WarpID:
		return spread{warps: warps}
	case isa.LanemaskEq, isa.LanemaskLe, isa.LanemaskLt, isa.LanemaskGe, isa.LanemaskGt:
		return spread{lanes: allBits}
	}
	return spread{}
}

func (f *Func) resultSpread(instr int32) (all spread) {
	op, operands := f.Ops[instr], f.Code[instr].Operands
	var args [3]spread
	for i := 1; i < len(operands); i++ {
		s := f.operandSpread(instr, &operands[i])
		if all = all.or(s); i <= len(args) {
			args[i-1] = s
		}
	}
	switch op.Kind {
	case Atomic, Elect:
		return spread{lanes: allBits, warps: op.Kind == Atomic}
	case Call, Alloca:
		return spread{murky: true}
	case Barrier:
		return spread{}
	case Vote:
		return spread{warps: all.warps, murky: true}
	case Shuffle:
		if m := f.Code[instr].Mnemonic; m.Has(".bfly") || m.Has(".idx") && args[1].lanes == 0 {
			return spread{warps: all.warps && m.Has(".idx"), murky: true}
		}
		return spread{lanes: args[0].scrambled().lanes, warps: args[0].warps, murky: true}
	case Load:
		if store, data := f.reload(instr); data != nil {
			return f.operandSpread(store, data)
		}
		address := f.Fact(instr, &operands[1]).Origins
		all.murky = all.murky || (op.Space == isa.Generic || OriginOf(op.Space)&Frame != 0) && address != Param && address != Host
	case Move, Convert, ToGeneric, FromGeneric:
		if operands[0].Kind == verify.Reg {
			return all.within(op.resultBits)
		}
		return all.hidden()
	case Select:
		return args[0].or(args[1]).or(args[2].scrambled())
	case Other:
		if op.Is(picksBits|acts) && !op.float || op.Is(ReadsCarry) {
			return all.hidden()
		}
	default:
		if op.Kind.computable() && len(operands) > 2 && all.lanes != 0 {
			return f.arithmeticSpread(instr, args).within(op.resultBits)
		}
		return all
	}
	return all.scrambled()
}

func (a spread) within(width uint8) spread {
	if a.lanes != allBits {
		a.lanes &= lowBits(width)
	}
	return a
}

// arithmeticSpread is for an op with operands that differ within a warp.
func (f *Func) arithmeticSpread(instr int32, args [3]spread) spread {
	op, operands := f.Ops[instr], f.Code[instr].Operands
	a, b, other := args[0], args[1], &operands[2]
	swapped := a.lanes == 0 && b.lanes != 0
	if swapped {
		a, b, other = b, a, &operands[1]
	}
	both, fact := a.or(b), f.Fact(instr, other).number()
	number, fixed := fact.Constant()
	number &= lowBits(op.bits)
	span := uint8(bits.Len64(a.lanes))
	switch op.Kind {
	case Add, Sub, Xor:
		if op.Kind != Add && a.lanes&b.lanes != 0 && both.lanes != allBits { // as in %tid.x - %laneid
			return both.hidden()
		}
		both.skewed = both.skewed || op.Kind != Xor && fixed && fact.zeros() < span
	case And:
		if fixed {
			both.lanes &= number
		}
	case Or:
		if fixed {
			both.lanes &^= number
		}
	case Mul, Mad, MulHigh:
		if fixed && a.lanes != 0 && a.lanes != allBits {
			low, high := bits.TrailingZeros64(a.lanes)+int(fact.zeros()), int(span)+bits.Len64(number)-1
			if op.Kind == MulHigh {
				low, high = low-int(op.bits), high-int(op.bits)
			}
			both.lanes = lowBits(uint8(max(high, 0))) &^ lowBits(uint8(max(low, 0)))
		} else if op.Kind == MulHigh {
			return both.hidden()
		}
		if args[2].lanes != 0 && fixed && int64(fact.Offset) < 0 && a.lanes != 0 {
			return both.hidden()
		}
		return both.or(args[2])
	case Shl, Shr, Extract, Div, Rem:
		return shifted(op.Kind, both, number, fixed && !swapped, swapped)
	case Compare:
		// Every lane of a warp is on one side of a bound that is a multiple of their range.
		if bound := fact.Offset; op.orders() && !op.float && !a.skewed && b.lanes == 0 {
			if (op.outcomes&equal == 0) == (op.outcomes&greater != 0) != swapped {
				bound++
			}
			if fact.Known() >= span && bound&lowBits(span) == 0 && span < 64 {
				both.lanes, both.murky = 0, true
			}
		}
		both = both.or(args[2])
		both.lanes, both.skewed = min(both.lanes, 1), false
	}
	return both
}

func shifted(kind Kind, a spread, by uint64, fixed, swapped bool) spread {
	switch {
	case swapped || a.lanes == allBits:
		return a.scrambled()
	case !fixed:
		if kind == Shl || kind == Rem {
			return a
		}
		return a.hidden()
	case kind == Shl:
		a.lanes <<= by
	case kind == Div:
		a.lanes >>= max(bits.Len64(by)-1, 0)
	case kind == Rem:
		a.lanes &= lowBits(uint8(bits.Len64(by - 1)))
	default:
		a.lanes >>= by
	}
	return a
}
