package engine

import "slices"

// Much of a kernel depends only on its arguments and the thread's index, and is
// the same in every block. Such an op moves to the function's prelude, which
// runs once for each frame that is ever made, and its result becomes a fixed register.

// maxHoisted bounds the memory that a frame spends on them.
const maxHoisted = 512

func (d *decoder) hoist(writes []int32) {
	f := d.function
	d.hoisted = make([]reg, len(d.widths))
	varies := func(r reg) bool { return d.hoistedAs(r) >= 0 || f.fixed[^d.hoistedAs(r)].varies }
	for _, n := range f.nodes {
		n.ops = slices.DeleteFunc(n.ops, func(o op) bool {
			if !o.pure || o.guard.present || writes[o.out[0]] != 1 || slices.ContainsFunc(o.in, varies) {
				return false
			}
			return d.hoistOp(o)
		})
	}
}

func (d *decoder) hoistOp(o op) bool {
	f, width := d.function, d.widths[o.out[0]]
	if len(f.prelude) == maxHoisted || !f.source.Kernel && len(f.prelude) == maxHoisted/32 { // a recursion has many frames
		return false
	}
	d.hoisted[o.out[0]] = d.fix(fixed{hoisted: true, width: width})
	f.prelude = append(f.prelude, o)
	return true
}

// hoistedAs returns the fixed register that r has become, or else r.
func (d *decoder) hoistedAs(r reg) reg {
	if r >= 0 && d.hoisted[r] < 0 {
		return d.hoisted[r]
	}
	return r
}

// runPrelude fills the fixed registers of the current frame, for every lane.
func (b *block) runPrelude(f *function) {
	outer := b.team
	b.activate(b.everyLane)
	for i := range f.prelude {
		f.prelude[i].run(b, &f.prelude[i])
	}
	b.team = outer
}
