package engine

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// One worker runs a whole cluster, so only global memory needs the host's
// atomics, and only when there are several workers.

// contended reports whether another worker may touch b.place.
func (b *block) contended() bool { return b.parallel && b.place.space == isa.Global }

func runFence(b *block, _ *op) {
	if b.parallel {
		b.fence.Add(1)
	}
	if b.watch != nil {
		b.order.Fence()
	}
}

// poll notes that the running threads may be waiting for memory to change.
func (b *block) poll() { b.polled, b.cluster.watchesMemory = true, true }

func (x *transfer) loadStrong(b *block, o *op) {
	b.poll()
	b.beginBatches(o.a)
	for _, r := range o.out {
		b.open(r)
	}
	for b.nextBatch(&x.access) {
		if b.watch != nil {
			b.observeLoad(&x.access, o.out, x.element)
			b.acquire()
		}
		contended := b.contended()
		b.lockWide(x.size, (*Machine).lock)
		for i, r := range o.out {
			v := b.reg(r)
			for lane := range b.batch.members.All() {
				v.Put(lane, x.extend(loadElement(unsafe.Add(b.batch.pointer(lane), i*x.element), x.element, contended), 0, 0, 0))
			}
		}
		b.lockWide(x.size, (*Machine).unlock)
	}
}

func (x *transfer) storeStrong(b *block, o *op) {
	for b.beginBatches(o.a); b.nextBatch(&x.access); {
		if b.watch != nil {
			b.observeStore(&x.access, o.in[1:], x.element)
			b.release(&x.access, true)
		}
		contended := b.contended()
		b.lockWide(x.size, (*Machine).lock)
		for i, r := range o.in[1:] {
			v := b.read(r)
			for lane := range b.batch.members.All() {
				b.update(unsafe.Add(b.batch.pointer(lane), i*x.element), x.element, contended, replace, v.At(lane), 0)
			}
		}
		b.lockWide(x.size, (*Machine).unlock)
	}
}

func replace(_, x, _, _ uint64) uint64 { return x }

func (m *Machine) lock()   { m.wide.Lock() }
func (m *Machine) unlock() { m.wide.Unlock() }

// lockWide takes or drops the lock that makes 16 bytes move as one.
func (b *block) lockWide(size int, action func(*Machine)) {
	if size == 16 && b.contended() {
		action(b.machine)
	}
}

func loadElement(p unsafe.Pointer, size int, contended bool) uint64 {
	switch {
	case !contended:
		return readElement(p, size)
	case size == 8:
		return atomic.LoadUint64((*uint64)(p))
	}
	word, shift := enclosingWord(p)
	return uint64(atomic.LoadUint32(word) >> shift)
}

func enclosingWord(p unsafe.Pointer) (*uint32, int) {
	within := int(uintptr(p) & 3)
	return (*uint32)(unsafe.Add(p, -within)), 8 * within
}

// update replaces the element at p by f of it, and returns the old one.
func (b *block) update(p unsafe.Pointer, size int, contended bool, f alu.Func, x, y uint64) uint64 {
	mask := ^uint64(0) >> (64 - 8*size)
	for {
		old := loadElement(p, size, contended) & mask
		fresh := f(old, x, y, 0) & mask
		switch {
		case fresh == old:
			return old
		case !contended:
			writeElement(p, size, fresh)
		case !compareAndSwap(p, size, old, fresh):
			continue
		}
		b.cluster.changes++
		return old
	}
}

func compareAndSwap(p unsafe.Pointer, size int, old, fresh uint64) bool {
	if size == 8 {
		return atomic.CompareAndSwapUint64((*uint64)(p), old, fresh)
	}
	word, shift := enclosingWord(p)
	others := atomic.LoadUint32(word) &^ (^uint32(0) >> (32 - 8*size) << shift)
	return atomic.CompareAndSwapUint32(word, others|uint32(old)<<shift, others|uint32(fresh)<<shift)
}

// modification is an atom or a red. Its op has the address in a, then the values, then those of a cas.
type modification struct {
	access
	element        int
	global, shared alu.Func // nil for 128 bits
	adds, swaps    bool     // add.u32; exch or cas
}

func (d *decoder) atom() bool {
	if d.in.Has(".async") && d.space() != isa.Global {
		return false
	}
	operands, t := d.in.Operands, d.dataType()
	var out []reg
	if d.in.Opcode == "atom" {
		out, operands = d.dests(&operands[0]), operands[1:]
		d.polls = true
	}
	operation := d.modifier(".add", ".and", ".or", ".xor", ".cas", ".exch", ".inc", ".dec", ".min", ".max")
	values := d.sources(&operands[1])
	for len(out) < len(values) {
		out = append(out, d.dest(&verify.Operand{Kind: verify.Sink, Type: t}))
	}
	m := &modification{element: min(8, t.Bytes()), swaps: operation == ".cas" || operation == ".exch"}
	m.adds = operation == ".add" && t.IsInteger() && m.element == 4
	address, a := d.access(&operands[0], d.space(), m.element*len(values))
	m.access = *a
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
	d.emit(op{run: m.run, in: append([]reg{address}, values...), out: out, effect: loads})
	return true
}

func (m *modification) run(b *block, o *op) {
	b.poll()
	b.beginBatches(o.a)
	values := b.operands[:0]
	for _, r := range o.in[1:] {
		values = append(values, b.read(r))
	}
	b.operands = append(values, vec.Value{}) // the absent operand of all but cas
	for _, r := range o.out {
		b.open(r)
	}
	for b.nextBatch(&m.access) {
		if b.watch != nil {
			b.observeModification(m, o)
		}
		switch {
		case m.global == nil:
			m.swapWide(b, o)
		case m.adds:
			b.addWords(&b.operands[0], b.reg(o.d))
		default:
			m.modify(b, o)
		}
	}
}

func (m *modification) modify(b *block, o *op) {
	f, contended, last := m.global, b.contended(), &b.operands[len(o.out)]
	if b.place.space == isa.Shared {
		f = m.shared
	}
	for lane := range b.batch.members.All() {
		for i, r := range o.out {
			p := unsafe.Add(b.batch.pointer(lane), i*m.element)
			b.reg(r).Put(lane, b.update(p, m.element, contended, f, b.operands[i].At(lane), last.At(lane)))
		}
	}
}

func (b *block) addWords(amount, old *vec.Value) {
	b.sources[0] = *amount
	x, contended := b.cursor(0), b.contended()
	var added uint32
	for w, word := range b.batch.members {
		olds, offsets := (*[lanes.Word]uint32)(old.Words(b.room)[w*lanes.Word:]), (*[lanes.Word]uint32)(b.batch.offsets[w*lanes.Word:])
		amounts := cursor{unsafe.Add(x.start, w*lanes.Word*x.stride), x.stride}
		if contended {
			added |= addAtomically(b.batch.data, offsets, olds, amounts, word)
		} else {
			added |= addPlainly(b.batch.data, offsets, olds, amounts, word)
		}
	}
	b.cluster.changes += bit(added != 0)
}

func addAtomically(data unsafe.Pointer, offsets, olds *[lanes.Word]uint32, amounts cursor, members uint64) (added uint32) {
	for ; members != 0; members &= members - 1 {
		i := bits.TrailingZeros64(members) % lanes.Word
		by := uint32(amounts.at(i))
		olds[i], added = atomic.AddUint32((*uint32)(unsafe.Add(data, offsets[i])), by)-by, added|by
	}
	return added
}

func addPlainly(data unsafe.Pointer, offsets, olds *[lanes.Word]uint32, amounts cursor, members uint64) (added uint32) {
	add := func(i int) {
		p, by := (*uint32)(unsafe.Add(data, offsets[i])), uint32(amounts.at(i))
		old := *p
		*p, olds[i], added = old+by, old, added|by
	}
	if members == math.MaxUint64 {
		for i := range lanes.Word {
			add(i)
		}
		return added
	}
	for ; members != 0; members &= members - 1 {
		add(bits.TrailingZeros64(members) & (lanes.Word - 1))
	}
	return added
}

func (m *modification) swapWide(b *block, o *op) {
	b.lockWide(m.size, (*Machine).lock)
	defer b.lockWide(m.size, (*Machine).unlock)
	for lane := range b.batch.members.All() {
		pair := func(i int) [2]uint64 { return [2]uint64{b.operands[i].At(lane), b.operands[i+1].At(lane)} }
		p := (*[2]uint64)(b.batch.pointer(lane))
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
