package engine

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/bulk"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/matrix"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/tensor"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/texture"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// unitOf returns the decoder of the unit that an instruction belongs to, or nil.
func unitOf(in *verify.Instr) func(*verify.Program, *verify.Instr) (*unit.Op, error) {
	switch {
	case matrix.Has(in.Opcode):
		return matrix.Decode
	case texture.Has(in.Mnemonic):
		return texture.Decode
	case tensor.Has(in.Mnemonic):
		return tensor.Decode
	case bulk.Has(in.Mnemonic):
		return bulk.Decode
	}
	return nil
}

// unitState is the room that a block keeps for its units. It is their unit.Machine.
type unitState struct {
	*block
	access   access
	first    int          // the lane that the unit calls 0
	wide     []*vec.Value // the sources, and then the results
	operands [][]uint64   // their lanes from first on
	minutes  minutes
	rows     []unit.Row
}

func (d *decoder) unit() {
	decode := unitOf(d.in)
	if decode == nil {
		d.unsupported("%s is not implemented", d.in.Text)
	}
	u, err := decode(d.Program, d.in)
	d.must(err)
	if u.Lanes > 1 {
		d.converge(u.Lanes)
	}
	o := op{effect: ignores}
	var masks []uint64
	for i := range u.Sources {
		r, mask := d.unitSource(&u.Sources[i])
		o.in, masks = append(o.in, r), append(masks, mask)
	}
	for i := range u.Dests {
		o.out = append(o.out, d.dest(&u.Dests[i]))
	}
	a := access{mask: math.MaxUint64, instr: d.in, site: d.site(), serial: d.accesses}
	d.accesses++
	o.run = func(b *block, o *op) { b.runUnit(u, o, &a, masks) }
	d.emit(o)
	if u.Lanes > 1 && len(u.Sources) > 0 && d.machine.Sanitize { // all have read memory before any goes on
		d.converge(u.Lanes)
	}
}

// unitSource returns the register of an operand, and the bits of it that count.
func (d *decoder) unitSource(o *verify.Operand) (reg, uint64) {
	r, width := d.source(o), 64
	v := d.named(o)
	switch {
	case v != nil && o.Is(verify.Bracketed) && len(d.in.Spaces) == 0 && !v.Type.IsOpaque():
		r = d.offset(r, d.windows.start(v.Space))
	case o.Kind == verify.Reg:
		width = d.function.source.Registers[o.Index].Type.Bits()
	}
	return r, math.MaxUint64 >> (64 - min(64, width))
}

func (b *block) runUnit(u *unit.Op, o *op, a *access, masks []uint64) {
	s := &b.unitState
	s.prepare(b, a, o)
	for i, r := range o.in {
		b.widen(s.wide[i], r, masks[i])
	}
	if b.watch != nil && b.watch.tainted {
		b.cleanse(o.out)
	}
	for lane := b.first; lane <= b.last; lane++ {
		if !b.active.Has(lane) {
			continue
		}
		s.first = lane - lane%u.Lanes
		s.requireWhole(u.Lanes)
		for i := range s.operands {
			s.operands[i] = unsafe.Slice((*uint64)(unsafe.Add(s.wide[i].Lanes, 8*s.first)), u.Lanes)
		}
		if err := u.Run(s.operands[:len(o.in)], s.operands[len(o.in):], s); err != nil {
			failure := unit.Fault{Code: exec.Trap}
			errors.As(err, &failure)
			b.fail(o.instr, lane, failure.Code, "%v", err)
		}
		lane = s.first + u.Lanes - 1
	}
	for i, r := range o.out {
		b.narrow(r, s.wide[len(o.in)+i])
	}
}

// widen copies some bits of a register into lanes of eight bytes.
func (b *block) widen(to *vec.Value, r reg, mask uint64) {
	v := b.reg(r)
	switch b.fill(v); {
	case v.Form == vec.Uniform || v.Width == 8:
		b.basics.move[1](to, v, v, v, b.low, b.high)
	case v.Width == 4:
		if b.basics.widen(to, v, v, v, b.low, b.high); mask == math.MaxUint32 {
			return
		}
	default:
		for lane := range b.active.All() {
			to.Put(lane, v.At(lane))
		}
	}
	if bits := &b.scalars[0]; mask != math.MaxUint64 {
		bits.Base = mask
		b.basics.and(to, to, bits, bits, b.low, b.high)
	}
}

// narrow sets a register from lanes of eight bytes.
func (b *block) narrow(r reg, from *vec.Value) {
	switch b.reg(r).Width {
	case 8:
		b.move(r, from)
	case 4:
		v := b.target(r)
		b.basics.narrow(v, from, from, from, b.low, b.high)
		b.commit(r, v)
	default:
		v := b.open(r)
		for lane := range b.active.All() {
			v.Put(lane, from.At(lane))
		}
	}
}

func (s *unitState) prepare(b *block, a *access, o *op) {
	count := len(o.in) + len(o.out)
	s.block, s.access, s.operands = b, *a, slices.Grow(s.operands[:0], count)[:count]
	b.recent[a.serial].size = 0
	if len(s.wide) < count {
		s.wide = newValues(b.room, slices.Repeat([]uint8{8}, count)...)
		for _, v := range s.wide {
			v.Form = vec.Varying
		}
	}
}

func (s *unitState) requireWhole(threads int) {
	if s.count == s.threads && s.first+threads <= s.threads {
		return
	}
	for lane := s.first; lane < s.first+threads; lane++ {
		if lane >= s.threads || !s.active.Has(lane) {
			s.fail(s.access.instr, s.first, exec.Barrier, "%d threads must run %s together, but the one at position %d among them does not", threads, s.access.instr.Opcode, lane-s.first)
		}
	}
}

func (s *unitState) describe(space isa.Space, address uint64, size, align int, kind race.Kind) (*access, uint64) {
	a := &s.access
	if space != a.space || kind != a.kind {
		s.recent[a.serial].size = 0
	}
	a.space, a.size, a.align, a.kind, a.mask = space, size, max(1, align), kind, math.MaxUint64
	if space == isa.Shared || space == isa.SharedCluster || s.windows.narrow {
		a.mask = math.MaxUint32
	}
	if space == isa.Shared {
		address = inBlock(address, s.rank)
	}
	return a, address
}

// The methods of unit.Machine fault rather than return an error.

func (s *unitState) Access(lane int, space isa.Space, address uint64, size, align int, mode unit.Mode) ([]byte, error) {
	var kind race.Kind
	if mode == unit.Write {
		kind = race.Write
	}
	if s.watch != nil && size > 0 && (space == isa.Shared || space == isa.SharedCluster) &&
		s.access.instr.Has([...]string{unit.Read: ".bulk_group", unit.Write: ".mbarrier::complete_tx::bytes"}[mode]) {
		kind |= race.Async
	}
	a, address := s.describe(space, address, size, align, kind)
	data := s.bytes(a, s.first+lane, address)
	if kind&race.Async != 0 {
		s.takeOff(a, s.first+lane)
	}
	return data, nil
}

func (s *unitState) Rows(space isa.Space, addresses []uint64) ([]unit.Row, error) {
	const size = len(unit.Row{})
	s.rows = slices.Grow(s.rows[:0], len(addresses))[:len(addresses)]
	a, _ := s.describe(space, 0, size, size, 0)
	r, rows := &s.recent[a.serial], s.rows // which stays empty under the sanitizer
	for lane, address := range addresses {
		if space == isa.Shared {
			address = inBlock(address, s.rank)
		}
		if offset := address&a.mask - r.start; offset < r.size && uint64(size) <= r.size-offset && address%uint64(size) == 0 {
			rows[lane] = *(*unit.Row)(unsafe.Add(r.data, offset))
		} else {
			rows[lane] = unit.Row(s.bytes(a, s.first+lane, address))
		}
	}
	return rows, nil
}

func (s *unitState) Store(lane int, space isa.Space, address uint64, data []byte, align int) error {
	if s.watch != nil {
		s.watch.incoming = append(s.watch.incoming[:0], data...)
	}
	memory, err := s.Access(lane, space, address, len(data), align, unit.Write)
	copy(memory, data)
	return err
}

func (s *unitState) Resource(handle uint64) any {
	object := s.machine.Memory.Find(handle)
	if handle < 1<<32 {
		object, _ = s.machine.Memory.FindNarrow(handle)
	}
	if object == nil {
		return nil
	}
	return object.Resource
}

func (s *unitState) Complete(lane int, address uint64, bytes int) error {
	var done *race.Clock
	if lane += s.first; s.watch != nil {
		done = s.order.Snapshot(s.rank, s.watch.only(lane))
	}
	space := isa.SharedCluster
	if address-s.windows.shared < sharedWindowSize {
		space = isa.Generic
	}
	a, address := s.describe(space, address, 8, 8, race.Write)
	s.changeMbarrier(a, lane, address, done, func(m *mbarrier) { m.bytes -= int64(bytes) })
	if s.watch != nil {
		s.awaitOn(s.place.location(0))
	}
	return nil
}

func (s *unitState) InBlock(address uint64, rank int) uint64 { return inBlock(address, rank) }

func (s *unitState) Reduce(lane int, space isa.Space, address uint64, size int, f func(old uint64) uint64) error {
	a, address := s.describe(space, address, size, size, race.Write|race.Strong)
	p := unsafe.Pointer(&s.checkedBytes(a, s.first+lane, address)[0])
	s.hold(int(s.place.offset))
	s.update(p, size, f(readElement(p, size)))
	s.letGo()
	return nil
}
