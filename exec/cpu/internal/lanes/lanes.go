// Package lanes holds sets of the threads of one block. A lane is a thread's
// linear index in its block.
package lanes

import (
	"iter"
	"math/bits"
)

const (
	// Warp is the number of lanes in a warp.
	Warp = 32
	// Word is the number of lanes in one element of a Mask.
	Word = 64
)

// Mask has a bit for each lane. Masks that meet in an operation have equal length.
type Mask []uint64

// New returns an empty mask with room for count lanes.
func New(count int) Mask { return make(Mask, (count+Word-1)/Word) }

// First returns a mask of the first count lanes.
func First(count int) Mask {
	m := New(count)
	for i := range m {
		m[i] = ^uint64(0) >> max(0, (i+1)*Word-count)
	}
	return m
}

// Has reports whether lane is in m.
func (m Mask) Has(lane int) bool { return m[lane>>6]>>(lane&63)&1 != 0 }

// Add puts lane into m.
func (m Mask) Add(lane int) { m[lane>>6] |= 1 << (lane & 63) }

// Put adds or removes lane.
func (m Mask) Put(lane int, present bool) {
	m[lane>>6] &^= 1 << (lane & 63)
	if present {
		m.Add(lane)
	}
}

// Warps returns how many warps m has room for.
func (m Mask) Warps() int { return 2 * len(m) }

// Warp returns the bits of warp w.
func (m Mask) Warp(w int) uint32 { return uint32(m[w>>1] >> (w & 1 * Warp)) }

// AddWarp adds some lanes of warp w.
func (m Mask) AddWarp(w int, members uint32) { m[w>>1] |= uint64(members) << (w & 1 * Warp) }

// RemoveWarp removes some lanes of warp w.
func (m Mask) RemoveWarp(w int, members uint32) { m[w>>1] &^= uint64(members) << (w & 1 * Warp) }

// Set makes m equal to other.
func (m Mask) Set(other Mask) {
	for i := range m { //nolint:staticcheck // a call of memmove costs more than these few words
		m[i] = other[i]
	}
}

// Around sets whether m has the lanes below a lane, that lane, and those above.
func (m Mask) Around(lane int, below, at, above bool) {
	var before, after uint64
	if below {
		before = ^before
	}
	if above {
		after = ^after
	}
	for i := range m {
		if m[i] = after; i < lane>>6 {
			m[i] = before
		}
	}
	own := uint64(1) << (lane & 63)
	word := before&(own-1) | after&-own&^own
	if at {
		word |= own
	}
	m[lane>>6] = word
}

// Or adds the lanes of other.
func (m Mask) Or(other Mask) {
	for i := range m {
		m[i] |= other[i]
	}
}

// Remove takes out the lanes of other, and reports whether any lane is left.
func (m Mask) Remove(other Mask) bool {
	var left uint64
	for i := range m {
		m[i] &^= other[i]
		left |= m[i]
	}
	return left != 0
}

// Select sets m to the lanes of from whose bit in by, once xored with flip, is
// set. It reports whether it took any, and whether it left any.
func (m Mask) Select(from, by Mask, flip uint64) (took, left bool) {
	var in, out uint64
	for i := range m {
		all := from[i]
		chosen := all & (by[i] ^ flip)
		m[i] = chosen
		in |= chosen
		out |= all ^ chosen
	}
	return in != 0, out != 0
}

// Meets reports whether m and other have a lane in common.
func (m Mask) Meets(other Mask) bool {
	for i, word := range m {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

// Covers reports whether m has every lane of other.
func (m Mask) Covers(other Mask) bool {
	for i, word := range m {
		if other[i]&^word != 0 {
			return false
		}
	}
	return true
}

// WholeWarps reports whether m has, of each warp, all lanes or none.
func (m Mask) WholeWarps() bool {
	for _, word := range m {
		if word&(1<<Warp|1)*(1<<Warp-1) != word {
			return false
		}
	}
	return true
}

// Any reports whether m has a lane.
func (m Mask) Any() bool { return m.Meets(m) }

// Count returns the number of lanes in m.
func (m Mask) Count() (count int) {
	for _, word := range m {
		count += bits.OnesCount64(word)
	}
	return count
}

// Lowest returns the lowest lane, or -1.
func (m Mask) Lowest() int {
	for i, word := range m {
		if word != 0 {
			return i*Word + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// Highest returns the highest lane, or -1.
func (m Mask) Highest() int {
	for i := len(m) - 1; i >= 0; i-- {
		if m[i] != 0 {
			return i*Word + bits.Len64(m[i]) - 1
		}
	}
	return -1
}

// All yields the lanes in rising order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(i*Word + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// ByWarp yields the index and the bits of each warp that has a lane in m.
func (m Mask) ByWarp() iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		for w := range m.Warps() {
			if members := m.Warp(w); members != 0 && !yield(w, members) {
				return
			}
		}
	}
}

// Members yields the positions of the set bits of one warp, in rising order.
func Members(members uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := members; rest != 0 && yield(bits.TrailingZeros32(rest)); rest &= rest - 1 {
		}
	}
}
