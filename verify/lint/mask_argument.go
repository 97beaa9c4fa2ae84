package lint

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// noteMaskParameter records that the mask of user, which instr reads in o, is a parameter.
// After a branch it would not count, since the function may have sent the other lanes away.
func (p *pass) noteMaskParameter(user, instr int32, o *verify.Operand) {
	if p.Kernel || p.Graph.BlockOf[user] != flow.Entry+1 || p.Guard(user) != none {
		return
	}
	if n, offset, exact := p.BaseParameter(instr, o); exact && offset == 0 {
		p.summaryOf(p.Function).maskParameter = n + 1
	}
}

// passedMask returns the operand that a call passes as a member mask, or nil, and its instruction.
func (p *pass) passedMask(call int32, f *verify.Function) (int32, *verify.Operand) {
	n := p.summaryOf(f).maskParameter
	_, _, args := p.Code[call].Call()
	if n == 0 || n > len(args) {
		return none, nil
	}
	if args[n-1].Kind == verify.Immediate {
		return call, &args[n-1]
	}
	return p.Passed(call, &args[n-1])
}

// needsWholeWarp reports whether a call under a split meets a member mask of all lanes. One that
// is passed counts only if no other test stands between, which may have found that all lanes are there.
func (p *pass) needsWholeWarp(s analysis.Split, call int32, f *verify.Function) bool {
	leadsToCall := func(way int32) bool { return p.Guard(call) == none && p.BlockFollows(way, p.Graph.BlockOf[call]) }
	if instr, o := p.passedMask(call, f); o != nil && (s.Instr == call || slices.ContainsFunc(p.Graph.Blocks[p.Graph.BlockOf[s.Instr]].Succs, leadsToCall)) {
		if mask, ok := p.Fact(instr, o).Constant(); ok && uint32(mask) == math.MaxUint32 {
			return true
		}
	}
	return p.summaryOf(f).wholeWarp
}

// checkPassedMask looks for a lane that makes a call and is not in the mask that it passes.
func (p *pass) checkPassedMask(call int32, f *verify.Function) {
	instr, o := p.passedMask(call, f)
	if o == nil {
		return
	}
	p.noteMaskParameter(call, instr, o)
	mask, ok := p.Fact(instr, o).Constant()
	if !ok || uint32(mask) == math.MaxUint32 || !p.Kernel {
		return
	}
	crowd := p.Crowd(call, true)
	if outside := uint32(crowd.Threads &^ mask); outside != 0 && crowd.Doubt == analysis.Certain && p.fresh(call) {
		p.warn(call, "lane %d calls %s, but is not in the member mask 0x%08X that it passes", bits.TrailingZeros32(outside), f.Name, uint32(mask)).
			remedy("name every lane that makes the call")
	}
}
