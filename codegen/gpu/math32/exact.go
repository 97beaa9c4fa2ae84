// Package math32 has the functions of package math for float32, which most GPUs
// compute many times faster than float64. Special cases are as in package math.
//
// The same code runs on the host and on a device. The two give the same bits, but
// for [Rsqrt], for what works in float64, and under fast math. docs/go-math.md
// has the accuracy of each function.
package math32

import "math"

// Abs returns the magnitude of x.
//
//ptx:builtin op fabs
func Abs(x float32) float32 { return fromBits(toBits(x) &^ signBit) }

// Copysign returns the magnitude of x with the sign of sign.
//
//ptx:builtin op copysign
func Copysign(x, sign float32) float32 { return fromBits(toBits(x)&^signBit | toBits(sign)&signBit) }

// Sqrt returns the square root of x, correctly rounded.
//
//ptx:builtin op sqrt
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Rsqrt returns about 1/Sqrt(x). On a GPU it is one instruction, good to 2 ulps.
//
//ptx:pure
//ptx:asm rsqrt.approx.f32 $y, $x;
func Rsqrt(x float32) (y float32) { return float32(1 / math.Sqrt(float64(x))) }

// FMA returns x*y + z, rounded once.
//
//ptx:builtin op fma
func FMA(x, y, z float32) float32 {
	// The product is exact. Rounding the sum to odd makes the second rounding harmless.
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	part := sum - product
	if lost := (product - (sum - part)) + (addend - part); math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.MaxFloat64, lost))
	}
	return float32(sum)
}

// Floor returns the greatest integer that is not above x.
//
//ptx:builtin op floor
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil returns the least integer that is not below x.
//
//ptx:builtin op ceil
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc returns x without its fraction.
//
//ptx:builtin op roundtozero
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// Round returns the nearest integer, with halves going away from zero.
//
//ptx:builtin op roundaway
func Round(x float32) float32 { return float32(math.Round(float64(x))) }

// RoundToEven returns the nearest integer, with halves going to the even one.
//
//ptx:builtin op roundtoeven
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Mod returns the remainder of x/y, with the sign of x.
//
//ptx:builtin op frem
func Mod(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) }

// Inf returns positive infinity if sign >= 0, and otherwise negative infinity.
func Inf(sign int) float32 { return fromBits(0xff<<fractionBits | uint32(sign>>32)&signBit) }

// NaN returns a value that is not a number.
func NaN() float32 { return fromBits(0x7fc00000) }

// IsNaN reports whether x is not a number.
func IsNaN(x float32) bool { return x != x }

// IsInf reports whether x is an infinity of the given sign, or of either if that is 0.
func IsInf(x float32, sign int) bool { return Abs(x) > largest && (sign == 0 || x > 0 == (sign > 0)) }

// Signbit reports whether x is negative or -0.
func Signbit(x float32) bool { return toBits(x)&signBit != 0 }

// Hypot returns Sqrt(x*x + y*y), without needless overflow. It works in float64.
func Hypot(x, y float32) float32 {
	if IsInf(x, 0) || IsInf(y, 0) {
		return Inf(1)
	}
	return float32(math.Sqrt(float64(x)*float64(x) + float64(y)*float64(y)))
}

const (
	signBit      = 1 << 31
	fractionBits = 23
	exponentBias = 127
	largest      = 0x1p128 - 0x1p104
)

//ptx:builtin op bitcast
func toBits(x float32) uint32 { return math.Float32bits(x) }

//ptx:builtin op bitcast
func fromBits(bits uint32) float32 { return math.Float32frombits(bits) }

//ptx:builtin fast-math
func fastMath() bool { return false }

// horner continues a polynomial in x: it returns ((p*x + a)*x + b)*x + c.
func horner(p, x, a, b, c float32) float32 { return FMA(FMA(FMA(p, x, a), x, b), x, c) }
