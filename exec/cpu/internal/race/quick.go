package race

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// elements is the usual case: an aligned element for each lane, which nothing else has touched since a barrier.
func (k *check) elements(own stamp) {
	run := quickCheck{quiet: k.quiet, mutual: k.mutual, page: -1, writes: k.Kind&Write != 0}
	if k.Unwritten != nil {
		run.written = stamp(max(1, k.Shadow.Since)) << 32
	}
	shift := uint8(bits.TrailingZeros(uint(k.Size | 4)))
	for w, word := range k.Lanes {
		first := w * lanes.Word
		for offsets := (*[lanes.Word]uint32)(k.Offsets[first:]); word != 0; {
			if run.count == 1 {
				word = run.single(word, offsets, own+stamp(first))
			} else {
				word = run.several(word, offsets, own+stamp(first))
			}
			if word == 0 {
				break
			}
			lane := first + bits.TrailingZeros64(word)
			if offset := k.Start + int(k.Offsets[lane]); offset>>pageBits != run.page {
				p := k.page(offset, shift)
				run.cells, run.shift, run.count = p.cells, p.shift, k.Size>>p.shift
				run.page, run.start = offset>>pageBits, k.Start-offset>>pageBits<<pageBits
				continue
			}
			k.lane(lane, own+stamp(lane))
			word &= word - 1
		}
	}
}

// quickCheck takes the lanes whose cells, in one page, hold only old stamps, their own, or strong ones like theirs.
type quickCheck struct {
	cells                  []cell
	start, page            int // start is from the page's first byte
	count                  int // cells in an element
	shift                  uint8
	quiet, written, mutual stamp
	writes                 bool
}

const siteMask = MaxSite << threadBits

func (q *quickCheck) harmless(s, me stamp) bool {
	return s < q.quiet || (s^me)&^siteMask == 0 || s&q.mutual != 0
}

func (q *quickCheck) mayRead(c *cell, me stamp) bool {
	return q.harmless(c.write, me) && c.write >= q.written
}

func (q *quickCheck) mayWrite(c *cell, me stamp) bool {
	return q.harmless(c.reads[0], me) && q.harmless(c.reads[1], me)
}

func (q *quickCheck) read(c *cell, me stamp) {
	c.keep(me, c.reads[0] < q.quiet || (c.reads[0]^me)&^siteMask == 0)
}

// single takes elements of one cell. It returns the lanes that are left, from the first that it cannot take.
func (q *quickCheck) single(word uint64, offsets *[lanes.Word]uint32, own stamp) uint64 {
	cells, start, shift := q.cells, q.start, q.shift&3
	for ; word != 0; word &= word - 1 {
		i := bits.TrailingZeros64(word) & (lanes.Word - 1)
		index, me := (start+int(offsets[i]))>>shift, own+stamp(i)
		if uint(index) >= uint(len(cells)) {
			break
		}
		switch c := &cells[index]; {
		case !q.mayRead(c, me):
			return word
		case !q.writes:
			q.read(c, me)
		case q.mayWrite(c, me):
			c.write = me
		default:
			return word
		}
	}
	return word
}

// several does the same for wider elements. A lane that is left may have stamped some of its cells.
// The switch is written twice because Go will not inline it, and a call for each cell is too slow.
func (q *quickCheck) several(word uint64, offsets *[lanes.Word]uint32, own stamp) uint64 {
	for ; word != 0; word &= word - 1 {
		i := bits.TrailingZeros64(word) & (lanes.Word - 1)
		index, me := (q.start+int(offsets[i]))>>(q.shift&3), own+stamp(i)
		if uint(index) >= uint(len(q.cells)) || index+q.count > len(q.cells) {
			break
		}
		cells := q.cells[index:][:q.count]
		for j := range cells {
			switch c := &cells[j]; {
			case !q.mayRead(c, me):
				return word
			case !q.writes:
				q.read(c, me)
			case q.mayWrite(c, me):
				c.write = me
			default:
				return word
			}
		}
	}
	return word
}
