package analysis

import (
	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

// CrowdSize is how many threads a Crowd follows: the first two warps of a block.
const CrowdSize = 2 * WarpSize

// Crowd is the threads that may come to a place.
type Crowd struct {
	Threads uint64
	Doubt   Doubt
	exited  Doubt // the part of Doubt that is about threads that may have gone for good
}

// Doubt says why some threads of a Crowd may stay away.
type Doubt uint8

// The degrees of doubt.
const (
	Certain Doubt = iota // if any come, all do
	Bounded              // an index is compared with a bound that is not known
	Unknown
)

// Crowd returns the threads that come to an instruction and, if guarded is set, pass its guard.
func (f *Func) Crowd(instr int32, guarded bool) Crowd {
	if f.first(crowdsReady) {
		f.findCrowds()
	}
	crowd := f.crowds[f.Graph.BlockOf[instr]]
	if guard := f.Guard(instr); guarded && guard != None {
		crowd, _ = f.divide(crowd, instr, guard)
	}
	return crowd
}

// divide returns those of a crowd that pass the guard of an instruction, and those that fail it.
func (f *Func) divide(crowd Crowd, instr, guard int32) (pass, fail Crowd) {
	f.spreadOf(guard)
	if s := f.readSpread(instr, guard); s == (spread{}) {
		return crowd, crowd
	}
	formula := f.Formula(guard)
	if formula == nil || formula.FirstBlockOnly || f.Code[instr].Guard == verify.NoGuard {
		doubt := Unknown
		if f.IsBoundsCheck(guard) {
			doubt = Bounded
		}
		crowd.Doubt = max(crowd.Doubt, doubt)
		return crowd, crowd
	}
	holds := uint64(0)
	for thread := range CrowdSize {
		holds |= formula.At(thread) & 1 << thread
	}
	if f.Code[instr].Negated {
		holds = ^holds
	}
	pass, fail = crowd, crowd
	pass.Threads &= holds
	fail.Threads &^= holds
	return pass, fail
}

// IsBoundsCheck reports whether a predicate says just that one number is less than another.
func (f *Func) IsBoundsCheck(predicate int32) bool {
	compare := f.SSA.Values[predicate].Instr
	return compare != None && f.Ops[compare].Kind == Compare && f.Ops[compare].orders() && f.Ops[compare].combine == Other
}

func (f *Func) findCrowds() {
	g, rank := &f.Graph, f.Dominators.Rank
	f.crowds = reuse.Zeroed(f.crowds, len(g.Blocks))
	f.crowds[flow.Entry].Threads = lowBits(uint8(min(f.shape.threads, CrowdSize)))
	for _, block := range f.Dominators.Order {
		crowd, succs := &f.crowds[block], g.Blocks[block].Succs
		if parent := f.Dominators.Parent[block]; parent != None && f.BlockFollows(parent, block) {
			crowd.Doubt = max(crowd.exited, f.crowds[parent].Doubt)
		}
		pass, fail := *crowd, *crowd
		if len(succs) > 1 {
			last := g.Blocks[block].End - 1
			if pass, fail = f.divide(*crowd, last, f.condition(block)); f.Code[last].Opcode == "brx" {
				pass.Doubt, fail.Doubt = Unknown, Unknown
			}
			if !f.parts(block) && pass.Doubt > crowd.Doubt {
				pass.exited, fail.exited = pass.Doubt, fail.Doubt
			}
		}
		for i, next := range succs {
			way, to := pass, &f.crowds[next]
			if i == len(succs)-1 {
				way = fail
			}
			if rank[next] > rank[block] {
				*to = Crowd{to.Threads | way.Threads, max(to.Doubt, way.Doubt), max(to.exited, way.exited)}
			}
		}
	}
}
