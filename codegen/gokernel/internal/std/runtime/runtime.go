// Package runtime holds the operations of Go that generated code calls rather than spells out.
package runtime

import "unsafe"

// EqualStrings is a == b.
func EqualStrings(a, b string) bool { return len(a) == len(b) && CompareStrings(a, b) == 0 }

// CompareStrings returns a number with the sign of a - b.
func CompareStrings(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

// MaxPrinted is how many bytes of a string that is not constant are printed.
const MaxPrinted = 255

// Terminate copies s as a string of C. One that is too long ends in dots.
func Terminate(out *[MaxPrinted + 1]byte, s string) {
	n := copy(out[:MaxPrinted], s)
	if out[n] = 0; n < len(s) {
		copy(out[n-3:], "...")
	}
}

const replacement = '\uFFFD'

func isScalarValue(r int64) bool { return uint64(r) <= 0x10ffff && r&^0x7ff != 0xd800 }

// encodedLength returns how many bytes of UTF-8 r takes.
func encodedLength(r int64) int {
	switch {
	case r < 1<<7:
		return 1
	case r < 1<<11:
		return 2
	case r < 1<<16:
		return 3
	}
	return 4
}

// DecodeRune returns the rune at an offset in s, and the offset after it.
func DecodeRune(s string, at int) (rune, int) {
	if at >= len(s) {
		return 0, at
	}
	first, n := s[at], 2
	switch {
	case first < 0x80:
		return rune(first), at + 1
	case first >= 0xf0:
		n = 4
	case first >= 0xe0:
		n = 3
	}
	r, ok := rune(first)&(0xff>>n), first >= 0xc0 && at+n <= len(s)
	for i := 1; ok && i < n; i++ {
		r, ok = r<<6|rune(s[at+i]&0x3f), s[at+i]&0xc0 == 0x80
	}
	if !ok || !isScalarValue(int64(r)) || encodedLength(int64(r)) != n {
		return replacement, at + 1
	}
	return r, at + n
}

// EncodeRune writes r as UTF-8, and returns how many bytes that took.
func EncodeRune(out *[4]byte, r int64) int {
	if !isScalarValue(r) {
		r = replacement
	}
	n := encodedLength(r)
	for i := n - 1; i > 0; i-- {
		out[i], r = 0x80|byte(r&0x3f), r>>6
	}
	if out[0] = byte(r); n > 1 {
		out[0] |= ^(0xff >> n)
	}
	return n
}

// DivideComplex returns (a+bi) / (c+di) by Smith's method, with the infinities and zeros of C's Annex G.
func DivideComplex(a, b, c, d float64) (re, im float64) {
	if withSign(c, 1) >= withSign(d, 1) {
		ratio := d / c
		scale := c + float64(ratio*d)
		re, im = (a+float64(b*ratio))/scale, (b-float64(a*ratio))/scale
	} else {
		ratio := c / d
		scale := d + float64(ratio*c)
		re, im = (float64(a*ratio)+b)/scale, (float64(b*ratio)-a)/scale
	}
	infinity := fromBits(0x7ff << 52)
	switch {
	case re == re || im == im:
	case c == 0 && d == 0 && (a == a || b == b):
		return withSign(infinity, c) * a, withSign(infinity, c) * b
	case (direction(a) != 0 || direction(b) != 0) && c*0 == 0 && d*0 == 0:
		a, b = direction(a), direction(b)
		return infinity * (a*c + b*d), infinity * (b*c - a*d)
	case (direction(c) != 0 || direction(d) != 0) && a*0 == 0 && b*0 == 0:
		c, d = direction(c), direction(d)
		return 0 * (a*c + b*d), 0 * (b*c - a*d)
	}
	return re, im
}

// direction returns 1 for an infinity and otherwise 0, with the sign of x.
func direction(x float64) float64 {
	if toBits(x)<<1 == 0x7ff<<53 {
		return withSign(1, x)
	}
	return withSign(0, x)
}

//ptx:builtin op copysign
func withSign(x, sign float64) float64 { return fromBits(toBits(x)&^(1<<63) | toBits(sign)&(1<<63)) }

//ptx:builtin op bitcast
func toBits(x float64) uint64 { return *(*uint64)(unsafe.Pointer(&x)) }

//ptx:builtin op bitcast
func fromBits(bits uint64) float64 { return *(*float64)(unsafe.Pointer(&bits)) }
