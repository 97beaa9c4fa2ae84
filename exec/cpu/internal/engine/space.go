package engine

import (
	"fmt"
	"sort"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// A shared address is a block's rank in its cluster and an offset, as on
// hardware. Kernel parameters share an address space with local memory, above it.
const (
	rankShift        = 24
	sharedWindowSize = exec.MaxClusterBlocks << rankShift
	paramStart       = 1 << 20
	paramShift       = 16
	localWindowSize  = 0x0c00_0000
	functionStart    = 0x0100_0000
	functionShift    = 4
)

func paramAddress(index int) uint64    { return paramStart + uint64(index)<<paramShift + 1<<12 }
func functionAddress(index int) uint64 { return functionStart + uint64(index)<<functionShift }

func inBlock(address uint64, rank int) uint64 {
	return address&^(sharedWindowSize-1<<rankShift) | uint64(rank)<<rankShift
}

// windows says where the other spaces lie among generic addresses.
type windows struct {
	shared, local, constant uint64
	narrow                  bool // addresses have 32 bits, and constants need no window
}

func windowsFor(addressBits int) windows {
	if addressBits == 32 {
		return windows{shared: mem.NarrowStart - sharedWindowSize, local: mem.NarrowStart - sharedWindowSize - localWindowSize, narrow: true}
	}
	return windows{shared: mem.Window(1), local: mem.Window(2), constant: mem.Window(3)}
}

func (w *windows) start(space isa.Space) uint64 {
	switch space {
	case isa.Shared, isa.SharedCluster:
		return w.shared
	case isa.Local, isa.Param:
		return w.local
	case isa.Const:
		return w.constant
	}
	return 0
}

// split returns the space of a generic address, and the address within it.
func (w *windows) split(address uint64) (isa.Space, uint64) {
	switch {
	case address-w.shared < sharedWindowSize:
		return isa.Shared, address - w.shared
	case address-w.local < paramStart:
		return isa.Local, address - w.local
	case address-w.local < localWindowSize:
		return isa.Param, address - w.local
	case !w.narrow && address-w.constant < 1<<32:
		return isa.Const, address - w.constant
	}
	return isa.Global, address
}

// access is what is known of a memory operand before it runs.
type access struct {
	space        isa.Space
	offset, mask uint64 // the address is a register plus offset, cut to mask
	wide         bool   // the register has eight bytes
	size, align  int
	kind         race.Kind
	scope        race.Scope
	instr        *verify.Instr
	site, serial int
	copiesStruct bool // it may read padding
	adds         bool // it is an atomic add of a 32-bit integer
}

// place is where an address lies.
type place struct {
	object *mem.Object // nil in local memory, whose bytes are interleaved
	local  *local
	owner  *block // of shared memory
	space  isa.Space
	start  uint64 // the address of the object in its space
	offset uint64 // from there
	size   uint64 // of the object

	private bool // object stands for a global one (counters.go)
}

func (p *place) holds(size uint64) bool { return p.offset <= p.size && size <= p.size-p.offset }

// find sets b.place to the object that an address is in or near, if there is one.
func (b *block) find(space isa.Space, address uint64) bool {
	p, ownOnly := &b.place, space == isa.Shared
	if p.private = false; space == isa.Generic {
		space, address = b.windows.split(address)
	}
	var object *mem.Object
	switch space {
	case isa.Shared, isa.SharedCluster:
		rank, granules := address>>rankShift, b.granules
		if rank >= uint64(len(b.peers)) || len(granules) == 0 || ownOnly && rank != 0 && rank != uint64(b.rank) {
			return false
		}
		if p.owner = b.peers[rank]; ownOnly { // a bare offset too
			p.owner = b
		}
		object = &p.owner.shared[granules[min(int(address&(1<<rankShift-1)>>granuleShift), len(granules)-1)]]
		p.start = inBlock(object.Base, int(rank))
	case isa.Local, isa.Param:
		index := (address - paramStart) >> paramShift
		if index >= uint64(len(b.params)) {
			return b.findLocal(address)
		}
		object = &b.params[index]
		p.start = object.Base
	default:
		if b.windows.narrow || space == isa.Const && address < 1<<32 {
			object, p.start = b.machine.Memory.FindNarrow(address)
		} else if object = b.machine.Memory.Find(address); object != nil {
			p.start = object.Base
		}
		if object == nil {
			return false
		}
	}
	p.object, p.space, p.offset, p.size = object, object.Space, address-p.start, uint64(len(object.Data))
	return true
}

func (b *block) findLocal(address uint64) bool {
	f := b.frame
	for f.parent != nil && address < f.base {
		f = f.parent
	}
	p, locals := &b.place, f.function.locals
	switch {
	case f.tops != nil && address >= f.allocated.offset+f.base:
		p.local = &f.allocated
	case len(locals) == 0 || address >= paramStart:
		return false
	default:
		after := sort.Search(len(locals), func(i int) bool { return f.base+locals[i].offset > address })
		p.local = &locals[max(0, after-1)]
	}
	p.object, p.space, p.start, p.size = nil, isa.Local, f.base+p.local.offset, p.local.size
	p.offset = address - p.start
	return true
}

// check finds the place of one lane's access, or faults.
func (b *block) check(a *access, lane int, address uint64) *place {
	address &= a.mask
	p := &b.place
	switch {
	case !b.find(a.space, address):
		space := "memory"
		if a.space != isa.Generic {
			space = a.space.String() + " memory"
		}
		if a.space == isa.Shared && len(b.peers) > 1 {
			space += " of this block"
		}
		b.fail(a.instr, lane, exec.OutOfBounds, "%s at address %#x, where no %s is allocated", a.describe(), address, space)
	case address&uint64(a.align-1) != 0:
		b.fail(a.instr, lane, exec.Misaligned, "%s at %s is not aligned to %d bytes", a.describe(), b.where(p), a.align)
	case !p.holds(uint64(a.size)):
		b.fail(a.instr, lane, exec.OutOfBounds, "%s at %s, which has %d bytes", a.describe(), b.where(p), p.size)
	case a.kind&race.Write != 0 && !p.writable():
		b.fail(a.instr, lane, exec.OutOfBounds, "%s at %s, which is read-only", a.describe(), b.where(p))
	case p.space == isa.Shared && p.owner.living == 0:
		b.fail(a.instr, lane, exec.OutOfBounds, "%s at %s, whose block has ended", a.describe(), b.where(p))
	}
	b.divert(a)
	return p
}

func (p *place) writable() bool { return p.space != isa.Const && p.space != isa.Param }

func (a *access) describe() string {
	verb := "read"
	if a.kind&race.Write != 0 {
		verb = "write"
	}
	return fmt.Sprintf("%d-byte %s", a.size, verb)
}

func (b *block) where(p *place) string {
	if p.object == nil {
		return fmt.Sprintf("offset %d of %s", int64(p.offset), p.local.name)
	}
	name := p.object.Name
	if p.space == isa.Shared && p.owner != b {
		name += fmt.Sprintf(" in block %s", tuple(p.owner.position))
	}
	for i, argument := range b.request.Args {
		if argument.Object == p.object {
			name = fmt.Sprintf("the buffer in parameter %d (%s)", i, b.kernel.entry.source.Params[i].Name)
			break
		}
	}
	return fmt.Sprintf("offset %d of %s", int64(p.offset), name)
}

// Local memory is interleaved in chunks, so that the threads' copies of one address lie together.
const chunk = 16

func (b *block) localIndex(address uint64, lane int) int {
	return (int(address/chunk)*b.room+lane)*chunk + int(address%chunk)
}

// bytes is checkedBytes for an address without a's offset, and quicker. It may leave b.place as it was.
func (b *block) bytes(a *access, lane int, address uint64) []byte {
	if b.watch == nil && a.size > 0 {
		if data := a.stretch(b, address, a.size); data != nil {
			return unsafe.Slice((*byte)(data), a.size)
		}
	}
	return b.checkedBytes(a, lane, address+a.offset)
}

// checkedBytes returns the memory of one lane's access, or faults. In local memory it must lie in one chunk.
func (b *block) checkedBytes(a *access, lane int, address uint64) []byte {
	p := b.check(a, lane, address)
	if p.object == nil {
		at := p.start + p.offset
		if int(at%chunk)+a.size > chunk {
			b.fail(a.instr, lane, exec.OutOfBounds, "%s cannot reach %s", a.instr.Text, b.where(p))
		}
		return b.local[b.localIndex(at, lane):][:a.size]
	}
	if b.watch != nil {
		b.observeLane(a, lane)
	}
	return p.object.Data[p.offset:][:a.size]
}
