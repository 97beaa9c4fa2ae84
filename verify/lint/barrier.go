package lint

import (
	"slices"
	"sync"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var divergentBarrier = rule{
	code:    "divergent-barrier",
	summary: "some threads reach a barrier while others go past it",
	doc: `All lanes of a warp must execute bar.sync, and any barrier with .aligned, together.
Here a branch, a guard or the trip count of a loop differs among them. That is
undefined, and often hangs. A call of a function that has such a barrier counts too.

An aligned barrier without a count of threads needs the whole block, so whole warps
must not go past it either. For one that is not aligned, the fault is that some
threads go past it on their way to a later one, so that the two pair up.

Threads that exit are not waited for, so an early return from a kernel is fine. One
from a device function is not, if its caller has more to do.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .pred %late;
	.reg .b32 %i;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	mov.u32 %i, %tid.x;
	setp.ge.u32 %late, %i, 5;
+	bar.sync 0;
	@%late bra DONE;
-	bar.sync 0;
	st.u32 [%out], %i;
DONE:
	st.u32 [%out+4], %i;
}`,
	supposes: true,
	function: func(p *pass) {
		if p.Traits&analysis.Synchronizes == 0 && !p.mayCallBarrier() {
			return
		}
		for _, s := range p.Splits() {
			p.checkBarriers(s)
		}
		if p.Traits&analysis.Synchronizes != 0 {
			p.checkBarrierNumbers()
			p.checkEarlyReturns()
		}
	},
}

func (p *pass) mayCallBarrier() bool {
	for _, f := range p.calls {
		if p.mayHaveBarrier(f) {
			return true
		}
	}
	return false
}

func (p *pass) mayHaveBarrier(f *verify.Function) bool {
	s := p.summaryOf(f)
	return s.barrier || s.wholeWarp || s.maskParameter != 0 || len(s.callees) > 0 || !s.visited && f.Linkage != ".extern"
}

func (p *pass) checkBarriers(s analysis.Split) {
	scope := sync.OnceValue(func() analysis.Scope { return p.Confirm(s.Instr, s.Condition) })
	for _, m := range s.Members {
		op, text := p.Ops[m.Instr], p.Code[m.Instr].Text
		switch f := p.callee(m.Instr); {
		case f != nil && p.mayHaveBarrier(f) && scope() == analysis.WithinWarp && p.fresh(m.Instr):
			p.warnSplit(s, m, "%s has a barrier, but only some lanes of a warp call it", f.Name).holds = p.summaryOf(f).meetsBarrier
		case !op.Is(analysis.Synchronizes):
		case op.Is(analysis.Aligned) && p.Differs(s.Instr, s.Condition) == analysis.WithinWarp && scope() == analysis.WithinWarp:
			if p.fresh(m.Instr) {
				p.warnSplit(s, m, "only some lanes of a warp reach this %s", text).remedy("move it to where all threads pass")
			}
		case p.waitsForAll(m.Instr) && !p.hasRival(s, m, p.mayArrive) && (op.Is(analysis.Aligned) && p.warpsSkip(s, m) || p.barrierAfter(s, m)) && scope() != analysis.Alike && p.fresh(m.Instr):
			p.warnSplit(s, m, "this %s waits for all threads, but some go past it", text).
				remedy("move it to where all threads pass, or give it a number and a count of its own")
		}
	}
}

func (p *pass) warnSplit(s analysis.Split, m analysis.Member, format string, args ...any) *warning {
	return p.warn(m.Instr, format, args...).see(p.span(s.Instr), "the threads part here").
		see(p.span(p.Source(s.Condition)), "this differs among them")
}

// waitsForAll reports whether an instruction is a barrier without a count of threads.
func (p *pass) waitsForAll(instr int32) bool {
	in := &p.Code[instr]
	return p.Ops[instr].Kind == analysis.Barrier && (len(in.Operands) == 1 || len(in.Operands) == 3)
}

func (p *pass) mayArrive(instr int32) bool {
	return p.Ops[instr].Is(analysis.Synchronizes | analysis.Calls)
}

// hasRival reports whether the threads on another way out of a split execute an instruction that matches.
func (p *pass) hasRival(s analysis.Split, m analysis.Member, matches func(instr int32) bool) bool {
	const maxMembers = 256
	return len(s.Members) > maxMembers ||
		slices.ContainsFunc(s.Members, func(other analysis.Member) bool { return other.Way != m.Way && matches(other.Instr) })
}

// warpsSkip reports whether a split keeps warps from a member in a block of any
// likely size. A loop over the threads, or a high bound, may be made to fit the block.
func (p *pass) warpsSkip(s analysis.Split, m analysis.Member) bool {
	if loops := p.Loops(); loops.Header[p.Graph.BlockOf[m.Instr]] != loops.Header[s.Join] {
		return false
	}
	if p.Formula(s.Condition) == nil {
		return !p.IsBoundsCheck(s.Condition)
	}
	return p.Crowd(m.Instr, true).Threads != p.Crowd(s.Instr, false).Threads
}

// barrierAfter reports whether the threads that go past a member surely come to a barrier.
func (p *pass) barrierAfter(s analysis.Split, m analysis.Member) bool {
	if s.Instr == m.Instr {
		return p.nextBarrier(s.Join, m.Instr+1) != none
	}
	return p.nextBarrier(s.Join, 0) != none
}

// nextBarrier returns a barrier for all threads that surely follows a block, or is in it from an instruction on.
func (p *pass) nextBarrier(block, from int32) int32 {
	for ; block != none && p.budget > 0; block, from = p.Join(block), 0 {
		for i := max(from, p.Graph.Blocks[block].Start); i < p.Graph.Blocks[block].End; i++ {
			if p.budget--; p.waitsForAll(i) && p.Guard(i) == none {
				return i
			}
		}
		p.budget--
	}
	return none
}

func (p *pass) checkBarrierNumbers() {
	for _, i := range p.Barriers {
		if in := &p.Code[i]; p.Ops[i].Is(analysis.Aligned) && in.Operands[0].Is(verify.Read) {
			if number := p.Value(i, &in.Operands[0]); number != none && p.SplitsWarp(i, number) && p.fresh(i) {
				p.warn(i, "the lanes of a warp name different barriers in this %s", in.Text).see(p.span(p.Source(number)), "this differs among them")
			}
		}
	}
}

// checkEarlyReturns looks for lanes that return to a caller while others go on to a barrier.
func (p *pass) checkEarlyReturns() {
	for s, onward := range p.EarlyReturns {
		barrier := p.nextBarrier(onward, 0)
		if barrier != none && p.Ops[barrier].Is(analysis.Aligned) && p.SplitsWarp(s.Instr, s.Condition) && p.fresh(barrier) {
			own := p.summaryOf(p.Function)
			p.warnSplit(s, analysis.Member{Instr: barrier}, "some lanes of a warp return from %s without this %s", p.Name, p.Code[barrier].Text).
				remedy("return only after the barrier").holds = func() bool { return own.resumed }
		}
	}
}
