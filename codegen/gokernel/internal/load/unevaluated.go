package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// dropUnevaluated replaces the operands of which Go takes only the type. go/ssa would
// evaluate them, and that can panic.
func (l *loader) dropUnevaluated(files []*ast.File) {
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.RangeStmt:
				l.countRange(node)
			case *ast.CallExpr:
				l.measureZero(node)
			}
		}
	}
}

// countRange makes "for i := range array" a range over the array's length.
func (l *loader) countRange(loop *ast.RangeStmt) {
	array := ArrayOf(l.Info.TypeOf(loop.X))
	if array == nil || loop.Value != nil && types.ExprString(loop.Value) != "_" || contains[*ast.CallExpr](loop.X) {
		return
	}
	length := types.TypeAndValue{Type: types.Typ[types.Int], Value: constant.MakeInt64(array.Len())}
	loop.X = &ast.BasicLit{ValuePos: loop.X.Pos(), Kind: token.INT, Value: length.Value.String()}
	l.Info.Types[loop.X] = length
}

// measureZero gives a zero value to Sizeof, Alignof or Offsetof, which in generic code are not constant.
func (l *loader) measureZero(call *ast.CallExpr) {
	callee, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || l.Info.Types[call].Value != nil {
		return
	}
	builtin, ok := l.Info.Uses[callee.Sel].(*types.Builtin)
	if !ok {
		return
	}
	t := l.Info.TypeOf(call.Args[0])
	switch builtin.Name() {
	case "Sizeof", "Alignof":
	case "Offsetof":
		selection := l.Info.Selections[ast.Unparen(call.Args[0]).(*ast.SelectorExpr)]
		t, l.Offsets[call.Lparen] = selection.Recv(), selection.Index()
		tuple := func(t types.Type) *types.Tuple { return types.NewTuple(types.NewParam(token.NoPos, nil, "", t)) }
		signature := l.Info.Types[callee]
		signature.Type = types.NewSignatureType(nil, nil, nil, tuple(t), tuple(types.Typ[types.Uintptr]), false)
		l.Info.Types[callee] = signature
	default:
		return
	}
	zero := &ast.Ident{NamePos: call.Args[0].Pos(), Name: "nil"}
	call.Args[0], l.Info.Uses[zero], l.Info.Types[zero] = zero, types.Universe.Lookup("nil"), types.TypeAndValue{Type: t}
}

// ArrayOf returns the array that t is or points to, or nil.
func ArrayOf(t types.Type) *types.Array {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	array, _ := t.Underlying().(*types.Array)
	return array
}
