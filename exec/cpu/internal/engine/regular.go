package engine

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// An affine address needs one check for all its lanes, and often one copy.
// Whatever does not fit here, faults included, is left to the general path.

// recent is the object that a load or a store reached last.
type recent struct {
	start, size       uint64
	data              unsafe.Pointer
	contended, global bool
	ramp              *ramp
}

// stretch returns the memory of size bytes at an address, or nil unless they are all plainly valid.
func (a *access) stretch(b *block, address uint64, size int) unsafe.Pointer {
	address = (address + a.offset) & a.mask
	r := &b.recent[a.serial]
	if offset := address - r.start; offset < r.size && uint64(size) <= r.size-offset && address&uint64(a.align-1) == 0 {
		return unsafe.Add(r.data, offset)
	}
	return a.stretchAnew(b, address, size)
}

func (a *access) stretchAnew(b *block, address uint64, size int) unsafe.Pointer {
	p := &b.place
	if address&uint64(a.align-1) != 0 || !b.find(a.space, address) || p.object == nil || !p.holds(uint64(size)) ||
		a.kind&race.Write != 0 && !p.writable() || p.space == isa.Shared && p.owner != b {
		return nil
	}
	if b.divert(a); !p.object.Heap { // which may be freed
		r := &b.recent[a.serial]
		*r = recent{address - p.offset, p.size, unsafe.Pointer(&p.object.Data[0]), b.contended(), p.space == isa.Global, r.ramp}
	}
	return unsafe.Pointer(&p.object.Data[p.offset])
}

// strides returns the steps of an address from column to column and from row to row.
func (a *access) strides(address *vec.Value) (dx, dy int) {
	if a.wide {
		return int(address.DX), int(address.DY)
	}
	return int(int32(address.DX)), int(int32(address.DY))
}

// isConsecutive reports whether each lane's element follows the one before.
func (a *access) isConsecutive(b *block, dx, dy int) bool {
	return dx == a.size && b.shape[2] == 1 && (b.shape[1] == 1 || dy == dx*b.shape[0])
}

// rows returns the memory of a whole two-dimensional block, if its rows are each consecutive or one word.
func (x *transfer) rows(b *block, address uint64, dx, dy int) unsafe.Pointer {
	if !b.tiled || x.size != 4 || dx&^4 != 0 || dy&3 != 0 || uint(dy) >= 1<<30 {
		return nil
	}
	return x.stretch(b, address, (b.shape[1]-1)*dy+(b.shape[0]-1)*dx+4)
}

// asRegister returns consecutive memory as a register, if it has all the words up to b.high and was reached before.
func (a *access) asRegister(b *block, address uint64) *vec.Value {
	r := &b.recent[a.serial]
	offset := (address+a.offset)&a.mask - r.start
	if b.low != 0 || offset >= r.size || uint64(b.high*lanes.Word*a.size) > r.size-offset || offset&uint64(a.size-1) != 0 || r.contended && b.count != b.high*lanes.Word {
		return nil
	}
	if b.window.Lanes = unsafe.Add(r.data, offset); r.global && a.kind == 0 && b.gang == 1 { // the next block is likely to read on
		vec.Prefetch(b.window.Lanes, b.threads*a.size)
	}
	return &b.window
}

// consecutive is asRegister for any address.
func (a *access) consecutive(b *block, address *vec.Value) *vec.Value {
	if dx, dy := a.strides(address); address.Form&vec.Affine == 0 || !a.isConsecutive(b, dx, dy) {
		return nil
	}
	return a.asRegister(b, address.Base)
}

// runLend is a load whose register is read only before memory can change, and so can point there.
func runLend(b *block, o *op) {
	x, v, address := o.transfer, b.reg(o.d), b.reg(o.a)
	v.Lanes, v.Form = v.Own, vec.Varying
	if address.Form&vec.Affine != 0 {
		if dx, dy := x.strides(address); !x.isConsecutive(b, dx, dy) {
			if x.loadRows(b, v, address.Base, dx, dy) {
				return
			}
		} else if memory := x.asRegister(b, address.Base); memory != nil {
			v.Lanes = memory.Lanes
			return
		}
	}
	x.load(b, o)
}

func copyBytes(to, from unsafe.Pointer, size int) {
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}

func (x *transfer) loadRegular(b *block, o *op, address *vec.Value) bool {
	v := b.target(o.d)
	dx, dy := x.strides(address)
	switch {
	case !x.isConsecutive(b, dx, dy):
		if !x.loadRows(b, v, address.Base, dx, dy) {
			return false
		}
	case x.asRegister(b, address.Base) != nil:
		b.basics.move[dx/8](v, &b.window, &b.window, &b.window, 0, b.high)
	default:
		skipped, size := b.first*dx, (b.last-b.first+1)*dx
		data := x.stretch(b, address.Base+uint64(skipped), size)
		if data == nil {
			return false
		}
		copyBytes(unsafe.Add(v.Lanes, skipped), data, size)
	}
	b.commit(o.d, v)
	return true
}

func (x *transfer) loadRows(b *block, v *vec.Value, address uint64, dx, dy int) bool {
	data, row := x.rows(b, address, dx, dy), 4*b.shape[0]
	if data != nil {
		b.basics.rows[dx/4](v.Lanes, data, row, dy, row, b.shape[1])
	}
	return data != nil
}

func (x *transfer) storeRegular(b *block, o *op, address *vec.Value) bool {
	dx, dy := x.strides(address)
	var data unsafe.Pointer
	consecutive := x.isConsecutive(b, dx, dy)
	if memory := x.asRegister(b, address.Base); consecutive && memory != nil {
		value := b.reg(o.b)
		if b.fill(value); b.count == b.high*lanes.Word {
			b.basics.move[dx/8](memory, value, value, value, 0, b.high)
		} else {
			b.basics.choose[dx/8](memory, value, memory, &b.running, 0, b.high)
		}
		return true
	}
	switch {
	case b.count != b.last-b.first+1:
		if consecutive { // so that asRegister serves next time
			x.stretch(b, address.Base+uint64(b.first*dx), dx)
		}
	case consecutive:
		if data = x.stretch(b, address.Base+uint64(b.first*dx), b.count*dx); data != nil {
			copyBytes(data, unsafe.Add(b.lanesOf(o.b, dx), b.first*dx), b.count*dx)
		}
	case dx != 0 && b.count == b.threads && dy >= 4*b.shape[0]:
		if data = x.rows(b, address.Base, dx, dy); data != nil {
			b.basics.rows[1](data, b.lanesOf(o.b, dx), dy, 4*b.shape[0], 4*b.shape[0], b.shape[1])
		}
	}
	return data != nil
}
