package alu

import "math/bits"

// Extended-precision arithmetic (manual, 9.7.2). Hardware subtracts by adding
// the complement, so after a subtraction the flag is set if nothing was
// borrowed. That shows only where a chain mixes addition and subtraction.

func addWithCarry(d *decoder, t integer) Func {
	subtract := bit(d.Opcode == "sub" || d.Opcode == "subc")
	return carrying(d, t, subtract, func(a, b, _ uint64) (x, y uint64) { return a, b ^ -subtract })
}

func multiplyAddWithCarry(d *decoder, t integer) Func {
	product := multiplyInteger(d, t)
	return carrying(d, t, 0, func(a, b, c uint64) (x, y uint64) { return product(a, b, 0, 0), c })
}

// carrying adds two terms and a carry, which is initial at the start of a chain.
func carrying(d *decoder, t integer, initial uint64, terms func(a, b, c uint64) (x, y uint64)) Func {
	chained := d.Opcode == "addc" || d.Opcode == "subc" || d.Opcode == "madc"
	add := func(a, b, c, carry uint64) (sum, carryOut uint64) {
		if !chained {
			carry = initial
		}
		x, y := terms(a, b, c)
		sum, carryOut = bits.Add64(x&t.mask, y&t.mask, carry&1)
		return sum & t.mask, carryOut | sum>>t.bits
	}
	d.op.CarryIn = chained
	if d.Take(".cc") {
		d.op.CarryOut = func(a, b, c, carry uint64) uint64 { _, out := add(a, b, c, carry); return out }
	}
	return func(a, b, c, carry uint64) uint64 { sum, _ := add(a, b, c, carry); return sum }
}
