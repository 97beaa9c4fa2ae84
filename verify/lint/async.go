package lint

import "github.com/ptxtool/ptxtool/verify/lint/internal/analysis"

var asyncNotAwaited = rule{
	code:    "async-not-awaited",
	summary: "the result of an asynchronous copy or multiply is used without a wait",
	doc: `cp.async, cp.async.bulk, wgmma.mma_async and tcgen05.mma return before their work is
done. This instruction uses the bytes or the registers of one that no wait covers,
or the kernel never waits at all. A barrier of the block is no such wait.

wait_group N covers only what has been committed, and leaves the newest N groups
pending.`,
	example: `
.visible .entry k(.param .u64 data)
{
	.shared .align 4 .b8 tile[4];
	.reg .b32 %x;
	.reg .b64 %data;
	ld.param.u64 %data, [data];
	cp.async.ca.shared.global [tile], [%data], 4;
	cp.async.commit_group;
+	cp.async.wait_group 0;
	ld.shared.u32 %x, [tile];
	st.u32 [%data+4], %x;
}`,
	function: func(p *pass) {
		if p.Traits&analysis.Asynchronous == 0 {
			return
		}
		for _, e := range p.EarlyUses() {
			if !p.fresh(e.Use) {
				continue
			}
			start := p.Code[e.Start].Text
			w := p.warn(e.Use, "nothing ever waits for this %s", start)
			if e.Use != e.Start {
				w.message = sprintf("%s does not wait for the %s that it depends on", p.Code[e.Use].Text, start)
			}
			w.see(p.span(e.Start), "that starts here").see(p.span(e.Wait), "this wait does not cover it").remedy("%s", phrase(e.Needs))
		}
	},
}
