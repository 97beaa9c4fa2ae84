package engine

import (
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// sharedLayout places a kernel's shared variables, with gaps so that an overrun hits nothing.
type sharedLayout struct {
	variables []*verify.Variable // one for each object; all dynamic arrays are one object
	dynamic   int                // its index plus one, or 0
	reserved  *verify.Variable
	offsets   []uint64
	static    uint64
	granules  []uint16 // the object nearest to each granule; the last goes on for ever
}

const (
	granuleShift = 7
	sharedStart  = 1024
	sharedLimit  = 1 << 18 // what a matrix descriptor can address
)

func isDynamic(v *verify.Variable) bool { return v.Linkage == ".extern" && v.Size == 0 }

func (s *sharedLayout) add(v *verify.Variable) int {
	if isDynamic(v) && s.dynamic != 0 {
		return s.dynamic - 1
	}
	if i := slices.Index(s.variables, v); i >= 0 {
		return i
	}
	s.variables, s.static = append(s.variables, v), s.static+uint64(v.Size)
	if isDynamic(v) {
		s.dynamic = len(s.variables)
	}
	return len(s.variables) - 1
}

// reservedBytes is the shared memory that the driver adds to a block, zeroed, for cooperative groups (5.1.7).
const reservedBytes = 1024

func (s *sharedLayout) reserve() *verify.Variable {
	if s.reserved == nil {
		s.reserved = &verify.Variable{Name: "(reserved)", Space: isa.Shared, Size: reservedBytes}
		s.variables = append(s.variables, s.reserved)
	}
	return s.reserved
}

func (s *sharedLayout) place() {
	const granule = 1 << granuleShift
	gap := min(4096, max(granule, (sharedLimit-exec.MaxSharedBytes-2*sharedStart)/(uint64(len(s.variables))+1)&^(granule-1)))
	at := uint64(sharedStart)
	s.offsets = make([]uint64, len(s.variables))
	put := func(i int, align uint64) {
		s.offsets[i] = alignUp(at, align)
		at = alignUp(s.offsets[i]+uint64(min(s.variables[i].Size, sharedLimit)), granule) + gap
		for uint64(len(s.granules)) < (at-gap/2)>>granuleShift {
			s.granules = append(s.granules, uint16(i))
		}
	}
	for i, v := range s.variables {
		if !isDynamic(v) {
			put(i, max(granule, uint64(v.Align)))
		}
	}
	if s.dynamic != 0 {
		put(s.dynamic-1, sharedStart) // compilers count on this alignment for swizzled tiles
		s.granules = append(s.granules, uint16(s.dynamic-1))
	}
}

// objects returns the shared memory of one block.
func (s *sharedLayout) objects(rank, dynamicSize int) []mem.Object {
	objects := make([]mem.Object, len(s.variables))
	for i, v := range s.variables {
		name, size, align := "shared variable "+v.Name, int(v.Size), int(v.Align)
		if isDynamic(v) {
			name, size, align = "dynamic shared memory "+v.Name, dynamicSize, 0
		}
		objects[i] = mem.Object{
			Name: name, Space: isa.Shared, Data: mem.Bytes(size), Base: inBlock(s.offsets[i], rank),
			Align: align, Unwritten: v != s.reserved,
		}
	}
	return objects
}
