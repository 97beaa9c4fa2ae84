package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// maxTrace bounds how many values an explanation looks at.
const maxTrace = 64

// Trace follows an operand back through the values whose facts are faulty, and
// returns the instruction that first made one. merge is the last value on the
// way where a faulty value met a sound one. Either may be None.
func (f *Func) Trace(instr int32, o *verify.Operand, faulty func(Fact) bool) (source, merge int32) {
	source, merge = None, None
	var seen [maxTrace]int32
	value := f.Value(instr, o)
	for n := 0; n < maxTrace && value > flow.Incoming; n++ {
		seen[n] = value
		v, next := &f.SSA.Values[value], int32(None)
		offer := func(other int32, chosen bool) {
			switch {
			case other <= flow.Incoming || slices.Contains(seen[:n+1], other):
			case faulty(f.facts[other]) && f.facts[other].Origins != 0:
				if next == None || f.facts[next].Origins == Plain && f.facts[other].Origins != Plain {
					next = other
				}
			case chosen && merge == None:
				merge = value
			}
		}
		if v.Instr == None {
			args := f.SSA.Args(value)
			for _, arg := range args[:min(len(args), maxTrace)] {
				offer(arg, true)
			}
		} else {
			source = v.Instr
			if op := f.Ops[source]; op.Kind.computable() || op.Kind == MapShared || op.Is(Converts) && f.facts[value].Cut() {
				operands := f.Code[source].Operands
				for i := 1; i < len(operands); i++ {
					if operands[i].Type.Bits() > 1 {
						offer(f.Value(source, &operands[i]), op.Kind == Select)
					}
				}
			}
			if store, data := f.reload(source, sameKind); data != nil {
				offer(f.Value(store, data), false)
			}
			if offer(v.Prior, true); v.Prior > flow.Incoming && merge == None {
				merge = value
			}
		}
		value = next
	}
	return source, merge
}
