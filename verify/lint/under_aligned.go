package lint

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var underAlignedVariable = rule{
	code:    "under-aligned-variable",
	summary: "a variable is aligned less than an access to it needs",
	doc: `The access is aligned only if the variable is, and the declaration does not ask
for that much. It works until some other variable moves this one. An array of .b8
without .align may start anywhere.`,
	example: `
-.extern .shared .align 8 .b8 pool[];
+.extern .shared .align 16 .b8 pool[];

.visible .entry k()
{
	st.shared.v4.u32 [pool], {1, 2, 3, 4};
}`,
	function: func(p *pass) {
		for a, v := range p.underAligned {
			if !isLogarithm(v, a) && p.freshAt(a.Instr, v.Index) {
				p.warnUnderAligned(a, v).remedy("declare it with .align %d", a.Align)
			}
		}
	},
	argument: argumentCheck{"this passes %s, but an access in %s needs more alignment than that variable has", func(use pointerUse, a *passedAddress) bool {
		return a.variable != nil && use.exact && a.address.Exact() && a.variable.Align < int64(use.Align)
	}},
}

// underAligned yields the accesses that need more alignment than their variables have.
func (p *pass) underAligned(yield func(*analysis.Access, *verify.Variable) bool) {
	for i := range p.Accesses {
		a := &p.Accesses[i]
		if v := p.Variable(a.Address); v != nil && v.Align < int64(a.Align) && !p.overruns(a) && !isDynamicTile(v, a) && !p.TestsAlignment(a.Address) {
			if residue, known := a.Address.Residue(a.Align); (!known || residue == 0) && !yield(a, v) {
				return
			}
		}
	}
}

// isDynamicTile reports whether a tensor copy works on dynamic shared memory. Triton
// declares that with .align 16, and counts on its being the first variable.
func isDynamicTile(v *verify.Variable, a *analysis.Access) bool {
	return a.Align == analysis.TensorAlign && v.Align >= 16 && !hasSize(v)
}

func (p *pass) warnUnderAligned(a *analysis.Access, v *verify.Variable) *warning {
	return p.warn(a.Instr, "%s needs an alignment of %d, but %s has only %d", p.Code[a.Instr].Text, a.Align, v.Name, v.Align).declared(v)
}
