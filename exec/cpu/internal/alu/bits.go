package alu

import (
	"math"
	"math/bits"
)

// Counting bits, bit fields (manual, 9.7.1) and byte permutation (9.7.9.7).

const notFound = math.MaxUint32

func populationCount(_ *decoder, t integer) Func {
	return func(a, _, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a & t.mask)) }
}

func leadingZeros(_ *decoder, t integer) Func {
	return func(a, _, _, _ uint64) uint64 { return t.bits - uint64(bits.Len64(a&t.mask)) }
}

func reverseBits(_ *decoder, t integer) Func {
	return func(a, _, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - t.bits) }
}

func findTopBit(d *decoder, t integer) Func {
	asShift := d.Take(".shiftamt")
	return func(a, _, _, _ uint64) uint64 {
		if a&t.sign != 0 {
			a = ^a
		}
		switch length := uint64(bits.Len64(a & t.mask)); {
		case length == 0:
			return notFound
		case asShift:
			return t.bits - length
		default:
			return length - 1
		}
	}
}

func findNthBit(*decoder, integer) Func {
	return func(mask, base, offset, _ uint64) uint64 {
		at, left, step := uint32(base), int64(int32(offset)), uint32(1)
		if left == 0 && uint32(mask)>>at&1 != 0 {
			return uint64(at)
		}
		if left == math.MinInt32 { // whose negation overflows in the code that ptxas writes
			return 0
		}
		if left < 0 {
			left, step = -left, math.MaxUint32
		}
		for ; at < 32 && left > 0; at += step {
			if left -= int64(mask >> at & 1); left == 0 {
				return uint64(at)
			}
		}
		return notFound
	}
}

// fieldLimit masks the start and length of a field, which the manual confines to 0..255.
func (t integer) fieldLimit() uint64 {
	if t.bits == 64 {
		return math.MaxUint32
	}
	return math.MaxUint8
}

func extractField(_ *decoder, t integer) Func {
	limit := t.fieldLimit()
	return func(a, start, length, _ uint64) uint64 {
		start, length = start&limit, length&limit
		if length == 0 {
			return 0
		}
		field := a & t.mask >> start
		if t.signed() {
			field = uint64(t.value(a) >> start)
		}
		return t.resized(min(length, 64)).extend(field) & t.mask
	}
}

func insertField(_ *decoder, t integer) Func {
	limit := t.fieldLimit()
	return func(a, b, start, length uint64) uint64 {
		start, length = start&limit, length&limit
		field := lowBits(length) << start
		return (a<<start&field | b&^field) & t.mask
	}
}

// amount reads a count of bits in the .clamp or the .wrap way.
type amount struct{ mask uint64 }

func (d *decoder) amount() amount {
	if d.Choose(".clamp", ".wrap") == ".wrap" {
		return amount{31}
	}
	return amount{math.MaxUint32}
}

func (m amount) of(n uint64) uint64 { return min(n&m.mask, 32) }

func extendField(d *decoder, t integer) Func {
	length := d.amount()
	return func(a, b, _, _ uint64) uint64 { return t.resized(length.of(b)).extend(a) & t.mask }
}

func fieldMask(d *decoder, t integer) Func {
	count := d.amount()
	return func(start, length, _, _ uint64) uint64 { return lowBits(count.of(length)) << count.of(start) & t.mask }
}

func permute(d *decoder, _ integer) Func {
	var selectors [4]uint64 // that a mode stands for, by the low bits of c
	switch d.Choose(".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16") {
	case ".f4e":
		selectors = [4]uint64{0x3210, 0x4321, 0x5432, 0x6543}
	case ".b4e":
		selectors = [4]uint64{0x5670, 0x6701, 0x7012, 0x0123}
	case ".rc8":
		selectors = [4]uint64{0x0000, 0x1111, 0x2222, 0x3333}
	case ".ecl":
		selectors = [4]uint64{0x3210, 0x3211, 0x3222, 0x3333}
	case ".ecr":
		selectors = [4]uint64{0x0000, 0x1110, 0x2210, 0x3210}
	case ".rc16":
		selectors = [4]uint64{0x1010, 0x3232, 0x1010, 0x3232}
	default:
		return pickBytes
	}
	return func(a, b, c, _ uint64) uint64 { return pickBytes(a, b, selectors[c&3], 0) }
}

// pickBytes chooses a byte of b:a, or its sign, for each of four nibbles.
func pickBytes(a, b, nibbles, _ uint64) (picked uint64) {
	source := join(b, a)
	for at := 0; at < 32; at, nibbles = at+8, nibbles>>4 {
		chosen := int8(source >> (nibbles & 7 * 8))
		if nibbles&8 != 0 {
			chosen >>= 7
		}
		picked |= uint64(uint8(chosen)) << at
	}
	return picked
}

// join puts two words together.
func join(high, low uint64) uint64 { return high<<32 | low&math.MaxUint32 }
