package gokernel

import (
	"encoding/binary"
	"go/constant"
	"go/types"
	"slices"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (f *function) convert(v *gossa.Convert) value {
	from, to, x := v.X.Type(), v.Type(), f.value(v.X)
	switch target := f.layout(to).fields[0].Type; {
	case is(from, types.IsString) || is(to, types.IsString):
		return f.convertString(v, x)
	case target == ssa.F32 && len(x) == 1 && exactInFloat32(x[0]):
		return value{f.b.Unary(x[0].Op, x[0].Args[0].Args[0])}
	case is(from, types.IsFloat|types.IsComplex) && target.IsFloat():
		return f.convertFloats(x, target)
	case target.IsFloat():
		return value{f.b.Convert(pick(isSigned(from), ssa.SToF, ssa.UToF), target, x[0])}
	case is(from, types.IsFloat) && target < ssa.I32:
		// What is out of range wraps around, as on the hosts that Go runs on.
		return value{f.b.Resize(f.b.Convert(ssa.FToS, ssa.I32, x[0]), target, true)}
	case is(from, types.IsFloat):
		return value{f.b.Convert(pick(isSigned(to), ssa.FToS, ssa.FToU), target, x[0])}
	case x[0].Type == target:
		return x
	case target == ssa.Ptr:
		return value{f.b.Convert(ssa.Bitcast, target, f.b.Resize(x[0], f.module.IntType(target), false))}
	default:
		return value{f.b.Resize(f.b.Bits(x[0]), target, isSigned(from))}
	}
}

// exactInFloat32 recognises float32(math.Sqrt(float64(x))) and its like, which give
// the same result as the operation on x itself.
func exactInFloat32(v *ssa.Value) bool {
	return v.Type == ssa.F64 && ssa.FNeg <= v.Op && v.Op <= ssa.RoundAway && v.Args[0].Op == ssa.FConvert
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func (f *function) convertString(v *gossa.Convert, x value) value {
	from, to, size := v.X.Type(), v.Type(), flow.ConversionBytes(v)
	runes := f.layout(elem(from)).size+f.layout(elem(to)).size > 2
	switch {
	case is(from, types.IsString) && is(to, types.IsString):
		return x
	case is(from, types.IsInteger):
		p := f.allocate(v)[0]
		return value{p, f.callRuntime("EncodeRune", p, f.integer(v.X))[0]}
	case size >= 0:
		text := constant.StringVal(v.X.(*gossa.Const).Value)
		if runes {
			encoded, _ := binary.Append(nil, binary.LittleEndian, []rune(text)) // a slice of int32 cannot fail
			text = string(encoded)
		}
		p, n := f.allocate(v)[0], f.int(size/f.layout(elem(to)).size)
		f.b.MemCopy(p, f.cString(text), f.int(size), 1, 1)
		return value{p, n, n}
	case !runes && readAtOnce(v):
		return value{x[0], x[1], x[1]}[:len(f.layout(to).fields)]
	case !runes && f.atInit:
		p := f.heap(x[1])
		f.b.MemCopy(p, x[0], x[1], 1, 1)
		return value{p, x[1], x[1]}[:len(f.layout(to).fields)]
	}
	f.unsupported("index or range over the original, or compare it directly, as in string(b) == s",
		"converting %s to %s needs a heap for the copy", f.typeName(from), f.typeName(to))
	return nil
}

// readAtOnce reports whether the copy that v makes of a string or of bytes is only
// compared, measured or copied, before anything can have changed the original.
func readAtOnce(v *gossa.Convert) bool {
	var quiet func(block *gossa.BasicBlock, end int) bool
	quiet = func(block *gossa.BasicBlock, end int) bool {
		for _, instr := range slices.Backward(block.Instrs[:end]) {
			switch instr.(type) {
			case *gossa.Store, *gossa.Call:
				return false
			}
			if instr == v {
				return true
			}
		}
		return len(block.Preds) == 1 && quiet(block.Preds[0], len(block.Preds[0].Instrs))
	}
	return !slices.ContainsFunc(*v.Referrers(), func(user gossa.Instruction) bool {
		reads := false
		switch user := user.(type) {
		case *gossa.BinOp:
			reads = true
		case *gossa.Call:
			builtin, ok := user.Call.Value.(*gossa.Builtin)
			reads = ok && (builtin.Name() == "len" || user.Call.Args[0] != v && (builtin.Name() == "copy" || builtin.Name() == "append"))
		}
		return !reads || !quiet(user.Block(), slices.Index(user.Block().Instrs, user))
	})
}
