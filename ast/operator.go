package ast

// Operator is an operator of constant expressions (manual 4.5.4).
type Operator uint8

// The operators. Add and Sub are also the unary plus and minus.
const (
	Add Operator = iota + 1
	Sub
	Mul
	Div
	Rem
	Shl
	Shr
	Less
	Greater
	LessEqual
	GreaterEqual
	Equal
	NotEqual
	And
	Xor
	Or
	LogicalAnd
	LogicalOr
	Not
	Complement
)

// UnaryPrecedence is above the Precedence of every binary operator.
const UnaryPrecedence = 11

var operators = [...]struct {
	text       string
	precedence int
}{
	Mul: {"*", 10}, Div: {"/", 10}, Rem: {"%", 10},
	Add: {"+", 9}, Sub: {"-", 9},
	Shl: {"<<", 8}, Shr: {">>", 8},
	Less: {"<", 7}, Greater: {">", 7}, LessEqual: {"<=", 7}, GreaterEqual: {">=", 7},
	Equal: {"==", 6}, NotEqual: {"!=", 6},
	And: {"&", 5}, Xor: {"^", 4}, Or: {"|", 3},
	LogicalAnd: {"&&", 2}, LogicalOr: {"||", 1},
	Not: {"!", UnaryPrecedence}, Complement: {"~", UnaryPrecedence},
}

func (op Operator) String() string { return operators[op].text }

// Precedence is higher for operators that bind more tightly, and at least 1.
func (op Operator) Precedence() int { return operators[op].precedence }
