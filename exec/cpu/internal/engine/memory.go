package engine

import (
	"encoding/binary"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// transfer is a load or a store. Its op has the address in a, and then the values.
type transfer struct {
	access
	element int // bytes
	extend  alu.Func
	movers  []vec.Mover // one for each element
	direct  bool        // one element, as wide as its register
}

func (d *decoder) transfer(address *verify.Operand, space isa.Space, t isa.Type, values []reg, kind race.Kind) (reg, *transfer) {
	element := min(8, t.Bytes())
	r, a := d.access(address, space, element*len(values))
	a.kind, a.copiesStruct = kind, kind&race.Write == 0 && d.mayCopyStruct(address, t, len(values))
	x := &transfer{access: *a, element: element, extend: extension(t)}
	for _, value := range values {
		width := widthOf(t)
		if value >= 0 {
			width = d.widths[value]
		}
		x.direct = len(values) == 1 && int(width) == element
		if kind&race.Write != 0 {
			x.movers = append(x.movers, vec.Scatter(element, width))
		} else {
			x.movers = append(x.movers, vec.Gather(element, t.IsSigned(), width))
		}
	}
	return r, x
}

// strength tells plain accesses from those that threads may use to synchronise (8.4).
func (d *decoder) strength() race.Kind {
	if d.modifier(".volatile", ".relaxed", ".acquire", ".release", ".mmio") != "" {
		d.polls++
		return race.Strong
	}
	return 0
}

func (d *decoder) ld() {
	to, from, t := d.dests(&d.in.Operands[0]), &d.in.Operands[1], d.dataType()
	if d.modifier(".cv", ".cg") != "" { // older code spins on these
		d.emit(op{run: func(b *block, _ *op) { b.cluster.watchesMemory = true }})
	}
	v := d.named(from)
	if r, ok := d.promoted[v]; ok {
		d.loadPromoted(to[0], r, t)
	} else if v == nil || from.Kind != verify.Var || !d.loadKernelParam(to, v, from.Value, t) {
		d.load(to, from, d.space(), t, d.strength())
	}
}

func (d *decoder) load(to []reg, from *verify.Operand, space isa.Space, t isa.Type, kind race.Kind) {
	address, x := d.transfer(from, space, t, to, kind)
	o := op{run: x.load, in: []reg{address}, out: to, effect: loads, transfer: x}
	if kind != 0 {
		o.run, o.transfer = x.loadStrong, nil
	} else if d.machine.Sanitize && d.seedsSwap(from) {
		x.kind = race.Strong
	}
	d.emit(o)
}

func (d *decoder) loadKernelParam(to []reg, v *verify.Variable, offset uint64, t isa.Type) bool {
	index, element := d.kernelParam(v), min(8, t.Bytes())
	size := uint64(element * len(to))
	if index < 0 || offset > uint64(v.Size) || offset+size > uint64(v.Size) || offset%size != 0 {
		return false
	}
	extend := extension(t)
	for i, r := range to {
		at := int(offset) + i*element
		d.move(r, d.invariant(func(b *block) uint64 { return extend(readWord(b.params[index].Data[at:]), 0, 0, 0) }))
	}
	return true
}

func (d *decoder) st() bool {
	if d.modifier(".async", ".bulk") != "" && (len(d.in.Operands) > 2 || d.space() != isa.Global) {
		return false
	}
	to, from := &d.in.Operands[0], d.sources(&d.in.Operands[1])
	if r, ok := d.promoted[d.named(to)]; ok {
		d.move(r, from[0])
		return true
	}
	if elems := d.in.Operands[1].Elems; len(elems) == len(from) {
		for i := range elems {
			if elems[i].Kind == verify.Sink {
				d.unsupported("%s with _ among its values is not implemented", d.in.Text)
			}
		}
	}
	d.store(to, from, d.space(), d.dataType(), d.strength())
	return true
}

func (d *decoder) store(to *verify.Operand, from []reg, space isa.Space, t isa.Type, kind race.Kind) {
	address, x := d.transfer(to, space, t, from, kind|race.Write)
	o := op{run: x.store, in: append([]reg{address}, from...), effect: stores, stores: x}
	if kind != 0 {
		o.run, o.stores = x.storeStrong, nil
	}
	d.emit(o)
}

// readWord reads eight bytes, some of which may lie in the slack that mem.Bytes leaves.
func readWord(data []byte) uint64 { return binary.LittleEndian.Uint64(data[:8]) }

func (x *transfer) load(b *block, o *op) {
	address := b.reg(o.a)
	switch {
	case address.Form == vec.Uniform:
		if x.loadUniform(b, o, address.Base) {
			return
		}
	case address.Form&vec.Affine != 0 && x.direct && b.watch == nil:
		if x.loadRegular(b, o, address) {
			return
		}
	}
	b.beginBatches(o.a)
	for _, r := range o.out {
		b.open(r)
	}
	for b.nextBatch(&x.access) {
		if b.watch != nil {
			b.observeLoad(&x.access, o.out, x.element)
		}
		x.gather(b, o)
	}
}

func (x *transfer) gather(b *block, o *op) {
	for i, r := range o.out {
		x.movers[i](b.reg(r).Lanes, unsafe.Add(b.batch.data, i*x.element), b.batch.offsets, b.batch.members)
	}
}

func (x *transfer) loadUniform(b *block, o *op, address uint64) bool {
	data := x.stretch(b, address, x.size)
	if data == nil || b.watch != nil && !b.observeUniformLoad(&x.access, address) {
		return false
	}
	for i, r := range o.out {
		b.setUniform(r, x.extend(readElement(unsafe.Add(data, i*x.element), x.element), 0, 0, 0))
	}
	return true
}

func (x *transfer) store(b *block, o *op) {
	if address := b.reg(o.a); address.Form&vec.Affine != 0 && x.direct && b.watch == nil && x.storeRegular(b, o, address) {
		return
	}
	for b.beginBatches(o.a); b.nextBatch(&x.access); {
		if b.watch != nil {
			b.observeStore(&x.access, o.in[1:], x.element)
		}
		for i, r := range o.in[1:] {
			x.movers[i](b.lanesOf(r, x.element), unsafe.Add(b.batch.data, i*x.element), b.batch.offsets, b.batch.members)
		}
	}
}

// lanesOf returns the running lanes of a value to be stored. A constant is as wide as the element needs.
func (b *block) lanesOf(r reg, element int) unsafe.Pointer {
	v := b.reg(r)
	if v.Form != vec.Uniform {
		b.fill(v)
		return v.Lanes
	}
	width := max(4, v.Width, uint8(element))
	copied := b.scratch(width)
	b.basics.move[width/8](copied, v, v, v, b.low, b.high)
	return copied.Lanes
}

func readElement(p unsafe.Pointer, size int) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

func writeElement(p unsafe.Pointer, size int, value uint64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(value)
	case 2:
		*(*uint16)(p) = uint16(value)
	case 4:
		*(*uint32)(p) = uint32(value)
	default:
		*(*uint64)(p) = value
	}
}
