package lint

import (
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var staleLoad = rule{
	code:    "stale-load",
	summary: "a non-coherent load reads what the kernel has written",
	doc: `ld.global.nc and ldu go through a cache that stores do not update. This load can
follow a store or an atomic to the same bytes, by the same thread or, after a
barrier, by another, and may then give the old value.

To read a word this way and then overwrite it is fine.`,
	example: `
.visible .entry k(.param .u64 data)
{
	.reg .b32 %x;
	.reg .b64 %data;
	ld.param.u64 %data, [data];
	st.global.u32 [%data], 7;
-	ld.global.nc.u32 %x, [%data];
+	ld.global.u32 %x, [%data];
	st.global.u32 [%data+4], %x;
}`,
	function: func(p *pass) {
		if p.Traits&analysis.NonCoherent == 0 {
			return
		}
		var stores []*analysis.Access
		for i := range p.Accesses {
			if a := &p.Accesses[i]; a.Writes && (a.Space == isa.Global || a.Space == isa.Generic && a.Address.Origins.Spaces()&analysis.Windows == 0) {
				stores = append(stores, a)
			}
		}
		for i := range p.Accesses {
			load := &p.Accesses[i]
			for j := 0; p.Ops[load.Instr].Is(analysis.NonCoherent) && j < len(stores) && p.budget > 0; j++ {
				if p.budget--; stores[j].Address.Root != load.Address.Root || !p.Reaches(stores[j].Instr, load.Instr) {
					continue
				}
				if p.budget -= 16; p.readsBack(stores[j], load) {
					p.warn(load.Instr, "%s reads bytes that this kernel writes, and may get their old value", p.Code[load.Instr].Text).
						see(p.span(stores[j].Instr), "they are written here").remedy("use a plain ld")
					break
				}
			}
		}
	},
}

// readsBack reports whether a load that can follow a store reads the same bytes.
func (p *pass) readsBack(store, load *analysis.Access) bool {
	written, ok := p.Sum(store)
	read, ok2 := p.Sum(load)
	if !ok || !ok2 || p.Exclusive(store.Instr, load.Instr) {
		return false
	}
	// On a later trip of a loop, only an address that stays the same meets the store.
	stays := p.Invariant(&written, store.Instr) && p.Invariant(&read, load.Instr)
	if !stays && !p.Precedes(store.Instr, load.Instr) {
		return false
	}
	if distance, ok := written.Distance(&read); ok && analysis.Meets(distance, store.Size, load.Size) {
		return true
	}
	return p.BarrierBetween(store.Instr, load.Instr) && p.Overlap(store, &written, load, &read)
}
