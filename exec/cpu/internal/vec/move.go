package vec

import (
	"math/bits"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Mover moves an element between each member's lane of a register and memory at its offset.
type Mover func(register, memory unsafe.Pointer, offsets []uint32, members lanes.Mask)

// Gather returns the Mover that loads elements of so many bytes into a register of the given width.
func Gather(element int, signed bool, width uint8) Mover {
	if width == 8 {
		return gatherer[uint64](element, signed)
	}
	if element == 4 && Best() == AVX512 {
		return gatherWords
	}
	return gatherer[uint32](element, signed)
}

func gatherer[R uint32 | uint64](element int, signed bool) Mover {
	if signed {
		return [...]Mover{1: gather[int8, R], 2: gather[int16, R], 4: gather[int32, R], 8: gather[uint64, R]}[element]
	}
	return [...]Mover{1: gather[uint8, R], 2: gather[uint16, R], 4: gather[uint32, R], 8: gather[uint64, R]}[element]
}

// Scatter returns the Mover that stores elements of so many bytes from a register of the given width.
func Scatter(element int, width uint8) Mover {
	if width == 8 {
		return scatterer[uint64](element)
	}
	if element == 4 && Best() == AVX512 {
		return scatterWords
	}
	return scatterer[uint32](element)
}

func scatterer[R uint32 | uint64](element int) Mover {
	return [...]Mover{1: scatter[uint8, R], 2: scatter[uint16, R], 4: scatter[uint32, R], 8: scatter[uint64, R]}[element]
}

type scalar interface {
	int8 | int16 | int32 | uint8 | uint16 | uint32 | uint64
}

func gather[M scalar, R uint32 | uint64](register, memory unsafe.Pointer, offsets []uint32, members lanes.Mask) {
	for w, word := range members {
		to, at := wordOf[R](register, w), (*[64]uint32)(offsets[64*w:])
		if word == ^uint64(0) {
			for i := range to {
				to[i] = R(*(*M)(unsafe.Add(memory, at[i])))
			}
			continue
		}
		for ; word != 0; word &= word - 1 {
			i := bits.TrailingZeros64(word) & 63
			to[i] = R(*(*M)(unsafe.Add(memory, at[i])))
		}
	}
}

func scatter[M scalar, R uint32 | uint64](register, memory unsafe.Pointer, offsets []uint32, members lanes.Mask) {
	for w, word := range members {
		from, at := wordOf[R](register, w), (*[64]uint32)(offsets[64*w:])
		if word == ^uint64(0) {
			for i := range from {
				*(*M)(unsafe.Add(memory, at[i])) = M(from[i])
			}
			continue
		}
		for ; word != 0; word &= word - 1 {
			i := bits.TrailingZeros64(word) & 63
			*(*M)(unsafe.Add(memory, at[i])) = M(from[i])
		}
	}
}

// RowMover writes rows of size bytes.
type RowMover func(to, from unsafe.Pointer, toStride, fromStride, size, rows int)

// RowLanes divides the lanes in a row of a RowMover.
const RowLanes = 16

func copyRows(to, from unsafe.Pointer, toStride, fromStride, size, rows int) {
	for row := range rows {
		copy(unsafe.Slice((*byte)(unsafe.Add(to, row*toStride)), size), unsafe.Slice((*byte)(unsafe.Add(from, row*fromStride)), size))
	}
}

func spreadRows(to, from unsafe.Pointer, toStride, fromStride, size, rows int) {
	for row := range rows {
		pair := uint64(*(*uint32)(unsafe.Add(from, row*fromStride))) * (1<<32 + 1)
		pairs := unsafe.Slice((*uint64)(unsafe.Add(to, row*toStride)), size/8)
		for i := range pairs {
			pairs[i] = pair
		}
	}
}

func permuteWarps(to, from unsafe.Pointer, sources *[lanes.Warp]uint32, warps int) {
	type warp = [lanes.Warp]uint32
	for w := range warps {
		old, fresh := *(*warp)(unsafe.Add(from, 4*lanes.Warp*w)), (*warp)(unsafe.Add(to, 4*lanes.Warp*w))
		for i, source := range sources {
			fresh[i] = old[source%lanes.Warp]
		}
	}
}
