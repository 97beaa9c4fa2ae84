package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var constantTooWide = rule{
	code:    "constant-too-wide",
	summary: "a constant does not fit where it stands",
	doc: `ptxas keeps the low bits of an integer that is too wide for its instruction or its
variable, and says nothing. A constant fits if it does as a signed or as an
unsigned number. A floating-point constant is too wide if it becomes infinite.

Some operands are narrower than their type: the table of lop3 has 8 bits, the
selector of prmt 16, and the distance of a shuffle 5.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .b64 %out;
	ld.param.u64 %out, [out];
-	st.u16 [%out], 70000;
+	st.u32 [%out], 70000;
}`,
	function: func(p *pass) {
		if !p.Truncates && p.Traits&analysis.HasField == 0 {
			return
		}
		for i, op := range p.Ops {
			if p.Truncates || op.Is(analysis.HasField) {
				p.checkConstants(int32(i), p.Code[i].Operands)
			}
		}
	},
	variable: func(p *pass, v *verify.Variable) {
		if v.Truncated != nil {
			p.warnAt(v.Truncated.Bounds(), "this value does not fit in the %s of %s", v.Type, v.Name).declared(v)
		}
	},
}

func (p *pass) checkConstants(instr int32, operands []verify.Operand) {
	for i := range operands {
		switch o := &operands[i]; {
		case o.Kind != verify.Immediate:
			if o.Kind != verify.Reg && o.Kind != verify.BranchTable && o.Kind != verify.CallTable && o.Elems != nil {
				p.checkConstants(instr, o.Elems)
			}
		case !o.Is(verify.Truncated):
			if i >= 2 && o.Value >= analysis.WarpSize {
				p.checkField(instr, i, o)
			}
		case o.Type.IsFloat():
			p.warn(instr, "a constant is too large for %s, and becomes infinite", o.Type)
		default:
			p.warn(instr, "a constant does not fit in the %d bits that %s takes, and is cut to %#x", o.Type.Bits(), p.Code[instr].Text, o.Value)
		}
	}
}

// checkField is for the operands of which an instruction reads only the low bits.
func (p *pass) checkField(instr int32, index int, o *verify.Operand) {
	in, width := &p.Code[instr], 0
	switch {
	case index == 4 && in.Opcode == "lop3" && int32(o.Value) > 0:
		width = 8
	case index == 3 && in.Opcode == "prmt":
		width = 16
	case index == 2 && p.Ops[instr].Kind == analysis.Shuffle && !in.Has(".idx") && int32(o.Value) > 0:
		width = 5
	}
	if width > 0 && o.Value>>width != 0 {
		p.warn(instr, "%s reads only %d bits of %#x", in.Text, width, o.Value)
	}
}
