package lint

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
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

// maxUses is how many parameters of a function, and how many uses of each, are kept.
const maxUses = 16

func (s *summary) addUse(n int, use pointerUse) {
	if s.pointers == nil {
		s.pointers = map[int][]pointerUse{}
	}
	if uses := s.pointers[n]; len(uses) < maxUses && (uses != nil || len(s.pointers) < maxUses) {
		s.pointers[n] = append(uses, use)
	}
}

// noteAccesses records the accesses near the start of a device function.
func (p *pass) noteAccesses(own *summary) {
	for i := range min(len(p.Accesses), maxUses) {
		a := &p.Accesses[i]
		if n, offset, exact := p.AccessedParameter(a); n != none && p.always(a.Instr) {
			own.addUse(n, pointerUse{beforeCvta(a), offset, exact})
			if a.Reads {
				own.outcome.ReadsThrough |= 1 << n
			}
		}
	}
}

// beforeCvta returns what an access through a parameter needs of it. The address is of a known kind only if it has been converted.
func beforeCvta(a *analysis.Access) analysis.Place {
	place, origins := a.Place, a.Address.Origins
	switch {
	case origins == analysis.Plain:
	case origins&analysis.Windows != 0:
		place.Space = isa.Generic
	default:
		place.Space = spaceOf(origins)
	}
	return place
}

// handover is a parameter that every call of a function passes on, with an offset.
type handover struct {
	from   int
	to     parameter
	offset int64
	exact  bool
}

// mayUsePointers reports whether accesses through the parameters of f are known, or may yet be.
func (s *summary) mayUsePointers(f *verify.Function) bool {
	return s.pointers != nil || s.handovers != nil || !s.visited && f.Linkage != ".extern"
}

// uses is for the end of the module. It forgets the handovers, and so ends on recursion.
func (s *summary) uses(n int) []pointerUse {
	handovers := s.handovers
	s.handovers = nil
	for _, h := range handovers {
		for _, use := range h.to.of.uses(h.to.number) {
			s.addUse(h.from, pointerUse{use.Place, use.offset + h.offset, use.exact && h.exact})
		}
	}
	return s.pointers[n]
}

// noteHandedOn records the parameters that a call passes on, unless the callee is known to have no use for them.
func (p *pass) noteHandedOn(call int32, f *verify.Function, own, callee *summary) {
	if p.Kernel || !callee.mayUsePointers(f) || callee == own || len(own.handovers) >= maxUses {
		return
	}
	_, _, args := p.Code[call].Call()
	for n := range args {
		if callee.visited && callee.handovers == nil && callee.pointers[n] == nil {
			continue
		}
		if instr, o := p.PassedFirst(call, &args[n]); o != nil {
			if param, offset, exact := p.BaseParameter(instr, o); param != none && p.always(call) {
				own.handovers = append(own.handovers, handover{param, parameter{callee, n}, offset, exact})
			}
		}
	}
}

// argumentCheck finds an address that does not suit what the callee does with it.
type argumentCheck struct {
	format  string // takes the address and the callee
	isWrong func(pointerUse, *passedAddress) bool
}

// checkArguments is for the end of the module, when all callees are known.
func (p *pass) checkArguments(check argumentCheck) {
	for i := range p.passed {
		a := &p.passed[i]
		if slices.ContainsFunc(a.callee.uses(a.number), func(use pointerUse) bool { return check.isWrong(use, a) }) {
			p.warnAt(a.at, check.format, describe(a.address.Origins), a.calleeName).see(a.source, "the address comes from here").place = a.place
		}
	}
}

// passedAddress is an argument that is known to be an address.
type passedAddress struct {
	callee      *summary
	calleeName  string
	number      int
	address     analysis.Fact
	addressBits int
	aligned     bool             // it is made from a pointer that the host has aligned
	variable    *verify.Variable // or nil
	at, source  ast.Span
	place       ast.Place
}

// notePassed adds the addresses that a call passes to p.passed, unless the callee is known to have no use for them.
func (p *pass) notePassed(call int32, f *verify.Function, callee *summary) {
	if f.Linkage == ".extern" && callee.pointers == nil && (f.Name == "vprintf" || f.Name == "free" || f.Name == "__assertfail") {
		generic := []pointerUse{{Place: analysis.Place{Space: isa.Generic, Allowed: ^analysis.Origins(0)}}}
		callee.pointers = map[int][]pointerUse{0: generic, 1: generic, 3: generic}
	}
	if !callee.mayUsePointers(f) {
		return
	}
	_, _, args := p.Code[call].Call()
	for n := range args {
		if instr, o := p.PassedFirst(call, &args[n]); o != nil {
			if address := p.Fact(instr, o); address.Origins&analysis.Plain == 0 && !p.Never(instr) {
				source, _ := p.Trace(instr, o, func(other analysis.Fact) bool { return other.Origins == address.Origins })
				p.passed = append(p.passed, passedAddress{
					callee: callee, calleeName: f.Name, number: n, address: address, addressBits: p.Program.AddressBits,
					aligned: address.Pointee() && !p.TestsAlignment(address), variable: p.Variable(address), at: p.span(instr), source: p.span(source), place: p.place(instr),
				})
			}
		}
	}
}
