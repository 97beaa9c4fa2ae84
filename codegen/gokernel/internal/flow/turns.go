package flow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
)

const (
	maxSlots  = 1024 // how many turns of a loop may each keep a variable of their own
	unbounded = maxSlots + 1
)

// iterations returns how often the loops of fn around pos go round in all, or 0 if
// their text does not say. Generated code checks the count, so it need not be sure.
func (g *Graph) iterations(fn *ssa.Function, pos token.Pos) int64 {
	if fn.Syntax() == nil {
		return 0
	}
	total, loops, b := int64(1), 0, newBounds(g.program.Info, fn)
	ast.Inspect(fn.Syntax(), func(node ast.Node) bool {
		if node == nil || pos < node.Pos() || pos >= node.End() {
			return false
		}
		switch loop := node.(type) {
		case *ast.ForStmt:
			total, loops = total*b.forCount(loop), loops+1
		case *ast.RangeStmt:
			if node != fn.Syntax() { // which it is for the body of a range over a function
				total, loops = total*max(b.most(loop.X), 1), loops+1
			}
		}
		total = min(total, unbounded)
		return true
	})
	if loops == 0 || total > maxSlots {
		return 0
	}
	return total
}

// bounds reads from a function's text how great its numbers and lengths can be.
type bounds struct {
	*types.Info
	values map[types.Object]ast.Expr // of the variables that are assigned only where declared
	known  map[types.Object]int64
}

func newBounds(info *types.Info, fn *ssa.Function) bounds {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	b := bounds{info, map[types.Object]ast.Expr{}, map[types.Object]int64{}}
	if fn.Syntax() == nil {
		return b
	}
	changes := func(x ast.Expr) {
		if id, ok := ast.Unparen(x).(*ast.Ident); ok {
			delete(b.values, info.Uses[id])
		}
	}
	for node := range ast.Preorder(fn.Syntax()) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, left := range node.Lhs {
				if id, ok := left.(*ast.Ident); ok && info.Defs[id] != nil && len(node.Lhs) == len(node.Rhs) {
					b.values[info.Defs[id]] = node.Rhs[i]
				}
				changes(left)
			}
		case *ast.IncDecStmt:
			changes(node.X)
		case *ast.UnaryExpr:
			if node.Op == token.AND {
				changes(node.X)
			}
		}
	}
	return b
}

func (b bounds) integer(x ast.Expr) (int64, bool) {
	if value := b.Types[x].Value; value != nil {
		return constant.Int64Val(constant.ToInt(value))
	}
	return 0, false
}

// most returns how great the integer x, or else its length, can be, up to unbounded.
func (b bounds) most(x ast.Expr) int64 {
	if n, ok := b.integer(x); ok && n >= 0 {
		return min(n, unbounded)
	}
	if array := load.ArrayOf(b.TypeOf(x)); array != nil {
		return min(array.Len(), unbounded)
	}
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		variable := b.Uses[x]
		if _, ok := b.known[variable]; !ok && b.values[variable] != nil {
			b.known[variable] = b.most(b.values[variable])
		}
		if n, ok := b.known[variable]; ok {
			return n
		}
	case *ast.CompositeLit:
		if !slices.ContainsFunc(x.Elts, func(e ast.Expr) bool { _, keyed := e.(*ast.KeyValueExpr); return keyed }) {
			return min(int64(len(x.Elts)), unbounded)
		}
	case *ast.SliceExpr:
		if x.High == nil {
			return b.most(x.X)
		} else if load.ArrayOf(b.TypeOf(x.X)) == nil { // a slice can grow to its capacity
			return b.most(x.High)
		}
		return min(b.most(x.High), b.most(x.X))
	case *ast.BinaryExpr:
		switch x.Op {
		case token.ADD:
			return min(b.most(x.X)+b.most(x.Y), unbounded)
		case token.REM, token.AND:
			return b.most(x.Y)
		}
	case *ast.CallExpr:
		name := types.ExprString(x.Fun)
		if builtin := b.Types[x.Fun].IsBuiltin(); b.Types[x.Fun].IsType() || builtin && (name == "len" || name == "min" || name == "make") {
			n := int64(unbounded)
			for _, arg := range x.Args {
				if !b.Types[arg].IsType() {
					n = min(n, b.most(arg))
				}
			}
			return n
		}
	}
	return unbounded
}

// forCount bounds a loop that steps from a constant towards another, or up to a bounded number.
func (b bounds) forCount(loop *ast.ForStmt) int64 {
	start, _ := loop.Init.(*ast.AssignStmt)
	test, _ := loop.Cond.(*ast.BinaryExpr)
	if start == nil || test == nil || loop.Post == nil || types.ExprString(start.Lhs[0]) != types.ExprString(test.X) {
		return unbounded
	}
	from, hasFrom := b.integer(start.Rhs[0])
	to, hasTo := b.integer(test.Y)
	if !hasTo && (test.Op == token.LSS || test.Op == token.LEQ) {
		to = b.most(test.Y)
		hasTo = to < unbounded
	}
	if !hasFrom || !hasTo {
		return unbounded
	}
	return min(max(to-from, from-to, 0), maxSlots) + 1
}
