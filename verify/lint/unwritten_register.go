package lint

import "github.com/ptxtool/ptxtool/verify/lint/internal/analysis"

var unwrittenRegister = rule{
	code:    "unwritten-register",
	summary: "a register is read that nothing has written",
	doc: `No path leads from a write of the register to this read, so it holds whatever
the hardware left there. The usual causes are a wrong number in a name, a write
that comes too late, a sum that is never set to zero, and a declaration in an
inner block that hides the register that was meant.

To copy such a value or to compute with it is harmless. It is reported once it
decides a branch, forms an address, or is stored or passed on.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.reg .b32 %r<3>;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	mov.u32 %r0, %tid.x;
-	add.u32 %r2, %r1, 1;
+	add.u32 %r2, %r0, 1;
	st.u32 [%out], %r2;
}`,
	function: func(p *pass) {
		for _, u := range p.unwritten {
			if u.Always && p.inRegister(u) && p.freshAt(u.Reader, u.Register) {
				p.warnUnwritten(u)
			}
		}
	},
}

// inRegister reports whether a finding is about an ordinary register of the
// function. Other functions can write one that is declared at module scope.
func (p *pass) inRegister(u analysis.Unwritten) bool {
	if u.Variable != nil || u.Register == p.Carry() {
		return false
	}
	declaration := p.Registers[u.Register].Syntax
	return declaration == nil || declaration.Start >= p.Syntax.Start
}

func (p *pass) warnUnwritten(u analysis.Unwritten) {
	r := &p.Registers[u.Register]
	write := p.FirstWrite(u.Register)
	if write != none {
		p.warn(u.Reader, "%s is read before it is written", r.Name).
			see(p.span(write), "it is written only here").see(p.span(u.Use), "the value is used here").remedy("give it a value first")
		return
	}
	w := p.warn(u.Reader, "%s is read but never written", r.Name).see(p.span(u.Use), "the value is used here")
	if len(p.Registers) > 1<<12 {
		return
	}
	for _, other := range p.Registers {
		if other.Name == r.Name && other.Syntax != r.Syntax {
			w.see(other.Syntax.Span, "this declares another register of that name")
			return
		}
	}
}
