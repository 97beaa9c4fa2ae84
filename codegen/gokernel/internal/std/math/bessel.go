package math

// asymptotic is the argument from which Hankel's expansion reaches full precision.
const asymptotic = 25

// hankel returns J and Y of order 0 or 1 for a large x.
func hankel(order int, x float64) (j, y float64) {
	p, q, term := 1.0, 0.0, 1.0
	factor := func(k int) float64 { return float64(4*order-(2*k-1)*(2*k-1)) / float64(8*k) / x }
	for k := 1; k < 24; k += 2 {
		term *= factor(k)
		q += term
		term *= -factor(k + 1)
		p += term
	}
	sin, cos := Sincos(x)
	if sin, cos = sin-cos, sin+cos; order == 1 { // √2 times those of x - π/4
		sin, cos = -cos, sin
	}
	amplitude := 1 / SqrtPi / Sqrt(x)
	return amplitude * (p*cos - q*sin), amplitude * (p*sin + q*cos)
}

// miller returns Jn, Y0 and Y1. It runs the recurrence down from an order where J is
// negligible, scales by J0 + 2 J2 + 2 J4 + ... = 1, and sums Neumann's series on the way.
func miller(n int, x float64) (jn, y0, y1 float64) {
	start := max(float64(n), x)
	var above, norm float64
	j := 1.0
	for k := int(start + 20 + 12*Cbrt(start)); k > 0; k-- {
		half := float64(k / 2)
		signed := j * float64(1-k&2)
		if k%2 == 0 {
			norm, y0 = norm+2*j, y0-2*signed/half
		} else if k > 1 {
			y1 -= signed * float64(k) / (half * (half + 1))
		}
		if k == n {
			jn = j
		}
		if above, j = j, FMA(float64(2*k)/x, j, -above); Abs(j) > 0x1p500 {
			const down = 0x1p-500
			above, j, jn, norm, y0, y1 = above*down, j*down, jn*down, norm*down, y0*down, y1*down
		}
	}
	if norm += j; n == 0 {
		jn = j
	}
	logarithm := Log(x) + (euler - Ln2)
	y0, y1 = FMA(logarithm, j, y0), FMA(logarithm-1, above, y1)-j/x
	return jn / norm, y0 / norm * (2 / Pi), y1 / norm * (2 / Pi)
}

// ascend takes a Bessel function of orders 0 and 1 to order n.
func ascend(f0, f1 float64, n int, x float64) float64 {
	for k := 1; k <= n && isFinite(f0); k++ {
		f0, f1 = f1, FMA(float64(2*k)/x, f1, -f0)
	}
	return f0
}

// tiny is the argument below which the first term of each series suffices.
const tiny = 0x1p-30

func Jn(n int, x float64) (j float64) {
	sign := 1.0
	if n%2 != 0 && n < 0 != (x < 0) {
		sign = -1
	}
	switch n, x = max(n, -n), Abs(x); {
	case x != x:
		return x
	case x > MaxFloat64 || x == 0 && n != 0 || n < 0 || float64(n) > 2*x+2000:
		return 0
	case x < tiny:
		j = 1
		for k := 1; k <= n; k++ {
			j *= x / float64(2*k)
		}
	case x >= asymptotic && float64(n) < x:
		j0, _ := hankel(0, x)
		j1, _ := hankel(1, x)
		j = ascend(j0, j1, n, x)
	default:
		j, _, _ = miller(n, x)
	}
	return sign * j
}

func Yn(n int, x float64) float64 {
	var y0, y1 float64
	switch {
	case !(x >= 0):
		return NaN()
	case x > MaxFloat64:
		return 0
	case x < tiny:
		y0, y1 = 2/Pi*(Log(x)+(euler-Ln2)), -2/Pi/Abs(x)
	case x >= asymptotic:
		_, y0 = hankel(0, x)
		_, y1 = hankel(1, x)
	default:
		_, y0, y1 = miller(0, x)
	}
	y := ascend(y0, y1, max(n, -n), x)
	if n < 0 && n%2 != 0 {
		return -y
	}
	return y
}

func J0(x float64) float64 { return Jn(0, x) }
func J1(x float64) float64 { return Jn(1, x) }
func Y0(x float64) float64 { return Yn(0, x) }
func Y1(x float64) float64 { return Yn(1, x) }
