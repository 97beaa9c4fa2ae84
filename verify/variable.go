package verify

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const (
	maxVectorBits     = 128
	maxParameterAlign = 128
	maxConstantBank   = 10
	maxVariableSize   = math.MaxInt64 / 4 // sizes saturate here, so that sums of them do not overflow
)

// declaration checks and declares variables or registers (chapter 5).
func (c *checker) declaration(d *ast.Decl) {
	pattern := c.storage(d)
	pattern.Function = c.body.fn
	c.checkPlace(&pattern)
	if pattern.Space == isa.Param && c.program.Version != 0 && c.program.Version < 14 && c.body.fn != nil && c.body.fn.Kernel {
		pattern.Role = Parameter
	}
	for _, syntax := range d.Vars {
		v := pattern
		c.shape(&v, syntax)
		if syntax.Init != nil {
			c.initialize(&v)
		}
		if v.isOpen() && v.Linkage != ".extern" && syntax.Init == nil {
			c.errorf(syntax.Span, codeDeclaration, "the array %s has no length", v.Name).
				remedy("give it a length or an initializer; only an .extern array may leave both out")
		}
		if v.Space == isa.Reg {
			c.declareRegister(&v)
		} else {
			c.declareVariable(new(v))
		}
	}
}

// storage returns what all the variables of d have in common.
func (c *checker) storage(d *ast.Decl) Variable {
	v := Variable{Decl: d, Index: none, Linkage: d.Linkage, Lanes: 1}
	var ok bool
	if v.Space, ok = isa.ParseSpace(d.Space); !ok || v.Space == isa.SReg || v.Space == isa.SharedCluster {
		c.errorf(d.Span, codeDeclaration, "nothing can be declared in the state space %q", d.Space)
		v.Space = isa.Global
	}
	if v.Type, _ = isa.ParseType(d.Type); !v.Type.IsFundamental() && !v.Type.IsOpaque() {
		c.errorf(d.Span, codeDeclaration, "%s is not a type that a declaration can have", d.Type).remedy("use the .b type of the same width")
		v.Type = isa.NoType
	}
	switch d.Vector {
	case "":
	case ".v2":
		v.Lanes = 2
	case ".v4":
		v.Lanes = 4
	default:
		c.errorf(d.Span, codeDeclaration, "a declared vector is .v2 or .v4, not %s", d.Vector)
	}
	c.checkType(&v)
	v.Align = max(1, v.ElementSize())
	if d.Align != nil {
		v.Align = c.alignment(d.Align, v.Align)
	}
	for _, attribute := range d.Attributes {
		c.attribute(attribute)
		if v.Space != isa.Global {
			c.errorf(attribute.Span, codeDeclaration, "%s is only for .global variables", attribute.Name)
		}
	}
	return v
}

func (c *checker) checkType(v *Variable) {
	d := v.Decl
	switch {
	case v.Type == isa.Pred && v.Space != isa.Reg:
		c.errorf(d.Span, codeDeclaration, "a predicate must be a register, but this is in %s", v.Space).remedy("keep it in memory as an integer")
	case v.Lanes > 1 && (v.Type == isa.Pred || v.Type.IsOpaque()):
		c.errorf(d.Span, codeDeclaration, "there are no vectors of %s", v.Type)
	case int(v.Lanes)*v.Type.Bits() > maxVectorBits:
		c.errorf(d.Span, codeDeclaration, "%s %s has %d bits, but a declared vector has at most %d", d.Vector, v.Type, int(v.Lanes)*v.Type.Bits(), maxVectorBits)
	case v.Type == isa.B128 && slices.ContainsFunc(d.Vars, func(v *ast.Var) bool { return v.Dims == nil }):
		c.require(d.Span, "the type .b128", 83, 70) // ptxas takes arrays of it anywhere
	case v.Type == isa.F16x2 && v.Lanes == 1:
		c.require(d.Span, "the type .f16x2", 42, 53)
	case v.Type.IsOpaque():
		c.require(d.Span, "an opaque type", 15, 0)
		if v.Type == isa.SamplerRef && !c.program.hasOption(optionIndependent) {
			c.errorf(d.Span, codeDeclaration, "a .samplerref needs the independent texturing mode").remedy("add %s to .target", optionIndependent)
		}
	}
}

// alignment returns the value of .align, or fallback if it is at fault.
func (c *checker) alignment(x *ast.Int, fallback int64) int64 {
	if bits.OnesCount64(x.Value) != 1 {
		c.errorf(x.Span, codeAlignment, "the alignment %d is not a power of two", x.Value).remedy(".align counts bytes: 1, 2, 4, 8, 16 and so on")
		return fallback
	}
	return int64(c.word(x))
}

func (c *checker) attribute(a *ast.Directive) {
	if a.Name == ".managed" {
		c.require(a.Span, "the attribute .managed", 40, 30)
	} else {
		c.require(a.Span, "the attribute .unified", 80, 90)
	}
}

// checkPlace checks that a declaration outside a parameter list may stand where it does.
func (c *checker) checkPlace(v *Variable) {
	d, inBody := v.Decl, v.Function != nil
	switch {
	case v.Type.IsOpaque() && inBody, v.Space == isa.Tex && inBody:
		c.errorf(d.Span, codePlacement, "a texture, sampler or surface cannot be declared inside a function").remedy("move it to module scope")
	case v.Type.IsOpaque() && v.Space != isa.Global:
		c.errorf(d.Span, codeDeclaration, "a %s must be in .global, not %s", v.Type, v.Space)
	case v.Space == isa.Param && !inBody:
		c.errorf(d.Span, codePlacement, "a .param variable cannot be declared at module scope")
	case v.Space == isa.Param:
		c.checkBodyParameter(v)
	case (v.Space == isa.Reg || v.Space == isa.Local) && !inBody:
		c.requireBefore(d.Span, d.Space+" at module scope", 30, "declare it inside the function that uses it")
	case v.Space == isa.Tex:
		if c.requireBefore(d.Span, "the state space .tex", 15, "declare it as .global .texref") && v.Type != isa.U32 && v.Type != isa.U64 {
			c.errorf(d.Span, codeDeclaration, "a .tex variable is .u32 or .u64, not %s", v.Type)
		}
	case d.Bank != nil:
		c.checkBank(v)
	}
	if d.Pointer != nil {
		c.errorf(d.Pointer.Span, codeParameter, ".ptr is only for the parameters of a kernel")
	}
	switch {
	case d.Linkage != "" && inBody:
		c.errorf(d.Span, codeLinkage, "a variable inside a function cannot be %s", d.Linkage).remedy("move it to module scope")
	case d.Linkage == ".common" && v.Space != isa.Global:
		c.errorf(d.Span, codeLinkage, "a .common variable must be in .global, not %s", v.Space)
	default:
		c.linkage(d.Span, d.Linkage)
	}
}

func (c *checker) linkage(at ast.Span, linkage string) {
	switch linkage {
	case ".weak":
		c.require(at, ".weak", 31, 0)
	case ".common":
		c.require(at, ".common", 50, 0)
	}
}

// checkBodyParameter checks a .param in a body: an argument of a call, or before PTX 1.4 a parameter of the kernel.
func (c *checker) checkBodyParameter(v *Variable) {
	if version := c.program.Version; version != 0 && version < 14 && v.Function.Kernel {
		c.requireBefore(v.Decl.Span, "a kernel parameter declared in the body", 14, "")
		return
	}
	c.require(v.Decl.Span, "a .param variable in a body", 20, 0)
	c.checkParameterAlign(v)
}

func (c *checker) checkParameterAlign(v *Variable) {
	if v.Align > maxParameterAlign {
		c.errorf(v.Decl.Align.Span, codeAlignment, "the parameter of a call is aligned to at most %d bytes, not %d", maxParameterAlign, v.Align)
	}
}

func (c *checker) checkBank(v *Variable) {
	bank := v.Decl.Bank
	switch {
	case !c.requireBefore(bank.Span, "a numbered constant bank", 22, "write .const alone"):
	case bank.Value > maxConstantBank:
		c.errorf(bank.Span, codeDeclaration, "the constant banks are 0 to %d, not %d", maxConstantBank, bank.Value)
	case bank.Value > 0 && v.Linkage != ".extern":
		c.errorf(bank.Span, codeDeclaration, "constant bank %d is only for .extern arrays without a length", bank.Value)
	}
}

// shape gives v its name and size.
func (c *checker) shape(v *Variable, syntax *ast.Var) {
	v.Syntax, v.Name, v.Size = syntax, syntax.Name.Name, v.ElementSize()
	for i, dim := range syntax.Dims {
		length := c.dimension(dim)
		if length == 0 && i > 0 {
			c.errorf(syntax.Span, codeDeclaration, "only the first dimension of %s may be left open", v.Name)
			length = 1
		}
		v.Size = saturatedProduct(v.Size, length)
	}
	switch isArray := len(syntax.Dims) > 0; {
	case v.Space == isa.Reg && isArray:
		c.errorf(syntax.Span, codeDeclaration, "the register %s cannot be an array", v.Name).remedy("declare a range such as %%r<4>, or an array in .local")
		v.Size = 1
	case v.Space == isa.Param && !isArray && (v.Lanes > 1 || v.Type == isa.F16x2):
		c.errorf(syntax.Span, codeParameter, "%s is a vector, which .param can hold only as an array", v.Name).
			remedy("declare it as .param .align %d .b8 name[%d]", v.Size, v.Size)
	}
}

func (c *checker) dimension(x ast.Expr) uint64 {
	if x == nil {
		return 0
	}
	return c.integer(x).bits
}

func saturatedProduct(size int64, count uint64) int64 {
	high, low := bits.Mul64(uint64(size), count)
	if high != 0 || low > maxVariableSize {
		return maxVariableSize
	}
	return int64(low)
}

func (v *Variable) isArray() bool { return len(v.Syntax.Dims) > 0 }

// isOpen reports whether v is an array of unknown length.
func (v *Variable) isOpen() bool { return v.Size == 0 && v.Type != isa.NoType }

func (c *checker) declareRegister(v *Variable) {
	if v.Function == nil {
		c.addVariable(new(*v))
		c.body.moduleRegisters = append(c.body.moduleRegisters, len(c.symbols))
	}
	c.declareVar(symbol{kind: Reg, typ: v.Type, lanes: v.Lanes, index: none}, v.Syntax)
}

// declareVar declares the name or the range that syntax gives.
func (c *checker) declareVar(sym symbol, syntax *ast.Var) {
	sym.name, sym.at, sym.syntax = syntax.Name.Name, syntax.Span, syntax
	if syntax.Count == nil {
		c.checkNotSpecial(syntax.Name)
		c.declare(sym)
		return
	}
	sym.count = c.word(syntax.Count)
	if old := c.addRange(sym); old != nil {
		name := old.name
		if old.ranged {
			name = "the range " + name + "<>"
		}
		c.duplicate(name, sym.at, old)
	}
}

// checkNotSpecial checks a name, since the special registers are declared at module scope.
func (c *checker) checkNotSpecial(name *ast.Ident) {
	if c.depth > 0 {
		return
	}
	if _, count := isa.ParseSpecial(name.Name); count > 0 {
		c.errorf(name.Span, codeDuplicate, "%s is the name of a special register", name.Name)
	}
}

func (c *checker) declareVariable(v *Variable) {
	if v.Syntax.Count != nil {
		c.declareVar(symbol{kind: Var, pattern: v}, v.Syntax)
		return
	}
	if old := c.local(v.Name); old != nil && c.depth == 0 && old.kind == Var && !old.ranged {
		if first := c.program.Variables[old.index]; first.Linkage == ".extern" || v.Linkage == ".extern" {
			c.redeclareVariable(first, v)
			return
		}
	}
	c.addVariable(v)
	c.declareVar(symbol{kind: Var, index: v.Index}, v.Syntax)
}

func (c *checker) addVariable(v *Variable) {
	v.Index = int32(len(c.program.Variables))
	c.program.Variables = append(c.program.Variables, v)
	switch f := v.Function; {
	case f == nil:
	case v.Role == Ordinary:
		f.Variables = append(f.Variables, v)
	case c.body.inside:
		f.Params = append(f.Params, v)
	}
}

// redeclareVariable merges two declarations of which at least one is .extern (section 11.6.1).
func (c *checker) redeclareVariable(first, v *Variable) {
	switch {
	case first.Type != v.Type || first.Lanes != v.Lanes || len(first.Syntax.Dims) != len(v.Syntax.Dims),
		first.Size != v.Size && !first.isOpen() && !v.isOpen():
		c.errorf(v.Syntax.Span, codeLinkage, "%s is declared as %s here, but as %s before", v.Name, v.describeType(), first.describeType()).
			see(first.Syntax.Span, "first declared here")
	case v.Linkage == "":
		c.errorf(v.Syntax.Span, codeLinkage, "%s was declared .extern, so its definition must be visible to other modules", v.Name).
			see(first.Syntax.Span, "first declared here").remedy("add .visible")
	case v.Linkage != ".extern":
		v.Index = first.Index
		*first = *v
	}
}
