package race

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Kind says what an access does.
type Kind uint8

// The flags of a Kind. The zero Kind is a plain read.
const (
	Write  Kind = 1 << iota
	Strong      // atomic or volatile; two such accesses never race
	Swap        // compare-and-swap, whose loops begin with a plain read
	Async       // the start of a copy, which races with everything until its Landed
	Landed
)

// Access is one instruction's access to one object, by some lanes of a block.
type Access struct {
	Shadow     *Shadow
	ObjectSize int
	Kind       Kind
	Site       int // a number for the instruction
	Block      int // within the cluster
	Lanes      lanes.Mask
	Start      int      // each lane touches Size bytes at Start plus its offset
	Offsets    []uint32 // by lane
	Size       int
	Observer   Observer

	// Unwritten gains the lanes that read bytes which nothing has written, unless it is nil.
	Unwritten lanes.Mask
}

// Observer is asked about, and told of, conflicts.
type Observer interface {
	// Changes reports whether a lane's write changes what is there. The last
	// writer was lane rival of the same block, or rival is negative.
	Changes(lane, rival int) bool
	Conflict(lane int, earlier Earlier)
}

// Earlier describes the first access of a race.
type Earlier struct {
	Cluster, Block, Lane, Site int
	Write                      bool
}

// check is an Access under way.
type check struct {
	*Cluster
	*Access
	since        uint32
	quiet, floor stamp // a stamp below quiet is ordered, and so is one from the turn's start up to floor
	turn         stamp
}

// Observe checks an access against the history, and adds it.
func (c *Cluster) Observe(a *Access) {
	k := check{Cluster: c, Access: a, since: max(c.start, a.Shadow.Since), turn: stamp(c.turn) << 32}
	c.leftStamps = c.leftStamps || a.Shadow.Since == 0
	k.quiet, k.floor = stamp(k.since)<<32, k.turn
	if len(c.floors) == 1 {
		k.floor = max(k.turn, stamp(c.floors[0])<<32)
		if a.Shadow.Since >= c.born {
			k.quiet = max(k.quiet, stamp(c.floors[0])<<32)
		}
	}
	own := stamp(c.now)<<32 | stamp(a.Site)<<threadBits | stamp(a.Block*c.room)
	if a.Kind&Strong != 0 {
		own |= strong
	}
	if a.Kind&Swap != 0 {
		own |= agreed
	}
	if a.Kind&Async != 0 {
		own |= inFlight << 32
	}
	if a.Size == 4 && a.Kind&^(Write|Strong) == 0 {
		k.words(own)
		return
	}
	for lane := range a.Lanes.All() {
		k.lane(lane, own+stamp(lane))
	}
}

// words is the usual case: four bytes for each lane, which nothing else has touched since a barrier.
func (k *check) words(own stamp) {
	run := quickCheck{quiet: k.quiet, start: k.Start, page: -1, writes: k.Kind&Write != 0}
	if k.Unwritten != nil {
		run.written = stamp(max(1, k.Shadow.Since)) << 32
	}
	for w, word := range k.Lanes {
		first := w * lanes.Word
		for offsets := (*[lanes.Word]uint32)(k.Offsets[first:]); word != 0; {
			if word = run.over(word, offsets, own+stamp(first)); word == 0 {
				break
			}
			lane := first + bits.TrailingZeros64(word)
			if offset := k.Start + int(k.Offsets[lane]); offset>>pageBits != run.page {
				run.turnTo(k.page(offset, 2), offset>>pageBits, k.Start)
				continue
			}
			k.lane(lane, own+stamp(lane))
			word &= word - 1
		}
	}
}

// quickCheck takes the lanes whose cells, in one page, hold only old stamps, their own, or strong ones like theirs.
type quickCheck struct {
	cells          []cell
	start, page    int // start is from the page's first byte
	quiet, written stamp
	writes         bool
}

func (q *quickCheck) turnTo(p *page, number, start int) {
	if q.cells, q.page, q.start = nil, number, start-number<<pageBits; p.shift == 2 {
		q.cells = p.cells
	}
}

// over returns the lanes that are left, from the first that it cannot take.
func (q *quickCheck) over(word uint64, offsets *[lanes.Word]uint32, own stamp) uint64 {
	const siteMask = MaxSite << threadBits
	cells, start, quiet := q.cells, q.start, q.quiet
	for ; word != 0; word &= word - 1 {
		i := bits.TrailingZeros64(word) & (lanes.Word - 1)
		index, me := (start+int(offsets[i]))>>2, own+stamp(i)
		if uint(index) >= uint(len(cells)) {
			break
		}
		c := &cells[index]
		harmless := func(s stamp) bool { return s < quiet || (s^me)&^siteMask == 0 || s&me&strong != 0 }
		switch {
		case !harmless(c.write) || c.write < q.written:
			return word
		case q.writes:
			if !harmless(c.reads[0]) || !harmless(c.reads[1]) {
				return word
			}
			c.write = me
		case c.reads[0] < quiet || (c.reads[0]^me)&^siteMask == 0:
			c.reads[0] = me
		default:
			c.reads[1] = me
		}
	}
	return word
}

// plainly is a quick test that an earlier access cannot race with this one.
func (k *check) plainly(earlier, me stamp) bool {
	return earlier < k.quiet || earlier&me&strong != 0 ||
		earlier >= k.turn && (earlier < k.floor || earlier.thread() == me.thread() && earlier.time() != inFlight)
}

func (k *check) lane(lane int, me stamp) {
	offset := k.Start + int(k.Offsets[lane])
	shift := uint8(bits.TrailingZeros(uint(offset | k.Size | 4)))
	for end := offset + k.Size; offset < end; {
		p := k.page(offset, shift)
		within := offset & (1<<pageBits - 1)
		size := min(end-offset, 1<<pageBits-within)
		cells := p.cells[within>>p.shift : (within+size)>>p.shift]
		for i := range cells {
			c := &cells[i]
			if k.Unwritten != nil && c.write.time() < max(1, k.Shadow.Since) {
				k.Unwritten.Add(lane)
			}
			if k.Kind&Write != 0 {
				k.write(c, lane, me)
			} else {
				k.read(c, lane, me)
			}
		}
		offset += size
	}
}

func (k *check) races(earlier, me stamp) bool {
	return !k.plainly(earlier, me) && !k.ordered(earlier, me.thread(), k.since)
}

func (k *check) read(c *cell, lane int, me stamp) {
	if (c.write&agreed == 0 || c.write.time() == inFlight) && k.races(c.write, me) {
		k.report(lane, c.write, true)
	}
	c.keep(me, k.plainly(c.reads[0], me&^strong))
}

func (k *check) write(c *cell, lane int, me stamp) {
	last := c.write
	c.write = me
	if k.Kind&Landed != 0 {
		c.write |= last & agreed
		return
	}
	rival, isWrite, found := last, true, k.races(last, me)
	for _, read := range c.reads {
		if !found && (k.Kind&Swap == 0 || read&displaced != 0) && k.races(read, me) {
			rival, isWrite, found = read, read&displaced != 0, true
		}
	}
	if !found {
		if me&^last&strong != 0 && last >= k.quiet { // the next strong write will not race with this one, but may with that
			c.keep(last|displaced, c.reads[0] < k.quiet)
		}
		return
	}
	writer := last.thread() - k.Block*k.room
	if last < k.turn || writer >= k.room {
		writer = -1
	}
	if last.time() < k.Shadow.Since || k.Observer.Changes(lane, writer) { // unwritten memory has no value to keep
		k.report(lane, rival, isWrite)
	} else if isWrite {
		c.write |= agreed
	}
}

func (k *check) report(lane int, earlier stamp, write bool) {
	k.Observer.Conflict(lane, Earlier{
		Cluster: k.clusterAt(earlier.time()), Block: earlier.thread() / k.room, Lane: earlier.thread() % k.room,
		Site: earlier.site(), Write: write,
	})
}
