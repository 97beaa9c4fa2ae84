package lower

import (
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// class is a set of registers that are declared together.
type class uint8

const (
	predicates class = iota
	shorts
	words
	longs
	floats
	doubles
	classCount
)

var classes = [classCount]struct{ prefix, typ, move string }{
	{"%p", ".pred", "mov.pred"}, {"%rs", ".b16", "mov.b16"}, {"%r", ".b32", "mov.b32"},
	{"%rd", ".b64", "mov.b64"}, {"%f", ".f32", "mov.f32"}, {"%fd", ".f64", "mov.f64"},
}

func (l *lowerer) classOf(t ssa.Type) class {
	switch t {
	case ssa.Pred:
		return predicates
	case ssa.F32:
		return floats
	case ssa.F64:
		return doubles
	}
	return shorts + class(l.module.Bits(t)/32)
}

func (l *lowerer) moveOf(t ssa.Type) string { return classes[l.classOf(t)].move }

func (l *funcLowerer) newRegister(t ssa.Type) *ast.Ident {
	c := l.classOf(t)
	n := l.counts[c]
	if l.counts[c]++; n == len(l.registers[c]) {
		l.registers[c] = append(l.registers[c], l.idents.new(ast.Ident{Name: classes[c].prefix + strconv.Itoa(n)}))
	}
	return l.registers[c][n]
}

func (l *funcLowerer) declareRegisters(body []ast.Stmt) []ast.Stmt {
	for c, count := range l.counts {
		if count > 0 {
			body = append(body, ast.Registers(classes[c].typ, classes[c].prefix, count))
		}
	}
	l.doubles = l.doubles || l.counts[doubles] > 0
	return body
}

// inRegister reports whether v has a register of its own, rather than a name or a literal.
func inRegister(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Alloca, ssa.ParamAddr:
		return false
	case ssa.Arg:
		return v.Aux == nil
	}
	return !v.Op.IsFloating()
}

// result returns the register that v is computed into.
func (l *funcLowerer) result(v *ssa.Value) *ast.Ident { return l.direct(v).(*ast.Ident) }

// direct returns v as it stands: a register, a literal or a name.
func (l *funcLowerer) direct(v *ssa.Value) ast.Expr {
	if x := l.operands[v.ID]; x != nil {
		return x
	}
	var x ast.Expr
	switch v.Op {
	case ssa.Const, ssa.Undef:
		x = l.literal(v)
	case ssa.Addr, ssa.Handle:
		x = l.names.globals[v.Aux.(*ssa.Global)]
	case ssa.FuncAddr:
		x = l.reference(v.Aux.(*ssa.Func))
	default:
		if l.webs != nil && l.webs[v.ID] != nil {
			x = l.registerOf(l.webs[v.ID], v.Type)
		} else {
			x = l.newRegister(v.Type)
		}
	}
	l.operands[v.ID] = x
	return x
}

func (l *funcLowerer) literal(v *ssa.Value) ast.Expr {
	switch {
	case v.Type == ssa.F32 || v.Type == ssa.F64:
		return &ast.Float{Bits: v.Uint(), Single: v.Type == ssa.F32}
	case v.Type == ssa.Pred || v.Type.IsFloat():
		return l.number(int64(v.Uint()))
	}
	return l.number(v.Int)
}

func isLiteral(v *ssa.Value) bool { return v.Op == ssa.Const || v.Op == ssa.Undef }

// materialize puts a value that has no register into one.
func (l *funcLowerer) materialize(to *ast.Ident, v *ssa.Value) {
	if isLiteral(v) {
		l.emit(l.moveOf(v.Type), to, l.direct(v))
	} else {
		l.emit("mov"+l.machine.Suffix('u', v.Type), to, l.direct(v))
	}
}

// register returns a register that holds v.
func (l *funcLowerer) register(v *ssa.Value) *ast.Ident {
	if inRegister(v) {
		return l.result(v)
	}
	r := l.newRegister(v.Type)
	l.materialize(r, v)
	return r
}

// source returns v as an operand of arithmetic, which takes no names and no literals of 16-bit floats.
func (l *funcLowerer) source(v *ssa.Value) ast.Expr {
	if isLiteral(v) && v.Type != ssa.Pred && (!v.Type.IsFloat() || v.Type >= ssa.F32) {
		return l.direct(v)
	}
	return l.register(v)
}

// address returns the operand for p+offset.
func (l *funcLowerer) address(p *ssa.Value, offset int64) ast.Expr {
	if offset != int64(int32(offset)) && l.module.Bits(p.Type) == 64 {
		sum := l.newRegister(p.Type)
		l.emit("add.s64", sum, l.register(p), l.number(offset))
		return l.at(sum, 0)
	}
	if offset = int64(int32(offset)); isLiteral(p) || p.Op == ssa.FuncAddr {
		return l.at(l.register(p), offset)
	}
	return l.at(l.direct(p), offset)
}
