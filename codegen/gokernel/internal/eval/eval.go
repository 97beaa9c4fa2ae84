// Package eval runs package initialisers at compile time, by interpreting their
// SSA, and leaves what they computed in the module's globals.
package eval

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// New names the external function that returns so many zeroed bytes.
const New = "go_new"

// The limits of a run.
const (
	maxSteps = 200_000_000
	maxDepth = 10_000
	maxBytes = 64 << 20  // of one object
	maxTotal = 256 << 20 // of all, but for the variables of calls that have returned
)

// overhead is about what an object takes besides its data.
const overhead = 64

// Error says why the initialisers did not run to their end.
type Error struct {
	Pos    ssa.Pos
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// word is a scalar. If base is set, it is an address and bits is the offset.
type word struct {
	bits int64
	base *object
}

type object struct {
	data     []byte
	pointers map[int64]*object // the bases of the addresses in data
	global   *ssa.Global
}

type machine struct {
	module       *ssa.Module
	objects      map[*ssa.Global]*object
	steps, depth int
	total        int64
	pos          ssa.Pos // the last place in the user's code
}

// Run calls each function in turn. The error, if any, is an *Error.
func Run(module *ssa.Module, inits []*ssa.Func) (err error) {
	m := &machine{module: module, objects: map[*ssa.Global]*object{}}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			err = failure
		default:
			panic(failure)
		}
	}()
	for _, init := range inits {
		m.call(init, nil)
	}
	for i := 0; i < len(module.Globals); i++ { // saving one may add others
		if o := m.objects[module.Globals[i]]; o != nil {
			m.save(o)
		}
	}
	return nil
}

func (m *machine) fail(format string, args ...any) {
	panic(&Error{m.pos, fmt.Sprintf(format, args...)})
}

func (m *machine) save(o *object) {
	g := o.global
	g.Relocs = nil
	for _, offset := range slices.Sorted(maps.Keys(o.pointers)) {
		target := o.pointers[offset]
		if target.global == nil {
			target.global = &ssa.Global{
				Name: strings.TrimSuffix(g.Name, "_data") + "_data", Pos: g.Pos,
				Space: ssa.GlobalSpace, Size: max(int64(len(target.data)), 1), Align: 16,
			}
			m.module.Globals, m.objects[target.global] = append(m.module.Globals, target.global), target
		}
		addend := m.load(word{offset, o}, ssa.Ptr).bits
		clear(m.bytes(word{offset, o}, m.module.Size(ssa.Ptr)))
		g.Relocs = append(g.Relocs, ssa.Reloc{Offset: offset, Global: target.global, Generic: true, Addend: addend})
	}
	if g.Data = o.data; len(bytes.TrimRight(o.data, "\x00")) == 0 {
		g.Data = nil
	}
}

func (m *machine) allocate(size int64) *object {
	if size < 0 || size > maxBytes {
		m.fail("a value of %d bytes is over the limit of %d", size, maxBytes)
	}
	if m.total += size + overhead; m.total > maxTotal {
		m.fail("it allocates over %d bytes", maxTotal)
	}
	m.steps += int(size / 64)
	return &object{data: make([]byte, size)}
}

func (m *machine) objectOf(g *ssa.Global) *object {
	if m.objects[g] == nil {
		o := m.allocate(g.Size)
		o.global, m.objects[g] = g, o
		copy(o.data, g.Data)
		for _, reloc := range g.Relocs {
			m.store(word{reloc.Offset, o}, ssa.Ptr, word{reloc.Addend, m.objectOf(reloc.Global)})
		}
	}
	return m.objects[g]
}

func (m *machine) bytes(p word, size int64) []byte {
	if p.base == nil || p.bits < 0 || size < 0 || size > int64(len(p.base.data))-p.bits {
		m.fail("an access lies outside its variable")
	}
	return p.base.data[p.bits:][:size]
}

func (m *machine) load(p word, t ssa.Type) word {
	var raw [8]byte
	size := m.module.Size(t)
	copy(raw[8-size:], m.bytes(p, size))
	return word{int64(binary.LittleEndian.Uint64(raw[:])) >> (64 - 8*size), p.base.pointers[p.bits]}
}

func (m *machine) store(p word, t ssa.Type, x word) {
	var raw [8]byte
	binary.LittleEndian.PutUint64(raw[:], uint64(x.bits))
	copy(m.bytes(p, m.module.Size(t)), raw[:])
	p.base.setPointer(p.bits, x.base)
}

func (o *object) setPointer(offset int64, base *object) {
	switch {
	case base == nil:
		delete(o.pointers, offset)
	case o.pointers == nil:
		o.pointers = map[int64]*object{offset: base}
	default:
		o.pointers[offset] = base
	}
}

// move copies bytes and the addresses among them, which Go aligns to 8 bytes.
func (m *machine) move(to, from word, size int64) {
	if size == 0 {
		return
	}
	m.steps += int(size / 64)
	copy(m.bytes(to, size), m.bytes(from, size))
	if len(to.base.pointers)+len(from.base.pointers) == 0 {
		return
	}
	bases := make([]*object, size/8)
	for i := range bases {
		bases[i] = from.base.pointers[from.bits+8*int64(i)]
	}
	for i, base := range bases {
		to.base.setPointer(to.bits+8*int64(i), base)
	}
}

func (m *machine) text(p word) string {
	text, _, _ := bytes.Cut(p.base.data[p.bits:], []byte{0})
	return string(text)
}
