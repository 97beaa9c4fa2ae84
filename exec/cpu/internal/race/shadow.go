package race

import (
	"math"
	"unsafe"
)

// stamp records one access: its time, flags, site and thread, from the high bits down.
type stamp uint64

const (
	threadBits = 14
	siteBits   = 16
	// MaxSite is the highest number of an instruction that a stamp can hold.
	MaxSite = 1<<siteBits - 1

	strong    stamp = 1 << 30 // atomic or volatile
	agreed    stamp = 1 << 31 // a write that any thread may read at any time
	displaced       = agreed  // among reads: a plain write, over which a strong one has come

	inFlight = math.MaxUint32 // the time of an asynchronous copy that nobody has waited for
)

func (s stamp) time() uint32 { return uint32(s >> 32) }
func (s stamp) thread() int  { return int(s & (1<<threadBits - 1)) }
func (s stamp) site() int    { return int(s >> threadBits & MaxSite) }

// cell is the history of a few bytes. It keeps two readers, so that a writer
// finds one that is not itself.
type cell struct {
	write stamp
	reads [2]stamp
}

// keep adds a read, in place of the first if that no longer matters, and else of the second.
func (c *cell) keep(read stamp, firstIsStale bool) {
	if firstIsStale {
		c.reads[0] = read
	} else {
		c.reads[1] = read
	}
}

const (
	pageBits  = 12
	cellBytes = 24
)

// page has a cell for every four bytes, or for fewer once a narrower access has come.
type page struct {
	cells []cell
	shift uint8
}

// Shadow is the history of one object. The zero value is ready for use.
type Shadow struct {
	// Since is the time before which the history is of another object in the same place.
	Since uint32
	pages []page
}

// Reset forgets the history.
func (s *Shadow) Reset() { *s = Shadow{} }

// page returns the page of an offset, with cells of at most 1<<shift bytes.
func (k *check) page(offset int, shift uint8) *page {
	s, objectSize := k.Shadow, k.ObjectSize
	if s.pages == nil {
		s.pages = make([]page, objectSize>>pageBits+1)
	}
	p := &s.pages[offset>>pageBits]
	if p.cells == nil {
		size := min(1<<pageBits, objectSize-offset>>pageBits<<pageBits)
		p.cells, p.shift = k.newCells((size+3)&^3>>shift), shift
	}
	if shift < p.shift {
		finer := k.newCells(len(p.cells) << (p.shift - shift))
		for i := range finer {
			finer[i] = p.cells[i>>(p.shift-shift)]
		}
		p.cells, p.shift = finer, shift
	}
	return p
}

// newCells takes from large slabs once a launch has needed many, since faults on small pages then cost more than all the checks.
func (d *Detector) newCells(count int) []cell {
	const slabCells = 8 << 20 / cellBytes
	if d.cells += count; d.cells < slabCells/2 {
		return make([]cell, count)
	}
	if len(d.slab) < count {
		d.slab = unsafe.Slice((*cell)(unsafe.Pointer(&d.allocate(slabCells * cellBytes)[0])), slabCells)
	}
	cells := d.slab[:count:count]
	d.slab = d.slab[count:]
	return cells
}

// Written reports whether any of size bytes at offset, all in one page, has been written.
func (s *Shadow) Written(offset, size int) bool {
	if s.pages == nil {
		return false
	}
	p, within := &s.pages[offset>>pageBits], offset&(1<<pageBits-1)
	for i := within >> p.shift; i <= (within+size-1)>>p.shift && i < len(p.cells); i++ {
		if p.cells[i].write.time() >= max(1, s.Since) {
			return true
		}
	}
	return false
}

// Writer returns the site of the last write to a byte, if there is one.
func (s *Shadow) Writer(offset int) (site int, ok bool) {
	if !s.Written(offset, 1) {
		return 0, false
	}
	p := &s.pages[offset>>pageBits]
	return p.cells[offset&(1<<pageBits-1)>>p.shift].write.site(), true
}
