package alu

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Atomic returns the function by which atom and red make the new value in
// memory from the old one and their operands: f(old, b, c, 0). The operation is
// a modifier such as ".add", and the space is the one that the address lies in.
func Atomic(p *verify.Program, operation string, t isa.Type, space isa.Space) (Func, error) {
	mask, shared := integerOf(t).mask, space == isa.Shared || space == isa.SharedCluster
	switch {
	case t.Bits() > 64:
	case operation == ".exch":
		return func(_, b, _, _ uint64) uint64 { return b & mask }, nil
	case operation == ".cas":
		return func(old, b, c, _ uint64) uint64 { return blend(-bit((old^b)&mask == 0), c, old) & mask }, nil
	case operation == ".inc":
		return func(old, b, _, _ uint64) uint64 { return (old + 1) & mask * bit(old&mask < b&mask) }, nil
	case operation == ".dec":
		return func(old, b, _, _ uint64) uint64 { return min((old-1)&mask, b&mask) }, nil
	case operation == ".add" && t == isa.F64:
		return atomicAddDouble(shared), nil
	case operation == ".add" && t == isa.F32 && !shared:
		return combining(p, "add.ftz.f32") // manual, 9.7.13.5
	default:
		return combining(p, strings.TrimPrefix(operation, ".")+t.String())
	}
	return nil, fmt.Errorf("atomic %s%s is not implemented", operation, t)
}

// atomicAddDouble differs from add.f64 in its NaNs. The adder of global memory passes them on unchanged.
func atomicAddDouble(shared bool) Func {
	return func(old, b, _, _ uint64) uint64 {
		switch {
		case !shared && float.F64.IsNaN(b):
			return b
		case !shared && float.F64.IsNaN(old):
			return old
		}
		return fromDouble(double(old)+double(b), old, b, 0)
	}
}

// Redux returns the function by which redux.sync folds its lanes: f(sum, x, 0, 0).
// A fold of floats starts from f(x, x, 0, 0), so that .abs reaches a lone value.
func Redux(m *isa.Mnemonic) (Func, error) {
	for _, operation := range []string{".add", ".min", ".max", ".and", ".or", ".xor"} {
		if m.Has(operation) {
			rest := strings.NewReplacer("redux", "", ".sync", "", operation, "").Replace(m.Text)
			return combining(&verify.Program{}, operation[1:]+rest)
		}
	}
	return nil, fmt.Errorf("%s is not implemented", m.Text)
}

// combining returns the meaning of an ordinary instruction with two sources.
func combining(p *verify.Program, mnemonic string) (Func, error) {
	op, err := Decode(p, &verify.Instr{Mnemonic: isa.Parse(mnemonic), Operands: make([]verify.Operand, 3)})
	if err != nil {
		return nil, err
	}
	return op.Results[0].Func, nil
}
