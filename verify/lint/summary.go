package lint

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// summary is what callers and callees need to know of each other once their code is gone.
type summary struct {
	visited bool
	params  []analysis.Usage
	barrier bool              // every call of it meets an aligned barrier
	callees []*summary        // that every call of it calls, and that may have one
	spaces  map[int]isa.Space // in which every call of it uses a parameter as an address
	called  bool
	taken   analysis.Usage // what the callers do with its result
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

// meetsBarrier is for the end of the module. It forgets the callees, and so ends on recursion.
func (s *summary) meetsBarrier() bool {
	callees := s.callees
	s.callees = nil
	s.barrier = s.barrier || slices.ContainsFunc(callees, (*summary).meetsBarrier)
	return s.barrier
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
	for _, i := range p.Calls {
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
	own.visited, own.params = true, make([]analysis.Usage, len(p.Params))
	for i, v := range p.Params {
		own.params[i] = p.usages[v.Index]
	}
	always := func(i int32) bool {
		return !p.Kernel && p.Code[i].Guard == verify.NoGuard && p.BlockFollows(flow.Entry, p.Graph.BlockOf[i])
	}
	const maxAccesses = 16
	for i := 0; i < min(len(p.Accesses), maxAccesses) && !p.Kernel; i++ {
		a := &p.Accesses[i]
		if n := p.BaseParameter(a); n != none && p.Code[a.Instr].Guard == verify.NoGuard && (p.Graph.BlockOf[a.Instr] == flow.Entry+1 || always(a.Instr)) {
			if own.spaces == nil {
				own.spaces = map[int]isa.Space{}
			}
			own.spaces[n] = a.Space
		}
	}
	for i, f := range p.calls {
		callee := p.summaryOf(f)
		if callee.called = true; p.mayHaveBarrier(f) && always(i) {
			own.callees = append(own.callees, callee)
		}
		results, _, _ := p.Code[i].Call()
		for _, o := range results {
			usage := analysis.Usage{Loaded: 1}
			if o.Kind == verify.Var {
				usage = p.usages[o.Index]
			}
			callee.taken.Loaded |= usage.Loaded
			callee.taken.Needed |= usage.Needed
		}
	}
	if p.Traits&analysis.Synchronizes != 0 {
		for _, i := range p.Instrs {
			own.barrier = own.barrier || p.Ops[i].Kind == analysis.Barrier && p.Ops[i].Is(analysis.Aligned) && always(i)
		}
	}
}
