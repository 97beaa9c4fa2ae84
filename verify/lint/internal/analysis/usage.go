package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Usage says what a function does with each of the first 64 bytes of a .param.
type Usage struct {
	Stored uint64
	Loaded uint64
	Needed uint64 // loaded and computed with, and so not padding that is only copied
}

// maxPair is the size up to which a field that is only copied counts as needed. A
// larger struct is often copied whole, with fields that are not in use.
const maxPair = 16

// Usages returns the usage of each .param of a device function, and of each
// .param that is passed to one, by its index in the program. It is good until the next call.
func (f *Func) Usages() map[int32]Usage {
	if f.usages == nil || len(f.usages) > 1<<8 {
		f.usages = map[int32]Usage{}
	}
	clear(f.usages)
	f.computed = zeroed(f.computed, len(f.SSA.Values))
	for _, i := range f.Instrs {
		op := f.Ops[i]
		if op.Kind == Move && len(f.Code[i].Operands) > 1 && f.Code[i].Operands[1].Kind == verify.Var {
			if source := &f.Code[i].Operands[1]; f.Program.Variables[source.Index].Space == isa.Param {
				f.usages[source.Index] = Usage{Stored: allBits, Loaded: allBits}
			}
		}
		if op.Kind != Move && op.Kind != Store && op.Kind != Select && op.Kind != Or && !op.Is(picksBits|Shuffles) {
			for _, ref := range f.SSA.Reads(i) {
				f.computed[ref.Value] = true
			}
		}
	}
	for i := range f.Accesses {
		a := &f.Accesses[i]
		if a.Address.Origins != Frame || a.Address.Root == None || !a.Address.Exact() || a.Address.Offset >= 64 {
			continue
		}
		v := f.Variable(a.Address)
		usage, bytes := f.usages[a.Address.Root], lowBits(uint8(a.Size))<<a.Address.Offset
		if a.Writes {
			usage.Stored |= bytes
		} else {
			usage.Loaded |= bytes
		}
		if writes, size := f.SSA.Writes(a.Instr), f.Ops[a.Instr].bits/8; len(writes)*int(size) == int(a.Size) {
			for nth, ref := range writes {
				needed := uint64(0)
				if f.computed[ref.Value] || size == 8 && len(v.Syntax.Dims) == 0 {
					needed = lowBits(size)
				} else if size >= 4 && v.Size <= maxPair && !f.fromLLVM() {
					needed = 1 // a field may end in padding, but does not start with it
				}
				usage.Needed |= needed << (a.Address.Offset + uint64(nth)*uint64(size))
			}
		}
		f.usages[a.Address.Root] = usage
	}
	return f.usages
}

// BaseParameter returns the number of the parameter whose value an access adds its offset to, or None.
func (f *Func) BaseParameter(a *Access) int {
	if a.Address.Origins != Plain {
		return None
	}
	sum, ok := f.Sum(a)
	found := None
	for _, t := range sum.terms[:sum.count] {
		switch {
		case t.factor != 1:
		case found != None || !ok || t.name.kind != verify.Element || t.name.offset != 0:
			return None // either may be the base
		default:
			found = slices.Index(f.Params, f.Program.Variables[t.name.index])
		}
	}
	return found
}

// Passed returns the operand that holds the value of a scalar argument, and its
// instruction: the call itself, or a store just before it. The operand is nil if there is none.
func (f *Func) Passed(call int32, arg *verify.Operand) (int32, *verify.Operand) {
	const maxDistance = 32
	if arg.Kind == verify.Reg {
		return call, arg
	}
	if arg.Kind != verify.Var || len(f.Program.Variables[arg.Index].Syntax.Dims) > 0 {
		return None, nil
	}
	for i := call - 1; i >= max(call-maxDistance, f.Graph.Blocks[f.Graph.BlockOf[call]].Start); i-- {
		if operands := f.Code[i].Operands; f.Ops[i].Kind == Store && operands[0].Kind == verify.Var && operands[0].Index == arg.Index {
			return i, &operands[1]
		}
	}
	return None, nil
}
