package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var wrongCvta = rule{
	code:    "wrong-cvta",
	summary: "cvta is given an address of the wrong kind",
	doc: `cvta.SPACE turns an address in that space into a generic one, and cvta.to.SPACE
does the reverse. This one is applied a second time, in the wrong direction, or
for a space that the address does not point into. The result points nowhere.`,
	example: `
.visible .entry k()
{
	.shared .align 4 .b8 tile[4];
	.reg .b64 %tile;
	mov.u64 %tile, tile;
-	cvta.to.shared.u64 %tile, %tile;
+	cvta.shared.u64 %tile, %tile;
	st.u32 [%tile], 7;
}`,
	function: func(p *pass) {
		if p.Traits&analysis.Converts == 0 {
			return
		}
		for _, i := range p.Instrs {
			if p.Ops[i].Is(analysis.Converts) && p.Code[i].Operands[1].Kind == verify.Reg {
				p.checkCvta(i)
			}
		}
	},
}

func (p *pass) checkCvta(instr int32) {
	op, o := p.Ops[instr], &p.Code[instr].Operands[1]
	address, takes := p.Fact(instr, o), op.Space
	if op.Kind == analysis.FromGeneric {
		takes = isa.Generic
	}
	if takes == isa.Param && address.Origins == analysis.Frame {
		p.warn(instr, "%s is for the parameters of a kernel, but %s holds the address of one in a device function", p.Code[instr].Text, p.Registers[o.Index].Name).
			remedy("use cvta.local: such a parameter moves to .local memory when its address is taken")
		return
	}
	wanted := addressIn(takes)
	wrong, source := p.misfit(instr, o, address, takes)
	if wrong == 0 {
		spaces := address.Origins.Spaces()
		if address.Origins&analysis.Host != 0 && !address.Narrow() {
			spaces |= analysis.Global
		}
		doubledGlobal := op.Space == isa.Global &&
			(takes == isa.Global && address.Origins == genericGlobal || takes == isa.Generic && address.Origins == analysis.Global)
		otherSpace := takes == isa.Generic && address.Origins&analysis.Plain == 0 && spaces != 0 && spaces&analysis.OriginOf(op.Space) == 0
		if strays := address.Origins & genericWindows &^ analysis.OriginOf(op.Space).Generic(); takes == isa.Generic && !otherSpace && strays != 0 {
			_, merge := p.Trace(instr, o, func(f analysis.Fact) bool { return f.Origins&strays != 0 })
			if otherSpace = p.usesEveryChoice(instr, merge); otherSpace {
				address.Origins = strays
			}
		}
		switch {
		case otherSpace && p.Traits&analysis.TestsSpace == 0:
			wanted = describe(analysis.OriginOf(op.Space).Generic())
		case !doubledGlobal:
			return
		}
		wrong = address.Origins
		source, _ = p.Trace(instr, o, func(f analysis.Fact) bool { return f.Origins == wrong })
	}
	w := p.warn(instr, "%s needs %s, but %s holds %s", p.Code[instr].Text, wanted, p.Registers[o.Index].Name, describe(wrong)).
		see(p.span(source), "the address comes from here")
	if source != none && p.Ops[source].Kind == op.Kind && p.Ops[source].Space == op.Space {
		w.remedy("it has been converted already, so leave this out")
	}
}
