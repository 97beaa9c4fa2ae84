package lint

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var offsetOutOfBounds = rule{
	code:    "offset-out-of-bounds",
	summary: "an access lies outside its variable",
	doc: `The address is that of a variable plus a constant, and some of the bytes at it are
before the start of the variable or past its end. An offset that follows from the
index of the thread is checked too, for the threads that surely come there.`,
	example: `
.visible .entry k()
{
	.shared .align 4 .b8 tile[16];
-	st.shared.u32 [tile+16], 7;
+	st.shared.u32 [tile+12], 7;
}`,
	function: func(p *pass) {
		for i := range p.Accesses {
			a := &p.Accesses[i]
			v := p.Variable(a.Address)
			if v == nil || v.Space == isa.Param || !hasSize(v) || within(v, int64(a.Address.Offset), a.Size) {
				continue
			}
			if a.Address.Exact() {
				p.warnOutside(a, v, int64(a.Address.Offset), "")
			} else if a.Address.Stride() < 64 {
				p.checkThreadBounds(a, v)
			}
		}
	},
}

// hasSize reports whether the size of v is known before the launch.
func hasSize(v *verify.Variable) bool {
	return v.Size > 0 && (v.Space != isa.Shared || v.Linkage != ".extern")
}

func within(v *verify.Variable, offset int64, size int32) bool {
	return 0 <= offset && offset <= v.Size-int64(max(size, 1))
}

func (p *pass) warnOutside(a *analysis.Access, v *verify.Variable, offset int64, who phrase) {
	verb := phrase("reads")
	if a.Writes {
		verb = "writes"
	}
	last := offset + int64(max(a.Size, 1)) - 1
	p.warn(a.Instr, "%s%s %s bytes %d to %d of %s, which has %d", who, p.Code[a.Instr].Text, verb, offset, last, v.Name, v.Size).declared(v)
}

func (p *pass) checkThreadBounds(a *analysis.Access, v *verify.Variable) {
	sum, ok := p.Sum(a)
	if !ok {
		return
	}
	footprint := p.Footprint(&sum)
	if !footprint.RestIsAddress() {
		return
	}
	crowd := p.Crowd(a.Instr, true)
	first := bits.TrailingZeros64(crowd.Threads)
	if crowd.Doubt == analysis.Certain && crowd.Threads != 0 && !within(v, footprint.Offsets[first], a.Size) {
		p.warnOutside(a, v, footprint.Offsets[first], phrase(sprintf("in thread %d, ", first)))
	}
}
