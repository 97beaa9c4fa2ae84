package parser

import "github.com/ptxtool/ptxtool/ast"

// nodes has a slab for each kind of node that is common.
type nodes struct {
	idents    slab[ast.Ident]
	ints      slab[ast.Int]
	floats    slab[ast.Float]
	binaries  slab[ast.Binary]
	addresses slab[ast.Address]
	guards    slab[ast.Guard]
	instrs    slab[ast.Instr]
	labels    slab[ast.Label]
	locs      slab[ast.Loc]
	lines     slab[ast.Data]
	decls     slab[ast.Decl]
	vars      slab[ast.Var]
	rawBytes  slab[byte]
	lists     slab[ast.Expr]
	stmtLists slab[ast.Stmt]
}

func (n *nodes) recycle() {
	for _, s := range [...]interface{ recycle() }{
		&n.idents, &n.ints, &n.floats, &n.binaries, &n.addresses, &n.guards, &n.instrs, &n.labels,
		&n.locs, &n.lines, &n.decls, &n.vars, &n.rawBytes, &n.lists, &n.stmtLists,
	} {
		s.recycle()
	}
}

// slab hands out zeroed values from chunks, so that a node costs no allocation
// of its own. Chunks grow from small, so that a small module stays cheap.
type slab[T any] struct {
	chunk  []T // the current one
	used   int
	chunks [][]T
	filled int // how many chunks are in use, the current one included
}

const firstChunk, largestChunk = 16, 1024

func (s *slab[T]) new() *T {
	if s.used == len(s.chunk) {
		s.nextChunk(1)
	}
	s.used++
	return &s.chunk[s.used-1]
}

// copyOf returns a copy of list, or nil if that is empty.
func (s *slab[T]) copyOf(list []T) []T {
	if len(list) == 0 {
		return nil
	}
	if s.used+len(list) > len(s.chunk) {
		s.nextChunk(len(list))
	}
	end := s.used + len(list)
	clone := s.chunk[s.used:end:end]
	for i := range clone { // most lists are too short to pay for a call of memmove
		clone[i] = list[i]
	}
	s.used = end
	return clone
}

func (s *slab[T]) nextChunk(least int) {
	if s.filled == len(s.chunks) {
		s.chunks = append(s.chunks, nil)
	}
	if len(s.chunks[s.filled]) < least {
		s.chunks[s.filled] = make([]T, max(least, firstChunk, min(2*len(s.chunk), largestChunk)))
	}
	s.chunk, s.used = s.chunks[s.filled], 0
	s.filled++
}

// recycle takes back all that was handed out.
func (s *slab[T]) recycle() {
	clear(s.chunk[:s.used])
	for _, chunk := range s.chunks[:max(s.filled-1, 0)] {
		clear(chunk)
	}
	s.chunk, s.used, s.filled = nil, 0, 0
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
