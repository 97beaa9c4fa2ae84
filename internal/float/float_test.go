package float_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ptxtool/ptxtool/internal/float"
)

func Example() {
	third := float.F32.Div(float.F32.One(), float.F32.Round(3, float.Nearest), float.Down)
	fmt.Printf("%#x %v\n", third, float.F16.Value(float.F16.Round(float.F32.Value(third), float.Up)))
	// Output: 0x3eaaaaaa 0.33349609375
}

var modes = []float.Mode{float.Nearest, float.TowardZero, float.Down, float.Up, float.NearestAway}

// precision holds any sum of products of float64s exactly.
const precision = 4400

func exact(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

// reference rounds x, which is not zero, by finding its neighbours in format f.
func reference(f float.Format, x *big.Float, mode float.Mode) float64 {
	sign := float64(x.Sign())
	away := mode == float.Up && sign > 0 || mode == float.Down && sign < 0
	nearest := mode == float.Nearest || mode == float.NearestAway
	unit := max(x.MantExp(nil)-1, f.MinExponent()) - f.FractionBits()
	units := new(big.Float).SetMantExp(new(big.Float).Abs(x), -unit)
	whole, _ := units.Uint64()
	rest := units.Sub(units, new(big.Float).SetUint64(whole))
	half := rest.Cmp(big.NewFloat(0.5))
	if away && rest.Sign() != 0 || nearest && (half > 0 || half == 0 && (mode == float.NearestAway || whole&1 == 1)) {
		whole++
	}
	result := math.Ldexp(float64(whole), unit)
	if result > f.Value(f.Max()) {
		result = f.Value(f.Max())
		if away || nearest {
			result = f.Value(f.Inf())
		}
	}
	return math.Copysign(result, sign)
}

// sample returns a finite number that is not zero, often with runs of equal
// bits and an extreme or middling exponent, where rounding is delicate.
func sample(r *rand.Rand, f float.Format) uint64 {
	fraction := r.Uint64()
	switch r.IntN(4) {
	case 0:
		fraction = 1 << r.IntN(53)
		fraction |= 1 << r.IntN(53)
	case 1:
		fraction = -(1 << r.IntN(53))
	}
	step := f.MinNormal()
	exponent := []uint64{r.Uint64(), r.Uint64N(3) * step, f.Max() - r.Uint64N(2)*step, f.One() + (r.Uint64N(9)-4)*step}[r.IntN(4)]
	magnitude := f.Abs(exponent&^(step-1) | fraction&(step-1))
	return max(min(magnitude, f.Max()), 1) | r.Uint64()&f.Sign()
}

func TestArithmeticAgainstBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range []float.Format{float.F64, float.F32, float.F16, float.BF16} {
		for i := range 10000 {
			a, b, c := sample(r, f), sample(r, f), sample(r, f)
			if product := f.Mul(a, b, float.TowardZero); i%3 == 0 && f.Abs(product) != 0 {
				c = product ^ f.Sign() // cancellation
			}
			x, y, z, mode := f.Value(a), f.Value(b), f.Value(c), modes[i%len(modes)]
			check := func(name string, got uint64, result *big.Float) {
				want := 0.0
				if result.Sign() != 0 {
					want = reference(f, result, mode)
				} else if mode == float.Down {
					want = math.Copysign(0, -1)
				}
				if math.Float64bits(f.Value(got)) != math.Float64bits(want) {
					t.Fatalf("%v %s(%x, %x, %x) in mode %d = %x, want %x", f, name, x, y, z, mode, f.Value(got), want)
				}
			}
			product := exact(0).Mul(exact(x), exact(y))
			fused := exact(0).Add(product, exact(z))
			check("Add", f.Add(a, b, mode), exact(0).Add(exact(x), exact(y)))
			check("Mul", f.Mul(a, b, mode), product)
			check("FMA", f.FMA(a, b, c, mode), fused)
			check("Div", f.Div(a, b, mode), exact(0).SetPrec(300).Quo(exact(x), exact(y)))
			// Rounding a longer root makes the exact ones exact.
			check("Sqrt", f.Sqrt(f.Abs(a), mode), exact(0).SetPrec(400).Sqrt(exact(math.Abs(x))).SetPrec(300))
			if f == float.F32 && mode == float.Nearest {
				check("FMA32", uint64(math.Float32bits(float.FMA32(float32(x), float32(y), float32(z)))), fused)
			}
		}
	}
}

func TestConversionAgainstBig(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	formats := []float.Format{float.F64, float.F32, float.TF32, float.F16, float.BF16, float.E5M2, float.E4M3, float.E3M2, float.E2M3, float.E2M1}
	for i := range 50000 {
		from, to, mode := formats[r.IntN(5)], formats[r.IntN(len(formats))], modes[i%len(modes)]
		x := from.Value(sample(r, from))
		if got, want := to.Value(to.Round(x, mode)), reference(to, exact(x), mode); math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%v.Round(%x, %d) = %x, want %x", to, x, mode, got, want)
		}
		n := r.Uint64()>>r.IntN(64)<<r.IntN(32) | 1<<r.IntN(64)
		if got, want := to.Value(to.Scaled(false, n, 0, mode)), reference(to, exact(0).SetUint64(n), mode); got != want {
			t.Fatalf("%v.Scaled(%#x, %d) = %x, want %x", to, n, mode, got, want)
		}
	}
}

func TestKnownValues(t *testing.T) {
	const inf, minusZero = 0x7ff << 52, 1 << 63
	fused := float.FMA32(0x1.000002p-12, 0x1.fffffcp-13, 0x1.000002p0)
	for _, c := range []struct {
		name      string
		got, want uint64
	}{
		{"448 is the largest e4m3", float.E4M3.Round(448, float.Nearest), 0x7e},
		{"e4m3 saturates", float.E4M3.Round(math.Inf(-1), float.Nearest), 0xfe},
		{"6 is the largest e2m1", uint64(float.E2M1.Value(float.E2M1.Max())), 6},
		{"65520 overflows f16", float.F16.Round(65520, float.Nearest), 0x7c00},
		{"the least f16", float.F16.Round(0x1p-24, float.Down), 1},
		{"infinity times zero", float.F64.Mul(inf, 0, float.Up), float.F64.NaN()},
		{"opposite zeros, down", float.F64.Add(0, minusZero, float.Down), minusZero},
		{"two zeros, down", float.F32.Add(0, 0, float.Down), 0},
		{"a zero product keeps its sign", float.F64.Mul(0, float.F64.One(), float.Down), 0},
		{"a finite product is lost in infinity", float.F64.FMA(inf-1, inf-1, minusZero|inf, float.Up), minusZero | inf},
		{"FMA32 rounds once", uint64(math.Float32bits(fused)), 0x3f800001},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %#x, want %#x", c.name, c.got, c.want)
		}
	}
}
