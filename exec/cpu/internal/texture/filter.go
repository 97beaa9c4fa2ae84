package texture

import (
	"math"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// channel returns a channel as it is stored, with integers extended to 64 bits.
func (t *Texture) channel(texel, c int) uint64 {
	if c >= t.Channels {
		return 0
	}
	size := t.Type.Bytes()
	var bits uint64
	if texel == outside {
		bits = t.border(c)
	} else {
		bits = unit.Word(t.Texels[texel+c*size:][:size])
	}
	unused := 64 - 8*size
	if t.Type.IsSigned() {
		return uint64(int64(bits) << unused >> unused)
	}
	return bits << unused >> unused
}

// border returns a channel of the border as a texel would store it.
func (t *Texture) border(c int) uint64 {
	value := float64(t.Border[c])
	switch {
	case t.Type == isa.F16:
		return float.F16.Round(value, float.Nearest)
	case !t.AsFloat:
		return uint64(math.Float32bits(t.Border[c]))
	case t.Type.IsSigned():
		return uint64(int64(max(min(value, 1), -1) * t.unity()))
	}
	return uint64(max(min(value, 1), 0) * t.unity())
}

// unity returns the integer that reads as 1.0.
func (t *Texture) unity() float64 {
	return float64(int(1)<<(t.Type.Bits()-count(t.Type.IsSigned())) - 1)
}

// widen returns the 32 bits that a channel reads as.
func (t *Texture) widen(channel uint64) uint32 {
	switch {
	case t.AsFloat:
		return ratio(int64(channel), t.unity())
	case t.Type == isa.F16 && float.F16.IsNaN(channel):
		return uint32(channel>>15<<31 | 0xff<<23 | channel&0x3ff<<13)
	case t.Type == isa.F16:
		return math.Float32bits(float32(float.F16.Value(channel)))
	}
	return uint32(channel)
}

func ratio(n int64, unity float64) uint32 {
	return math.Float32bits(float32(max(float64(n)/unity, -1)))
}

// blend filters linearly. The result is no more precise than the texels, or than 16 bits for integers.
func (t *Texture) blend(f *footprint) (result [4]uint32) {
	weights := f.weights()
	var texels [8]int // a corner that takes no part stands in as the first, with no weight
	for corner := range texels {
		if texels[corner] = texels[0]; corner == 0 || f.reaches(corner) {
			texels[corner] = f.texel(t, corner)
		}
	}
	for c := range t.Channels {
		var values [8]uint64
		for corner, texel := range texels {
			if values[corner] = values[0]; corner == 0 || texel != texels[0] {
				values[corner] = t.channel(texel, c)
			}
		}
		switch t.Type {
		case isa.F16:
			result[c] = t.widen(blendFloats(float.F16, &values, &weights))
		case isa.F32:
			for corner, value := range values {
				values[corner] = float.F32.Flush(value)
			}
			result[c] = uint32(float.F32.Flush(blendFloats(float.F32, &values, &weights)))
		default:
			result[c] = blendIntegers(t.Type, &values, &weights)
		}
	}
	return result
}

func blendIntegers(t isa.Type, values *[8]uint64, weights *[8]int64) uint32 {
	const half = weightOne / 2
	var sum int64
	for corner, weight := range weights {
		sum += weight * int64(values[corner])
	}
	switch t {
	case isa.U8:
		return ratio((sum*257+half)>>weightBits, math.MaxUint16)
	case isa.U16:
		return ratio((sum+half)>>weightBits, math.MaxUint16)
	case isa.S8: // nearly sum * 32767 / (127 * 256)
		return ratio(sum+(sum>>4*257+1<<10)>>11, math.MaxInt16)
	}
	return ratio((sum+half)>>weightBits, math.MaxInt16)
}

// blendFloats adds in fixed point, as hardware does. In each plane the texels are
// cut to 4 bits below the last place of the largest. The two planes' sums are then
// aligned to a step of four exponents, added, and rounded with ties away from zero.
func blendFloats(format float.Format, values *[8]uint64, weights *[8]int64) uint64 {
	const guardBits, stepBits = 4, 3
	fractionBits := format.FractionBits()
	exponentOf := func(value uint64) int { return max(int(format.Abs(value)>>fractionBits), 1) }

	var largest [2]int
	special, signs := 0.0, format.Sign()
	for corner, value := range values {
		if signs &= value; weights[corner] != 0 {
			largest[corner/4] = max(largest[corner/4], exponentOf(value))
		}
		if format.Abs(value) >= format.Inf() {
			special += format.Value(value)
		}
	}
	if special != 0 {
		return format.Round(special, float.Nearest)
	}

	var sums [2]int64
	for corner, value := range values {
		if weights[corner] == 0 {
			continue
		}
		exponent := exponentOf(value)
		significand := int64(format.Abs(value)) - int64(exponent-1)<<fractionBits
		term := significand << guardBits >> (largest[corner/4] - exponent) * weights[corner]
		if value&format.Sign() != 0 {
			term = -term
		}
		sums[corner/4] += term
	}
	top := max(largest[0], largest[1]) | stepBits
	sum := sums[0]<<stepBits>>(top-largest[0]) + sums[1]<<stepBits>>(top-largest[1])
	if sum == 0 {
		return signs
	}
	scale := top - 1 + format.MinExponent() - fractionBits - guardBits - weightBits - stepBits
	return format.Scaled(sum < 0, uint64(max(sum, -sum)), scale, float.NearestAway)
}
