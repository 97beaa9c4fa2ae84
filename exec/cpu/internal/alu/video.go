package alu

import (
	"strings"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Video instructions (manual, 9.7.18).

// part is a byte, a half-word or the whole of a word.
type part struct {
	integer
	shift uint64
}

func (p part) of(word uint64) int64 { return p.value(word >> p.shift) }

// into returns word with part p replaced by n.
func (p part) into(word uint64, n int64) uint64 {
	return uint64(uint32(blend(p.mask<<p.shift, uint64(n)<<p.shift, word)))
}

// partsOf returns the parts of type t that an operand selects, lowest first.
// The fallback is the selector of an operand that has none.
func partsOf(o verify.Operand, t isa.Type, fallback string) []part {
	selector := o.Selector()
	if selector == "" {
		selector = fallback
	}
	if len(selector) < 3 {
		return []part{{integer: integerOf(t)}}
	}
	element := integerOf(t).resized(8 << bit(selector[1] == 'h'))
	var parts []part
	for i := len(selector) - 1; i >= 2; i-- {
		parts = append(parts, part{element, uint64(selector[i]-'0') * element.bits})
	}
	return parts
}

// videoTypes returns the types of d, a and b. A comparison names only the
// last two, and ptxas gives d the first where the manual has it unsigned.
func (d *decoder) videoTypes() (dest, a, b isa.Type) {
	return d.types[0], d.types[max(len(d.types)-2, 0)], d.types[len(d.types)-1]
}

// videoOperation returns the operation with the given name, such as "add".
func (d *decoder) videoOperation(name string) func(x, y int64) int64 {
	switch name {
	case "add":
		return func(x, y int64) int64 { return x + y }
	case "sub":
		return func(x, y int64) int64 { return x - y }
	case "absdiff":
		return func(x, y int64) int64 { return max(x-y, y-x) }
	case "min":
		return func(x, y int64) int64 { return min(x, y) }
	case "max":
		return func(x, y int64) int64 { return max(x, y) }
	case "avrg":
		return func(x, y int64) int64 { return (x + y + int64(bit(x+y >= 0))) >> 1 }
	case "set":
		r := d.relation()
		return func(x, y int64) int64 { return int64(holds(r, x, y)) }
	case "shl":
		count := d.amount()
		return func(x, y int64) int64 { return x << count.of(uint64(y)) }
	case "shr":
		count := d.amount()
		return func(x, y int64) int64 { return x >> count.of(uint64(y)) }
	}
	return nil
}

func packedVideo(d *decoder) Func {
	if len(d.op.Sources) < 2 {
		return nil
	}
	own, other := ".h10", ".h32"
	if strings.HasSuffix(d.Opcode, "4") {
		own, other = ".b3210", ".b7654"
	}
	destType, aType, bType := d.videoTypes()
	dests := partsOf(d.dest, destType, own)
	left, right := partsOf(d.op.Sources[0], aType, own), partsOf(d.op.Sources[1], bType, other)
	operation, saturate, sum := d.videoOperation(d.Opcode[1:len(d.Opcode)-1]), d.Take(".sat"), d.Take(".add")
	return func(a, b, c, _ uint64) uint64 {
		both := join(b, a)
		for _, dest := range dests {
			lane := dest.shift / dest.bits
			n := operation(left[lane].of(both), right[lane].of(both))
			if saturate {
				n = dest.clamp(n)
			}
			if sum {
				c = uint64(uint32(c) + uint32(n))
			} else {
				c = dest.into(c, n)
			}
		}
		return c
	}
}
