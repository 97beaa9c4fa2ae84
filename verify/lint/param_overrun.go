package lint

import (
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var paramOverrun = rule{
	code:    "param-overrun",
	summary: "an access goes past the end of a parameter",
	doc: `The load or store is wider than the parameter, argument or result, or starts past
its end. It reaches whatever is laid out next. Often the declaration has the size
of the source type, and the access that of a register.`,
	example: `
-.visible .entry k(.param .u64 out, .param .u32 n)
+.visible .entry k(.param .u64 out, .param .u64 n)
{
	.reg .b64 %out, %n;
	ld.param.u64 %out, [out];
	ld.param.u64 %n, [n];
	st.u64 [%out], %n;
}`,
	function: func(p *pass) {
		for i := range p.Accesses {
			a := &p.Accesses[i]
			switch v := p.Variable(a.Address); {
			case v == nil || v.Space != isa.Param || v.Size == 0:
			case p.overruns(a):
				p.warnOutside(a, v, int64(a.Address.Offset), "")
			case !a.Address.Exact() && a.Address.Stride() < 64 && p.budget > 0:
				p.checkVaryingOffset(a, v)
			}
		}
	},
}

func (p *pass) overruns(a *analysis.Access) bool {
	v := p.Variable(a.Address)
	return v != nil && v.Space == isa.Param && v.Size > 0 && a.Address.Exact() && !within(v, int64(a.Address.Offset), a.Size)
}
