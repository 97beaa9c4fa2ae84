package lint

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

var misalignedAccess = rule{
	code:    "misaligned-access",
	summary: "an address is not a multiple of the size of the access",
	doc: `An access must be aligned to its whole size: 16 bytes for a .v4.f32. Here the
offset from the start of a variable or of a buffer is not, or the addresses of
neighbouring threads or trips of a loop differ so that they cannot all be. The
kernel faults.

A pointer that the host passes is taken to be aligned, unless the function tests
its low bits.`,
	example: `
.visible .entry k()
{
	.shared .align 8 .b8 tile[16];
-	st.shared.u64 [tile+4], 7;
+	st.shared.u64 [tile+8], 7;
}`,
	function: func(p *pass) {
		for i := range p.Accesses {
			a := &p.Accesses[i]
			if a.Align < 2 {
				continue
			}
			residue, known := a.Address.Residue(a.Align)
			if !known {
				residue, known = a.Address.Residue(1 << a.Address.Known())
			}
			switch {
			case known && residue != 0 && a.Address.Root != none && !p.mayAlignItself(a, residue):
				v := p.Program.Variables[a.Address.Root]
				base := phrase(sprintf("%s", v.Name))
				if a.Address.Pointee() {
					base = "the pointer in " + base
				}
				if p.freshAt(a.Instr, a.Address.Root<<4|int32(residue&15)) {
					p.warn(a.Instr, "%s needs an address that is a multiple of %d, but its offset from %s is not one",
						p.Code[a.Instr].Text, a.Align, base).declared(v)
				}
			case a.Address.Root == none && a.Address.Offset&uint64(a.Align-1) != 0 && p.checkNeighbours(i):
			case 1<<min(a.Address.Stride(), 8) < int(a.Align) && !p.TestsAlignment(a.Address):
				p.checkStride(a)
			case 1<<min(a.Address.Known(), 8) < int(a.Align) && p.Kernel && p.Graph.BlockOf[a.Instr] == flow.Entry+1 && p.Guard(a.Instr) == none && !p.TestsAlignment(a.Address):
				if sum, ok := p.Sum(a); ok && sum.BlockStep()%int64(a.Align) != 0 {
					p.warn(a.Instr, "%s needs addresses that are multiples of %d, but those of neighbouring blocks differ by %d",
						p.Code[a.Instr].Text, a.Align, sum.BlockStep()).remedy("scale the index by the size of the access")
				}
			}
		}
	},
	argument: argumentCheck{"this passes %s at an offset for which an access in %s is misaligned", func(use pointerUse, a *passedAddress) bool {
		return (a.aligned || a.variable != nil && a.variable.Align >= int64(use.Align)) && use.exact && a.address.Exact() && (int64(a.address.Offset)+use.offset)%int64(max(use.Align, 1)) != 0
	}},
}

// mayAlignItself reports whether the code may have found that the base is off by just as much.
func (p *pass) mayAlignItself(a *analysis.Access, residue uint64) bool {
	v := p.Variable(a.Address)
	return p.TestsAlignment(a.Address) && (v == nil || residue%uint64(v.Align) == 0)
}

// checkNeighbours looks for an access nearby with which one cannot be aligned, whatever their base is.
func (p *pass) checkNeighbours(n int) (warned bool) {
	const reach = 4
	a := &p.Accesses[n]
	if p.budget <= 0 || p.Guard(a.Instr) != none {
		return false
	}
	for i := max(n-reach, 0); i < min(n+reach+1, len(p.Accesses)); i++ {
		other := &p.Accesses[i]
		align := int64(min(a.Align, other.Align))
		if align < 2 || other.Address.Offset&uint64(other.Align-1) != 0 || a.Address.Offset&uint64(align-1) == 0 || other.Space != a.Space ||
			p.Graph.BlockOf[other.Instr] != p.Graph.BlockOf[a.Instr] || p.Guard(other.Instr) != none {
			continue
		}
		p.budget -= 32
		if distance, fixed := p.Apart(a, other); fixed && distance%align != 0 {
			p.warn(a.Instr, "%s and another access need addresses that are multiples of %d, but they differ by %d", p.Code[a.Instr].Text, align, max(distance, -distance)).
				see(p.span(other.Instr), "this is the other")
			return true
		}
	}
	return false
}

// checkStride looks for two trips of a loop, or two lanes, whose addresses cannot both be aligned.
func (p *pass) checkStride(a *analysis.Access) {
	sum, ok := p.Sum(a)
	if !ok {
		return
	}
	if step := p.Step(a, &sum); step%int64(a.Align) != 0 {
		p.warn(a.Instr, "%s needs addresses that are multiples of %d, but they move by %d on each trip of the loop", p.Code[a.Instr].Text, a.Align, step)
		return
	}
	sum = p.FirstTrip(a, &sum)
	footprint := p.Footprint(&sum)
	if !slices.ContainsFunc(footprint.Offsets[:], func(offset int64) bool { return (offset-footprint.Offsets[0])%int64(a.Align) != 0 }) {
		return
	}
	crowd := p.Crowd(a.Instr, true)
	if crowd.Doubt == analysis.Unknown || !p.RestIsAlike(&footprint, a.Align) {
		return
	}
	first := bits.TrailingZeros64(crowd.Threads)
	for thread := first + 1; thread < analysis.CrowdSize && (thread/analysis.WarpSize == first/analysis.WarpSize || footprint.RestIsAddress()); thread++ {
		if distance := footprint.Offsets[thread] - footprint.Offsets[first]; crowd.Threads>>thread&1 == 1 && distance%int64(a.Align) != 0 {
			p.warn(a.Instr, "%s needs addresses that are multiples of %d, but those of threads %d and %d differ by %d",
				p.Code[a.Instr].Text, a.Align, first, thread, distance).
				remedy("scale the index by the size of the access")
			return
		}
	}
}
