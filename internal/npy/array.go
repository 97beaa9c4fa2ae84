// Package npy holds typed arrays, and reads and writes them as NumPy's .npy files.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/internal/float"
)

// Kind is the class of a Type.
type Kind byte

// The kinds. Most are NumPy's letters.
const (
	Bool     Kind = 'b'
	Signed   Kind = 'i'
	Unsigned Kind = 'u'
	Float    Kind = 'f'
	BFloat   Kind = 'V' // ml_dtypes stores bfloat16 as two bytes of void
	Complex  Kind = 'c'
	Record   Kind = 'r'
)

// Type is the type of an element.
type Type struct {
	Kind   Kind
	Size   int    // in bytes
	Fields string // of a Record, as the file lists them
}

// TypeNames lists what ParseType takes.
const TypeNames = "u8 to u64, s8 to s64, b8 to b64, f16, bf16, f32, f64, c64, c128 or bool"

// ParseType returns the type that has a name such as "s32". The b types are unsigned.
func ParseType(name string) (Type, error) {
	class := strings.TrimRight(name, "0123456789")
	bits, _ := strconv.Atoi(name[len(class):])
	t := Type{Size: bits / 8}
	switch class {
	case "bool":
		t, bits = Type{Kind: Bool, Size: 1}, 8
	case "u", "b":
		t.Kind = Unsigned
	case "s", "i":
		t.Kind = Signed
	case "bf":
		t.Kind = BFloat
	case "f", "c":
		t.Kind = Kind(class[0])
	}
	if bits%8 != 0 || !t.isNumber() {
		return Type{}, fmt.Errorf("%q is not a type; use %s", name, TypeNames)
	}
	return t, nil
}

func (t Type) isNumber() bool {
	within := func(low, high int) bool { return low <= t.Size && t.Size <= high && t.Size&(t.Size-1) == 0 }
	switch t.Kind {
	case Bool:
		return t.Size == 1
	case Signed, Unsigned:
		return within(1, 8)
	case Float:
		return within(2, 8)
	case BFloat:
		return t.Size == 2
	case Complex:
		return within(8, 16)
	}
	return false
}

func (t Type) String() string {
	switch t.Kind {
	case Bool:
		return "bool"
	case Signed:
		return fmt.Sprint("s", 8*t.Size)
	case BFloat:
		return "bf16"
	case Record:
		return fmt.Sprint("record", t.Size)
	}
	return fmt.Sprintf("%c%d", t.Kind, 8*t.Size)
}

// Part returns the type of the numbers that t consists of: floats for a complex number, bytes for a record.
func (t Type) Part() Type {
	switch t.Kind {
	case Complex:
		return Type{Kind: Float, Size: t.Size / 2}
	case Record:
		return Type{Kind: Unsigned, Size: 1}
	}
	return t
}

// IsFloat reports whether t is a real floating-point type.
func (t Type) IsFloat() bool { return t.Kind == Float || t.Kind == BFloat }

// Format returns the format of a type that IsFloat.
func (t Type) Format() float.Format {
	switch {
	case t.Kind == BFloat:
		return float.BF16
	case t.Size == 2:
		return float.F16
	case t.Size == 4:
		return float.F32
	}
	return float.F64
}

// Array is elements in row-major order, little-endian, as a kernel sees them.
type Array struct {
	Type  Type
	Shape []int // empty for a single element
	Data  []byte
}

// ErrTooLarge is the error of an array for which there is no room.
var ErrTooLarge = errors.New("the array is too large")

// New returns an array of zeros, if it takes no more than room bytes.
func New(t Type, room int64, shape ...int) (Array, error) {
	switch size, ok := byteSize(t, shape); {
	case len(shape) > maxAxes:
		return Array{}, fmt.Errorf("an array has at most %d axes", maxAxes)
	case !ok || int64(size) > room:
		return Array{}, ErrTooLarge
	default:
		return Array{t, shape, make([]byte, size)}, nil
	}
}

func byteSize(t Type, shape []int) (size int, ok bool) {
	size = t.Size
	for _, extent := range shape {
		if extent < 0 || extent > 0 && size > math.MaxInt/extent {
			return 0, false
		}
		size *= extent
	}
	return size, true
}

// Len returns the number of elements.
func (a Array) Len() int { return len(a.Data) / a.Type.Size }

// Parts returns the same memory as one row of Type.Part.
func (a Array) Parts() Array {
	part := a.Type.Part()
	return Array{part, []int{len(a.Data) / part.Size}, a.Data}
}

// Element returns the bytes of element i.
func (a Array) Element(i int) []byte { return a.Data[i*a.Type.Size:][:a.Type.Size] }

// Bits returns element i, which has at most 8 bytes.
func (a Array) Bits(i int) uint64 {
	var word [8]byte
	copy(word[:], a.Element(i))
	return binary.LittleEndian.Uint64(word[:])
}

// SetBits stores the low bytes of bits as element i.
func (a Array) SetBits(i int, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(a.Element(i), word[:])
}

// Describe returns the type and shape, as "f32[2x3]".
func (a Array) Describe() string {
	return a.Type.String() + strings.ReplaceAll(fmt.Sprint(a.Shape), " ", "x")
}

// Text returns element i in the fewest digits that give it back.
func (a Array) Text(i int) string {
	switch t := a.Type; t.Kind {
	case Bool:
		return strconv.FormatBool(a.Bits(i) != 0)
	case Unsigned:
		return strconv.FormatUint(a.Bits(i), 10)
	case Signed:
		unused := 64 - 8*t.Size
		return strconv.FormatInt(int64(a.Bits(i))<<unused>>unused, 10)
	case Complex:
		parts := a.Parts()
		return strings.NewReplacer("+-", "-", "++", "+").Replace(parts.Text(2*i) + "+" + parts.Text(2*i+1) + "i")
	case Record:
		return fmt.Sprintf("%x", a.Element(i))
	}
	return floatText(a.Type.Format(), a.Bits(i))
}

func floatText(format float.Format, bits uint64) string {
	value, width := format.Value(bits), format.Bits()
	for digits := 1; width < 32 && digits < 17 && !math.IsNaN(value); digits++ { // strconv knows no such widths
		short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
		if format.Round(short, float.Nearest) == bits {
			value = short
			break
		}
	}
	style := byte('g')
	if size := math.Abs(value); size >= 1e-4 && size < 1e9 {
		style = 'f'
	}
	return strconv.FormatFloat(value, style, -1, max(width, 32))
}
