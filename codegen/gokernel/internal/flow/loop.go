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

// maxSlots bounds how many turns of a loop may each keep a variable of their own.
const maxSlots = 1024

// outlivesIteration reports whether o may be in use when site, which makes it, runs again.
// A value that is live there dominates it, and is a phi or is not redefined on the way round.
func (g *Graph) outlivesIteration(in *Instance, site ssa.Instruction, o *object) bool {
	home := site.Block()
	if !InLoop(home, nil) || isSameEveryTime(site) {
		return false
	}
	var roots []*object
	for _, input := range Inputs(in.Fn) {
		for _, passed := range g.pointsTo(in, input) {
			if !passed.owner.within(in) {
				roots = append(roots, passed)
			}
		}
	}
	outsideLoop := false
	for block := home; block != nil; block = block.Idom() {
		outsideLoop = outsideLoop || block != home && InLoop(home, block)
		for _, instr := range block.Instrs {
			phi, isPhi := instr.(*ssa.Phi)
			if v, ok := instr.(ssa.Value); ok && (isPhi && !IsLoopVariable(phi) || !isPhi && outsideLoop) {
				roots = append(roots, g.pointsTo(in, v)...)
			}
		}
	}
	return reach(roots).has(o)
}

// isSameEveryTime reports whether site makes a closure of variables that no loop
// makes anew, so that one copy serves all turns.
func isSameEveryTime(site ssa.Instruction) bool {
	closure, ok := site.(*ssa.MakeClosure)
	return ok && !slices.ContainsFunc(closure.Bindings, func(binding ssa.Value) bool {
		definition, ok := binding.(ssa.Instruction)
		return ok && InLoop(definition.Block(), nil)
	})
}

// IsLoopVariable reports whether phi is the address of the variable of a for
// statement, of which each iteration has a copy: Edges[1] is made from Edges[0].
func IsLoopVariable(phi *ssa.Phi) bool {
	return len(phi.Edges) == 2 && !slices.ContainsFunc(phi.Edges, func(edge ssa.Value) bool {
		alloc, ok := edge.(*ssa.Alloc)
		return !ok || alloc.Pos() != phi.Pos() || alloc.Comment != phi.Comment
	})
}

// InLoop reports whether a path leads from block back to it without passing avoid.
func InLoop(block, avoid *ssa.BasicBlock) bool {
	seen := make([]bool, len(block.Parent().Blocks))
	for work := slices.Clone(block.Succs); len(work) > 0; {
		next := work[len(work)-1]
		if work = work[:len(work)-1]; next == block {
			return true
		}
		if next != avoid && !seen[next.Index] {
			seen[next.Index], work = true, append(work, next.Succs...)
		}
	}
	return false
}

// iterations returns how often the loops of fn around pos go round in all, or 0 if
// their text does not say. Generated code checks the count, so it need not be sure.
func (g *Graph) iterations(fn *ssa.Function, pos token.Pos) int64 {
	if fn.Syntax() == nil {
		return 0
	}
	total, loops := int64(1), 0
	ast.Inspect(fn.Syntax(), func(node ast.Node) bool {
		if node == nil || pos < node.Pos() || pos >= node.End() {
			return false
		}
		switch loop := node.(type) {
		case *ast.ForStmt:
			total, loops = total*min(g.forCount(loop), maxSlots+1), loops+1
		case *ast.RangeStmt:
			if node != fn.Syntax() { // which it is for the body of a range over a function
				total, loops = total*min(g.rangeCount(loop), maxSlots+1), loops+1
			}
		}
		total = min(total, maxSlots+1)
		return true
	})
	if loops == 0 || total > maxSlots {
		return 0
	}
	return total
}

func (g *Graph) integer(x ast.Expr) (int64, bool) {
	if value := g.program.Info.Types[x].Value; value != nil {
		return constant.Int64Val(constant.ToInt(value))
	}
	return 0, false
}

func (g *Graph) rangeCount(loop *ast.RangeStmt) int64 {
	if n, ok := g.integer(loop.X); ok {
		return max(n, 1)
	}
	if array := load.ArrayOf(g.program.Info.TypeOf(loop.X)); array != nil {
		return max(array.Len(), 1)
	}
	return 0
}

// forCount bounds a loop that steps from one constant towards another.
func (g *Graph) forCount(loop *ast.ForStmt) int64 {
	start, _ := loop.Init.(*ast.AssignStmt)
	test, _ := loop.Cond.(*ast.BinaryExpr)
	if start == nil || test == nil || loop.Post == nil || types.ExprString(start.Lhs[0]) != types.ExprString(test.X) {
		return 0
	}
	from, hasFrom := g.integer(start.Rhs[0])
	to, hasTo := g.integer(test.Y)
	if !hasFrom || !hasTo {
		return 0
	}
	return max(to-from, from-to, 0) + 1
}
