package engine

import (
	"encoding/binary"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// mbarrier is the state that an mbarrier object keeps in its eight bytes (9.7.13.15).
type mbarrier struct {
	pending, expected int64 // arrivals
	bytes             int64 // transactions still to come
	phase             uint64
	valid             bool
}

const (
	countBits = 20
	maxCount  = 1<<countBits - 1
)

func unpackMbarrier(word uint64) mbarrier {
	return mbarrier{
		pending: int64(word & maxCount), expected: int64(word >> countBits & maxCount),
		bytes: int64(word<<3) >> (2*countBits + 3), valid: word>>62&1 != 0, phase: word >> 63,
	}
}

func (m mbarrier) pack() uint64 {
	return uint64(m.pending|m.expected<<countBits) | uint64(m.bytes)<<(2*countBits+3)>>3 | bit(m.valid)<<62 | m.phase<<63
}

// mbarrierAt returns the bytes of an mbarrier, and a key for it.
func (b *block) mbarrierAt(a *access, lane int, address uint64) ([]byte, uint64) {
	p := b.check(a, lane, address)
	if p.space != isa.Shared {
		b.fail(a.instr, lane, exec.OutOfBounds, "the mbarrier at %s is not in shared memory", b.where(p))
	}
	return p.object.Data[p.offset:][:8], p.location(0)
}

// observeMbarrier shows the sanitizer mbarrier.init as a write to b.place, which all other uses must follow.
func (b *block) observeMbarrier(a *access, lane int, kind race.Kind) {
	if b.watch != nil {
		use := &b.watch.mbarrier
		*use = *a
		use.kind = kind
		b.observeLane(use, lane)
	}
}

// changeMbarrier applies change, ends the phase if that completes it, and returns the state before.
func (b *block) changeMbarrier(a *access, lane int, address uint64, done *race.Clock, change func(m *mbarrier)) uint64 {
	data, key := b.mbarrierAt(a, lane, address)
	b.observeMbarrier(a, lane, race.Peek)
	before := binary.LittleEndian.Uint64(data)
	m := unpackMbarrier(before)
	if !m.valid {
		b.fail(a.instr, lane, exec.Barrier, "the mbarrier at %s is not initialised", b.where(&b.place))
	}
	if change(&m); m.pending < 0 || m.expected < 0 || max(m.bytes, -m.bytes) > maxCount {
		b.fail(a.instr, lane, exec.Barrier, "the mbarrier at %s gets more than it can count: it then awaits %d arrivals and %d bytes", b.where(&b.place), m.pending, m.bytes)
	}
	if m.pending == 0 && m.bytes == 0 {
		m.pending, m.phase = m.expected, m.phase^1
	}
	binary.LittleEndian.PutUint64(data, m.pack())
	b.cluster.changes++
	if done != nil {
		b.order.Publish(key, done)
	}
	return before
}

// mbarrier decodes an instruction whose op has the address in a, and any other value in b.
func (d *decoder) mbarrier() {
	operands := d.in.Operands
	var out []reg
	if !operands[0].Is(verify.Bracketed) {
		out, operands = d.dests(&operands[0]), operands[1:]
	}
	if d.in.Has(".pending_count") {
		count := func(state, _, _, _ uint64) uint64 { return uint64(unpackMbarrier(state).pending) }
		d.emit(op{run: runScalar, scalar: count, in: d.sources(&operands[0]), out: out, effect: computes})
		return
	}
	address, a := d.access(&operands[0], d.space(), 8)
	in := []reg{address, d.constant(1)}
	if len(operands) > 1 {
		in[1] = d.source(&operands[1])
	}
	switch d.modifier(".init", ".inval", ".test_wait", ".try_wait") {
	case ".init", ".inval":
		d.emit(op{in: in, run: initMbarrier(a, d.in.Has(".init"))})
	case ".test_wait", ".try_wait":
		d.emit(op{in: in, out: out, run: testMbarrier(a, d.in.Has(".parity"))})
	default:
		d.emit(op{in: in, out: out, run: changingMbarrier(a, d.mbarrierChange())})
	}
}

func (d *decoder) mbarrierChange() func(m *mbarrier, value int64) {
	arrives, drops := d.in.Has(".arrive") || d.in.Has(".arrive_drop"), d.in.Has(".arrive_drop")
	expects, completes := d.in.Has(".expect_tx"), d.in.Has(".complete_tx")
	if !arrives && !expects && !completes {
		d.unsupported("%s is not implemented", d.in.Text)
	}
	return func(m *mbarrier, value int64) {
		if completes {
			m.bytes -= value
		} else if expects {
			m.bytes, value = m.bytes+value, 1
		}
		if arrives {
			m.pending -= value
		}
		if drops {
			m.expected -= value
		}
	}
}

func changingMbarrier(a *access, change func(m *mbarrier, value int64)) runFunc {
	return func(b *block, o *op) {
		address, value := b.read(o.a), b.read(o.b)
		var done *race.Clock
		if b.watch != nil {
			done = b.order.Snapshot(b.rank, b.active)
		}
		for lane := range b.active.All() {
			before := b.changeMbarrier(a, lane, address.At(lane)+a.offset, done, func(m *mbarrier) { change(m, int64(uint32(value.At(lane)))) })
			if len(o.out) > 0 {
				b.open(o.d).Put(lane, before)
			}
		}
	}
}

func initMbarrier(a *access, valid bool) runFunc {
	return func(b *block, o *op) {
		for lane := range b.active.All() {
			data, _ := b.mbarrierAt(a, lane, b.at(o.a, lane)+a.offset)
			count := int64(uint32(b.at(o.b, lane)))
			if count < 1 || count > maxCount {
				b.fail(a.instr, lane, exec.Barrier, "an mbarrier counts from 1 to %d arrivals, not %d", maxCount, count)
			}
			state := mbarrier{pending: count, expected: count, valid: valid}.pack()
			if b.watch != nil && valid {
				b.watch.incoming = binary.LittleEndian.AppendUint64(b.watch.incoming[:0], state)
				b.observeMbarrier(a, lane, race.Write)
			}
			binary.LittleEndian.PutUint64(data, state)
		}
	}
}

func testMbarrier(a *access, byParity bool) runFunc {
	return func(b *block, o *op) {
		address, state := b.read(o.a), b.read(o.b)
		test := func(lane int) (over bool, key uint64) {
			data, key := b.mbarrierAt(a, lane, address.At(lane)+a.offset)
			phase := unpackMbarrier(state.At(lane)).phase
			if byParity {
				phase = state.At(lane) & 1
			}
			if over = unpackMbarrier(binary.LittleEndian.Uint64(data)).phase != phase; !over {
				b.polled, b.cluster.unanswered = true, suspect{b, lane, o.instr}
			}
			return over, key
		}
		if address.Form|state.Form == vec.Uniform {
			if over, _ := test(b.first); !over || b.watch == nil {
				b.setUniform(o.d, bit(over))
				return
			}
		}
		v := b.open(o.d)
		for lane := range b.active.All() {
			over, key := test(lane)
			if v.Put(lane, bit(over)); over && b.watch != nil {
				b.observeMbarrier(a, lane, race.Peek)
				b.landOn(key)
				b.order.Learn(b.rank, lane, b.order.Published(key))
			}
		}
	}
}
