package verify

import (
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// operand resolves x into o. Whether it suits in is for the instruction table to say.
func (c *checker) operand(in *Instr, o *Operand, x ast.Expr) {
	switch x := x.(type) {
	case *ast.Ident:
		c.name(in, o, x)
	case *ast.Address:
		c.address(in, o, x)
	case *ast.Selector:
		c.selector(in, o, x)
	case *ast.Braces:
		c.compound(in, o, Vector, x.Elems...)
	case *ast.Pair:
		c.compound(in, o, Pair, x.First, x.Second)
	case *ast.Index:
		c.element(in, o, x)
	case *ast.Unary:
		if ast.IsSymbolic(x.X) {
			c.negation(in, o, x)
		} else {
			c.immediate(o, c.constant(x))
		}
	default:
		if base, offset := splitOffset(x); offset != nil {
			c.operand(in, o, base)
			c.offset(o, base, offset)
		} else {
			c.immediate(o, c.constant(x))
		}
	}
}

// knownRegister resolves x if it is a scalar register of a small range, and
// reports whether it is. Most operands are, and so are spared the general way.
func (c *checker) knownRegister(o *Operand, x ast.Expr) bool {
	name, ok := x.(*ast.Ident)
	if !ok {
		return false
	}
	sym, member := c.recentRange(name.Name)
	if sym == nil || sym.kind != Reg || sym.lanes != 1 {
		return false
	}
	index := sym.dense[member] - 1
	if index == none {
		index = c.register(sym, member, name.Name)
	}
	*o = Operand{Kind: Reg, Index: index}
	return true
}

func (c *checker) immediate(o *Operand, v constant) {
	if *o = (Operand{Kind: Immediate, Type: v.typ, Value: v.bits}); v.typ == isa.NoType {
		o.Kind = Invalid
	}
}

func (c *checker) compound(in *Instr, o *Operand, kind OperandKind, elems ...ast.Expr) {
	*o = Operand{Kind: kind, Elems: c.body.slab.take(len(elems))}
	for i, x := range elems {
		if !c.knownRegister(&o.Elems[i], x) {
			c.operand(in, &o.Elems[i], x)
		}
	}
}

func (c *checker) name(in *Instr, o *Operand, x *ast.Ident) {
	sym, member := c.lookup(x.Name)
	if sym == nil {
		c.predefined(o, x)
		return
	}
	*o = Operand{Kind: sym.kind, Index: sym.index}
	switch sym.kind {
	case Reg:
		if o.Index = c.register(sym, member, x.Name); sym.lanes > 1 {
			c.spread(o, int(sym.lanes))
		}
	case Var:
		v := c.variable(sym, member, x.Name)
		o.Index = v.Index
		c.useVariable(in, v, x)
	case Func:
		c.useFunction(sym.index)
		switch {
		case in.Opcode == "call":
		case c.program.Functions[sym.index].Kernel:
			c.require(x.Span, "the address of a kernel", 31, 35)
		default:
			c.require(x.Span, "the address of a function", 21, 0)
		}
	case BranchTable, CallTable:
		o.Index, o.Elems = 0, c.body.tables[sym.index]
	}
}

func (c *checker) predefined(o *Operand, x *ast.Ident) {
	switch special, count := isa.ParseSpecial(x.Name); {
	case count > 0:
		if *o = (Operand{Kind: Special, Index: int32(special)}); count > 1 {
			c.spread(o, count)
		}
	case x.Name == ast.Sink:
		*o = Operand{Kind: Sink}
	case x.Name == ast.WarpSize:
		c.immediate(o, c.constant(x))
	default:
		*o = Operand{}
		c.undeclared(x, "")
	}
}

// spread turns the first element of a vector into all of them.
func (c *checker) spread(o *Operand, lanes int) {
	elems := c.body.slab.take(lanes)
	for i := range elems {
		elems[i] = Operand{Kind: o.Kind, Index: o.Index + int32(i)}
	}
	*o = Operand{Kind: Vector, Elems: elems}
}

// register returns the index of a register, or of the first element of a vector.
func (c *checker) register(sym *symbol, member uint32, name string) int32 {
	index := sym.indexOf(member)
	if index != none {
		return index
	}
	f := c.body.fn
	index = int32(len(f.Registers))
	sym.setIndex(member, index)
	if sym.lanes == 1 {
		f.Registers = append(f.Registers, Register{name, sym.typ, sym.syntax})
		return index
	}
	for _, lane := range "xyzw"[:sym.lanes] {
		f.Registers = append(f.Registers, Register{name + "." + string(lane), sym.typ, sym.syntax})
	}
	return index
}

// variable returns what sym stands for. A member of a range exists from its first use on.
func (c *checker) variable(sym *symbol, member uint32, name string) *Variable {
	if index := sym.indexOf(member); index != none {
		return c.program.Variables[index]
	}
	v := new(*sym.pattern)
	v.Name = name
	c.addVariable(v)
	sym.setIndex(member, v.Index)
	return v
}

func (c *checker) useFunction(index int32) {
	c.functions[index].used = true
	if info := &c.functions[c.body.index]; len(info.callees) == 0 || info.callees[len(info.callees)-1] != index {
		info.callees = append(info.callees, index)
	}
}

func (c *checker) useVariable(in *Instr, v *Variable, x *ast.Ident) {
	switch {
	case v.Space == isa.Param && in.Opcode != "call":
		c.useParameter(in, v, x)
	case v.Space == isa.Shared && v.Function == nil:
		if info := &c.functions[c.body.index]; len(info.shared) == 0 || info.shared[len(info.shared)-1] != v {
			info.shared = append(info.shared, v)
		}
	}
}

// useParameter checks how an instruction uses a .param variable (section 5.1.6).
func (c *checker) useParameter(in *Instr, v *Variable, x *ast.Ident) {
	accesses := (in.Opcode == "ld" || in.Opcode == "st") && len(in.Spaces) == 1 && in.Spaces[0] == isa.Param
	switch {
	case accesses && v.Role == Ordinary && in.Syntax.Guard != nil:
		c.errorf(in.Syntax.Guard.Span, codePredicate, "%s cannot have a guard, since %s belongs to a call", in.Text, v.Name).remedy("guard only the call")
	case accesses && v.Role == Result && in.Opcode == "ld":
		c.errorf(x.Span, codeParameter, "the result %s can be written, but not read", v.Name).see(v.Syntax.Span, "declared here").remedy("keep the value in a register")
	case accesses && v.Role == Parameter && v.Function.Kernel && in.Has(".param::func"):
		c.errorf(x.Span, codeStateSpace, "%s is a parameter of a kernel, which .param::func does not reach", v.Name).remedy("write .param or .param::entry")
	case in.Opcode != "mov" && in.Opcode != "cvta":
	case v.Role == Ordinary:
		c.errorf(x.Span, codeParameter, "%s belongs to a call, so it has no address", v.Name).see(v.Syntax.Span, "declared here").remedy("use st.param and ld.param on its name")
	case v.Role == Result:
		c.require(x.Span, "the address of a result", 60, 30)
	}
}

// offset adds a constant to the register or variable o.
func (c *checker) offset(o *Operand, base, offset ast.Expr) {
	v := c.integer(offset)
	switch {
	case o.Kind == Invalid || v.typ == isa.NoType:
		o.Kind = Invalid
	case (o.Kind == Reg || o.Kind == Var || o.Kind == Special) && o.Flags == 0:
		o.Value += v.bits
	default:
		c.errorf(base.Bounds(), codeOperandKind, "%s cannot have an offset", emit.Expr(base))
		o.Kind = Invalid
	}
}

func (c *checker) address(in *Instr, o *Operand, x *ast.Address) {
	if len(x.Elems) != 1 {
		c.compound(in, o, Tuple, x.Elems...)
		return
	}
	if c.operand(in, o, x.Elems[0]); o.Kind == Immediate && o.Type.IsFloat() {
		c.immediate(o, c.integer(x.Elems[0]))
	}
	o.Flags |= Bracketed
}

// element resolves a[i]. Whatever the dimensions of a, i counts its innermost elements.
func (c *checker) element(in *Instr, o *Operand, x *ast.Index) {
	index := &c.body.slab.take(1)[0]
	c.operand(in, o, x.X)
	c.operand(in, index, x.Index)
	typ := c.operands.declaredType(index)
	switch {
	case o.Kind == Invalid || index.Kind == Invalid:
	case o.Kind != Var || !c.program.Variables[o.Index].isArray():
		c.errorf(x.X.Bounds(), codeOperandKind, "%s is not an array, so it cannot be indexed", emit.Expr(x.X)).Related = c.operands.declarationOf(o)
	case index.Kind == Immediate && index.Type.IsFloat(), index.Kind != Immediate && !isIntegral(typ):
		c.errorf(x.Index.Bounds(), codeOperandType, "the index %s is not an integer", emit.Expr(x.Index)).Related = c.operands.declarationOf(index)
	default:
		o.Value = index.Value * uint64(c.program.Variables[o.Index].ElementSize())
		if index.Kind != Immediate {
			o.Kind, o.Elems = Element, c.body.slab.take(1)
			o.Elems[0] = Operand{Kind: index.Kind, Index: index.Index}
		}
		if !takesAddress(in.Opcode) {
			o.Flags |= Bracketed
		}
		return
	}
	*o = Operand{}
}

// takesAddress reports whether a[i] means the address of the element to an opcode, rather than its contents.
func takesAddress(opcode string) bool {
	return opcode == "mov" || opcode == "cvta" || opcode == "mapa" || opcode == "getctarank" || opcode == "isspacep"
}

func (c *checker) negation(in *Instr, o *Operand, x *ast.Unary) {
	c.operand(in, o, x.X)
	switch typ := c.operands.declaredType(o); {
	case o.Kind == Invalid || o.Kind == Reg && typ == isa.NoType:
	case x.Op == ast.Not && typ != isa.Pred:
		c.errorf(x.Span, codePredicate, "! negates a predicate, but %s is not one", emit.Expr(x.X)).remedy("use the instruction not or cnot")
	case x.Op != ast.Not && (x.Op != ast.Sub || typ == isa.Pred || typ == isa.NoType):
		c.errorf(x.Span, codeOperandKind, "%s cannot be applied to %s", x.Op, emit.Expr(x.X))
	default:
		o.Flags |= Negated
		return
	}
	*o = Operand{}
}

// selector resolves the element of a vector, the part of a video operand, or [a].unified.
func (c *checker) selector(in *Instr, o *Operand, x *ast.Selector) {
	c.operand(in, o, x.X)
	_, named := x.X.(*ast.Ident)
	switch field := x.Field; {
	case o.Kind == Invalid:
		return
	case o.Is(Bracketed) && field == ".unified":
		o.Flags |= Selected
		return
	case o.Kind == Vector && named:
		if lane := laneOf(field); lane >= 0 && lane < len(o.Elems) {
			*o = o.Elems[lane]
			return
		}
		c.errorf(x.Span, codeOperandKind, "%s has no element %s", emit.Expr(x.X), field).remedy("its elements are %s", ".x .y .z .w"[:3*len(o.Elems)-1])
	case o.Kind == Reg && named && isVideoSelector(field):
		for i := range len(field) {
			o.Value |= uint64(field[i]) << (8 * i)
		}
		o.Flags |= Selected
		return
	default:
		c.errorf(x.Span, codeOperandKind, "%s is not a vector register, so it has no element %s", emit.Expr(x.X), field).Related = c.operands.declarationOf(o)
	}
	*o = Operand{}
}

// laneOf returns the element that a field such as ".y" or ".g" names, or -1.
func laneOf(field string) int {
	if len(field) != 2 {
		return -1
	}
	return max(strings.IndexByte("xyzw", field[1]), strings.IndexByte("rgba", field[1]))
}

func isVideoSelector(field string) bool {
	return len(field) >= 3 && len(field) <= 8 && (field[1] == 'b' || field[1] == 'h') && strings.Trim(field[2:], "0123456789") == ""
}
