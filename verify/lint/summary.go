package lint

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// summary is what callers and callees need to know of each other once their code is gone.
type summary struct {
	visited       bool
	params        []analysis.Usage
	barrier       bool                 // every call of it meets an aligned barrier
	callees       []*summary           // that every call of it calls, and that may have one
	pointers      map[int][]pointerUse // by the number of the parameter
	handovers     []handover
	maskParameter int    // one more than the number of a parameter that every lane starts by using as a member mask, or 0
	wholeWarp     bool   // every call of it meets a member mask of all lanes
	lanes         uint64 // the threads that surely call it
	partial       bool   // it has a member mask that leaves out lanes
	outcome       analysis.Outcome
	called        bool
	resumed       bool           // some caller has more to do after it
	taken         analysis.Usage // what the callers do with its result

	sensitive uint8                    // the parameters that must not be the index of the thread
	indexes   [maxSupposed]ast.Span    // for each parameter, a call that passes that
	handedTo  [maxSupposed][]parameter // the sensitive ones that each is passed on to
}

func (p *pass) outcomeOf(f *verify.Function) analysis.Outcome { return p.summaryOf(f).outcome }

func (p *pass) summaryOf(f *verify.Function) *summary {
	if p.summaries == nil {
		p.summaries = map[*verify.Function]*summary{}
	}
	s := p.summaries[f]
	if s == nil {
		s = &summary{outcome: analysis.SystemOutcome(f)}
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

// always reports whether every call of a device function executes an instruction.
func (p *pass) always(instr int32) bool {
	block := p.Graph.BlockOf[instr]
	return !p.Kernel && p.Code[instr].Guard == verify.NoGuard && (block == flow.Entry+1 || p.BlockFollows(flow.Entry, block))
}

func (p *pass) summarize() {
	if p.usages = nil; p.Kernel && p.Traits&analysis.Calls == 0 {
		return
	}
	p.usages = p.Usages()
	own := p.summaryOf(p.Function)
	own.visited, own.params = true, make([]analysis.Usage, len(p.Params))
	own.outcome = p.Outcome()
	for i, v := range p.Params {
		own.params[i] = p.usages[v.Index]
	}
	if !p.Kernel {
		p.noteAccesses(own)
	}
	for i, f := range p.calls {
		callee := p.summaryOf(f)
		if callee.called = true; p.mayHaveBarrier(f) && p.always(i) {
			own.callees = append(own.callees, callee)
		}
		callee.resumed = callee.resumed || int(i)+1 < len(p.Code) && p.Ops[i+1].Kind != analysis.Return && p.Ops[i+1].Kind != analysis.Jump && p.Code[i+1].Opcode != "exit"
		p.noteIndexes(i, f, callee)
		p.notePassed(i, f, callee)
		p.noteHandedOn(i, f, own, callee)
		if callee.partial && p.Kernel {
			if crowd := p.Crowd(i, true); crowd.Doubt == analysis.Certain {
				callee.lanes |= crowd.Threads
			}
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
	own.barrier = slices.ContainsFunc(p.Barriers, func(i int32) bool { return p.Ops[i].Is(analysis.Aligned) && p.always(i) })
}
