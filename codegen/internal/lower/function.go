package lower

import (
	"slices"
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// funcLowerer lowers the body of one function.
type funcLowerer struct {
	*lowerer
	f         *ssa.Func
	signature ast.Signature
	fields    []fieldRef // of each SSA argument
	stmts     []ast.Stmt
	locals    []ast.Stmt // the declarations of local memory

	operands []ast.Expr                // by value ID: its register, name or literal, once it has one
	tuples   map[*ssa.Value][]ast.Expr // the registers of each tuple's results
	counts   [classCount]int

	webs, inboxes []*web // by value ID
	moves         []move
	written       map[*ast.Ident]bool

	order       []int // by block ID
	labelPrefix string
	labels      []*ast.Ident // by block ID, for those that a branch names
	labelCount  int
	pos         ssa.Pos // of the last .loc
}

func (l *lowerer) function(f *ssa.Func, index int) *ast.Func {
	f.Layout()
	decl := l.header(f)
	fl := &funcLowerer{
		lowerer: l, f: f, signature: decl.Signature, fields: fieldRefs(&f.Signature),
		operands: reuse.Zeroed(l.spareOperands, f.NumValues()), tuples: map[*ssa.Value][]ast.Expr{},
		labelPrefix: "$L__BB" + strconv.Itoa(index) + "_", labels: make([]*ast.Ident, f.NumBlocks()),
		stmts: slices.Grow(l.spareStmts[:0], f.NumValues()), order: make([]int, f.NumBlocks()), written: map[*ast.Ident]bool{},
	}
	fl.webs, fl.inboxes = coalesce(f)
	for i, b := range f.Blocks {
		fl.order[b.ID] = i
	}
	starts := make([]int, len(f.Blocks)+1)
	for i, b := range f.Blocks {
		var next *ssa.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		fl.block(b, next)
		starts[i+1] = len(fl.stmts)
	}

	body := make([]ast.Stmt, 0, int(classCount)+len(fl.locals)+len(f.Blocks)+len(fl.stmts))
	body = append(fl.declareRegisters(body), fl.locals...)
	for i, b := range f.Blocks {
		if label := fl.labels[b.ID]; label != nil {
			body = append(body, &ast.Label{Name: label.Name})
		}
		body = append(body, fl.stmts[starts[i]:starts[i+1]]...)
	}
	decl.Body, l.spareStmts, l.spareOperands = &ast.Block{Stmts: body}, fl.stmts, fl.operands
	f.Release()
	return decl
}

func (l *funcLowerer) emit(mnemonic string, operands ...ast.Expr) *ast.Instr {
	in := l.instrs.new(ast.Instr{Mnemonic: mnemonic, Operands: l.list(operands...)})
	l.stmts = append(l.stmts, in)
	return in
}

func (l *funcLowerer) block(b, next *ssa.Block) {
	if b.NoUnroll {
		l.stmts = append(l.stmts, &ast.Pragma{Strings: []*ast.String{ast.Quote("nounroll")}})
	}
	l.enterPhis(b)
	for _, v := range b.Values[len(b.Phis()):] {
		l.locate(v)
		if v.Op.IsTerminator() {
			l.terminator(v, next)
		} else {
			l.value(v)
		}
	}
}

// locate emits a .loc if v comes from a new place in the source.
func (l *funcLowerer) locate(v *ssa.Value) {
	pos := v.Pos
	if pos.Input = 0; pos.Line == 0 || pos.File == 0 || pos == l.pos {
		return
	}
	loc := &ast.Loc{Place: ast.Place{File: uint32(pos.File), Line: uint32(pos.Line), Column: uint32(pos.Column)}}
	l.pos = pos
	if n := len(l.stmts) - 1; n >= 0 {
		if unused, ok := l.stmts[n].(*ast.Loc); ok {
			*unused = *loc
			return
		}
	}
	l.stmts = append(l.stmts, loc)
}

func (l *funcLowerer) newLabel() *ast.Ident {
	l.labelCount++
	return l.idents.new(ast.Ident{Name: l.names.local(l.labelPrefix + strconv.Itoa(len(l.f.Blocks)+l.labelCount))})
}

func (l *funcLowerer) label(b *ssa.Block) *ast.Ident {
	if l.labels[b.ID] == nil {
		l.labels[b.ID] = l.idents.new(ast.Ident{Name: l.names.local(l.labelPrefix + strconv.Itoa(l.order[b.ID]))})
	}
	return l.labels[b.ID]
}

func (l *funcLowerer) jump(to, next *ssa.Block) {
	if to != next {
		l.emit("bra.uni", l.label(to))
	}
}

func (l *funcLowerer) terminator(v *ssa.Value, next *ssa.Block) {
	b := v.Block
	switch l.feedPhis(b); v.Op {
	case ssa.Jump:
		l.jump(b.Succs[0], next)
	case ssa.If:
		// Control falls through to the next block if it can, and otherwise branches back on the condition.
		taken := 0
		if b.Succs[0] == next || b.Succs[1] != next && l.order[b.Succs[1].ID] <= l.order[b.ID] {
			taken = 1
		}
		guard := &ast.Guard{Negated: taken == 1, Predicate: *l.register(v.Args[0])}
		l.emit("bra", l.label(b.Succs[taken])).Guard = guard
		l.jump(b.Succs[1-taken], next)
	case ssa.Switch:
		l.jumpTable(v)
	case ssa.Return:
		l.returnValues(v)
		l.emit("ret")
	case ssa.Trap:
		l.emit("trap")
		l.emit("exit") // ptxas takes control to flow on past a trap
	default:
		l.emit("exit")
	}
}

func (l *funcLowerer) jumpTable(v *ssa.Value) {
	table := &ast.Targets{Name: l.newLabel()}
	for _, c := range v.Aux.([]ssa.Case) {
		table.Targets = append(table.Targets, &ast.Var{Name: l.label(v.Block.Succs[c.Succ])})
	}
	index := l.register(v.Args[0])
	l.stmts = append(l.stmts, table)
	l.emit("brx.idx", index, table.Name)
}
