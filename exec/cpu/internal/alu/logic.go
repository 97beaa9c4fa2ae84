package alu

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
)

// Logic and shifts (manual, 9.7.8).

func logic(d *decoder, t integer) Func { return bitwise(d.Opcode, t.mask) }

func bitwise(name string, mask uint64) Func {
	switch name {
	case "and":
		return func(a, b, _, _ uint64) uint64 { return a & b & mask }
	case "or":
		return func(a, b, _, _ uint64) uint64 { return (a | b) & mask }
	case "xor":
		return func(a, b, _, _ uint64) uint64 { return (a ^ b) & mask }
	case "not":
		return func(a, _, _, _ uint64) uint64 { return ^a & mask }
	case "cnot":
		return func(a, _, _, _ uint64) uint64 { return bit(a&mask == 0) }
	}
	return nil
}

// boolOp returns the operation that joins a result to a predicate, if there is one.
func (d *decoder) boolOp() Func {
	if name := d.Choose(".and", ".or", ".xor"); name != "" {
		return bitwise(name[1:], 1)
	}
	return nil
}

func truthTable(d *decoder, t integer) Func {
	if len(d.op.Sources) < 4 || d.op.Sources[3].Kind != verify.Immediate {
		return nil
	}
	var rows [8]uint64
	for i := range rows {
		rows[i] = t.mask * (d.op.Sources[3].Value >> i & 1)
	}
	d.op.Sources = slices.Delete(d.op.Sources, 3, 4)
	result := func(a, b, c, _ uint64) uint64 {
		return blend(a,
			blend(b, blend(c, rows[7], rows[6]), blend(c, rows[5], rows[4])),
			blend(b, blend(c, rows[3], rows[2]), blend(c, rows[1], rows[0])))
	}
	if combine := d.boolOp(); combine != nil {
		d.second = func(a, b, c, q uint64) uint64 { return combine(bit(result(a, b, c, 0) != 0), q, 0, 0) }
	}
	return result
}

// blend takes bits from set where mask has ones, and from unset elsewhere.
func blend(mask, set, unset uint64) uint64 { return set&mask | unset&^mask }

func shiftLeft(_ *decoder, t integer) Func {
	return func(a, b, _, _ uint64) uint64 { return a << uint32(b) & t.mask }
}

func shiftRight(_ *decoder, t integer) Func {
	if t.signed() {
		return func(a, b, _, _ uint64) uint64 { return uint64(t.value(a)>>uint32(b)) & t.mask }
	}
	return func(a, b, _, _ uint64) uint64 { return a & t.mask >> uint32(b) }
}

func funnelShift(d *decoder, t integer) Func {
	count := d.amount()
	if d.Choose(".l", ".r") == ".l" {
		return func(a, b, c, _ uint64) uint64 { return join(b, a) << count.of(c) >> 32 }
	}
	return func(a, b, c, _ uint64) uint64 { return join(b, a) >> count.of(c) & t.mask }
}
