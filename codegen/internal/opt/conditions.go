package opt

import (
	"math"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// Limits on the search through relations, which keep the walk linear.
const (
	maxRelations      = 12
	maxRelationDepth  = 2
	maxConditionDepth = 8
)

const allOutcomes = ssa.Lt | ssa.Eq | ssa.Gt

// knowledge holds what is known of each value at the current place, by its
// definition and by the branches that lead here.
type knowledge struct {
	entries   []entry // by value ID
	relations []relation
	log       []change
}

type entry struct {
	facts
	visited bool
	related int32 // the latest of its relations, from 1
}

// relation says that a value compares in one of some ways with another.
type relation struct {
	other    *ssa.Value
	cond     ssa.Cond
	previous int32
}

// change is how to undo what was learnt in a block, on leaving those that it dominates.
type change struct {
	in  *ssa.Block
	id  int32
	was entry
}

func (k *knowledge) reset(f *ssa.Func) {
	k.entries, k.relations, k.log = reuse.Zeroed(k.entries, f.NumValues()), k.relations[:0], k.log[:0]
}

func (k *knowledge) isVisited(v *ssa.Value) bool {
	return v.Op.IsFloating() || int(v.ID) < len(k.entries) && k.entries[v.ID].visited
}

func (k *knowledge) factsOf(v *ssa.Value) facts {
	switch {
	case v.Op == ssa.Const:
		return exactly(v.Int)
	case int(v.ID) < len(k.entries) && k.entries[v.ID].visited:
		return k.entries[v.ID].facts
	}
	r := anything(v.Type)
	if v.Op == ssa.Addr {
		r.zeros = uint64(max(v.Aux.(*ssa.Global).Align, 1) - 1)
	}
	return r
}

func (k *knowledge) record(v *ssa.Value, r facts) {
	k.entries = grown(k.entries, int(v.ID)+1)
	k.entries[v.ID] = entry{facts: r, visited: true}
}

// undo forgets all but the first n changes.
func (k *knowledge) undo(n int) {
	for i := len(k.log) - 1; i >= n; i-- {
		k.entries[k.log[i].id] = k.log[i].was
	}
	k.log = k.log[:n]
}

// enter forgets what does not hold in b, and learns from the branch that leads to it.
func (s *Simplifier) enter(b *ssa.Block) {
	n := len(s.log)
	for n > 0 && !s.dom.Dominates(s.log[n-1].in, b) {
		n--
	}
	s.undo(n)
	// The other edges to a loop's header come after this one has been taken.
	if from := s.dom.Parent(b); from != nil && len(from.Succs) == 2 {
		for _, pred := range b.Preds {
			if pred != from && !s.dom.Dominates(b, pred) {
				return
			}
		}
		s.assumeEdge(from, b)
	}
}

func (s *Simplifier) assumeEdge(from, to *ssa.Block) {
	if end := from.Terminator(); end.Op == ssa.If {
		s.assume(end.Args[0].Resolved(), from.Succs[0] == to, maxConditionDepth)
	}
}

// edit returns the entry of v, to be changed until the walk leaves what the current block dominates.
func (s *Simplifier) edit(v *ssa.Value) *entry {
	s.log = append(s.log, change{s.current, v.ID, s.entries[v.ID]})
	return &s.entries[v.ID]
}

// bound learns that lo <= v <= hi, and reports whether that is new.
func (s *Simplifier) bound(v *ssa.Value, lo, hi int64) bool {
	r := s.factsOf(v)
	lo, hi = max(lo, r.lo), min(hi, r.hi)
	if v.Op.IsFloating() || lo > hi || lo == r.lo && hi == r.hi {
		return false
	}
	s.edit(v).facts = facts{lo, hi, r.zeros}.tightened()
	if v.Op == ssa.SExt || v.Op == ssa.ZExt && hi <= anything(v.Args[0].Type).hi {
		s.bound(v.Args[0], lo, hi)
	}
	return true
}

func (s *Simplifier) assume(cond *ssa.Value, truth bool, depth int) {
	value := s.Bool(truth).Int
	if !s.bound(cond, value, value) || depth == 0 {
		return
	}
	switch {
	case cond.Op == ssa.And && truth, cond.Op == ssa.Or && !truth:
		s.assume(cond.Args[0], truth, depth-1)
		s.assume(cond.Args[1], truth, depth-1)
	case inverted(cond) != nil:
		s.assume(inverted(cond), !truth, depth-1)
	case cond.Op == ssa.Cmp && cond.Args[0].Type.IsInt():
		x, y, c := cond.Args[0], cond.Args[1], cond.Cond()
		if !truth {
			c = c.Negated(x.Type)
		}
		s.assumeOrder(c, x, y)
	}
}

// assumeOrder learns that c holds between the integers x and y.
func (s *Simplifier) assumeOrder(c ssa.Cond, x, y *ssa.Value) {
	if c&ssa.Ne == ssa.Gt {
		c, x, y = c.Swapped(), y, x
	}
	// What is below a non-negative number, unsigned, is non-negative too.
	if c&(ssa.Unsigned|ssa.Gt) == ssa.Unsigned && s.factsOf(y).nonNegative() {
		c &^= ssa.Unsigned
		s.bound(x, 0, math.MaxInt64)
	}
	a, b := s.factsOf(x), s.factsOf(y)
	switch {
	case c == ssa.Eq:
		s.bound(x, b.lo, b.hi)
		s.bound(y, a.lo, a.hi)
	case c == ssa.Le:
		s.bound(x, math.MinInt64, b.hi)
		s.bound(y, a.lo, math.MaxInt64)
	case c == ssa.Lt && a.lo < b.hi:
		s.bound(x, math.MinInt64, b.hi-1)
		s.bound(y, a.lo+1, math.MaxInt64)
	case c == ssa.Ne && b.lo == b.hi && a.lo < a.hi && a.lo == b.lo:
		s.bound(x, a.lo+1, a.hi)
	case c == ssa.Ne && b.lo == b.hi && a.lo < a.hi && a.hi == b.lo:
		s.bound(x, a.lo, a.hi-1)
	}
	s.relate(x, c, y)
	s.relate(y, c.Swapped(), x)
}

func (s *Simplifier) relate(x *ssa.Value, c ssa.Cond, y *ssa.Value) {
	if !x.Op.IsFloating() {
		e := s.edit(x)
		s.relations = append(s.relations, relation{y, c, e.related})
		e.related = int32(len(s.relations))
	}
}

// relationsOf yields the latest relations of x.
func (s *Simplifier) relationsOf(x *ssa.Value) func(yield func(relation) bool) {
	return func(yield func(relation) bool) {
		if int(x.ID) >= len(s.entries) {
			return
		}
		next := s.entries[x.ID].related
		for n := 0; n < maxRelations && next != 0 && yield(s.relations[next-1]); n++ {
			next = s.relations[next-1].previous
		}
	}
}

// outcomes returns the ways in which the integer x may compare with y.
func (s *Simplifier) outcomes(x, y *ssa.Value, unsigned bool) ssa.Cond {
	if x == y {
		return ssa.Eq
	}
	a, b := s.factsOf(x), s.factsOf(y)
	possible := allOutcomes
	if a.hi < b.lo || b.hi < a.lo || b.lo == b.hi && uint64(b.lo)&a.zeros != 0 {
		possible &^= ssa.Eq
	}
	alike := a.nonNegative() && b.nonNegative() // the two orders agree
	switch {
	case !unsigned || alike:
		possible &= s.atMost(x, y, maxRelationDepth) & s.atMost(y, x, maxRelationDepth).Swapped()
	case b.lo == 0 && b.hi == 0 || a.hi < 0 && b.nonNegative():
		possible &^= ssa.Lt
	case b.hi < 0 && a.nonNegative():
		possible &= ssa.Lt
	}
	for r := range s.relationsOf(x) {
		switch c := r.cond &^ ssa.Unsigned; {
		case r.other != y:
		case alike || (r.cond != c) == unsigned || c == ssa.Eq || c == ssa.Ne:
			possible &= c
		case c&ssa.Eq == 0:
			possible &^= ssa.Eq
		}
	}
	return possible
}

// atMost returns Lt or Le if it can prove that of x and y, signed, and otherwise all outcomes.
func (s *Simplifier) atMost(x, y *ssa.Value, depth int) ssa.Cond {
	a, b := s.factsOf(x), s.factsOf(y)
	best := allOutcomes
	switch {
	case a.hi < b.lo:
		return ssa.Lt
	case x == y:
		return ssa.Le
	case a.hi == b.lo:
		best = ssa.Le
	}
	if depth < 0 || y.Op == ssa.Const || x.Op == ssa.Const {
		return best
	}
	// through tries x <= step <= y, where strict says that x < step.
	through := func(step *ssa.Value, strict bool) {
		if best == ssa.Lt {
			return
		}
		if c := s.atMost(step, y, depth-1); c != allOutcomes && strict {
			best = ssa.Lt
		} else {
			best &= c
		}
	}
	for r := range s.relationsOf(x) {
		if r.cond&^ssa.Le == 0 && r.other.Op != ssa.Const {
			through(r.other, r.cond == ssa.Lt)
		}
	}
	switch x.Op {
	case ssa.Add:
		if c := s.factsOf(x.Args[1]); x.Has(ssa.NoSignedWrap) && c.hi <= 0 {
			through(x.Args[0], c.hi < 0)
		} else if x.Has(ssa.NoSignedWrap) && c.hi == 1 && s.atMost(x.Args[0], y, depth-1) == ssa.Lt {
			best &= ssa.Le
		}
	case ssa.Sub:
		if c := s.factsOf(x.Args[1]); x.Has(ssa.NoSignedWrap) && c.lo >= 0 {
			through(x.Args[0], c.lo > 0)
		}
	case ssa.URem:
		if s.factsOf(x.Args[1]).lo > 0 {
			through(x.Args[1], true)
		}
	case ssa.LShr, ssa.UDiv:
		if s.factsOf(x.Args[0]).nonNegative() && (x.Op == ssa.LShr || s.factsOf(x.Args[1]).lo > 0) {
			through(x.Args[0], false)
		}
	case ssa.SMin, ssa.UMin, ssa.And:
		for _, arg := range x.Args {
			if x.Op == ssa.SMin || s.factsOf(arg).nonNegative() {
				through(arg, false)
			}
		}
	}
	return best
}
