package math

// log returns the logarithm of a positive, finite x to about 64 bits, which Pow needs.
// With x = m * 2**k and s = (m-1)/(m+1), it is k*Ln2 + 2s + 2s³/3 + 2s⁵/5 + ...
func log(x float64) pair {
	m, k := Frexp(x)
	if m < 1/Sqrt2 {
		m, k = m+m, k-1
	}
	below := sum(m, 1)
	inverse := 1 / below.hi
	s := pair{hi: float64((m - 1) * inverse)}
	s.lo = FMA(-s.hi, below.lo, FMA(-s.hi, below.hi, m-1)) * inverse
	square := s.mul(s)
	p := horner(2.0/27, square.hi, 2.0/25, 2.0/23, 2.0/21, 2.0/19)
	p = horner(p, square.hi, 2.0/17, 2.0/15, 2.0/13, 2.0/11)
	p = horner(p, square.hi, 2.0/9, 2.0/7, 2.0/5, 2.0/3-twoThirdsHi)
	tail := square.mul(s).mul(quickSum(twoThirdsHi, p))
	return pair{ln2Hi, Ln2 - ln2Hi}.times(float64(k)).add(pair{2 * s.hi, 2 * s.lo}.add(tail))
}

func logPair(x pair) pair { return log(x.hi).add(pair{hi: x.lo / x.hi}) }

// logSpecial returns the logarithm of what is not positive and finite.
func logSpecial(x float64) (result float64, special bool) {
	switch {
	case x == 0:
		return Inf(-1), true
	case x < 0:
		return NaN(), true
	}
	return x, !isFinite(x)
}

func Log(x float64) float64 {
	if result, special := logSpecial(x); special {
		return result
	}
	return log(x).hi
}

func logTimes(x float64, factor pair) float64 {
	if result, special := logSpecial(x); special {
		return result
	}
	return log(x).mul(factor).hi
}

func Log2(x float64) float64  { return logTimes(x, pair{log2EHi, Log2E - log2EHi}) }
func Log10(x float64) float64 { return logTimes(x, pair{log10EHi, Log10E - log10EHi}) }

func Log1p(x float64) float64 {
	if Abs(x) < 0x1p-30 {
		return x * FMA(x, -0.5, 1)
	}
	if result, special := logSpecial(1 + x); special {
		return result
	}
	return logPair(sum(1, x)).hi
}

// dwarfsOne is a number whose square does not change by adding 1.
const dwarfsOne = 0x1p28

func Asinh(x float64) float64 {
	a := Abs(x)
	if a > dwarfsOne {
		return Copysign(Log(a)+Ln2, x)
	}
	return Copysign(Log1p(FMA(a, a/(1+Sqrt(FMA(a, a, 1))), a)), x)
}

func Acosh(x float64) float64 {
	switch {
	case x < 1:
		return NaN()
	case x > dwarfsOne:
		return Log(x) + Ln2
	}
	return Log1p(x - 1 + Sqrt(FMA(x, x, -1)))
}

func Atanh(x float64) float64 { return Copysign(0.5*Log1p(2*Abs(x)/(1-Abs(x))), x) }
