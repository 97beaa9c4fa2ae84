package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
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
			s.cellsOf(e, func(cell int32) { s.stores[cell].count++ })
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
		} else if store := f.reloaded(e); store != None {
			if len(f.reloads) == 0 {
				f.reloads = reuse.Filled(f.reloads, len(f.Code), None)
			}
			fact := f.Fact(store, &f.Code[store].Operands[1])
			f.reloads[e.instr], tells = store, tells || fact.Origins != Plain || fact.Known() > 0 || fact.Stride() < 64
		}
	}
	return tells
}

// cellStores counts the stores to a cell, and has the event of the last one so far.
type cellStores struct{ count, last int32 }

// reloaded returns the store whose value a load gets, or None.
func (f *Func) reloaded(load *event) int32 {
	s := &f.slots
	start, end := s.part(load, 0, 1)
	first := s.stores[start]
	store := &s.events[first.last]
	if store.kind != stores || store.slot != load.slot || store.start != load.start || store.end != load.end ||
		slices.ContainsFunc(s.stores[start:end], func(c cellStores) bool { return c != first }) {
		return None
	}
	in := &f.Code[store.instr]
	if in.Guard != verify.NoGuard || in.Vector > 0 || f.Code[load.instr].Vector > 0 || f.Ops[load.instr].bits < 32 || f.Ops[load.instr].bits > 64 ||
		!f.SSA.Settled(f.Value(store.instr, &in.Operands[1])) || !f.Dominates(store.instr, load.instr) ||
		first.count > 1 && f.Graph.BlockOf[store.instr] != f.Graph.BlockOf[load.instr] {
		return None
	}
	return store.instr
}

// reload returns the store whose value an instruction loads, and the operand that holds it, or nil.
func (f *Func) reload(instr int32) (store int32, data *verify.Operand) {
	if len(f.reloads) == 0 || f.reloads[instr] == None {
		return None, nil
	}
	store = f.reloads[instr]
	return store, &f.Code[store].Operands[1]
}
