package math

import host "math"

//ptx:builtin op fabs
func Abs(x float64) float64 { return host.Abs(x) }

//ptx:builtin op copysign
func Copysign(x, sign float64) float64 { return host.Copysign(x, sign) }

//ptx:builtin op sqrt
func Sqrt(x float64) float64 { return host.Sqrt(x) }

//ptx:builtin op fma
func FMA(x, y, z float64) float64 { return host.FMA(x, y, z) }

//ptx:builtin op floor
func Floor(x float64) float64 { return host.Floor(x) }

//ptx:builtin op ceil
func Ceil(x float64) float64 { return host.Ceil(x) }

//ptx:builtin op roundtozero
func Trunc(x float64) float64 { return host.Trunc(x) }

//ptx:builtin op roundaway
func Round(x float64) float64 { return host.Round(x) }

//ptx:builtin op roundtoeven
func RoundToEven(x float64) float64 { return host.RoundToEven(x) }

//ptx:builtin op frem
func Mod(x, y float64) float64 { return host.Mod(x, y) }

//ptx:builtin op bitcast
func Float32bits(x float32) uint32 { return host.Float32bits(x) }

//ptx:builtin op bitcast
func Float32frombits(bits uint32) float32 { return host.Float32frombits(bits) }

//ptx:builtin op bitcast
func Float64bits(x float64) uint64 { return host.Float64bits(x) }

//ptx:builtin op bitcast
func Float64frombits(bits uint64) float64 { return host.Float64frombits(bits) }

const (
	fractionBits = 52
	exponentBias = 1023
	leastNormal  = 0x1p-1022
)

func NaN() float64            { return Float64frombits(0x7ff8000000000001) }
func IsNaN(x float64) bool    { return x != x }
func Signbit(x float64) bool  { return int64(Float64bits(x)) < 0 }
func isFinite(x float64) bool { return Abs(x) <= MaxFloat64 }

func Inf(sign int) float64 { return Float64frombits(0x7ff<<fractionBits | uint64(sign)&(1<<63)) }

func IsInf(x float64, sign int) bool {
	return Abs(x) > MaxFloat64 && (sign == 0 || x > 0 == (sign > 0))
}

func Max(x, y float64) float64 {
	if x > MaxFloat64 || y > MaxFloat64 {
		return Inf(1)
	}
	return max(x, y)
}

func Min(x, y float64) float64 {
	if x < -MaxFloat64 || y < -MaxFloat64 {
		return Inf(-1)
	}
	return min(x, y)
}

func Dim(x, y float64) float64 { return max(x-y, 0) }

func Modf(x float64) (whole, fraction float64) { return Trunc(x), Copysign(x-Trunc(x), x) }

func Frexp(x float64) (fraction float64, exponent int) {
	if x == 0 || !isFinite(x) {
		return x, 0
	}
	if Abs(x) < leastNormal {
		x, exponent = x*0x1p64, -64
	}
	bits := Float64bits(x)
	shift := int(bits>>fractionBits&0x7ff) - (exponentBias - 1)
	return Float64frombits(bits - uint64(shift)<<fractionBits), exponent + shift
}

func Ldexp(x float64, exponent int) float64 {
	const saturated = 2200
	fraction, own := Frexp(x)
	return scale(fraction, min(max(own+min(max(exponent, -saturated), saturated), -saturated/2), saturated/2))
}

// scale returns x * 2**k, rounded once, for x near 1 and k within ±2000.
func scale(x float64, k int) float64 { return x * powerOfTwo(k>>1) * powerOfTwo(k-k>>1) }

func powerOfTwo(k int) float64 { return Float64frombits(uint64(k+exponentBias) << fractionBits) }

func Ilogb(x float64) int {
	switch _, exponent := Frexp(x); {
	case x == 0:
		return MinInt32
	case isFinite(x):
		return exponent - 1
	}
	return MaxInt32
}

func Logb(x float64) float64 {
	switch {
	case x == 0:
		return Inf(-1)
	case isFinite(x):
		return float64(Ilogb(x))
	}
	return Abs(x)
}

func Nextafter(x, y float64) float64 {
	switch {
	case x != x || y != y:
		return NaN()
	case x == y:
		return x
	case x == 0:
		return Copysign(SmallestNonzeroFloat64, y)
	case x < y == (x > 0):
		return Float64frombits(Float64bits(x) + 1)
	}
	return Float64frombits(Float64bits(x) - 1)
}

func Nextafter32(x, y float32) float32 {
	switch {
	case x != x || y != y:
		return float32(NaN())
	case x == y:
		return x
	case x == 0:
		return float32(Copysign(SmallestNonzeroFloat32, float64(y)))
	case x < y == (x > 0):
		return Float32frombits(Float32bits(x) + 1)
	}
	return Float32frombits(Float32bits(x) - 1)
}

func Remainder(x, y float64) float64 {
	if y = Abs(y); y == 0 || y != y || !isFinite(x) {
		return NaN()
	}
	// Below 2y, a first subtraction makes the quotient odd and a second makes it even again.
	r := Mod(Abs(x), y+y)
	if r > y-r {
		if r -= y; r >= y-r {
			r -= y
		}
	}
	return r * Copysign(1, x)
}

func Hypot(x, y float64) float64 {
	x, y = Abs(x), Abs(y)
	if x > MaxFloat64 || y > MaxFloat64 {
		return Inf(1)
	}
	large, small, factor := tame(max(x, y), min(x, y))
	return Sqrt(FMA(large, large, small*small)) * factor
}

// tame divides two magnitudes by a factor that lets the larger be squared.
func tame(large, small float64) (_, _, factor float64) {
	switch {
	case large > 0x1p500:
		return large * 0x1p-600, small * 0x1p-600, 0x1p600
	case large < 0x1p-450:
		return large * 0x1p600, small * 0x1p600, 0x1p-600
	}
	return large, small, 1
}
