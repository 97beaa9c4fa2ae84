// Package unit is the seam between the engine and the special-purpose units of
// a GPU: matrices, textures and tensor copies. A unit says what an instruction
// reads and writes, and gives its meaning as a function of plain values. The
// engine brings the threads together, and checks every access to memory.
package unit

import (
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Op is one decoded instruction. Several blocks may run it at once.
type Op struct {
	// Lanes is how many threads execute it together: 1, 32 or 128.
	Lanes int

	// Sources and Dests are scalar operands; a Dest may be a Sink. A Bracketed
	// source gives its address. A .texref, .samplerref or .surfref gives a handle.
	Sources, Dests []verify.Operand

	// Run computes dst from src, both indexed by operand and then by lane. An
	// error from Machine is passed on. Any other but a Fault becomes a trap.
	Run func(src, dst [][]uint64, m Machine) error
}

// Machine is what an Op can reach. A lane counts from 0 to Op.Lanes.
type Machine interface {
	// Access returns the live bytes at an address, once it has checked them.
	// They are in any space but .local. A bare 18-bit offset is a shared address too.
	Access(lane int, space isa.Space, address uint64, size, align int, mode Mode) ([]byte, error)

	// Rows reads the Row at the address of each lane from 0 on. The result is valid until the next call.
	Rows(space isa.Space, addresses []uint64) ([]Row, error)

	// Store is Access for a write whose bytes are known: the sanitizer lets threads agree on those.
	Store(lane int, space isa.Space, address uint64, data []byte, align int) error

	// Resource returns what the host bound to a handle, or nil.
	Resource(handle uint64) any

	// Complete counts bytes as transferred on the mbarrier at a .shared::cluster address.
	Complete(lane int, mbarrier uint64, bytes int) error

	// InBlock returns the .shared::cluster address of the same place in the block of a given rank.
	InBlock(address uint64, rank int) uint64

	// Reduce atomically replaces the 2, 4 or 8 bytes at an address by f of them.
	Reduce(lane int, space isa.Space, address uint64, size int, f func(old uint64) uint64) error
}

// Move writes data to an address, or fills it from there.
func Move(m Machine, lane int, space isa.Space, address uint64, data []byte, align int, mode Mode) error {
	if mode == Write {
		return m.Store(lane, space, address, data, align)
	}
	memory, err := m.Access(lane, space, address, len(data), align, Read)
	copy(data, memory)
	return err
}

// Row is sixteen aligned bytes.
type Row [16]byte

// Mode says what an access does, for the sanitizer.
type Mode uint8

// The modes.
const (
	Read Mode = iota
	Write
)

// Fault is an error of an Op that has a code other than trap.
type Fault struct {
	Code    diag.Code
	Message string
}

func (f Fault) Error() string { return f.Message }
