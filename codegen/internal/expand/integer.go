package expand

import "github.com/ptxtool/ptxtool/codegen/ssa"

func (e *expander) integer(v *ssa.Value) *ssa.Value {
	switch x := v.Args[0]; {
	case v.Op == ssa.FunnelLeft || v.Op == ssa.FunnelRight:
		return e.funnel(v.Op, x, v.Args[1], v.Args[2])
	case v.Op >= ssa.SDiv && v.Op <= ssa.URem: // of I8; ptxas divides 16 bits sooner than 32
		signed := v.Op == ssa.SDiv || v.Op == ssa.SRem
		return e.Resize(e.Binary(v.Op, e.Resize(x, ssa.I16, signed), e.Resize(v.Args[1], ssa.I16, signed)), v.Type, false)
	case v.Type < ssa.I32:
		return e.Resize(e.promoted(v), v.Type, false)
	case len(v.Args) > 1:
		return nil
	case v.Type == ssa.I64:
		return e.countBits64(v.Op, x)
	default:
		return e.countBits32(v.Op, x)
	}
}

// shiftedOut returns the result of a shift by a constant that leaves no bit, which in PTX would read as a mistake.
func (e *expander) shiftedOut(v *ssa.Value) *ssa.Value {
	switch {
	case v.Op < ssa.Shl || v.Op > ssa.AShr || v.Args[1].Op != ssa.Const || v.Args[1].Uint() < uint64(v.Type.Bits()):
		return nil
	case v.Op == ssa.AShr:
		return e.BinaryConst(ssa.AShr, v.Args[0], int64(v.Type.Bits()-1))
	}
	return e.Const(v.Type, 0)
}

// promoted computes an I8 or I16 operation in the low bits of an I32.
func (e *expander) promoted(v *ssa.Value) *ssa.Value {
	signed := false
	switch v.Op {
	case ssa.SMulHi, ssa.SMin, ssa.SMax, ssa.Abs, ssa.AShr:
		signed = true
	}
	x, width := e.Resize(v.Args[0], ssa.I32, signed), int64(v.Type.Bits())
	switch v.Op {
	case ssa.Abs, ssa.PopCount:
		return e.Unary(v.Op, x)
	case ssa.LeadingZeros:
		return e.BinaryConst(ssa.Add, e.Unary(v.Op, x), width-32)
	case ssa.TrailingZeros:
		return e.Unary(v.Op, e.BinaryConst(ssa.Or, x, 1<<width))
	case ssa.ReverseBits, ssa.ReverseBytes:
		return e.BinaryConst(ssa.LShr, e.Unary(v.Op, x), 32-width)
	}
	y := e.Resize(v.Args[1], ssa.I32, signed)
	if v.Op == ssa.SMulHi || v.Op == ssa.UMulHi {
		return e.BinaryConst(ssa.LShr, e.Binary(ssa.Mul, x, y), width)
	}
	return e.Binary(v.Op, x, y)
}

func (e *expander) funnel(op ssa.Op, high, low, count *ssa.Value) *ssa.Value {
	width := int64(high.Type.Bits())
	if width == 64 && count.Op == ssa.Const && e.machine.Has("shf.l.wrap.b32") {
		return e.funnel64(op, high, low, count.Int&63)
	}
	count = e.BinaryConst(ssa.And, count, width-1)
	rest := e.Binary(ssa.Sub, e.Const(ssa.I32, width), count)
	if op == ssa.FunnelRight {
		count, rest = rest, count
	}
	return e.Binary(ssa.Or, e.Binary(ssa.Shl, high, count), e.Binary(ssa.LShr, low, rest))
}

// funnel64 picks the three words that a constant shift draws on.
func (e *expander) funnel64(op ssa.Op, high, low *ssa.Value, count int64) *ssa.Value {
	var words [4]*ssa.Value
	words[0], words[1] = e.Unpack(low)
	words[2], words[3] = e.Unpack(high)
	first := count / 32
	if op == ssa.FunnelLeft {
		first = 1 - first
	}
	w, n := words[first:], e.Const(ssa.I32, count%32)
	return e.Pack(e.Ternary(op, w[1], w[0], n), e.Ternary(op, w[2], w[1], n))
}

func (e *expander) countBits64(op ssa.Op, x *ssa.Value) *ssa.Value {
	low, high := e.Unpack(x)
	var count *ssa.Value
	switch op {
	case ssa.ReverseBits, ssa.ReverseBytes:
		return e.Pack(e.Unary(op, high), e.Unary(op, low))
	case ssa.PopCount:
		count = e.Binary(ssa.Add, e.Unary(op, low), e.Unary(op, high))
	default:
		near, far := high, low
		if op == ssa.TrailingZeros {
			near, far = low, high
		}
		empty := e.CmpConst(ssa.Eq, near, 0)
		skipped := e.Select(empty, e.Const(ssa.I32, 32), e.Const(ssa.I32, 0))
		count = e.Binary(ssa.Add, e.Unary(op, e.Select(empty, far, near)), skipped)
	}
	return e.Resize(count, ssa.I64, false)
}

func (e *expander) countBits32(op ssa.Op, x *ssa.Value) *ssa.Value {
	shifted := func(x *ssa.Value, n int64) *ssa.Value { return e.BinaryConst(ssa.LShr, x, n) }
	masked := func(x *ssa.Value, mask int64) *ssa.Value { return e.BinaryConst(ssa.And, x, mask) }
	// exchange swaps the groups of n bits that mask selects with their upper neighbours.
	exchange := func(x *ssa.Value, n, mask int64) *ssa.Value {
		return e.Binary(ssa.Or, masked(shifted(x, n), mask), e.BinaryConst(ssa.Shl, masked(x, mask), n))
	}
	switch op {
	case ssa.TrailingZeros:
		if e.machine.Has("brev.b32") {
			return e.Unary(ssa.LeadingZeros, e.Unary(ssa.ReverseBits, x))
		}
		return e.Unary(ssa.PopCount, e.Binary(ssa.And, e.Not(x), e.BinaryConst(ssa.Add, x, -1)))
	case ssa.LeadingZeros:
		for n := int64(1); n < 32; n *= 2 {
			x = e.Binary(ssa.Or, x, shifted(x, n))
		}
		return e.Unary(ssa.PopCount, e.Not(x))
	case ssa.PopCount:
		x = e.Binary(ssa.Sub, x, masked(shifted(x, 1), 0x55555555))
		x = e.Binary(ssa.Add, masked(x, 0x33333333), masked(shifted(x, 2), 0x33333333))
		x = masked(e.Binary(ssa.Add, x, shifted(x, 4)), 0x0f0f0f0f)
		return shifted(e.BinaryConst(ssa.Mul, x, 0x01010101), 24)
	case ssa.ReverseBits:
		return e.Unary(ssa.ReverseBytes, exchange(exchange(exchange(x, 1, 0x55555555), 2, 0x33333333), 4, 0x0f0f0f0f))
	case ssa.ReverseBytes:
		if e.machine.Has("prmt.b32") {
			return e.Instr("prmt.b32 $0, $1, 0, 0x0123;", ssa.I32, 0, x)
		}
		return exchange(exchange(x, 8, 0x00ff00ff), 16, 0xffff)
	}
	return nil
}
