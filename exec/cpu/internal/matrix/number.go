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

func readNumbers(numbers []number, cells []uint64, t isa.Type, bits int) {
	numbers = numbers[:len(cells)]
	switch format, isFloat := float.Of(t); {
	case t == isa.F16:
		halves := halfNumbers()
		for i, cell := range cells {
			numbers[i] = halves[uint16(cell)]
		}
	case t == isa.BF16 || t == isa.TF32: // the upper bits of an f32
		shift, kept := uint(32-t.Bits())&31, ^uint32(0)<<(32-format.Bits())
		for i, cell := range cells {
			numbers[i] = newNumber(math.Float32frombits(uint32(cell)<<shift&kept), -126)
		}
	case isFloat:
		padding := 0
		if t == isa.E2M1 && bits == 8 { // in the middle of a byte
			padding = 2
		}
		for i, cell := range cells {
			numbers[i] = numberIn(format, cell>>padding)
		}
	default:
		var sign int64
		if t.IsSigned() {
			sign = 1 << (t.Bits() - 1)
		}
		for i, cell := range cells {
			numbers[i].value = float32(int64(cell) ^ sign - sign)
		}
	}
}
