package math32

import "math"

const (
	ln2Hi = 0x1.62e43p-1 // the float32 nearest to Ln2
	ln2Lo = math.Ln2 - ln2Hi

	saturated = 110 // e to this power overflows, and its inverse underflows
)

// expm1Reduced is the Taylor series of Expm1, for r within ±Ln2/2.
func expm1Reduced(r float32) float32 {
	p := horner(1.0/40320, r, 1.0/5040, 1.0/720, 1.0/120)
	return FMA(r*r, horner(p, r, 1.0/24, 1.0/6, 1.0/2), r)
}

// expParts returns k and m such that e**x is 2**k * (1 + m).
func expParts(x float32) (k int32, m float32) {
	x = min(max(x, -saturated), saturated)
	n := RoundToEven(x * math.Log2E)
	return int32(n), expm1Reduced(FMA(n, -ln2Lo, FMA(n, -ln2Hi, x)))
}

func powerOfTwo(k int32) float32 { return fromBits(uint32(k+exponentBias) << fractionBits) }

// scale returns x * 2**k, rounded once, for x near 1 and k within ±250.
func scale(x float32, k int32) float32 { return float32(x * powerOfTwo(k>>1) * powerOfTwo(k-k>>1)) }

//ptx:pure
//ptx:asm ex2.approx.ftz.f32 $y, $x;
func quickExp2(x float32) (y float32) { return float32(math.Exp2(float64(x))) }

// Exp returns e**x.
func Exp(x float32) float32 {
	if fastMath() {
		return quickExp2(x * math.Log2E)
	}
	k, m := expParts(x)
	return scale(1+m, k)
}

// Exp2 returns 2**x.
func Exp2(x float32) float32 {
	if fastMath() {
		return quickExp2(x)
	}
	x = min(max(x, -2*saturated), 2*saturated)
	n := RoundToEven(x)
	return scale(1+expm1Reduced(FMA(x-n, ln2Hi, (x-n)*ln2Lo)), int32(n))
}

// Expm1 returns e**x - 1, which stays precise near zero.
func Expm1(x float32) float32 {
	k, m := expParts(max(x, -20))
	if k > 30 {
		return scale(1+m, k)
	}
	return Copysign(FMA(m, powerOfTwo(k), powerOfTwo(k)-1), x)
}

// halfExp returns e**x / 2, which is finite a little longer than e**x.
func halfExp(x float32) float32 {
	k, m := expParts(x)
	return scale(1+m, k-1)
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float32) float32 {
	if Abs(x) > 10 {
		return Copysign(halfExp(Abs(x)), x)
	}
	e := Expm1(Abs(x))
	return Copysign(0.5*(e+e/(e+1)), x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float32) float32 {
	half := halfExp(Abs(x))
	return half + 0.25/half
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float32) float32 {
	e := Expm1(2 * min(Abs(x), 10))
	return Copysign(e/(e+2), x)
}

// Pow returns x**y. It works in float64, but under fast math for a positive x.
func Pow(x, y float32) float32 {
	if fastMath() && x > 0 {
		return quickExp2(y * quickLog2(x))
	}
	return float32(math.Pow(float64(x), float64(y)))
}

// Cbrt returns the cube root of x. It works in float64.
func Cbrt(x float32) float32 { return float32(math.Cbrt(float64(x))) }

// Erf returns the error function of x. It works in float64.
func Erf(x float32) float32 { return float32(math.Erf(float64(x))) }

// Erfc returns 1 - Erf(x). It works in float64.
func Erfc(x float32) float32 { return float32(math.Erfc(float64(x))) }
