package engine

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// modification is an atom or a red. Its op has the address in a, then the values, then those of a cas.
type modification struct {
	access
	element         int
	global, shared  alu.Func   // nil for 128 bits
	combine         vec.Kernel // or nil
	gather, scatter vec.Mover
	swaps           bool // exch or cas
	sparesBytes     bool // it may be meant for only some of its bytes
}

func (d *decoder) atom() bool {
	if d.in.Has(".async") && d.space() != isa.Global {
		return false
	}
	operands, t := d.in.Operands, d.dataType()
	var out []reg
	if d.in.Opcode == "atom" {
		out, operands = d.dests(&operands[0]), operands[1:]
		d.polls++
	}
	operation := d.modifier(".add", ".and", ".or", ".xor", ".cas", ".exch", ".inc", ".dec", ".min", ".max")
	values := d.sources(&operands[1])
	for len(out) < len(values) {
		out = append(out, d.dest(&verify.Operand{Kind: verify.Sink, Type: t}))
	}
	m := &modification{element: min(8, t.Bytes()), swaps: operation == ".cas" || operation == ".exch"}
	address, a := d.access(&operands[0], d.space(), m.element*len(values))
	m.access = *a
	m.adds = operation == ".add" && t.IsInteger() && m.element == 4
	d.adds = d.adds || m.adds && m.space != isa.Shared
	m.sparesBytes = d.modifier(".cas", ".and", ".or", ".xor") != ""
	m.kind = race.Write | race.Strong
	if operation == ".cas" {
		m.kind |= race.Swap
		values = append(values, d.sources(&operands[2])...)
	}
	if t != isa.B128 {
		var err error
		m.global, err = alu.Atomic(d.Program, operation, t, isa.Global)
		d.must(err)
		m.shared, _ = alu.Atomic(d.Program, operation, t, isa.Shared)
	}
	if width := uint8(m.element); len(values) == 1 && width >= 4 && d.widths[out[0]] == width && d.fits(values[0], width) {
		if t != isa.F32 || m.space == isa.Shared {
			m.combine = vec.Named(operation[1:] + t.String())
		} else if m.space == isa.Global {
			m.combine = vec.Named("add.ftz.f32")
		}
		m.gather, m.scatter = vec.Gather(m.element, false, width), vec.Scatter(m.element, width)
	}
	d.emit(op{run: m.run, in: append([]reg{address}, values...), out: out, effect: loads})
	return true
}

func (m *modification) run(b *block, o *op) {
	if !o.discards {
		b.poll()
	}
	if o.discards && m.combine != nil && !b.recent[m.serial].contended && m.modifyInPlace(b, o) {
		return
	}
	b.beginBatches(o.a)
	values := b.operands[:0]
	for _, r := range o.in[1:] {
		values = append(values, b.read(r))
	}
	b.operands = append(values, vec.Value{}) // the absent operand of all but cas
	for _, r := range o.out {
		b.open(r)
	}
	for ; b.nextBatch(&m.access); b.letGo() {
		if b.watch != nil {
			b.observeModification(m, o)
		}
		if b.atGridBarrier() {
			b.gridArrivals++
		}
		switch t := &b.batch; {
		case m.global == nil:
			m.swapWide(b, o)
		case m.combine != nil && m.areApart(b) && b.holdRange(t.index(t.members.Lowest()), t.index(t.members.Highest())):
			m.modifyAll(b, o)
		case m.adds && b.holdRange(0, int(b.place.size)-1):
			b.addWords(&b.operands[0], b.reg(o.d), o.discards)
		default:
			m.modify(b, o)
		}
	}
}

// modifyInPlace serves consecutive elements that no other worker can touch.
func (m *modification) modifyInPlace(b *block, o *op) bool {
	address, value := b.reg(o.a), b.reg(o.b)
	memory, fresh := m.consecutive(b, address), b.scratch(uint8(m.element))
	if memory == nil {
		if address.Form&vec.Affine != 0 {
			m.stretch(b, address.Base, m.size) // so that it serves next time
		}
		return false
	}
	b.fill(value)
	fresh.Form = vec.Varying
	m.combine(fresh, memory, value, value, 0, b.high)
	b.basics.choose[m.size/8](memory, fresh, memory, &b.running, 0, b.high)
	b.cluster.changes++
	return true
}

// areApart reports whether the batch's addresses plainly rise from lane to lane.
func (m *modification) areApart(b *block) bool {
	dx, dy := m.strides(&b.batch.address)
	return b.batch.address.Form&vec.Affine != 0 && b.shape[2] == 1 && 0 < dx && dx < 1<<16 && (b.shape[1] == 1 || dx*b.shape[0] <= dy && dy < 1<<20)
}

func (m *modification) modifyAll(b *block, o *op) {
	t, old, fresh := &b.batch, b.reg(o.d), b.scratch(uint8(m.element))
	fresh.Form = vec.Varying
	b.cluster.changes++
	m.gather(fresh.Lanes, t.data, t.offsets, t.members)
	m.combine(fresh, fresh, &b.operands[0], fresh, b.low, b.high)
	if !o.discards {
		m.gather(old.Lanes, t.data, t.offsets, t.members) // only now, as it may be the operand's register
	}
	m.scatter(fresh.Lanes, t.data, t.offsets, t.members)
}

func (m *modification) modify(b *block, o *op) {
	f, last := m.global, &b.operands[len(o.out)]
	if b.place.space == isa.Shared {
		f = m.shared
	}
	var old [8]uint64
	for lane := range b.batch.members.All() {
		start := b.holdLane(lane)
		for i := range o.out {
			p := unsafe.Add(start, i*m.element)
			old[i] = readElement(p, m.element)
			b.update(p, m.element, f(old[i], b.operands[i].At(lane), last.At(lane), 0))
		}
		for i, r := range o.out { // only now, as they may be the operands' registers
			b.reg(r).Put(lane, old[i])
		}
	}
}

func (b *block) addWords(amount, old *vec.Value, discards bool) {
	b.cluster.changes += bit(amount.Form != vec.Uniform || uint32(amount.Base) != 0)
	data, olds, offsets := b.batch.data, old.Words(b.room), b.batch.offsets
	for w, members := range b.batch.members {
		olds, offsets := (*[lanes.Word]uint32)(olds[w*lanes.Word:]), (*[lanes.Word]uint32)(offsets[w*lanes.Word:])
		if members == math.MaxUint64 && amount.Form == vec.Uniform && discards {
			countAll(data, offsets, uint32(amount.Base))
			continue
		}
		for ; members != 0; members &= members - 1 {
			i := bits.TrailingZeros64(members) & (lanes.Word - 1)
			p, by := (*uint32)(unsafe.Add(data, offsets[i])), uint32(amount.At(w*lanes.Word+i))
			olds[i], *p = *p, *p+by
		}
	}
}

func countAll(data unsafe.Pointer, offsets *[lanes.Word]uint32, by uint32) {
	for i := 0; i < lanes.Word; i += 4 {
		*(*uint32)(unsafe.Add(data, offsets[i])) += by
		*(*uint32)(unsafe.Add(data, offsets[i+1])) += by
		*(*uint32)(unsafe.Add(data, offsets[i+2])) += by
		*(*uint32)(unsafe.Add(data, offsets[i+3])) += by
	}
}

func (m *modification) swapWide(b *block, o *op) {
	for lane := range b.batch.members.All() {
		pair := func(i int) [2]uint64 { return [2]uint64{b.operands[i].At(lane), b.operands[i+1].At(lane)} }
		p := (*[2]uint64)(b.holdLane(lane))
		old := *p
		if m.kind&race.Swap == 0 {
			*p = pair(0)
		} else if old == pair(0) {
			*p = pair(2)
		}
		b.cluster.changes += bit(*p != old)
		b.reg(o.out[0]).Put(lane, old[0])
		b.reg(o.out[1]).Put(lane, old[1])
	}
}
