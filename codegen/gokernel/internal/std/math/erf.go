package math

func Erf(x float64) float64 {
	if Abs(x) >= 1 {
		return Copysign(1-erfcTail(Abs(x)), x)
	}
	return erfSmall(x)
}

// erfSmall sums 2x/√π * Σ (-x²)ⁿ / (n! (2n+1)), for x within ±1.
func erfSmall(x float64) float64 {
	z := -x * x
	p := horner(1.0/(6402373705728000*37), z, 1.0/(355687428096000*35), 1.0/(20922789888000*33), 1.0/(1307674368000*31), 1.0/(87178291200*29))
	p = horner(p, z, 1.0/(6227020800*27), 1.0/(479001600*25), 1.0/(39916800*23), 1.0/(3628800*21))
	p = horner(p, z, 1.0/(362880*19), 1.0/(40320*17), 1.0/(5040*15), 1.0/(720*13))
	p = horner(p, z, 1.0/(120*11), 1.0/(24*9), 1.0/(6*7), 1.0/(2*5))
	return FMA(x, FMA(FMA(p, z, 1.0/3)*z, 2/SqrtPi, 2/SqrtPi-1), x)
}

func Erfc(x float64) float64 {
	switch {
	case x <= -1:
		return 2 - erfcTail(-x)
	case x >= 0.5:
		return erfcTail(x)
	}
	return 1 - erfSmall(x)
}

// erfcTail applies the trapezoidal rule, in steps of 1/2, to the integral of
// exp(-t²)/(t²+x²). Its error is the residue at the pole, and else below 2**-56.
func erfcTail(x float64) float64 {
	if x > 28 {
		return 0
	}
	square, total := product(x, x), 0.0
	for n := len(gaussian); n > 0; n-- {
		total += gaussian[n-1] / FMA(x, x, float64(n*n)/4)
	}
	y := FMA(total, x, 0.5/x) / Pi * exp(pair{-square.hi, -square.lo}, 0)
	if x < 2*Pi {
		y -= 2 / Expm1(4*Pi*x)
	}
	return y
}

func Erfinv(x float64) float64 { return Copysign(invertErf(Abs(x), 1-Abs(x)), x) }

func Erfcinv(x float64) float64 { return Copysign(invertErf(Abs(1-x), min(x, 2-x)), 1-x) }

// invertErf solves Erf(x) = y, or Erfc(x) = rest where that is more precise, by Halley's method.
func invertErf(y, rest float64) float64 {
	if !(rest > 0) {
		return -Log(rest)
	}
	x := y * SqrtPi / 2
	if y > 0.5 {
		l := -Log(rest)
		x = Sqrt(l - 0.5*Log(1+Pi*l/2))
	}
	for range 4 {
		miss := rest - Erfc(x)
		if y <= 0.5 {
			miss = erfSmall(x) - y
		}
		growth := Exp(x * x / 2)
		step := miss * growth * growth * (SqrtPi / 2)
		x -= step / FMA(x, step, 1)
	}
	return x
}
