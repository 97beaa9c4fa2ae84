package lint

import "github.com/ptxtool/ptxtool/verify/lint/internal/analysis"

var shuffleClamp = rule{
	code:    "shuffle-clamp",
	summary: "a shuffle has a clamp that keeps lanes from their source",
	doc: `Operand c of shfl packs two fields. Bits 0 to 4 are the lowest lane to read from for
.up, and the highest for the other modes. Bits 8 to 12 are 32 less the width. So
for a width w it is (32 - w) << 8 for .up, and that plus 31 otherwise.

A lane whose source is out of range silently keeps its own value. With this c
that holds for all lanes, or c is a width that stands in the place of a field.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .b32 %x;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	mov.u32 %x, %tid.x;
-	shfl.sync.up.b32 %x, %x, 1, 31, -1;
+	shfl.sync.up.b32 %x, %x, 1, 0, -1;
	st.u32 [%out], %x;
}`,
	function: func(p *pass) {
		if p.Traits&analysis.Shuffles == 0 {
			return
		}
		for _, i := range p.Instrs {
			if p.Ops[i].Kind == analysis.Shuffle {
				p.checkClamp(i)
			}
		}
	},
}

func (p *pass) checkClamp(instr int32) {
	const lanes = analysis.WarpSize - 1
	in := &p.Code[instr]
	c, ok := p.Fact(instr, &in.Operands[3]).Constant()
	if !ok {
		return
	}
	segment, up := c>>8&lanes, in.Has(".up")
	clamp, inside, right := c&lanes&^segment, lanes&^segment, segment<<8|lanes
	if up {
		right = segment << 8
	}
	b, fixed := p.Fact(instr, &in.Operands[2]).Constant()
	if b &= inside; !fixed {
		b = 1
	}
	// Whether no lane gets the value that it asks for. Any other clamp may be the end of a short group.
	useless := clamp < b && clamp&(clamp+1) == 0
	if up {
		useless = clamp == inside
	}
	switch {
	case inside&(inside+1) != 0 && segment&(segment-1) == 0:
		p.warn(instr, "the shuffle has a width of %d in bits 8 to 12 of c, where 32 less the width belongs", segment).
			remedy("write %#x", right&lanes|(analysis.WarpSize-segment)<<8)
	case int32(c) == -1:
		p.warn(instr, "c has all its bits set, so each lane of this %s reads itself", in.Text).remedy("write %#x for c", right&lanes)
	case inside == 0 || b == 0:
	case useless:
		p.warn(instr, "with the clamp %d in c, the source of this %s is out of range", c&lanes, in.Text).remedy("write %#x for c", right)
	case segment == 0 && (clamp == 8 || clamp == 16):
		p.warn(instr, "c is %d, which is a width where a clamp belongs", clamp).remedy("write %#x", right|(analysis.WarpSize-clamp)<<8)
	}
}
