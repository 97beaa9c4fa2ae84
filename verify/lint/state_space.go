package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var wrongStateSpace = rule{
	code:    "wrong-state-space",
	summary: "an address is used in a space that it does not belong to",
	doc: `An address in .shared, .local, .const or .param is a small offset into that space.
It means nothing in another space, and is not the generic address of the same
bytes. An instruction that names a space needs an address in that space, and one
that names none needs a generic address, which cvta gives. The same holds for an
address that a callee uses so.

A .global address is taken for a generic one and back, since the two are equal on
every card.`,
	example: `
.visible .entry k()
{
	.shared .align 4 .b8 tile[4];
	.reg .b64 %tile;
	mov.u64 %tile, tile;
+	cvta.shared.u64 %tile, %tile;
	st.u32 [%tile], 7;
}`,
	function: func(p *pass) {
		for i := range p.Accesses {
			a := &p.Accesses[i]
			if a.Address.Origins == analysis.Plain || a.Operand.Kind != verify.Reg {
				continue
			}
			if wrong, source := p.misfit(a.Instr, a.Operand, a.Address, a.Space); wrong != 0 && p.freshAt(a.Instr, source) {
				p.warn(a.Instr, "%s needs %s, but %s holds %s", p.Code[a.Instr].Text, addressIn(a.Space), p.Registers[a.Operand.Index].Name, describe(wrong)).
					see(p.span(source), "the address comes from here").remedy("%s", spaceRemedy(wrong, a.Space))
			}
		}
		if p.Traits&analysis.TestsSpace != 0 {
			p.checkSpaceTests()
		}
	},
	argument: argumentCheck{"this passes %s, but %s uses it as an address of another kind", func(use pointerUse, a *passedAddress) bool {
		return a.address.Origins&fitting(use.Space, a.address) == 0
	}},
}

const (
	genericWindows = analysis.Windows << analysis.GenericShift
	genericGlobal  = analysis.Global << analysis.GenericShift
)

// fitting returns what an address may be that is used in a space.
func fitting(space isa.Space, address analysis.Fact) analysis.Origins {
	fits := analysis.Plain | analysis.OriginOf(space)
	switch {
	case space == isa.Generic:
		return ^analysis.Windows
	case space == isa.Global:
		return fits | analysis.Host | genericGlobal
	case address.Narrow(): // a parameter that is cut short is a number
		return fits | analysis.Host
	}
	return fits
}

func (p *pass) checkSpaceTests() {
	for _, i := range p.Instrs {
		if o := p.Code[i].Operands; p.Ops[i].Is(analysis.TestsSpace) && o[1].Kind == verify.Reg {
			if wrong, source := p.misfit(i, &o[1], p.Fact(i, &o[1]), isa.Generic); wrong != 0 && p.freshAt(i, source) {
				p.warn(i, "%s needs a generic address, but %s holds %s", p.Code[i].Text, p.Registers[o[1].Index].Name, describe(wrong)).
					see(p.span(source), "the address comes from here")
			}
		}
	}
}

// misfit returns what an operand may hold that is no address in a space, and the instruction that makes it.
func (p *pass) misfit(instr int32, o *verify.Operand, address analysis.Fact, space isa.Space) (wrong analysis.Origins, source int32) {
	if wrong = address.Origins &^ fitting(space, address); wrong == 0 {
		return 0, none
	}
	source, merge := p.Trace(instr, o, func(f analysis.Fact) bool { return f.Origins&wrong != 0 })
	if address.Origins != wrong && !p.usesEveryChoice(instr, merge) {
		return 0, none
	}
	return wrong, source
}

// usesEveryChoice reports whether nothing lets an instruction pick among the values that were merged.
func (p *pass) usesEveryChoice(instr, merge int32) bool {
	if merge == none || p.Code[instr].Guard != verify.NoGuard {
		return false
	}
	v := &p.SSA.Values[merge]
	return p.BlockFollows(v.Block, p.Graph.BlockOf[instr]) && (v.Prior == none || p.SSA.Values[v.Prior].Prior == none)
}

func addressIn(space isa.Space) phrase {
	if space == isa.Generic {
		return "a generic address"
	}
	return phrase("an address in " + space.String())
}

// spaceOf returns one of the spaces that o points into.
func spaceOf(o analysis.Origins) isa.Space {
	for _, space := range [...]isa.Space{isa.Shared, isa.Local, isa.Const, isa.Param} {
		if o.Spaces()&analysis.OriginOf(space) != 0 {
			return space
		}
	}
	return isa.Global
}

func describe(o analysis.Origins) phrase {
	switch {
	case o.Spaces() == 0:
		return "a pointer from the host"
	case o&o.Spaces() != 0:
		return addressIn(spaceOf(o & o.Spaces()))
	}
	return phrase("the generic address of " + spaceOf(o).String() + " memory")
}

func spaceRemedy(wrong analysis.Origins, space isa.Space) phrase {
	own := spaceOf(wrong)
	switch {
	case space == isa.Generic:
		return phrase(sprintf("convert it with cvta%s, or name %[1]s here", own))
	case analysis.OriginOf(own) == analysis.OriginOf(space):
		return phrase(sprintf("convert it with cvta.to%s, or name no space here", own))
	case wrong&genericWindows != 0:
		return "name no space here"
	}
	return phrase(sprintf("name %s here", own))
}
