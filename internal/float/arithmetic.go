package float

import "math"

// Formats up to F32 are computed in float64, whose extra bits make a second
// rounding harmless: products are exact, sums are rounded to odd, and an inexact
// quotient or root cannot come within 2^-53 of a boundary. F64 is in double.go.

// Add returns a + b.
func (f Format) Add(a, b uint64, mode Mode) uint64 {
	return f.MulAdd(f.Value(a), 1, f.Value(b), mode)
}

// Mul returns a × b.
func (f Format) Mul(a, b uint64, mode Mode) uint64 {
	x, y := f.Value(a), f.Value(b)
	if f == F64 {
		return fusedDouble(x, y, math.Copysign(0, x*y), mode)
	}
	return f.Round(x*y, mode)
}

// FMA returns a × b + c, rounded once.
func (f Format) FMA(a, b, c uint64, mode Mode) uint64 {
	return f.MulAdd(f.Value(a), f.Value(b), f.Value(c), mode)
}

// MulAdd returns x × y + z in format f, rounded once. Unless f is F64, the
// product must be exact in a float64.
func (f Format) MulAdd(x, y, z float64, mode Mode) uint64 {
	if f == F64 {
		return fusedDouble(x, y, z, mode)
	}
	return f.Round(oddSum(float64(x*y), z, mode), mode)
}

// Div returns a / b.
func (f Format) Div(a, b uint64, mode Mode) uint64 {
	if f == F64 {
		return divideDouble(f.Value(a), f.Value(b), mode)
	}
	return f.Round(f.Value(a)/f.Value(b), mode)
}

// Sqrt returns the square root of a.
func (f Format) Sqrt(a uint64, mode Mode) uint64 {
	if f == F64 {
		return rootDouble(f.Value(a), mode)
	}
	return f.Round(math.Sqrt(f.Value(a)), mode)
}

// FMA32 returns x × y + z, rounded once to nearest. It is the quick form of
// F32.FMA, but leaves a NaN as the processor makes it.
func FMA32(x, y, z float32) float32 {
	product := float64(float64(x) * float64(y))
	sum := product + float64(z)
	// Rounding twice can only go wrong from halfway between two float32s.
	if math.Float64bits(sum)&(1<<28-1) == 0 {
		sum = oddSum(product, float64(z), Nearest)
	}
	return float32(sum)
}

// oddSum returns x + y rounded to odd. The mode only gives the sign of a zero.
func oddSum(x, y float64, mode Mode) float64 {
	sum := x + y
	if sum == 0 && mode == Down {
		return -(-x - y)
	}
	part := sum - x
	lost := (x - (sum - part)) + (y - part) // Knuth's two-sum; NaN unless sum is finite
	if lost == 0 || math.IsNaN(lost) {
		return sum
	}
	encoded := math.Float64bits(sum)
	if (lost < 0) != (sum < 0) {
		encoded--
	}
	return math.Float64frombits(encoded | 1)
}
