package lint

import (
	"math"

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
			if isSmallNegative(int64(a.Address.Offset)) && a.Address.Pointee() {
				p.checkNegativeOffset(a)
			}
			if !a.Address.MayBeCut() || a.Space != isa.Generic && a.Space != isa.Global || a.Operand.Kind != verify.Reg || a.Address.Origins&analysis.Windows != 0 {
				continue
			}
			if source, merge := p.Trace(a.Instr, a.Operand, analysis.Fact.MayBeCut); (a.Address.Cut() || p.usesEveryChoice(a.Instr, merge)) && p.freshAt(a.Instr, source) {
				p.warn(a.Instr, "the address in %s has lost its upper 32 bits", p.Registers[a.Operand.Index].Name).
					see(p.span(source), "it has only 32 bits here").remedy("keep all 64 bits of the pointer")
			}
		}
	},
	argument: argumentCheck{"this passes %s without its upper 32 bits, and %s uses it", func(use pointerUse, a *passedAddress) bool {
		return a.address.Cut() && a.addressBits == 64 && a.address.Origins&analysis.Windows == 0 && (use.Space == isa.Generic || use.Space == isa.Global) && use.exact
	}},
}

// isSmallNegative reports whether n is a small negative number of 32 bits that has been widened with zeros.
func isSmallNegative(n int64) bool { return n>>12 == math.MaxUint32>>12 }

func (p *pass) checkNegativeOffset(a *analysis.Access) {
	if sum, ok := p.Sum(a); ok && isSmallNegative(sum.Constant) && p.fresh(a.Instr) {
		p.warn(a.Instr, "the offset %#x is %d without its upper 32 bits", sum.Constant, int32(sum.Constant)).remedy("widen it with its sign")
	}
}
