package math

import "math/bits"

func halfPi() pair { return pair{halfPiHi, halfPiMid} }

// reduce returns r within ±Pi/4 such that x is quadrant*Pi/2 + r, modulo 2*Pi.
func reduce(x float64) (quadrant int, r pair) {
	if Abs(x) > 0x1p30 && isFinite(x) {
		return reduceLarge(x)
	}
	n := RoundToEven(x * (2 / Pi))
	rest := pair{halfPiMid, Pi/2 - halfPiHi - halfPiMid}.times(n)
	return int(n), pair{hi: FMA(n, -halfPiHi, x)}.sub(rest)
}

// reduceLarge is the method of Payne and Hanek: of 2/Pi, only the 192 bits matter
// that bring the product with x to between 4 and about 2**-137.
//
//ptx:noinline
func reduceLarge(x float64) (quadrant int, r pair) {
	raw := Float64bits(Abs(x))
	significand := raw&(1<<fractionBits-1) | 1<<fractionBits
	first := raw>>fractionBits - exponentBias - fractionBits + 62
	window := func(i uint64) uint64 {
		return twoOverPi[first/64+i]<<(first%64) | twoOverPi[first/64+i+1]>>(64-first%64)
	}
	spill, low := bits.Mul64(significand, window(2))
	high, middle := bits.Mul64(significand, window(1))
	middle, carry := bits.Add64(middle, spill, 0)
	high += significand*window(0) + carry

	quadrant = int((high + 1<<61) >> 62)
	high, middle = high<<2|middle>>62, middle<<2|low>>62
	turns := sum(float64(int64(high)>>32)*0x1p-32, float64(uint32(high))*0x1p-64)
	turns = turns.add(sum(float64(middle>>32)*0x1p-96, float64(uint32(middle))*0x1p-128))
	if r = turns.mul(halfPi()); x < 0 {
		return -quadrant, pair{-r.hi, -r.lo}
	}
	return quadrant, r
}

func sinReduced(r pair) float64 {
	z := r.hi * r.hi
	p := horner(1.0/355687428096000, z, -1.0/1307674368000, 1.0/6227020800, -1.0/39916800, 1.0/362880)
	p = FMA(FMA(FMA(p, z, -1.0/5040), z, 1.0/120), z, -1.0/6)
	return r.hi + FMA(z, FMA(r.hi, p, -0.5*r.lo), r.lo)
}

func cosReduced(r pair) float64 {
	z := product(r.hi, r.hi)
	p := horner(1.0/20922789888000, z.hi, -1.0/87178291200, 1.0/479001600, -1.0/3628800, 1.0/40320)
	p = FMA(FMA(p, z.hi, -1.0/720), z.hi, 1.0/24)
	head := quickSum(1, -0.5*z.hi)
	return head.hi + FMA(z.hi*z.hi, p, head.lo-FMA(r.hi, r.lo, 0.5*z.lo))
}

// sinAt returns the sine of quadrant*Pi/2 + r.
func sinAt(quadrant int, r pair) (y float64) {
	if quadrant&1 == 0 {
		y = sinReduced(r)
	} else {
		y = cosReduced(r)
	}
	if quadrant&2 != 0 {
		return -y
	}
	return y
}

func Sin(x float64) float64 {
	if x == 0 {
		return x
	}
	return sinAt(reduce(x))
}

func Cos(x float64) float64 {
	quadrant, r := reduce(x)
	return sinAt(quadrant+1, r)
}

func Sincos(x float64) (sin, cos float64) {
	if x == 0 {
		return x, 1
	}
	quadrant, r := reduce(x)
	if sin, cos = sinReduced(r), cosReduced(r); quadrant&1 != 0 {
		sin, cos = cos, -sin
	}
	if quadrant&2 != 0 {
		return -sin, -cos
	}
	return sin, cos
}

func Tan(x float64) float64 {
	sin, cos := Sincos(x)
	return sin / cos
}

// octant returns the arctangent of y/x, for 0 <= y <= x. It first turns the point by
// an angle whose tangent is 0, 1/2 or 1, which leaves a tangent within ±1/4.
func octant(y, x float64) pair {
	switch {
	case y == 0 && x == x || x > MaxFloat64 && isFinite(y):
		return pair{}
	case y > MaxFloat64:
		x, y = 1, 1
	}
	var turned pair
	if tangent := 0.5; 4*y > x {
		x, y, _ = tame(x, y)
		if turned = (pair{atanHalfHi, atanHalf - atanHalfHi}); y > 0.72*x {
			turned, tangent = halfPi().times(0.5), 1
		}
		x, y = FMA(tangent, y, x), FMA(-tangent, x, y)
	}
	t := y / x
	z := t * t
	p := horner(-1.0/27, z, 1.0/25, -1.0/23, 1.0/21, -1.0/19)
	p = horner(p, z, 1.0/17, -1.0/15, 1.0/13, -1.0/11)
	p = horner(p, z, 1.0/9, -1.0/7, 1.0/5, -1.0/3)
	return turned.add(pair{t, t * z * p})
}

func Atan2(y, x float64) float64 {
	angle := octant(min(Abs(x), Abs(y)), max(Abs(x), Abs(y)))
	if Abs(y) > Abs(x) {
		angle = halfPi().sub(angle)
	}
	if Signbit(x) {
		angle = halfPi().times(2).sub(angle)
	}
	return Copysign(angle.hi, y)
}

func Atan(x float64) float64 { return Atan2(x, 1) }
func Asin(x float64) float64 { return Atan2(x, Sqrt(FMA(-x, x, 1))) }
func Acos(x float64) float64 { return Atan2(Sqrt(FMA(-x, x, 1)), x) }
