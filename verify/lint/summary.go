package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// summary is what callers and callees need to know of each other once their code is gone.
type summary struct {
	visited         bool
	params, results []analysis.Usage
	barrier         bool // every call of it meets an aligned barrier
	called          bool
	resultWanted    bool // some caller takes its result
}

func (p *pass) summaryOf(f *verify.Function) *summary {
	if p.summaries == nil {
		p.summaries = map[*verify.Function]*summary{}
	}
	s := p.summaries[f]
	if s == nil {
		s = new(summary)
		p.summaries[f] = s
	}
	return s
}

// callee returns the function that an instruction calls by name, or nil.
func (p *pass) callee(instr int32) *verify.Function {
	if p.Ops[instr].Kind == analysis.Call {
		if _, callee, _ := p.Code[instr].Call(); callee.Kind == verify.Func {
			return p.Program.Functions[callee.Index]
		}
	}
	return nil
}

// calls yields the calls by name, and their callees.
func (p *pass) calls(yield func(int32, *verify.Function) bool) {
	if p.Traits&analysis.Calls == 0 {
		return
	}
	for i := range p.Instrs {
		if f := p.callee(i); f != nil && !yield(i, f) {
			return
		}
	}
}

func (p *pass) summarize() {
	if p.usages = nil; p.Kernel && p.Traits&analysis.Calls == 0 {
		return
	}
	p.usages = p.Usages()
	own := p.summaryOf(p.Function)
	usages := func(variables []*verify.Variable) []analysis.Usage {
		list := make([]analysis.Usage, len(variables))
		for i, v := range variables {
			list[i] = p.usages[v.Index]
		}
		return list
	}
	own.visited, own.params, own.results = true, usages(p.Params), usages(p.Results)
	always := func(i int32) bool {
		return !p.Kernel && p.Code[i].Guard == verify.NoGuard && p.BlockFollows(flow.Entry, p.Graph.BlockOf[i])
	}
	for i, f := range p.calls {
		callee := p.summaryOf(f)
		callee.called, own.barrier = true, own.barrier || callee.barrier && always(i)
		results, _, _ := p.Code[i].Call()
		for _, o := range results {
			callee.resultWanted = callee.resultWanted || o.Kind != verify.Var || p.usages[o.Index].Loaded != 0
		}
	}
	if p.Traits&analysis.Synchronizes != 0 {
		for i := range p.Instrs {
			own.barrier = own.barrier || p.Ops[i].Kind == analysis.Barrier && p.Ops[i].Is(analysis.Aligned) && always(i)
		}
	}
}
