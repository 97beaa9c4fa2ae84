package ssa

// Builder appends values to a block. Constants and addresses come from the
// embedded Func: Const, Bool, Float, Undef, Addr and FuncAddr.
//
// The methods that say so may return an existing value. All others return a new
// one, on which the caller may set Flags and Access: b.Binary(Add, x, y).With(NoSignedWrap).
type Builder struct {
	*Func
	Block *Block // where values go; set it freely
	Pos   Pos    // given to each new value
	Math  Flags  // given to each new value that takes or gives a float

	// Args holds the function's arguments: a value for each field of each parameter.
	Args []*Value
}

// NewBuilder gives f its entry block and returns a builder at the end of it.
// Nothing may jump to that block.
func NewBuilder(f *Func) *Builder {
	b := &Builder{Func: f, Block: f.NewBlock(), Pos: f.Pos}
	b.Args = b.Arguments(&f.Signature)
	return b
}

// Arguments appends an Arg for each field of each parameter. NewBuilder has done this already.
func (b *Builder) Arguments(sig *Signature) (args []*Value) {
	for _, param := range sig.Params {
		for _, field := range param.Fields {
			arg := b.Emit(Arg, field.Type)
			if arg.Int, arg.Align = int64(len(args)), uint32(field.Align); field.NonNegative {
				arg.Flags = NonNegative
			}
			if field.NoAlias {
				arg.Flags = NoAlias
			}
			if param.Opaque != NotOpaque {
				arg.Aux = param.Opaque
			}
			args = append(args, arg)
		}
	}
	return args
}

// Emit appends any operation. The other methods are shorthand for it.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	v := b.NewValue(op, t, args...)
	v.Pos = b.Pos
	if b.Math != 0 && (t.IsFloat() || len(args) > 0 && args[0].Type.IsFloat()) {
		v.Flags = b.Math
	}
	return b.Append(v)
}

// Append puts an existing value at the end of the block.
func (b *Builder) Append(v *Value) *Value {
	v.Block = b.Block
	b.Block.Values = append(b.Block.Values, v)
	return v
}

// Unary appends an operation whose result has the type of x.
func (b *Builder) Unary(op Op, x *Value) *Value { return b.Emit(op, x.Type, x) }

// Binary appends an operation whose result has the type of x. The count of a
// shift may be any integer, and is truncated or zero-extended to I32.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsShift() {
		y = b.Resize(y, I32, false)
	}
	return b.Emit(op, x.Type, x, y)
}

// BinaryConst is Binary with a constant for its second argument.
func (b *Builder) BinaryConst(op Op, x *Value, n int64) *Value {
	if op.IsShift() {
		return b.Emit(op, x.Type, x, b.Const(I32, n))
	}
	return b.Emit(op, x.Type, x, b.Const(x.Type, n))
}

// Ternary appends FMA, FunnelLeft or FunnelRight. A count is treated as in Binary.
func (b *Builder) Ternary(op Op, x, y, z *Value) *Value {
	if op.IsShift() {
		z = b.Resize(z, I32, false)
	}
	return b.Emit(op, x.Type, x, y, z)
}

// Not inverts a predicate, or each bit of an integer.
func (b *Builder) Not(x *Value) *Value { return b.BinaryConst(Xor, x, -1) }

// Neg negates an integer.
func (b *Builder) Neg(x *Value) *Value { return b.Binary(Sub, b.Const(x.Type, 0), x) }

// Cmp compares x with y.
func (b *Builder) Cmp(cond Cond, x, y *Value) *Value {
	v := b.Emit(Cmp, Pred, x, y)
	v.Int = int64(cond)
	return v
}

// CmpConst is Cmp with a constant for its second argument.
func (b *Builder) CmpConst(cond Cond, x *Value, n int64) *Value {
	return b.Cmp(cond, x, b.Const(x.Type, n))
}

// Select gives x if cond, and otherwise y.
func (b *Builder) Select(cond, x, y *Value) *Value { return b.Emit(Select, x.Type, cond, x, y) }

// Convert appends one of the conversions Trunc to SpaceCast. It returns x if x has type t.
func (b *Builder) Convert(op Op, t Type, x *Value) *Value {
	if x.Type == t {
		return x
	}
	return b.Emit(op, t, x)
}

// Resize truncates or extends an integer or predicate to t. It may return x or a constant.
func (b *Builder) Resize(x *Value, t Type, signed bool) *Value {
	switch {
	case x.Op == Const && signed:
		return b.Const(t, x.Int)
	case x.Op == Const:
		return b.Const(t, int64(x.Uint()))
	case t < x.Type:
		return b.Emit(Trunc, t, x)
	case signed:
		return b.Convert(SExt, t, x)
	}
	return b.Convert(ZExt, t, x)
}

// Bits returns x as an integer of its own width. It may return x.
func (b *Builder) Bits(x *Value) *Value { return b.Convert(Bitcast, b.Module.IntType(x.Type), x) }

// Pack joins two I8, I16, I32, F16 or BF16 values into one of twice the width.
func (b *Builder) Pack(low, high *Value) *Value {
	if low.Type.IsFloat() {
		return b.Emit(Pack, low.Type-F16+F16x2, low, high)
	}
	return b.Emit(Pack, low.Type+1, low, high)
}

// Unpack is the inverse of Pack.
func (b *Builder) Unpack(x *Value) (low, high *Value) {
	return b.Emit(Low, x.Type.Half(), x), b.Emit(High, x.Type.Half(), x)
}

// Special reads a special register.
func (b *Builder) Special(r Register) *Value {
	v := b.Emit(Special, I32)
	v.Int = int64(r)
	return v
}

// Assume tells the passes that cond is true from here on.
func (b *Builder) Assume(cond *Value) { b.Emit(Assume, Void, cond) }

// Phi appends a phi, which must come before the other values of its block.
// Give it arguments with AddIncoming.
func (b *Builder) Phi(t Type) *Value { return b.Emit(Phi, t) }

// Call calls a function with a value for each field of each parameter, and
// returns a value for each field of the result.
func (b *Builder) Call(callee *Func, args ...*Value) []*Value {
	v := b.Emit(Call, Tuple, args...)
	v.Aux = callee
	return b.Extracts(v, callee.ResultTypes())
}

// CallIndirect is Call through a pointer.
func (b *Builder) CallIndirect(sig *Signature, callee *Value, args ...*Value) []*Value {
	v := b.Emit(CallIndirect, Tuple, callee)
	v.Args, v.Aux = append(v.Args, args...), sig
	return b.Extracts(v, sig.ResultTypes())
}

// Asm appends the PTX of a template and returns its results.
func (b *Builder) Asm(template *Template, args ...*Value) []*Value {
	v := b.Emit(Asm, Tuple, args...)
	v.Aux = template
	return b.Extracts(v, template.Results)
}

// Instr is Asm for a template with one result of type t, or with none if t is Void.
func (b *Builder) Instr(text string, t Type, effects Effects, args ...*Value) *Value {
	if t == Void {
		b.Asm(&Template{Text: text, Effects: effects}, args...)
		return nil
	}
	return b.Asm(&Template{Text: text, Results: []Type{t}, Effects: effects}, args...)[0]
}

// Extracts appends an Extract for each result of tuple.
func (b *Builder) Extracts(tuple *Value, types []Type) []*Value {
	results := make([]*Value, len(types))
	for i, t := range types {
		results[i] = b.Emit(Extract, t, tuple)
		results[i].Int = int64(i)
	}
	return results
}

// Jump ends the block with a jump.
func (b *Builder) Jump(to *Block) {
	b.Emit(Jump, Void)
	b.Block.AddEdge(to)
}

// If ends the block with a branch on a predicate.
func (b *Builder) If(cond *Value, then, otherwise *Block) {
	if then == otherwise {
		b.Jump(then)
		return
	}
	b.Emit(If, Void, cond)
	b.Block.AddEdge(then)
	b.Block.AddEdge(otherwise)
}

// Switch ends the block with a jump to targets[i] if the integer x is values[i],
// and to otherwise if it is none. The values differ, but targets may repeat.
func (b *Builder) Switch(x *Value, otherwise *Block, values []int64, targets []*Block) {
	b.Block.AddEdge(otherwise)
	succs := map[*Block]int{otherwise: 0}
	cases := make([]Case, len(values))
	unused := 64 - x.Type.Bits()
	for i, target := range targets {
		if _, ok := succs[target]; !ok {
			succs[target] = len(b.Block.Succs)
			b.Block.AddEdge(target)
		}
		cases[i] = Case{values[i] << unused >> unused, succs[target]}
	}
	b.Emit(Switch, Void, x).Aux = cases
}

// Return ends the block with a value for each field of the function's result.
func (b *Builder) Return(results ...*Value) { b.Emit(Return, Void, results...) }

// Trap ends the block by aborting the kernel.
func (b *Builder) Trap() { b.Emit(Trap, Void) }

// Unreachable ends a block whose end is never reached.
func (b *Builder) Unreachable() { b.Emit(Unreachable, Void) }
