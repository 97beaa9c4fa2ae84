package math

// logGamma is Stirling's series, for a positive x that the recurrence first takes to 12 or more.
//
//ptx:noinline
func logGamma(x float64) pair {
	z, steps := pair{hi: x}, pair{hi: 1}
	for ; z.hi < 12; z = z.add(pair{hi: 1}) {
		steps = steps.mul(z)
	}
	inverse := 1 / z.hi
	w := inverse * inverse
	p := horner(-3617.0/122400, w, 1.0/156, -691.0/360360, 1.0/1188, -1.0/1680)
	p = FMA(FMA(FMA(p, w, 1.0/1260), w, -1.0/360), w, 1.0/12)
	logZ := logPair(z)
	y := logZ.sub(pair{hi: 1}).mul(z).sub(logZ.times(0.5))
	return y.add(pair{lnSqrt2PiHi, lnSqrt2Pi - lnSqrt2PiHi}).add(product(p, inverse)).sub(logPair(steps))
}

// signedLogGamma reflects a negative x, by Γ(x) Γ(-x) = -π / (x sin πx).
func signedLogGamma(x float64) (y pair, sign int) {
	if x > 0 {
		return logGamma(x), 1
	}
	halves := RoundToEven(2 * x)
	sin := sinAt(int(halves), halfPi().times(2*x-halves))
	y = logPair(halfPi().times(2)).sub(log(Abs(sin))).sub(log(-x)).sub(logGamma(-x))
	return y, int(Copysign(1, sin))
}

func isPole(x float64) bool { return x <= 0 && x == Trunc(x) }

func Gamma(x float64) float64 {
	switch {
	case Abs(x) < 0x1p-60:
		return 1 / x
	case isPole(x) || x != x:
		return NaN()
	case x > 172:
		return Inf(1)
	}
	y, sign := signedLogGamma(x)
	return exp(y, 0) * float64(sign)
}

func Lgamma(x float64) (lgamma float64, sign int) {
	switch {
	case !isFinite(x):
		return x, 1
	case isPole(x):
		return Inf(1), 1
	case x == 1 || x == 2:
		return 0, 1
	case Abs(x) < 0x1p-60:
		return -Log(Abs(x)), int(Copysign(1, x))
	case x > 0x1p1000:
		return x * (Log(x) - 1), 1
	}
	y, sign := signedLogGamma(x)
	return y.round(), sign
}
