package lint

import (
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var carryNotSet = rule{
	code:    "carry-not-set",
	summary: "the carry flag is used where nothing has set it",
	doc: `addc, subc and madc read the flag that an earlier instruction with .cc has set. On
some path to this one there is none, or a call stands between the two. The flag
is not kept across calls.

It is also reported where a link in the middle of a chain lacks .cc, so that the
next one adds the same carry again.`,
	example: `
.visible .entry k(.param .u64 out, .param .u32 n)
{
	.reg .b32 %low, %high;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	ld.param.u32 %low, [n];
-	add.u32 %low, %low, %low;
+	add.cc.u32 %low, %low, %low;
	addc.u32 %high, 0, 0;
	st.v2.u32 [%out], {%low, %high};
}`,
	function: func(p *pass) {
		if p.Traits&analysis.ReadsCarry == 0 {
			return
		}
		p.checkCarryChains()
		for _, u := range p.unwritten {
			if u.Register != p.Carry() || !p.fresh(u.Reader) {
				continue
			}
			in := &p.Code[u.Reader]
			switch write := p.SSA.Values[p.SSA.Read(u.Reader, u.Register)].Instr; {
			case write != none && p.Ops[write].Kind == analysis.Call:
				p.warn(u.Reader, "%s reads the carry flag after a call", in.Opcode).see(p.span(write), "this call does not keep it").
					remedy("use the flag before the call, or save it in a register")
			case u.Always:
				p.warn(u.Reader, "%s reads the carry flag, which nothing has set", in.Opcode).remedy("give .cc to the instruction before")
			default:
				p.warn(u.Reader, "%s reads the carry flag, which not every path has set", in.Opcode).
					see(p.span(p.FirstWrite(u.Register)), "some threads come by without this")
			}
		}
	},
}

// checkCarryChains looks for a flag that is added to one word and then to another.
func (p *pass) checkCarryChains() {
	last := int32(none)
	for _, i := range p.Instrs {
		if !p.Ops[i].Is(analysis.ReadsCarry) {
			continue
		}
		flag := p.SSA.Read(i, p.Carry())
		if last != none && flag != flow.Undefined && flag == p.SSA.Read(last, p.Carry()) && p.Graph.BlockOf[last] == p.Graph.BlockOf[i] && p.Guard(last) == none &&
			(p.Code[last].Opcode == "subc") == (p.Code[i].Opcode == "subc") && p.addsWords(last) && p.fresh(i) {
			p.warn(i, "%s reads a carry that has been used already", p.Code[i].Opcode).
				see(p.span(last), "this uses it, and sets no new one").remedy("give .cc to each link of the chain but the last")
		}
		last = i
	}
}

// addsWords reports whether an instruction does more with the flag than to save it.
func (p *pass) addsWords(instr int32) bool {
	operands := p.Code[instr].Operands
	_, fixed := p.Fact(instr, &operands[1]).Constant()
	_, bothFixed := p.Fact(instr, &operands[2]).Constant()
	return !fixed || !bothFixed
}
