package lower

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Each phi has an inbox: a variable that every predecessor writes before it
// branches, and that the phi is copied from as its block starts. That is right
// with no edge split. Then variables that are never live at once with different
// values share a register, and the copies between them vanish (Boissinot and others, 2009).

// Limits that keep coalescing linear. Past them, copies stay.
const (
	maxLiveRanges   = 256 // of one web
	livenessPerItem = 32  // blocks walked, for each value and block of the function
)

// liveRange says that a variable holds the value with some ID over a half-open range of places.
// An instruction reads at an even place and writes at the next.
type liveRange struct{ start, end, value int32 }

// web is a set of variables that share a register.
type web struct {
	ranges   []liveRange // in order
	merged   *web        // if set, this web has become part of that one
	register *ast.Ident
}

func (w *web) root() *web {
	for w.merged != nil {
		if w.merged.merged != nil {
			w.merged = w.merged.merged
		}
		w = w.merged
	}
	return w
}

// join merges two webs unless they conflict. Either may be nil.
func (w *web) join(other *web) {
	if w == nil || other == nil {
		return
	}
	if w, other = w.root(), other.root(); w == other || len(w.ranges)+len(other.ranges) > maxLiveRanges {
		return
	}
	if len(w.ranges) < len(other.ranges) {
		w, other = other, w
	}
	if slices.ContainsFunc(other.ranges, w.conflicts) {
		return
	}
	for _, r := range other.ranges {
		w.insert(r)
	}
	other.ranges, other.merged = nil, w
}

// touching returns the bounds in w.ranges of those that overlap r, or that touch it and have its value.
func (w *web) touching(r liveRange) (from, to int) {
	from = sort.Search(len(w.ranges), func(i int) bool { return w.ranges[i].end >= r.start })
	if from < len(w.ranges) && w.ranges[from].end == r.start && w.ranges[from].value != r.value {
		from++
	}
	to = from
	for to < len(w.ranges) && (w.ranges[to].start < r.end || w.ranges[to].start == r.end && w.ranges[to].value == r.value) {
		to++
	}
	return from, to
}

// conflicts reports whether w holds another value somewhere in r.
func (w *web) conflicts(r liveRange) bool {
	from, to := w.touching(r)
	return slices.ContainsFunc(w.ranges[from:to], func(other liveRange) bool { return other.value != r.value })
}

// insert adds a range that does not conflict.
func (w *web) insert(r liveRange) {
	from, to := w.touching(r)
	if from < to {
		r.start, r.end = min(r.start, w.ranges[from].start), max(r.end, w.ranges[to-1].end)
	}
	w.ranges = slices.Replace(w.ranges, from, to, r)
}

// normalized sorts ranges and joins those of one value that touch. No two values may overlap.
func normalized(ranges []liveRange) []liveRange {
	slices.SortFunc(ranges, func(a, b liveRange) int { return cmp.Compare(a.start, b.start) })
	kept := ranges[:1]
	for _, r := range ranges[1:] {
		if last := &kept[len(kept)-1]; r.value == last.value && r.start <= last.end {
			last.end = max(last.end, r.end)
		} else {
			kept = append(kept, r)
		}
	}
	return kept
}

type coalescer struct {
	place  []int32 // by value ID; a phi has that of its block's start
	webs   []*web  // by value ID, for phis and their arguments
	liveIn []int32 // by block ID: 1 + the last value found live there
	budget int
}

func (c *coalescer) start(b *ssa.Block) int32 {
	if first := b.Values[0]; first.Op == ssa.Phi {
		return c.place[first.ID]
	}
	return c.place[b.Values[0].ID] - 4
}

func (c *coalescer) copies(b *ssa.Block) int32 { return c.place[b.Terminator().ID] - 2 }
func (c *coalescer) end(b *ssa.Block) int32    { return c.place[b.Terminator().ID] + 2 }

// coalesce returns, by value ID, the web of each value that has one, and that of each phi's inbox.
func coalesce(f *ssa.Func) (webs, inboxes []*web) {
	var phis []*ssa.Value
	for _, b := range f.Blocks {
		phis = append(phis, b.Phis()...)
	}
	if phis == nil {
		return nil, nil
	}
	c := coalescer{
		place: make([]int32, f.NumValues()), webs: make([]*web, f.NumValues()), liveIn: make([]int32, f.NumBlocks()),
		budget: livenessPerItem * (f.NumValues() + f.NumBlocks()),
	}
	c.number(f)
	c.findRanges(f, phis)

	inboxes = make([]*web, f.NumValues())
	for _, phi := range phis {
		ranges := append(make([]liveRange, 0, 2+len(phi.Args)), liveRange{c.start(phi.Block), c.start(phi.Block) + 1, phi.ID})
		for i, pred := range phi.Block.Preds {
			ranges = append(ranges, liveRange{c.copies(pred) + 1, c.end(pred), phi.Args[i].ID})
		}
		inboxes[phi.ID] = &web{ranges: normalized(ranges)}
		inboxes[phi.ID].join(c.webs[phi.ID])
	}
	// The copies on edges that lead back run most often, and so choose first.
	for _, back := range [...]bool{true, false} {
		for _, phi := range phis {
			for i, pred := range phi.Block.Preds {
				if back == (c.end(pred) > c.start(phi.Block)) {
					inboxes[phi.ID].join(c.webs[phi.Args[i].ID])
				}
			}
		}
	}
	return c.webs, inboxes
}

// number leaves a place for the copies at the start of each block, and one before each value.
func (c *coalescer) number(f *ssa.Func) {
	next := int32(0)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op != ssa.Phi {
				next += 4
			}
			c.place[v.ID] = next
		}
		next += 2
	}
}

// use is a place where a value is read.
type use struct {
	value *ssa.Value
	in    *ssa.Block
	place int32
}

func (c *coalescer) findRanges(f *ssa.Func, phis []*ssa.Value) {
	add := func(v *ssa.Value) {
		// A tuple writes its results before it has read all its arguments.
		if c.webs[v.ID] == nil && inRegister(v) && v.Op != ssa.Extract {
			c.webs[v.ID] = &web{ranges: []liveRange{{c.place[v.ID] + 1, c.place[v.ID] + 2, v.ID}}}
		}
	}
	for _, phi := range phis {
		add(phi)
		for _, arg := range phi.Args {
			add(arg)
		}
	}
	var uses []use
	for v := range f.Values() {
		for i, arg := range v.Args {
			switch {
			case c.webs[arg.ID] == nil:
			case v.Op == ssa.Phi:
				uses = append(uses, use{arg, v.Block.Preds[i], c.copies(v.Block.Preds[i])})
			default:
				uses = append(uses, use{arg, v.Block, c.place[v.ID]})
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Compare(a.value.ID, b.value.ID) })
	var work []use
	for i, u := range uses {
		if w := c.webs[u.value.ID]; w != nil {
			work = c.reach(w, append(work, u))
			if last := i+1 == len(uses) || uses[i+1].value != u.value; c.budget < 0 {
				c.webs[u.value.ID] = nil
			} else if last {
				w.ranges = normalized(w.ranges)
			}
		}
	}
}

// reach makes a value live from its definition to each use in work. It returns work emptied.
func (c *coalescer) reach(w *web, work []use) []use {
	for len(work) > 0 && c.budget >= 0 {
		u := work[len(work)-1]
		work = work[:len(work)-1]
		v := u.value
		if c.budget--; u.in == v.Block {
			w.ranges = append(w.ranges, liveRange{c.place[v.ID] + 1, u.place + 1, v.ID})
			continue
		}
		w.ranges = append(w.ranges, liveRange{c.start(u.in), u.place + 1, v.ID})
		if c.liveIn[u.in.ID] != v.ID+1 {
			c.liveIn[u.in.ID] = v.ID + 1
			for _, pred := range u.in.Preds {
				work = append(work, use{v, pred, c.end(pred) - 1})
			}
		}
	}
	return work[:0]
}
