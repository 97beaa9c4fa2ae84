// Package vec holds a register's value for all the threads of a block, and
// works on many lanes at once. The hot instructions have kernels in AVX-512,
// AVX2 and plain Go, which the program in gen writes from one description. Each
// gives exactly the bits of the scalar function in package alu.
package vec

//go:generate go run -C gen . ..

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Form says how a Value is kept.
type Form uint8

// The forms. They are flags, so that those of several sources can be tested at once.
const (
	Uniform  Form = 0 // every lane holds Base
	Varying  Form = 1 // only Lanes is valid
	Affine   Form = 2 // a lane holds Base + DX*%tid.x + DY*%tid.y
	Unfilled Form = 4 // with Affine: Lanes is not valid
)

// Value is one register of a block. The assembly knows its layout.
type Value struct {
	Lanes        unsafe.Pointer // room for whole words of 64 lanes, and 8 bytes more
	Base, DX, DY uint64
	Form         Form
	Width        uint8 // of a lane: 4 or 8 bytes, or 0 for one bit

	Own unsafe.Pointer // what Lanes returns to, after it has pointed into memory
}

// SetAffine makes v affine, or uniform if it has no slope.
func (v *Value) SetAffine(base, dx, dy uint64) {
	v.Base, v.DX, v.DY, v.Form = base, dx, dy, Affine|Unfilled
	if dx|dy == 0 {
		v.Form = Uniform
	}
}

// At returns one lane of a value that is not Unfilled.
func (v *Value) At(lane int) uint64 {
	switch {
	case v.Form == Uniform:
		return v.Base
	case v.Width == 4:
		return uint64(*(*uint32)(unsafe.Add(v.Lanes, 4*lane)))
	case v.Width == 8:
		return *(*uint64)(unsafe.Add(v.Lanes, 8*lane))
	}
	return *(*uint64)(unsafe.Add(v.Lanes, lane>>6<<3)) >> (lane & 63) & 1
}

// Put sets one lane of a Varying value.
func (v *Value) Put(lane int, x uint64) {
	switch v.Width {
	case 4:
		*(*uint32)(unsafe.Add(v.Lanes, 4*lane)) = uint32(x)
	case 8:
		*(*uint64)(unsafe.Add(v.Lanes, 8*lane)) = x
	default:
		word := (*uint64)(unsafe.Add(v.Lanes, lane>>6<<3))
		*word ^= (*word>>(lane&63) ^ x) & 1 << (lane & 63)
	}
}

// PutWarp sets the lanes of one warp of a Varying value that is not 8 bytes wide.
func (v *Value) PutWarp(w int, x uint64) {
	if v.Width == 0 {
		*(*uint32)(unsafe.Add(v.Lanes, 4*w)) = -uint32(x & 1)
		return
	}
	pairs := (*[16]uint64)(unsafe.Add(v.Lanes, 128*w))
	for i := range pairs {
		pairs[i] = x<<32 | uint64(uint32(x))
	}
}

// Words returns the first lanes of a value of width 4.
func (v *Value) Words(count int) []uint32 { return unsafe.Slice((*uint32)(v.Lanes), count) }

// Kernel computes the lanes of d from word low up to word high, which is
// greater. No source is Unfilled, and d may be one of them. It leaves d.Form alone.
type Kernel func(d, a, b, c *Value, low, high int)

// Level is a set of the processor's instructions.
type Level int

// The levels.
const (
	Portable Level = iota
	AVX2
	AVX512
)

func (l Level) String() string { return [...]string{"portable", "AVX2", "AVX-512"}[l] }

// entry describes the kernels of one operation.
type entry struct {
	names    string  // the mnemonics that it serves
	widths   []uint8 // of the result and the sources
	portable Kernel  // nil if the scalar function would be as fast
}

func kernelAt(index int, level Level) Kernel {
	if level == Portable {
		return entries[index].portable
	}
	return assembled(index, level)
}

var byName struct {
	sync.Once
	indices map[string]int
}

func lookup(name string) (Kernel, []uint8) {
	byName.Do(func() {
		byName.indices = make(map[string]int, 4*len(entries))
		for i := range entries {
			for name := range strings.FieldsSeq(entries[i].names) {
				byName.indices[name] = i
			}
		}
	})
	if index, ok := byName.indices[name]; ok {
		return kernelAt(index, Best()), entries[index].widths
	}
	return nil, nil
}

// Find returns the best kernel for an instruction, or nil, with the widths of its result and sources.
// A partial kernel gives a NaN in the lanes that it leaves to the scalar function.
func Find(m *isa.Mnemonic) (kernel Kernel, widths []uint8, partial bool) {
	if kernel, widths = lookup(m.Text); kernel != nil {
		return kernel, widths, false
	}
	kernel, widths = lookup("partial." + m.Text)
	return kernel, widths, true
}

// Named returns the best kernel of a name, or nil. Those that the engine builds on exist at every level.
func Named(name string) Kernel {
	kernel, _ := lookup(name)
	return kernel
}
