package ast

// Expr is an operand, an initialiser or a constant expression.
type Expr interface {
	Node
	expr()
}

// The two names that PTX reserves.
const (
	Sink     = "_"       // a result that is thrown away, or a name that is left out
	WarpSize = "WARP_SZ" // the only named constant
)

// Ident is a name: "%r1", "saxpy", "$L__BB0_2", Sink or WarpSize.
type Ident struct {
	Span
	Name string
}

// Int is an integer literal. It is never negative: "-1" is a Unary.
type Int struct {
	Span
	Value    uint64
	Unsigned bool   // it has the suffix U
	Text     string // as the author spelled it, or ""
}

// Float is a floating-point literal.
type Float struct {
	Span
	Bits   uint64 // of a float32 if Single, and otherwise of a float64
	Single bool   // it has the form 0fXXXXXXXX
	Text   string // as the author spelled it, or ""
}

// String is a string literal.
type String struct {
	Span
	Text string // with its quotes and escapes
}

// Selector is "%tid.x", "a.b3210" or "[a].unified".
type Selector struct {
	Span
	X     Expr
	Field string // with its dot
}

// Index is an element of an array: "a[4]" or "a[%r1+1]".
type Index struct {
	Span
	X, Index Expr
}

// Address is a memory operand, "[a+4]", or a texture, surface or tensor
// operand, "[t, {x, y}]".
type Address struct {
	Span
	Elems []Expr
}

// Braces is a vector operand or a list of initialisers: "{a, b}".
type Braces struct {
	Span
	Elems []Expr
}

// List is the results or the arguments of a call: "(a, b)".
type List struct {
	Span
	Elems []Expr
}

// Pair is two results: "p|q".
type Pair struct {
	Span
	First, Second Expr
}

// Field sets a property of a texture, sampler or surface: "filter_mode = nearest".
type Field struct {
	Span
	Name  *Ident
	Value Expr
}

// Apply is "generic(a)", or a byte mask such as "0xFF00(a+8)", in an initialiser.
type Apply struct {
	Span
	Func, Arg Expr
}

// Paren is "(x)".
type Paren struct {
	Span
	X Expr
}

// Cast is "(.u64)x".
type Cast struct {
	Span
	Type string
	X    Expr
}

// Unary is "-x", "+x", "!x" or "~x".
type Unary struct {
	Span
	Op Operator
	X  Expr
}

// Binary is "x op y". Operators bind as in C, but for one rule of PTX: after a
// name and "+", all that follows is the offset. So "a+1<<2" is a, Add, 1<<2.
type Binary struct {
	Span
	Op   Operator
	X, Y Expr
}

// Conditional is "cond ? then : else".
type Conditional struct {
	Span
	Cond, Then, Else Expr
}

// IsSymbolic reports whether x stands for a register or an address, and so
// cannot start a constant expression.
func IsSymbolic(x Expr) bool {
	switch x := x.(type) {
	case *Ident:
		return x.Name != WarpSize
	case *Selector, *Index, *Apply, *Braces:
		return true
	}
	return false
}

func (*Ident) expr()       {}
func (*Int) expr()         {}
func (*Float) expr()       {}
func (*String) expr()      {}
func (*Selector) expr()    {}
func (*Index) expr()       {}
func (*Address) expr()     {}
func (*Braces) expr()      {}
func (*List) expr()        {}
func (*Pair) expr()        {}
func (*Field) expr()       {}
func (*Apply) expr()       {}
func (*Paren) expr()       {}
func (*Cast) expr()        {}
func (*Unary) expr()       {}
func (*Binary) expr()      {}
func (*Conditional) expr() {}
