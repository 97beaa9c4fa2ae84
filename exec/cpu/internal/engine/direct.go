package engine

import (
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// directStore is an op with a vector kernel and the store of its result, which can often go straight to memory.
type directStore struct{ compute, store op }

// joinStores replaces such pairs of ops by one.
func joinStores(ops []op) []op {
	kept := ops[:0]
	for i := 0; i < len(ops); i++ {
		o := ops[i]
		if o.fleeting && o.name != "" {
			if next := &ops[i+1]; next.stores != nil && next.stores.direct && !next.guard.present && next.b == o.d {
				o = op{run: (&directStore{o, *next}).run, instr: o.instr}
				i++
			}
		}
		kept = append(kept, o)
	}
	return kept
}

func (s *directStore) run(b *block, _ *op) {
	o := &s.compute
	x, y, z := b.reg(o.a), b.reg(o.b), b.reg(o.c)
	if forms := x.Form | y.Form | z.Form; forms&vec.Varying != 0 && forms&vec.Unfilled == 0 && b.count == b.high*lanes.Word {
		memory, size := s.store.stores.consecutive(b, b.reg(s.store.a)), uintptr(b.count*s.store.stores.size)
		clashes := func(v *vec.Value) bool { // it is lent from memory that the kernel would overwrite before reading it
			return uintptr(memory.Lanes)-uintptr(v.Lanes)-1 < size
		}
		if memory != nil && !clashes(x) && !clashes(y) && !clashes(z) {
			o.kernel(memory, x, y, z, 0, b.high)
			return
		}
	}
	o.run(b, o)
	s.store.run(b, &s.store)
}
