package ir

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Body is the code of one function. Parse reuses its memory for the next.
type Body struct {
	Func   *Global
	Locals []LocalDef // parameters first; labels too
	Blocks []Block
	Instrs []Instr
	Order  []int32 // the blocks that can be reached, each after its dominators

	slab    []Value
	first   int // of the operands being parsed, in slab
	attrs   []ParamAttrs
	names   map[string]int32
	numbers numbered
	unnamed uint64 // the number that the next value without a name gets
}

// LocalDef is a parameter, the result of an instruction or a label.
type LocalDef struct {
	Type  *Type
	Name  string
	Block int32 // where it is defined, or -1
	Instr int32 // -1 for a parameter or a label
	pos   int32 // of the first use
}

// Block is a basic block: Instrs[Start:End].
type Block struct {
	Pos        int32
	Start, End int32
	Rank       int32 // its index in Body.Order
	Reached    bool
	MayRepeat  bool // it may be in a loop
}

// Target returns the block that a label names.
func (b *Body) Target(label *Value) int32 { return b.Locals[label.Bits].Block }

// Def returns the instruction that defines v, or nil.
func (b *Body) Def(v *Value) *Instr {
	if v.Kind == Expr {
		return v.Instr
	}
	if v.Kind != Local || b.Locals[v.Bits].Instr < 0 {
		return nil
	}
	return &b.Instrs[b.Locals[v.Bits].Instr]
}

func (b *Body) startOperands() { b.first = len(b.slab) }

func (b *Body) add(v Value) {
	if len(b.slab) == cap(b.slab) {
		b.slab = append(make([]Value, 0, max(2*cap(b.slab), 2*cap(b.Instrs))+16), b.operands()...)
		b.first = 0
	}
	b.slab = append(b.slab, v)
}

func (b *Body) operands() []Value { return b.slab[b.first:len(b.slab):len(b.slab)] }

const manyNames = 256

// Parse reads and checks the body of f into b.
func (m *Module) Parse(f *Global, b *Body) {
	b.Func, b.Locals, b.Blocks, b.Instrs, b.slab = f, b.Locals[:0], b.Blocks[:0], b.Instrs[:0], b.slab[:0]
	// There is about one instruction to a line, and growing step by step would touch twice the memory.
	lines := min(strings.Count(m.Source.Text[f.Body.Start:f.Body.End], "\n"), int(f.Body.End-f.Body.Start)/16)
	b.Instrs, b.Locals = slices.Grow(b.Instrs, lines), slices.Grow(b.Locals, lines)
	if len(b.names) > manyNames || b.names == nil {
		b.names = map[string]int32{}
	}
	clear(b.names)
	b.numbers, b.unnamed = numbered{dense: b.numbers.dense[:0]}, 0
	p := m.parserAt(f.Body.Start + 1)
	p.body = b
	for i, param := range f.Params {
		p.defineLocal(localName{param.Name, param.quoted, param.Start}, f.Type.Fields[i], 0, -1)
	}
	for len(b.Blocks) == 0 || p.tok != '}' && !p.at("uselistorder") {
		p.block()
	}
	for _, local := range b.Locals {
		if local.Block < 0 {
			p.Fail(local.pos, Invalid, "%%%s is not defined", local.Name)
		}
	}
	p.checkFlow()
}

type localName struct {
	text   string
	quoted bool
	pos    int32
}

// definedName takes the name of a label or a result, if the token is one.
func (p *parser) definedName(tok token) localName {
	name := localName{pos: p.pos}
	if p.tok == tok {
		name.text, name.quoted = p.text, p.quoted
		p.next()
	}
	return name
}

func (p *parser) block() {
	b := p.body
	index, name := int32(len(b.Blocks)), p.definedName(tLabel)
	p.defineLocal(name, p.Basic(Label), index, -1)
	start := int32(len(b.Instrs))
	for done := false; !done; {
		for p.tok == tHash && strings.HasPrefix(p.text, "dbg_") {
			if p.next(); p.tok != '(' {
				p.unexpected(`"("`)
			}
			p.skipNested()
		}
		if p.tok == tLabel || p.tok == '}' {
			p.Fail(p.pos, Invalid, "the block before this does not end with br, switch, ret or unreachable")
		}
		done = p.statement(index, start).IsTerminator()
	}
	b.Blocks = append(b.Blocks, Block{Pos: name.pos, Start: start, End: int32(len(b.Instrs))})
}

func (p *parser) statement(block, start int32) Op {
	b := p.body
	named := p.tok == tLocal
	result := p.definedName(tLocal)
	if named {
		p.expect('=')
	}
	index := int32(len(b.Instrs))
	b.Instrs = append(b.Instrs, Instr{Result: -1})
	in := &b.Instrs[index]
	p.instruction(in)
	in.Span = diag.Span{Start: result.pos, End: p.last}
	if in.Type.Kind != Void {
		in.Result = p.defineLocal(result, in.Type, block, index)
	} else if named {
		p.Fail(result.pos, Invalid, "this instruction has no result to name")
	}
	if in.Op == Phi && index > start && b.Instrs[index-1].Op != Phi {
		p.Fail(in.Pos, Invalid, "a phi must stand at the start of its block")
	}
	return in.Op
}

// local returns the index of a name, which has type t at every mention.
func (p *parser) local(name localName, t *Type) int32 {
	b := p.body
	var index int32
	number, isNumber := decimal(name.text)
	if isNumber = isNumber && !name.quoted; isNumber {
		index = b.numbers.get(number)
	} else {
		index = b.names[name.text]
	}
	if index != 0 {
		if other := b.Locals[index-1].Type; other != t {
			p.Fail(name.pos, Invalid, "%%%s has type %s here, but %s elsewhere", name.text, t, other)
		}
		return index - 1
	}
	b.Locals = append(b.Locals, LocalDef{Type: t, Name: name.text, Block: -1, pos: name.pos})
	if index = int32(len(b.Locals)); isNumber {
		b.numbers.set(number, index)
	} else {
		// A body that has begun to name its values names most of them, and a map grows at great cost.
		if len(b.names) == manyNames {
			roomy := make(map[string]int32, cap(b.Locals))
			maps.Copy(roomy, b.names)
			b.names = roomy
		}
		b.names[name.text] = index
	}
	return index - 1
}

func (p *parser) use(t *Type) int32 { return p.local(localName{p.text, p.quoted, p.pos}, t) }

func (p *parser) defineLocal(name localName, t *Type, block, instr int32) int32 {
	b := p.body
	if name.text == "" {
		name.text, name.quoted = strconv.FormatUint(b.unnamed, 10), false
	}
	if number, ok := decimal(name.text); ok && !name.quoted {
		b.unnamed = number + 1
	}
	index := p.local(name, t)
	local := &b.Locals[index]
	if local.Block >= 0 {
		p.Fail(name.pos, Invalid, "%%%s is defined twice", name.text)
	}
	local.Block, local.Instr = block, instr
	return index
}
