// Package float is correctly rounded arithmetic on the floating-point formats
// of PTX, in every rounding mode. Numbers are bit patterns in the low bits of a
// uint64; higher bits are ignored in arguments and zero in results.
//
// A result that is not a number is the format's canonical NaN. Which payloads
// an instruction keeps is a matter for its caller.
package float

import "math"

// Format is a binary floating-point format with a sign and subnormal numbers.
type Format struct {
	exponent, fraction uint8 // widths in bits
	reserved           reserved
}

// reserved says which of a format's largest encodings are not finite numbers.
type reserved uint8

const (
	topExponent reserved = iota // infinity and NaNs, as in IEEE 754
	topEncoding                 // one NaN of each sign
	nothing
)

// The formats (manual, 5.2.3). TF32 is 19 bits wide here; PTX keeps it in the
// high bits of a word.
var (
	F64  = Format{11, 52, topExponent}
	F32  = Format{8, 23, topExponent}
	TF32 = Format{8, 10, topExponent}
	F16  = Format{5, 10, topExponent}
	BF16 = Format{8, 7, topExponent}
	E5M2 = Format{5, 2, topExponent}
	E4M3 = Format{4, 3, topEncoding}
	E3M2 = Format{3, 2, nothing}
	E2M3 = Format{2, 3, nothing}
	E2M1 = Format{2, 1, nothing}
)

// Bits returns the width of the format.
func (f Format) Bits() int { return 1 + int(f.exponent) + int(f.fraction) }

// FractionBits returns the number of bits after the binary point.
func (f Format) FractionBits() int { return int(f.fraction) }

// MinExponent returns the exponent of the smallest normal number.
func (f Format) MinExponent() int { return 1 - f.bias() }

func (f Format) bias() int { return 1<<((f.exponent-1)&63) - 1 }

// Sign returns the sign bit.
func (f Format) Sign() uint64 { return 1 << ((f.exponent + f.fraction) & 63) }

// Abs returns a without its sign.
func (f Format) Abs(a uint64) uint64 { return a & (f.Sign() - 1) }

// MinNormal returns the smallest positive normal number.
func (f Format) MinNormal() uint64 { return 1 << (f.fraction & 63) }

// One returns 1.0.
func (f Format) One() uint64 { return uint64(f.bias()) << f.fraction }

// Max returns the largest finite number.
func (f Format) Max() uint64 {
	switch f.reserved {
	case topExponent:
		return f.Sign() - f.MinNormal() - 1
	case topEncoding:
		return f.Sign() - 2
	}
	return f.Sign() - 1
}

// Inf returns infinity, or Max in a format that has none.
func (f Format) Inf() uint64 {
	if f.reserved == topExponent {
		return f.Sign() - f.MinNormal()
	}
	return f.Max()
}

// NaN returns the canonical NaN of PTX, or Max in a format that has none.
func (f Format) NaN() uint64 { return f.Sign() - 1 }

// IsNaN reports whether a is not a number.
func (f Format) IsNaN(a uint64) bool { return f.Abs(a) > f.Inf() }

// Flush returns a, with a subnormal number replaced by a zero of its sign.
func (f Format) Flush(a uint64) uint64 {
	if f.Abs(a) < f.MinNormal() {
		return a & f.Sign()
	}
	return a & (f.Sign()<<1 - 1)
}

// Value returns the number that a stands for, exactly.
func (f Format) Value(a uint64) float64 {
	sign, magnitude := a>>((f.exponent+f.fraction)&63)<<63, f.Abs(a)
	switch {
	case magnitude-f.MinNormal() <= f.Max()-f.MinNormal(), f.fraction == 52:
		return math.Float64frombits(sign | (magnitude<<((52-f.fraction)&63) + uint64(1023-f.bias())<<52))
	case magnitude > f.Inf():
		return math.NaN()
	case magnitude > f.Max():
		return math.Float64frombits(sign | F64.Inf())
	}
	unit := math.Float64frombits(sign | uint64(1023+f.MinExponent()-int(f.fraction))<<52)
	return float64(int64(magnitude)) * unit
}
