// Package bits stands for math/bits in kernels. Its functions mean what those of that package do.
package bits

import host "math/bits"

// UintSize is the number of bits in a uint.
const UintSize = 64

type unsigned interface {
	uint | uint8 | uint16 | uint32 | uint64
}

//ptx:builtin op leadingzeros
func leadingZeros[T unsigned](x T) int { return host.Len64(uint64(^T(0))) - host.Len64(uint64(x)) }

//ptx:builtin op trailingzeros
func trailingZeros[T unsigned](x T) int { return host.OnesCount64(uint64(^x & (x - 1))) }

//ptx:builtin op popcount
func onesCount[T unsigned](x T) int { return host.OnesCount64(uint64(x)) }

//ptx:builtin op reversebits
func reverse[T unsigned](x T) T {
	return T(host.Reverse64(uint64(x)) >> host.LeadingZeros64(uint64(^T(0))))
}

//ptx:builtin op reversebytes
func reverseBytes[T unsigned](x T) T {
	return T(host.ReverseBytes64(uint64(x)) >> host.LeadingZeros64(uint64(^T(0))))
}

//ptx:builtin op funnelleft
func funnelLeft[T unsigned](high, low T, k int) T {
	width := host.Len64(uint64(^T(0)))
	k &= width - 1
	return high<<k | low>>(width-k)
}

//ptx:builtin op umulhi
func mulHigh(x, y uint64) uint64 {
	high, _ := host.Mul64(x, y)
	return high
}

func LeadingZeros(x uint) int     { return leadingZeros(x) }
func LeadingZeros8(x uint8) int   { return leadingZeros(x) }
func LeadingZeros16(x uint16) int { return leadingZeros(x) }
func LeadingZeros32(x uint32) int { return leadingZeros(x) }
func LeadingZeros64(x uint64) int { return leadingZeros(x) }

func TrailingZeros(x uint) int     { return trailingZeros(x) }
func TrailingZeros8(x uint8) int   { return trailingZeros(x) }
func TrailingZeros16(x uint16) int { return trailingZeros(x) }
func TrailingZeros32(x uint32) int { return trailingZeros(x) }
func TrailingZeros64(x uint64) int { return trailingZeros(x) }

func OnesCount(x uint) int     { return onesCount(x) }
func OnesCount8(x uint8) int   { return onesCount(x) }
func OnesCount16(x uint16) int { return onesCount(x) }
func OnesCount32(x uint32) int { return onesCount(x) }
func OnesCount64(x uint64) int { return onesCount(x) }

func Len(x uint) int     { return 64 - leadingZeros(x) }
func Len8(x uint8) int   { return 8 - leadingZeros(x) }
func Len16(x uint16) int { return 16 - leadingZeros(x) }
func Len32(x uint32) int { return 32 - leadingZeros(x) }
func Len64(x uint64) int { return 64 - leadingZeros(x) }

func Reverse(x uint) uint       { return reverse(x) }
func Reverse8(x uint8) uint8    { return reverse(x) }
func Reverse16(x uint16) uint16 { return reverse(x) }
func Reverse32(x uint32) uint32 { return reverse(x) }
func Reverse64(x uint64) uint64 { return reverse(x) }

func ReverseBytes(x uint) uint       { return reverseBytes(x) }
func ReverseBytes16(x uint16) uint16 { return reverseBytes(x) }
func ReverseBytes32(x uint32) uint32 { return reverseBytes(x) }
func ReverseBytes64(x uint64) uint64 { return reverseBytes(x) }

func RotateLeft(x uint, k int) uint       { return funnelLeft(x, x, k) }
func RotateLeft8(x uint8, k int) uint8    { return funnelLeft(x, x, k) }
func RotateLeft16(x uint16, k int) uint16 { return funnelLeft(x, x, k) }
func RotateLeft32(x uint32, k int) uint32 { return funnelLeft(x, x, k) }
func RotateLeft64(x uint64, k int) uint64 { return funnelLeft(x, x, k) }

func Add(x, y, carry uint) (sum, carryOut uint)       { return add(x, y, carry) }
func Add32(x, y, carry uint32) (sum, carryOut uint32) { return add(x, y, carry) }
func Add64(x, y, carry uint64) (sum, carryOut uint64) { return add(x, y, carry) }

func add[T unsigned](x, y, carry T) (sum, carryOut T) {
	if sum = x + y + carry; x+y < x || sum < carry {
		carryOut = 1
	}
	return sum, carryOut
}

func Sub(x, y, borrow uint) (diff, borrowOut uint)       { return sub(x, y, borrow) }
func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) { return sub(x, y, borrow) }
func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) { return sub(x, y, borrow) }

func sub[T unsigned](x, y, borrow T) (diff, borrowOut T) {
	if x < y || x-y < borrow {
		borrowOut = 1
	}
	return x - y - borrow, borrowOut
}

func Mul(x, y uint) (hi, lo uint)       { return uint(mulHigh(uint64(x), uint64(y))), x * y }
func Mul32(x, y uint32) (hi, lo uint32) { return uint32(uint64(x) * uint64(y) >> 32), x * y }
func Mul64(x, y uint64) (hi, lo uint64) { return mulHigh(x, y), x * y }

func Div(hi, lo, y uint) (quo, rem uint) {
	q, r := Div64(uint64(hi), uint64(lo), uint64(y))
	return uint(q), uint(r)
}

func Div32(hi, lo, y uint32) (quo, rem uint32) {
	checkDivision(uint64(hi), uint64(y))
	x := uint64(hi)<<32 | uint64(lo)
	return uint32(x / uint64(y)), uint32(x % uint64(y))
}

// Div64 finds one bit at a time. The quotient moves into lo as the dividend leaves it.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if checkDivision(hi, y); hi == 0 {
		return lo / y, lo % y
	}
	for range 64 {
		overflows := int64(hi) < 0
		if hi, lo = hi<<1|lo>>63, lo<<1; overflows || hi >= y {
			hi, lo = hi-y, lo|1
		}
	}
	return lo, hi
}

func checkDivision(hi, y uint64) {
	switch {
	case y == 0:
		panic("runtime error: integer divide by zero")
	case hi >= y:
		panic("runtime error: integer overflow")
	}
}

func Rem(hi, lo, y uint) uint       { return uint(Rem64(uint64(hi), uint64(lo), uint64(y))) }
func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

func Rem64(hi, lo, y uint64) uint64 {
	_, rem := Div64(hi%y, lo, y)
	return rem
}
