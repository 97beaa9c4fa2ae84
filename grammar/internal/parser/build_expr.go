package parser

import (
	"strings"

	"github.com/ptxtool/ptxtool/ast"
)

// exprStack holds the finished expressions of one statement, and the brackets
// and operators that still wait for theirs.
type exprStack struct {
	values  []ast.Expr
	marks   []mark
	pending []ast.Operator // 0 stands before each run of binary operators

	operators int   // in the current expression
	lastRun   int32 // where the last run of them ended
}

// mark is an open bracket, a prefix operator or the "?" of a conditional.
type mark struct {
	start  int32
	height int // of values
}

func (b *builder) push(x ast.Expr)      { b.values = append(b.values, x) }
func (b *builder) pop() ast.Expr        { return pop(&b.values) }
func (b *builder) popInt() *ast.Int     { return b.pop().(*ast.Int) }
func (b *builder) popIdent() *ast.Ident { return b.pop().(*ast.Ident) }

// popFrom takes all values above height off the stack.
func (b *builder) popFrom(height int) []ast.Expr {
	list := b.lists.copyOf(b.values[height:])
	b.values = b.values[:height]
	return list
}

// drain empties a stack that holds only values of one type.
func drain[T ast.Expr](b *builder) []T {
	list := make([]T, len(b.values))
	for i, value := range b.values {
		list[i] = value.(T)
	}
	b.values = b.values[:0]
	return list
}

// popTwo returns the top two values, and the span from the first through the token just matched.
func (b *builder) popTwo() (span ast.Span, x, y ast.Expr) {
	y, x = b.pop(), b.pop()
	return b.from(x.Bounds().Start), x, y
}

func (b *builder) open() {
	if len(b.marks) == MaxDepth {
		b.exceed("this expression is nested more than %d deep")
	}
	b.marks = append(b.marks, mark{b.token.Start, len(b.values)})
}

func (b *builder) close() (ast.Span, []ast.Expr) {
	m := pop(&b.marks)
	return b.from(m.start), b.popFrom(m.height)
}

func (b *builder) ident(start, end int32) *ast.Ident {
	id := b.idents.new()
	id.Start, id.End, id.Name = start, end, b.source.Text[start:end]
	return id
}

func (b *builder) name() { b.push(b.ident(b.token.Start, b.token.End)) }

// dotted splits a token such as "%tid.x".
func (b *builder) dotted() {
	dot := strings.IndexByte(b.text(), '.')
	b.push(&ast.Selector{Span: b.span(), X: b.ident(b.token.Start, b.token.Start+int32(dot)), Field: b.text()[dot:]})
}

func (b *builder) selector() {
	x := b.pop()
	b.push(&ast.Selector{Span: b.from(x.Bounds().Start), X: x, Field: b.text()})
}

func (b *builder) index() {
	span, x, index := b.popTwo()
	b.push(&ast.Index{Span: span, X: x, Index: index})
}

func (b *builder) pair() {
	span, first, second := b.popTwo()
	b.push(&ast.Pair{Span: span, First: first, Second: second})
}

func (b *builder) field() {
	span, name, value := b.popTwo()
	b.push(&ast.Field{Span: span, Name: name.(*ast.Ident), Value: value})
}

func (b *builder) apply() {
	span, function, arg := b.popTwo()
	b.push(&ast.Apply{Span: span, Func: function, Arg: arg})
}

// generic is apply for a name, which must be that word although it is not reserved.
func (b *builder) generic() {
	if name := b.values[len(b.values)-2].(*ast.Ident); name.Name != "generic" {
		b.fail(name.Span, "an initialiser cannot call "+quote(name.Name), "its only functions are generic(x) and byte masks such as 0xFF(x)")
	}
	b.apply()
}

func (b *builder) address() {
	a := b.addresses.new()
	a.Span, a.Elems = b.close()
	b.push(a)
}

func (b *builder) braces() {
	span, elems := b.close()
	b.push(&ast.Braces{Span: span, Elems: elems})
}

func (b *builder) paren() {
	span, elems := b.close()
	b.push(&ast.Paren{Span: span, X: elems[0]})
}

// list ends an operand in parentheses. Only a call has lists.
func (b *builder) list() {
	span, elems := b.close()
	switch opcode, _, _ := strings.Cut(b.word, "."); {
	case opcode == "call":
		b.push(&ast.List{Span: span, Elems: elems})
	case len(elems) == 1 && !ast.IsSymbolic(elems[0]):
		b.push(&ast.Paren{Span: span, X: elems[0]})
	default:
		b.fail(span, "outside a call, parentheses hold one constant expression", "an address is written [a], and a vector {a, b}")
	}
}

func (b *builder) cast() {
	span, elems := b.close()
	b.push(&ast.Cast{Span: span, Type: elems[0].(*ast.Ident).Name, X: elems[1]})
}

func (b *builder) conditional() {
	_, arms := b.close()
	cond := b.pop()
	b.push(&ast.Conditional{Span: b.from(cond.Bounds().Start), Cond: cond, Then: arms[0], Else: arms[1]})
}

func (b *builder) unary() {
	start := pop(&b.marks).start
	op := operatorFor(b.source.Text[start : start+1])
	b.push(&ast.Unary{Span: b.from(start), Op: op, X: b.pop()})
}

func (b *builder) offset()     { b.binary(ast.Add) }
func (b *builder) difference() { b.binary(ast.Sub) }

func (b *builder) binary(op ast.Operator) {
	x := b.binaries.new()
	x.Op, x.Y, x.X = op, b.pop(), b.pop()
	x.Span = ast.Span{Start: x.X.Bounds().Start, End: x.Y.Bounds().End}
	b.push(x)
}

func (b *builder) beginOperators() {
	// A run that is neither inside another nor has one in its first operand starts a new expression.
	if len(b.pending) == 0 && b.values[len(b.values)-1].Bounds().Start >= b.lastRun {
		b.operators = 0
	}
	b.pending = append(b.pending, 0)
}

func (b *builder) operator() {
	if b.operators++; b.operators > MaxDepth {
		b.exceed("this expression has more than %d operators")
	}
	op := operatorFor(b.text())
	b.reduce(op.Precedence())
	b.pending = append(b.pending, op)
}

func (b *builder) endOperators() {
	b.reduce(1)
	pop(&b.pending)
	b.lastRun = b.token.End
}

// reduce applies the pending operators that bind at least as tightly as precedence.
func (b *builder) reduce(precedence int) {
	for b.pending[len(b.pending)-1].Precedence() >= precedence {
		b.binary(pop(&b.pending))
	}
}

func operatorFor(text string) ast.Operator {
	op := ast.Add
	for op.String() != text {
		op++
	}
	return op
}
