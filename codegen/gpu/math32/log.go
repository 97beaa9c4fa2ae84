package math32

import "math"

// logParts returns k and l such that the logarithm of x is k*Ln2 + l. With
// x = 2**k * (1+f) and s = f/(2+f), l is 2s + 2s³/3 + ..., and 2s is f - f*s.
func logParts(x float32) (k, l float32) {
	switch {
	case x == 0:
		return 0, Inf(-1)
	case x < 0:
		return 0, NaN()
	case !(x <= largest):
		return 0, x
	case x < 0x1p-126:
		x, k = x*0x1p32, -32
	}
	exponent := int32(toBits(x)-toBits(math.Sqrt2/2)) >> fractionBits
	f := fromBits(toBits(x)-uint32(exponent)<<fractionBits) - 1
	s := f / (2 + f)
	z := s * s
	return k + float32(exponent), FMA(s, FMA(z, horner(2.0/9, z, 2.0/7, 2.0/5, 2.0/3), -f), f)
}

//ptx:pure
//ptx:asm lg2.approx.ftz.f32 $y, $x;
func quickLog2(x float32) (y float32) { return float32(math.Log2(float64(x))) }

// Log returns the natural logarithm of x.
func Log(x float32) float32 {
	if fastMath() {
		return quickLog2(x) * math.Ln2
	}
	k, l := logParts(x)
	return FMA(k, ln2Hi, FMA(k, ln2Lo, l))
}

// Log2 returns the binary logarithm of x.
func Log2(x float32) float32 {
	if fastMath() {
		return quickLog2(x)
	}
	k, l := logParts(x)
	return FMA(l, math.Log2E, k)
}

// Log10 returns the decimal logarithm of x.
func Log10(x float32) float32 {
	const log2, log2Hi = math.Ln2 / math.Ln10, 0x1.344136p-2
	if fastMath() {
		return quickLog2(x) * log2
	}
	k, l := logParts(x)
	return FMA(k, log2Hi, FMA(l, math.Log10E, k*(log2-log2Hi)))
}

// Log1p returns Log(1 + x), which stays precise near zero.
func Log1p(x float32) float32 {
	sum := 1 + x
	k, l := logParts(sum)
	if sum > 0 && sum < 0x1p24 {
		l += (x - (sum - 1)) / sum
	}
	return Copysign(FMA(k, ln2Hi, FMA(k, ln2Lo, l)), x)
}
