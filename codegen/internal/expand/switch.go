package expand

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

const (
	maxChain     = 3  // the most ranges to test one after another
	minTable     = 4  // the fewest ranges worth a jump table
	minTableFill = 10 // a table may have this many entries for each case
)

// span is a run of case values that lead to one place.
type span struct {
	first, last int64
	to          *ssa.Block
}

// switchOn turns a Switch into a search by comparisons, with jump tables where
// cases are dense. A table is a Switch with the flag Exact: its argument is an
// I32 that is one of its cases, which count from 0.
func (e *expander) switchOn(v *ssa.Value) *ssa.Value {
	if v.Has(ssa.Exact) {
		return v
	}
	// A block on each edge keeps the phis right, however many tests come to lead there.
	edges := make([]*ssa.Block, len(e.Block.Succs))
	for i := range edges {
		edges[i] = e.Block.SplitEdge(i)
		edges[i].Preds = nil
	}
	e.Block.Succs = nil

	cases := slices.SortedFunc(slices.Values(v.Aux.([]ssa.Case)), func(a, b ssa.Case) int { return cmp.Compare(a.Value, b.Value) })
	var spans []span
	for _, c := range cases {
		if n := len(spans) - 1; n >= 0 && spans[n].last+1 == c.Value && spans[n].to == edges[c.Succ] {
			spans[n].last++
		} else if c.Succ != 0 {
			spans = append(spans, span{c.Value, c.Value, edges[c.Succ]})
		}
	}
	e.search(e.Resize(v.Args[0], max(v.Args[0].Type, ssa.I32), true), spans, edges[0])
	return nil
}

func (e *expander) search(x *ssa.Value, spans []span, otherwise *ssa.Block) {
	if len(spans) <= maxChain {
		for _, s := range spans {
			e.branch(e.within(x, s.first, s.last), s.to)
		}
		e.Jump(otherwise)
		return
	}
	first, last := spans[0].first, spans[len(spans)-1].last
	if len(spans) >= minTable && uint64(last-first) < uint64(minTableFill*len(spans)) && e.machine.Has("brx.idx") {
		e.branch(e.Not(e.within(x, first, last)), otherwise)
		e.table(e.Resize(e.BinaryConst(ssa.Add, x, -first), ssa.I32, false), spans, otherwise)
		return
	}
	middle, lower := len(spans)/2, e.NewBlock()
	e.branch(e.CmpConst(ssa.Lt, x, spans[middle].first), lower)
	e.search(x, spans[middle:], otherwise)
	e.Block = lower
	e.search(x, spans[:middle], otherwise)
}

func (e *expander) within(x *ssa.Value, first, last int64) *ssa.Value {
	if first == last {
		return e.CmpConst(ssa.Eq, x, first)
	}
	return e.CmpConst(ssa.ULe, e.BinaryConst(ssa.Add, x, -first), last-first)
}

// branch goes to a block if cond, and leaves the builder where it is false.
func (e *expander) branch(cond *ssa.Value, to *ssa.Block) {
	next := e.NewBlock()
	e.If(cond, to, next)
	e.Block = next
}

func (e *expander) table(index *ssa.Value, spans []span, otherwise *ssa.Block) {
	var values []int64
	var targets []*ssa.Block
	for _, s := range spans {
		for n := int64(len(values)); n <= s.last-spans[0].first; n++ {
			to := s.to
			if n < s.first-spans[0].first {
				to = otherwise
			}
			values, targets = append(values, n), append(targets, to)
		}
	}
	e.Switch(index, targets[0], values, targets)
	e.Block.Terminator().With(ssa.Exact)
}
