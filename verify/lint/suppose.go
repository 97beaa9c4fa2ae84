package lint

import (
	"maps"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// maxSupposed is how many of the first parameters of a function may be taken for an index.
const maxSupposed = 8

// supposeIndexes checks a device function as if one parameter after another
// were the index of the thread. A warning stands if some call passes that.
func (p *pass) supposeIndexes(rules []*rule) {
	if p.Kernel || p.Traits&(analysis.Synchronizes|analysis.Uniform) == 0 || !slices.ContainsFunc(p.Instrs, p.needsUniformity) {
		return
	}
	own, reported := p.summaryOf(p.Function), p.reported
	for n, param := range p.Params[:min(len(p.Params), maxSupposed)] {
		if len(param.Syntax.Dims) > 0 {
			continue
		}
		before := len(p.warnings)
		p.Suppose(param)
		p.reported = maps.Clone(reported)
		for _, r := range rules {
			if r.supposes {
				p.run(r)
			}
		}
		for _, w := range p.warnings[before:] {
			own.sensitive |= 1 << n
			holds := w.holds
			w.supposed, w.holds = true, func() bool {
				w.see(own.indexes[n], "this call passes a %s that differs among them", param.Name)
				return own.indexes[n] != (ast.Span{}) && (holds == nil || holds())
			}
		}
	}
}

func (p *pass) needsUniformity(instr int32) bool {
	return p.Ops[instr].Is(analysis.Synchronizes) || p.Ops[instr].Is(analysis.Uniform) && p.Code[instr].Guard != verify.NoGuard
}

// noteIndexes records the arguments of a call that differ within a warp, if that can matter.
func (p *pass) noteIndexes(call int32, f *verify.Function, callee *summary) {
	if callee.visited && callee.sensitive == 0 || f.Linkage == ".extern" {
		return
	}
	_, _, args := p.Code[call].Call()
	indexes := callee.indexes
	for n := range args[:min(len(args), maxSupposed)] {
		instr, o := p.Passed(call, &args[n])
		if o == nil {
			instr, o = call, &args[n]
		}
		if bound, ok := p.Fact(instr, o).Constant(); ok && bound != 0 && bound%analysis.WarpSize == 0 {
			return // the callee may compare with this, and then no warp is split
		}
		if callee.sensitive>>n&1 == 1 && !p.Kernel {
			p.noteHandedIndex(call, instr, o, parameter{callee, n})
		}
		if indexes[n] == (ast.Span{}) && p.IsIndex(instr, o) && !p.Never(call) {
			indexes[n] = p.span(call)
		}
	}
	for n, at := range indexes {
		parameter{callee, n}.receiveIndex(at)
	}
}

type parameter struct {
	of     *summary
	number int
}

// noteHandedIndex links a parameter that every call of the function passes on, unchanged but for an offset.
func (p *pass) noteHandedIndex(call, instr int32, o *verify.Operand, to parameter) {
	if n, _, exact := p.BaseParameter(instr, o); exact && n < maxSupposed && p.always(call) {
		own := p.summaryOf(p.Function)
		own.sensitive, own.handedTo[n] = own.sensitive|1<<n, append(own.handedTo[n], to)
		to.receiveIndex(own.indexes[n])
	}
}

// receiveIndex notes a call that passes the index of the thread, if it is the first.
func (param parameter) receiveIndex(call ast.Span) {
	if known := &param.of.indexes[param.number]; call != (ast.Span{}) && *known == (ast.Span{}) {
		*known = call
		for _, next := range param.of.handedTo[param.number] {
			next.receiveIndex(call)
		}
	}
}
