package lint

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var memberMask = rule{
	code:    "member-mask",
	summary: "a member mask does not fit the lanes that execute the instruction",
	doc: `The mask of shfl.sync, vote.sync, match.sync, redux.sync, elect.sync and
bar.warp.sync must name each lane that executes it, and each lane that it names
must execute one like it or exit. Otherwise the result is undefined, or the warp hangs.

A kernel without .reqntid or .maxntid is taken to run in whole warps.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .b32 %x;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	mov.u32 %x, %tid.x;
-	redux.sync.add.u32 %x, %x, 0xFFFF;
+	redux.sync.add.u32 %x, %x, 0xFFFFFFFF;
	st.u32 [%out], %x;
}`,
	function: func(p *pass) {
		if p.Traits&analysis.Masked == 0 && !p.mayCallBarrier() {
			return
		}
		for _, i := range p.Instrs {
			if p.Ops[i].Is(analysis.Masked) {
				p.checkLanesInMask(i)
				p.noteMaskParameter(i, i, p.maskOf(i))
			}
		}
		for i, f := range p.calls {
			p.checkPassedMask(i, f)
		}
		for _, s := range p.Splits() {
			p.checkMaskInLanes(s)
		}
	},
}

func (p *pass) maskOf(instr int32) *verify.Operand {
	operands := p.Code[instr].Operands
	return &operands[len(operands)-1]
}

// checkLanesInMask looks for a lane that executes an instruction and is not in its mask.
func (p *pass) checkLanesInMask(instr int32) {
	fixed, isFixed := p.Fact(instr, p.maskOf(instr)).Constant()
	if isFixed && uint32(fixed) == math.MaxUint32 {
		if p.always(instr) {
			p.summaryOf(p.Function).wholeWarp = true
		}
		return
	}
	if !isFixed {
		p.checkBallot(instr)
	} else if p.Ops[instr].Kind == analysis.Shuffle {
		p.checkSourceLane(instr, uint32(fixed))
	}
	var masks [analysis.CrowdSize]uint32
	var formula *analysis.Formula
	if !isFixed {
		if formula = p.Formula(p.Value(instr, p.maskOf(instr))); formula == nil || formula.FirstBlockOnly {
			return
		}
	}
	var outside uint64
	for thread := range masks {
		if masks[thread] = uint32(fixed); !isFixed {
			masks[thread] = uint32(formula.At(thread))
		}
		outside |= uint64(^masks[thread]>>(thread%analysis.WarpSize)&1) << thread
	}
	if outside == 0 {
		return
	}
	crowd := p.Crowd(instr, true)
	wrong := crowd.Threads & outside
	sure := wrong == crowd.Threads || crowd.Doubt == analysis.Certain && p.Kernel
	if wrong == 0 || !sure && (crowd.Doubt != analysis.Certain || !p.always(instr)) || !p.fresh(instr) {
		return
	}
	thread := bits.TrailingZeros64(wrong)
	w := p.warn(instr, "lane %d executes this %s, but is not in its member mask 0x%08X", thread%analysis.WarpSize, p.Code[instr].Text, masks[thread]).
		remedy("name every lane that executes it")
	if !sure { // the callers of a device function may keep any lane away
		own := p.summaryOf(p.Function)
		own.partial, w.holds = true, func() bool { return own.lanes>>thread&1 == 1 }
	}
}

// checkMaskInLanes looks for lanes that a mask names, and that go past its instruction.
func (p *pass) checkMaskInLanes(s analysis.Split) {
	if p.Differs(s.Instr, s.Condition) != analysis.WithinWarp {
		return
	}
	for _, m := range s.Members {
		if f := p.callee(m.Instr); f != nil && p.needsWholeWarp(s, m.Instr, f) && !p.hasRival(s, m, func(int32) bool { return true }) &&
			p.SplitsWarp(s.Instr, s.Condition) && p.fresh(m.Instr) {
			p.warnSplit(s, m, "%s has a member mask of all lanes, but only some call it", f.Name)
		}
		if !p.Ops[m.Instr].Is(analysis.Masked) {
			continue
		}
		mask, ok := p.Fact(m.Instr, p.maskOf(m.Instr)).Constant()
		if source := p.maskSource(m.Instr); source != none && p.Code[source].Opcode == "activemask" && p.Dominates(source, s.Instr) && p.Follows(source, s.Instr) {
			mask, ok = math.MaxUint32, true
		}
		in := &p.Code[m.Instr]
		if !ok || p.hasRival(s, m, func(i int32) bool { return p.Code[i].Mnemonic == in.Mnemonic || p.Ops[i].Is(analysis.Calls) }) {
			continue
		}
		if uint32(mask) != math.MaxUint32 {
			before, here := p.Crowd(s.Instr, false), p.Crowd(m.Instr, true)
			if here.Doubt != analysis.Certain || uint32(here.Threads) == 0 || uint32(before.Threads&^here.Threads&mask) == 0 {
				continue
			}
		}
		if p.Confirm(s.Instr, s.Condition) == analysis.WithinWarp && p.fresh(m.Instr) {
			p.warnSplit(s, m, "the member mask names lanes that go past this %s", in.Text).
				remedy("take the mask from a vote.sync.ballot on the condition, before the lanes part")
		}
		return
	}
}

// maskSource returns the instruction that makes the mask of another, or none.
func (p *pass) maskSource(instr int32) int32 {
	source := p.Maker(instr, p.maskOf(instr))
	if source != none && p.Ops[source].Kind == analysis.Move && p.Code[source].Operands[0].Kind == verify.Reg {
		return p.Maker(source, &p.Code[source].Operands[1])
	}
	return source
}

// checkBallot looks for a mask that names the lanes in which a condition holds, where the others come too.
func (p *pass) checkBallot(instr int32) {
	ballot := p.maskSource(instr)
	if ballot == none || !p.Code[ballot].Has(".ballot") {
		return
	}
	voted := &p.Code[ballot].Operands[1]
	condition := p.Value(ballot, voted)
	if condition == none || !p.SplitsWarp(ballot, condition) {
		return
	}
	if p.ComesIf(ballot, instr, condition, voted.Is(verify.Negated)) && p.fresh(instr) {
		p.warn(instr, "lanes that are not in its member mask execute this %s", p.Code[instr].Text).
			see(p.span(ballot), "this leaves them out").remedy("execute it only under the condition of the vote")
	}
}

// checkSourceLane looks for a shuffle that reads fixed lanes outside its mask.
func (p *pass) checkSourceLane(instr int32, mask uint32) {
	in := &p.Code[instr]
	lane, fixed := p.Fact(instr, &in.Operands[2]).Constant()
	c, _ := p.Fact(instr, &in.Operands[3]).Constant()
	if !fixed || c != analysis.WarpSize-1 || mask == 0 {
		return
	}
	switch lane &= c; {
	case in.Has(".idx") && mask>>lane&1 == 0 && p.fresh(instr):
		p.warn(instr, "%s reads lane %d, which is not in its member mask 0x%08X", in.Text, lane, mask)
	case in.Has(".bfly") && mask&partners(mask, lane) == 0 && p.fresh(instr):
		p.warn(instr, "%s reads only lanes that are not in its member mask 0x%08X", in.Text, mask)
	}
}

// partners returns the lanes that those of a mask read in a butterfly.
func partners(mask uint32, distance uint64) (lanes uint32) {
	for lane := range uint64(analysis.WarpSize) {
		lanes |= mask >> lane & 1 << (lane ^ distance)
	}
	return lanes
}
