package verify

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// initialize evaluates the initializer of v (section 5.4.4).
func (c *checker) initialize(v *Variable) {
	init := v.Syntax.Init
	switch {
	case v.Type == isa.NoType:
	case v.Space != isa.Global && v.Space != isa.Const:
		c.errorf(init.Bounds(), codeInitializer, "%s is in %s, but only .global and .const variables have initializers", v.Name, v.Space)
	case v.Linkage == ".extern":
		c.errorf(init.Bounds(), codeInitializer, "%s is .extern, so its initializer belongs to the module that defines it", v.Name)
	case v.Type == isa.F16 || v.Type == isa.F16x2:
		c.errorf(init.Bounds(), codeInitializer, "a variable of type %s cannot have an initializer", v.Type).
			remedy("declare it as .b%d, and give its bits", v.Type.Bits())
	default:
		c.shortRow = nil
		c.initializeArray(v, init, v.Syntax.Dims)
		if list, ok := init.(*ast.Braces); ok && v.isOpen() {
			v.Size = saturatedProduct(v.ElementSize(), uint64(len(list.Elems)))
			for _, dim := range v.Syntax.Dims[1:] {
				v.Size = saturatedProduct(v.Size, c.dimension(dim))
			}
			if len(list.Elems) == 0 {
				c.errorf(init.Bounds(), codeInitializer, "the array %s has no length, and its initializer is empty", v.Name)
			}
		}
	}
}

// initializeArray appends the values of x to v.Init, and reports whether x has
// the right shape. As ptxas does, it leaves no gap after a row that is cut short.
func (c *checker) initializeArray(v *Variable, x ast.Expr, dims []ast.Expr) bool {
	if len(dims) == 0 {
		return c.initializeElement(v, x)
	}
	list, ok := x.(*ast.Braces)
	if !ok {
		c.errorf(x.Bounds(), codeInitializer, "%s is %s, so a list in braces is needed here", v.Name, v.describeType())
		return false
	}
	length := c.dimension(dims[0])
	if length != 0 && uint64(len(list.Elems)) > length {
		c.errorf(list.Elems[length].Bounds(), codeInitializer, "this list has %d elements, but %s has room for %d", len(list.Elems), v.Name, length)
		return false
	}
	v.Init = slices.Grow(v.Init, len(list.Elems)*v.Type.Bytes())
	for _, elem := range list.Elems {
		if !c.initializeArray(v, elem, dims[1:]) {
			return false
		}
	}
	if uint64(len(list.Elems)) < length && c.shortRow == nil {
		c.shortRow = list
	}
	return true
}

func (c *checker) initializeElement(v *Variable, x ast.Expr) bool {
	if v.Type.IsOpaque() {
		return c.initializeOpaque(v, x)
	}
	if v.Lanes == 1 {
		return c.initializeScalar(v, x)
	}
	list, ok := x.(*ast.Braces)
	if !ok || len(list.Elems) != int(v.Lanes) {
		c.errorf(x.Bounds(), codeInitializer, "%s is %s, so %d values in braces are needed here", v.Name, v.describeType(), v.Lanes)
		return false
	}
	return !slices.ContainsFunc(list.Elems, func(elem ast.Expr) bool { return !c.initializeScalar(v, elem) })
}

func (c *checker) initializeScalar(v *Variable, x ast.Expr) bool {
	switch x.(type) {
	case *ast.Braces, *ast.Field:
		c.errorf(x.Bounds(), codeInitializer, "%s is %s, so a single value is needed here", v.Name, v.describeType())
		return false
	}
	shift, masked := uint8(0), false
	if mask, ok := x.(*ast.Apply); ok && !ast.IsSymbolic(mask.Func) {
		x, shift, masked = mask.Arg, c.maskShift(mask), true
	}
	var value constant
	switch base, _ := splitOffset(x); {
	case ast.IsSymbolic(base):
		if !c.relocate(v, x, shift, masked) {
			return false
		}
	case masked:
		c.require(x.Bounds(), "a mask on an integer", 72, 0)
		value = c.integer(x)
		value.bits = value.bits >> shift & 0xff
	default:
		value = c.constant(x)
	}
	if value.typ != isa.NoType && !v.Type.IsBits() && v.Type.IsFloat() != value.typ.IsFloat() {
		c.errorf(x.Bounds(), codeInitializer, "%s is %s, but %s is %s", v.Name, v.describeType(), emit.Expr(x), describeLiteral(value.typ)).
			remedy("PTX does not convert between them: 1 is an integer, and 1.0 is not")
		return false
	}
	if v.Truncated == nil && !value.fits(v.Type) {
		v.Truncated = x
	}
	if c.shortRow != nil && v.ShortRow == nil && (value.bits != 0 || value.typ == isa.NoType) {
		v.ShortRow = c.shortRow
	}
	v.Init = appendConstant(v.Init, value, v.Type)
	return true
}

func describeLiteral(t isa.Type) string {
	if t.IsFloat() {
		return "a floating-point constant"
	}
	return "an integer constant"
}

// appendConstant appends value as a t. ptxas converts a double to 32 bits, and takes all else as bits.
func appendConstant(data []byte, value constant, t isa.Type) []byte {
	if value.typ == isa.F64 {
		value.bits = convertLiteral(value.bits, value.typ, t)
	}
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], value.bits)
	return append(data, bytes[:t.Bytes()]...)
}

// maskShift returns where the byte lies that a mask such as 0xFF00(x) selects.
func (c *checker) maskShift(x *ast.Apply) uint8 {
	c.require(x.Span, "a mask in an initializer", 71, 0)
	mask := c.integer(x.Func).bits
	shift := bits.TrailingZeros64(mask) % 64
	if shift%8 != 0 || mask != 0xff<<shift {
		c.errorf(x.Func.Bounds(), codeInitializer, "the mask %#x does not select one whole byte", mask).remedy("the masks are 0xFF, 0xFF00, 0xFF0000 and so on")
	}
	return uint8(shift)
}

// splitOffset takes "name+offset" apart. Anything else is its own base, with a nil offset.
func splitOffset(x ast.Expr) (base, offset ast.Expr) {
	if sum, ok := x.(*ast.Binary); ok && sum.Op == ast.Add && ast.IsSymbolic(sum.X) {
		return sum.X, sum.Y
	}
	return x, nil
}

// relocate records that the next element of v is the address x, and reports whether it can be.
func (c *checker) relocate(v *Variable, x ast.Expr, shift uint8, masked bool) bool {
	r := Relocation{Offset: int64(len(v.Init)), Size: uint8(v.Type.Bytes()), Shift: shift}
	if masked {
		r.Size = 1
	}
	base, offset := splitOffset(x)
	if offset != nil {
		r.Addend = int64(c.integer(offset).bits)
	}
	if apply, ok := base.(*ast.Apply); ok && emit.Expr(apply.Func) == "generic" {
		c.require(apply.Span, "generic() in an initializer", 31, 0)
		base, r.Generic = apply.Arg, true
	}
	name, ok := base.(*ast.Ident)
	if !ok {
		c.errorf(base.Bounds(), codeInitializer, "%s is neither a constant nor an address", emit.Expr(base))
		return false
	}
	if !c.relocationTarget(&r, name) {
		return false
	}
	switch {
	case r.Function != nil && (r.Generic || offset != nil):
		c.errorf(x.Bounds(), codeInitializer, "the address of the function %s takes neither generic() nor an offset", name.Name)
	case v.Type != isa.U32 && v.Type != isa.U64 && (v.Type != isa.U8 || !masked):
		c.errorf(x.Bounds(), codeInitializer, "%s is %s, which cannot hold an address", v.Name, v.describeType()).
			remedy("declare it as .u%d, or as .u8 and give each byte with a mask such as 0xFF00(x)", c.program.AddressBits)
	default:
		v.Relocations = append(v.Relocations, r)
		return true
	}
	return false
}

func (c *checker) relocationTarget(r *Relocation, name *ast.Ident) bool {
	sym, member := c.lookup(name.Name)
	switch {
	case sym == nil:
		c.undeclared(name, "")
		return false
	case sym.kind == Func:
		r.Function = c.program.Functions[sym.index]
		c.functions[sym.index].used = true
		c.require(name.Span, "the address of a function in an initializer", 21, 20)
		if r.Function.Kernel {
			c.require(name.Span, "the address of a kernel", 31, 35)
		}
		return true
	case sym.kind != Var:
		c.errorf(name.Span, codeInitializer, "%s is %s, which has no address", name.Name, sym.what()).see(sym.at, "declared here")
		return false
	}
	c.require(name.Span, "an address in an initializer", 21, 0)
	r.Variable = c.variable(sym, member, name.Name)
	if space := r.Variable.Space; space != isa.Global && space != isa.Const {
		c.errorf(name.Span, codeInitializer, "%s is in %s, but only a .global or .const address is known when the module is loaded", name.Name, space).
			see(sym.at, "declared here")
		return false
	}
	return true
}

// opaqueFields returns the properties that an initializer can set (section 5.3).
func opaqueFields(t isa.Type) []string {
	image := []string{"width", "height", "depth", "channel_data_type", "channel_order", "array_size"}
	sampling := []string{"filter_mode", "addr_mode_0", "addr_mode_1", "addr_mode_2"}
	switch t {
	case isa.SurfRef:
		return append(image, "memory_layout")
	case isa.SamplerRef:
		return append(sampling, "force_unnormalized_coords")
	}
	return slices.Concat(image, sampling, []string{"normalized_coords", "num_mipmap_levels", "num_samples"})
}

func (c *checker) initializeOpaque(v *Variable, x ast.Expr) bool {
	list, ok := x.(*ast.Braces)
	if !ok || slices.ContainsFunc(list.Elems, func(elem ast.Expr) bool { _, named := elem.(*ast.Field); return !named }) {
		c.errorf(x.Bounds(), codeInitializer, "a %s is initialized with named fields in braces", v.Type).remedy("write { %s = 1 }", opaqueFields(v.Type)[0])
		return false
	}
	fields := opaqueFields(v.Type)
	modes := []string{"nearest", "linear", "wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border"}
	for _, elem := range list.Elems {
		field := elem.(*ast.Field)
		if !slices.Contains(fields, field.Name.Name) {
			c.errorf(field.Name.Span, codeInitializer, "a %s has no field %s", v.Type, field.Name.Name).remedy("use %s", wording.Either(fields))
		}
		if !ast.IsSymbolic(field.Value) {
			c.constant(field.Value)
		} else if mode := emit.Expr(field.Value); !slices.Contains(modes, mode) {
			c.errorf(field.Value.Bounds(), codeInitializer, "%s is not a filter or addressing mode", mode).remedy("use %s", wording.Either(modes))
		}
	}
	return true
}
