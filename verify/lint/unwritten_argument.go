package lint

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var unwrittenArgument = rule{
	code:    "unwritten-argument",
	summary: "a call passes an argument that has not been stored",
	doc: `Each .param that a call passes must be filled with st.param first. This one is not
stored at all, is skipped on some path, or lacks bytes that the callee computes
with.

An argument that the callee never loads is not reported, and nor is padding.`,
	example: `
.extern .func use(.param .b32 x);

.visible .entry k()
{
	.param .b32 arg;
+	st.param.b32 [arg], 7;
	call use, (arg);
}`,
	function: func(p *pass) {
		for _, u := range p.unwritten {
			if u.Variable != nil && u.Register == none && u.Variable.Role != verify.Result && p.Ops[u.Reader].Kind == analysis.Call {
				p.warnArgument(u)
			}
		}
		for i, f := range p.calls {
			_, _, args := p.Code[i].Call()
			for n := range args {
				if args[n].Kind == verify.Var {
					p.checkArgumentBytes(i, f, n, p.Program.Variables[args[n].Index])
				}
			}
		}
	},
}

func (p *pass) warnArgument(u analysis.Unwritten) {
	v, f := u.Variable, p.callee(u.Reader)
	_, _, args := p.Code[u.Reader].Call()
	n := slices.IndexFunc(args, func(o verify.Operand) bool { return o.Kind == verify.Var && o.Index == v.Index })
	callee, maybeEmpty := p.summaryOf(f), v.Size == 1 && len(v.Syntax.Dims) > 0
	p.warn(u.Reader, "this passes %s, which %s", v.Name, notStored(u)).
		remedy("store it with st.param before the call").holds = func() bool {
		if n < len(callee.params) && !maybeEmpty {
			return callee.params[n].Loaded != 0
		}
		return !maybeEmpty
	}
}

func (p *pass) checkArgumentBytes(call int32, f *verify.Function, n int, v *verify.Variable) {
	stored, callee := p.usages[v.Index].Stored, p.summaryOf(f)
	// What a function of another module needs is not known, but it has no use for a parameter that is left half empty.
	lacksField := f.Linkage == ".extern" && p.LacksField(v, stored)
	lacks := func() bool { return lacksField || n < len(callee.params) && callee.params[n].Needed&^stored != 0 }
	if stored != 0 && bits.OnesCount64(stored) < int(min(v.Size, 64)) && v.Role == verify.Ordinary && (lacks() || !callee.visited) {
		p.warn(call, "this passes %s with a part that nothing has stored, and %s needs that part", v.Name, f.Name).declared(v).holds = lacks
	}
}
