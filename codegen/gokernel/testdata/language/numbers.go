package language

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/ptxtool/ptxtool/codegen/gpu/math32"
)

func operators[T integer](r *record) {
	x, y := T(r.x), T(r.y)
	put(r, x+y, x-y, x*y, x&y|x^y, x&^y, -x, ^x, min(x, y, 7), max(x, y))
	put(r, x<<uint64(r.y), x>>uint64(r.y), x<<small(r.y, 70), x>>uint8(small(r.y, 70)), x>>3, x<<7)
	put(r, x/7, x%10, x/16, x%4)
	if y != 0 {
		put(r, x/y, x%y)
	}
	r.bools(x < y, x <= y, x > y, x >= y, x == y, x != y)
	put(r, int64(int8(x))+int64(uint16(x))+int64(unsafe.Sizeof(x)))
}

//ptx:kernel
func Signed(in, out []int64) {
	r := begin(in, out)
	operators[int8](&r)
	operators[int16](&r)
	operators[int32](&r)
	operators[int](&r)
}

//ptx:kernel
func Unsigned(in, out []int64) {
	r := begin(in, out)
	operators[uint8](&r)
	operators[uint16](&r)
	operators[uint32](&r)
	operators[uintptr](&r)
}

func floatOperators[T float32 | float64](r *record) {
	x, y := T(float(r.x)), T(float(r.y))
	for _, v := range [...]T{x + y, x - y, x * y, x / y, -x, min(x, y), max(x, y, -7), T(x*y) + x, T(r.x), T(uint64(r.x)), T(uint8(r.y)), T(int16(r.y))} {
		r.floats(float64(v))
	}
	r.bools(x < y, x <= y, x > y, x >= y, x == y, x != y, cmp.Less(x, y))
	put(r, cmp.Compare(x, y), cmp.Or(0, int(r.x&1), 5))
	if -100 < x && x < 100 {
		put(r, int64(x), int64(int8(x)), int64(uint32(x+100)), int64(uint64(x+100)))
	}
}

//ptx:kernel
func Floats(in, out []int64) {
	r := begin(in, out)
	floatOperators[float32](&r)
	floatOperators[float64](&r)
}

//ptx:kernel
func Complex(in, out []int64) {
	r := begin(in, out)
	a, b := complex(float(r.x), float(r.y)), complex(float(r.y>>5), float(r.x>>5))
	c, d := complex64(a), complex64(b)
	for _, z := range [...]complex128{a + b, a - b, -a, a / b, complex128(c * d), complex128(c / d), complex128(c + 1.5i)} {
		r.floats(real(z), imag(z))
	}
	r.bools(a == b, c != d, a == a, c == 0)
}

//ptx:kernel
func Bits(in, out []int64) {
	r := begin(in, out)
	x, y, k := uint64(r.x), uint64(r.y), int(r.y)
	put(&r, bits.LeadingZeros(uint(x)), bits.LeadingZeros8(uint8(x)), bits.LeadingZeros16(uint16(x)), bits.LeadingZeros32(uint32(x)))
	put(&r, bits.TrailingZeros64(x), bits.TrailingZeros8(uint8(x)), bits.TrailingZeros16(uint16(x)), bits.TrailingZeros32(uint32(x)))
	put(&r, bits.OnesCount64(x), bits.OnesCount8(uint8(x)), bits.OnesCount32(uint32(x)), bits.Len(uint(x)), bits.Len16(uint16(x)), bits.Len32(uint32(x)))
	put(&r, bits.Reverse8(uint8(x)), bits.RotateLeft8(uint8(x), k))
	put(&r, bits.Reverse16(uint16(x)), bits.RotateLeft16(uint16(x), k), bits.ReverseBytes16(uint16(x)))
	put(&r, bits.Reverse32(uint32(x)), bits.RotateLeft32(uint32(x), k), bits.ReverseBytes32(uint32(x)))
	put(&r, bits.Reverse(uint(x)), bits.RotateLeft(uint(x), k), bits.ReverseBytes(uint(x)))
	both := func(a, b uint64) { put(&r, a, b) }
	halves := func(a, b uint32) { put(&r, a, b) }
	both(bits.Add64(x, y, x&1))
	both(bits.Sub64(x, y, x>>1&1))
	both(bits.Mul64(x, y))
	halves(bits.Add32(uint32(x), uint32(y), 1))
	halves(bits.Sub32(uint32(x), uint32(y), 1))
	halves(bits.Mul32(uint32(x), uint32(y)))
	if uint32(y) != 0 {
		both(bits.Div64(x%y, x^y, y))
		halves(bits.Div32(uint32(x)%uint32(y), uint32(x>>32), uint32(y)))
		both(bits.Rem64(x, ^x, y), uint64(bits.Rem32(uint32(x), 5, uint32(y))))
	}
}

//ptx:kernel
func ExactMath(in, out []int64) {
	r := begin(in, out)
	x, y := float(r.x), float(r.y)
	r.floats(math.Abs(x), math.Sqrt(x), math.Floor(x), math.Ceil(x), math.Trunc(x), math.Round(x), math.RoundToEven(x))
	r.floats(math.Mod(x, y), math.Remainder(x, y), math.Max(x, y), math.Min(x, y), math.Dim(x, y), math.FMA(x, y, x))
	r.floats(math.Modf(x))
	fraction, exponent := math.Frexp(x)
	r.floats(fraction, math.Ldexp(x, int(r.y%2500)), math.Logb(x), math.Nextafter(x, y), float64(math.Nextafter32(float32(x), float32(y))))
	put(&r, exponent, math.Ilogb(x))
	r.floats(math.Pow10(int(r.x%330)), math.Pow10(int(r.y%32)))
	r.bools(math.IsInf(x, 1), math.IsInf(x, -1), math.IsInf(x, 0), math.IsNaN(x), x == x && math.Signbit(x))
	r.floats(float64(float32(math.Sqrt(float64(float32(x))))), float64(float32(math.Floor(float64(float32(x))))), math.Pow(3, float64(small(r.x, 30))))
}

//ptx:kernel
func Math32(in, out []int64) {
	r := begin(in, out)
	x, y := float32(float(r.x)), float32(float(r.y))
	for _, f := range [...]func(float32) float32{
		math32.Sqrt, math32.Round, math32.Exp, math32.Exp2, math32.Expm1, math32.Log, math32.Log2, math32.Log10, math32.Log1p,
		math32.Sinh, math32.Cosh, math32.Tanh, math32.Asin, math32.Acos, math32.Atan,
	} {
		r.floats(float64(f(x)))
	}
	if math32.Abs(x) < 1000 {
		r.floats(float64(math32.Sin(x)), float64(math32.Cos(x)), float64(math32.Tan(x)))
	}
	r.floats(float64(math32.FMA(x, y, y)), float64(math32.Atan2(x, y)), float64(math32.Hypot(x, y)), float64(math32.Mod(x, y)))
}
