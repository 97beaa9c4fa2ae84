package analysis

import (
	"cmp"
	"math"
	"math/bits"
)

// outcome is a set of the ways in which two values can compare.
type outcome uint8

const (
	less outcome = 1 << iota
	equal
	greater
	unordered
)

func outcomesOf(modifier string) outcome {
	switch modifier {
	case ".eq":
		return equal
	case ".ne":
		return less | greater
	case ".lt", ".lo":
		return less
	case ".le", ".ls":
		return less | equal
	case ".gt", ".hi":
		return greater
	case ".ge", ".hs":
		return greater | equal
	case ".equ", ".neu", ".ltu", ".leu", ".gtu", ".geu":
		return outcomesOf(modifier[:3]) | unordered
	case ".num":
		return less | equal | greater
	case ".nan":
		return unordered
	}
	return 0
}

// orders reports whether a Compare is a test such as <, rather than one of equality.
func (op *Op) orders() bool { return (op.outcomes&less == 0) != (op.outcomes&greater == 0) }

func lowBits(n uint8) uint64 { return 1<<n - 1 }

func signExtend(x uint64, width uint8) uint64 {
	spare := (64 - width) & 63
	return uint64(int64(x<<spare) >> spare)
}

// extend returns the operand x of op as a number of 64 bits.
func (op *Op) extend(x uint64) uint64 {
	if op.signed {
		return signExtend(x, op.bits)
	}
	return x & lowBits(op.bits)
}

// compute returns the result of a computable op. The bits above its width are of no account.
func (op *Op) compute(a, b, c uint64) uint64 {
	x, y := op.extend(a), op.extend(b)
	switch op.Kind {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Mad:
		return x*y + c
	case MulHigh:
		if op.bits < 64 {
			return x * y >> op.bits
		}
		high, _ := bits.Mul64(x, y)
		if op.signed {
			high -= uint64(int64(x)>>63)&y + uint64(int64(y)>>63)&x
		}
		return high
	case Shl:
		return x << uint32(b)
	case Shr:
		return op.shiftRight(x, uint32(b))
	case Extract:
		length := min(uint8(c), 64)
		field := op.shiftRight(x, uint32(uint8(b))) & lowBits(length)
		if op.signed {
			return signExtend(field, length)
		}
		return field
	case And, Or, Xor:
		return logic(op.Kind, x, y)
	case Not:
		return ^x
	case Neg:
		return -x
	case Min, Max:
		if (op.order(x, y) == less) != (op.Kind == Min) {
			return y
		}
	case Div, Rem:
		return op.divide(x, y)
	case Compare:
		return logic(op.combine, min(uint64(op.order(x, y)&op.outcomes), 1), c&1)
	case Select:
		if c&1 == 0 {
			return y
		}
	}
	return x
}

func logic(kind Kind, x, y uint64) uint64 {
	switch kind {
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	}
	return x
}

func (op *Op) shiftRight(x uint64, count uint32) uint64 {
	if op.signed {
		return uint64(int64(x) >> count)
	}
	return x >> count
}

func (op *Op) divide(x, y uint64) uint64 {
	if y == 0 {
		return math.MaxUint64
	}
	quotient := x / y
	if op.signed {
		quotient = uint64(int64(x) / int64(y))
	}
	if op.Kind == Rem {
		return x - quotient*y
	}
	return quotient
}

func (op *Op) order(x, y uint64) outcome {
	sign := cmp.Compare(x, y)
	switch {
	case op.signed:
		sign = cmp.Compare(int64(x), int64(y))
	case op.float:
		a, b := math.Float64frombits(x), math.Float64frombits(y)
		if op.bits == 32 {
			a, b = float64(math.Float32frombits(uint32(x))), float64(math.Float32frombits(uint32(y)))
		}
		if math.IsNaN(a) || math.IsNaN(b) {
			return unordered
		}
		sign = cmp.Compare(a, b)
	}
	return 1 << (sign + 1)
}
