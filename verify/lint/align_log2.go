package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var alignAsLog2 = rule{
	code:    "align-as-log2",
	summary: "an alignment seems to be given as its logarithm",
	doc: `.align takes bytes. Many assemblers take a power of two instead, and many compilers
keep alignments that way, so a back end may print 2 for 4 and 4 for 16. This
variable has an access whose size is 2 to the power of its alignment.`,
	example: `
-.global .align 2 .b8 counts[16];
+.global .align 4 .b8 counts[16];

.visible .entry k()
{
	st.global.u32 [counts], 7;
}`,
	function: func(p *pass) {
		for a, v := range p.underAligned {
			if isLogarithm(v, a) && p.freshAt(a.Instr, v.Index) {
				p.warnUnderAligned(a, v).remedy("declare it with .align %d: it takes bytes, not their logarithm", a.Align)
			}
		}
	},
}

func isLogarithm(v *verify.Variable, a *analysis.Access) bool {
	return v.Decl.Align != nil && 1<<v.Align == int(a.Align)
}
