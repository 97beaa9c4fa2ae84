package engine

import (
	"bytes"
	"fmt"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/internal/hostmem"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// watcher shows a block's accesses to package race, and words what that finds.
type watcher struct {
	block     *block
	observed  race.Access
	access    *access
	mbarrier  access
	single    lanes.Mask
	ends      [2]lanes.Mask // of the rows, and of the columns
	zeros     []uint32
	locations []uint64

	// What is being written: registers of so many bytes each, or else bytes, or else unknown.
	values   []reg
	element  int
	incoming []byte

	copies           [][]pendingCopy // of each lane
	commits          []int
	reading, writing []flight // by bulk copies; the writes soon go to their mbarrier
	taintState
}

// findings are the sanitizer's reports, one for each place.
type findings struct {
	list diag.List
	seen map[[2]*verify.Instr]bool
}

func (f *findings) isNew(first, second *verify.Instr) bool {
	if f.seen[[2]*verify.Instr{first, second}] {
		return false
	}
	if f.seen == nil {
		f.seen = map[[2]*verify.Instr]bool{}
	}
	f.seen[[2]*verify.Instr{first, second}], f.seen[[2]*verify.Instr{second, first}] = true, true
	return true
}

// beginWatching starts a launch under the sanitizer.
func (m *Machine) beginWatching() {
	if m.detector.Begin(hostmem.Bytes()/2, mem.Bytes) {
		for _, object := range m.Memory.All() {
			object.Shadow.Reset()
			object.Unwritten = false // what it holds can no longer be told from what was never written
		}
	}
}

// site numbers the current instruction for the sanitizer.
func (d *decoder) site() int {
	if n := len(d.sites); d.machine.Sanitize && n <= race.MaxSite && (n == 0 || d.sites[n-1] != d.in) {
		scope := scopeOf(d.in)
		if n == race.MaxSite { // which all further instructions share
			scope = race.InGrid
		}
		d.sites, d.scopes = append(d.sites, d.in), append(d.scopes, scope)
	}
	return len(d.sites) - 1
}

func newWatcher(b *block) *watcher {
	w := &watcher{block: b, single: lanes.New(b.room), zeros: make([]uint32, b.room)}
	w.unwritten = lanes.New(b.room)
	for axis := range w.ends {
		w.ends[axis] = lanes.New(b.room)
		for lane := range b.threads {
			at := int(b.axes[0][axis].At(lane))
			w.ends[axis].Put(lane, at == 0 || at == b.shape[axis]-1)
		}
	}
	w.observed.Observer, w.observed.Block = w, b.rank
	return w
}

func (w *watcher) reset() {
	for i := range w.block.shared {
		w.block.shared[i].Shadow.Since = w.block.order.Born()
	}
	w.tainted = false
	w.inLocal.reset()
	w.inShared.reset()
	clear(w.commits)
}

func (w *watcher) only(lane int) lanes.Mask {
	clear(w.single)
	w.single.Add(lane)
	return w.single
}

// observe checks an access to b.place. It adds the lanes that read unwritten bytes to unwritten.
func (b *block) observe(a *access, members lanes.Mask, start int, offsets []uint32, unwritten lanes.Mask) {
	w, object := b.watch, b.place.object
	if object == nil || !b.place.writable() || a.size == 0 {
		return
	}
	if !object.Unwritten {
		unwritten = nil
	}
	o := &w.observed
	o.Shadow, o.ObjectSize, o.Kind, o.Site, o.Size = &object.Shadow, len(object.Data), a.kind, a.site, a.size
	o.Lanes, o.Start, o.Offsets, o.Unwritten = members, start, offsets, unwritten
	o.Aligned, o.Scopes = a.align == a.size, nil
	if a.kind&race.Strong != 0 && b.kernel.narrowScopes && (b.place.space == isa.Global || len(b.peers) > 1) {
		o.Scopes = b.kernel.scopes
	}
	w.access = a
	b.order.Observe(o)
}

func (b *block) observeLane(a *access, lane int) {
	w := b.watch
	b.observe(a, w.only(lane), int(b.place.offset), w.zeros, nil)
	w.incoming = w.incoming[:0]
	if poisoned, base := b.poisoned(); a.kind&race.Write != 0 {
		poisoned.cleanse(base+int(b.place.offset), a.size)
	}
}

// observeUniformLoad lets two lanes stand for all. It returns false if the load needs the general path.
func (b *block) observeUniformLoad(a *access, address uint64) bool {
	w := b.watch
	b.check(a, b.first, address+a.offset)
	w.only(b.first).Add(b.last)
	clear(w.unwritten)
	b.observe(a, w.single, int(b.place.offset), w.zeros, w.unwritten)
	poisoned, _ := b.poisoned()
	return !poisoned.any() && !w.unwritten.Any()
}

// sample returns the lanes of a load that the detector must see. It keeps two
// readers of each word, so where a row or a column reads one word, its ends are enough.
func (b *block) sample() lanes.Mask {
	t := &b.batch
	switch {
	case t.address.Form&vec.Affine == 0 || !t.members.Covers(b.everyLane):
	case t.address.DX == 0:
		return b.watch.ends[0]
	case t.address.DY == 0:
		return b.watch.ends[1]
	}
	return t.members
}

func (b *block) observeLoad(a *access, to []reg, element int) {
	w, t := b.watch, &b.batch
	clear(w.unwritten)
	sample := b.sample()
	if b.observe(a, sample, t.start, t.offsets, w.unwritten); !sample.Covers(t.members) && w.unwritten.Any() {
		w.unwritten.Set(t.members)
	}
	b.markLoaded(a, to, element)
}

func (b *block) observeStore(a *access, values []reg, element int) {
	w, t := b.watch, &b.batch
	w.values, w.element = values, element
	b.observe(a, t.members, t.start, t.offsets, nil)
	w.values = nil
	b.markStored(a, values, element)
}

func (b *block) observeModification(m *modification, o *op) {
	t := &b.batch
	b.acquire(&m.access)
	clear(b.watch.unwritten)
	excused := b.excusePartlyWritten(m)
	b.observe(&m.access, t.members, t.start, t.offsets, b.watch.unwritten)
	b.watch.unwritten.Remove(excused)
	b.checkDefined(&m.access, o, m.swaps && m.kind&race.Swap == 0)
	if b.release(&m.access, m.swaps); t.members.Count() > 1 { // a lane follows those that the instruction served before it
		b.acquire(&m.access)
	}
}

// Changes is part of race.Observer.
func (w *watcher) Changes(lane, rival, offset, size int) bool {
	b, o := w.block, &w.observed
	start := o.Start + int(o.Offsets[lane])
	data := b.place.object.Data[start:]
	if w.values == nil {
		return len(w.incoming) != o.Size || !bytes.HasPrefix(data[offset-start:], w.incoming[offset-start:][:size])
	}
	together := 0 <= rival && rival < lane && o.Lanes.Has(rival) && o.Offsets[rival] == o.Offsets[lane]
	for i, r := range w.values {
		old := readWord(data[i*w.element:])
		if together { // its store is yet to be made
			old = b.at(r, rival)
		}
		if (old^b.at(r, lane))<<(64-8*w.element) != 0 {
			return true
		}
	}
	return false
}

// Conflict is part of race.Observer.
func (w *watcher) Conflict(lane int, earlier race.Earlier) {
	b, a := w.block, w.access
	other := b.kernel.sites[earlier.Site]
	if !b.findings.isNew(a.instr, other) {
		return
	}
	p := b.place
	p.offset = uint64(w.observed.Start) + uint64(w.observed.Offsets[lane])
	verb := "read"
	if earlier.Write {
		verb = "write"
	}
	rival := b.thread(b.positionOf(earlier.Cluster, earlier.Block), earlier.Lane)
	first := b.related(other, fmt.Sprintf("the %s by %s", verb, rival))
	d := b.diagnose(a.instr, lane, exec.Race, fmt.Sprintf("%s at %s", a.describe(), b.where(&p)))
	if earlier.Site == race.MaxSite { // which all further instructions share
		first.Message += ", here or further on"
	}
	d.Message += fmt.Sprintf(", races with a %s by %s", verb, rival)
	d.Related = append([]diag.Related{first}, d.Related...)
	d.Remedy = w.remedy(other, earlier)
	b.findings.list = append(b.findings.list, d)
}

func (w *watcher) remedy(other *verify.Instr, earlier race.Earlier) string {
	switch {
	case earlier.Strong && w.access.kind&race.Strong != 0:
		return "give both accesses a scope that includes both threads, such as .gpu"
	case earlier.Cluster != w.block.cluster.id:
		return "make both accesses atomic, or pass a flag between the blocks with release and acquire of scope .gpu"
	case other.Has(".mbarrier::complete_tx::bytes") && earlier.Write:
		return "wait on the copy's mbarrier first"
	case other.Has(".bulk_group") && !earlier.Write:
		return "wait for the copy with cp.async.bulk.wait_group.read, and then for other threads with a barrier"
	case other.Opcode == "mbarrier":
		return "put a barrier after mbarrier.init"
	case other.Opcode == "cp" && !other.Has(".bulk") && earlier.Write:
		return "wait for the copy with cp.async.wait_group, and then for other threads with a barrier"
	}
	return "put a barrier between the two accesses, or make both atomic"
}
