package ir

import "strings"

// instruction parses what follows "%name =". Operands go on the body's slab.
func (p *parser) instruction(in *Instr) {
	if p.tok != tWord {
		p.unexpected("an instruction")
	}
	if p.at("tail") || p.at("notail") || p.at("musttail") {
		p.next()
	}
	if in.Pos, in.Op = p.pos, opcode(p.text); in.Op == 0 || p.tok != tWord {
		p.refuseInstruction()
	}
	p.next()
	p.flags(in)
	p.body.startOperands()
	p.operands(in)
	for p.trailer(in) {
	}
	in.Args = p.body.operands()
	p.check(in)
}

func (p *parser) refuseInstruction() {
	switch p.text {
	case "invoke", "resume", "landingpad", "catchswitch", "catchret", "catchpad", "cleanupret", "cleanuppad":
		p.Fail(p.pos, Unsupported, "instruction %s is not supported: PTX has no exceptions", p.text)
	case "indirectbr", "callbr":
		p.Fail(p.pos, Unsupported, "instruction %s is not supported", p.text)
	}
	p.unexpected("an instruction")
}

func (p *parser) flags(in *Instr) {
	for ; p.tok == tWord; p.next() {
		switch p.text {
		case "nsw":
			in.Flags |= NoSignedWrap
		case "nuw":
			in.Flags |= NoUnsignedWrap
		case "exact":
			in.Flags |= Exact
		case "disjoint":
			in.Flags |= Disjoint
		case "nneg":
			in.Flags |= NonNegative
		case "inbounds", "nusw":
			in.Flags |= InBounds
		case "volatile":
			in.Flags |= Volatile
		case "nnan":
			in.Flags |= NoNaNs
		case "ninf":
			in.Flags |= NoInfs
		case "nsz":
			in.Flags |= NoSignedZeros
		case "arcp":
			in.Flags |= Reciprocal
		case "contract":
			in.Flags |= Contract
		case "afn":
			in.Flags |= Approximate
		case "reassoc":
			in.Flags |= Reassociate
		case "fast":
			in.Flags |= Fast
		case "atomic":
			in.Ordering = Monotonic
		case "samesign", "weak":
		case "inrange":
			if p.next(); p.tok == '(' {
				p.skipNested()
			}
			return
		default:
			return
		}
	}
}

func (p *parser) operands(in *Instr) {
	switch op := in.Op; {
	case op <= FRem:
		p.pair()
	case op == ICmp, op == FCmp:
		p.predicate(in)
		p.pair()
	case op.IsCast():
		p.typedOperands(1)
		p.expectWord("to")
		in.Type = p.typ()
	case op >= Alloca && op <= AtomicRMW:
		p.memoryOperands(in)
	case op == GetElementPtr:
		in.Elem = p.typ()
	case op == Select, op == InsertElement, op == ShuffleVector:
		p.typedOperands(3)
	case op == ExtractElement, op == InsertValue:
		p.typedOperands(2)
	case op == VAArg:
		p.typedOperands(1)
		p.expect(',')
		in.Type = p.typ()
	case op == Phi:
		in.Type = p.typ()
		if p.tok == '[' {
			p.incoming(in)
		}
	case op == Call:
		p.call(in)
	case op == Switch:
		p.typedOperands(2)
		for p.expect('['); !p.accept(']'); {
			p.typedOperands(2)
		}
	case op == Ret:
		if t := p.typ(); t.Kind != Void {
			p.body.add(p.value(t))
		}
	case op != Unreachable:
		p.typedOperands(1)
	}
}

// trailer parses one of the parts that follow a comma, if there is one.
func (p *parser) trailer(in *Instr) bool {
	switch op := in.Op; {
	case !p.accept(','):
		return false
	case p.tok == tMeta:
		p.attachment(in)
	case op >= Alloca && op <= AtomicRMW && p.acceptWord("align"):
		in.Align = int32(p.align())
	case op == Alloca && p.at("addrspace"):
		in.Type = p.PointerType(p.addressSpace())
	case op == Alloca, op == GetElementPtr, op == Br:
		p.typedOperands(1)
	case op == ExtractValue, op == InsertValue:
		p.body.add(p.value(p.IntType(32)))
	case op == Phi:
		p.incoming(in)
	default:
		p.unexpected("metadata")
	}
	return true
}

func (p *parser) pair() {
	t := p.typ()
	p.body.add(p.value(t))
	p.expect(',')
	p.body.add(p.value(t))
}

func (p *parser) typedOperands(n int) {
	for i := range n {
		if i > 0 {
			p.expect(',')
		}
		p.body.add(p.typedValue())
	}
}

func (p *parser) incoming(in *Instr) {
	p.expect('[')
	p.body.add(p.value(in.Type))
	p.expect(',')
	p.body.add(p.value(p.Basic(Label)))
	p.expect(']')
}

func (p *parser) predicate(in *Instr) {
	known := false
	switch p.text {
	case "ugt", "uge", "ult", "ule":
		known = true
	case "eq", "ne", "sgt", "sge", "slt", "sle":
		known = in.Op == ICmp
	case "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "une", "uno", "true":
		known = in.Op == FCmp
	}
	if !known {
		p.unexpected("a comparison")
	}
	in.Word = p.take(tWord, "a comparison")
}

func (p *parser) memoryOperands(in *Instr) {
	switch in.Op {
	case Alloca:
		in.Elem, in.Type = p.typ(), p.PointerType(0)
		return
	case Load:
		in.Type = p.typ()
		p.expect(',')
		p.typedOperands(1)
	case Store:
		p.typedOperands(2)
	case CmpXchg:
		p.typedOperands(3)
	case AtomicRMW:
		in.Word = p.take(tWord, "an operation")
		p.typedOperands(2)
	}
	if in.Ordering == NotAtomic && (in.Op == Load || in.Op == Store) {
		return
	}
	if in.Extra = (&Extra{}); p.acceptWord("singlethread") {
		in.Scope = "singlethread"
	} else if p.acceptWord("syncscope") {
		p.expect('(')
		in.Scope = p.take(tString, "a scope")
		p.expect(')')
	}
	if in.Ordering = p.ordering(); in.Op == CmpXchg {
		// One instruction serves both outcomes, so it takes the stronger of both orderings.
		failure := p.ordering()
		if failure == Acquire && in.Ordering == Release {
			failure = AcquireRelease
		}
		in.Ordering = max(in.Ordering, failure)
	}
}

func (p *parser) ordering() Ordering {
	switch {
	case p.acceptWord("monotonic"), p.acceptWord("unordered"):
		return Monotonic
	case p.acceptWord("acquire"):
		return Acquire
	case p.acceptWord("release"):
		return Release
	case p.acceptWord("acq_rel"):
		return AcquireRelease
	case !p.acceptWord("seq_cst"):
		p.unexpected("an ordering")
	}
	return Sequential
}

func (p *parser) call(in *Instr) {
	p.convention()
	extra := Extra{Return: p.paramAttrs(), Params: p.body.attrs[:0]}
	space := p.addressSpace()
	if in.Type = p.typ(); in.Type.Kind == Signature {
		in.Elem, in.Type = in.Type, in.Type.Elem
	}
	callee := p.callee(space)
	intrinsic := callee.Kind == Address && strings.HasPrefix(callee.Global.Name, "llvm.")
	if intrinsic && strings.HasPrefix(callee.Global.Name, "llvm.dbg.") && p.tok == '(' {
		p.skipNested()
		in.Elem = nil
	} else {
		for p.expect('('); p.more(len(extra.Params), ')'); {
			extra.Params = append(extra.Params, p.argument())
		}
	}
	p.body.add(callee)
	for p.functionAttr(&extra.Attrs) {
	}
	if p.tok == '[' { // operand bundles only tell the optimiser more
		p.skipBundles()
	}
	p.body.attrs = extra.Params
	if !intrinsic {
		p.resolveGroups(&extra.Attrs)
		in.Extra = &Extra{Return: extra.Return, Params: append([]ParamAttrs(nil), extra.Params...), Attrs: extra.Attrs}
	} else if len(extra.Params) > 1 {
		in.Align, in.SourceAlign = int32(extra.Params[0].Align), int32(extra.Params[1].Align)
	}
}

func (p *parser) skipBundles() {
	for i := 0; i == 0 && p.accept('[') || p.more(i, ']'); i++ {
		pos := p.pos
		switch tag := p.take(tString, "an operand bundle"); tag {
		case "deopt", "funclet", "gc-transition", "gc-live", "preallocated", "ptrauth", "kcfi":
			p.Fail(pos, Unsupported, "operand bundle %q is not supported", tag)
		}
		if p.tok != '(' {
			p.unexpected(`"("`)
		}
		p.skipNested()
	}
}

func (p *parser) callee(space int) Value {
	v := Value{Kind: Asm, Pos: p.pos, Type: p.PointerType(space)}
	if p.tok == tGlobal && p.globals[p.text] == nil && strings.HasPrefix(p.text, "llvm.") {
		// Since LLVM 19 an intrinsic needs no declaration.
		v.Kind, v.Details = Address, &Details{Global: &Global{Kind: Function, Name: p.text, Pos: p.pos}}
		p.next()
		return v
	}
	if !p.acceptWord("asm") {
		return p.value(v.Type)
	}
	if p.acceptWord("sideeffect") {
		v.Bits = 1
	}
	for p.acceptWord("alignstack") || p.acceptWord("inteldialect") || p.acceptWord("unwind") {
	}
	v.Details = &Details{Text: p.take(tString, "assembly text")}
	p.expect(',')
	v.Constraints = p.take(tString, "constraints")
	return v
}

func (p *parser) argument() ParamAttrs {
	t := p.typ()
	if t.Kind == Other && t.Name == "metadata" {
		item := p.item()
		p.body.add(Value{Kind: Metadata, Pos: item.Pos, Type: t, Details: &Details{Text: item.Text}})
		return ParamAttrs{}
	}
	attrs := p.paramAttrs()
	p.checkByValue(&attrs, t, p.pos)
	p.body.add(p.value(t))
	return attrs
}
