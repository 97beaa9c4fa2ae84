package math32

import "math"

// Pi/2 is halfPiHi + halfPiMid + a rest, each a float32.
const (
	halfPiHi  = 0x1.921fb6p0
	halfPiMid = -0x1.777a5cp-25
)

//ptx:pure
//ptx:asm sin.approx.ftz.f32 $sin, $x; cos.approx.ftz.f32 $cos, $x;
func quickSincos(x float32) (sin, cos float32) { return wideSincos(x) }

//ptx:noinline
func wideSincos(x float32) (sin, cos float32) {
	s, c := math.Sincos(float64(x))
	return float32(s), float32(c)
}

// Sincos returns Sin(x) and Cos(x). Beyond ±65536 it works in float64.
func Sincos(x float32) (sin, cos float32) {
	switch {
	case fastMath():
		return quickSincos(x)
	case Abs(x) > 0x1p16:
		return wideSincos(x)
	}
	n := RoundToEven(Abs(x) * (2 / math.Pi))
	r := FMA(n, halfPiHi+halfPiMid-math.Pi/2, FMA(n, -halfPiMid, FMA(n, -halfPiHi, Abs(x))))
	z := r * r
	sin = FMA(r*z, horner(1.0/362880, z, -1.0/5040, 1.0/120, -1.0/6), r)
	cos = horner(FMA(FMA(z, -1.0/3628800, 1.0/40320), z, -1.0/720), z, 1.0/24, -1.0/2, 1)
	if int32(n)&1 != 0 {
		sin, cos = cos, -sin
	}
	if int32(n)&2 != 0 {
		sin, cos = -sin, -cos
	}
	return fromBits(toBits(sin) ^ toBits(x)&signBit), cos
}

// Sin returns the sine of x radians.
func Sin(x float32) float32 {
	sin, _ := Sincos(x)
	return sin
}

// Cos returns the cosine of x radians.
func Cos(x float32) float32 {
	_, cos := Sincos(x)
	return cos
}

// Tan returns the tangent of x radians.
func Tan(x float32) float32 {
	sin, cos := Sincos(x)
	return sin / cos
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float32) float32 {
	small, large := min(Abs(x), Abs(y)), max(Abs(x), Abs(y))
	t := small / large
	switch {
	case large == 0:
		t = 0
	case small == large:
		t = 1
	}
	// The angle is eighths*Pi/4 + Atan(t), with t within ±1/2.
	var eighths float32
	if t > 0.5 {
		eighths, t = 1, (t-1)/(t+1)
	}
	if Abs(y) > Abs(x) {
		eighths, t = 2-eighths, -t
	}
	if Signbit(x) {
		eighths, t = 4-eighths, -t
	}
	z := t * t
	p := horner(horner(horner(1.0/21, z, -1.0/19, 1.0/17, -1.0/15), z, 1.0/13, -1.0/11, 1.0/9), z, -1.0/7, 1.0/5, -1.0/3)
	return Copysign(FMA(eighths, halfPiHi/2, t+FMA(t*z, p, eighths*(halfPiMid/2))), y)
}

// Atan returns the arctangent of x.
func Atan(x float32) float32 { return Atan2(x, 1) }

// Asin returns the arcsine of x.
func Asin(x float32) float32 { return Atan2(x, Sqrt(FMA(-x, x, 1))) }

// Acos returns the arccosine of x.
func Acos(x float32) float32 { return Atan2(Sqrt(FMA(-x, x, 1)), x) }
