package analysis

import (
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// pickSamples lists the numbers that inputs are drawn from: small ones, and
// those around the constants that the function compares with.
func (f *Func) pickSamples() {
	t := &f.trial
	t.samples, t.signed = t.samples[:0], t.signed[:0]
	// A template that is made for a size of block, as those of CUB are, leaves no trace of it.
	if t.threads = uint64(f.shape.threads); t.threads == maxThreads && !f.shape.required && f.fromLLVM() {
		t.threads = CrowdSize
	}
	for i, role := range t.roles {
		if role&steers != 0 && f.Ops[i].Kind == Compare {
			operands := f.Code[i].Operands[1:3]
			for j := range operands {
				n, ok := f.Fact(int32(i), &operands[j]).Constant()
				if ok && n != 0 {
					t.samples = append(t.samples, n, n-1, n+1)
				}
				if other := f.Value(int32(i), &operands[1-j]); ok && int64(n) <= 0 && other != None && len(t.signed) < maxSigned {
					if load := f.SSA.Values[other].Instr; load != None && f.isParameter(load) && (n != 0 || f.Ops[i].orders()) {
						t.signed = append(t.signed, f.inputKey(load))
					}
				}
			}
		}
	}
	slices.Sort(t.samples)
	t.samples = slices.Compact(t.samples)
}

// sample returns the number that an input has in a thread of this round.
func (t *trial) sample(key uint64, lane int) uint64 {
	r := mix(t.seed + key*WarpSize + uint64(lane))
	switch choice, r := r&15, r>>4; {
	case choice < 4 && len(t.samples) > 0:
		return t.samples[uint32(r)%uint32(len(t.samples))]
	case choice < 7:
		return 0
	case choice < 10:
		return 1 + r&3
	case choice < 13:
		return r & 0xFF
	case choice < 15:
		return r & 0xFFFFF
	}
	return math.MaxUint64
}

const maxSigned = 16

func (f *Func) isParameter(instr int32) bool {
	return f.Ops[instr].Kind == Load && f.AccessesOf(instr)[0].Address.Origins == Param
}

// inputKey names what an instruction gives. What is loaded twice from one place is taken to be the same.
func (f *Func) inputKey(instr int32) uint64 {
	if f.Ops[instr].Kind != Load {
		return uint64(instr) + uint64(f.trial.budget)<<32
	}
	a := &f.AccessesOf(instr)[0]
	if a.Address.Exact() {
		return mix(uint64(a.Address.Root)) + a.Address.Offset
	}
	return uint64(f.Value(instr, a.Operand))<<32 + a.Operand.Value
}

// invent makes up the numbers of an input. A count is never negative.
func (f *Func) invent(h *holder, active lanes, key uint64, typ isa.Type, isCount bool) {
	var numbers [WarpSize]uint64
	for lane := range numbers {
		n := f.trial.sample(key, lane)
		switch {
		case isCount && int32(n) < 0:
			n = 1
		case n == math.MaxUint64 && typ == isa.F32:
			n = uint64(math.Float32bits(-1))
		case n == math.MaxUint64 && typ == isa.F64:
			n = math.Float64bits(-1)
		}
		numbers[lane] = n
	}
	f.trial.write(h, active, 0, &numbers, lowBits(uint8(min(typ.Bits(), 64))))
}

func (f *Func) sampleSpecial(s isa.Special, lane int) uint64 {
	const blocks = 1 << 10
	t, threads := &f.trial, f.trial.threads
	switch {
	case isBlockIndex(s):
		return t.sample(uint64(s)<<48, lane) % blocks * uint64(lane%2) // half are in the first block, which a small count reaches
	case isa.NctaidX <= s && s <= isa.NctaidZ:
		return blocks
	case s == isa.NtidX && !f.shape.required:
		return threads
	case (s == isa.NtidY || s == isa.NtidZ) && !f.shape.required:
		return 1
	case (s == isa.TidY || s == isa.TidZ) && !f.shape.required:
		return 0
	}
	thread := t.sample(1<<56, lane) % threads
	if number, ok := f.shape.special(s, thread); ok {
		return number
	}
	return t.sample(uint64(s)<<48, lane)
}

// mix scatters the bits of x.
func mix(x uint64) uint64 {
	const golden = 0x9E3779B97F4A7C15
	x = (x + 1) * golden
	x = (x ^ x>>32) * golden
	return x ^ x>>29
}
