package engine

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// An affine value is Base + DX*%tid.x + DY*%tid.y, wrapped to its width.

// affineRule does an op on sources that are uniform or affine, if the result is one of those.
type affineRule func(b *block, o *op, x, y, z *vec.Value) bool

// affineRuleOf is asked only about mnemonics that have a vector kernel.
func affineRuleOf(m *isa.Mnemonic) affineRule {
	t := m.Types[len(m.Types)-1]
	if t.Bits() < 32 || t.IsFloat() || m.Types[0].IsFloat() || m.Types[0].Bits() < 32 || m.Has(".hi") || m.Has(".sat") {
		return nil
	}
	n := number{wide: t.Bits() == 64, signed: t.IsSigned()}
	switch m.Opcode {
	case "add":
		return addAffine
	case "sub":
		return subtractAffine
	case "mul", "mad":
		if m.Has(".wide") {
			return n.multiplyWide
		}
		return multiplyAffine
	case "shl":
		return n.shiftLeft
	case "shr":
		return n.shiftRight
	case "and":
		return n.and
	case "or":
		return n.or
	case "cvt":
		return n.convert
	case "selp":
		return selectAffine
	case "setp":
		return n.comparison(m)
	}
	return nil
}

func addAffine(b *block, o *op, x, y, _ *vec.Value) bool {
	b.setAffine(o.d, x.Base+y.Base, x.DX+y.DX, x.DY+y.DY)
	return true
}

func subtractAffine(b *block, o *op, x, y, _ *vec.Value) bool {
	b.setAffine(o.d, x.Base-y.Base, x.DX-y.DX, x.DY-y.DY)
	return true
}

func multiplyAffine(b *block, o *op, x, y, z *vec.Value) bool {
	if y.Form != vec.Uniform {
		x, y = y, x
	}
	if y.Form != vec.Uniform {
		return false
	}
	b.setAffine(o.d, x.Base*y.Base+z.Base, x.DX*y.Base+z.DX, x.DY*y.Base+z.DY)
	return true
}

func selectAffine(b *block, o *op, x, y, p *vec.Value) bool {
	if p.Base&1 == 0 {
		x = y
	}
	b.move(o.d, x)
	return true
}

// number is an integer type of 32 or 64 bits.
type number struct{ wide, signed bool }

// line is an affine value that does not wrap anywhere in the block, with its extremes.
type line struct{ base, dx, dy, low, high int64 }

func (n number) line(b *block, v *vec.Value) (l line, ok bool) {
	least, most := int64(0), int64(math.MaxUint32)
	switch {
	case n.wide:
		const limit = 1 << 50 // so that nothing below overflows
		l.base, l.dx, l.dy, most = int64(v.Base), int64(v.DX), int64(v.DY), math.MaxInt64
		if uint64(l.base+limit<<10) > limit<<11 || uint64(l.dx+limit)|uint64(l.dy+limit) >= 2*limit {
			return l, false
		}
		if n.signed {
			least = math.MinInt64
		}
	case n.signed:
		l.base, l.dx, l.dy = int64(int32(v.Base)), int64(int32(v.DX)), int64(int32(v.DY))
		least, most = math.MinInt32, math.MaxInt32
	default:
		l.base, l.dx, l.dy = int64(uint32(v.Base)), int64(int32(v.DX)), int64(int32(v.DY))
	}
	across, down := l.dx*int64(b.shape[0]-1), l.dy*int64(b.shape[1]-1)
	l.low, l.high = l.base+min(0, across)+min(0, down), l.base+max(0, across)+max(0, down)
	return l, least <= l.low && l.high <= most
}

func (n number) multiplyWide(b *block, o *op, x, y, z *vec.Value) bool {
	if y.Form != vec.Uniform {
		x, y = y, x
	}
	l, ok := n.line(b, x)
	if !ok || y.Form != vec.Uniform {
		return false
	}
	by := int64(uint32(y.Base))
	if n.signed {
		by = int64(int32(y.Base))
	}
	b.setAffine(o.d, uint64(l.base*by)+z.Base, uint64(l.dx*by)+z.DX, uint64(l.dy*by)+z.DY)
	return true
}

func (n number) convert(b *block, o *op, x, _, _ *vec.Value) bool {
	if n.wide {
		b.setAffine(o.d, x.Base, x.DX, x.DY)
		return true
	}
	l, ok := n.line(b, x)
	if ok {
		b.setAffine(o.d, uint64(l.base), uint64(l.dx), uint64(l.dy))
	}
	return ok
}

func (n number) shiftLeft(b *block, o *op, x, y, _ *vec.Value) bool {
	if y.Form != vec.Uniform {
		return false
	}
	by := uint32(y.Base)
	b.setAffine(o.d, x.Base<<by, x.DX<<by, x.DY<<by)
	return true
}

func (n number) shiftRight(b *block, o *op, x, y, _ *vec.Value) bool {
	l, ok := n.line(b, x)
	switch by := uint32(y.Base); {
	case !ok || y.Form != vec.Uniform:
		return false
	case l.low>>by == l.high>>by:
		b.setUniform(o.d, uint64(l.low>>by))
	case uint32(bits.TrailingZeros64(uint64(l.dx|l.dy))) >= by:
		b.setAffine(o.d, uint64(l.base>>by), uint64(l.dx>>by), uint64(l.dy>>by))
	default:
		return false
	}
	return true
}

// changing returns the bits that may differ between threads, if the other value is uniform.
func (n number) changing(b *block, x, y *vec.Value) (varied *vec.Value, fixed, changing uint64, ok bool) {
	if y.Form != vec.Uniform {
		x, y = y, x
	}
	l, ok := n.line(b, x)
	changing = (1<<bits.Len64(uint64(l.low^l.high)) - 1) &^ (1<<bits.TrailingZeros64(uint64(l.dx|l.dy)) - 1)
	return x, y.Base, changing, ok && y.Form == vec.Uniform
}

func (n number) and(b *block, o *op, x, y, _ *vec.Value) bool {
	v, mask, changing, ok := n.changing(b, x, y)
	return ok && keepBits(b, o, v, mask&changing, changing, v.Base&mask)
}

func (n number) or(b *block, o *op, x, y, _ *vec.Value) bool {
	v, mask, changing, ok := n.changing(b, x, y)
	return ok && keepBits(b, o, v, changing&^mask, changing, v.Base|mask)
}

// keepBits finishes an and or an or that keeps all of the changing bits, or none.
func keepBits(b *block, o *op, v *vec.Value, kept, changing, base uint64) bool {
	switch kept {
	case changing:
		b.setAffine(o.d, base, v.DX, v.DY)
	case 0:
		b.setUniform(o.d, base)
	default:
		return false
	}
	return true
}

// comparison settles a setp whose sources lie in ranges that do not overlap.
func (n number) comparison(m *isa.Mnemonic) affineRule {
	// Where the ranges only touch, the comparison may still go one way for all.
	belowIfEqual := m.Has(".le") || m.Has(".ls") || m.Has(".gt") || m.Has(".hi")
	aboveIfEqual := m.Has(".ge") || m.Has(".hs") || m.Has(".lt") || m.Has(".lo")
	return func(b *block, o *op, x, y, _ *vec.Value) bool {
		left, leftOK := n.line(b, x)
		right, rightOK := n.line(b, y)
		if leftOK && rightOK && (left.high < right.low || left.low > right.high ||
			belowIfEqual && left.high == right.low || aboveIfEqual && left.low == right.high) {
			b.setUniform(o.d, o.scalar(x.Base, y.Base, 0, 0))
			return true
		}
		return false
	}
}
