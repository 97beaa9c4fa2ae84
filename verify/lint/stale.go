package lint

import (
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var staleLoad = rule{
	code:    "stale-load",
	summary: "a non-coherent load reads what the kernel writes",
	doc: `ld.global.nc and ldu promise that their bytes do not change while the kernel runs.
They go through a cache that stores do not update, and ptxas may move or repeat
them across stores and barriers. Here the same thread, or another one across a
barrier, writes those bytes, or a loop waits for them to change.`,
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
			if load := &p.Accesses[i]; p.Ops[load.Instr].Is(analysis.NonCoherent) {
				p.checkStale(load, stores)
			}
		}
	},
}

func (p *pass) checkStale(load *analysis.Access, stores []*analysis.Access) {
	text := p.Code[load.Instr].Text
	for j := 0; j < len(stores) && p.budget > 0; j++ {
		store := stores[j]
		if p.budget--; store.Address.Root != load.Address.Root || !p.Reaches(store.Instr, load.Instr) && !p.Precedes(load.Instr, store.Instr) {
			continue
		}
		if p.budget -= 16; p.shareBytes(store, load) {
			p.warn(load.Instr, "%s reads bytes that this kernel writes, and may get their old value", text).
				see(p.span(store.Instr), "they are written here").remedy("use a plain ld")
			return
		}
	}
	if p.Polls(load) {
		p.warn(load.Instr, "the loop waits for a change that this %s need never see", text).remedy("use ld.volatile or ld.acquire")
	}
}

// shareBytes reports whether a store and a load, of which one can follow the other, meet.
func (p *pass) shareBytes(store, load *analysis.Access) bool {
	written, ok := p.Sum(store)
	read, ok2 := p.Sum(load)
	if !ok || !ok2 || p.Exclusive(store.Instr, load.Instr) {
		return false
	}
	distance, alike := written.Distance(&read)
	stays := p.Invariant(&written, store.Instr) && p.Invariant(&read, load.Instr)
	if !stays && !p.Precedes(store.Instr, load.Instr) && !p.Precedes(load.Instr, store.Instr) {
		return false
	}
	if alike && (analysis.Meets(distance, store.Size, load.Size) || analysis.Meets(distance+p.Step(load, &read), store.Size, load.Size)) {
		return true
	}
	return p.BarrierBetween(store.Instr, load.Instr) && p.Overlap(store, &written, load, &read)
}
