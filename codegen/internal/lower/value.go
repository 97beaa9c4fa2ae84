package lower

import (
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (l *funcLowerer) value(v *ssa.Value) {
	switch v.Op {
	case ssa.Assume:
	case ssa.Extract:
		l.operands[v.ID] = l.tuples[v.Args[0]][v.Int]
	case ssa.Arg:
		l.argument(v)
	case ssa.ParamAddr:
		l.operands[v.ID] = l.signature.Params[v.Int].Vars[0].Name
	case ssa.Alloca:
		local := ast.Declare(".local", ".b8", l.names.local("__local"+strconv.Itoa(len(l.locals))), uint64(max(v.Int, 1)))
		local.Align = ast.Uint(uint64(v.Align))
		l.locals, l.operands[v.ID] = append(l.locals, local), local.Vars[0].Name
	case ssa.Special:
		name, field, _ := strings.Cut(ssa.Register(v.Int).String(), ".")
		var special ast.Expr = ast.Name(name)
		if field != "" {
			special = ast.Select(name, "."+field)
		}
		l.emit("mov.u32", l.result(v), special)
	case ssa.Freeze:
		l.emit(l.moveOf(v.Type), l.result(v), l.source(v.Args[0]))
	case ssa.Call, ssa.CallIndirect:
		l.call(v)
	case ssa.Asm:
		l.asm(v)
	case ssa.SpaceCast:
		l.spaceCast(v)
	default:
		l.instruction(v, l.machine.Select(v).Mnemonic)
	}
}

func (l *funcLowerer) instruction(v *ssa.Value, mnemonic string) {
	args := v.Args
	switch op := v.Op; {
	case op == ssa.Fence:
		l.emit(mnemonic)
	case op == ssa.Load:
		l.emit(mnemonic, l.result(v), l.address(args[0], v.Int))
	case op == ssa.Store:
		l.emit(mnemonic, l.address(args[0], v.Int), l.source(args[1]))
	case op == ssa.LoadVector:
		types := make([]ssa.Type, v.Lanes)
		for i := range types {
			types[i] = v.Lane
		}
		l.emit(mnemonic, ast.Vector(l.results(v, types)...), l.address(args[0], v.Int))
	case op == ssa.StoreVector:
		l.emit(mnemonic, l.address(args[0], v.Int), l.vector(args[1:]))
	case op == ssa.Atomic:
		l.emit(mnemonic, l.result(v), l.address(args[0], v.Int), l.source(args[1]))
	case op == ssa.CompareSwap:
		l.emit(mnemonic, l.result(v), l.address(args[0], v.Int), l.source(args[1]), l.source(args[2]))
	case op == ssa.DynAlloca:
		l.emit(mnemonic, l.result(v), l.source(args[0]), l.number(int64(v.Align)))
	case op == ssa.Pack:
		l.emit(mnemonic, l.result(v), l.vector(args))
	case op == ssa.Low:
		l.emit(mnemonic, ast.Vector(l.result(v), l.newRegister(v.Type)), l.register(args[0]))
	case op == ssa.High:
		l.emit(mnemonic, ast.Vector(l.newRegister(v.Type), l.result(v)), l.register(args[0]))
	case op == ssa.Select:
		l.emit(mnemonic, l.result(v), l.source(args[1]), l.source(args[2]), l.register(args[0]))
	case op == ssa.FunnelLeft, op == ssa.FunnelRight:
		l.emit(mnemonic, l.result(v), l.source(args[1]), l.source(args[0]), l.source(args[2]))
	case op == ssa.CopySign:
		l.emit(mnemonic, l.result(v), l.source(args[1]), l.source(args[0]))
	case op == ssa.Xor && args[1].IsConst(-1):
		l.emit("not"+mnemonic[len("xor"):], l.result(v), l.register(args[0]))
	case op == ssa.Sub && args[0].IsConst(0):
		l.emit("neg"+mnemonic[len("sub"):], l.result(v), l.register(args[1]))
	case op == ssa.FDiv && args[0].Op == ssa.Const && args[0].Float() == 1:
		l.emit("rcp"+mnemonic[len("div"):], l.result(v), l.register(args[1]))
	case len(args) == 1:
		l.emit(mnemonic, l.result(v), l.register(args[0]))
	case len(args) == 2:
		l.emit(mnemonic, l.result(v), l.source(args[0]), l.source(args[1]))
	default:
		l.emit(mnemonic, l.result(v), l.source(args[0]), l.source(args[1]), l.source(args[2]))
	}
}

func (l *funcLowerer) vector(values []*ssa.Value) ast.Expr {
	elems := l.exprs.take(len(values))
	for i, v := range values {
		elems[i] = l.register(v)
	}
	return ast.Vector(elems...)
}

// results returns a register for each result of a tuple.
func (l *funcLowerer) results(tuple *ssa.Value, types []ssa.Type) []ast.Expr {
	registers := l.exprs.take(len(types))
	for i, t := range types {
		registers[i] = l.newRegister(t)
	}
	l.tuples[tuple] = registers
	return registers
}

// spaceCast converts at the width of generic addresses, even where pointers into the space are short.
func (l *funcLowerer) spaceCast(v *ssa.Value) {
	mnemonic, from := l.machine.Select(v).Mnemonic, v.Args[0]
	switch fromBits, toBits := l.module.Bits(from.Type), l.module.Bits(v.Type); {
	case fromBits < toBits:
		wide := l.newRegister(ssa.Ptr)
		l.emit("cvt.u64.u32", wide, l.register(from))
		l.emit(mnemonic, l.result(v), wide)
	case fromBits > toBits:
		wide := l.newRegister(ssa.Ptr)
		l.emit(mnemonic, wide, l.register(from))
		l.emit("cvt.u32.u64", l.result(v), wide)
	default:
		l.emit(mnemonic, l.result(v), l.register(from))
	}
}
