package expand

import (
	"math"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (e *expander) float(v *ssa.Value) *ssa.Value {
	t, x := v.Type, v.Args[0]
	switch {
	case v.Op == ssa.FNeg || v.Op == ssa.FAbs || v.Op == ssa.CopySign:
		return e.signBits(v)
	case (t == ssa.BF16 || t == ssa.BF16x2) && v.Op <= ssa.FMul && e.machine.Has("fma.rn."+t.String()):
		return e.throughFMA(v.Op, x, v.Args[1])
	case t.IsPacked():
		return e.Pack(e.lane(v, ssa.Low), e.lane(v, ssa.High))
	case t < ssa.F32 && v.Op == ssa.FMA && !e.machine.MapsDoubles():
		return e.through(v, ssa.F64)
	case t < ssa.F32:
		return e.through(v, ssa.F32)
	}
	switch v.Op {
	case ssa.FRem:
		return e.remainder(x, v.Args[1])
	case ssa.RoundAway:
		// With a whole half, the sum for the float just below 0.5 would round up.
		almostHalf := e.Const(t, e.Float(t, 0.5).Int-1)
		e.Math &= ssa.FlushToZero
		return e.Unary(ssa.RoundToZero, e.Binary(ssa.FAdd, x, e.Binary(ssa.CopySign, almostHalf, x)))
	case ssa.FMinimum, ssa.FMaximum:
		y := v.Args[1]
		return e.Select(e.Cmp(ssa.Unordered, x, y), e.Float(t, math.NaN()), e.Binary(v.Op-ssa.FMinimum+ssa.FMin, x, y))
	case ssa.FMA, ssa.FDiv, ssa.Sqrt:
		return e.withoutRounding(v)
	}
	return nil
}

// withoutRounding serves sm_1x, which has no correctly rounded FMA, division or root of F32.
func (e *expander) withoutRounding(v *ssa.Value) *ssa.Value {
	x := v.Args[0]
	switch {
	case v.Op == ssa.FMA && v.Has(ssa.Contract): // as llvm.fmuladd is
		e.Math &^= ssa.Contract
		return e.Binary(ssa.FAdd, e.Binary(ssa.FMul, x, v.Args[1]), v.Args[2])
	case v.Type == ssa.F64:
		return nil
	case !e.machine.MapsDoubles():
		return e.through(v, ssa.F64)
	case v.Op == ssa.FDiv:
		return e.Instr("div.full.f32 $0, #1, #2;", ssa.F32, 0, v.Args...)
	case v.Op == ssa.Sqrt:
		return e.Unary(ssa.Sqrt, x).With(ssa.Approximate)
	}
	return e.refuse(v, "a fused multiply-add", "fma.rn.f64")
}

// through computes v in a wider type.
func (e *expander) through(v *ssa.Value, wide ssa.Type) *ssa.Value {
	e.Math &^= ssa.FlushToZero | ssa.Contract
	args := make([]*ssa.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = e.Convert(ssa.FConvert, wide, arg)
	}
	if v.Op == ssa.FMA && wide == ssa.F64 {
		return e.Convert(ssa.FConvert, v.Type, e.sumToOdd(e.Binary(ssa.FMul, args[0], args[1]), args[2]))
	}
	if v.Op == ssa.FMA {
		return e.Convert(ssa.FConvert, v.Type, e.Binary(ssa.FAdd, e.Binary(ssa.FMul, args[0], args[1]), args[2]))
	}
	return e.Convert(ssa.FConvert, v.Type, e.Emit(v.Op, wide, args...))
}

// sumToOdd adds two F64 so that rounding the sum again is as good as rounding once:
// of the two neighbours of an inexact sum, it picks the odd one.
func (e *expander) sumToOdd(x, y *ssa.Value) *ssa.Value {
	down := e.Instr("add.rm.f64 $0, #1, #2;", ssa.F64, 0, x, y)
	up := e.Instr("add.rp.f64 $0, #1, #2;", ssa.F64, 0, x, y)
	return e.Select(e.Resize(e.Bits(down), ssa.Pred, false), down, up)
}

func (e *expander) lane(v *ssa.Value, half ssa.Op) *ssa.Value {
	args := make([]*ssa.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = e.Emit(half, v.Type.Half(), arg)
	}
	return e.Emit(v.Op, v.Type.Half(), args...)
}

func (e *expander) signBits(v *ssa.Value) *ssa.Value {
	sign := int64(-1) << (v.Type.Bits() - 1)
	if v.Type.IsPacked() {
		sign |= 0x8000
	}
	x := e.Bits(v.Args[0])
	if v.Op == ssa.FNeg {
		x = e.BinaryConst(ssa.Xor, x, sign)
	} else {
		x = e.BinaryConst(ssa.And, x, ^sign)
	}
	if v.Op == ssa.CopySign {
		x = e.Binary(ssa.Or, x, e.BinaryConst(ssa.And, e.Bits(v.Args[1]), sign))
	}
	return e.Convert(ssa.Bitcast, v.Type, x)
}

// throughFMA serves sm_8x, whose only BF16 arithmetic is FMA.
func (e *expander) throughFMA(op ssa.Op, x, y *ssa.Value) *ssa.Value {
	const one, minusOne, minusZero = 0x3f803f80, 0xbf80bf80, 0x80008000
	e.Math = 0
	switch op {
	case ssa.FAdd:
		return e.Ternary(ssa.FMA, x, e.Const(x.Type, one), y)
	case ssa.FSub:
		return e.Ternary(ssa.FMA, y, e.Const(x.Type, minusOne), x)
	}
	return e.Ternary(ssa.FMA, x, y, e.Const(x.Type, minusZero))
}

// remainder is long division in binary, in which every step is exact.
func (e *expander) remainder(x, y *ssa.Value) *ssa.Value {
	e.Math = 0
	t := x.Type
	dividend, divisor := e.Unary(ssa.FAbs, x), e.Unary(ssa.FAbs, y)
	valid := e.Binary(ssa.And, e.Cmp(ssa.Lt, dividend, e.Float(t, math.Inf(1))), e.Cmp(ssa.Gt, divisor, e.Float(t, 0)))
	rest := e.Select(valid, dividend, e.Float(t, math.NaN()))

	// step grows to the largest divisor*2^n that fits, and then halves until it is below the divisor.
	step := e.loop(divisor, func(step *ssa.Value) (next, again *ssa.Value) {
		twice := e.Binary(ssa.FAdd, step, step)
		again = e.Cmp(ssa.Le, twice, rest)
		return e.Select(again, twice, step), again
	})
	before := e.Block
	rest = e.loop(rest, func(rest *ssa.Value) (next, again *ssa.Value) {
		current := e.Phi(t)
		current.AddIncoming(before, step)
		current.AddIncoming(e.Block, e.Binary(ssa.FMul, current, e.Float(t, 0.5)))
		next = e.Select(e.Cmp(ssa.Ge, rest, current), e.Binary(ssa.FSub, rest, current), rest)
		return next, e.Cmp(ssa.Gt, current, divisor)
	})
	return e.Binary(ssa.CopySign, rest, x)
}

func (e *expander) widen(x *ssa.Value) *ssa.Value { return e.Convert(ssa.FConvert, ssa.F32, x) }

func (e *expander) convertFloat(op ssa.Op, to ssa.Type, x *ssa.Value) *ssa.Value {
	switch from := x.Type; {
	case from == ssa.BF16 && to == ssa.F32:
		return e.Convert(ssa.Bitcast, to, e.BinaryConst(ssa.Shl, e.Resize(e.Bits(x), ssa.I32, false), 16))
	case from == ssa.F16 && to == ssa.F32:
		return nil
	case from == ssa.F16 || from == ssa.BF16:
		return e.Convert(op, to, e.widen(x))
	case from == ssa.F32 && to == ssa.BF16:
		return e.roundToBF16(x)
	case to == ssa.BF16:
		return e.Convert(ssa.FConvert, to, e.narrowToOdd(op, x))
	}
	return nil
}

func (e *expander) roundToBF16(x *ssa.Value) *ssa.Value {
	bits := e.Bits(x)
	odd := e.BinaryConst(ssa.And, e.BinaryConst(ssa.LShr, bits, 16), 1)
	rounded := e.Binary(ssa.Add, e.BinaryConst(ssa.Add, bits, 0x7fff), odd)
	rounded = e.Select(e.Cmp(ssa.Unordered, x, x), e.Const(ssa.I32, math.MaxInt32), rounded)
	return e.Slice(rounded, 2, ssa.BF16)
}

// narrowToOdd converts an F64 or an integer to an F32 whose lowest bit says
// whether anything was lost, so that it may be rounded again.
func (e *expander) narrowToOdd(op ssa.Op, x *ssa.Value) *ssa.Value {
	if x.Type < ssa.I32 {
		return e.Convert(op, ssa.F32, x)
	}
	kind, back := byte('s'), ssa.FToS
	switch op {
	case ssa.UToF:
		kind, back = 'u', ssa.FToU
	case ssa.FConvert:
		back = ssa.FConvert
	}
	cut := e.Instr("cvt.rz.f32"+e.machine.Suffix(kind, x.Type)+" $0, $1;", ssa.F32, 0, x)
	lost := e.Cmp(ssa.Ne, e.Convert(back, x.Type, cut), x)
	return e.Convert(ssa.Bitcast, ssa.F32, e.Binary(ssa.Or, e.Bits(cut), e.Resize(lost, ssa.I32, false)))
}
