package vec

import "unsafe"

// A kernel loads and stores every lane, and that bounds its speed. A tape runs
// several f32 instructions on an accumulator that stays in the processor's
// registers, a few hundred lanes at a time. Only processors with vectors play one.

// Action is what one Step does to the accumulator.
type Action uint32

// The actions, in the order that gen/tape.go has them.
const (
	Load         Action = iota // x
	Store                      // leaves it, and writes it to x
	Add                        // acc + x
	Subtract                   // acc - x
	SubtractFrom               // x - acc
	Multiply                   // acc * x
	Scale                      // acc*x + y
	ScaleNegated               // y - acc*x
	AddProduct                 // acc + x*y
	LessProduct                // acc - x*y
	AddSquare                  // acc + x*x
	LessSquare                 // acc - x*x
	End
)

// Step is one entry of a tape. The assembly knows its layout.
type Step struct {
	X, Y   Operand
	Action Action
}

// Operand is a register that is not Unfilled.
type Operand struct {
	offset uint32
	stored Form // Varying once an earlier step has stored it, since its own Form changes only after the tape
}

// OperandAt returns the register of an index.
func OperandAt(index int32, stored bool) Operand {
	return Operand{uint32(index) * uint32(unsafe.Sizeof(Value{})), Form(bit(stored)) * Varying}
}
