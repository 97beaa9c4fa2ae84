package engine

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// An affine address needs one check for all its lanes, and often one copy.
// Whatever does not fit here, faults included, is left to the general path.

// stretch returns size bytes at an address, or nil unless they are all plainly valid.
func (b *block) stretch(a *access, address uint64, size int) []byte {
	address = (address + a.offset) & a.mask
	p := &b.place
	if address&uint64(a.align-1) != 0 || !b.find(a.space, address) || p.object == nil || !p.holds(uint64(size)) ||
		a.kind&race.Write != 0 && !p.writable() || p.space == isa.Shared && p.owner != b {
		return nil
	}
	return p.object.Data[p.offset:][:size]
}

// strides returns the steps of an address along x and y, as signed numbers.
func (a *access) strides(address *vec.Value) (dx, dy int) {
	if a.wide {
		return int(address.DX), int(address.DY)
	}
	return int(int32(address.DX)), int(int32(address.DY))
}

// consecutive returns the memory of the lanes from b.first to b.last, if each follows the one before.
func (x *transfer) consecutive(b *block, address *vec.Value) []byte {
	if dx, dy := x.strides(address); dx != x.size || b.shape[2] > 1 || b.shape[1] > 1 && dy != dx*b.shape[0] {
		return nil
	}
	return b.stretch(&x.access, address.Base+uint64(b.first*x.size), (b.last-b.first+1)*x.size)
}

// rows returns the memory of a whole two-dimensional block, whose rows are each consecutive or one word.
func (x *transfer) rows(b *block, address *vec.Value) (data []byte, dx, dy int) {
	dx, dy = x.strides(address)
	if !b.tiled || x.size != 4 || dx&^4 != 0 || dy&3 != 0 || uint(dy) >= 1<<40 {
		return nil, 0, 0
	}
	return b.stretch(&x.access, address.Base, (b.shape[1]-1)*dy+(b.shape[0]-1)*dx+4), dx, dy
}

func (x *transfer) loadRegular(b *block, o *op, address *vec.Value) bool {
	if data := x.consecutive(b, address); data != nil {
		v := b.target(o.d)
		copy(unsafe.Slice((*byte)(unsafe.Add(v.Lanes, b.first*x.size)), len(data)), data)
		b.commit(o.d, v)
		return true
	}
	data, dx, dy := x.rows(b, address)
	if data == nil {
		return false
	}
	v, row := b.target(o.d), 4*b.shape[0]
	if dx == 0 {
		vec.SpreadRows(v.Lanes, unsafe.Pointer(&data[0]), dy, row, b.shape[1])
	} else {
		vec.CopyRows(v.Lanes, unsafe.Pointer(&data[0]), row, dy, row, b.shape[1])
	}
	b.commit(o.d, v)
	return true
}

func (x *transfer) storeRegular(b *block, o *op, address *vec.Value) bool {
	if b.count != b.last-b.first+1 {
		return false
	}
	if data := x.consecutive(b, address); data != nil {
		copy(data, unsafe.Slice((*byte)(unsafe.Add(b.lanesOf(o.b, x.size), b.first*x.size)), len(data)))
		return true
	}
	data, dx, dy := x.rows(b, address)
	if data == nil || dx == 0 || b.count != b.threads {
		return false
	}
	row := 4 * b.shape[0]
	vec.CopyRows(unsafe.Pointer(&data[0]), b.lanesOf(o.b, x.size), dy, row, row, b.shape[1])
	return true
}
