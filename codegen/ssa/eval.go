package ssa

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/internal/float"
)

// Eval returns what v gives when its arguments have the given bits. Both are
// sign-extended, as Const holds them. It reports false if v has effects,
// divides by zero or depends on an address.
func Eval(v *Value, args ...int64) (int64, bool) {
	if len(args) == 0 || len(args) > 3 {
		return 0, false
	}
	var a [3]int64
	copy(a[:], args)
	result, ok := eval(v, v.Args[0].Type, a[0], a[1], a[2])
	return signExtend(result, v.Type), ok
}

func signExtend(x int64, t Type) int64 {
	unused := (64 - t.Bits()) % 64
	return x << unused >> unused
}

func zeroExtend(x int64, t Type) uint64 {
	unused := (64 - t.Bits()) % 64
	return uint64(x) << unused >> unused
}

func eval(v *Value, from Type, x, y, z int64) (int64, bool) {
	switch {
	case v.Op.IsIntArithmetic():
		return evalInt(v.Op, v.Type, x, y, z)
	case v.Op.IsFloatArithmetic():
		return evalFloat(v.Op, v.Type, x, y, z)
	}
	switch v.Op {
	case Copy, Freeze, Trunc, SExt, Bitcast, Low:
		return x, true
	case ZExt:
		return int64(zeroExtend(x, from)), true
	case High:
		return x >> v.Type.Bits(), true
	case Pack:
		return int64(zeroExtend(x, from)) | y<<from.Bits(), true
	case Select:
		return y&x | z&^x, true
	case MulAdd:
		return x*y + z, true
	case SMulWide:
		return x * y, true
	case UMulWide:
		return int64(zeroExtend(x, from) * zeroExtend(y, from)), true
	case Cmp:
		return evalCmp(v.Cond(), from, x, y)
	case FConvert, SToF, UToF, FToS, FToU:
		return evalConversion(v.Op, from, v.Type, x)
	}
	return 0, false
}

func evalInt(op Op, t Type, x, y, z int64) (int64, bool) {
	ux, uy, width := zeroExtend(x, t), zeroExtend(y, t), t.Bits()
	if SDiv <= op && op <= URem && y == 0 {
		return 0, false
	}
	var r uint64
	switch op {
	case Add:
		r = ux + uy
	case Sub:
		r = ux - uy
	case Mul:
		r = ux * uy
	case SMulHi, UMulHi:
		high, low := bits.Mul64(ux, uy)
		if r = high<<(64-width) | low>>width; op == SMulHi {
			r -= uint64(x>>63&y + y>>63&x)
		}
	case SDiv:
		r = uint64(x / y)
	case UDiv:
		r = ux / uy
	case SRem:
		r = uint64(x % y)
	case URem:
		r = ux % uy
	case SMin:
		r = uint64(min(x, y))
	case SMax:
		r = uint64(max(x, y))
	case UMin:
		r = min(ux, uy)
	case UMax:
		r = max(ux, uy)
	case Abs:
		r = uint64(max(x, -x))
	case And:
		r = ux & uy
	case Or:
		r = ux | uy
	case Xor:
		r = ux ^ uy
	case Shl:
		r = ux << uint32(y)
	case LShr:
		r = ux >> uint32(y)
	case AShr:
		r = uint64(x >> uint32(y))
	case FunnelLeft:
		count := int(z) & (width - 1)
		r = ux<<count | uy>>(width-count)
	case FunnelRight:
		count := int(z) & (width - 1)
		r = ux<<(width-count) | uy>>count
	case PopCount:
		r = uint64(bits.OnesCount64(ux))
	case LeadingZeros:
		r = uint64(width - bits.Len64(ux))
	case TrailingZeros:
		r = uint64(min(bits.TrailingZeros64(ux), width))
	case ReverseBits:
		r = bits.Reverse64(ux) >> (64 - width)
	case ReverseBytes:
		r = bits.ReverseBytes64(ux) >> (64 - width)
	}
	return int64(r), true
}

func formatOf(t Type) float.Format {
	return [...]float.Format{F16: float.F16, BF16: float.BF16, F32: float.F32, F64: float.F64}[t]
}

func toFloat(x int64, t Type) float64 { return formatOf(t).Value(zeroExtend(x, t)) }

// fromFloat gives each NaN the same bits on every host.
func fromFloat(x float64, t Type) int64 { return int64(formatOf(t).Round(x, float.Nearest)) }

// evalFloat works in float64, which is wide enough that rounding twice does no harm but in FMA.
func evalFloat(op Op, t Type, xBits, yBits, zBits int64) (int64, bool) {
	if t.IsPacked() {
		low, _ := evalFloat(op, t.Half(), xBits, yBits, zBits)
		high, _ := evalFloat(op, t.Half(), xBits>>16, yBits>>16, zBits>>16)
		return low&0xffff | high<<16, true
	}
	x, y, sign := toFloat(xBits, t), toFloat(yBits, t), int64(1)<<(t.Bits()-1)
	var r float64
	switch op {
	case FNeg:
		return xBits ^ sign, true
	case FAbs:
		return xBits &^ sign, true
	case CopySign:
		return xBits&^sign | yBits&sign, true
	case FMA:
		return int64(formatOf(t).FMA(uint64(xBits), uint64(yBits), uint64(zBits), float.Nearest)), true
	case FAdd:
		r = x + y
	case FSub:
		r = x - y
	case FMul:
		r = x * y
	case FDiv:
		r = x / y
	case FRem:
		r = math.Mod(x, y)
	case FMin:
		r = min(orElse(x, y), orElse(y, x))
	case FMax:
		r = max(orElse(x, y), orElse(y, x))
	case FMinimum:
		r = min(x, y)
	case FMaximum:
		r = max(x, y)
	case Sqrt:
		r = math.Sqrt(x)
	case Floor:
		r = math.Floor(x)
	case Ceil:
		r = math.Ceil(x)
	case RoundToZero:
		r = math.Trunc(x)
	case RoundToEven:
		r = math.RoundToEven(x)
	case RoundAway:
		r = math.Round(x)
	}
	return fromFloat(r, t), true
}

func orElse(x, ifNaN float64) float64 {
	if math.IsNaN(x) {
		return ifNaN
	}
	return x
}

func evalCmp(cond Cond, t Type, x, y int64) (int64, bool) {
	order := cmp.Compare(x, y)
	switch {
	case t.IsFloat():
		fx, fy := toFloat(x, t), toFloat(y, t)
		if order = cmp.Compare(fx, fy); math.IsNaN(fx) || math.IsNaN(fy) {
			order = 2
		}
	case cond&Unsigned != 0:
		order = cmp.Compare(uint64(x), uint64(y))
	}
	if cond&[...]Cond{Lt, Eq, Gt, Unordered}[order+1] != 0 {
		return -1, true
	}
	return 0, true
}

func evalConversion(op Op, from, to Type, x int64) (int64, bool) {
	switch op {
	case FConvert:
		return fromFloat(toFloat(x, from), to), true
	case SToF:
		return int64(formatOf(to).Scaled(x < 0, uint64(max(x, -x)), 0, float.Nearest)), true
	case UToF:
		return int64(formatOf(to).Scaled(false, zeroExtend(x, from), 0, float.Nearest)), true
	}
	f, limit, least := toFloat(x, from), math.Ldexp(1, to.Bits()-1), int64(-1)<<(to.Bits()-1)
	switch {
	case math.IsNaN(f), op == FToU && f <= 0:
		return 0, true
	case op == FToU && f >= 2*limit:
		return -1, true
	case op == FToU:
		return int64(uint64(f)), true
	case f >= limit:
		return ^least, true
	case f <= -limit:
		return least, true
	}
	return int64(f), true
}
