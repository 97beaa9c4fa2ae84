package lint

import "github.com/ptxtool/ptxtool/verify"

var constantTooWide = rule{
	code:    "constant-too-wide",
	summary: "a constant does not fit where it stands",
	doc: `ptxas keeps the low bits of an integer that is too wide for its instruction or its
variable, and says nothing. A constant fits if it does as a signed or as an
unsigned number. A floating-point constant is too wide if it becomes infinite.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .b64 %out;
	ld.param.u64 %out, [out];
-	st.u16 [%out], 70000;
+	st.u32 [%out], 70000;
}`,
	function: func(p *pass) {
		for i := range p.Code {
			p.checkConstants(int32(i), p.Code[i].Operands)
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
		case o.Elems != nil && o.Kind != verify.BranchTable:
			p.checkConstants(instr, o.Elems)
		case !o.Is(verify.Truncated):
		case o.Type.IsFloat():
			p.warn(instr, "a constant is too large for %s, and becomes infinite", o.Type)
		default:
			p.warn(instr, "a constant does not fit in the %d bits that %s takes, and is cut to %#x", o.Type.Bits(), p.Code[instr].Text, o.Value)
		}
	}
}
