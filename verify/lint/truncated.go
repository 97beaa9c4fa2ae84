package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var truncatedPointer = rule{
	code:    "truncated-pointer",
	summary: "a 64-bit address has lost its upper half",
	doc: `This generic or .global address is made only of 32-bit values: a pointer went
through a 32-bit load, conversion, register or mask on the way. Such code works
only for as long as memory happens to lie below 4 GiB.

An address in .shared, .local or .const fits in 32 bits. Its generic form does not.`,
	example: `
.visible .entry k(.param .u64 data)
{
	.reg .b64 %data;
	ld.param.u64 %data, [data];
-	and.b64 %data, %data, 0xFFFFFFF0;
+	and.b64 %data, %data, -16;
	st.u32 [%data], 7;
}`,
	function: func(p *pass) {
		for i := 0; i < len(p.Accesses) && p.Program.AddressBits == 64; i++ {
			a := &p.Accesses[i]
			if !a.Address.Cut() || a.Space != isa.Generic && a.Space != isa.Global || a.Operand.Kind != verify.Reg || a.Address.Origins&analysis.Windows != 0 {
				continue
			}
			if source, _ := p.Trace(a.Instr, a.Operand, analysis.Fact.Cut); p.fresh(source) {
				p.warn(a.Instr, "the address in %s has lost its upper 32 bits", p.Registers[a.Operand.Index].Name).
					see(p.span(source), "it has only 32 bits here").remedy("keep all 64 bits of the pointer")
			}
		}
	},
}
