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
//
// It has no more than four fields, so that Go keeps it in registers.
type Fact struct {
	Offset  uint64 // the other bits are the constant part of the sum, as far as that shows
	Root    int32  // in Program.Variables, or None
	Origins Origins
	detail
}

// detail packs Known, Stride and the marks.
type detail uint32

const (
	pointee detail = 1 << (16 + iota)
	narrow         // it is made of numbers of 32 bits, so its upper half holds nothing
	cut            // one of those is added whole, as a pointer would be
	onceCut        // on some path it is a pointer that is cut

	exact    = 64
	noStride = 64 << 8
)

// Known returns how many low bits of the Offset hold.
func (d detail) Known() uint8 { return uint8(d) }

// Stride returns the lowest bit that the index of the thread, or a trip of a loop, can change, or 64.
func (d detail) Stride() uint8 { return uint8(d >> 8) }

// Pointee reports whether Root is a parameter of the kernel, and the address is the one that it holds.
func (d detail) Pointee() bool { return d&pointee != 0 }

// Narrow reports whether the upper half of the value holds nothing.
func (d detail) Narrow() bool { return d&narrow != 0 }

// Cut reports whether the value is what a pointer would be that has lost its upper half.
func (d detail) Cut() bool { return d&(narrow|cut) == narrow|cut }

// MayBeCut is Cut on some path.
func (d detail) MayBeCut() bool { return d.Cut() || d&onceCut != 0 }

func (d detail) withKnown(n uint8) detail  { return d&^0xFF | detail(n) }
func (d detail) withStride(n uint8) detail { return d&^0xFF00 | detail(n)<<8 }

func (d detail) with(marks detail, set bool) detail {
	if set {
		return d | marks
	}
	return d &^ marks
}

// both returns what holds of a value made of two, and keeps the pointee of d.
func (d detail) both(e detail) detail {
	return min(d&0xFF, e&0xFF) | min(d&0xFF00, e&0xFF00) | d&(pointee|onceCut) | d&e&narrow | (d|e)&cut
}

func unknown(width uint8) Fact {
	return Fact{0, None, Plain, detail(noStride).with(narrow|cut, width <= 32)}
}

func constant(value uint64) Fact {
	return Fact{value, None, Plain, detail(noStride|exact).with(narrow, value+1<<32 < 1<<33)}
}

// Constant returns the value if it is always the same. One of 32 bits or fewer is sign-extended.
func (a Fact) Constant() (uint64, bool) { return a.Offset, a.Known() == exact && a.Root == None }

// Exact reports whether Offset is the whole distance from Root.
func (a Fact) Exact() bool { return a.Known() == exact }

// Residue returns the distance from Root modulo a power of two, if that is known.
func (a Fact) Residue(modulus uint8) (uint64, bool) {
	return a.Offset & uint64(modulus-1), int(a.Known()) >= bits.TrailingZeros8(modulus)
}

// rootless returns what is known of a without its Root.
func (a Fact) rootless() Fact {
	if a.Root != None {
		a.Root, a.Offset, a.detail = None, 0, a.withKnown(0)&^pointee
	}
	return a
}

// number returns what is known of a as a bare number.
func (a Fact) number() Fact {
	a.Origins, a.detail = Plain, a.detail&^onceCut
	return a.rootless()
}

// zeros returns how many low bits of the distance are surely zero.
func (a Fact) zeros() uint8 { return min(a.Known(), uint8(bits.TrailingZeros64(a.Offset))) }

// meet returns what holds of a value that is a or b. The zero Fact is no value at all.
func meet(a, b Fact) Fact {
	switch {
	case a.Origins == 0:
		return b
	case b.Origins == 0:
		return a
	case a.Root != b.Root || a.Pointee() != b.Pointee():
		a.Root, a.detail = None, a.withKnown(0)&^pointee
	}
	if a.isCutPointer() || b.isCutPointer() {
		a.detail |= onceCut
	}
	a.Origins, a.detail = a.Origins|b.Origins, a.both(b.detail)
	a.detail = a.withKnown(min(a.Known(), uint8(bits.TrailingZeros64(a.Offset^b.Offset))))
	return a
}

func (a Fact) isCutPointer() bool {
	return a.Origins&pointers != 0 && a.Origins&Windows == 0 && a.MayBeCut()
}

// weight says how much a looks like the base of a sum with b.
func (a Fact) weight(b Fact) int {
	switch {
	case a.Origins == Plain, a.Cut() && !b.Narrow():
		return 0
	case a.Origins&pointers != 0:
		return 2
	case b.Narrow() || b.zeros() > 0 || b.Origins&Host != 0:
		return 1
	}
	return 0
}

func sum(a, b Fact) Fact {
	if a.Origins|b.Origins != Plain {
		switch first, second := a.weight(b), b.weight(a); {
		case first < second:
			a, b = b, a
		case first == second:
			a = a.number()
		}
		b = b.number()
	}
	a.Offset, a.detail = a.Offset+b.Offset, a.both(b.detail)
	return a
}

// difference keeps a pointer only if b looks like an offset, and not like a second pointer.
func difference(a, b Fact) Fact {
	if b.Origins != Plain || b.Known() == 0 && b.Stride() == 64 {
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
	large := func(x Fact) bool { return x.Exact() && x.Offset+maxScale > 2*maxScale }
	d := detail(0).with(narrow, a.Narrow() && b.Narrow() && !large(a) && !large(b)).
		withKnown(min(a.Known()+b.zeros(), b.Known()+a.zeros(), exact)).
		withStride(min(a.Stride()+b.zeros(), b.Stride()+a.zeros(), 64))
	return Fact{a.Offset * b.Offset, None, Plain, d}
}

// fit returns a as a result of the given width.
func (a Fact) fit(width uint8) Fact {
	if width > 32 {
		return a
	}
	if a.Offset = signExtend(a.Offset, width); a.Known() >= width {
		a.detail = a.withKnown(exact)
	}
	if width < 32 {
		a = a.number()
	}
	_, isConstant := a.Constant()
	a.detail = (a.detail | narrow).with(cut, !isConstant && a.Origins&Windows == 0)
	return a
}

// widen returns an operand of op as a number of 64 bits.
func (a Fact) widen(op *Op) Fact {
	a = a.fit(op.bits)
	if number, ok := a.Constant(); ok {
		a.Offset = op.extend(number)
	}
	return a
}
