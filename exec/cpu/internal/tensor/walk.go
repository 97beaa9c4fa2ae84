package tensor

import "iter"

// point is a place in a tensor. It may lie outside.
type point [5]int64

// tileRows yields the start of each row of the box at origin (section 5.5.3).
func (d *descriptor) tileRows(origin point) iter.Seq[point] {
	return func(yield func(point) bool) {
		for at := origin; yield(at); {
			axis := 1
			for ; axis < d.rank(); axis++ {
				if at[axis] += int64(d.Steps[axis]); at[axis] < origin[axis]+int64(d.Box[axis]) {
					break
				}
				at[axis] = origin[axis]
			}
			if axis == d.rank() {
				return
			}
		}
	}
}

// scatteredRows yields four rows of a matrix, given a column and the four rows' numbers (section 5.5.3.4).
func scatteredRows(given point) iter.Seq[point] {
	return func(yield func(point) bool) {
		for _, row := range given[1:] {
			if !yield(point{given[0], row}) {
				return
			}
		}
	}
}

// pixelRows yields the channels of each pixel. The filter's corner walks from
// origin through the box, and then through that of the next image (section 5.5.4).
func (d *descriptor) pixelRows(origin, offsets point) iter.Seq[point] {
	return func(yield func(point) bool) {
		corner, batch := origin, d.rank()-1
		for range d.Box[1] {
			at := corner
			for axis := 1; axis < batch; axis++ {
				at[axis] += offsets[axis-1]
			}
			if !yield(at) {
				return
			}
			axis := 1
			for ; axis < batch; axis++ {
				if corner[axis] += int64(d.Steps[axis]); corner[axis] < int64(d.Dims[axis])+int64(d.Upper[axis-1]) {
					break
				}
				corner[axis] = int64(d.Lower[axis-1])
			}
			if axis == batch {
				corner[batch] += int64(d.Steps[batch])
			}
		}
	}
}

// inside returns the bytes from and up to which a row lies within the tensor, and the address of the first.
func (d *descriptor) inside(row point) (from, to int, address uint64) {
	size := int64(d.element().Bytes())
	first, end := max(row[0], 0), min(row[0]+int64(d.Box[0]), int64(d.Dims[0]))
	address = d.Address + uint64(first*size)
	for axis := 1; axis < d.rank(); axis++ {
		if uint64(row[axis]) >= d.Dims[axis] {
			return 0, 0, 0
		}
		address += uint64(row[axis]) * d.Strides[axis-1]
	}
	if first >= end {
		return 0, 0, 0
	}
	return int((first - row[0]) * size), int((end - row[0]) * size), address
}

// pitch returns the distance between two rows in shared memory.
func (d *descriptor) pitch() uint64 { return uint64(max(d.rowBytes(), d.span())) }

// swizzled returns where the chunk at a shared address really lies. The pattern
// follows the address itself, not the distance from the tile's start (section 5.5.7).
func (d *descriptor) swizzled(address uint64) uint64 {
	return address ^ address>>7&(1<<d.Swizzle-1)<<4
}
