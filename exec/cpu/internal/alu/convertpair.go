package alu

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Conversions of two values at once, which include all those of the 8, 6 and
// 4-bit formats (manual, 9.7.9.21).

func convertPair(d *decoder, to, from isa.Type) Func {
	if to.Lanes() != 2 {
		return nil // the manual does not say which random bits round each of four values
	}
	var lane Func // of a value and its part of the last operand
	extraBits := 8
	if d.Take(".rs") {
		lane, extraBits = stochasticLane(d, to), 16
	} else {
		lane = scaledLane(d, to, from)
	}
	toBits, fromBits := to.Bits()/2, from.Bits()/2
	if from.IsPacked() {
		return func(a, extra, _, _ uint64) uint64 {
			return lane(a>>fromBits, extra>>extraBits, 0, 0)<<toBits | lane(a, extra, 0, 0)
		}
	}
	return func(a, b, extra, _ uint64) uint64 {
		return lane(a, extra>>extraBits, 0, 0)<<toBits | lane(b, extra, 0, 0)
	}
}

// scaledLane converts a value. A ue8m0 scale multiplies on the way up and divides on the way down.
func scaledLane(d *decoder, to, from isa.Type) Func {
	mode, _ := d.Rounding("")
	read, scaled := laneReader(from), d.Take(".scaled::n2::ue8m0")
	value := func(a, scale uint64) float64 {
		switch {
		case !scaled:
			return read(a)
		case to == isa.S2F6x2:
			return read(a) / scaleValue(scale)
		}
		return read(a) * scaleValue(scale)
	}
	switch to {
	case isa.UE8M0x2:
		finite := d.Take(".satfinite")
		return func(a, _, _, _ uint64) uint64 { return roundScale(read(a), mode, finite) }
	case isa.S2F6x2:
		d.Take(".satfinite")
		relu := d.Take(".relu")
		return func(a, scale, _, _ uint64) uint64 { return roundFixed(value(a, scale), relu) }
	}
	format, _ := float.Of(to)
	return d.clamping(format, func(a, scale, _, _ uint64) uint64 { return format.Round(value(a, scale), mode) })
}

func laneReader(t isa.Type) func(uint64) float64 {
	switch t {
	case isa.UE8M0x2:
		return scaleValue
	case isa.S2F6x2:
		return func(a uint64) float64 { return float64(int8(a)) / 64 }
	}
	format, _ := float.Of(t)
	return format.Value
}

// scaleValue returns the value of a ue8m0.
func scaleValue(a uint64) float64 {
	if uint8(a) == 0xff {
		return math.NaN()
	}
	return math.Ldexp(1, int(uint8(a))-127)
}

// roundScale returns the magnitude of x as a ue8m0.
func roundScale(x float64, mode float.Mode, finite bool) uint64 {
	if x != x {
		return 0xff
	}
	fraction, exponent := math.Frexp(min(max(math.Abs(x), 0x1p-127), 0x1p128))
	return min(uint64(exponent+126)+bit(mode == float.Up && fraction > 0.5), 0xff-bit(finite))
}

// roundFixed returns x as an s2f6, a signed byte that counts 64ths.
func roundFixed(x float64, relu bool) uint64 {
	switch {
	case x != x:
		return math.MaxInt8
	case relu && x < 0:
		return 0
	}
	return uint64(uint8(int8(min(max(math.RoundToEven(x*64), math.MinInt8), math.MaxInt8))))
}

// stochasticLane rounds an f32 away from zero if adding random bits to the
// discarded ones carries.
func stochasticLane(d *decoder, to isa.Type) Func {
	format, _ := float.Of(to)
	discarded := 23 - format.FractionBits()
	return d.clamping(format, func(a, random, _, _ uint64) uint64 {
		x := float64(single(a))
		inner := format.Round(x, float.TowardZero)
		if x != x || math.IsInf(x, 0) {
			return inner
		}
		unit := max(math.Ilogb(x), format.MinExponent()) - format.FractionBits()
		rest := math.Ldexp(math.Abs(x-format.Value(inner)), discarded-unit)
		return inner + bit(rest+float64(random&lowBits(uint64(discarded))) >= math.Ldexp(1, discarded))
	})
}
