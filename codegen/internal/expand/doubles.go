package expand

import "github.com/ptxtool/ptxtool/codegen/ssa"

// Under map_f64_to_f32, a double is a float in the low half of its register (manual 11.1.2).
// Hosts, initialisers and code that looks at bits all expect IEEE doubles, so
// only registers hold that form: it is converted wherever its bits could be seen.

// DoublesAsBits has memory accesses and kernel parameters carry each F64 as an I64.
// Func then expands the Bitcasts that are left into conversions.
func DoublesAsBits(f *ssa.Func) bool {
	return f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		isSwap := v.Op == ssa.Atomic && v.Update == ssa.AtomicSwap
		if (v.Op == ssa.Store || isSwap) && v.Args[1].Type == ssa.F64 {
			v.Args[1] = b.Bits(v.Args[1])
		}
		if v.Type != ssa.F64 || v.Op != ssa.Load && !isSwap && (v.Op != ssa.Arg || !f.Kernel) {
			return v
		}
		return b.Convert(ssa.Bitcast, ssa.F64, rebuilt(b, v, ssa.I64))
	})
}

// rebuilt builds an access or an argument like v, of type t.
func rebuilt(b *ssa.Builder, v *ssa.Value, t ssa.Type) *ssa.Value {
	w := b.Emit(v.Op, t, v.Args...)
	w.Int, w.Flags, w.Access = v.Int, v.Flags, v.Access
	return w
}

// In the high word of a double:
const (
	signBit        = -1 << 31
	rebias         = (1023 - 127) << 20 // takes the exponent of a float to that of a double
	doubleOne      = 1 << 20            // the unit of the exponent
	doubleInfinity = 0x7ff * doubleOne
	floatInfinity  = 0xff * doubleOne // before rebias
	fractionGap    = 52 - 23
)

// doubleToBits returns the IEEE bits of a mapped double. These targets have no subnormal floats.
func (e *expander) doubleToBits(x *ssa.Value) *ssa.Value {
	word := func(n int64) *ssa.Value { return e.Const(ssa.I32, n) }
	single := e.Bits(e.Convert(ssa.FConvert, ssa.F32, x))
	size := e.BinaryConst(ssa.LShr, e.BinaryConst(ssa.And, single, ^signBit), 32-fractionGap)
	bias := e.Select(e.CmpConst(ssa.Lt, size, floatInfinity), word(rebias), word(doubleInfinity-floatInfinity))
	isZero := e.CmpConst(ssa.Lt, size, doubleOne)
	high := e.Select(isZero, word(0), e.Binary(ssa.Add, size, bias))
	low := e.Select(isZero, word(0), e.BinaryConst(ssa.Shl, single, fractionGap))
	return e.Pack(low, e.Binary(ssa.Or, high, e.BinaryConst(ssa.And, single, signBit)))
}

// doubleFromBits returns the mapped double that is nearest to an IEEE one.
func (e *expander) doubleFromBits(x *ssa.Value) *ssa.Value {
	word := func(n int64) *ssa.Value { return e.Const(ssa.I32, n) }
	low, high := e.Slice(x, 0, ssa.I32), e.Slice(x, 4, ssa.I32)
	size := e.BinaryConst(ssa.And, high, ^signBit)
	single := e.BinaryConst(ssa.Shl, e.BinaryConst(ssa.Add, size, -rebias), 32-fractionGap)
	single = e.Binary(ssa.Or, single, e.BinaryConst(ssa.LShr, low, fractionGap))
	// What is cut off carries if it is over a half, or is a half and the rest is odd.
	cut := e.Binary(ssa.Add, e.BinaryConst(ssa.And, low, 1<<fractionGap-1), e.BinaryConst(ssa.And, single, 1))
	single = e.Binary(ssa.Add, single, e.Resize(e.CmpConst(ssa.Gt, cut, 1<<(fractionGap-1)), ssa.I32, false))

	isNaN := e.CmpConst(ssa.Gt, e.Binary(ssa.Or, size, e.BinaryConst(ssa.UMin, low, 1)), doubleInfinity)
	single = e.Select(e.CmpConst(ssa.Lt, size, rebias+doubleOne), word(0), single)
	single = e.Select(e.CmpConst(ssa.Lt, size, rebias+floatInfinity), single, e.Select(isNaN, word(0x7fc00000), word(0x7f800000)))
	single = e.Binary(ssa.Or, single, e.BinaryConst(ssa.And, high, signBit))
	return e.Convert(ssa.FConvert, ssa.F64, e.Convert(ssa.Bitcast, ssa.F32, single))
}
