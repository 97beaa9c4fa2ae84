package verify

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// reason is why an operand does not fit its place.
type reason uint8

const (
	fits reason = iota
	wrongKind
	wrongLength
	wrongNegation
	wrongSelector
	wrongType
	mixedElements
	wrongValue
	wrongSpace
	wrongAddress
	absoluteAddress
	readOnlyParameter
	wrongTextureMode
	narrowAddress
	notOfFunction
)

// misfit is a reason, with the part of an operand that it is about.
type misfit struct {
	reason reason
	have   *Operand
	want   *isa.Operand
}

// fit checks one operand. It changes nothing, since another variant may be tried next.
func (c *operandChecker) fit(have *Operand, want *isa.Operand) misfit {
	why := wrongKind
	switch {
	case have.Kind == Invalid:
		why = fits
	case want.Kind == isa.Value && want.Lengths != nil:
		return c.fitVector(have, want)
	case want.Kind == isa.Value && have.Kind == Vector && len(have.Elems) == 1 && want.Is(isa.Braced):
		return c.fitVector(have, want)
	case want.Kind == isa.Value:
		why = c.fitScalar(have, want)
	case want.Kind == isa.Address:
		why = c.fitAddress(have, want)
	case want.Kind == isa.Pair && have.Kind == Pair, want.Kind == isa.Tuple && have.Kind == Tuple:
		return c.fitParts(have, want)
	case want.Kind == isa.Tuple && len(want.Elems) == 1 && have.Is(Bracketed):
		why = c.fitHandle(have, &want.Elems[0])
	case want.Kind == isa.Label && have.Kind == Label, want.Kind == isa.BranchTable && have.Kind == BranchTable:
		why = fits
	}
	return misfit{why, have, want}
}

func (c *operandChecker) fitParts(have *Operand, want *isa.Operand) misfit {
	if len(have.Elems) != len(want.Elems) {
		return misfit{wrongKind, have, want}
	}
	if want.Elems[0].Type == isa.TexRef && (want.Elems[1].Type == isa.SamplerRef) != c.independent() {
		return misfit{wrongTextureMode, have, want}
	}
	for i := range have.Elems {
		if m := c.fit(&have.Elems[i], &want.Elems[i]); m.reason != fits {
			return m
		}
	}
	if have.Kind == Pair && have.Elems[0].Kind == Sink && have.Elems[1].Kind == Sink {
		return misfit{wrongKind, have, want}
	}
	return misfit{}
}

func (c *operandChecker) fitScalar(have *Operand, want *isa.Operand) reason {
	if have.Flags != 0 || want.Is(isa.Discarded) {
		if why := fitDecoration(have, want); why != fits {
			return why
		}
	}
	if want.Type.IsOpaque() {
		return c.fitHandle(have, want)
	}
	switch {
	case have.Kind == Reg:
		return c.fitRegister(have, want)
	case have.Kind == Sink:
		return only(want.Is(isa.Sink), wrongKind)
	case want.Is(isa.Result):
		return wrongKind
	case have.Kind == Immediate:
		return fitConstant(have, want)
	case have.Kind == Special:
		return fitSpecial(isa.Special(have.Index), want)
	case have.Kind == Var || have.Kind == Element:
		return c.fitSymbol(have, want)
	case have.Kind == Func:
		// Its address stands for any integer whose type the mnemonic names.
		anyValue := want.Is(isa.FromModifier) && want.Window == isa.Generic && !want.Is(isa.ConstantOnly|isa.RegisterOnly|isa.Exact)
		return only(anyValue && isIntegral(want.Type) && !want.Type.IsPacked(), wrongKind)
	}
	return wrongKind
}

// only returns fits if ok, and otherwise why.
func only(ok bool, why reason) reason {
	if ok {
		return fits
	}
	return why
}

// fitDecoration checks the brackets, negation and selector of a scalar.
func fitDecoration(have *Operand, want *isa.Operand) reason {
	switch {
	case have.Is(Bracketed), want.Is(isa.Discarded) && have.Kind != Sink:
		return wrongKind
	case have.Is(Negated) && (want.Is(isa.Result) || want.Type != isa.Pred && !want.Is(isa.Negatable)):
		return wrongNegation
	case have.Is(Selected):
		return only(want.TakesSelector(have.Selector()), wrongSelector)
	}
	return fits
}

func (c *operandChecker) fitRegister(have *Operand, want *isa.Operand) reason {
	declared := c.fn.Registers[have.Index].Type
	switch {
	case want.Is(isa.ConstantOnly):
		return wrongKind
	case declared == isa.NoType:
		return fits // its declaration has been reported
	case have.Value != 0 && !have.Is(Selected):
		// ptxas takes "r+4" as a constant expression of r's kind, whatever its width.
		if want.Is(isa.Result | isa.RegisterOnly) {
			return wrongKind
		}
		return only(declared != isa.Pred && want.Type != isa.Pred && (declared.IsBits() || want.Type.IsBits() || declared.IsFloat() == want.Type.IsFloat()), wrongType)
	case want.Is(isa.FullWidth) && want.Type.Bits() == 32 && c.program.AddressBits == 64:
		return narrowAddress
	case want.Is(isa.Pointer):
		return only(isIntegral(declared) && (declared.Bits() == 32 || declared.Bits() == 64), wrongType)
	}
	return only(holds(declared, want.Type, want.Flags), wrongType)
}

// isIntegral reports whether t is an integer or untyped bits.
func isIntegral(t isa.Type) bool { return t.IsBits() || t.IsInteger() }

// holds reports whether a register declared as one type can be an operand of
// another (sections 9.4 and 9.4.1).
func holds(declared, want isa.Type, flags isa.OperandFlags) bool {
	switch {
	case declared == want:
		return true
	case declared == isa.Pred || want == isa.Pred:
		return false
	case declared.Bits() < want.Bits(), declared.Bits() > want.Bits() && flags&isa.Wider == 0:
		return false
	case declared.IsBits() || want.IsBits():
		return true
	case declared == isa.F16x2:
		// ptxas counts it as an integer, unless the type is fixed by the instruction.
		return want.IsInteger() && flags&(isa.FromModifier|isa.Exact) == isa.FromModifier
	}
	return declared.IsInteger() && want.IsInteger() && !want.IsPacked()
}

func fitConstant(have *Operand, want *isa.Operand) reason {
	switch {
	case want.Is(isa.RegisterOnly):
		return wrongKind
	case want.Is(isa.Pointer):
		return only(!have.Type.IsFloat(), wrongType)
	case !takesLiteral(want.Type, have.Type):
		return wrongType
	case have.Type.IsFloat():
		value := math.Float64frombits(convertLiteral(have.Value, have.Type, isa.F64))
		return only(!want.Is(isa.Fraction) || 0 < value && value <= 1, wrongValue)
	case want.Is(isa.PowerOfTwo) && bits.OnesCount64(have.Value) != 1:
		return wrongValue
	}
	return only(want.Values.Has(int64(have.Value)), wrongValue)
}

// takesLiteral reports whether a constant can be an operand of a type. An
// integer is no floating-point operand, and only .f32 and .f64 have literals.
func takesLiteral(want, literal isa.Type) bool {
	if literal.IsFloat() {
		return want == isa.F32 || want == isa.F64 || want.IsBits() && want.Bits() == literal.Bits()
	}
	return want == isa.Pred || isIntegral(want) && !want.IsPacked()
}

func fitSpecial(s isa.Special, want *isa.Operand) reason {
	if !want.Is(isa.SpecialOK) || want.Type.IsFloat() {
		return wrongKind
	}
	flags := want.Flags
	// Old PTX declared these narrower, and they can still be read so (section 10.1).
	if s <= isa.NctaidW || s == isa.GridID {
		flags |= isa.Wider
	}
	return only(holds(s.Type(), want.Type, flags), wrongType)
}

// fitSymbol checks a variable that stands for its address.
func (c *operandChecker) fitSymbol(have *Operand, want *isa.Operand) reason {
	v := c.program.Variables[have.Index]
	hasOffset := have.Kind == Var && have.Value != 0
	switch {
	case !want.Is(isa.SymbolOK) && !hasOffset, want.Is(isa.ConstantOnly):
		return wrongKind
	case !want.Is(isa.Pointer) && !isIntegral(want.Type):
		return wrongType
	case v.Type.IsOpaque() && want.Type != isa.U64 && want.Type != isa.S64:
		return wrongType
	case want.Is(isa.SymbolOK) && v.Space == isa.Global && want.Type.Bits() == 32 && c.program.AddressBits == 64:
		return narrowAddress
	}
	return only(want.Window == isa.Generic || lies(v, want.Window), wrongSpace)
}

// lies reports whether an instruction on a state space can name v.
func lies(v *Variable, space isa.Space) bool {
	switch space {
	case isa.Generic:
		return v.Space == isa.Global || v.Space == isa.Shared || v.Space == isa.Local
	case isa.SharedCluster:
		return v.Space == isa.Shared
	}
	return v.Space == space
}

// fitHandle checks a texture, sampler or surface: its name, or a register that holds it.
func (c *operandChecker) fitHandle(have *Operand, want *isa.Operand) reason {
	switch have.Kind {
	case Reg:
		return only(holds(c.fn.Registers[have.Index].Type, isa.U64, 0), wrongType)
	case Var:
		v := c.program.Variables[have.Index]
		if v.Space == isa.Tex || v.Type == isa.TexRef {
			return only(want.Type == isa.TexRef || want.Is(isa.OrTexture) && !c.independent(), wrongType)
		}
		return only(v.Type == want.Type, wrongType)
	}
	return wrongKind
}

func (c *operandChecker) fitAddress(have *Operand, want *isa.Operand) reason {
	switch {
	case !have.Is(Bracketed) && have.Kind != Element:
		return wrongKind
	case have.Is(Selected) && (!want.Is(isa.Unified) || want.Space != isa.Generic && want.Space != isa.Global):
		return wrongSelector
	}
	switch have.Kind {
	case Reg:
		return c.fitAddressRegister(c.fn.Registers[have.Index].Type, want)
	case Immediate:
		return only(want.Space == isa.Local, absoluteAddress)
	case Var, Element:
		v := c.program.Variables[have.Index]
		switch {
		case v.Type.IsOpaque() || want.Is(isa.TensorMemory|isa.RegisterOnly):
			return wrongKind
		case !lies(v, want.Space) || want.Window != isa.Generic && !lies(v, want.Window):
			return wrongSpace
		case want.Is(isa.OfFunction) && c.fn.Kernel && v.Role == Parameter:
			return notOfFunction
		}
		return only(!want.Is(isa.Stored) || v.Role != Parameter, readOnlyParameter)
	}
	return wrongKind
}

// declaredType returns the type of a register or a special register, and otherwise NoType.
func (c *operandChecker) declaredType(o *Operand) isa.Type {
	switch o.Kind {
	case Reg:
		return c.fn.Registers[o.Index].Type
	case Special:
		return isa.Special(o.Index).Type()
	}
	return isa.NoType
}

func (c *operandChecker) fitAddressRegister(declared isa.Type, want *isa.Operand) reason {
	switch {
	case declared == isa.NoType:
		return fits
	case want.Is(isa.TensorMemory):
		return only(declared == isa.B32 || holds(declared, isa.U32, 0) && !want.Is(isa.Exact), wrongAddress)
	case !isIntegral(declared) || declared == isa.B128 || want.Is(isa.NoShort) && declared.Bits() < 32:
		return wrongAddress
	case want.Is(isa.OfFunction) && c.fn.Kernel:
		return notOfFunction
	}
	needsAll := want.Is(isa.FullWidth) && (want.Space == isa.Generic || want.Space == isa.Global)
	return only(!needsAll || declared.Bits() != 32 || c.program.AddressBits == 32, narrowAddress)
}
