package ir

// check holds an instruction to the typing rules of the language reference,
// and works out the type of its result.
func (p *parser) check(in *Instr) {
	args := in.Args
	if n := operandCount(in.Op); n > 0 && len(args) != n || n < 0 && len(args) < -n {
		p.Fail(in.Pos, Invalid, "this instruction has the wrong number of operands")
	}
	switch op := in.Op; {
	case op <= FNeg:
		in.Type = args[0].Type
		p.wantType(&args[len(args)-1], in.Type)
		p.wantOperand(&args[0], op <= Xor && in.Type.Lane().Kind == Int || op > Xor && in.Type.Lane().IsFloat())
	case op.IsCast():
		if !castable(op, args[0].Type, in.Type) {
			p.refuseType(args[0].Type, in.Pos)
			p.refuseType(in.Type, in.Pos)
			p.Fail(in.Pos, Invalid, "this cast cannot turn %s into %s", args[0].Type, in.Type)
		}
	case op == ICmp, op == FCmp:
		lane := args[0].Type.Lane()
		p.wantType(&args[1], args[0].Type)
		p.wantOperand(&args[0], lane.IsScalar() && lane.IsFloat() == (op == FCmp))
		in.Type = p.LanesOf(args[0].Type, p.IntType(1))
	case op == Select:
		in.Type = args[1].Type
		p.wantType(&args[2], in.Type)
		p.wantOperand(&args[0], args[0].Type.IsInt(1) || args[0].Type == p.LanesOf(in.Type, p.IntType(1)))
	case op == GetElementPtr:
		p.checkIndexing(in)
	case op <= ShuffleVector:
		p.checkVector(in)
	case op <= ExtractValue:
		p.checkMember(in)
	case op == Freeze:
		in.Type = args[0].Type
	case op <= VAArg:
		p.checkMemory(in)
	case op == Call:
		p.checkCall(in)
	case op.IsTerminator():
		p.checkTerminator(in)
	}
	if in.Type == nil {
		in.Type = p.Basic(Void)
	} else if in.Type.Kind != Void || in.Op != Call {
		p.Layout(in.Type, in.Pos)
	}
}

// operandCount returns how many operands op has, or minus the fewest.
func operandCount(op Op) int {
	switch {
	case op <= FRem, op == ICmp, op == FCmp, op == ExtractElement:
		return 2
	case op <= AddrSpaceCast:
		return 1
	case op == Select, op == InsertElement, op == ShuffleVector:
		return 3
	case op == GetElementPtr:
		return -1
	case op == ExtractValue:
		return -2
	case op == InsertValue:
		return -3
	}
	return 0
}

func (p *parser) refuseType(t *Type, pos int32) {
	if t.Kind == Other {
		p.Layout(t, pos)
	}
}

func (p *parser) wantOperand(v *Value, ok bool) {
	if !ok {
		p.refuseType(v.Type, v.Pos)
		p.Fail(v.Pos, Invalid, "this operand cannot have type %s", v.Type)
	}
}

func castable(op Op, from, to *Type) bool {
	a, b := from.Lane(), to.Lane()
	if op == BitCast && a.Kind != Pointer && b.Kind != Pointer {
		return a.IsScalar() && b.IsScalar() && a.Bits*from.Lanes() == b.Bits*to.Lanes()
	}
	if from.Lanes() != to.Lanes() {
		return false
	}
	switch op {
	case Trunc, ZExt, SExt:
		return a.Kind == Int && b.Kind == Int && a.Bits != b.Bits && a.Bits > b.Bits == (op == Trunc)
	case FPTrunc, FPExt:
		return a.IsFloat() && b.IsFloat() && a.Bits != b.Bits && a.Bits > b.Bits == (op == FPTrunc)
	case FPToUI, FPToSI:
		return a.IsFloat() && b.Kind == Int
	case UIToFP, SIToFP:
		return a.Kind == Int && b.IsFloat()
	case PtrToInt:
		return a.Kind == Pointer && b.Kind == Int
	case IntToPtr:
		return a.Kind == Int && b.Kind == Pointer
	}
	return a.Kind == Pointer && b.Kind == Pointer && (a == b) == (op == BitCast)
}

func (p *parser) checkIndexing(in *Instr) {
	in.Type = in.Args[0].Type
	p.wantOperand(&in.Args[0], in.Type.Lane().Kind == Pointer)
	t := in.Elem
	for i := 1; i < len(in.Args); i++ {
		index := &in.Args[i]
		if in.Type.Kind != Vector {
			in.Type = p.LanesOf(index.Type, in.Type)
		}
		p.wantOperand(index, index.Type.Kind == Int || index.Type == p.LanesOf(in.Type, index.Type.Lane()) && index.Type.Lane().Kind == Int)
		switch {
		case i == 1:
			p.Layout(t, in.Pos)
		case t.Kind == Array || t.Kind == Vector:
			t = t.Elem
		default:
			t = p.member(t, index)
		}
	}
}

// Field returns the number that a constant index, or each lane of one, holds.
func (v *Value) Field() (n int64, ok bool) {
	if v.Type.Kind == Vector && (v.Kind == Zero || v.Kind == Splat || v.Kind == Aggregate) {
		first := v.Elem(0)
		return first.Int()
	}
	return v.Int()
}

func (p *parser) member(t *Type, index *Value) *Type {
	n, ok := index.Field()
	if !ok || t.Kind != Struct && t.Kind != Array || n < 0 || n >= int64(t.Len) {
		p.Fail(index.Pos, Invalid, "this index names no member of %s", t)
	}
	return t.Member(int(n))
}

func (p *parser) checkVector(in *Instr) {
	vector, last := in.Args[0].Type, &in.Args[len(in.Args)-1]
	p.wantOperand(&in.Args[0], vector.Kind == Vector)
	switch in.Op {
	case ExtractElement:
		in.Type = vector.Elem
	case InsertElement:
		in.Type = vector
		p.wantType(&in.Args[1], vector.Elem)
	case ShuffleVector:
		in.Type = p.LanesOf(last.Type, vector.Elem)
		p.wantType(&in.Args[1], vector)
		p.wantOperand(last, last.Type.Kind == Vector && last.Type.Elem.IsInt(32))
		if last.Kind == Local || last.Kind == Expr {
			p.Fail(last.Pos, Invalid, "the mask of shufflevector must be a constant")
		}
		for i := range last.Type.Len {
			lane := last.Elem(i)
			if n, ok := lane.Int(); !ok || n < 0 || n >= 2*int64(vector.Len) {
				p.Fail(lane.Pos, Invalid, "this is not the number of a lane")
			}
		}
		return
	}
	p.wantOperand(last, last.Type.Kind == Int)
}

func (p *parser) checkMember(in *Instr) {
	t, first := in.Args[0].Type, 1
	if in.Op == InsertValue {
		first = 2
	}
	for i := first; i < len(in.Args); i++ {
		t = p.member(t, &in.Args[i])
	}
	if in.Type = t; in.Op == InsertValue {
		p.wantType(&in.Args[1], t)
		in.Type = in.Args[0].Type
	}
}

func (p *parser) checkMemory(in *Instr) {
	args := in.Args
	switch in.Op {
	case Fence:
		return
	case Alloca:
		for i := range args {
			p.wantOperand(&args[i], i == 0 && args[0].Type.Kind == Int)
		}
		p.Layout(in.Elem, in.Pos)
		return
	case Store:
		p.Layout(args[0].Type, args[0].Pos)
		args = args[1:]
	case CmpXchg:
		p.wantOperand(&args[1], args[1].Type.Kind == Int || args[1].Type.Kind == Pointer)
		p.wantType(&args[2], args[1].Type)
		in.Type = p.StructOf(args[1].Type, p.IntType(1))
	case AtomicRMW:
		in.Type = args[1].Type
		float := in.Word[0] == 'f'
		p.wantOperand(&args[1], in.Word == "xchg" && in.Type.IsScalar() || float && in.Type.Lane().IsFloat() || !float && in.Type.Kind == Int)
	}
	p.wantOperand(&args[0], args[0].Type.Kind == Pointer)
}

func (p *parser) checkCall(in *Instr) {
	if in.Elem == nil {
		return
	}
	args := in.Args[:len(in.Args)-1]
	if len(args) < in.Elem.Len || len(args) > in.Elem.Len && !in.Elem.Variadic {
		p.Fail(in.Pos, Invalid, "this call has %d arguments, but its type is %s", len(args), in.Elem)
	}
	for i, t := range in.Elem.Fields {
		p.wantType(&args[i], t)
	}
}

func (p *parser) checkTerminator(in *Instr) {
	args, label := in.Args, p.Basic(Label)
	switch in.Op {
	case Ret:
		got := p.Basic(Void)
		if len(args) > 0 {
			got = args[0].Type
		}
		if want := p.body.Func.Type.Elem; got != want {
			p.Fail(in.Pos, Invalid, "@%s returns %s, not %s", p.body.Func.Name, want, got)
		}
	case Br:
		if len(args) == 3 {
			p.wantType(&args[0], p.IntType(1))
			p.wantType(&args[1], label)
		} else if len(args) != 1 {
			p.Fail(in.Pos, Invalid, "br takes a label, or a condition and two labels")
		}
		p.wantType(&args[len(args)-1], label)
	case Switch:
		p.wantOperand(&args[0], args[0].Type.Kind == Int)
		seen := map[uint64]bool{}
		for i := 0; i < len(args); i += 2 {
			p.wantType(&args[i], args[0].Type)
			p.wantType(&args[i+1], label)
			if i > 0 && (args[i].Kind != Scalar || seen[args[i].Bits] && args[i].Type.Bits <= 64) {
				p.Fail(args[i].Pos, Invalid, "each case of a switch must be a different integer")
			}
			seen[args[i].Bits] = seen[args[i].Bits] || i > 0
		}
	}
}
