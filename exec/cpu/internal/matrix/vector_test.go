package matrix

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// fillNear fills cells with floats whose exponents lie near a random one, and with a few of any kind.
func fillNear(r *rand.Rand, cells []uint64, t isa.Type) {
	format, _ := float.Of(t)
	centre, spread, zeros := format.MinExponent()*(r.IntN(17)-8)/7, 1+r.IntN(12), r.IntN(5)
	for i := range cells {
		switch cells[i] = format.Scaled(spread > 1 && r.IntN(2) == 0, r.Uint64()|1<<63, centre+r.IntN(spread)-63, float.TowardZero); {
		case r.IntN(400) == 0:
			cells[i] = r.Uint64() & format.NaN()
		case r.IntN(4) < zeros:
			cells[i] &= format.Sign()
		}
		cells[i] <<= t.Bits() - format.Bits()
	}
}

func TestVectorsGiveTheBitsOfDot(t *testing.T) {
	if !hasVectors() {
		t.Skip("this processor has no vector core")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		factor, sum isa.Type
		k, stored   int
		core        func(float.Format) *core
	}{
		{isa.F16, isa.F32, 16, 16, newCore}, {isa.F16, isa.F16, 8, 8, newCore}, {isa.BF16, isa.F32, 32, 16, newCore},
		{isa.TF32, isa.F32, 4, 4, newCore}, {isa.E4M3, isa.F32, 64, 32, newByteCore}, {isa.E5M2, isa.F16, 32, 32, newByteCore},
		{isa.TF32, isa.F32, 8, 8, newHalvesCore}, {isa.E4M3, isa.F16, 64, 32, func(sum float.Format) *core { return newWideningCore(sum, 32) }},
	} {
		p := &product{shape: shape{4, 24, c.k}, batches: 1, stored: c.stored, a: c.factor, b: c.factor, c: c.sum, d: c.sum}
		p.readA, p.readB = readerOf(p.a), readerOf(p.b)
		for range 400 {
			w := p.borrow()
			fillNear(r, w.a, p.a)
			fillNear(r, w.b, p.b)
			fillNear(r, w.c, p.c)
			for i := range w.columns {
				w.columns[i] = r.IntN(p.k)
			}
			addends := slices.Clone(w.c)
			p.sumInCore(c.core)
			p.multiply(w)
			got := slices.Clone(w.c)
			copy(w.c, addends)
			p.sumBy(p.dot)
			if p.multiply(w); !slices.Equal(got, w.c) {
				t.Fatalf("%v × %v: got\n%x, want\n%x", p.a, p.c, got, w.c)
			}
		}
	}
}

func TestUsualProductGivesTheBitsOfDot(t *testing.T) {
	if !hasVectors() {
		t.Skip("this processor has no vector core")
	}
	r := rand.New(rand.NewPCG(3, 4))
	p := &product{shape: shape{16, 8, 16}, batches: 1, stored: 16, readA: readerOf(isa.F16), readB: readerOf(isa.F16), dot: newCore(float.F32).dot}
	sum := sumFragment(isa.F32, 1, 16, 8)
	inRegisters := func(f fragment, cells []uint64) *[]uint64 {
		registers := make([][]uint64, f.registers())
		for i := range registers {
			registers[i] = make([]uint64, warp)
		}
		f.scatter(registers, cells)
		return &registers[0]
	}
	served := 0
	for range 1000 {
		w := p.borrow()
		fillNear(r, w.a, isa.F16)
		fillNear(r, w.b, isa.F16)
		fillNear(r, w.c, isa.F32)
		got := inRegisters(sum, w.c)
		if !multiplyHalves(got, inRegisters(factorFragment(isa.F16, 1, 16, 16), w.a), inRegisters(factorFragment(isa.F16, 1, 8, 16), w.b), inRegisters(sum, w.c)) {
			continue
		}
		served++
		p.multiply(w)
		if got, want := unsafe.Slice(got, 4), unsafe.Slice(inRegisters(sum, w.c), 4); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got\n%x, want\n%x", got, want)
		}
	}
	if served < 300 {
		t.Errorf("the vectors served only %d products", served)
	}
}
