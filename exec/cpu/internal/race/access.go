package race

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Kind says what an access does.
type Kind uint8

// The flags of a Kind. The zero Kind is a plain read.
const (
	Write  Kind = 1 << iota
	Strong      // atomic or volatile; two such accesses race only if a scope is too narrow
	Swap        // compare-and-swap, whose loops begin with a plain read
	Async       // the start of a copy, which races with everything until its Landed
	Landed
	Peek // a read that leaves no trace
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
	Aligned    bool // to Size
	Observer   Observer

	// Scopes holds that of each site, or is nil if all are wide enough for this object.
	Scopes []Scope

	// Unwritten gains the lanes that read bytes which nothing has written, unless it is nil.
	Unwritten lanes.Mask
}

// Observer is asked about, and told of, conflicts.
type Observer interface {
	// Changes reports whether a lane's write changes what is in size bytes at offset. The last
	// writer was lane rival of the same block, or rival is negative.
	Changes(lane, rival, offset, size int) bool
	Conflict(lane int, earlier Earlier)
}

// Earlier describes the first access of a race.
type Earlier struct {
	Cluster, Block, Lane, Site int
	Write, Strong              bool
}

// check is an Access under way.
type check struct {
	*Cluster
	*Access
	since        uint32
	quiet, floor stamp // a stamp below quiet is ordered, and so is one from the turn's start up to floor
	turn         stamp
	mutual       stamp // strong, unless scopes must be looked at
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
		if own |= strong; a.Scopes == nil {
			k.mutual = strong
		}
	}
	if a.Kind&Swap != 0 {
		own |= agreed
	}
	if a.Kind&Async != 0 {
		own |= inFlight << 32
	}
	if a.Aligned && (a.Kind == 0 || a.Kind&^Strong == Write) {
		k.elements(own)
		return
	}
	for lane := range a.Lanes.All() {
		k.lane(lane, own+stamp(lane))
	}
}

// plainly is a quick test that an earlier access cannot race with this one.
func (k *check) plainly(earlier, me stamp) bool {
	return earlier < k.quiet || earlier&me&k.mutual != 0 ||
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
				k.write(c, lane, me, offset+i<<p.shift, 1<<p.shift)
			} else {
				k.read(c, lane, me)
			}
		}
		offset += size
	}
}

func (k *check) races(earlier, me stamp) bool {
	return !k.plainly(earlier, me) && (earlier&me&strong == 0 || !k.inScope(earlier)) && !k.ordered(earlier, me.thread(), k.since)
}

// inScope reports whether the scopes of two strong accesses each include the other's thread (8.7).
func (k *check) inScope(earlier stamp) bool {
	scope := max(k.Scopes[earlier.site()], k.Scopes[k.Site])
	return scope == InGrid || (scope == InCluster || earlier.thread()/k.room == k.Block) && k.clusterAt(earlier.time()) == k.id
}

func (k *check) read(c *cell, lane int, me stamp) {
	if (c.write&agreed == 0 || c.write.time() == inFlight) && k.races(c.write, me) {
		k.report(lane, c.write, true)
	}
	if c.write&me&strong != 0 { // a flag that has been seen may be read again plainly
		c.write |= agreed
	}
	if k.Kind&Peek == 0 {
		proves := c.write&c.reads[0]&^me&strong != 0 // for hasSeen
		c.keep(me, !proves && k.plainly(c.reads[0], me&^strong))
	}
}

func (k *check) write(c *cell, lane int, me stamp, offset, size int) {
	last := c.write
	c.write = me
	if k.Kind&Landed != 0 {
		c.write |= last & agreed
		return
	}
	rival, isWrite, found := last, true, k.races(last, me) && !k.hasSeen(c, last, me)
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
	if last.time() < k.Shadow.Since || k.Observer.Changes(lane, writer, offset, size) { // unwritten memory has no value to keep
		k.report(lane, rival, isWrite)
	} else if isWrite {
		c.write |= agreed
	}
}

// hasSeen reports whether a strong write was read by a strong read that comes before this access (8.9.2).
func (k *check) hasSeen(c *cell, write, me stamp) bool {
	return me&strong == 0 && slices.ContainsFunc(c.reads[:], func(read stamp) bool {
		return write&read&strong != 0 && write.time() < read.time() && k.ordered(read, me.thread(), k.since)
	})
}

func (k *check) report(lane int, earlier stamp, write bool) {
	k.Observer.Conflict(lane, Earlier{
		Cluster: k.clusterAt(earlier.time()), Block: earlier.thread() / k.room, Lane: earlier.thread() % k.room,
		Site: earlier.site(), Write: write, Strong: earlier&strong != 0,
	})
}
