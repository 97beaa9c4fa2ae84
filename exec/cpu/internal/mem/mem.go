// Package mem gives addresses to the objects of global and constant memory, so
// that every access can be checked against the one object that it is meant for.
package mem

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/internal/hostmem"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// A 64-bit address is an object's number and an offset. The object starts in
// the middle of its range, so that an address just before it still names it.
const (
	offsetBits = 38
	// MaxSize is the size of the largest object.
	MaxSize = 1 << (offsetBits - 1)
	// Numbers below firstNumber are left to null and to the windows of other spaces.
	firstNumber = 8
	// A number is used again only once this many others are free, to catch stale pointers.
	quarantine = 512

	// NarrowStart is the lowest 32-bit address of an object.
	NarrowStart = 0x2000_0000
	narrowGap   = 4096
)

// Window returns the start of the nth range of 64-bit addresses that hold no object.
func Window(n int) uint64 { return uint64(n) << offsetBits }

// Object is one buffer or variable.
type Object struct {
	Name      string // for reports, such as "variable table"
	Space     isa.Space
	Data      []byte
	Base      uint64 // its address; within its space, unless it is in a Table
	Heap      bool   // it came from malloc in a kernel
	Unwritten bool   // it starts with no value, although it is zeroed
	Align     int    // as declared, or 0
	Resource  any    // the texture, sampler or surface that its address is a handle of
	Shadow    race.Shadow

	narrow uint64 // its 32-bit address, or 0 until one is asked for
}

// Bytes returns zeroed memory, aligned to a cache line, that may be read a little past its end.
func Bytes(size int) []byte {
	const slack, line, large = 128, 64, 4 << 20
	data := make([]byte, size+slack+line)
	if size >= large {
		preferHugePages(data)
	}
	return data[-uintptr(unsafe.Pointer(&data[0]))%line:][:size]
}

// Table holds the objects of one device. Look-ups take no lock.
type Table struct {
	mutex  sync.Mutex
	count  int
	bytes  int64 // of all objects
	free   []int
	wide   atomic.Pointer[[]atomic.Pointer[Object]]
	narrow atomic.Pointer[[]*Object] // in order of address
}

// Add returns a new object of zeros.
func (t *Table) Add(name string, space isa.Space, size int64) (*Object, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if size < 0 || size > min(MaxSize, hostmem.Bytes()-t.bytes) {
		return nil, fmt.Errorf("cannot allocate %d bytes for %s: this machine lacks the memory", size, name)
	}
	o := &Object{Name: name, Space: space, Data: Bytes(int(size))}
	t.bytes += size
	index := t.count
	if len(t.free) > quarantine {
		index, t.free = t.free[0], t.free[1:]
	} else {
		t.count++
	}
	slots := load(&t.wide)
	if index == len(slots) {
		grown := make([]atomic.Pointer[Object], 2*index+16)
		for i := range slots {
			grown[i].Store(slots[i].Load())
		}
		slots = grown
		t.wide.Store(&grown)
	}
	o.Base = Window(firstNumber+index) + MaxSize
	slots[index].Store(o)
	return o, nil
}

// Remove frees o, and reports whether it was still allocated.
func (t *Table) Remove(o *Object) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.Find(o.Base) != o {
		return false
	}
	index := int(o.Base>>offsetBits) - firstNumber
	load(&t.wide)[index].Store(nil)
	t.free, t.bytes = append(t.free, index), t.bytes-int64(len(o.Data))
	if o.narrow != 0 {
		rest := slices.DeleteFunc(slices.Clone(load(&t.narrow)), func(other *Object) bool { return other == o })
		t.narrow.Store(&rest)
	}
	return true
}

// All returns the objects that are allocated.
func (t *Table) All() (objects []*Object) {
	slots := load(&t.wide)
	for i := range slots {
		if o := slots[i].Load(); o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// Find returns the object that a 64-bit address is in or near, or nil.
func (t *Table) Find(address uint64) *Object {
	slots := load(&t.wide)
	if index := address>>offsetBits - firstNumber; index < uint64(len(slots)) {
		return slots[index].Load()
	}
	return nil
}

// FindNarrow returns the object that a 32-bit address is in or near, with its 32-bit address.
func (t *Table) FindNarrow(address uint64) (*Object, uint64) {
	objects := load(&t.narrow)
	after := sort.Search(len(objects), func(i int) bool { return objects[i].narrow-narrowGap/2 > address })
	if after == 0 {
		return nil, 0
	}
	return objects[after-1], objects[after-1].narrow
}

// Narrow returns the 32-bit address of o, and gives it one if it has none.
func (t *Table) Narrow(o *Object) (uint64, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if o.narrow != 0 {
		return o.narrow, nil
	}
	objects := load(&t.narrow)
	at, index := uint64(NarrowStart), 0
	for ; index < len(objects) && at+o.extent() > objects[index].narrow; index++ {
		at = objects[index].narrow + objects[index].extent()
	}
	if at+o.extent() > 1<<32 {
		return 0, errors.New("the buffers and variables do not fit in 32-bit addresses")
	}
	o.narrow = at
	objects = slices.Insert(slices.Clone(objects), index, o)
	t.narrow.Store(&objects)
	return at, nil
}

// extent is how much of the 32-bit address space o takes, with the gap after it.
func (o *Object) extent() uint64 { return (uint64(len(o.Data)) + 2*narrowGap - 1) &^ (narrowGap - 1) }

func load[T any](p *atomic.Pointer[[]T]) []T {
	if s := p.Load(); s != nil {
		return *s
	}
	return nil
}
