package parser

// slab hands out values from chunks, so that a node costs no allocation of its
// own. Chunks grow from small, so that a small module stays cheap.
type slab[T any] struct {
	chunk []T
	used  int
}

const firstChunk, largestChunk = 16, 2048

func (s *slab[T]) take(n int) []T {
	if s.used+n > len(s.chunk) {
		s.chunk, s.used = make([]T, max(n, firstChunk, min(2*len(s.chunk), largestChunk))), 0
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used]
}

func (s *slab[T]) new() *T { return &s.take(1)[0] }

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
