package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Sum is an address as a constant and multiples of other values. It takes no
// account of overflow, nor of the difference that cvta makes.
type Sum struct {
	Constant int64
	terms    [maxTerms]term
	count    int
	cvtas    int // that it goes through
}

const (
	maxTerms    = 6
	productOnly = 1 // as the offset of a value: the product within its mad
)

type term struct {
	name   termName
	value  int32 // that stands for it, or None
	factor int64
}

// termName is equal for terms that are, however they were come by.
type termName struct {
	kind   verify.OperandKind // Reg for a value, Special, Var for an address, or Element for what a parameter holds
	index  int32
	offset uint64
}

// Sum takes the address of an access apart, and reports whether it could.
func (f *Func) Sum(a *Access) (Sum, bool) {
	base := f.Value(a.Instr, a.Operand)
	if base <= flow.Incoming {
		return f.sumOf(a.Instr, a.Operand)
	}
	// Unrolled code makes many accesses from a few registers.
	if f.first(sumsReady) {
		for i := range f.recentSums {
			f.recentSums[i].base = None
		}
	}
	recent := &f.recentSums[int(base)%len(f.recentSums)]
	if recent.base != base {
		recent.base = base
		recent.Sum, recent.ok = f.sumOf(a.Instr, a.Operand)
		recent.Constant -= int64(a.Operand.Value)
	}
	sum := recent.Sum
	sum.Constant += int64(a.Operand.Value)
	return sum, recent.ok
}

// knownSum is the sum of a value.
type knownSum struct {
	Sum
	base int32
	ok   bool
}

func (f *Func) sumOf(instr int32, o *verify.Operand) (Sum, bool) {
	b := sumBuilder{Func: f, budget: 48}
	b.addOperand(instr, o, 1, None)
	return b.Sum, b.budget >= 0
}

type sumBuilder struct {
	*Func
	Sum
	budget int
}

func (s *Sum) add(t term) bool {
	for i := range s.terms[:s.count] {
		if s.terms[i].name == t.name {
			if s.terms[i].factor += t.factor; s.terms[i].factor == 0 {
				s.count--
				s.terms[i] = s.terms[s.count]
			}
			return true
		}
	}
	if s.count == maxTerms {
		return false
	}
	s.terms[s.count] = t
	s.count++
	return true
}

func (b *sumBuilder) addTerm(name termName, value int32, factor int64) {
	if !b.add(term{name, value, factor}) {
		b.budget = -1
	}
}

// addOperand adds a multiple of an operand. copy is a value that holds it, or None.
func (b *sumBuilder) addOperand(instr int32, o *verify.Operand, factor int64, copy int32) {
	if b.budget--; b.budget < 0 {
		return
	}
	if number, ok := b.Fact(instr, o).Constant(); ok {
		b.Constant += factor * int64(number)
		return
	}
	b.Constant += factor * int64(o.Value)
	switch o.Kind {
	case verify.Reg:
		isParameter := func(v *verify.Variable) bool { return v.Index >= 0 && slices.Equal(v.Registers, []int32{o.Index}) }
		if value := b.Value(instr, o); value != flow.Incoming {
			b.addValue(value, factor)
		} else if n := slices.IndexFunc(b.Params, isParameter); n >= 0 {
			b.addTerm(termName{kind: verify.Element, index: b.Params[n].Index}, None, factor)
		} else {
			b.budget = -1
		}
	case verify.Special:
		b.addTerm(termName{kind: verify.Special, index: o.Index}, copy, factor)
	case verify.Var, verify.Element:
		b.addTerm(termName{kind: verify.Var, index: o.Index}, None, factor)
		if len(o.Elems) > 0 {
			b.addOperand(instr, &o.Elems[0], factor*b.Program.Variables[o.Index].ElementSize(), None)
		}
	default:
		b.budget = -1
	}
}

func (b *sumBuilder) addValue(value int32, factor int64) {
	if value <= flow.Incoming {
		b.budget = -1
		return
	}
	if v := &b.SSA.Values[value]; v.Instr == None || v.Prior != None || !b.addResult(v.Instr, value, factor) {
		b.addTerm(termName{kind: verify.Reg, index: value}, value, factor)
	}
}

// addResult adds the parts of what an instruction computes, if that is a sum.
func (b *sumBuilder) addResult(instr, value int32, factor int64) bool {
	op, operands := b.Ops[instr], b.Code[instr].Operands
	if op.Kind == Other || op.Kind > Load || operands[0].Kind != verify.Reg || operands[1].Kind == verify.Vector {
		return false
	}
	if op.Kind.computable() && op.bits < 32 { // so short a number wraps too soon
		return false
	}
	switch op.Kind {
	case Move, Convert, ToGeneric, FromGeneric:
		if op.resultBits < 32 {
			return false
		}
		if op.Is(Converts) {
			b.cvtas++
		}
		b.addOperand(instr, &operands[1], factor, value)
	case Add:
		b.addOperand(instr, &operands[1], factor, None)
		b.addOperand(instr, &operands[2], factor, None)
	case Sub:
		b.addOperand(instr, &operands[1], factor, None)
		b.addOperand(instr, &operands[2], -factor, None)
	case Mul, Mad, Shl:
		scale, ok := b.Fact(instr, &operands[2]).Constant()
		switch {
		case ok && op.Kind == Shl:
			b.addOperand(instr, &operands[1], factor<<scale, None)
		case ok:
			b.addOperand(instr, &operands[1], factor*int64(scale), None)
		case op.Kind == Mad: // the product alone has no value to stand for it
			b.addTerm(termName{kind: verify.Reg, index: value, offset: productOnly}, None, factor)
		default:
			return false
		}
		if op.Kind == Mad {
			b.addOperand(instr, &operands[3], factor, None)
		}
	case Load:
		if store, data := b.reload(instr, same); data != nil {
			b.addOperand(store, data, factor, value)
			break
		}
		source := &operands[1]
		if op.Space != isa.Param || source.Kind != verify.Var || b.Program.Variables[source.Index].Role != verify.Parameter {
			return false
		}
		b.addTerm(termName{verify.Element, source.Index, source.Value}, value, factor)
	default:
		return false
	}
	return true
}

// Distance returns how far t lies after s in any one thread, if that is a constant.
func (s *Sum) Distance(t *Sum) (int64, bool) {
	return t.Constant - s.Constant, s.count == t.count && !slices.ContainsFunc(s.terms[:s.count], func(x term) bool { return !t.has(x) })
}

// Apart returns how far the address of b lies after that of a in any one thread, if that is a constant.
func (f *Func) Apart(a, b *Access) (int64, bool) {
	first, ok := f.Sum(a)
	second, ok2 := f.Sum(b)
	distance, alike := first.Distance(&second)
	return distance, ok && ok2 && alike
}

func (s *Sum) has(t term) bool {
	return slices.ContainsFunc(s.terms[:s.count], func(x term) bool { return x.name == t.name && x.factor == t.factor })
}

// isAddress reports whether s is the address of a variable and a constant.
func (s *Sum) isAddress() bool {
	return s.count == 1 && s.terms[0].name.kind == verify.Var && s.terms[0].factor == 1
}

// BlockStep returns how far s moves from one block of the grid to the next, if nothing unknown goes into it.
func (s *Sum) BlockStep() (step int64) {
	for _, t := range s.terms[:s.count] {
		switch {
		case t.name.kind == verify.Reg:
			return 0
		case t.name.kind == verify.Special && isa.Special(t.name.index) == isa.CtaidX:
			step = t.factor
		}
	}
	return step
}
