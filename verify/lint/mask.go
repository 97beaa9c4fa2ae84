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
		if p.Traits&analysis.Masked == 0 {
			return
		}
		for _, i := range p.Instrs {
			if p.Ops[i].Is(analysis.Masked) {
				p.checkLanesInMask(i)
			}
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
		return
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
	// The callers of a device function may keep any lane away.
	crowd := p.Crowd(instr, true)
	if wrong := crowd.Threads & outside; wrong != 0 && (wrong == crowd.Threads || crowd.Doubt == analysis.Certain && p.Kernel) && p.fresh(instr) {
		thread := bits.TrailingZeros64(wrong)
		p.warn(instr, "lane %d executes this %s, but is not in its member mask 0x%08X", thread%analysis.WarpSize, p.Code[instr].Text, masks[thread]).
			remedy("name every lane that executes it")
	}
}

// checkMaskInLanes looks for lanes that a mask names, and that go past its instruction.
func (p *pass) checkMaskInLanes(s analysis.Split) {
	if p.Differs(s.Instr, s.Condition) != analysis.WithinWarp {
		return
	}
	for _, m := range s.Members {
		if !p.Ops[m.Instr].Is(analysis.Masked) {
			continue
		}
		mask, ok := p.Fact(m.Instr, p.maskOf(m.Instr)).Constant()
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
			p.warnSplit(s, m, "the member mask 0x%08X names lanes that go past this %s", uint32(mask), in.Text).
				remedy("take the mask from a vote.sync.ballot on the condition, before the lanes part")
		}
		return
	}
}
