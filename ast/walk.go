package ast

// Inspect calls visit for n and, if that returns true, inspects each of its
// children in source order.
func Inspect(n Node, visit func(Node) bool) {
	if !visit(n) {
		return
	}
	switch n := n.(type) {
	case *File:
		each(visit, n.Modules...)
	case *Module:
		each(visit, n.Stmts...)
	case Stmt:
		inspectStmt(n, visit)
	case Expr:
		inspectExpr(n, visit)
	case *Pointer:
		each(visit, n.Align)
	case *Var:
		each(visit, n.Name)
		each(visit, n.Count)
		each(visit, n.Dims...)
		each(visit, n.Init)
	case *Directive:
		each(visit, n.Args...)
	case *Guard:
		each(visit, &n.Predicate)
	}
}

func inspectStmt(s Stmt, visit func(Node) bool) {
	switch s := s.(type) {
	case *Target:
		each(visit, s.Names...)
	case *AddressSize:
		each(visit, s.Bits)
	case *SourceFile:
		each(visit, s.Index)
		each(visit, s.Name)
		each(visit, s.Timestamp, s.Size)
	case *Loc:
		each(visit, s.Function)
	case *Pragma:
		each(visit, s.Strings...)
	case *Section:
		each(visit, s.Stmts...)
	case *Data:
		each(visit, s.Values...)
	case *Alias:
		each(visit, s.Name, s.Aliasee)
	case *Decl:
		each(visit, s.Bank)
		each(visit, s.Attributes...)
		each(visit, s.Align)
		each(visit, s.Pointer)
		each(visit, s.Vars...)
	case *Func:
		each(visit, s.Attributes...)
		each(visit, s.Results...)
		each(visit, s.Name)
		each(visit, s.Params...)
		each(visit, s.Directives...)
		each(visit, s.Body)
	case *Prototype:
		each(visit, s.Name)
		each(visit, s.Results...)
		each(visit, s.Params...)
		each(visit, s.Directives...)
	case *Targets:
		each(visit, s.Name)
		each(visit, s.Targets...)
	case *Block:
		each(visit, s.Stmts...)
	case *Instr:
		each(visit, s.Guard)
		each(visit, s.Operands...)
	}
}

func inspectExpr(x Expr, visit func(Node) bool) {
	switch x := x.(type) {
	case *Selector:
		each(visit, x.X)
	case *Index:
		each(visit, x.X, x.Index)
	case *Address:
		each(visit, x.Elems...)
	case *Braces:
		each(visit, x.Elems...)
	case *List:
		each(visit, x.Elems...)
	case *Pair:
		each(visit, x.First, x.Second)
	case *Field:
		each(visit, x.Name)
		each(visit, x.Value)
	case *Apply:
		each(visit, x.Func, x.Arg)
	case *Paren:
		each(visit, x.X)
	case *Cast:
		each(visit, x.X)
	case *Unary:
		each(visit, x.X)
	case *Binary:
		each(visit, x.X, x.Y)
	case *Conditional:
		each(visit, x.Cond, x.Then, x.Else)
	}
}

// each inspects the nodes that are not nil.
func each[T interface {
	Node
	comparable
}](visit func(Node) bool, nodes ...T) {
	var none T
	for _, n := range nodes {
		if n != none {
			Inspect(n, visit)
		}
	}
}
