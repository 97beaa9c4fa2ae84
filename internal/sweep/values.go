package sweep

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// A recording holds for as long as this file yields the same values. So all
// randomness is drawn from Uint64, whose sequence Go keeps from release to release.
type random struct{ *rand.PCG }

func (r random) below(n int) int { return int(r.Uint64() >> 1 % uint64(n)) }

func pick[T any](r random, choices ...T) T { return choices[r.below(len(choices))] }

// domain is the values of one type.
type domain struct {
	isa.Type
	bits    int // of a lane
	format  float.Format
	isFloat bool
	edges   []uint64 // of a lane
	pool    []uint64 // of samples, which cost more to make than to try
}

func domainOf(t isa.Type, seed int) *domain {
	d := &domain{Type: t, bits: t.Element().Bits()}
	if t == isa.TF32 {
		t = isa.F32 // so that the bits to be ignored are set too
	}
	if d.format, d.isFloat = float.Of(t); d.isFloat {
		d.edges = floatEdges(d.format)
	} else {
		d.edges = integerEdges(d.bits)
	}
	for r := seeded(d.String(), seed); len(d.pool) < poolSize; {
		d.pool = append(d.pool, d.newSample(r))
	}
	return d
}

func lowBits(n int) uint64 { return 1<<n - 1 }

func floatEdges(f float.Format) []uint64 {
	one, least := f.One(), f.MinNormal()
	positive := []uint64{
		0, 1, least - 1, least, least + 1, 2*least - 1, one - least, one - 2, one - 1, one, one + 1,
		one + least/2, one + least, one + least + least/4, f.Max(), f.Inf(),
		f.Abs(f.Inf() + 1), f.Abs(f.Inf()+least/2) | 1, f.NaN() &^ 8, f.NaN(),
	}
	if f == float.F64 { // these round up to the least normal f32
		positive = append(positive, math.Float64bits(0x1p-126-0x1p-150), math.Float64bits(0x1p-126-0x1p-152))
	}
	edges := slices.Clone(positive)
	for _, magnitude := range positive {
		edges = append(edges, magnitude|f.Sign())
	}
	return edges
}

func integerEdges(bits int) []uint64 {
	edges := []uint64{0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, math.MaxUint64, math.MaxUint64 - 1}
	for _, width := range []int{8, 16, 24, 32, 64} {
		half := uint64(1) << (width - 1)
		edges = append(edges, half-1, half, 2*half-1, 2*half, -half, -half-1)
	}
	for i := range edges {
		edges[i] &= lowBits(bits)
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// fill returns a word of the given width, with a value from lane in each lane.
func (d *domain) fill(width int, lane func() uint64) (word uint64) {
	for at := 0; at < width; at += d.bits {
		word |= lane() & lowBits(d.bits) << at
	}
	return word
}

// pattern returns bits that are random, or have the long runs that make ties and carries.
func pattern(r random, bits int) uint64 {
	run := uint64(1) << r.below(bits)
	return pick(r, r.Uint64(), r.Uint64(), r.Uint64()&-run, r.Uint64()&-run|run, -run, run, run-1, 0) & lowBits(bits)
}

const poolSize = 1 << 14

func (d *domain) sample(r random) uint64 { return d.pool[r.Uint64()%poolSize] }

// newSample returns one lane, most often near some limit.
func (d *domain) newSample(r random) uint64 {
	switch {
	case r.below(8) == 0:
		return pick(r, d.edges...)
	case d.isFloat && r.below(4) > 0:
		// The exponents at which some format or integer type ends.
		limit := pick(r, -1022, -149, -133, -126, -63, -24, -16, -14, -9, -6, 7, 8, 10, 15, 16, 23, 31, 32, 52, 63, 64, 127, 1023)
		return d.scaled(r, pick(r, limit+r.below(3)-1, r.below(12)-5))
	case d.isFloat:
		return r.Uint64()
	}
	var bytes uint64
	for range 8 {
		bytes = bytes<<8 | pick[uint64](r, 0, 1, 0x7f, 0x80, 0xff)
	}
	return pick(r, pattern(r, d.bits), r.Uint64(), bytes, uint64(r.below(70)), -uint64(r.below(40)), r.Uint64()>>r.below(64))
}

// scaled returns a float of either sign, with the given exponent if its format has that.
func (d *domain) scaled(r random, exponent int) uint64 {
	width := d.format.FractionBits()
	return d.format.Scaled(r.below(2) == 0, 1<<width|pattern(r, width), exponent-width, float.TowardZero)
}

// element returns one element of a matrix. Edge values everywhere would make
// every sum NaN, so each block has a style of its own.
func (d *domain) element(r random, block int, isSum bool) uint64 {
	if !d.isFloat {
		if isSum && block%2 == 1 { // about to overflow
			return math.MaxInt32 + uint64(r.below(4000)-2000)>>r.below(2)<<1
		}
		return r.Uint64()
	}
	least := d.format.MinExponent()
	switch block % 8 {
	case 0:
		return d.format.Round(float64(r.below(9)-4), float.Nearest)
	case 1:
		return d.scaled(r, r.below(20)-12)
	case 2:
		return d.scaled(r, least+r.below(8)-6)
	case 3: // products near the least sum
		if isSum {
			return d.scaled(r, least-r.below(40))
		}
		return d.scaled(r, least/2-r.below(14))
	case 4: // products near the greatest sum
		return d.scaled(r, -least/2+r.below(3)-1)
	case 5:
		return pick(r, r.Uint64()&d.format.Sign(), d.format.Sign(), d.format.Sign(), pick(r, d.scaled(r, 0), d.scaled(r, 0), d.sample(r)))
	}
	return d.scaled(r, r.below(4)-2) ^ r.Uint64()&(d.format.MinNormal()-1)
}
