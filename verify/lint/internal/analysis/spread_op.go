package analysis

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func (f *Func) operandSpread(instr int32, o *verify.Operand) (s spread) {
	if f.isSupposed(instr, o) {
		return f.shape.spread(isa.TidX)
	}
	switch o.Kind {
	case verify.Reg:
		if o.Is(verify.Read) {
			return f.readSpread(instr, f.Value(instr, o))
		}
	case verify.Special:
		return f.shape.spread(isa.Special(o.Index))
	case verify.BranchTable, verify.CallTable:
		return s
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
	if all.scope() != Alike && f.ignoresInputs(instr) {
		return spread{}
	}
	switch op.Kind {
	case Atomic, Elect:
		return spread{lanes: allBits, warps: op.Kind == Atomic}
	case Call:
		return f.calleeOutcome(instr).spread.or(spread{murky: true})
	case Alloca:
		return spread{murky: true}
	case Barrier:
		return spread{}
	case Vote:
		return spread{warps: all.warps, murky: true}
	case Shuffle:
		if m := f.Code[instr].Mnemonic; m.Has(".bfly") || m.Has(".idx") && args[1].lanes == 0 {
			return spread{warps: all.warps && m.Has(".idx"), murky: true, pooled: m.Has(".bfly")}
		}
		return spread{lanes: args[0].scrambled().lanes, warps: args[0].warps, murky: true}
	case Load:
		if store, data := f.reload(instr, stepped); data != nil {
			return f.operandSpread(store, data).or(spread{murky: f.reloads[instr].gets == stepped})
		}
		call, outcome := f.returned(instr)
		if store, data := f.followed(call, outcome); data != nil {
			all = f.operandSpread(store, data)
		}
		all = all.or(outcome.spread)
		address := f.Fact(instr, &operands[1]).Origins
		all.murky = all.murky || (op.Space == isa.Generic || OriginOf(op.Space)&Frame != 0) && address != Param && address != Host
	case Move, Convert, ToGeneric, FromGeneric:
		if operands[0].Kind == verify.Reg {
			return all.within(op.resultBits)
		}
		if f.isLoadedData(instr, &operands[1]) {
			return all
		}
		return all.hidden()
	case Select:
		if areSame(&operands[1], &operands[2]) {
			return args[0]
		}
		return args[0].or(args[1]).or(args[2].scrambled())
	case Other:
		if f.Code[instr].Text == "prmt.b32" && operands[3].Kind == verify.Immediate && f.isLoadedData(instr, &operands[1]) && f.ignoredRegister(instr) != operands[1].Index {
			return args[0]
		}
		if op.Is(picksBits|acts) && !op.float && !operands[0].Type.IsFloat() || op.Is(ReadsCarry) || f.countsLanes(instr) {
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

// isLoadedData reports whether an operand comes straight from a buffer, so that any part of it differs as the whole does.
func (f *Func) isLoadedData(instr int32, o *verify.Operand) bool {
	load := f.Maker(instr, o)
	return load != None && f.Ops[load].Kind == Load && f.Ops[load].Space == isa.Global && f.Ops[load].bits >= f.Ops[instr].bits
}

// countsLanes reports whether an instruction gives the size of a group, which is alike if that is the whole warp.
func (f *Func) countsLanes(instr int32) bool {
	in := &f.Code[instr]
	return f.Traits&votes != 0 && in.Opcode == "popc" && f.isVoted(f.Value(instr, &in.Operands[1]))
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
		if f.isSpecial(instr, &operands[1], isa.TidX) && f.isSpecial(instr, &operands[2], isa.NtidX) {
			return args[2]
		}
		// A group of lanes that is the whole warp in one lane is so in all.
		if fixed && number >= WarpSize-1 && f.Traits&votes != 0 && (f.isVoted(f.Value(instr, &operands[1])) || f.isVoted(f.Value(instr, &operands[2]))) {
			return both.hidden()
		}
		// Every lane of a warp is on one side of a bound that is a multiple of their range.
		if op.orders() && !op.float && !a.skewed && b.lanes == 0 {
			if !fixed {
				fact = f.inWholeWarps(instr, other, fact)
			}
			bound := fact.Offset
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

// inWholeWarps improves the fact of a bound that is counted from the width of the block.
func (f *Func) inWholeWarps(instr int32, o *verify.Operand, fact Fact) Fact {
	b := sumBuilder{Func: f, budget: 6}
	b.addOperand(instr, o, 1, None)
	if b.budget >= 0 && b.count == 1 && b.terms[0].name == (termName{kind: verify.Special, index: int32(isa.NtidX)}) {
		fact.Offset, fact.detail = uint64(b.Constant), fact.withKnown(uint8(bits.TrailingZeros(WarpSize)))
	}
	return fact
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

// isSpecial reports whether an operand is a copy of a special register.
func (f *Func) isSpecial(instr int32, o *verify.Operand, register isa.Special) bool {
	if value := f.Value(instr, o); value != None && f.SSA.Values[value].Instr != None && f.Ops[f.SSA.Values[value].Instr].Kind == Move {
		o = &f.Code[f.SSA.Values[value].Instr].Operands[1]
	}
	return o.Kind == verify.Special && isa.Special(o.Index) == register
}
