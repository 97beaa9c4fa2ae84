package emit

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/ast"
)

func (p *printer) expr(x ast.Expr) {
	switch x := x.(type) {
	case *ast.Ident:
		p.leaf(x.Start, x.Name)
	case *ast.Int:
		p.integer(x)
	case *ast.Float:
		p.float(x)
	case *ast.String:
		p.leaf(x.Start, x.Text)
	case *ast.Address:
		p.commentsWithin(x.Start)
		p.list("[", x.Elems, "]")
	case *ast.Braces:
		p.commentsWithin(x.Start)
		p.list("{", x.Elems, "}")
	case *ast.List:
		p.commentsWithin(x.Start)
		p.list("(", x.Elems, ")")
	case *ast.Paren:
		p.commentsWithin(x.Start)
		p.enclosed("(", x.X, ")")
	case *ast.Selector:
		p.enclosed("", x.X, x.Field)
	case *ast.Index:
		p.expr(x.X)
		p.enclosed("[", x.Index, "]")
	case *ast.Pair:
		p.expr(x.First)
		p.enclosed("|", x.Second, "")
	case *ast.Field:
		p.expr(x.Name)
		p.enclosed(" = ", x.Value, "")
	case *ast.Apply:
		p.apply(x)
	case *ast.Cast:
		p.commentsWithin(x.Start)
		p.put("(" + x.Type + ")")
		p.operand(x.X, ast.UnaryPrecedence)
	case *ast.Unary:
		p.commentsWithin(x.Start)
		p.put(x.Op.String())
		p.operand(x.X, ast.UnaryPrecedence)
	case *ast.Binary:
		p.binary(x)
	case *ast.Conditional:
		p.operand(x.Cond, 1)
		p.enclosed(" ? ", x.Then, " : ")
		p.expr(x.Else)
	}
}

func (p *printer) leaf(offset int32, text string) {
	if p.nextComment <= offset {
		p.commentsWithin(offset)
	}
	p.put(text)
}

// asExprs widens a list of one kind of expression.
func asExprs[T ast.Expr](list []T) []ast.Expr {
	wide := make([]ast.Expr, len(list))
	for i, x := range list {
		wide[i] = x
	}
	return wide
}

func (p *printer) exprs(list []ast.Expr) {
	for i, x := range list {
		if i > 0 {
			p.out = append(p.out, ',', ' ')
		}
		p.expr(x)
	}
}

func (p *printer) list(open string, elems []ast.Expr, close string) {
	p.put(open)
	p.exprs(elems)
	p.put(close)
}

func (p *printer) enclosed(open string, x ast.Expr, close string) {
	p.put(open)
	p.expr(x)
	p.put(close)
}

func (p *printer) binary(x *ast.Binary) {
	if ast.IsSymbolic(x.X) {
		p.expr(x.X)
		p.enclosed(x.Op.String(), x.Y, "")
		return
	}
	p.operand(x.X, x.Op.Precedence())
	p.put(" ")
	p.word(x.Op.String())
	p.operand(x.Y, x.Op.Precedence()+1)
}

// operand prints x as the operand of an operator. A parsed tree has its
// parentheses as nodes; a built one may need them added.
func (p *printer) operand(x ast.Expr, precedence int) {
	loose := false
	switch x := x.(type) {
	case *ast.Binary:
		loose = x.Op.Precedence() < precedence
	case *ast.Conditional:
		loose = true
	case *ast.Float:
		loose = x.Single
	}
	if loose {
		p.enclosed("(", x, ")")
	} else {
		p.expr(x)
	}
}

func (p *printer) apply(x *ast.Apply) {
	if mask, ok := x.Func.(*ast.Int); ok && (p.canonical || mask.Text == "") {
		p.hex("0x", mask.Value, max(1, (bits.Len64(mask.Value)+3)/4))
	} else {
		p.expr(x.Func)
	}
	p.enclosed("(", x.Arg, ")")
}

func (p *printer) integer(n *ast.Int) {
	if n.Text != "" && !p.canonical {
		p.leaf(n.Start, n.Text)
		return
	}
	p.number(n.Value)
	// A literal too large for .s64 is unsigned anyway (manual 4.5.1).
	if n.Unsigned && n.Value <= math.MaxInt64 {
		p.put("U")
	}
}

func (p *printer) float(f *ast.Float) {
	switch {
	case f.Text != "" && !p.canonical:
		p.leaf(f.Start, f.Text)
	case f.Single:
		p.hex("0f", f.Bits, 8)
	default:
		p.hex("0d", f.Bits, 16)
	}
}

func (p *printer) hex(prefix string, value uint64, digits int) {
	p.put(prefix)
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		p.out = append(p.out, "0123456789ABCDEF"[value>>shift&0xF])
	}
}
