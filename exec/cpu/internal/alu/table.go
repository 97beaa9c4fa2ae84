package alu

// entry says how to decode an opcode. Most have a function for integers and one
// for floats, which see a single lane of the first type. The rest have a
// function of their own. Any of them returns nil for a form it does not know.
type entry struct {
	opcode  string
	integer func(*decoder, integer) Func
	float   func(*decoder, floating) Func
	other   func(*decoder) Func
}

var table = [...]entry{
	{opcode: "add", integer: addInteger, float: addFloat},
	{opcode: "sub", integer: addInteger, float: addFloat},
	{opcode: "mul", integer: multiplyInteger, float: multiplyFloat},
	{opcode: "mad", integer: multiplyAddInteger, float: multiplyAddFloat},
	{opcode: "fma", float: multiplyAddFloat},
	{opcode: "div", integer: divideInteger, float: divideFloat},
	{opcode: "rem", integer: remainder},
	{opcode: "abs", integer: absInteger, float: changeSign},
	{opcode: "neg", integer: negateInteger, float: changeSign},
	{opcode: "min", integer: extremeInteger, float: extremeFloat},
	{opcode: "max", integer: extremeInteger, float: extremeFloat},
	{opcode: "mul24", integer: multiply24},
	{opcode: "mad24", integer: multiplyAdd24},
	{opcode: "sad", integer: sumOfDifference},
	{opcode: "dp2a", integer: dotProduct},
	{opcode: "dp4a", integer: dotProduct},

	{opcode: "addc", integer: addWithCarry},
	{opcode: "subc", integer: addWithCarry},
	{opcode: "madc", integer: multiplyAddWithCarry},

	{opcode: "popc", integer: populationCount},
	{opcode: "clz", integer: leadingZeros},
	{opcode: "bfind", integer: findTopBit},
	{opcode: "fns", integer: findNthBit},
	{opcode: "brev", integer: reverseBits},
	{opcode: "bfe", integer: extractField},
	{opcode: "bfi", integer: insertField},
	{opcode: "szext", integer: extendField},
	{opcode: "bmsk", integer: fieldMask},
	{opcode: "prmt", integer: permute},

	{opcode: "and", integer: logic},
	{opcode: "or", integer: logic},
	{opcode: "xor", integer: logic},
	{opcode: "not", integer: logic},
	{opcode: "cnot", integer: logic},
	{opcode: "lop3", integer: truthTable},
	{opcode: "shl", integer: shiftLeft},
	{opcode: "shr", integer: shiftRight},
	{opcode: "shf", integer: funnelShift},

	{opcode: "testp", float: testClass},
	{opcode: "copysign", float: copySign},
	{opcode: "rcp", float: reciprocal},
	{opcode: "sqrt", float: squareRoot},
	{opcode: "rsqrt", float: reciprocalRoot},
	{opcode: "sin", float: sineOrCosine},
	{opcode: "cos", float: sineOrCosine},
	{opcode: "lg2", float: logarithm},
	{opcode: "ex2", float: exponential},
	{opcode: "tanh", float: hyperbolicTangent},

	{opcode: "set", other: set},
	{opcode: "setp", other: setPredicate},
	{opcode: "selp", other: selectByPredicate},
	{opcode: "slct", other: selectBySign},
	{opcode: "cvt", other: convert},

	{opcode: "vadd", other: scalarVideo},
	{opcode: "vsub", other: scalarVideo},
	{opcode: "vabsdiff", other: scalarVideo},
	{opcode: "vmin", other: scalarVideo},
	{opcode: "vmax", other: scalarVideo},
	{opcode: "vshl", other: scalarVideo},
	{opcode: "vshr", other: scalarVideo},
	{opcode: "vset", other: scalarVideo},
	{opcode: "vmad", other: videoMultiplyAdd},
	{opcode: "vadd2", other: packedVideo},
	{opcode: "vsub2", other: packedVideo},
	{opcode: "vavrg2", other: packedVideo},
	{opcode: "vabsdiff2", other: packedVideo},
	{opcode: "vmin2", other: packedVideo},
	{opcode: "vmax2", other: packedVideo},
	{opcode: "vset2", other: packedVideo},
	{opcode: "vadd4", other: packedVideo},
	{opcode: "vsub4", other: packedVideo},
	{opcode: "vavrg4", other: packedVideo},
	{opcode: "vabsdiff4", other: packedVideo},
	{opcode: "vmin4", other: packedVideo},
	{opcode: "vmax4", other: packedVideo},
	{opcode: "vset4", other: packedVideo},
}

func lookup(opcode string) *entry {
	for i := range table {
		if table[i].opcode == opcode {
			return &table[i]
		}
	}
	return nil
}

func (e *entry) decode(d *decoder) Func {
	switch t := d.types[0]; {
	case e.other != nil:
		return e.other(d)
	case t.IsFloat() && e.float != nil:
		return lanewise(t, e.float(d, d.floating(t)))
	case !t.IsFloat() && e.integer != nil:
		return lanewise(t, e.integer(d, integerOf(t)))
	}
	return nil
}
