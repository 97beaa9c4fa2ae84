package codegen_test

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// interpreter runs SSA as a front end built it, one thread at a time. It is the
// reference for the passes. It takes from each value the promises that it sees broken.
type interpreter struct {
	module *ssa.Module
	memory []byte // a pointer of any space is an index
	thread int64
}

func (in *interpreter) load(t ssa.Type, address int64) int64 {
	var word [8]byte
	copy(word[:], in.memory[address:address+in.module.Size(t)])
	unused := 64 - in.module.Bits(t)
	return int64(binary.LittleEndian.Uint64(word[:])) << unused >> unused
}

func (in *interpreter) store(t ssa.Type, address, x int64) {
	copy(in.memory[address:], binary.LittleEndian.AppendUint64(nil, uint64(x))[:in.module.Size(t)])
}

func (in *interpreter) allocate(size int64) int64 {
	in.memory = append(in.memory, make([]byte, size)...)
	return int64(len(in.memory)) - size
}

func (in *interpreter) call(f *ssa.Func, args []int64) []int64 {
	for i, first := 0, 0; i < len(f.Params); i, first = i+1, first+len(f.Params[i].Fields) {
		if p := f.Params[i]; p.Kind == ssa.ByValue {
			own := in.allocate(p.Size)
			copy(in.memory[own:], in.memory[args[first]:args[first]+p.Size])
			args[first] = own
		}
	}
	values, tuples := make([]int64, f.NumValues()), map[*ssa.Value][]int64{}
	get := func(list []*ssa.Value) (bits []int64) {
		for _, v := range list {
			if v.Op == ssa.Const {
				values[v.ID] = v.Int
			}
			bits = append(bits, values[v.ID])
		}
		return bits
	}
	for b := f.Blocks[0]; ; {
		for _, v := range b.Values {
			switch x := get(v.Args); v.Op {
			case ssa.Arg:
				values[v.ID] = args[v.Int]
			case ssa.Call:
				tuples[v] = in.call(v.Aux.(*ssa.Func), x)
			case ssa.Extract:
				values[v.ID] = tuples[v.Args[0]][v.Int]
			case ssa.Return:
				return x
			case ssa.Jump:
				b = b.Succs[0]
			case ssa.If:
				b = b.Succs[x[0]+1]
			case ssa.Switch:
				cases := append(slices.Clone(v.Aux.([]ssa.Case)), ssa.Case{Value: x[0]})
				b = b.Succs[cases[slices.IndexFunc(cases, func(c ssa.Case) bool { return c.Value == x[0] })].Succ]
			default:
				values[v.ID] = in.step(v, x)
			}
		}
	}
}

func (in *interpreter) step(v *ssa.Value, x []int64) int64 {
	switch v.Op {
	case ssa.Special:
		return in.thread
	case ssa.Alloca:
		return in.allocate(v.Int)
	case ssa.SpaceCast:
		return x[0]
	case ssa.PtrAdd:
		return x[0] + x[1]
	case ssa.Load:
		return in.load(v.Type, x[0]+v.Int)
	case ssa.Store:
		in.store(v.Args[1].Type, x[0]+v.Int, x[1])
	case ssa.MemCopy, ssa.MemMove:
		copy(in.memory[x[0]:], in.memory[x[1]:x[1]+x[2]])
	case ssa.MemSet:
		for i := range x[2] {
			in.memory[x[0]+i] = byte(x[1])
		}
	case ssa.Atomic, ssa.CompareSwap:
		old := in.load(v.Type, x[0])
		in.store(v.Type, x[0], updated(v, old, x))
		return old
	default:
		result, ok := ssa.Eval(v, x...)
		if !ok {
			panic(fmt.Sprintf("cannot evaluate %s on %v", v.Definition(), x))
		}
		keepPromises(v, x, result)
		return result
	}
	return 0
}

func updated(v *ssa.Value, old int64, x []int64) int64 {
	if v.Op == ssa.CompareSwap {
		return map[bool]int64{true: x[2], false: old}[old == x[1]]
	}
	operand := x[1]
	below := uint64(old) < uint64(operand)
	return map[ssa.Update]int64{
		ssa.AtomicSwap: operand, ssa.AtomicAdd: old + operand, ssa.AtomicSub: old - operand,
		ssa.AtomicAnd: old & operand, ssa.AtomicNand: ^(old & operand), ssa.AtomicOr: old | operand, ssa.AtomicXor: old ^ operand,
		ssa.AtomicSMin: min(old, operand), ssa.AtomicSMax: max(old, operand),
		ssa.AtomicUMin: int64(min(uint64(old), uint64(operand))), ssa.AtomicUMax: int64(max(uint64(old), uint64(operand))),
		ssa.AtomicInc:     map[bool]int64{true: old + 1}[below],
		ssa.AtomicDec:     map[bool]int64{true: operand, false: old - 1}[old == 0 || !below && old != operand],
		ssa.AtomicSubCond: map[bool]int64{true: old, false: old - operand}[below],
		ssa.AtomicSubSat:  map[bool]int64{false: old - operand}[below],
	}[v.Update]
}

func keepPromises(v *ssa.Value, x []int64, result int64) {
	if v.Flags == 0 || !v.Type.IsInt() {
		return
	}
	for _, flag := range []ssa.Flags{ssa.NoSignedWrap, ssa.NoUnsignedWrap} {
		number := func(bits int64, t ssa.Type) *big.Int {
			if flag == ssa.NoSignedWrap {
				return big.NewInt(bits)
			}
			return new(big.Int).SetUint64((&ssa.Value{Type: t, Int: bits}).Uint())
		}
		exact, last := number(x[0], v.Args[0].Type), x[len(x)-1]
		switch v.Op {
		case ssa.Add:
			exact.Add(exact, number(last, v.Type))
		case ssa.Sub:
			exact.Sub(exact, number(last, v.Type))
		case ssa.Mul:
			exact.Mul(exact, number(last, v.Type))
		case ssa.Shl:
			exact.Lsh(exact, uint(min(uint32(last), 65)))
		}
		if exact.Cmp(number(result, v.Type)) != 0 || v.Op == ssa.Shl && uint32(last) >= uint32(v.Type.Bits()) {
			v.Flags &^= flag
		}
	}
	switch {
	case v.Op == ssa.Or && x[0]&x[1] != 0, v.Op == ssa.ZExt && x[0] < 0,
		(v.Op == ssa.SDiv || v.Op == ssa.UDiv) && x[0] != result*x[1],
		(v.Op == ssa.LShr || v.Op == ssa.AShr) && x[0]&(1<<uint32(x[1])-1) != 0:
		v.Flags = 0
	}
}
