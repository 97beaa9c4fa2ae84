package lint

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

// pointerUse is an access that every call of a function makes through one of its parameters.
type pointerUse struct {
	analysis.Place
	offset int64
	exact  bool // nothing but offset is added
}

// pointerUses returns the accesses near the start of a device function, by the number of their parameter.
func (p *pass) pointerUses() (uses map[int][]pointerUse) {
	const maxAccesses = 16
	for i := range min(len(p.Accesses), maxAccesses) {
		a := &p.Accesses[i]
		if n, offset, exact := p.BaseParameter(a.Instr, a.Operand); n != none && p.always(a.Instr) {
			if uses == nil {
				uses = map[int][]pointerUse{}
			}
			uses[n] = append(uses[n], pointerUse{a.Place, offset, exact})
		}
	}
	return uses
}

// checkArguments reports each address that the function passes, and that does not
// suit what the callee does with it. The format takes the address and the callee.
func (p *pass) checkArguments(format string, isWrong func(use pointerUse, address analysis.Fact, v *verify.Variable) bool) {
	for _, a := range p.passed {
		callee, address := p.summaryOf(a.callee), p.Fact(a.instr, a.operand)
		v, n := p.Variable(address), a.number
		holds := func() bool {
			return slices.ContainsFunc(callee.pointers[n], func(use pointerUse) bool { return isWrong(use, address, v) })
		}
		if holds() || !callee.visited && a.callee.Linkage != ".extern" {
			source, _ := p.Trace(a.instr, a.operand, func(f analysis.Fact) bool { return f.Origins == address.Origins })
			p.warn(a.instr, format, describe(address.Origins), a.callee.Name).see(p.span(source), "the address comes from here").holds = holds
		}
	}
}

// passedAddress is an argument that is known to be an address.
type passedAddress struct {
	callee  *verify.Function
	number  int
	instr   int32 // that has the operand
	operand *verify.Operand
}

// notePassed adds the addresses that a call passes to p.passed, unless the callee is known to have no use for them.
func (p *pass) notePassed(call int32, f *verify.Function, callee *summary) {
	if f.Linkage == ".extern" && callee.pointers == nil && (f.Name == "vprintf" || f.Name == "free") {
		generic := []pointerUse{{Place: analysis.Place{Space: isa.Generic, Allowed: ^analysis.Origins(0)}}}
		callee.pointers = map[int][]pointerUse{0: generic, 1: generic}
	}
	if (callee.visited || f.Linkage == ".extern") && callee.pointers == nil {
		return
	}
	_, _, args := p.Code[call].Call()
	for n := range args {
		if instr, o := p.Passed(call, &args[n]); o != nil {
			if address := p.Fact(instr, o); address.Origins&analysis.Plain == 0 && (address.Origins&analysis.Host == 0 || address.Cut()) {
				p.passed = append(p.passed, passedAddress{f, n, instr, o})
			}
		}
	}
}
