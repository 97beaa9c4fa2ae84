package lint

import "github.com/ptxtool/ptxtool/verify/lint/internal/analysis"

var unwrittenLocal = rule{
	code:    "unwritten-local",
	summary: "local memory is loaded that has not been stored",
	doc: `Local memory starts with no particular contents. This load reads bytes that no
earlier store has written, on all paths or on one that a trial run has found.
Often a reload has the offset or the width of another slot.

To copy padding is not a fault. A store at an offset that is not known, and a use
of the address that cannot be followed, count as writing the whole variable.`,
	example: `
.visible .entry k(.param .u64 out)
{
	.local .align 4 .b8 frame[8];
	.reg .b32 %x;
	.reg .b64 %out;
	ld.param.u64 %out, [out];
	st.local.u32 [frame], 7;
-	ld.local.u32 %x, [frame+4];
+	ld.local.u32 %x, [frame];
	st.u32 [%out], %x;
}`,
	function: func(p *pass) {
		for _, u := range p.unwritten {
			if u.Variable != nil && p.Ops[u.Reader].Kind == analysis.Load && u.Register == none && p.fresh(u.Reader) {
				where := u.Variable.Name
				if a := p.AccessesOf(u.Reader)[0].Address; a.Exact() {
					where = sprintf("%s%+d", where, int64(a.Offset))
				}
				p.warn(u.Reader, "this loads bytes at %s that %s", where, notStored(u)).
					see(p.span(u.Use), "the value is used here").declared(u.Variable)
			}
		}
	},
}

func notStored(u analysis.Unwritten) phrase {
	if u.Always {
		return "nothing has stored"
	}
	return "not every path has stored"
}
