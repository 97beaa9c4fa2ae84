package wide

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Shift is Shl, LShr or AShr by an I32.
func (b *Builder) Shift(op ssa.Op, x Int, count *ssa.Value) Int {
	bits := x.Bits
	if op != ssa.Shl || bits == 1 {
		x = b.Fill(x, op == ssa.AShr)
	}
	if bits <= 64 {
		return b.Extend(b.Of(b.Binary(op, x.Limbs[0], count)), bits, false)
	}
	// A limb of the result joins every limb of x, each shifted by its distance.
	// Counts past the width shift all bits out, so no case needs a branch.
	out := Int{b.Slice(len(x.Limbs)), bits}
	for i := range out.Limbs {
		for j, limb := range x.Limbs {
			switch {
			case op == ssa.Shl && j <= i:
				out.Limbs[i] = b.join(out.Limbs[i], b.slide(ssa.Shl, ssa.LShr, limb, count, 64*(i-j)))
			case op == ssa.AShr && j == len(x.Limbs)-1:
				out.Limbs[i] = b.join(out.Limbs[i], b.slide(ssa.AShr, ssa.Shl, limb, count, 64*(j-i)))
			case op != ssa.Shl && j >= i:
				out.Limbs[i] = b.join(out.Limbs[i], b.slide(ssa.LShr, ssa.Shl, limb, count, 64*(j-i)))
			}
		}
	}
	return out
}

// slide shifts v forth by count-distance, or back if that is negative.
func (b *Builder) slide(forth, back ssa.Op, v, count *ssa.Value, distance int) *ssa.Value {
	if count.Op == ssa.Const {
		switch n := int64(count.Uint()) - int64(distance); {
		case n == 0:
			return v
		case v.IsConst(0) || n <= -64 || n >= 64 && forth != ssa.AShr:
			return b.Const(v.Type, 0)
		case n < 0:
			return b.BinaryConst(back, v, -n)
		default:
			return b.BinaryConst(forth, v, min(n, 63))
		}
	}
	if distance == 0 {
		return b.Binary(forth, v, count)
	}
	far := b.Binary(forth, v, b.BinaryConst(ssa.Sub, count, int64(distance)))
	near := b.Binary(back, v, b.Binary(ssa.Sub, b.Const(ssa.I32, int64(distance)), count))
	if forth == ssa.AShr {
		return b.Select(b.CmpConst(ssa.UGe, count, int64(distance)), far, near)
	}
	return b.Binary(ssa.Or, far, near)
}

// join is Or, where x may be nil.
func (b *Builder) join(x, y *ssa.Value) *ssa.Value {
	switch {
	case x == nil || x.IsConst(0):
		return y
	case y.IsConst(0):
		return x
	}
	return b.Binary(ssa.Or, x, y)
}

// Funnel is FunnelLeft or FunnelRight.
func (b *Builder) Funnel(op ssa.Op, high, low, count Int) Int {
	bits := high.Bits
	if IsNative(bits) {
		return b.Of(b.Ternary(op, high.Limbs[0], low.Limbs[0], count.Limbs[0]))
	}
	if count = b.Fill(count, false); bits&(bits-1) == 0 {
		count = b.Arith(ssa.And, count, b.Constant(count.Bits, int64(bits-1)))
	} else {
		count = b.Arith(ssa.URem, count, b.Constant(count.Bits, int64(bits)))
	}
	left := b.To(count, ssa.I32, false)
	right := b.Binary(ssa.Sub, b.Const(ssa.I32, int64(bits)), left)
	if op == ssa.FunnelRight {
		left, right = right, left
	}
	return b.Arith(ssa.Or, b.Shift(ssa.Shl, high, left), b.Shift(ssa.LShr, low, right))
}

// Count is PopCount, LeadingZeros or TrailingZeros.
func (b *Builder) Count(op ssa.Op, x Int) Int {
	if IsNative(x.Bits) {
		return b.Of(b.Unary(op, x.Limbs[0]))
	}
	filled := b.Fill(x, false)
	n := b.count(op, filled)
	switch op {
	case ssa.LeadingZeros:
		n = b.BinaryConst(ssa.Sub, n, int64(filled.Bits-x.Bits))
	case ssa.TrailingZeros:
		n = b.BinaryConst(ssa.UMin, n, int64(x.Bits))
	}
	return b.Extend(b.Of(n), x.Bits, false)
}

// count is Count of a filled integer, as an I32.
func (b *Builder) count(op ssa.Op, x Int) (total *ssa.Value) {
	for i := range x.Limbs {
		limb := x.Limbs[i]
		if op == ssa.TrailingZeros {
			limb = x.Limbs[len(x.Limbs)-1-i]
		}
		n := b.Resize(b.Unary(op, limb), ssa.I32, false)
		switch {
		case i == 0:
			total = n
		case op == ssa.PopCount:
			total = b.Binary(ssa.Add, total, n)
		default:
			total = b.Select(b.CmpConst(ssa.Eq, limb, 0), b.BinaryConst(ssa.Add, total, 64), n)
		}
	}
	return total
}

// Reverse is ReverseBits or ReverseBytes.
func (b *Builder) Reverse(op ssa.Op, x Int) Int {
	if x.Bits == 1 {
		return x
	}
	out := Int{b.Slice(len(x.Limbs)), len(x.Limbs) * Container(x.Bits).Bits()}
	for i, limb := range x.Limbs {
		out.Limbs[i] = b.Unary(op, limb)
	}
	if slices.Reverse(out.Limbs); out.Bits == x.Bits {
		return out
	}
	return b.Extend(b.Shift(ssa.LShr, out, b.Const(ssa.I32, int64(out.Bits-x.Bits))), x.Bits, false)
}

// Piece is the low Bits bits of a value of Type, which is not an integer only
// if they are all of its bits.
type Piece struct {
	Type ssa.Type
	Bits int
}

// Regroup cuts the string of bits that values hold, the lowest first, into other
// pieces. Bits past its end are zero.
func (b *Builder) Regroup(values []*ssa.Value, from, to []Piece) []*ssa.Value {
	out := b.Slice(len(to))
	first, skip := 0, 0 // where the next piece starts in values
	for i, piece := range to {
		if first == len(from) {
			out[i] = b.Const(piece.Type, 0)
			continue
		}
		out[i] = b.piece(values[first:], from[first:], skip, piece)
		for skip += piece.Bits; first < len(from) && skip >= from[first].Bits; first++ {
			skip -= from[first].Bits
		}
	}
	return out
}

func (b *Builder) piece(values []*ssa.Value, from []Piece, skip int, want Piece) *ssa.Value {
	whole := func(p Piece) bool { return p.Bits >= 8 && p.Bits == b.Module.Bits(p.Type) }
	have := from[0]
	if whole(want) && whole(have) && skip%want.Bits == 0 {
		if have.Bits >= want.Bits {
			return b.as(b.part(values[0], skip, want.Bits), want.Type)
		}
		if n := want.Bits / have.Bits; n <= len(from) && !slices.ContainsFunc(from[:n], func(p Piece) bool { return p != have }) {
			return b.as(b.packAll(values[:n]), want.Type)
		}
	}
	t := max(Container(want.Bits), ssa.I32)
	var result *ssa.Value
	for i, at := 0, -skip; i < len(from) && at < want.Bits; i, at = i+1, at+from[i].Bits {
		// The last limb of a long integer may be wider than its bits would have on their own.
		x := Int{b.One(b.Resize(b.Bits(values[i]), Container(from[i].Bits), false)), from[i].Bits}
		if at < 0 {
			x = b.Shift(ssa.LShr, x, b.Const(ssa.I32, int64(-at)))
			x = b.Extend(x, from[i].Bits+at, false)
		}
		result = b.join(result, b.slide(ssa.Shl, ssa.LShr, b.To(x, t, false), b.Const(ssa.I32, int64(max(at, 0))), 0))
	}
	return b.as(b.Resize(result, b.Module.IntType(want.Type), false), want.Type)
}

func (b *Builder) as(v *ssa.Value, t ssa.Type) *ssa.Value { return b.Convert(ssa.Bitcast, t, v) }

// part halves v until the given bits are all that is left.
func (b *Builder) part(v *ssa.Value, skip, bits int) *ssa.Value {
	for half := b.Module.Bits(v.Type) / 2; half >= bits; half /= 2 {
		if !v.Type.IsPacked() {
			v = b.Bits(v)
		}
		op := ssa.Low
		if skip&half != 0 {
			op = ssa.High
		}
		v = b.Emit(op, v.Type.Half(), v)
	}
	return v
}

func (b *Builder) packAll(values []*ssa.Value) *ssa.Value {
	if len(values) == 1 {
		return values[0]
	}
	low, high := b.packAll(values[:len(values)/2]), b.packAll(values[len(values)/2:])
	if low.Op == ssa.Low && high.Op == ssa.High && isSame(low.Args[0], high.Args[0]) && low.Args[0].Type.IsInt() {
		return low.Args[0]
	}
	if low.Type != ssa.F16 && low.Type != ssa.BF16 {
		low, high = b.Bits(low), b.Bits(high)
	}
	return b.Pack(low, high)
}

// isSame reports whether x and y are one value, or the same part of one.
func isSame(x, y *ssa.Value) bool {
	return x == y || x.Op == y.Op && (x.Op == ssa.Low || x.Op == ssa.High) && isSame(x.Args[0], y.Args[0])
}
