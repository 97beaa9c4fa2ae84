package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var forbiddenAccess = rule{
	code:    "forbidden-access",
	summary: "a generic address points into a space that does not allow the access",
	doc: `ptxas refuses st.const and atom.local, but cannot see the same access through a
generic address. .const and the parameters of a kernel are read-only. Atomics
work on .global and .shared memory, and those on vectors on .global only. An
mbarrier, ldmatrix and stmatrix need .shared memory.`,
	example: `
-.const .align 4 .u32 limit;
+.global .align 4 .u32 limit;

.visible .entry k()
{
	.reg .b64 %limit;
-	cvta.const.u64 %limit, limit;
+	cvta.global.u64 %limit, limit;
	st.u32 [%limit], 7;
}`,
	function: func(p *pass) {
		for i := range p.Accesses {
			if a := &p.Accesses[i]; a.Address.Origins != analysis.Plain {
				p.checkAllowed(a)
			}
		}
	},
	argument: argumentCheck{"this passes %s, but %s makes an access that is not allowed there", func(use pointerUse, a *passedAddress) bool {
		return use.Space == isa.Generic && a.address.Origins&^(^use.Allowed).Generic() == 0
	}},
}

func (p *pass) checkAllowed(a *analysis.Access) {
	var forbidden analysis.Origins
	switch {
	case a.Space == isa.Param && a.Writes:
		forbidden = analysis.Param
	case a.Space == isa.Generic:
		if forbidden = (^a.Allowed).Generic(); a.Allowed&analysis.Global == 0 {
			forbidden |= analysis.Global | analysis.Host
		}
		if a.Operand.Kind != verify.Reg { // a variable stands for its generic address
			forbidden |= forbidden.Spaces()
		}
	}
	if forbidden &= a.Address.Origins; forbidden == 0 {
		return
	}
	source, merge := p.Trace(a.Instr, a.Operand, func(f analysis.Fact) bool { return f.Origins&forbidden != 0 })
	conditional := p.Guard(a.Instr) != none || !p.BlockFollows(flow.Entry, p.Graph.BlockOf[a.Instr])
	if conditional && p.Traits&analysis.TestsSpace != 0 || a.Address.Origins != forbidden && !p.usesEveryChoice(a.Instr, merge) {
		return
	}
	w := p.warn(a.Instr, "%s cannot work on %s memory, which this address points into", p.Code[a.Instr].Text, spaceOf(forbidden)).
		see(p.span(source), "the address comes from here")
	if a.Writes && forbidden.Spaces()&(analysis.Const|analysis.Param) != 0 {
		w.remedy("it is read-only; work on a copy in .local or .global memory")
	}
}
