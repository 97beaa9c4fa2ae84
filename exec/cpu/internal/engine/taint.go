package engine

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Reading memory that nothing wrote is not yet a fault: compilers copy padding,
// and load values that they then discard. So the value is only marked, and the
// mark follows it through registers and memory. The read is reported once the
// value decides a branch or an address, or reaches global memory.

// effect says what an op does with marked values.
type effect uint8

const (
	uses       effect = iota // any marked source is reported
	ignores                  // the op sees to marks itself
	computes                 // a marked source marks the result
	rearranges               // likewise, but bytes of padding may be dropped
	copies
	selects
	loads
	stores
)

// origin is a read of unwritten memory.
type origin struct {
	access  *access
	place   place
	lane    int
	padding bool // written bytes lie beside it, and it has only been copied
}

type taintState struct {
	tainted   bool // the block has read unwritten memory
	unwritten lanes.Mask
	poisoned  map[unsafe.Pointer]*origin // bytes that hold a marked value
	written   []bool                     // for each byte of local memory
}

func (d *decoder) effect() effect {
	switch d.in.Opcode {
	case "selp":
		return selects
	case "and", "or", "shl", "shr", "prmt", "bfi", "bfe", "cvt":
		if !d.dataType().IsFloat() && !d.in.Types[0].IsFloat() {
			return rearranges
		}
	}
	return computes
}

// tracked moves marks as an op moves values.
func tracked(run runFunc) runFunc {
	return func(b *block, o *op) {
		if b.watch.tainted {
			b.propagate(o)
		}
		run(b, o)
	}
}

func (b *block) propagate(o *op) {
	switch o.effect {
	case ignores:
	case uses:
		for _, r := range o.in {
			b.use(r, o.instr)
		}
		b.cleanse(o.out)
	case loads, stores:
		b.use(o.a, o.instr)
		b.cleanse(o.out)
	default:
		if b.frame.taints[o.d] != nil || slices.ContainsFunc(o.in, func(r reg) bool { return b.frame.taints[r] != nil }) {
			for lane := range b.active.All() {
				b.setTaint(o.d, lane, b.resultTaint(o, lane))
			}
		}
	}
}

func (b *block) resultTaint(o *op, lane int) *origin {
	sources := o.in
	if o.effect == selects {
		sources = []reg{o.in[1-b.at(o.c, lane)&1], o.c}
	}
	for _, r := range sources {
		switch mark := b.taint(r, lane); {
		case mark == nil, mark.padding && o.effect == rearranges:
		case mark.padding && o.effect == computes:
			return &origin{mark.access, mark.place, mark.lane, false}
		case o.effect == rearranges && b.settles(o, lane):
		default:
			return mark
		}
	}
	return nil
}

// settles reports whether a clean source fixes the result of an and or an or, whatever the other holds.
func (b *block) settles(o *op, lane int) bool {
	opcode := o.instr.Opcode
	if opcode != "and" && opcode != "or" {
		return false
	}
	spare := 64 - o.instr.Types[0].Bits()
	return slices.ContainsFunc(o.in, func(r reg) bool {
		return b.taint(r, lane) == nil && (b.at(r, lane)^-bit(opcode == "or"))<<spare == 0
	})
}

func (b *block) taint(r reg, lane int) *origin {
	if marks := b.frame.taints[r]; marks != nil {
		return marks[lane]
	}
	return nil
}

func (b *block) setTaint(r reg, lane int, mark *origin) {
	f := b.frame
	if f.taints[r] == nil {
		if mark == nil {
			return
		}
		if f.taints == nil {
			f.taints = map[reg][]*origin{}
		}
		f.taints[r], b.watch.tainted = make([]*origin, b.room), true
	}
	f.taints[r][lane] = mark
}

func (b *block) cleanse(regs []reg) {
	for _, r := range regs {
		b.copyTaint(r, nil)
	}
}

func (b *block) copyTaint(r reg, marks []*origin) {
	if marks == nil && b.count == b.living {
		delete(b.frame.taints, r)
		return
	}
	for lane := range b.active.All() {
		if marks == nil {
			b.setTaint(r, lane, nil)
		} else {
			b.setTaint(r, lane, marks[lane])
		}
	}
}

func (b *block) shuffleTaint(o *op, source func(lane int) int) {
	marks := slices.Clone(b.frame.taints[o.a])
	b.cleanse(o.out)
	for lane := range b.active.All() {
		if marks != nil && b.active.Has(source(lane)) {
			b.setTaint(o.d, lane, marks[source(lane)])
		}
	}
}

// use reports the origin of any mark that a running lane has on r.
func (b *block) use(r reg, user *verify.Instr) {
	if !b.watch.tainted || b.frame.taints[r] == nil {
		return
	}
	for lane := range b.active.All() {
		b.blame(b.taint(r, lane), user)
	}
}

func (b *block) blame(mark *origin, user *verify.Instr) {
	if mark == nil || !b.findings.isNew(mark.access.instr, nil) {
		return
	}
	message := fmt.Sprintf("%s at %s, which nothing has written", mark.access.describe(), b.where(&mark.place))
	if mark.access.kind != 0 {
		message = fmt.Sprintf("%s at %s, which nothing has written", mark.access.instr.Text, b.where(&mark.place))
	}
	d := b.diagnose(mark.access.instr, mark.lane, exec.Uninitialized, message)
	if d.Related = nil; user != mark.access.instr {
		d.Related = []diag.Related{b.related(user, "the value is used here")}
	}
	b.findings.list = append(b.findings.list, d)
}

// unwrite marks local memory of the running lanes as never written.
func (b *block) unwrite(start, end uint64) {
	w := b.watch
	w.written = append(w.written, make([]bool, len(b.local)-len(w.written))...)
	for at := start; at < end; at += chunk {
		for lane := range b.active.All() {
			clear(w.written[b.localIndex(at, lane):][:chunk])
		}
	}
}

// isWritten reports whether anything has written any of some bytes, at an offset from the batch's data.
func (b *block) isWritten(offset, size int) bool {
	if object := b.place.object; object != nil {
		return object.Shadow.Written(b.batch.start+offset, size)
	}
	return slices.Contains(b.watch.written[offset:][:size], true)
}

func (b *block) newOrigin(a *access, lane, offset int) *origin {
	mark := &origin{access: a, place: b.place, lane: lane, padding: b.isWritten(offset&^(chunk-1), chunk)}
	if mark.place.offset = uint64(b.batch.start + offset); b.place.object == nil {
		mark.place.offset = uint64(offset/chunk/b.room*chunk+offset%chunk) - b.place.start
	}
	return mark
}

// originAt returns the mark of an element of a lane in the batch, or nil.
func (b *block) originAt(a *access, lane, within, size int, mayBeUnwritten bool) *origin {
	offset := int(b.batch.offsets[lane]) + within
	if mayBeUnwritten && !b.isWritten(offset, size) {
		return b.newOrigin(a, lane, offset)
	}
	var mark *origin
	for i := 0; i < size && len(b.watch.poisoned) > 0; i++ {
		if mark = b.watch.poisoned[unsafe.Add(b.batch.data, offset+i)]; mark == nil {
			break
		}
	}
	return mark
}

func (b *block) taintLoaded(a *access, to []reg, element int) {
	w, isLocal := b.watch, b.place.object == nil
	if !isLocal && len(w.poisoned) == 0 && !w.unwritten.Any() {
		return
	}
	for lane := range b.batch.members.All() {
		for i, r := range to {
			if mark := b.originAt(a, lane, i*element, element, isLocal || w.unwritten.Has(lane)); mark != nil {
				b.setTaint(r, lane, mark)
			}
		}
	}
}

func (b *block) taintStored(a *access, values []reg, element int) {
	w, t := b.watch, &b.batch
	if b.place.object == nil {
		for lane := range t.members.All() {
			for i := range a.size {
				w.written[int(t.offsets[lane])+i] = true
			}
		}
	}
	if !w.tainted {
		return
	}
	for lane := range t.members.All() {
		for i, r := range values {
			if mark := b.taint(r, lane); b.place.space != isa.Global {
				w.poison(unsafe.Add(t.pointer(lane), i*element), element, mark)
			} else if mark != nil && !mark.padding {
				b.blame(mark, a.instr)
			}
		}
	}
}

func (w *watcher) poison(p unsafe.Pointer, size int, mark *origin) {
	if w.poisoned == nil {
		w.poisoned = map[unsafe.Pointer]*origin{}
	}
	for i := 0; i < size && (mark != nil || len(w.poisoned) > 0); i++ {
		if mark == nil {
			delete(w.poisoned, unsafe.Add(p, i))
		} else {
			w.poisoned[unsafe.Add(p, i)] = mark
		}
	}
}

// checkDefined reports an atomic that builds on unwritten memory or on a marked value.
func (b *block) checkDefined(a *access, o *op, replaces bool) {
	for _, r := range o.in[1:] {
		b.use(r, o.instr)
	}
	w := b.watch
	if len(w.poisoned) == 0 && !w.unwritten.Any() {
		return
	}
	for lane := range b.batch.members.All() {
		mark := b.originAt(a, lane, 0, a.size, false)
		if w.unwritten.Has(lane) {
			mark = b.newOrigin(a, lane, int(b.batch.offsets[lane]))
		}
		if w.poison(b.batch.pointer(lane), a.size, nil); !replaces {
			b.blame(mark, o.instr)
		}
	}
}
