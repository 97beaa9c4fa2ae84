package matrix

import (
	"strings"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// fragments has the layouts of the four operands of a product in registers.
type fragments struct{ d, a, b, c fragment }

// warpMultiply is mma.
func warpMultiply(d *decoder) run {
	s, ok := d.shape()
	if !ok || len(d.Types) < 4 {
		return nil
	}
	kind := d.Choose(".kind::f8f6f4", ".kind::mxf8f6f4", ".kind::mxf4", ".kind::mxf4nvf4")
	aByRows, bByRows := d.Choose(".row", ".col") == ".row", d.Choose(".row", ".col") == ".row"
	p := d.product(s, d.Types[0], d.Types[1], d.Types[2], d.Types[3])
	if s.m == 8 && p.a == isa.F16 {
		return quadPairMultiply(d, p, aByRows, bByRows)
	}
	a, b, sparse := p.a, p.b, d.sparsity(p)
	if a.IsFloat() && a.Bits() <= 8 && !strings.HasPrefix(kind, ".kind::mxf4") {
		p.sumInCore(func(sum float.Format) *core { return newWideningCore(sum, p.stored) })
		a, b, p.bits = isa.B8, isa.B8, 8
		p.readA, p.readB = widenedReader(p.a), widenedReader(p.b)
	}
	return d.inRegisters(p, sparse, d.scaling(p, kind), fragments{
		d: sumFragment(p.d, 1, s.m, s.n),
		a: factorFragment(a, 1, s.m, p.stored),
		b: factorFragment(b, 1, s.n, s.k),
		c: sumFragment(p.c, 1, s.m, s.n),
	})
}

// inRegisters consumes the operands d, a, b and c, and those of sparsity and scaling.
func (d *decoder) inRegisters(p *product, sparse *sparsity, scaled *scaling, f fragments) run {
	d.dest(f.d.registers())
	a, b, c := d.source(f.a.registers()), d.source(f.b.registers()), d.source(f.c.registers())
	sparse.decodeOperands(d)
	scaled.decodeOperands(d)
	usual := d.Opcode == "mma" && p.shape == shape{16, 8, 16} && p.stored == p.k && p.a == isa.F16 && p.c == isa.F32 && p.d == isa.F32 && hasVectors()
	return func(src, dst [][]uint64, _ unit.Machine) error {
		if usual && multiplyHalves(&dst[0], &src[a], &src[b], &src[c]) {
			return nil
		}
		w := p.borrow()
		defer workspaces.Put(w)
		f.c.gather(w.c, src[c:])
		sparse.locate(w.columns, src)
		if p.a == isa.F16 && p.core != nil && hasVectors() {
			f.a.gatherHalves(w.rows, src[a:])
			f.b.gatherHalves(w.factors, src[b:])
			p.multiplyPanels(w)
			f.d.scatter(dst, w.c)
			return nil
		}
		f.a.gather(w.a, src[a:])
		f.b.gather(w.b, src[b:])
		if scaled == nil {
			p.multiply(w)
		} else if err := scaled.multiply(w, src); err != nil {
			return err
		}
		f.d.scatter(dst, w.c)
		return nil
	}
}

// quadPairMultiply is mma.m8n8k4 on f16: four products, each by two groups of
// four lanes (manual, 9.7.14.5.1). The four matrices lie one below the other.
func quadPairMultiply(d *decoder, p *product, aByRows, bByRows bool) run {
	from, _ := float.Of(p.c)
	to, _ := float.Of(p.d)
	p.batches = 4
	p.sumBy(convertingDot(to, from, serialDot))
	if p.d == isa.F16 {
		p.sumBy(convertingDot(to, from, pairwiseDot))
	}
	factor := func(alongK bool) fragment {
		lane, element := 1, 4
		if alongK {
			lane, element = 4, 1
		}
		return fragment{16, spread(axis{4, lane}, axis{4, 32}, axis{2, 16}), spread(axis{4, element})}
	}
	sum := func(t isa.Type) fragment {
		if t == isa.F16 {
			return fragment{16, spread(axis{4, 8}, axis{4, 64}, axis{2, 32}), spread(axis{8, 1})}
		}
		return fragment{32, spread(axis{2, 8}, axis{2, 2}, axis{4, 64}, axis{2, 32}), spread(axis{2, 1}, axis{2, 16}, axis{2, 4})}
	}
	return d.inRegisters(p, nil, nil, fragments{sum(p.d), factor(aByRows), factor(!bByRows), sum(p.c)})
}
