package gpu

import "unsafe"

// Shuffle returns the v of the given lane, taken modulo [WarpSize].
//
// As for every warp operation, all threads of the warp that have not returned
// must make the call. The value of a lane that has returned is undefined.
func Shuffle[T any](v T, lane int) T { return shuffle(v, lane, shuffleIndex) }

// ShuffleUp returns the v of the lane that is delta below the caller's, or the
// caller's own where there is none. delta is taken modulo [WarpSize].
func ShuffleUp[T any](v T, delta int) T { return shuffle(v, delta, shuffleUp) }

// ShuffleDown returns the v of the lane that is delta above the caller's, or the
// caller's own where that is past the last. delta is taken modulo [WarpSize].
func ShuffleDown[T any](v T, delta int) T { return shuffle(v, delta, shuffleDown) }

// ShuffleXor returns the v of lane Lane()^mask.
func ShuffleXor[T any](v T, mask int) T { return shuffle(v, mask, shuffleXor) }

// shuffle moves v between lanes a word at a time.
func shuffle[T any](v T, lane int, move func(word, lane uint32) uint32) T {
	box := struct {
		_ [0]uint32
		v T
	}{v: v}
	words := unsafe.Slice((*uint32)(unsafe.Pointer(&box)), unsafe.Sizeof(box)/4)
	moveFour := func(at int) {
		moveWord(words, at, lane, move)
		moveWord(words, at+1, lane, move)
		moveWord(words, at+2, lane, move)
		moveWord(words, at+3, lane, move)
	}
	// The compiler unrolls no loop of shuffles, and a loop would keep v in memory.
	moveFour(0)
	moveFour(4)
	for at := 8; at < len(words); at++ {
		moveWord(words, at, lane, move)
	}
	return box.v
}

func moveWord(words []uint32, at, lane int, move func(word, lane uint32) uint32) {
	if at < len(words) {
		words[at] = move(words[at], uint32(lane))
	}
}

//ptx:asm shfl.sync.idx.b32 $r, $word, $lane, 31, 0xffffffff;
func shuffleIndex(word, lane uint32) (r uint32) { return readLane(word, int(lane%WarpSize)) }

//ptx:asm shfl.sync.up.b32 $r, $word, $delta, 0, 0xffffffff;
func shuffleUp(word, delta uint32) (r uint32) { return readLane(word, Lane()-int(delta%WarpSize)) }

//ptx:asm shfl.sync.down.b32 $r, $word, $delta, 31, 0xffffffff;
func shuffleDown(word, delta uint32) (r uint32) { return readLane(word, Lane()+int(delta%WarpSize)) }

//ptx:asm shfl.sync.bfly.b32 $r, $word, $mask, 31, 0xffffffff;
func shuffleXor(word, mask uint32) (r uint32) { return readLane(word, Lane()^int(mask%WarpSize)) }

// Ballot returns a bit for each lane of the warp, set where it passed true.
//
//ptx:asm vote.sync.ballot.b32 $lanes, $vote, 0xffffffff;
func Ballot(vote bool) (lanes uint32) {
	for lane, voted := range meetWarp(vote) {
		if voted {
			lanes |= 1 << lane
		}
	}
	return lanes
}

// Any reports whether any thread of the warp passed true.
//
//ptx:asm vote.sync.any.pred $some, $vote, 0xffffffff;
func Any(vote bool) (some bool) { return Ballot(vote) != 0 }

// All reports whether every thread of the warp passed true.
//
//ptx:asm vote.sync.all.pred $every, $vote, 0xffffffff;
func All(vote bool) (every bool) { return Ballot(!vote) == 0 }
