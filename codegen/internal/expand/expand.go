// Package expand rewrites the operations that a target has no instruction for
// in terms of those that it has.
package expand

import (
	"fmt"

	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

type expander struct {
	*ssa.Builder
	machine *target.Machine
	err     error
}

// Func expands f until the target has an instruction for each value, and
// reports whether it changed anything. An error names the lowest target that would do.
func Func(f *ssa.Func, machine *target.Machine) (changed bool, err error) {
	e := &expander{machine: machine}
	edit := func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		e.Builder = b
		return e.value(v)
	}
	// What one round builds may itself need expanding.
	for f.Rewrite(edit) && e.err == nil {
		changed = true
	}
	return changed, e.err
}

func (e *expander) value(v *ssa.Value) *ssa.Value {
	e.Math = 0
	switch v.Op {
	case ssa.Phi, ssa.Arg, ssa.Extract, ssa.Freeze, ssa.Special, ssa.Alloca, ssa.ParamAddr, ssa.Assume, ssa.Call, ssa.Asm,
		ssa.Jump, ssa.If, ssa.Return, ssa.Trap, ssa.Unreachable:
		return v
	case ssa.CallIndirect:
		if !e.machine.HasGenericAddresses() {
			return e.refuse(v, "a call through a pointer", "cvta.global.u32")
		}
		return v
	case ssa.Switch:
		return e.switchOn(v)
	case ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		e.bulk(v)
		return nil
	case ssa.Load, ssa.Store, ssa.Atomic, ssa.CompareSwap, ssa.Fence:
		return e.access(v)
	case ssa.LoadVector, ssa.StoreVector:
		return e.require(v)
	case ssa.Bitcast:
		if x := v.Args[0]; e.machine.MapsDoubles() && x.Type == ssa.F64 {
			return e.Convert(ssa.Bitcast, v.Type, e.doubleToBits(x))
		} else if e.machine.MapsDoubles() && v.Type == ssa.F64 {
			return e.doubleFromBits(e.Bits(x))
		}
	}
	if w := e.shiftedOut(v); w != nil {
		return w
	}
	in := e.machine.Select(v)
	if in.Available {
		return v
	}
	if w := e.arithmetic(v); w != nil {
		return w
	}
	return e.refuse(v, fmt.Sprintf("%s of %s", v.Op, v.Args[0].Type), in.Mnemonic)
}

// arithmetic returns nil if it knows no expansion.
func (e *expander) arithmetic(v *ssa.Value) *ssa.Value {
	x := v.Args[0]
	switch {
	case v.Op.IsIntArithmetic():
		return e.integer(v)
	case v.Op.IsFloatArithmetic():
		e.Math = v.Flags
		return e.float(v)
	}
	switch v.Op {
	case ssa.Cmp:
		return e.compare(v.Cond(), x, v.Args[1])
	case ssa.Select:
		return e.Binary(ssa.Or, e.Binary(ssa.And, x, v.Args[1]), e.Binary(ssa.And, e.Not(x), v.Args[2]))
	case ssa.Trunc:
		return e.CmpConst(ssa.Ne, e.BinaryConst(ssa.And, x, 1), 0)
	case ssa.ZExt:
		return e.Select(x, e.Const(v.Type, 1), e.Const(v.Type, 0))
	case ssa.SExt:
		return e.Select(x, e.Const(v.Type, -1), e.Const(v.Type, 0))
	case ssa.Pack:
		high := e.BinaryConst(ssa.Shl, e.Resize(v.Args[1], v.Type, false), 8)
		return e.Binary(ssa.Or, e.Resize(x, v.Type, false), high)
	case ssa.Low:
		return e.Slice(x, 0, v.Type)
	case ssa.High:
		return e.Slice(x, 1, v.Type)
	case ssa.FConvert, ssa.SToF, ssa.UToF, ssa.FToS, ssa.FToU:
		return e.convertFloat(v.Op, v.Type, x)
	case ssa.SpaceCast:
		// Where there are no generic addresses, the only ones that kernels can be given are global.
		if x.Type == ssa.PtrGlobal || v.Type == ssa.PtrGlobal {
			return e.Convert(ssa.Bitcast, v.Type, x)
		}
		return e.refuse(v, "a generic pointer to "+max(x.Type, v.Type).Space().String()+" memory", e.machine.Select(v).Mnemonic)
	case ssa.DynAlloca:
		return e.refuse(v, "a stack allocation of unknown size", "alloca.u32")
	}
	return nil
}

func (e *expander) compare(cond ssa.Cond, x, y *ssa.Value) *ssa.Value {
	outcomes := cond &^ ssa.Unsigned
	switch {
	case outcomes == 0 || outcomes.Negated(x.Type) == 0:
		return e.Bool(outcomes != 0)
	case x.Type.IsFloat() && x.Type < ssa.F32:
		return e.Cmp(cond, e.widen(x), e.widen(y))
	case x.Type.IsFloat():
		return nil
	case x.Type == ssa.Pred && outcomes == ssa.Ne:
		return e.Binary(ssa.Xor, x, y)
	case x.Type == ssa.Pred && outcomes == ssa.Eq:
		return e.Not(e.Binary(ssa.Xor, x, y))
	}
	signed := cond == ssa.Lt || cond == ssa.Le || cond == ssa.Gt || cond == ssa.Ge
	return e.Cmp(cond, e.Resize(x, ssa.I32, signed), e.Resize(y, ssa.I32, signed))
}

// refuse records that v needs the given instruction, and returns v.
func (e *expander) refuse(v *ssa.Value, what, mnemonic string) *ssa.Value {
	if e.err == nil {
		e.err = e.machine.Lacks(v.Pos, what, mnemonic)
	}
	return v
}

// loop builds "for x := first; ; x = next" around body, which returns next and
// whether to go round again. It returns the last next.
func (e *expander) loop(first *ssa.Value, body func(x *ssa.Value) (next, again *ssa.Value)) *ssa.Value {
	before, head, after := e.Block, e.NewBlock(), e.NewBlock()
	e.Jump(head)
	e.Block, head.NoUnroll = head, true
	x := e.Phi(first.Type)
	next, again := body(x)
	x.AddIncoming(before, first)
	x.AddIncoming(e.Block, next)
	e.If(again, head, after)
	e.Block = after
	return next
}

// when builds body under a condition, and returns its result or else otherwise. Both may be nil.
func (e *expander) when(cond, otherwise *ssa.Value, body func() *ssa.Value) *ssa.Value {
	before, then, after := e.Block, e.NewBlock(), e.NewBlock()
	e.If(cond, then, after)
	e.Block = then
	result := body()
	last := e.Block
	e.Jump(after)
	if e.Block = after; otherwise == nil {
		return nil
	}
	phi := e.Phi(otherwise.Type)
	phi.AddIncoming(before, otherwise)
	phi.AddIncoming(last, result)
	return phi
}
