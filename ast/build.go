package ast

import "math"

// NewModule returns a module that has its three opening directives.
// target holds the architecture and any options.
func NewModule(major, minor, addressBits int, target ...string) *Module {
	names := make([]*Ident, len(target))
	for i, name := range target {
		names[i] = Name(name)
	}
	m := &Module{Stmts: []Stmt{&Version{Major: major, Minor: minor}, &Target{Names: names}}}
	// Before PTX 2.3 there is no such directive, and addresses have 32 bits.
	if addressBits != 32 || major*10+minor >= 23 {
		m.Add(&AddressSize{Bits: Uint(uint64(addressBits))})
	}
	return m
}

// Add appends statements to the module.
func (m *Module) Add(stmts ...Stmt) { m.Stmts = append(m.Stmts, stmts...) }

// Add appends statements to the block.
func (b *Block) Add(stmts ...Stmt) { b.Stmts = append(b.Stmts, stmts...) }

// NewKernel returns a visible kernel with an empty body.
func NewKernel(name string, params ...*Decl) *Func {
	return &Func{
		Linkage: ".visible", Kernel: true, Name: Name(name),
		Signature: Signature{Params: append([]*Decl{}, params...)}, Body: &Block{},
	}
}

// Declare returns the declaration of one variable, an array if it has dims.
func Declare(space, typ, name string, dims ...uint64) *Decl {
	v := &Var{Name: Name(name)}
	for _, dim := range dims {
		v.Dims = append(v.Dims, Uint(dim))
	}
	return &Decl{Space: space, Type: typ, Vars: []*Var{v}}
}

// Registers returns the declaration ".reg typ prefix<count>;".
func Registers(typ, prefix string, count int) *Decl {
	return &Decl{Space: ".reg", Type: typ, Vars: []*Var{{Name: Name(prefix), Count: Uint(uint64(count))}}}
}

// Op returns an instruction.
func Op(mnemonic string, operands ...Expr) *Instr {
	return &Instr{Mnemonic: mnemonic, Operands: operands}
}

// If guards the instruction by a predicate, and returns it.
func (in *Instr) If(predicate string) *Instr {
	in.Guard = &Guard{Predicate: Ident{Name: predicate}}
	return in
}

// Unless guards the instruction by the negation of a predicate, and returns it.
func (in *Instr) Unless(predicate string) *Instr {
	in.If(predicate).Guard.Negated = true
	return in
}

// Name returns a reference to a register, variable, function or label.
func Name(name string) *Ident { return &Ident{Name: name} }

// Select returns name with a field, as in Select("%tid", ".x").
func Select(name, field string) *Selector { return &Selector{X: Name(name), Field: field} }

// Uint returns an integer literal.
func Uint(value uint64) *Int { return &Int{Value: value} }

// Signed returns an integer literal, negated if value is below zero.
func Signed(value int64) Expr {
	if value < 0 {
		return &Unary{Op: Sub, X: Uint(-uint64(value))}
	}
	return Uint(uint64(value))
}

// Float32 returns the exact literal 0fXXXXXXXX.
func Float32(value float32) *Float {
	return &Float{Bits: uint64(math.Float32bits(value)), Single: true}
}

// Float64 returns the exact literal 0dXXXXXXXXXXXXXXXX.
func Float64(value float64) *Float { return &Float{Bits: math.Float64bits(value)} }

// Offset returns "base+offset", or base alone if offset is zero.
func Offset(base Expr, offset int64) Expr {
	if offset == 0 {
		return base
	}
	return &Binary{Op: Add, X: base, Y: Signed(offset)}
}

// At returns the memory operand "[base+offset]".
func At(base Expr, offset int64) *Address { return &Address{Elems: []Expr{Offset(base, offset)}} }

// Vector returns the operand or initialiser "{a, b}".
func Vector(elems ...Expr) *Braces { return &Braces{Elems: elems} }
