package engine

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// poison is the bytes of a block's local or shared memory that hold a marked value (taint.go).
type poison struct {
	marked []uint16 // a bit for each byte of a chunk
	marks  []*[chunk]mark
	count  int
}

// poisoned returns the poison of b.place, or nil, and what to add to an index of the batch.
func (b *block) poisoned() (p *poison, base int) {
	switch {
	case b.place.object == nil:
		return &b.watch.inLocal, 0
	case b.place.space == isa.Shared:
		return &b.place.owner.watch.inShared, int(b.place.object.Base & (1<<rankShift - 1))
	}
	return nil, 0
}

func (p *poison) any() bool { return p != nil && p.count > 0 }

func (p *poison) reset() {
	if p.any() {
		clear(p.marked)
		p.count = 0
	}
}

func bytesOfChunk(at, size int) uint16 { return uint16(1<<min(size, chunk)-1) << (at % chunk) }

func (p *poison) cleanse(at, size int) {
	for end := at + size; p.any() && at < end && at/chunk < len(p.marked); at = at&^(chunk-1) + chunk {
		gone := p.marked[at/chunk] & bytesOfChunk(at, end-at)
		p.marked[at/chunk] ^= gone
		p.count -= bits.OnesCount16(gone)
	}
}

// store gives an element its mark.
func (p *poison) store(at, size int, m mark) {
	if p.cleanse(at, size); m.bits == 0 {
		return
	}
	n := at / chunk
	for len(p.marked) <= n {
		p.marked, p.marks = append(p.marked, 0), append(p.marks, nil)
	}
	if p.marks[n] == nil {
		p.marks[n] = new([chunk]mark)
	}
	for i := range size {
		if bits := m.bits >> (8 * i) & 0xff; bits != 0 {
			p.marks[n][at%chunk+i] = mark{m.origin, bits, m.padding, m.masked}
			p.marked[n] |= bytesOfChunk(at+i, 1)
			p.count++
		}
	}
}

// load returns the mark of an element. One that is partly clean may be a whole struct.
func (p *poison) load(at, size int) (found mark) {
	n, whole := at/chunk, bytesOfChunk(at, size)
	if !p.any() || n >= len(p.marked) || p.marked[n]&whole == 0 {
		return mark{}
	}
	for i := range size {
		if p.marked[n]&bytesOfChunk(at+i, 1) != 0 {
			m := p.marks[n][at%chunk+i]
			m.bits = found.bits | m.bits<<(8*i)
			found = m
		}
	}
	found.padding = found.padding || p.marked[n]&whole != whole || found.masked && found.bits != lowBits(8*size)
	return found
}
