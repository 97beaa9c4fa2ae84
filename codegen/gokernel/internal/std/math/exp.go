package math

// expParts returns k and m such that e**x is 2**k * (1 + m), for x within ±1400.
func expParts(x pair) (k int, m pair) {
	n := RoundToEven(x.hi * Log2E)
	r := sum(FMA(n, -ln2Hi, x.hi), FMA(n, ln2Hi-Ln2, x.lo))
	p := horner(1.0/87178291200, r.hi, 1.0/6227020800, 1.0/479001600, 1.0/39916800, 1.0/3628800)
	p = horner(p, r.hi, 1.0/362880, 1.0/40320, 1.0/5040, 1.0/720)
	p = horner(p, r.hi, 1.0/120, 1.0/24, 1.0/6, 1.0/2)
	return int(n), pair{r.hi, FMA(r.hi, FMA(r.hi, p, r.lo), r.lo)}
}

// exp returns 2**shift * e**x.
func exp(x pair, shift int) float64 {
	const saturated = 800
	switch {
	case x.hi < -saturated:
		return 0
	case !(x.hi < saturated):
		return x.hi * MaxFloat64
	}
	k, m := expParts(x)
	s := quickSum(1, m.hi)
	return scale(s.hi+(s.lo+m.lo), k+shift)
}

func Exp(x float64) float64 { return exp(pair{hi: x}, 0) }

func Exp2(x float64) float64 { return exp(pair{ln2Hi, Ln2 - ln2Hi}.times(x), 0) }

func Expm1(x float64) float64 {
	if x == 0 {
		return x
	}
	if !(Abs(x) < 40) {
		return Exp(x) - 1
	}
	k, m := expParts(pair{hi: x})
	return sum(1, -powerOfTwo(-k)).add(m).hi * powerOfTwo(k)
}

func Sinh(x float64) float64 {
	if Abs(x) > 20 {
		return Copysign(exp(pair{hi: Abs(x)}, -1), x)
	}
	e := Expm1(Abs(x))
	return Copysign(0.5*(e+e/(e+1)), x)
}

func Cosh(x float64) float64 {
	half := exp(pair{hi: Abs(x)}, -1)
	return half + 0.25/half
}

func Tanh(x float64) float64 {
	e := Expm1(2 * min(Abs(x), 19.5))
	return Copysign(e/(e+2), x)
}

func Pow(x, y float64) float64 {
	var magnitude float64
	switch base := Abs(x); {
	case y == 0 || x == 1:
		return 1
	case x != x || y != y || x < 0 && isFinite(x) && y != Trunc(y):
		return NaN()
	case base == 1:
		magnitude = 1
	case base > 0 && isFinite(base) && isFinite(y):
		magnitude = exp(log(base).times(y), 0)
	case base > 1 == (y > 0):
		magnitude = Inf(1)
	}
	if odd := Abs(y-2*Trunc(y/2)) == 1; odd {
		return Copysign(magnitude, x)
	}
	return magnitude
}

// Pow10 rounds as Go's does on every host: each of two factors, and then the result.
func Pow10(n int) float64 {
	if n < -323 || n > 308 {
		return Pow(10, float64(n))
	}
	rest := max(n, -n) % 32
	large := Pow(10, float64(n/32*32))
	small := Pow(10, float64(rest/2)) * Pow(10, float64(rest-rest/2)) // both are exact
	if n < 0 {
		return large / small
	}
	return large * small
}

func Cbrt(x float64) float64 {
	if x == 0 || !isFinite(x) {
		return x
	}
	return Copysign(exp(log(Abs(x)).mul(pair{twoThirdsHi / 2, 1.0/3 - twoThirdsHi/2}), 0), x)
}
