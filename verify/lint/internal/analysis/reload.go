package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// reload pairs a load with a store.
type reload struct {
	store int32
	gets  likeness
}

// likeness says how near a loaded value is to the one that was stored.
type likeness uint8

const (
	unrelated likeness = iota
	sameKind           // of address, but any thread may have stored it
	stepped            // a counter or a pointer that has been moved on since
	same
)

// findReloads pairs each load of local memory with the store whose value it
// gets, where that is plain to see. Code that is not optimised keeps nearly
// everything there. It reports whether that tells more than is known already.
func (f *Func) findReloads() (tells bool) {
	s := &f.slots
	if !slices.ContainsFunc(s.list, func(slot slot) bool { return slot.Space == isa.Local }) {
		return false
	}
	s.stores = reuse.Zeroed(s.stores, int(s.cells))
	for i := range s.events {
		if e := &s.events[i]; e.kind == stores {
			s.cellsOf(e, func(cell int32) {
				c := &s.stores[cell]
				c.count, c.beforeFinal, c.final = c.count+1, c.final, int32(i)
			})
		}
	}
	for i := range s.events {
		e := &s.events[i]
		slot := &s.list[e.slot]
		if e.end == 0 || slot.Space != isa.Local || slot.lost || e.end > slot.private {
			continue
		}
		if e.kind == stores {
			s.cellsOf(e, func(cell int32) { s.stores[cell].last = int32(i) })
		} else if r := f.reloaded(e); r.gets != unrelated {
			f.pair(e.instr, r)
			fact := f.Fact(r.store, &f.Code[r.store].Operands[1])
			tells = tells || fact.Origins&^pointers == 0 || r.gets == same && (fact.Origins != Plain || fact.Known() > 0 || fact.Stride() < 64)
		}
	}
	return tells
}

// cellStores counts the stores to a cell, and has the events of the last one so far and of the last two of all.
type cellStores struct{ count, last, beforeFinal, final int32 }

// reloaded returns the store whose value a load gets.
func (f *Func) reloaded(load *event) reload {
	s := &f.slots
	start, end := s.part(load, 0, 1)
	first := s.stores[start]
	store := &s.events[first.last]
	if store.kind != stores || store.slot != load.slot || store.start != load.start || store.end != load.end ||
		slices.ContainsFunc(s.stores[start:end], func(c cellStores) bool { return c != first }) {
		return reload{}
	}
	in := &f.Code[store.instr]
	if in.Vector > 0 || f.Code[load.instr].Vector > 0 || f.Ops[load.instr].bits < 32 || f.Ops[load.instr].bits > 64 ||
		!f.SSA.Settled(f.Value(store.instr, &in.Operands[1])) {
		return reload{}
	}
	switch {
	case in.Guard != verify.NoGuard || !f.Dominates(store.instr, load.instr):
	case first.count == 1 || f.Graph.BlockOf[store.instr] == f.Graph.BlockOf[load.instr]:
		return reload{store.instr, same}
	case first.count == 2 && first.last != first.final && f.steps(&s.events[first.final]):
		return reload{store.instr, stepped}
	}
	if first.count == 2 && first.last == first.final && f.storeOneKind(store, &s.events[first.beforeFinal]) {
		return reload{store.instr, sameKind}
	}
	return reload{}
}

// storeOneKind reports whether two stores put addresses of one kind in one place.
func (f *Func) storeOneKind(a, b *event) bool {
	if a.start != b.start || a.end != b.end || f.Code[b.instr].Vector > 0 {
		return false
	}
	origins := f.Fact(a.instr, &f.Code[a.instr].Operands[1]).Origins
	return origins&^pointers == 0 && origins.Spaces()&Windows != 0 && origins == f.Fact(b.instr, &f.Code[b.instr].Operands[1]).Origins
}

// steps reports whether a store puts back what was loaded from its place, and something added.
func (f *Func) steps(store *event) bool {
	maker := func(instr int32, kind Kind) int32 { // of the second operand
		if i := f.Maker(instr, &f.Code[instr].Operands[1]); i != None && f.Ops[i].Kind == kind {
			return i
		}
		return None
	}
	add := maker(store.instr, Add)
	if add == None || f.Code[add].Operands[2].Kind != verify.Immediate && f.Traits&(Shuffles|Calls) != 0 { // that may be a sum over the warp
		return false
	}
	load := maker(add, Load)
	return load != None && slices.Contains(f.eventsOf(load), event{load, store.slot, store.start, store.end, loads})
}

// findParked pairs the loads of an address that is kept in .shared or .global memory
// with its store, if the function makes no other there. It reports whether there are any.
func (f *Func) findParked() (found bool) {
	const maxSearches = 4
	searches := 0
	for i := 0; i < len(f.Accesses) && searches < maxSearches && f.Traits&Calls == 0; i++ {
		store := &f.Accesses[i]
		if store.Size != 8 || !store.Writes || store.Address.Origins.Spaces()&^(Shared|Global) != 0 || store.Address.Root == None || !store.Address.Exact() ||
			f.Ops[store.Instr].Kind != Store || f.Code[store.Instr].Vector > 0 {
			continue
		}
		data := &f.Code[store.Instr].Operands[1]
		if origins := f.Fact(store.Instr, data).Origins; origins&^pointers != 0 || origins.Spaces()&Windows == 0 || !f.SSA.Settled(f.Value(store.Instr, data)) {
			continue
		}
		searches++
		overwrites := func(a Access) bool {
			return a.Writes && a.Instr != store.Instr && (a.Address.Root == None && a.Size >= 8 ||
				a.Address.Root == store.Address.Root && (!a.Address.Exact() || Meets(int64(a.Address.Offset-store.Address.Offset), store.Size, a.Size)))
		}
		if slices.ContainsFunc(f.Accesses, overwrites) {
			continue
		}
		isOnlyValue := f.Kernel && store.Address.Origins.Spaces() == Shared // since that starts empty
		for _, load := range f.Accesses[i+1:] {
			if load.Address.Root == store.Address.Root && load.Address.Exact() && load.Address.Offset == store.Address.Offset && load.Size == 8 &&
				f.Ops[load.Instr].Kind == Load && f.Code[load.Instr].Vector == 0 && (isOnlyValue || f.Guard(store.Instr) == None && f.Dominates(store.Instr, load.Instr)) {
				f.pair(load.Instr, reload{store.Instr, sameKind})
				found = true
			}
		}
	}
	return found
}

func (f *Func) pair(load int32, r reload) {
	if len(f.reloads) == 0 {
		f.reloads = reuse.Zeroed(f.reloads, len(f.Code))
	}
	f.reloads[load] = r
}

// reload returns the store whose value an instruction loads, if it is at least so like it, and the operand that holds it, or nil.
func (f *Func) reload(instr int32, least likeness) (store int32, data *verify.Operand) {
	if len(f.reloads) == 0 || f.reloads[instr].gets < least {
		return None, nil
	}
	store = f.reloads[instr].store
	return store, &f.Code[store].Operands[1]
}
