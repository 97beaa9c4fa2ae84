package lower

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// In a parsed template, the operands $N and #N are names with these prefixes.
const (
	registerPrefix = "%$register"
	directPrefix   = "%$direct"
)

const templateStart = ".version 9.0\n.target sm_90\n"

// parse returns the statements that follow the header of a module.
func (l *lowerer) parse(text string, pos ssa.Pos) []ast.Stmt {
	file, problems := grammar.Parse("", []byte(templateStart+text))
	if problems.Has(diag.Error) || len(file.Modules) != 1 {
		reason := "it starts a new module"
		if len(problems) > 0 {
			reason = problems[0].Message
		}
		l.fail(diag.List{l.module.Errorf(pos, diag.Syntax, "in inline assembly: %s", reason)})
		return nil
	}
	return file.Modules[0].Stmts[2:]
}

func (l *lowerer) template(text string, pos ssa.Pos) []ast.Stmt {
	stmts, ok := l.templates[text]
	if !ok {
		if top := l.parse(".func f {\n"+nameOperands(text)+"\n}", pos); len(top) == 1 {
			stmts = top[0].(*ast.Func).Body.Stmts
		} else {
			l.fail(diag.List{l.module.Errorf(pos, diag.Syntax, "in inline assembly: the braces do not match")})
		}
		l.templates[text] = stmts
	}
	return stmts
}

func nameOperands(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		c, next := text[i], byte(0)
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch isDigit := '0' <= next && next <= '9'; {
		case c == '$' && isDigit:
			b.WriteString(registerPrefix)
		case c == '#' && isDigit:
			b.WriteString(directPrefix)
		case c == '$' && next == '$':
			i++
			fallthrough
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// instance makes one copy of a template's statements.
type instance struct {
	*funcLowerer
	v        *ssa.Value
	span     ast.Span
	operands []ast.Expr // the registers of the results, and then of the arguments once they are needed
}

func (l *funcLowerer) asm(v *ssa.Value) {
	template := v.Aux.(*ssa.Template)
	results := l.results(v, template.Results)
	for _, tie := range template.Ties {
		l.emit(l.moveOf(template.Results[tie.Result]), results[tie.Result], l.register(v.Args[tie.Arg]))
	}
	in := instance{l, v, l.origin(v.Pos), append(results, make([]ast.Expr, len(v.Args))...)}
	stmts := in.copyStmts(l.template(template.Text, v.Pos))
	start := len(l.stmts)
	l.stmts = append(l.stmts, stmts...)
	// The same text may stand in a function twice, and its labels must not clash.
	if slices.ContainsFunc(stmts, func(s ast.Stmt) bool { _, ok := s.(*ast.Label); return ok }) {
		l.enclose(start)
	}
}

func (in instance) copyStmts(stmts []ast.Stmt) []ast.Stmt {
	copies := make([]ast.Stmt, len(stmts))
	for i, stmt := range stmts {
		switch s := stmt.(type) {
		case *ast.Block:
			copies[i] = &ast.Block{Stmts: in.copyStmts(s.Stmts)}
		case *ast.Instr:
			instr := in.instrs.new(ast.Instr{Span: in.span, Mnemonic: s.Mnemonic, Operands: in.copyExprs(s.Operands)})
			if s.Guard != nil {
				instr.Guard = &ast.Guard{Span: in.span, Negated: s.Guard.Negated, Predicate: *in.guard(&s.Guard.Predicate)}
			}
			if !in.machine.Has(s.Mnemonic) {
				if _, exists := isa.Parse(s.Mnemonic).LowestTarget(); exists {
					in.fail(in.machine.Lacks(in.v.Pos, s.Mnemonic, s.Mnemonic))
				}
			}
			copies[i] = instr
		default:
			copies[i] = stmt
		}
	}
	return copies
}

func (in instance) guard(name *ast.Ident) *ast.Ident {
	return in.operand(strings.Replace(name.Name, directPrefix, registerPrefix, 1)).(*ast.Ident)
}

func (in instance) copyExprs(list []ast.Expr) []ast.Expr {
	copies := in.exprs.take(len(list))
	for i, x := range list {
		copies[i] = in.copyExpr(x)
	}
	return copies
}

func (in instance) copyExpr(expr ast.Expr) ast.Expr {
	switch x := expr.(type) {
	case *ast.Ident:
		return in.operand(x.Name)
	case *ast.Selector:
		return &ast.Selector{Span: in.span, X: in.copyExpr(x.X), Field: x.Field}
	case *ast.Index:
		return &ast.Index{Span: in.span, X: in.copyExpr(x.X), Index: in.copyExpr(x.Index)}
	case *ast.Address:
		address := &ast.Address{Span: in.span, Elems: in.exprs.take(len(x.Elems))}
		for i, elem := range x.Elems {
			address.Elems[i] = in.addressPart(elem)
		}
		return address
	case *ast.Braces:
		return &ast.Braces{Span: in.span, Elems: in.copyExprs(x.Elems)}
	case *ast.List:
		return &ast.List{Span: in.span, Elems: in.copyExprs(x.Elems)}
	case *ast.Pair:
		return &ast.Pair{Span: in.span, First: in.copyExpr(x.First), Second: in.copyExpr(x.Second)}
	case *ast.Paren:
		return &ast.Paren{Span: in.span, X: in.copyExpr(x.X)}
	case *ast.Cast:
		return &ast.Cast{Span: in.span, Type: x.Type, X: in.copyExpr(x.X)}
	case *ast.Unary:
		return &ast.Unary{Span: in.span, Op: x.Op, X: in.copyExpr(x.X)}
	case *ast.Binary:
		return &ast.Binary{Span: in.span, Op: x.Op, X: in.copyExpr(x.X), Y: in.copyExpr(x.Y)}
	case *ast.Conditional:
		return &ast.Conditional{Span: in.span, Cond: in.copyExpr(x.Cond), Then: in.copyExpr(x.Then), Else: in.copyExpr(x.Else)}
	case *ast.Int:
		return &ast.Int{Span: in.span, Value: x.Value, Unsigned: x.Unsigned, Text: x.Text}
	}
	return expr
}

// addressPart gives a texture, a surface or a sampler by its name, since older targets take no handle in a register.
func (in instance) addressPart(expr ast.Expr) ast.Expr {
	if name, ok := expr.(*ast.Ident); ok && strings.HasPrefix(name.Name, registerPrefix) {
		n, _ := strconv.Atoi(name.Name[len(registerPrefix):])
		if n -= len(in.operands) - len(in.v.Args); n >= 0 && n < len(in.v.Args) && isHandle(in.v.Args[n]) {
			return in.operand(directPrefix + name.Name[len(registerPrefix):])
		}
	}
	return in.copyExpr(expr)
}

func isHandle(v *ssa.Value) bool { return v.Op == ssa.Handle || v.Op == ssa.Arg && !inRegister(v) }

// operand returns what a name in the template stands for.
func (in instance) operand(name string) ast.Expr {
	digits, needsRegister := strings.CutPrefix(name, registerPrefix)
	digits, direct := strings.CutPrefix(digits, directPrefix)
	if !needsRegister && !direct {
		return &ast.Ident{Span: in.span, Name: name}
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n >= len(in.operands) {
		in.fail(diag.List{in.module.Errorf(in.v.Pos, diag.Syntax, "in inline assembly: there is no operand $%s", digits)})
		return ast.Name(ast.Sink)
	}
	var x ast.Expr
	switch arg := n - (len(in.operands) - len(in.v.Args)); {
	case arg >= 0 && direct && in.v.Args[arg].Op != ssa.Alloca && (!isLiteral(in.v.Args[arg]) || in.v.Args[arg].Type == ssa.Pred):
		x = in.direct(in.v.Args[arg])
	case arg >= 0 && direct:
		x = in.source(in.v.Args[arg])
	case in.operands[n] == nil:
		in.operands[n] = in.register(in.v.Args[arg])
		fallthrough
	default:
		x = in.operands[n]
	}
	switch leaf := x.(type) {
	case *ast.Ident:
		return in.idents.new(ast.Ident{Span: in.span, Name: leaf.Name})
	case *ast.Int:
		return in.copyExpr(leaf)
	}
	return x
}
