package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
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
			a := &p.Accesses[i]
			origins := a.Address.Origins
			spaces := origins.Spaces()
			switch {
			case origins&analysis.Plain != 0:
				continue
			case a.Space == isa.Param && a.Writes && origins == analysis.Param:
			case a.Space != isa.Generic || a.Operand.Kind == verify.Reg && origins&analysis.Windows != 0:
				continue
			case origins&analysis.Host != 0:
				spaces |= analysis.Global
			}
			if spaces&a.Allowed != 0 {
				continue
			}
			source, _ := p.Trace(a.Instr, a.Operand, func(f analysis.Fact) bool { return f.Origins&origins != 0 })
			if p.Traits&analysis.TestsSpace != 0 && !p.BlockFollows(flow.Entry, p.Graph.BlockOf[a.Instr]) || p.Traits&analysis.TestsSpace != 0 && p.Guard(a.Instr) != none {
				continue
			}
			w := p.warn(a.Instr, "%s cannot work on %s memory, which this address points into", p.Code[a.Instr].Text, spaceOf(spaces)).
				see(p.span(source), "the address comes from here")
			if a.Writes && spaces&(analysis.Const|analysis.Param) != 0 {
				w.remedy("it is read-only; work on a copy in .local or .global memory")
			}
		}
	},
}
