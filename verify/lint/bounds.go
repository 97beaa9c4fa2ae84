package lint

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var offsetOutOfBounds = rule{
	code:    "offset-out-of-bounds",
	summary: "an access lies outside its variable",
	doc: `The address is that of a variable plus a constant, and some of the bytes at it are
before the start of the variable or past its end. An offset that follows from the
index of the thread is checked too, for the threads that surely come there, and so
is each trip of a loop with a constant count. Any other index that cannot be
negative is taken to be zero.`,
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
			switch offset := int64(a.Address.Offset); {
			case v == nil || v.Space == isa.Param:
			case !hasSize(v):
				if a.Address.Exact() && offset < 0 {
					p.warn(a.Instr, "%s reaches %d bytes before the start of %s", p.Code[a.Instr].Text, -offset, v.Name).declared(v)
				}
			case a.Address.Exact():
				if !within(v, offset, a.Size) {
					p.warnOutside(a, v, offset, "")
				}
			case offset >= v.Size && p.startsPastEnd(a, v):
				p.warn(a.Instr, "%s reaches past the end of %s, which has %d bytes, whatever the index", p.Code[a.Instr].Text, v.Name, v.Size).declared(v)
			case a.Address.Stride() < 64 && p.budget > 0:
				p.checkVaryingOffset(a, v)
			}
		}
	},
	argument: argumentCheck{"this passes %s, and %s makes an access outside that variable", func(use pointerUse, a *passedAddress) bool {
		return a.variable != nil && hasSize(a.variable) && use.exact && a.address.Exact() && !within(a.variable, int64(a.address.Offset)+use.offset, use.Size)
	}},
}

// hasSize reports whether the size of v is known before the launch.
func hasSize(v *verify.Variable) bool {
	return v.Size > 0 && (v.Space != isa.Shared || v.Linkage != ".extern")
}

func (p *pass) startsPastEnd(a *analysis.Access, v *verify.Variable) bool {
	least, ok := p.LeastOffset(a)
	return ok && least >= v.Size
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

func (p *pass) checkVaryingOffset(a *analysis.Access, v *verify.Variable) {
	// Only a large offset, or the first such access to a small variable, is worth the work of trying the threads.
	suspect := !within(v, int64(a.Address.Offset), a.Size) || v.Size < analysis.WarpSize*int64(a.Size) && p.fresh(v.Index)
	counted := p.InCountedLoop(a)
	if !suspect && !counted {
		return
	}
	p.budget -= 32
	sum, ok := p.Sum(a)
	if !ok {
		return
	}
	if counted {
		for _, offset := range p.Extremes(a, &sum) {
			if !within(v, offset, a.Size) {
				p.warnOutside(a, v, offset, "on one trip of the loop, ")
				return
			}
		}
	}
	if suspect {
		p.checkThreadBounds(a, v, &sum)
	}
}

func (p *pass) checkThreadBounds(a *analysis.Access, v *verify.Variable, sum *analysis.Sum) {
	footprint := p.Footprint(sum)
	if !footprint.RestIsAddress() || !slices.ContainsFunc(footprint.Offsets[:], func(offset int64) bool { return !within(v, offset, a.Size) }) {
		return
	}
	crowd := p.Crowd(a.Instr, true)
	// The block may be as small as the variable needs. So only the first thread counts, unless
	// the code wraps the index round, or its own bound lets just one thread too many through.
	threads := crowd.Threads & -crowd.Threads
	switch last := bits.Len64(crowd.Threads) - 1; {
	case !p.Kernel:
	case slices.Equal(footprint.Offsets[:analysis.WarpSize], footprint.Offsets[analysis.WarpSize:]):
		threads = crowd.Threads
	case last > 0 && last < analysis.WarpSize && crowd.Threads == 2<<last-1 && within(v, footprint.Offsets[last-1], a.Size):
		threads |= 1 << last
	}
	for ; threads != 0 && crowd.Doubt == analysis.Certain; threads &= threads - 1 {
		if thread := bits.TrailingZeros64(threads); !within(v, footprint.Offsets[thread], a.Size) {
			p.warnOutside(a, v, footprint.Offsets[thread], phrase(sprintf("in thread %d, ", thread)))
			return
		}
	}
}
