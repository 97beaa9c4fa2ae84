package analysis

import "github.com/ptxtool/ptxtool/verify"

// Footprint is a Sum in each thread of a Crowd, but for the Rest of its terms, which have no formula.
type Footprint struct {
	Offsets [CrowdSize]int64
	Rest    Sum
}

// Footprint evaluates s as far as it can.
func (f *Func) Footprint(s *Sum) (p Footprint) {
	for i := range p.Offsets {
		p.Offsets[i] = s.Constant
	}
	for _, t := range s.terms[:s.count] {
		formula := f.Formula(t.value)
		if formula == nil {
			p.Rest.add(t)
			continue
		}
		for i := range p.Offsets {
			p.Offsets[i] += t.factor * int64(formula.At(i))
		}
	}
	for i, offset := range p.Offsets {
		p.Offsets[i] = int64(int32(offset)) // the upper half does not show where the code's own sums wrapped
	}
	return p
}

// RestIsAlike reports whether the Rest of p leaves the same remainder in all the lanes of a warp.
func (f *Func) RestIsAlike(p *Footprint, modulus uint8) bool {
	for _, t := range p.Rest.terms[:p.Rest.count] {
		if t.name.kind != verify.Reg || t.factor%int64(modulus) == 0 {
			continue
		}
		s := f.spreadOf(t.name.index)
		if instr := f.SSA.Values[t.name.index].Instr; t.name.offset == productOnly {
			operands := f.Code[instr].Operands
			s = f.operandSpread(instr, &operands[1]).or(f.operandSpread(instr, &operands[2]))
		}
		if s.lanes != 0 || s.murky {
			return false
		}
	}
	return true
}

// RestIsAddress reports whether the Rest of p is just the address of a variable.
func (p *Footprint) RestIsAddress() bool { return p.Rest.isAddress() }

// Overlap reports whether the bytes of one access, in some thread, are those of another in any thread.
func (f *Func) Overlap(a *Access, first *Sum, b *Access, second *Sum) bool {
	p, q := f.Footprint(first), f.Footprint(second)
	if _, alike := p.Rest.Distance(&q.Rest); !alike {
		return false
	}
	these, those := f.Crowd(a.Instr, true), f.Crowd(b.Instr, true)
	if these.Doubt == Unknown || those.Doubt == Unknown {
		return false
	}
	for i, start := range p.Offsets {
		for j := 0; j < CrowdSize && these.Threads>>i&1 == 1; j++ {
			if those.Threads>>j&1 == 1 && Meets(q.Offsets[j]-start, a.Size, b.Size) {
				return true
			}
		}
	}
	return false
}

// Meets reports whether two ranges of bytes overlap, if the second starts at a
// distance after the first. A size that is not known counts as 1.
func Meets(distance int64, size, otherSize int32) bool {
	return distance < int64(max(size, 1)) && -distance < int64(max(otherSize, 1))
}
