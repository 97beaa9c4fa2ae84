package exec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// TensorMapBytes is the size of an encoded TensorMap. In memory it must be aligned to 64 bytes.
const TensorMapBytes = 128

// TensorMap describes a tensor to cp.async.bulk.tensor (section 5.5).
// Its lists start with the axis that varies fastest, as PTX coordinates do.
type TensorMap struct {
	Buffer Buffer   `json:"-"`
	Type   isa.Type `json:"-"` // U8, U16, U32, S32, U64, S64, F16, BF16, TF32, F32 or F64

	Dims    []int64 // the extent of each of 1 to 5 axes
	Strides []int64 // in bytes, of each axis but the first; nil for a dense tensor
	Box     []int   // the extent of one copy; nil with Im2col
	Steps   []int   // a copy takes every Steps[i]th element of axis i; nil for all

	Swizzle int  // 0, or the span in bytes within which 16-byte chunks change places: 32, 64 or 128
	FillNaN bool // elements out of bounds load as NaN, not zero
	Im2col  *Im2col
}

// Im2col is the box of a tensor whose axes are channel, one to three of space, and batch (section 5.5.4).
type Im2col struct {
	Lower, Upper     []int // for each axis of space, how far the box's corners lie from the tensor's
	Channels, Pixels int   // the extent of one copy
}

// Check refuses a map that GPUs refuse, or that reaches beyond its buffer.
// The map it returns has Strides and Steps.
func (m TensorMap) Check() (TensorMap, error) {
	rank := len(m.Dims)
	switch {
	case m.Buffer == nil:
		return m, errors.New("a tensor map needs a buffer")
	case !slices.Contains([]isa.Type{isa.U8, isa.U16, isa.U32, isa.S32, isa.U64, isa.S64, isa.F16, isa.BF16, isa.TF32, isa.F32, isa.F64}, m.Type):
		return m, fmt.Errorf("a tensor map cannot hold %s", m.Type)
	case m.FillNaN && !m.Type.IsFloat():
		return m, errors.New("only a tensor of floats can be filled with NaN")
	case rank < 1 || rank > 5:
		return m, fmt.Errorf("a tensor has 1 to 5 axes, not %d", rank)
	}
	if m.Steps == nil {
		m.Steps = slices.Repeat([]int{1}, rank)
	}
	if m.Strides == nil {
		stride := int64(m.Type.Bytes())
		for _, extent := range m.Dims[:rank-1] {
			stride *= extent
			m.Strides = append(m.Strides, stride)
		}
	}
	if err := cmp.Or(
		checkList("extent", m.Dims, rank, 1, 1<<32),
		checkList("stride", m.Strides, rank-1, 0, 1<<40-1),
		checkList("step", m.Steps, rank, 1, 8),
		m.checkBox(),
	); err != nil {
		return m, err
	}
	return m, cmp.Or(m.checkRow(), m.checkReach())
}

func checkList[T int | int64](what string, list []T, length int, low, high T) error {
	if len(list) != length {
		return fmt.Errorf("the tensor map has %d of %s, and needs %d", len(list), what, length)
	}
	for _, value := range list {
		if value < low || value > high {
			return fmt.Errorf("the tensor map's %s must be from %d to %d, not %d", what, low, high, value)
		}
	}
	return nil
}

func (m TensorMap) checkBox() error {
	rank := len(m.Dims)
	if m.Im2col == nil {
		return checkList("box extent", m.Box, rank, 1, 256)
	}
	if rank < 3 || m.Box != nil {
		return errors.New("an im2col tensor map has 3 to 5 axes, and no box")
	}
	reach := 1 << (16/(rank-2) - 1) // the corners of all axes share 16 bits
	return cmp.Or(
		checkList("lower corner", m.Im2col.Lower, rank-2, -reach, reach-1),
		checkList("upper corner", m.Im2col.Upper, rank-2, -reach, reach-1),
		checkList("channel count", []int{m.Im2col.Channels}, 1, 1, 256),
		checkList("pixel count", []int{m.Im2col.Pixels}, 1, 1, 1024),
	)
}

func (m TensorMap) checkRow() error {
	row := m.Type.Bytes()
	if m.Im2col != nil {
		row *= m.Im2col.Channels
	} else {
		row *= m.Box[0]
	}
	switch {
	case !slices.Contains([]int{0, 32, 64, 128}, m.Swizzle):
		return fmt.Errorf("a swizzle spans 32, 64 or 128 bytes, not %d", m.Swizzle)
	case row%16 != 0:
		return fmt.Errorf("a row of the box has %d bytes, and must have a multiple of 16", row)
	case m.Swizzle != 0 && row > m.Swizzle:
		return fmt.Errorf("a row of the box has %d bytes, more than the swizzle's %d", row, m.Swizzle)
	}
	return nil
}

func (m TensorMap) checkReach() error {
	room := m.Buffer.Size() - m.Dims[0]*int64(m.Type.Bytes())
	for i, stride := range m.Strides {
		if stride%16 != 0 {
			return fmt.Errorf("the tensor has a stride of %d bytes, and each must be a multiple of 16", stride)
		}
		if steps := m.Dims[i+1] - 1; stride > 0 && steps > room/stride {
			room = -1
		} else {
			room -= steps * stride
		}
	}
	if room < 0 {
		return fmt.Errorf("the tensor reaches beyond its buffer of %d bytes", m.Buffer.Size())
	}
	return nil
}
