package alu

import (
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Comparison and selection (manual, 9.7.6 and 9.7.7).

// relation is a set of outcomes of comparing two numbers.
type relation uint64

const (
	less relation = 1 << iota
	equal
	greater
	unordered
)

var relations = [...]struct {
	name string
	relation
}{
	{".eq", equal}, {".ne", less | greater},
	{".lt", less}, {".le", less | equal}, {".gt", greater}, {".ge", greater | equal},
	{".lo", less}, {".ls", less | equal}, {".hi", greater}, {".hs", greater | equal},
	{".equ", unordered | equal}, {".neu", unordered | less | greater},
	{".ltu", unordered | less}, {".leu", unordered | less | equal},
	{".gtu", unordered | greater}, {".geu", unordered | greater | equal},
	{".num", less | equal | greater}, {".nan", unordered},
}

func (d *decoder) relation() relation {
	for _, r := range relations {
		if d.Take(r.name) {
			return r.relation
		}
	}
	return 0
}

// holds returns 1 if x and y are in relation r.
func holds[T int64 | uint64 | float32 | float64](r relation, x, y T) uint64 {
	return uint64(r) >> (3 - 3*bit(x < y) - 2*bit(x == y) - bit(x > y)) & 1
}

// comparison compares the lowest lanes of two values of type t.
func (d *decoder) comparison(r relation, t isa.Type) Func {
	if !t.IsFloat() {
		n := integerOf(t)
		return func(a, b, _, _ uint64) uint64 { return holds(r, n.rank(a), n.rank(b)) }
	}
	switch f := d.floating(t); {
	case f.ftz:
		return func(a, b, _, _ uint64) uint64 { return holds(r, f.Value(f.Flush(a)), f.Value(f.Flush(b))) }
	case f.Format == float.F32:
		return func(a, b, _, _ uint64) uint64 { return holds(r, single(a), single(b)) }
	default:
		return func(a, b, _, _ uint64) uint64 { return holds(r, f.Value(a), f.Value(b)) }
	}
}

// outcomes returns the two results of a comparison of type t: one for each lane,
// or for a scalar the outcome and its opposite. Each is joined to the predicate c.
func (d *decoder) outcomes(t isa.Type) (first, second Func) {
	compare := d.comparison(d.relation(), t)
	opposite := func(a, b, _, _ uint64) uint64 { return compare(a, b, 0, 0) ^ 1 }
	if t.IsPacked() {
		opposite = func(a, b, _, _ uint64) uint64 { return compare(a>>16, b>>16, 0, 0) }
	}
	combine := d.boolOp()
	if combine == nil {
		return compare, opposite
	}
	joined := func(f Func) Func {
		return func(a, b, c, _ uint64) uint64 { return combine(f(a, b, 0, 0), c, 0, 0) }
	}
	return joined(compare), joined(opposite)
}

func setPredicate(d *decoder) (first Func) {
	first, d.second = d.outcomes(d.types[0])
	return first
}

func set(d *decoder) Func {
	to, from := d.types[0], d.types[len(d.types)-1]
	truth := lowBits(uint64(to.Bits() / from.Lanes()))
	if format, ok := float.Of(to); ok {
		truth = format.One()
	}
	low, high := d.outcomes(from)
	if from.IsPacked() {
		return func(a, b, c, _ uint64) uint64 { return (low(a, b, c, 0) | high(a, b, c, 0)<<16) * truth }
	}
	return func(a, b, c, _ uint64) uint64 { return low(a, b, c, 0) * truth }
}

func selectByPredicate(d *decoder) Func {
	mask := lowBits(uint64(d.Types[0].Bits()))
	return func(a, b, p, _ uint64) uint64 { return blend(-(p&1), a, b) & mask }
}

func selectBySign(d *decoder) Func {
	compare, mask := d.comparison(greater|equal, d.types[len(d.types)-1]), lowBits(uint64(d.Types[0].Bits()))
	return func(a, b, c, _ uint64) uint64 { return blend(-compare(c, 0, 0, 0), a, b) & mask }
}
