package lower

import "github.com/ptxtool/ptxtool/ast"

// slab hands out pieces of larger allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.size = min(max(2*s.size, 32), 1024)
		s.free = make([]T, max(s.size, n))
	}
	piece := s.free[:n:n]
	s.free = s.free[n:]
	return piece
}

func (s *slab[T]) new(value T) *T {
	p := &s.take(1)[0]
	*p = value
	return p
}

// nodes builds the commonest nodes cheaply. Leaves are shared between instructions.
type nodes struct {
	instrs    slab[ast.Instr]
	exprs     slab[ast.Expr]
	idents    slab[ast.Ident]
	ints      slab[ast.Int]
	addresses slab[ast.Address]
	sums      slab[ast.Binary]
	small     [256]*ast.Int
	registers [classCount][]*ast.Ident // by class and number
}

func (n *nodes) list(elems ...ast.Expr) []ast.Expr {
	list := n.exprs.take(len(elems))
	copy(list, elems)
	return list
}

func (n *nodes) number(value int64) ast.Expr {
	switch {
	case value < 0:
		return ast.Signed(value)
	case value >= int64(len(n.small)):
		return n.ints.new(ast.Int{Value: uint64(value)})
	case n.small[value] == nil:
		n.small[value] = n.ints.new(ast.Int{Value: uint64(value)})
	}
	return n.small[value]
}

// at returns the operand [base+offset].
func (n *nodes) at(base ast.Expr, offset int64) ast.Expr {
	if offset != 0 {
		base = n.sums.new(ast.Binary{Op: ast.Add, X: base, Y: n.number(offset)})
	}
	return n.addresses.new(ast.Address{Elems: n.list(base)})
}
