package matrix

import (
	"math"
	"sync"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// number is an element of A or B, of any type but f64. The exponent is the one
// it is encoded with, which for a subnormal is more than its own. The assembly
// knows this layout.
type number struct {
	value    float32
	exponent int32
}

// These exponents stay apart from all others when two are added.
const (
	zeroExponent    = -1 << 12
	specialExponent = 1 << 16 // of infinities and NaNs
)

func newNumber(x float32, leastExponent int) number {
	switch exponent := int32(math.Float32bits(x)>>23&0xff) - 127; {
	case x == 0:
		return number{x, zeroExponent}
	case exponent == 128:
		return number{x, specialExponent}
	default:
		return number{x, max(exponent, int32(leastExponent))}
	}
}

func numberIn(format float.Format, bits uint64) number {
	return newNumber(float32(format.Value(bits)), format.MinExponent())
}

// times is exact.
func (n number) times(m number) float64 { return float64(n.value) * float64(m.value) }

var halfNumbers = sync.OnceValue(func() *[1 << 16]number {
	table := new([1 << 16]number)
	for bits := range table {
		table[bits] = numberIn(float.F16, uint64(bits))
	}
	return table
})

// reader turns cells into as many numbers.
type reader func(numbers []number, cells []uint64)

func readerOf(t isa.Type) reader {
	switch format, isFloat := float.Of(t); {
	case t == isa.F16:
		return func(numbers []number, cells []uint64) {
			halves := halfNumbers()
			for i, cell := range cells[:len(numbers)] {
				numbers[i] = halves[uint16(cell)]
			}
		}
	case t.Bits() > 8: // bf16 and tf32 are the upper bits of an f32
		shift, kept := uint(32-t.Bits())&31, ^uint32(0)<<((32-format.Bits())&31)
		return func(numbers []number, cells []uint64) {
			for i, cell := range cells[:len(numbers)] {
				numbers[i] = newNumber(math.Float32frombits(uint32(cell)<<shift&kept), -126)
			}
		}
	case isFloat:
		return byteReader(func(cell uint64) number { return numberIn(format, cell) })
	case t.IsSigned():
		sign := int64(1) << (t.Bits() - 1)
		return byteReader(func(cell uint64) number { return number{value: float32(int64(cell) ^ sign - sign)} })
	}
	return byteReader(func(cell uint64) number { return number{value: float32(cell)} })
}

// widenedReader reads a float that fills a byte as the f16 of the same value.
func widenedReader(t isa.Type) reader {
	format, _ := float.Of(t)
	return byteReader(func(cell uint64) number {
		if t == isa.E2M1 { // in the middle of its byte
			cell >>= 2
		}
		return newNumber(float32(format.Value(cell)), float.F16.MinExponent())
	})
}

func byteReader(read func(cell uint64) number) reader {
	var table [256]number
	for cell := range table {
		table[cell] = read(uint64(cell))
	}
	return func(numbers []number, cells []uint64) {
		for i, cell := range cells[:len(numbers)] {
			numbers[i] = table[uint8(cell)]
		}
	}
}
