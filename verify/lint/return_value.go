package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var missingReturnValue = rule{
	code:    "missing-return-value",
	summary: "a function returns without its result",
	doc: `The function has a result, and a thread can return without having written it, or
without the part of it that a caller computes with.

A path that ends in trap or exit needs no result. Nor does a function whose
callers are all in the module, and all ignore it.`,
	example: `
.visible .func (.param .b32 y) twice(.param .b32 x)
{
	.reg .b32 %x;
	ld.param.b32 %x, [x];
	add.u32 %x, %x, %x;
+	st.param.b32 [y], %x;
	ret;
}`,
	function: func(p *pass) {
		for _, u := range p.unwritten {
			if v := u.Variable; v != nil && v.Role == verify.Result && (u.Register != none || p.Ops[u.Reader].Kind != analysis.Load) && p.fresh(u.Use) {
				own, maybeEmpty := p.summaryOf(p.Function), v.Size == 1 && len(v.Syntax.Dims) > 0
				p.warn(u.Use, "%s returns here without having written its result %s", p.Name, v.Name).
					remedy("write it on every path, or end this one with trap").
					holds = func() bool { return !maybeEmpty && (own.resultWanted || !own.called) }
			}
		}
		for i, f := range p.calls {
			results, _, _ := p.Code[i].Call()
			for n := range results {
				if results[n].Kind == verify.Var {
					p.checkResultBytes(i, f, n, p.Program.Variables[results[n].Index])
				}
			}
		}
	},
}

func (p *pass) checkResultBytes(call int32, f *verify.Function, n int, v *verify.Variable) {
	needed, callee := p.usages[v.Index].Needed, p.summaryOf(f)
	lacks := func() bool {
		return n < len(callee.results) && callee.results[n].Stored != 0 && needed&^callee.results[n].Stored != 0
	}
	if lacks() || !callee.visited && needed > 0xF && f.Linkage != ".extern" {
		p.warn(call, "%s never stores a part of its result that is needed here", f.Name).declared(v).holds = lacks
	}
}
