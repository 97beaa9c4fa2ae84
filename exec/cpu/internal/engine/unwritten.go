package engine

import (
	"slices"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// This is where marks (taint.go) enter registers from memory, and leave them for it.

type taintState struct {
	tainted           bool // the block has read unwritten memory
	unwritten         lanes.Mask
	inLocal, inShared poison
	written           []uint8 // for each byte of local memory: the size of the element that wrote it, or 0
}

// mayCopyStruct reports whether the current instruction, a load of so many
// elements, looks like part of the copy of a whole struct, padding included.
func (d *decoder) mayCopyStruct(from *verify.Operand, t isa.Type, elements int) bool {
	const nearby = 32 // instructions
	if t.IsFloat() || !d.machine.Sanitize {
		return false
	}
	if d.in.Opcode != "ld" || elements > 1 || t.Bytes() < 4 {
		return true
	}
	code := d.function.source.Code
	code = code[max(0, d.position-nearby):min(len(code), d.position+nearby)]
	own := rebased(*from, code)
	return slices.ContainsFunc(code, func(in verify.Instr) bool {
		if in.Opcode != "ld" {
			return false
		}
		other := rebased(in.Operands[1], code)
		return other.Kind == own.Kind && other.Index == own.Index && other.Value != own.Value && other.Value-own.Value+chunk < 2*chunk
	})
}

// rebased sees through an addition of a constant that gives an address its register, as in code from nvcc -G.
func rebased(address verify.Operand, code []verify.Instr) verify.Operand {
	for i := range code {
		o := code[i].Operands
		if code[i].Opcode == "add" && address.Kind == verify.Reg && o[0].Index == address.Index && o[1].Kind == verify.Reg && o[2].Kind == verify.Immediate {
			address.Index, address.Value = o[1].Index, address.Value+o[2].Value
			break
		}
	}
	return address
}

// unwrite marks local memory of the running lanes as never written.
func (b *block) unwrite(start, end uint64) {
	if b.count == b.last-b.first+1 && start%chunk == 0 {
		b.unwriteLanes(b.first, b.count, start, end)
		return
	}
	for lane := range b.active.All() {
		b.unwriteLanes(lane, 1, start, end)
	}
}

// unwriteLanes takes several consecutive lanes only from the start of a chunk.
func (b *block) unwriteLanes(first, count int, start, end uint64) {
	w := b.watch
	w.written = append(w.written, make([]uint8, len(b.local)-len(w.written))...)
	for at := start; at < end; at = alignUp(at+1, chunk) {
		index, size := b.localIndex(at, first), count*chunk-int(at%chunk)
		clear(w.written[index:][:size])
		w.inLocal.cleanse(index, size)
	}
}

// isWritten reports whether anything has written any of some bytes, at an index of the batch.
func (b *block) isWritten(offset, size int) bool {
	if object := b.place.object; object != nil {
		return object.Shadow.Written(offset, size)
	}
	written := b.watch.written[offset:][:size]
	return written[0] > 0 || slices.Max(written) > 0
}

func (b *block) newMark(a *access, lane, offset, size int) mark {
	from, object := &origin{access: a, place: b.place, lane: lane}, b.place.object
	if from.place.offset = uint64(offset); object == nil {
		from.place.offset = uint64(offset/chunk/b.room*chunk+offset%chunk) - b.place.start
	}
	padding := a.copiesStruct && b.isWritten(offset&^(chunk-1), chunk) && b.mayBePadding(a, &from.place, lane, size)
	return mark{origin: from, bits: lowBits(8 * size), padding: padding}
}

// mayBePadding reports whether some unwritten bytes, which lie beside written ones, seem to be there for alignment.
func (b *block) mayBePadding(a *access, p *place, lane, size int) bool {
	const largestStruct = 256
	if p.object != nil && p.object.Align != 0 && size >= p.object.Align {
		return false
	}
	if p.space == isa.Global {
		return true
	}
	end := p.offset + uint64(size)
	widest := 0
	for at := (p.offset - min(p.offset, largestStruct)) &^ 1; at < min(p.size, end+largestStruct); at += 2 {
		widest = max(widest, b.elementAt(p, lane, at))
	}
	isLast := end == p.size || end%uint64(min(chunk, 4*size)) == 0 // as in three floats aligned like four
	return widest > size || widest == size && isLast && a.size >= 4
}

// elementAt returns the size of the element that wrote a byte of local or shared memory, or 0.
func (b *block) elementAt(p *place, lane int, offset uint64) int {
	if p.object == nil {
		return int(b.watch.written[b.localIndex(p.start+offset, lane)])
	}
	site, written := p.object.Shadow.Writer(int(offset))
	if !written {
		return 0
	}
	if in := b.kernel.sites[site]; in.Opcode == "st" {
		return in.Types[0].Bytes()
	}
	return chunk
}

func (b *block) markLoaded(a *access, to []reg, element int) {
	w, isLocal := b.watch, b.place.object == nil
	poisoned, base := b.poisoned()
	if !isLocal && !poisoned.any() && !w.unwritten.Any() {
		return
	}
	for lane := range b.batch.members.All() {
		for i, r := range to {
			offset := b.batch.index(lane) + i*element
			suspect := isLocal || w.unwritten.Has(lane)
			if suspect && !b.isWritten(offset, element) {
				b.setMark(r, lane, b.newMark(a, lane, offset, element))
			} else if m := poisoned.load(base+offset, element); m.bits != 0 {
				b.setMark(r, lane, m)
			} else if suspect && element == 8 {
				b.markHalves(a, r, lane, offset)
			}
		}
	}
}

// markHalves serves two words that are loaded as one. An unwritten one may be copied, as the rest of a union is.
func (b *block) markHalves(a *access, r reg, lane, offset int) {
	for half := range 2 {
		if !b.isWritten(offset+4*half, 4) {
			m := b.newMark(a, lane, offset+4*half, 4)
			m.bits, m.padding = m.bits<<(32*half), true
			b.setMark(r, lane, m)
		}
	}
}

func (b *block) markStored(a *access, values []reg, element int) {
	w, t := b.watch, &b.batch
	if b.place.object == nil {
		for lane := range t.members.All() {
			written := w.written[t.index(lane):][:a.size]
			for i := 0; i < len(written); i += element {
				writeElement(unsafe.Pointer(&written[i]), element, uint64(element)*0x0101_0101_0101_0101)
			}
		}
	}
	poisoned, base := b.poisoned()
	if !w.tainted && !poisoned.any() {
		return
	}
	for lane := range t.members.All() {
		for i, r := range values {
			m := b.markOf(r, lane)
			if m.bits &= lowBits(8 * element); poisoned != nil {
				poisoned.store(base+t.index(lane)+i*element, element, m)
			} else if !m.padding {
				b.blame(m, a.instr)
			}
		}
	}
}

// excusePartlyWritten returns the lanes of a compare-and-swap or a bitwise atomic whose
// word has any written byte: that is how atomics on single bytes are made.
func (b *block) excusePartlyWritten(m *modification) lanes.Mask {
	excused := b.watch.single
	clear(excused)
	if m.sparesBytes && b.place.object != nil {
		for lane := range b.batch.members.All() {
			excused.Put(lane, b.isWritten(b.batch.index(lane), m.size))
		}
	}
	return excused
}

// checkDefined reports an atomic that builds on unwritten memory or on a marked value.
func (b *block) checkDefined(a *access, o *op, replaces bool) {
	for _, r := range o.in[1:] {
		b.use(r, o.instr)
	}
	w, size := b.watch, min(8, a.size)
	poisoned, base := b.poisoned()
	if !poisoned.any() && !w.unwritten.Any() {
		return
	}
	for lane := range b.batch.members.All() {
		m := poisoned.load(base+b.batch.index(lane), size)
		if w.unwritten.Has(lane) {
			m = b.newMark(a, lane, b.batch.index(lane), size)
		}
		if poisoned.cleanse(base+b.batch.index(lane), a.size); !replaces {
			b.blame(m, o.instr)
		}
	}
}
