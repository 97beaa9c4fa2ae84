package gokernel

import (
	"go/token"
	"go/types"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (f *function) instruction(instr gossa.Instruction) {
	switch instr := instr.(type) {
	case gossa.Value:
		if _, fused := f.values[instr]; fused {
			return
		}
		result := f.expression(instr)
		if result == nil {
			result = f.zero(instr.Type())
		}
		f.define(instr, result)
	case *gossa.Store:
		f.assign(instr)
	case *gossa.Jump:
		f.leave(instr.Block())
		f.b.Jump(f.starts[instr.Block().Succs[0].Index])
	case *gossa.If:
		f.leave(instr.Block())
		succs := instr.Block().Succs
		f.b.If(f.scalar(instr.Cond), f.starts[succs[0].Index], f.starts[succs[1].Index])
	case *gossa.Return:
		f.ret(instr)
	case *gossa.Panic:
		f.panic(panicText(instr.X))
	case *gossa.Defer:
		f.deferCall(instr)
	case *gossa.RunDefers:
		f.runDeferred()
	default:
		f.refuseInstruction(instr)
	}
}

// expression translates an instruction that has a value. It returns nil after an error.
func (f *function) expression(v gossa.Value) value {
	switch v := v.(type) {
	case *gossa.Alloc:
		p := f.allocate(v)[0]
		f.clear(elem(v.Type()), p)
		return value{p}
	case *gossa.UnOp:
		return f.unary(v)
	case *gossa.BinOp:
		return f.binary(v)
	case *gossa.Call:
		return f.call(v, f.operands(v))
	case *gossa.ChangeType:
		return f.value(v.X)
	case *gossa.ChangeInterface:
		return f.value(v.X)
	case *gossa.Convert:
		return f.convert(v)
	case *gossa.Extract:
		return f.member(v.Tuple.Type(), f.value(v.Tuple), v.Index)
	case *gossa.Field:
		return f.member(v.X.Type(), f.value(v.X), v.Field)
	case *gossa.FieldAddr:
		return value{f.b.PtrOffset(f.pointer(v.X), f.layout(elem(v.X.Type())).offsets[v.Field])}
	case *gossa.Index:
		return f.index(v)
	case *gossa.IndexAddr:
		return f.indexAddress(v)
	case *gossa.Slice:
		return f.slice(v)
	case *gossa.SliceToArrayPointer:
		s, n := f.value(v.X), elem(v.Type()).Underlying().(*types.Array).Len()
		f.check(f.b.CmpConst(ssa.Ge, s[1], n), "slice is shorter than the array it is converted to")
		return s[:1]
	case *gossa.MakeSlice:
		return f.makeSlice(v)
	case *gossa.MakeClosure:
		return f.makeClosure(v)
	case *gossa.MakeInterface:
		return f.makeInterface(v)
	case *gossa.TypeAssert:
		return f.typeAssert(v)
	case *gossa.Range:
		if is(v.X.Type(), types.IsString) {
			return value{f.variable(types.Typ[types.Int])}
		}
	case *gossa.Next:
		if v.IsString {
			return f.nextRune(v)
		}
	}
	f.refuseInstruction(v.(gossa.Instruction))
	return nil
}

func (f *function) refuseInstruction(instr gossa.Instruction) {
	f.at(flow.Position(instr))
	switch instr.(type) {
	case *gossa.MakeMap, *gossa.MapUpdate, *gossa.Lookup, *gossa.Range, *gossa.Next:
		f.refuseMap()
	case *gossa.Go:
		f.unsupported("launch more threads instead", "a goroutine cannot run on a GPU: it needs Go's scheduler")
	case *gossa.MakeChan, *gossa.Send, *gossa.Select, *gossa.UnOp:
		f.refuseChannel()
	default:
		f.unsupported("", "the compiler does not implement %T", instr)
	}
}

func (f *function) refuseMap() {
	f.unsupported("use an array, a slice or a switch", "a map cannot be used on a GPU: it needs a heap")
}

func (f *function) refuseChannel() {
	f.unsupported("share memory, and call gpu.Barrier", "a channel cannot be used on a GPU: it needs Go's scheduler")
}

func (f *function) unary(v *gossa.UnOp) value {
	switch v.Op {
	case token.MUL:
		return f.dereference(v)
	case token.NOT, token.XOR:
		return value{f.b.Not(f.scalar(v.X))}
	case token.SUB:
		if is(v.Type(), types.IsInteger) {
			return value{f.b.Neg(f.scalar(v.X))}
		}
		var negated value
		for _, part := range f.value(v.X) {
			negated = append(negated, f.b.Unary(ssa.FNeg, part))
		}
		return negated
	}
	f.refuseInstruction(v)
	return nil
}

func (f *function) ret(instr *gossa.Return) {
	var scalars value
	out := f.results
	for _, result := range instr.Results {
		if f.layout(result.Type()).inMemory {
			f.store(result.Type(), out[0], 0, f.value(result))
			out = out[1:]
		} else {
			scalars = append(scalars, f.value(result)...)
		}
	}
	f.b.Return(scalars...)
}

// merger joins the values of several branches.
type merger struct {
	f     *function
	block *ssa.Block
	phis  value
}

func (f *function) newMerger(fields ...ssa.Field) *merger {
	m := &merger{f: f, block: f.b.NewBlock()}
	here := f.b.Block
	f.b.Block = m.block
	for _, field := range fields {
		m.phis = append(m.phis, f.b.Phi(field.Type))
	}
	f.b.Block = here
	return m
}

// arrive ends the current branch.
func (m *merger) arrive(scalars ...*ssa.Value) {
	for i, scalar := range scalars {
		m.phis[i].AddIncoming(m.f.b.Block, scalar)
	}
	m.f.b.Jump(m.block)
}

// finish goes on after the branches.
func (m *merger) finish() value {
	m.f.b.Block = m.block
	return m.phis
}

// when emits a branch that runs if cond holds. The branch must end its own block.
func (f *function) when(cond *ssa.Value, branch func()) {
	then, otherwise := f.b.NewBlock(), f.b.NewBlock()
	f.b.If(cond, then, otherwise)
	f.b.Block = then
	branch()
	f.b.Block = otherwise
}
