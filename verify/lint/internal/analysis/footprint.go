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
			p.Offsets[i] += t.factor * int64(int32(formula.At(i)))
		}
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

// Step returns how far the address of an access moves on each trip of its loop,
// if it is made on every trip and that is a constant. Otherwise it returns 0.
func (f *Func) Step(a *Access, s *Sum) (step int64) {
	block := f.Graph.BlockOf[a.Instr]
	loop := f.Loops().Header[block]
	if loop == None || f.Guard(a.Instr) != None {
		return 0
	}
	for _, t := range s.terms[:s.count] {
		if t.name.kind != verify.Reg || !f.loops.Contains(loop, f.SSA.Values[t.name.index].Block) {
			continue
		}
		preds := f.Graph.Blocks[loop].Preds
		if !f.SSA.IsPhi(t.value) || f.SSA.Values[t.value].Block != loop || len(preds) != 2 {
			return 0
		}
		args, back := f.SSA.Args(t.value), 0
		if args[1] > args[0] {
			back = 1
		}
		next := sumBuilder{Func: f, budget: 16}
		next.addValue(args[back], 1)
		if next.budget < 0 || next.count != 1 || !next.has(term{name: t.name, factor: 1}) || !f.Dominators.Dominates(block, preds[back]) {
			return 0
		}
		step += t.factor * next.Constant
	}
	return step
}

// RestIsAddress reports whether the Rest of p is just the address of a variable.
func (p *Footprint) RestIsAddress() bool {
	t := p.Rest.terms[0]
	return p.Rest.count == 1 && t.name.kind == verify.Var && t.factor == 1
}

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
