package load

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// CallFirst moves the reads of each statement of fn after its calls, where they do not feed them.
//
// In "total + f()", Go leaves open whether total is read before f runs. Its compiler
// reads it after and go/ssa before, and a kernel should give what it gives under go test.
func CallFirst(fn *ssa.Function) {
	var edges []token.Pos
	for _, block := range fn.Blocks {
		for i := range block.Instrs {
			call, ok := block.Instrs[i].(*ssa.Call)
			if !ok || !call.Pos().IsValid() || fn.Syntax() == nil {
				continue
			}
			if edges == nil {
				edges = statementEdges(fn.Syntax())
			}
			if next, _ := slices.BinarySearch(edges, call.Pos()+1); 0 < next && next < len(edges) {
				advance(block.Instrs[:i+1], edges[next-1], edges[next])
			}
		}
	}
}

// statementEdges returns, in order, where the statements of a function start and end.
func statementEdges(function ast.Node) (edges []token.Pos) {
	ast.Inspect(function, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncLit:
			return node == function
		case ast.Stmt, *ast.ValueSpec:
			edges = append(edges, node.Pos(), node.End())
		}
		return true
	})
	slices.Sort(edges)
	return edges
}

// advance moves the call that ends code before what can wait of its statement, which lies between from and to.
func advance(code []ssa.Instruction, from, to token.Pos) {
	within := func(pos token.Pos) bool { return from <= pos && pos < to }
	var first, later []ssa.Instruction // backwards
	needed := map[ssa.Value]bool{}
	start := len(code)
scan:
	for ; start > 0; start-- {
		instr, waits := code[start-1], false
		if instr.Pos().IsValid() && !within(instr.Pos()) {
			break
		}
		switch instr := instr.(type) {
		case *ssa.UnOp:
			waits = instr.Pos().IsValid() && !needed[instr]
		case *ssa.BinOp, *ssa.Convert, *ssa.ChangeType, *ssa.MakeInterface, *ssa.Field, *ssa.FieldAddr, *ssa.Index, *ssa.IndexAddr:
			waits = !needed[instr.(ssa.Value)]
		case *ssa.Store:
			literal, ok := RootOf(instr.Addr).(*ssa.Alloc)
			if !ok || !within(literal.Pos()) || !slices.Contains([]string{"complit", "slicelit", "varargs"}, literal.Comment) {
				break scan
			}
			waits = !needed[literal]
		case *ssa.Call:
			if len(first) > 0 { // what is before it has had its turn
				break scan
			}
		}
		if waits {
			later = append(later, instr)
			continue
		}
		first = append(first, instr)
		for _, operand := range instr.Operands(nil) {
			needed[*operand] = true
		}
	}
	copy(code[start:], append(later, first...))
	slices.Reverse(code[start:])
}

// RootOf returns the pointer or slice of which the address p is a part.
func RootOf(p ssa.Value) ssa.Value {
	for {
		switch part := p.(type) {
		case *ssa.FieldAddr:
			p = part.X
		case *ssa.IndexAddr:
			p = part.X
		default:
			return p
		}
	}
}
