package gokernel

import (
	"go/types"
	"slices"
	"strings"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// operands returns the function or interface that is called, and then the arguments.
func (f *function) operands(call gossa.CallInstruction) []value {
	operands := make([]value, 1)
	if _, plain := call.Common().Value.(*gossa.Function); !plain {
		operands[0] = f.value(call.Common().Value)
	}
	if builtin, ok := call.Common().Value.(*gossa.Builtin); ok && strings.HasSuffix(builtin.Name(), "of") {
		return append(operands, nil) // Sizeof and its like take only a type
	}
	for _, arg := range call.Common().Args {
		operands = append(operands, f.value(arg))
	}
	return operands
}

// call turns every call into direct ones: flow knows the few functions that it can reach.
func (f *function) call(call gossa.CallInstruction, operands []value) value {
	common, callee, args := call.Common(), operands[0], operands[1:]
	if builtin, ok := common.Value.(*gossa.Builtin); ok {
		return f.builtin(builtin, common, args)
	}
	targets := f.in.Targets[call]
	if _, plain := common.Value.(*gossa.Function); plain {
		return f.callTarget(call, targets[0], nil, args)
	}
	if common.StaticCallee() == nil {
		f.check(f.b.CmpConst(ssa.Ne, callee[0], 0), nilDereference)
	}
	if len(targets) == 0 {
		f.require(f.b.Bool(false), "runtime error: "+nilDereference)
		return nil
	}
	result, id := f.newMerger(f.layout(common.Signature().Results()).fields...), callee[0]
	if !common.IsInvoke() && len(targets) > 1 {
		id = f.b.Load(ssa.I64, callee[0], 0, flow.WordSize)
	}
	for i, target := range targets {
		branch := func() { result.arrive(f.callTarget(call, target, callee, args)...) }
		switch {
		case i == len(targets)-1:
			branch()
		case common.IsInvoke():
			f.when(f.holds(callee, target.Receiver), branch)
		default:
			f.when(f.b.CmpConst(ssa.Eq, id, f.funcID(target.Fn)), branch)
		}
	}
	return result.finish()
}

func (f *function) callTarget(call gossa.CallInstruction, target flow.Target, callee value, args []value) value {
	fn := target.Fn
	if target.Receiver != nil {
		args = slices.Insert(slices.Clone(args), 0, f.unbox(target.Receiver, callee))
	}
	switch d := f.Directives(fn); {
	case d.Asm != nil:
		return f.asm(fn, d, args)
	case d.Builtin != "":
		return f.intrinsic(call.Common(), fn, d.Builtin, args)
	case d.Refusal != nil:
		f.refuse(target.Instance, *d.Refusal, fn.Pos(), "")
		return f.zero(fn.Signature.Results())
	case fn.Blocks == nil:
		f.unsupported("give it a body in Go, or one in PTX with //ptx:asm", "%s has no body", f.displayName(fn))
		return f.zero(fn.Signature.Results())
	}
	scalars := slices.Concat(args...)
	if len(fn.FreeVars) > 0 {
		environment := f.layout(flow.Environment(fn))
		for i, free := range fn.FreeVars {
			scalars = append(scalars, f.view(free.Type(), callee[0], environment.offsets[i+1])...)
		}
	}
	var outs value
	for result := range fn.Signature.Results().Variables() {
		if f.layout(result.Type()).inMemory {
			outs = append(outs, f.temporary(result.Type()))
		}
	}
	if scalars = append(scalars, outs...); len(target.Areas()) > 0 {
		scalars = append(scalars, f.allocate(call)[:len(target.Areas())]...)
	}
	if f.borrowsPosition(fn) {
		scalars = append(scalars, f.place()...)
	}
	return f.gather(fn.Signature.Results(), f.b.Call(f.declare(target.Instance), scalars...), outs)
}

// gather puts the results that came back in registers and those in memory into one tuple.
func (f *function) gather(results *types.Tuple, scalars, outs value) (tuple value) {
	for result := range results.Variables() {
		l := f.layout(result.Type())
		from := pick(l.inMemory, &outs, &scalars)
		tuple, *from = append(tuple, (*from)[:len(l.fields)]...), (*from)[len(l.fields):]
	}
	return tuple
}

func (f *function) callRuntime(name string, args ...*ssa.Value) value {
	return f.b.Call(f.declare(f.graph.Helper(f.Runtime.Func(name))), args...)
}

func (c *compiler) funcID(fn *gossa.Function) int64 {
	if c.funcIDs[fn] == 0 {
		c.funcIDs[fn] = int64(len(c.funcIDs) + 1)
	}
	return c.funcIDs[fn]
}

func (f *function) makeClosure(v *gossa.MakeClosure) value {
	fn := v.Fn.(*gossa.Function)
	environment, p := f.layout(flow.Environment(fn)), f.allocate(v)[0]
	f.b.Store(p, 0, f.int(f.funcID(fn)), flow.WordSize)
	for i, binding := range v.Bindings {
		f.store(binding.Type(), p, environment.offsets[i+1], f.value(binding))
	}
	return value{p}
}

// deferredCall is a defer statement that runs at most once, so its operands have a fixed place.
type deferredCall struct {
	instr    *gossa.Defer
	armed    *ssa.Value
	operands []*ssa.Value // the memory for each, or nil
}

func operandTypes(call *gossa.CallCommon) []types.Type {
	list := make([]types.Type, 1)
	switch call.Value.(type) {
	case *gossa.Function, *gossa.Builtin:
	default:
		list[0] = call.Value.Type()
	}
	for _, arg := range call.Args {
		list = append(list, arg.Type())
	}
	return list
}

func (f *function) prepareDefer(instr *gossa.Defer) {
	d := &deferredCall{instr: instr, armed: f.variable(types.Typ[types.Bool])}
	for _, t := range operandTypes(&instr.Call) {
		if d.operands = append(d.operands, nil); t != nil {
			d.operands[len(d.operands)-1] = f.variable(t)
		}
	}
	f.deferred = append(f.deferred, d)
}

func (f *function) deferCall(instr *gossa.Defer) {
	if flow.InLoop(instr.Block(), nil) || f.in.Fn.Synthetic == rangeBody {
		f.unsupported("move the body of the loop into a function", "defer in a loop needs a heap")
	}
	d := f.deferred[slices.IndexFunc(f.deferred, func(d *deferredCall) bool { return d.instr == instr })]
	for _, target := range f.in.Targets[instr] {
		if d := f.Directives(target.Fn); target.Fn.Blocks != nil && d.Asm == nil && d.Builtin == "" {
			f.declare(target.Instance) // to find a recover, even if f never returns
		}
	}
	operands := f.operands(instr)
	for i, t := range operandTypes(&instr.Call) {
		if t != nil {
			f.store(t, d.operands[i], 0, operands[i])
		}
	}
	f.store(types.Typ[types.Bool], d.armed, 0, value{f.b.Bool(true)})
}

// runDeferred relies on f.deferred being in an order in which the statements can run.
func (f *function) runDeferred() {
	for _, d := range slices.Backward(f.deferred) {
		after := f.newMerger()
		f.when(f.view(types.Typ[types.Bool], d.armed, 0)[0], func() {
			operands := make([]value, len(d.operands))
			for i, t := range operandTypes(&d.instr.Call) {
				if t != nil {
					operands[i] = f.view(t, d.operands[i], 0)
				}
			}
			f.at(d.instr.Pos())
			f.call(d.instr, operands)
			after.arrive()
		})
		after.arrive()
		after.finish()
	}
}
