package engine

import (
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
)

// A bulk copy is made at once, but the sanitizer treats its access to shared memory as under
// way: a write until some thread has waited on its mbarrier, and a read until its own has waited for its group.

// flight is such an access.
type flight struct {
	race.Flight
	age int // how many groups its thread has committed since
}

// takeOff notes that a lane's access to b.place is under way.
func (s *unitState) takeOff(a *access, lane int) {
	from := int(s.place.offset)
	f := race.Flight{Shadow: &s.place.object.Shadow, From: from, To: from + a.size, Site: a.site, Block: s.rank, Lane: lane, Start: s.order.Now()}
	list := &s.watch.reading
	if a.kind&race.Write != 0 {
		list = &s.watch.writing
	}
	if n := len(*list); n > 0 && (*list)[n-1].age == 0 && (*list)[n-1].Extend(f) {
		return
	}
	if len(*list) == maxPendingCopies {
		s.landWrites(list)
	}
	*list = append(*list, flight{Flight: f})
}

// awaitOn hands the writes that have just begun to the mbarrier with a key.
func (b *block) awaitOn(key uint64) {
	c, w := b.cluster, b.watch
	if c.flights == nil {
		c.flights = map[uint64][]flight{}
	}
	list := append(c.flights[key], w.writing...)
	if len(list) >= maxPendingCopies {
		b.landWrites(&list)
	}
	c.flights[key], w.writing = list, w.writing[:0]
}

// landOn follows a wait on an mbarrier.
func (b *block) landOn(key uint64) {
	if list := b.cluster.flights[key]; len(list) > 0 {
		b.landWrites(&list)
		b.cluster.flights[key] = list
	}
}

// landWrites dates flights at their start, which is what their mbarrier passes on.
func (b *block) landWrites(list *[]flight) {
	for _, f := range *list {
		b.order.Land(f.Flight, f.Start)
	}
	*list = (*list)[:0]
}

func (b *block) commitReads() {
	for i, f := range b.watch.reading {
		if b.active.Has(f.Lane) {
			b.watch.reading[i].age++
		}
	}
}

// landReads ends the reads of some lanes, but for those of the latest groups.
func (b *block) landReads(members lanes.Mask, latest int) {
	b.watch.reading = slices.DeleteFunc(b.watch.reading, func(f flight) bool {
		over := members.Has(f.Lane) && f.age > latest
		if over {
			b.order.Land(f.Flight, b.order.Now())
		}
		return over
	})
}
