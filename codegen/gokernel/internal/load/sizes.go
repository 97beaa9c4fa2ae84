package load

import (
	"go/types"
	"slices"
)

// MaxSize stands for the size of every type that is too large for any device.
const MaxSize = 1 << 40

// Sizes is the layout of Go's types on a device: that of every 64-bit host. Unlike
// types.SizesFor, it takes no time exponential in the nesting, and cannot overflow.
type Sizes struct {
	host  types.Sizes
	known map[types.Type]extent
}

type extent struct{ size, align int64 }

func newSizes() *Sizes { return &Sizes{types.SizesFor("gc", "amd64"), map[types.Type]extent{}} }

// Sizeof implements types.Sizes.
func (s *Sizes) Sizeof(t types.Type) int64 { return s.extent(t).size }

// Alignof implements types.Sizes.
func (s *Sizes) Alignof(t types.Type) int64 { return s.extent(t).align }

// Offsetsof implements types.Sizes.
func (s *Sizes) Offsetsof(fields []*types.Var) []int64 {
	offsets, end := make([]int64, len(fields)), int64(0)
	for i, field := range fields {
		e := s.extent(field.Type())
		offsets[i] = RoundUp(end, e.align)
		end = offsets[i] + e.size
	}
	return offsets
}

func (s *Sizes) extent(t types.Type) extent {
	e, ok := s.known[t]
	if ok {
		return e
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		e = s.extent(t.Elem())
		e.size *= min(t.Len(), MaxSize/max(e.size, 1)+1)
	case *types.Struct:
		fields := slices.Collect(t.Fields())
		e.align = 1
		for i, offset := range s.Offsetsof(fields) {
			field := s.extent(fields[i].Type())
			// A last field of no size takes a byte, so that its address lies inside.
			e = extent{offset + max(field.size, min(offset, 1)), max(e.align, field.align)}
		}
		e.size = RoundUp(e.size, e.align)
	default:
		e = extent{s.host.Sizeof(t), s.host.Alignof(t)}
	}
	e.size = min(e.size, MaxSize)
	s.known[t] = e
	return e
}

// RoundUp returns the least multiple of align that is not below n.
func RoundUp(n, align int64) int64 { return (n + align - 1) / align * align }
