// Package tensor is the meaning of tensor copies (section 5.5): cp.async.bulk.tensor,
// its forms that reduce and prefetch, and the instructions that edit a tensor map.
package tensor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// descriptor is a tensor map as it lies in memory. The layout is opaque to kernels,
// and not the hardware's. The fields hold what tensormap.replace takes.
type descriptor struct {
	Address uint64
	Dims    [5]uint64
	Strides [5]uint64 // Strides[i] is that of axis i+1
	Box     [5]uint16 // with im2col: channels, pixels
	Steps   [5]uint8

	LastAxis, Element, Interleave, Swizzle, Atomicity, Fill uint8

	Im2col       bool
	Lower, Upper [3]int16
	_            [6]byte
}

// The element types, as tensormap.replace numbers them.
var elementTypes = [...]isa.Type{
	isa.U8, isa.U16, isa.U32, isa.S32, isa.U64, isa.S64, isa.F16, isa.F32, isa.F32, isa.F64, isa.BF16, isa.TF32, isa.TF32,
}

// The numbers of the types that flush subnormals.
const elementF32FTZ, elementTF32FTZ = 8, 12

// Encode returns the bytes of a map that has passed its Check.
func Encode(m exec.TensorMap) []byte {
	d := descriptor{
		Address: m.Buffer.Address(), LastAxis: uint8(len(m.Dims) - 1),
		Element: uint8(slices.Index(elementTypes[:], m.Type)), Swizzle: uint8(min(m.Swizzle/32, 3)),
	}
	convert(d.Dims[:], m.Dims)
	convert(d.Strides[:], m.Strides)
	convert(d.Box[:], m.Box)
	convert(d.Steps[:], m.Steps)
	if m.FillNaN {
		d.Fill = 1
	}
	if c := m.Im2col; c != nil {
		d.Im2col = true
		convert(d.Box[:], []int{c.Channels, c.Pixels})
		convert(d.Lower[:], c.Lower)
		convert(d.Upper[:], c.Upper)
	}
	data := make([]byte, exec.TensorMapBytes)
	d.store(data)
	return data
}

func convert[To uint8 | int16 | uint16 | uint64, From int | int64](to []To, from []From) {
	for i, value := range from {
		to[i] = To(value)
	}
}

// Neither of these can fail: data has the descriptor's size.
func (d *descriptor) store(data []byte) { _, _ = binary.Encode(data, binary.LittleEndian, d) }
func (d *descriptor) load(data []byte)  { _, _ = binary.Decode(data, binary.LittleEndian, d) }

func (d *descriptor) rank() int         { return int(d.LastAxis) + 1 }
func (d *descriptor) element() isa.Type { return elementTypes[d.Element] }
func (d *descriptor) rowBytes() int     { return int(d.Box[0]) * d.element().Bytes() }

// span returns the bytes within which the swizzle moves chunks, or 0.
func (d *descriptor) span() int {
	if d.Swizzle == 0 {
		return 0
	}
	return 16 << d.Swizzle
}

// check refuses what tensormap.replace, or memory that is no map at all, may have left.
func (d *descriptor) check(rank int, im2col bool) error {
	switch {
	case d.Address == 0 || d.Box[0] == 0:
		return errors.New("this memory holds no tensor map")
	case d.rank() != rank:
		return fmt.Errorf("the tensor map has %d axes, and the instruction takes %d", d.rank(), rank)
	case d.Im2col != im2col:
		return errors.New("the tensor map and the instruction differ in whether they are im2col")
	case int(d.Element) >= len(elementTypes):
		return errors.New("tensors of types smaller than a byte are not supported")
	case d.Interleave != 0:
		return errors.New("interleaved tensors are not supported")
	case d.Swizzle > 3 || d.Atomicity != 0:
		return errors.New("only swizzles of 16-byte chunks in 32, 64 or 128 bytes are supported")
	case d.rowBytes()%16 != 0 || d.Swizzle != 0 && d.rowBytes() > d.span():
		return fmt.Errorf("a row of the tensor map's box has %d bytes, which is no multiple of 16 or exceeds the swizzle", d.rowBytes())
	}
	for axis := range rank {
		if d.Steps[axis] < 1 || d.Steps[axis] > 8 || !im2col && (d.Box[axis] < 1 || d.Box[axis] > 256) {
			return fmt.Errorf("axis %d of the tensor map has a box outside 1 to 256, or a step outside 1 to 8", axis)
		}
	}
	return nil
}

// setter returns what tensormap.replace does to a field, or nil if modifier names none.
func setter(modifier string) func(d *descriptor, axis int, value uint64) {
	switch modifier {
	case ".global_address":
		return func(d *descriptor, _ int, v uint64) { d.Address = v }
	case ".rank":
		return func(d *descriptor, _ int, v uint64) { d.LastAxis = uint8(v) }
	case ".box_dim":
		return func(d *descriptor, axis int, v uint64) { d.Box[axis] = uint16(min(uint32(v), 257)) }
	case ".global_dim":
		return func(d *descriptor, axis int, v uint64) { d.Dims[axis] = uint64(uint32(v)) }
	case ".global_stride":
		return func(d *descriptor, axis int, v uint64) { d.Strides[axis] = v }
	case ".element_stride":
		return func(d *descriptor, axis int, v uint64) { d.Steps[axis] = uint8(min(uint32(v), 9)) }
	case ".elemtype":
		return func(d *descriptor, _ int, v uint64) { d.Element = uint8(v) }
	case ".interleave_layout":
		return func(d *descriptor, _ int, v uint64) { d.Interleave = uint8(v) }
	case ".swizzle_mode":
		return func(d *descriptor, _ int, v uint64) { d.Swizzle = uint8(v) }
	case ".swizzle_atomicity":
		return func(d *descriptor, _ int, v uint64) { d.Atomicity = uint8(v) }
	case ".fill_mode":
		return func(d *descriptor, _ int, v uint64) { d.Fill = uint8(v) }
	}
	return nil
}
