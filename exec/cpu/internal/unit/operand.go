package unit

import (
	"encoding/binary"

	"github.com/ptxtool/ptxtool/verify"
)

// Scalars returns the scalar operands within vectors, pairs and tuples, in order.
func Scalars(operands ...verify.Operand) (scalars []verify.Operand) {
	for _, o := range operands {
		if o.Kind == verify.Vector || o.Kind == verify.Pair || o.Kind == verify.Tuple {
			scalars = append(scalars, Scalars(o.Elems...)...)
		} else {
			scalars = append(scalars, o)
		}
	}
	return scalars
}

// Word returns up to 8 bytes as a number.
func Word(data []byte) uint64 {
	if len(data) == 4 {
		return uint64(binary.LittleEndian.Uint32(data))
	}
	var word uint64
	for i, b := range data[:min(len(data), 8)] {
		word |= uint64(b) << (8 * i & 63)
	}
	return word
}

// PutWord fills up to 8 bytes with the low end of a number.
func PutWord(data []byte, value uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	copy(data, word[:])
}
