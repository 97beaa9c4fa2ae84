package lint

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var divergentAligned = rule{
	code:    "divergent-aligned",
	summary: "only some lanes of a warp reach an instruction with .aligned",
	doc: `mma, ldmatrix, wgmma and the other instructions with .aligned work on a whole warp,
and all its lanes must execute the same one. Here a branch or a guard differs
among them, and the result is undefined.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .pred %few;
	.reg .b32 %x;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	mov.u32 %x, %tid.x;
-	setp.lt.u32 %few, %x, 16;
+	setp.lt.u32 %few, %x, 32;
	@%few movmatrix.sync.aligned.m8n8.trans.b16 %x, %x;
	st.u32 [%out], %x;
}`,
	function: func(p *pass) {
		if p.Traits&analysis.Aligned == 0 {
			return
		}
		for _, s := range p.Splits() {
			i := slices.IndexFunc(s.Members, func(m analysis.Member) bool {
				return p.Ops[m.Instr].Is(analysis.Aligned) && !p.Ops[m.Instr].Is(analysis.Synchronizes)
			})
			if i >= 0 && p.SplitsWarp(s.Instr, s.Condition) && p.fresh(s.Members[i].Instr) {
				p.warnSplit(s, s.Members[i], "only some lanes of a warp reach this %s", p.Code[s.Members[i].Instr].Text)
			}
		}
	},
}
