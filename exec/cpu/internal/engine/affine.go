package engine

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// An affine value is Base + DX*x + DY*y, wrapped to its width, where x and y
// are a lane's column and row. Each function here runs an op in a few scalar
// steps if its result is affine or uniform, and leaves the rest to runVector.

// shortcut returns the way to run a mnemonic that has a vector kernel.
func shortcut(m *isa.Mnemonic) runFunc {
	t := m.Types[len(m.Types)-1]
	switch {
	case m.Opcode == "selp":
		return runSelect
	case t.Bits() < 32 || t.IsFloat() || m.Types[0].IsFloat() || m.Types[0].Bits() < 32 || m.Has(".hi") && m.Opcode != "setp":
		return runVector
	}
	n := number{wide: t.Bits() == 64, signed: t.IsSigned()}
	switch m.Opcode {
	case "add":
		return runAdd
	case "sub":
		return runSubtract
	case "mul", "mad":
		if m.Has(".wide") {
			return n.multiplyWide()
		}
		return runMultiply
	case "shl":
		return runShiftLeft
	case "shr":
		return n.shiftRight()
	case "and", "or":
		return n.masking(m.Opcode == "or")
	case "cvt":
		return n.convert()
	case "setp":
		return n.comparison(m)
	}
	return runVector
}

func runAdd(b *block, o *op) {
	if x, y := b.reg(o.a), b.reg(o.b); (x.Form|y.Form)&vec.Varying == 0 {
		b.setAffine(o.d, x.Base+y.Base, x.DX+y.DX, x.DY+y.DY)
		return
	}
	runVector(b, o)
}

func runSubtract(b *block, o *op) {
	if x, y := b.reg(o.a), b.reg(o.b); (x.Form|y.Form)&vec.Varying == 0 {
		b.setAffine(o.d, x.Base-y.Base, x.DX-y.DX, x.DY-y.DY)
		return
	}
	runVector(b, o)
}

// scaled returns the sources of an op that commutes, if one is uniform and the other is not varying.
func (b *block) scaled(o *op) (v *vec.Value, by uint64, ok bool) {
	x, y := b.reg(o.a), b.reg(o.b)
	if y.Form != vec.Uniform {
		x, y = y, x
	}
	return x, y.Base, y.Form|x.Form&vec.Varying == 0
}

func runMultiply(b *block, o *op) {
	x, by, ok := b.scaled(o)
	if z := b.reg(o.c); ok && z.Form != vec.Varying {
		b.setAffine(o.d, x.Base*by+z.Base, x.DX*by+z.DX, x.DY*by+z.DY)
		return
	}
	runVector(b, o)
}

func runShiftLeft(b *block, o *op) {
	if x, y := b.reg(o.a), b.reg(o.b); y.Form|x.Form&vec.Varying == 0 {
		by := uint32(y.Base)
		b.setAffine(o.d, x.Base<<by, x.DX<<by, x.DY<<by)
		return
	}
	runVector(b, o)
}

func runSelect(b *block, o *op) {
	switch p := b.reg(o.c); {
	case p.Form != vec.Uniform:
		runVector(b, o)
	case p.Base&1 != 0:
		b.move(o.d, b.reg(o.a))
	default:
		b.move(o.d, b.reg(o.b))
	}
}

// number is an integer type of 32 or 64 bits.
type number struct{ wide, signed bool }

func (n number) value(x uint64) int64 {
	switch {
	case n.wide:
		return int64(x)
	case n.signed:
		return int64(int32(x))
	}
	return int64(uint32(x))
}

// rank maps the numbers to int64s in the same order.
func (n number) rank(x uint64) int64 { return n.value(x ^ bit(n.wide && !n.signed)<<63) }

func (n number) slope(x uint64) int64 { return number{n.wide, true}.value(x) }

// extent returns the extremes of a value, if it is affine and wraps nowhere in the block.
func (n number) extent(b *block, v *vec.Value) (low, high int64, ok bool) {
	base := n.value(v.Base)
	if v.Form&vec.Affine == 0 {
		return base, base, v.Form == vec.Uniform && (n.signed || base >= 0)
	}
	dx, dy := n.slope(v.DX), n.slope(v.DY)
	across, down := dx*int64(b.shape[0]-1), dy*int64(b.shape[1]-1)
	low, high = base+min(0, across)+min(0, down), base+max(0, across)+max(0, down)
	if !n.wide {
		return low, high, n.value(uint64(low)) == low && n.value(uint64(high)) == high
	}
	const limit = 1 << 48 // below this nothing above has overflowed
	return low, high, uint64(base>>12+limit)|uint64(dx+limit)|uint64(dy+limit) < 2*limit && (n.signed || low >= 0)
}

func (n number) multiplyWide() runFunc {
	return func(b *block, o *op) {
		x, factor, ok := b.scaled(o)
		z := b.reg(o.c)
		if ok && x.Form != vec.Uniform {
			_, _, ok = n.extent(b, x)
		}
		if !ok || z.Form == vec.Varying {
			runVector(b, o)
			return
		}
		by := n.value(factor)
		b.setAffine(o.d, uint64(n.value(x.Base)*by)+z.Base, uint64(n.slope(x.DX)*by)+z.DX, uint64(n.slope(x.DY)*by)+z.DY)
	}
}

func (n number) convert() runFunc {
	return func(b *block, o *op) {
		x := b.reg(o.a)
		if _, _, ok := n.extent(b, x); ok || n.wide && x.Form != vec.Varying {
			b.setAffine(o.d, uint64(n.value(x.Base)), uint64(n.slope(x.DX)), uint64(n.slope(x.DY)))
			return
		}
		runVector(b, o)
	}
}

func (n number) shiftRight() runFunc {
	return func(b *block, o *op) {
		x, y := b.reg(o.a), b.reg(o.b)
		if x.Form|y.Form == vec.Uniform && !n.wide {
			b.setUniform(o.d, uint64(n.value(x.Base)>>uint32(y.Base)))
			return
		}
		low, high, ok := n.extent(b, x)
		switch by := uint32(y.Base); {
		case !ok || y.Form != vec.Uniform:
			runVector(b, o)
		case low>>by == high>>by:
			b.setUniform(o.d, uint64(low>>by))
		case uint32(bits.TrailingZeros64(uint64(n.slope(x.DX)|n.slope(x.DY)))) >= by:
			b.setAffine(o.d, uint64(n.value(x.Base)>>by), uint64(n.slope(x.DX)>>by), uint64(n.slope(x.DY)>>by))
		default:
			runVector(b, o)
		}
	}
}

// masking runs an and or an or that keeps all of the bits that differ between lanes, or none.
func (n number) masking(isOr bool) runFunc {
	return func(b *block, o *op) {
		x, mask, ok := b.scaled(o)
		if !ok {
			runVector(b, o)
			return
		}
		low, high, ok := n.extent(b, x)
		changing := uint64(1<<bits.Len64(uint64(low^high))-1) & (math.MaxUint64 << bits.TrailingZeros64(x.DX|x.DY))
		base, kept := x.Base&mask, changing&mask
		if isOr {
			base, kept = x.Base|mask, changing&^mask
		}
		switch {
		case ok && kept == 0:
			b.setUniform(o.d, base)
		case ok && kept == changing:
			b.setAffine(o.d, base, x.DX, x.DY)
		default:
			runVector(b, o)
		}
	}
}

// comparison settles a setp that has one outcome over the whole ranges of its sources.
func (n number) comparison(m *isa.Mnemonic) runFunc {
	const below, equal, above = 1, 2, 4
	var holds uint64
	switch m.Modifiers[0] {
	case ".lt", ".lo":
		holds = below
	case ".le", ".ls":
		holds = below | equal
	case ".eq":
		holds = equal
	case ".ne":
		holds = below | above
	case ".ge", ".hs":
		holds = equal | above
	default:
		holds = above
	}
	return func(b *block, o *op) {
		x, y := b.reg(o.a), b.reg(o.b)
		if x.Form|y.Form == vec.Uniform {
			first, second := n.rank(x.Base), n.rank(y.Base)
			b.setUniform(o.d, holds>>(bit(first >= second)+bit(first > second))&1)
			return
		}
		if (x.Form|y.Form)&vec.Varying == 0 {
			xLow, xHigh, xOK := n.extent(b, x)
			yLow, yHigh, yOK := n.extent(b, y)
			possible := below*bit(xLow < yHigh) | equal*(bit(xLow <= yHigh)&bit(yLow <= xHigh)) | above*bit(xHigh > yLow)
			if xOK && yOK && (possible&holds == 0 || possible&^holds == 0) {
				b.setUniform(o.d, bit(possible&holds != 0))
				return
			}
			if xOK && yOK && y.Form == vec.Uniform && b.countsLanes(x) {
				v := b.target(o.d)
				b.bits(v).Around(int(yLow-xLow), holds&below != 0, holds&equal != 0, holds&above != 0)
				b.commit(o.d, v)
				return
			}
		}
		runVector(b, o)
	}
}

// countsLanes reports whether an affine value rises by one from lane to lane.
func (b *block) countsLanes(v *vec.Value) bool {
	return v.DX == 1 && b.shape[2] == 1 && (b.shape[1] == 1 || v.DY == uint64(b.shape[0]))
}
