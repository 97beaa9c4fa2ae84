package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// only returns the one value that phi can be, or nil.
func (s *Simplifier) only(phi *ssa.Value) *ssa.Value {
	var only *ssa.Value
	undefined := false
	phi.ResolveArgs()
	for _, arg := range phi.Args {
		switch {
		case arg.Op == ssa.Undef:
			undefined = true
		case arg == phi || arg == only:
		case only != nil:
			return nil
		default:
			only = arg
		}
	}
	switch {
	case only == nil:
		return s.Undef(phi.Type)
	case undefined && only.Block != nil && (only.Block == phi.Block || !s.dom.Dominates(only.Block, phi.Block)):
		return nil
	}
	return only
}

func (s *Simplifier) phi(phi *ssa.Value) {
	w := s.only(phi)
	if w == nil {
		w = s.number(phi)
	}
	if w != nil {
		phi.ReplaceWith(w)
		s.changed = true
		return
	}
	r, limit := s.derivePhi(phi)
	if s.stage == Narrowing && phi.Type == ssa.I64 && (r.fits(ssa.I32, true) || r.fits(ssa.I32, false)) {
		narrow := s.NewValue(ssa.Phi, ssa.I32, phi.Args...)
		narrow.Block, s.narrowed, s.changed = phi.Block, append(s.narrowed, narrow), true
		s.current.Values = append(s.current.Values, narrow)
		s.record(narrow, r.truncated(ssa.I32))
		phi.ReplaceWith(s.Resize(narrow, ssa.I64, !r.nonNegative()))
		return
	}
	s.current.Values = append(s.current.Values, phi)
	if s.record(phi, r); limit.other != nil {
		s.assumeOrder(limit.cond, phi, limit.other)
	}
}

// finishPhis deals with what had to wait for the edges that lead back.
func (s *Simplifier) finishPhis(f *ssa.Func) {
	for _, phi := range s.narrowed {
		for i, arg := range phi.Args {
			phi.Args[i] = before(phi.Block.Preds[i], ssa.Trunc, ssa.I32, arg)
		}
	}
	s.narrowed = s.narrowed[:0]
	for _, b := range slices.Backward(f.Blocks) {
		for _, phi := range b.Phis() {
			if w := s.only(phi); w != nil {
				phi.ReplaceWith(w)
				s.changed = true
			}
		}
	}
}

// derivePhi returns the facts of phi, and perhaps a limit that it keeps to.
func (s *Simplifier) derivePhi(phi *ssa.Value) (r facts, limit relation) {
	if phi.Type.IsFloat() {
		return anything(phi.Type), relation{}
	}
	back, first := -1, true
	for i, arg := range phi.Args {
		switch {
		case arg.Op == ssa.Phi && arg.Block == phi.Block, !s.isVisited(arg) && back >= 0:
			return anything(phi.Type), relation{}
		case !s.isVisited(arg):
			back = i
		case first:
			r, first = s.factsOf(arg), false
		default:
			r = r.union(s.factsOf(arg))
		}
	}
	if back < 0 {
		return r, relation{}
	}
	if first || !s.dom.Dominates(phi.Block, phi.Block.Preds[back]) {
		return anything(phi.Type), relation{}
	}
	return s.deriveInduction(phi, back, r)
}

// deriveInduction bounds a phi that starts with the facts start, and changes on the edge back.
func (s *Simplifier) deriveInduction(phi *ssa.Value, back int, start facts) (r facts, limit relation) {
	r = anything(phi.Type)
	next := phi.Args[back]
	if len(next.Args) != 2 || next.Op == ssa.Phi {
		return r, relation{}
	}
	x, by := next.Args[0].Resolved(), next.Args[1].Resolved()
	if next.Op == ssa.Add && by == phi {
		x, by = by, x
	}
	if x != phi {
		return r, relation{}
	}
	step := s.factsOf(by)
	switch next.Op {
	case ssa.LShr, ssa.AShr, ssa.UDiv, ssa.SDiv:
		if start.nonNegative() && (next.Op.IsShift() || step.lo > 0) {
			r.lo, r.hi = 0, start.hi
		}
	case ssa.Add, ssa.PtrAdd:
		if r.zeros = lowBits(min(start.trailingZeros(), step.trailingZeros())); next.Op == ssa.Add {
			return s.deriveCounter(counter{phi, next, back, start, step}, r)
		}
	}
	return r.tightened(), relation{}
}

// counter is a phi that grows or shrinks by a step each time round a loop.
type counter struct {
	phi, next   *ssa.Value
	back        int
	start, step facts
}

func (s *Simplifier) deriveCounter(c counter, r facts) (_ facts, limit relation) {
	up := c.step.lo >= 0
	if !up && c.step.hi > 0 {
		return r, relation{}
	}
	all, wraps := r, !c.next.Has(ssa.NoSignedWrap)
	for test := range s.loopTests(c) {
		bound, cond := s.factsOf(test.bound), test.cond
		if cond&ssa.Unsigned != 0 && up && c.start.nonNegative() && bound.nonNegative() {
			cond &^= ssa.Unsigned // so long as it has not wrapped, which is what is being proved
		}
		// Counting up by one from below, "differs from" is "is less than".
		below := test.ofNext && s.startsBelow(c, test.bound)
		if cond == ssa.Ne && below && c.step.lo == 1 && c.step.hi == 1 {
			cond = ssa.Lt
		}
		// edge is the furthest that the tested value can be when the loop goes round.
		edge, stride, exact := bound.hi, c.step.hi, true
		switch {
		case up && cond == ssa.Lt:
			edge, exact = addSaturating(edge, -1)
		case !up && cond == ssa.Gt:
			edge, exact = addSaturating(bound.lo, 1)
			stride = c.step.lo
		case !up && cond == ssa.Ge:
			edge, stride = bound.lo, c.step.lo
		case !up || cond != ssa.Le:
			continue
		}
		reach := facts{lo: edge, hi: edge} // of the phi when the step is added
		if test.ofNext {
			reach = reach.union(c.start)
		}
		beyond, fits := reach.sum(exactly(stride))
		if !exact || wraps && (!fits || !beyond.fits(c.phi.Type, true)) || cond != test.cond && !fits {
			continue
		}
		if !test.ofNext {
			reach = beyond.union(c.start)
		}
		if wraps = false; up {
			r.hi = min(r.hi, reach.hi)
		} else {
			r.lo = max(r.lo, reach.lo)
		}
		if cond == ssa.Lt && below {
			limit = relation{other: test.bound, cond: ssa.Lt}
		}
	}
	switch {
	case wraps:
		return all, relation{}
	case up:
		r.lo = c.start.lo
	default:
		if r.hi = c.start.hi; len(c.phi.Args) == 2 {
			limit = relation{other: c.phi.Args[1-c.back], cond: ssa.Le}
		}
	}
	return r.tightened(), limit
}

// startsBelow reports whether a counter is less than bound as the loop is entered.
func (s *Simplifier) startsBelow(c counter, bound *ssa.Value) bool {
	return len(c.phi.Args) == 2 && s.outcomes(c.phi.Args[1-c.back], bound, false) == ssa.Lt
}

// loopTest is a comparison that has held, of a counter or its next value, whenever a loop goes round.
type loopTest struct {
	cond   ssa.Cond
	ofNext bool
	bound  *ssa.Value // defined before the loop
}

func (s *Simplifier) loopTests(c counter) func(yield func(loopTest) bool) {
	const patience = 32
	header := c.phi.Block
	return func(yield func(loopTest) bool) {
		from, to := header.Preds[c.back], header
		for range patience {
			if end := s.terminatorOf(from); end.Op == ssa.If && (to == header || len(to.Preds) == 1) {
				if test, ok := s.testOf(c, end.Args[0].Resolved(), from.Succs[0] == to); ok && !yield(test) {
					return
				}
			}
			if from == header {
				return
			}
			from, to = s.dom.Parent(from), from
		}
	}
}

// terminatorOf also works for the current block, which is being rebuilt.
func (s *Simplifier) terminatorOf(b *ssa.Block) *ssa.Value {
	if b == s.current {
		return s.old[len(s.old)-1]
	}
	return b.Terminator()
}

func (s *Simplifier) testOf(c counter, cmp *ssa.Value, truth bool) (loopTest, bool) {
	if cmp.Op != ssa.Cmp {
		return loopTest{}, false
	}
	x, bound, cond := cmp.Args[0].Resolved(), cmp.Args[1].Resolved(), cmp.Cond()
	if bound == c.phi || bound == c.next {
		x, bound, cond = bound, x, cond.Swapped()
	}
	if !truth {
		cond = cond.Negated(x.Type)
	}
	return loopTest{cond, x == c.next, bound}, (x == c.phi || x == c.next) && s.isVisited(bound) && bound.Block != c.phi.Block
}
