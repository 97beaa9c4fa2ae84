package verify

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// body is the state of the function being checked.
type body struct {
	fn     *Function // nil at module scope
	index  int32     // of fn
	inside bool      // its parameters have been declared
	faulty bool      // it has an error, though perhaps one that is not reported
	loc    *ast.Loc
	tables [][]Operand // of .branchtargets and .calltargets
	jumps  jumps

	moduleRegisters []int // symbols that old PTX declares at module scope

	// Memory that one function leaves to the next.
	slab      slab
	code      []Instr
	registers []Register
}

// slab hands out operands in slices cut from larger ones, which never move.
type slab struct {
	chunk []Operand
	used  int
}

func (s *slab) take(n int) []Operand {
	const least, most = 64, 4096
	if s.used+n > len(s.chunk) {
		s.chunk, s.used = make([]Operand, max(n, least, min(2*len(s.chunk), most))), 0
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used]
}

// census counts what a body holds, so that each list can be made once.
type census struct{ instrs, operands, labels int }

func (n *census) add(block *ast.Block) {
	for _, stmt := range block.Stmts {
		switch s := stmt.(type) {
		case *ast.Instr:
			n.instrs, n.operands = n.instrs+1, n.operands+len(s.Operands)
		case *ast.Label:
			n.labels++
		case *ast.Block:
			n.add(s)
		}
	}
}

// define checks the body of f.
func (c *checker) define(f *Function, index int32) {
	b := &c.body
	errorsBefore := c.errorCount
	c.startBody(f, index)
	mark := c.enter()
	c.declareParameters(f.Results)
	c.declareParameters(f.Params)
	b.inside = true
	c.statements(f.Syntax.Body.Stmts)
	c.finishJumps()
	c.leave(mark)

	b.registers = f.Registers
	if c.Visit == nil {
		f.Registers = slices.Clone(f.Registers)
	} else {
		if c.errorCount == errorsBefore && !b.faulty && !c.damaged() {
			c.Visit(c.program, f)
		}
		f.Code, f.Registers, f.Prototypes = nil, nil, nil
	}
	b.fn, b.loc, b.inside, c.slotBudget = nil, nil, false, 0
}

// usualDeclarations is room for the names of a function other than its labels.
const usualDeclarations = 16

func (c *checker) startBody(f *Function, index int32) {
	b := &c.body
	var n census
	n.add(f.Syntax.Body)
	instrs, operands := n.instrs, n.operands
	c.makeRoom(n.labels + usualDeclarations)
	b.jumps.list = reuse.Resized(b.jumps.list, n.labels)[:0]
	if c.Visit == nil {
		b.code = make([]Instr, 0, instrs)
	} else {
		b.code = reuse.Resized(b.code, instrs)[:0]
		chunk := reuse.Resized(b.slab.chunk, operands+operands/4)[:0] // with the elements of vectors
		b.slab = slab{chunk: chunk[:cap(chunk)]}
	}
	b.fn, b.index, b.faulty, b.tables = f, index, false, b.tables[:0]
	c.operands.fn, c.operands.ctaGroup = f, ""
	f.Defined, f.Code, f.Registers = true, b.code, reuse.Resized(b.registers, instrs)[:0]
	c.slots, c.slotBudget = c.slots[:0], 16*operands+256
	for _, i := range b.moduleRegisters {
		if i < len(c.symbols) && c.symbols[i].kind == Reg {
			c.symbols[i].index, c.symbols[i].sparse = none, nil
		}
	}
}

func (c *checker) declareParameters(list []*Variable) {
	for _, v := range list {
		c.addVariable(v)
		sym := symbol{kind: Var, index: v.Index}
		if v.Space == isa.Reg {
			sym = symbol{kind: Reg, typ: v.Type, lanes: v.Lanes, index: none, syntax: v.Syntax}
			first := c.register(&sym, 0, v.Name)
			for lane := range int32(v.Lanes) {
				v.Registers = append(v.Registers, first+lane)
			}
		}
		if v.Name != ast.Sink {
			c.declareVar(sym, v.Syntax)
		}
	}
}

func (c *checker) statements(stmts []ast.Stmt) {
	firstJump := len(c.body.jumps.list)
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *ast.Instr:
			c.instruction(s)
		case *ast.Loc:
			c.loc(s)
		case *ast.Label:
			c.label(s, firstJump)
		case *ast.Decl:
			c.declaration(s)
		case *ast.Block:
			mark := c.enter()
			c.statements(s.Stmts)
			c.leave(mark)
		case *ast.Prototype:
			c.prototype(s)
		case *ast.Targets:
			c.targets(s)
		case *ast.Pragma:
			c.pragma(s.Strings, inBody)
		case *ast.Func:
			c.function(s)
		case *ast.Alias:
			c.alias(s)
		case *ast.Target:
			c.target(s)
		case *ast.Dwarf:
			c.debug.present = true
		default:
			c.errorf(s.Bounds(), codePlacement, "this directive cannot stand inside a function").remedy("move it to module scope")
		}
	}
}

func (c *checker) instruction(s *ast.Instr) {
	m := c.operands.mnemonics.get(s.Mnemonic)
	if s.Guard != nil && s.Guard.Predicate.Name == specialGuard {
		s = c.copySpecialGuard(s)
	}
	f := c.body.fn
	f.Code = append(f.Code, Instr{})
	in := &f.Code[len(f.Code)-1]
	in.Syntax, in.Mnemonic, in.Operands, in.Loc, in.Guard = s, m.Mnemonic, c.body.slab.take(len(s.Operands)), c.body.loc, NoGuard
	if s.Guard != nil {
		c.guard(in)
	}
	switch {
	case m.special == isCall:
		c.call(in)
	case m.special == isBranch && len(s.Operands) == 1:
		c.jump(&in.Operands[0], s.Operands[0])
	default:
		for i, x := range s.Operands {
			if o := &in.Operands[i]; !c.knownRegister(o, x) {
				c.operand(in, o, x)
			}
		}
	}
	if c.errorCount <= MaxErrors {
		c.operands.check(in, m)
	} else {
		c.body.faulty = true // finding the words for errors that are left out would take long
	}
}

func (c *checker) guard(in *Instr) {
	guard := in.Syntax.Guard
	var p Operand
	c.name(in, &p, &guard.Predicate)
	switch typ := c.operands.declaredType(&p); {
	case p.Kind == Invalid || p.Kind == Reg && typ == isa.NoType:
	case p.Kind == Reg && typ == isa.Pred:
		in.Guard, in.Negated = p.Index, guard.Negated
	default:
		f := c.errorf(guard.Predicate.Span, codePredicate, "the guard %s is %s, but must be a .pred register", guard.Predicate.Name, c.whatIs(guard.Predicate.Name))
		f.Related = c.operands.declarationOf(&p)
		if typ.IsBits() || typ.IsInteger() {
			f.remedy("compare it with setp.ne%s, and guard with the result", typ)
		}
	}
}

// specialGuard is the one special register that is a predicate.
const specialGuard = "%is_explicit_cluster"

// copySpecialGuard copies the guard of s to an ordinary register with a mov of
// its own, and returns s guarded by that.
func (c *checker) copySpecialGuard(s *ast.Instr) *ast.Instr {
	guard := *s.Guard
	guard.Predicate.Name = "copy of " + specialGuard // no name in the text can be this
	if sym, _ := c.lookup(guard.Predicate.Name); sym == nil {
		c.add(symbol{name: guard.Predicate.Name, kind: Reg, typ: isa.Pred, lanes: 1, index: none, syntax: &ast.Var{Name: &guard.Predicate}})
	}
	c.instruction(&ast.Instr{Span: guard.Span, Mnemonic: "mov.pred", Operands: []ast.Expr{&guard.Predicate, &s.Guard.Predicate}})
	guarded := *s
	guarded.Guard = &guard
	return &guarded
}

func (c *checker) whatIs(name string) string {
	switch sym, _ := c.lookup(name); {
	case sym == nil:
		return "a special register"
	case sym.kind == Reg && sym.lanes > 1:
		return "a vector register"
	default:
		return sym.what()
	}
}
