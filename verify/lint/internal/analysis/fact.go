package analysis

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Origins is a set of what a value may be.
type Origins uint16

// The origins. Each of the first six is an address within a space, and has a
// Generic twin.
const (
	Global Origins = 1 << iota
	Shared
	Local
	Const
	Param // of a kernel
	Frame // a .param of a device function, which is in .local once its address is taken

	Host  Origins = 1 << 12 // a parameter of a kernel that is as wide as a pointer
	Plain Origins = 1 << 13 // anything else

	// Windows are the spaces whose addresses are small offsets, unlike their generic twins.
	Windows = Shared | Local | Const | Param | Frame

	// GenericShift is how far the generic twin of each space lies above it.
	GenericShift = 6

	pointers = anySpace | anySpace<<GenericShift
)

// Generic returns the generic addresses of the spaces in o.
func (o Origins) Generic() Origins { return o & anySpace << GenericShift }

// Spaces returns the spaces that the addresses in o point into, whether generic or not.
func (o Origins) Spaces() Origins { return (o | o>>GenericShift) & anySpace }

// OriginOf returns the addresses that an instruction takes if it names a space.
func OriginOf(space isa.Space) Origins {
	switch space {
	case isa.Global:
		return Global
	case isa.Shared, isa.SharedCluster:
		return Shared
	case isa.Local:
		return Local | Frame
	case isa.Const:
		return Const
	case isa.Param:
		return Param | Frame
	}
	return 0
}

// Fact is what is known of a value: it is the address of Root, if any, plus a
// number whose low Known bits are those of Offset.
type Fact struct {
	Offset  uint64 // the other bits are the constant part of the sum, as far as that shows
	Root    int32  // in Program.Variables, or None
	Origins Origins
	Known   uint8
	Stride  uint8 // the lowest bit that the index of the thread can change, or 64

	Pointee bool // Root is a parameter of the kernel, and the address is the one that it holds
	Narrow  bool // it is made of numbers of 32 bits, so its upper half holds nothing
	Cut     bool // one of those is added whole, as a pointer would be
}

const exact = 64

func unknown(width uint8) Fact {
	return Fact{Root: None, Origins: Plain, Stride: 64, Narrow: width <= 32, Cut: width <= 32}
}

func constant(value uint64) Fact {
	return Fact{Offset: value, Root: None, Origins: Plain, Known: exact, Stride: 64, Narrow: value+1<<32 < 1<<33}
}

// Constant returns the value if it is always the same. One of 32 bits or fewer is sign-extended.
func (a Fact) Constant() (uint64, bool) { return a.Offset, a.Known == exact && a.Root == None }

// Exact reports whether Offset is the whole distance from Root.
func (a Fact) Exact() bool { return a.Known == exact }

// Residue returns the distance from Root modulo a power of two, if that is known.
func (a Fact) Residue(modulus uint8) (uint64, bool) {
	return a.Offset & uint64(modulus-1), int(a.Known) >= bits.TrailingZeros8(modulus)
}

// number returns what is known of a as a bare number.
func (a Fact) number() Fact {
	if a.Root != None {
		a.Root, a.Pointee, a.Known, a.Offset = None, false, 0, 0
	}
	a.Origins = Plain
	return a
}

// zeros returns how many low bits of the distance are surely zero.
func (a Fact) zeros() uint8 { return min(a.Known, uint8(bits.TrailingZeros64(a.Offset))) }

// meet returns what holds of a value that is a or b. The zero Fact is no value at all.
func meet(a, b Fact) Fact {
	switch {
	case a.Origins == 0:
		return b
	case b.Origins == 0:
		return a
	case a.Root != b.Root || a.Pointee != b.Pointee:
		a.Root, a.Pointee, a.Known = None, false, 0
	}
	a.Known = min(a.Known, b.Known, uint8(bits.TrailingZeros64(a.Offset^b.Offset)))
	a.Origins, a.Stride = a.Origins|b.Origins, min(a.Stride, b.Stride)
	a.Narrow, a.Cut = a.Narrow && b.Narrow, a.Cut || b.Cut
	return a
}

// weight says how much a looks like the base of a sum with b.
func (a Fact) weight(b Fact) int {
	switch {
	case a.Origins == Plain, a.Cut && a.Narrow && !b.Narrow:
		return 0
	case a.Origins&pointers != 0:
		return 2
	case b.Narrow || b.zeros() > 0 || b.Origins&Host != 0:
		return 1
	}
	return 0
}

func sum(a, b Fact) Fact {
	switch first, second := a.weight(b), b.weight(a); {
	case first < second:
		a, b = b, a
	case first == second:
		a = a.number()
	}
	b = b.number()
	a.Offset, a.Known, a.Stride = a.Offset+b.Offset, min(a.Known, b.Known), min(a.Stride, b.Stride)
	a.Narrow = a.Narrow && b.Narrow
	a.Cut = a.Narrow && (a.Cut || b.Cut)
	return a
}

// difference keeps a pointer only if b looks like an offset, and not like a second pointer.
func difference(a, b Fact) Fact {
	if b.Origins != Plain || b.Known == 0 && b.Stride == 64 {
		a = a.number()
	}
	b = b.number()
	b.Offset = -b.Offset
	return sum(a, b)
}

// maxScale bounds the factors that scale an index. A larger one may put a pointer together.
const maxScale = 1 << 16

func product(a, b Fact) Fact {
	a, b = a.number(), b.number()
	large := func(x Fact) bool { return x.Known == exact && x.Offset+maxScale > 2*maxScale }
	return Fact{
		Offset: a.Offset * b.Offset, Root: None, Origins: Plain,
		Known:  min(a.Known+b.zeros(), b.Known+a.zeros(), exact),
		Stride: min(a.Stride+b.zeros(), b.Stride+a.zeros(), 64),
		Narrow: a.Narrow && b.Narrow && !large(a) && !large(b),
	}
}

// fit returns a as a result of the given width.
func (a Fact) fit(width uint8) Fact {
	if width > 32 {
		return a
	}
	if a.Offset = signExtend(a.Offset, width); a.Known >= width {
		a.Known = exact
	}
	if width < 32 {
		a = a.number()
	}
	_, isConstant := a.Constant()
	a.Narrow, a.Cut = true, !isConstant && a.Origins&Windows == 0
	return a
}

// widen returns an operand of op as a number of 64 bits.
func (a Fact) widen(op *Op) Fact {
	if a = a.fit(op.bits); a.Known == exact && a.Root == None {
		a.Offset = op.extend(a.Offset)
	}
	return a
}
