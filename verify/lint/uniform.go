package lint

import "github.com/ptxtool/ptxtool/verify/lint/internal/analysis"

var uniOnDivergent = rule{
	code:    "uni-on-divergent",
	summary: ".uni is claimed for something that differs within a warp",
	doc: `.uni promises that all active lanes of a warp have the same guard and the same
target, and ldu that they have the same address. ptxas relies on the promise.
Here the value follows from the index of the thread, or from an atomic.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .pred %odd;
	.reg .b32 %i;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	mov.u32 %i, %tid.x;
	and.b32 %i, %i, 1;
	setp.ne.u32 %odd, %i, 0;
-	@%odd bra.uni DONE;
+	@%odd bra DONE;
	st.u32 [%out], %i;
DONE:
	ret;
}`,
	supposes: true,
	function: func(p *pass) {
		if p.Traits&analysis.Uniform == 0 {
			return
		}
		for _, i := range p.Instrs {
			if !p.Ops[i].Is(analysis.Uniform) {
				continue
			}
			switch in := &p.Code[i]; in.Opcode {
			case "ldu":
				p.checkUniform(i, "address", p.Value(i, &in.Operands[1]), "use ld")
				continue
			case "brx":
				p.checkUniform(i, "index", p.Value(i, &in.Operands[0]), "leave out .uni")
			case "call":
				_, callee, _ := in.Call()
				p.checkUniform(i, "callee", p.Value(i, callee), "leave out .uni")
			}
			p.checkUniform(i, "guard", p.Guard(i), "leave out .uni")
		}
	},
}

func (p *pass) checkUniform(instr int32, what phrase, value int32, remedy phrase) {
	if value != none && p.SplitsWarp(instr, value) && p.fresh(instr) {
		p.warn(instr, "the %s of this %s differs among the lanes of a warp", what, p.Code[instr].Text).
			see(p.span(p.Source(value)), "this differs among them").remedy("%s", remedy)
	}
}
