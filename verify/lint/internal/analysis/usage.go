package analysis

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Usage says what a function does with each of the first 64 bytes of a .param.
type Usage struct {
	Stored uint64
	Loaded uint64
	Needed uint64 // loaded and computed with, and so not padding that is only copied
	copied uint64 // the first byte of each word that is only copied
}

// LacksField reports whether the stored bytes of a .param leave out more than padding can explain.
func (f *Func) LacksField(v *verify.Variable, stored uint64) bool {
	unit := max(v.Align, 4)
	if len(v.Syntax.Dims) == 0 {
		unit = 4
	} else if f.fromLLVM() || v.Size > maxPair {
		return false
	}
	for start := int64(0); start+unit <= min(v.Size, 64); start += unit {
		if stored>>start&lowBits(uint8(unit)) == 0 {
			return true
		}
	}
	return false
}

// maxPair is the size up to which a field that is only copied counts as needed. A
// larger struct is often copied whole, with fields that are not in use, so there
// it counts only if most of the struct is left alone.
const maxPair = 16

// Usages returns the usage of each .param of a device function, and of each
// .param that is passed to one, by its index in the program. It is good until the next call.
func (f *Func) Usages() map[int32]Usage {
	if f.usages == nil || len(f.usages) > 1<<8 {
		f.usages = map[int32]Usage{}
	}
	clear(f.usages)
	f.computed = reuse.Zeroed(f.computed, len(f.SSA.Values))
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
				at := a.Address.Offset + uint64(nth)*uint64(size)
				if f.computed[ref.Value] || len(v.Syntax.Dims) == 0 && (size == 8 || !f.fromLLVM()) {
					usage.Needed |= lowBits(size) << at
				} else if size >= 4 && !f.fromLLVM() {
					usage.copied |= 1 << at // a field may end in padding, but does not start with it
				}
			}
		}
		f.usages[a.Address.Root] = usage
	}
	for index, usage := range f.usages {
		if size := f.Program.Variables[index].Size; usage.copied != 0 && (size <= maxPair || 2*int64(bits.OnesCount64(usage.Loaded)) < min(size, 64)) {
			usage.Needed |= usage.copied
			f.usages[index] = usage
		}
	}
	return f.usages
}
