package lint

import (
	"math/bits"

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
					holds = func() bool { return !maybeEmpty && (own.taken.Loaded != 0 || !own.called) }
			}
		}
		if len(p.Results) == 1 {
			p.checkResultBytes(p.Results[0])
		}
	},
}

func (p *pass) checkResultBytes(v *verify.Variable) {
	stored, own := p.usages[v.Index].Stored, p.summaryOf(p.Function)
	if stored == 0 || bits.OnesCount64(stored) >= int(min(v.Size, 64)) {
		return
	}
	last := int32(len(p.Code) - 1)
	for i := last; i >= 0; i-- {
		if p.Ops[i].Kind == analysis.Return {
			last = i
			break
		}
	}
	lacksField := p.LacksField(v, stored)
	p.warn(last, "%s never stores a part of its result %s that a caller needs", p.Name, v.Name).declared(v).
		holds = func() bool { return own.taken.Needed&^stored != 0 || lacksField && !own.called }
}
