package alu

import (
	"math"

	"github.com/ptxtool/ptxtool/verify"
)

// Scalar video instructions (manual, 9.7.18.1). GPUs no longer have these, and
// the code that ptxas puts in their place departs from the manual. A kernel
// gets that code's results, so this file gives them, and marks each departure.

func scalarVideo(d *decoder) Func {
	if len(d.op.Sources) < 2 {
		return nil
	}
	destType, aType, bType := d.videoTypes()
	dest := partsOf(d.dest, destType, "")[0]
	left, right := partsOf(d.op.Sources[0], aType, "")[0], partsOf(d.op.Sources[1], bType, "")[0]
	operation, saturate, finish := d.videoOperation(d.Opcode[1:]), d.videoSaturation(dest.integer), d.videoSecondStep(dest)
	return func(a, b, c, _ uint64) uint64 {
		return finish(saturate(operation(left.of(a), right.of(b))), c) & math.MaxUint32
	}
}

func (d *decoder) videoSaturation(dest integer) func(int64) int64 {
	switch {
	case !d.Take(".sat"):
		return func(n int64) int64 { return n }
	case d.Opcode == "vshl" || d.Opcode == "vshr": // of 34 bits; departure: always to a word, then taken as signed
		word := dest.resized(32)
		return func(n int64) int64 { return int64(int32(word.clamp(n << 30 >> 30))) }
	case dest.bits < 32: // departure: negative numbers become the largest
		return func(n int64) int64 { return int64(min(uint64(n), dest.largest())) }
	case !dest.signed(): // departure: there is no upper limit
		return func(n int64) int64 { return max(n, 0) }
	}
	return dest.clamp
}

// videoSecondStep returns what is done with the intermediate result and c.
func (d *decoder) videoSecondStep(dest part) func(n int64, c uint64) uint64 {
	switch step := d.Choose(".add", ".min", ".max"); {
	case step == ".add":
		return func(n int64, c uint64) uint64 { return uint64(n) + c }
	case step != "":
		// Departures: a sum is cut to a signed word, and the comparison has the sign of d.
		cut, long := d.Opcode == "vadd" || d.Opcode == "vsub", dest.resized(64)
		return func(n int64, c uint64) uint64 {
			if cut {
				n = int64(int32(n))
			}
			return blend(-bit((long.rank(uint64(n)) < long.rank(dest.extend(c))) == (step == ".min")), uint64(n), c)
		}
	case dest.bits == 16: // departure: .h1 takes the upper half of the result
		return func(n int64, c uint64) uint64 { return dest.into(c, n>>dest.shift) }
	}
	return func(n int64, c uint64) uint64 { return dest.into(c, n) }
}

func videoMultiplyAdd(d *decoder) Func {
	sources := d.op.Sources
	if len(sources) < 3 {
		return nil
	}
	_, aType, bType := d.videoTypes()
	left, right := partsOf(sources[0], aType, "")[0], partsOf(sources[1], bType, "")[0]
	negateProduct := bit(sources[0].Is(verify.Negated) != sources[1].Is(verify.Negated))
	negateAddend := bit(sources[2].Is(verify.Negated))
	for i := range sources {
		sources[i].Flags &^= verify.Negated
	}
	result, word := newInteger(32, left.signed() || right.signed() || negateProduct|negateAddend != 0), newInteger(32, true)
	one, saturate := bit(d.Take(".po"))|negateProduct|negateAddend, d.Take(".sat")
	scale := 7*bit(d.Take(".shr7")) + 15*bit(d.Take(".shr15"))
	return func(a, b, c, _ uint64) uint64 {
		// Departure: whole words count as signed.
		product := word.extend(uint64(left.of(a))) * word.extend(uint64(right.of(b)))
		sum := (product ^ -negateProduct) + word.extend(c^-negateAddend) + one
		n := int64(sum >> scale)
		if result.signed() {
			n = int64(sum) >> scale
		}
		if saturate {
			n = result.clamp(n)
		}
		return uint64(n) & result.mask
	}
}
