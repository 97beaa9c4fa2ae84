package gokernel

import (
	"go/constant"
	"go/types"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

const nilDereference = "invalid memory address or nil pointer dereference"

// check panics with a run-time error unless ok holds, or checks are off.
func (f *function) check(ok *ssa.Value, message string) {
	if f.checked {
		f.require(ok, "runtime error: "+message)
	}
}

// require panics unless ok holds, even if checks are off.
func (f *function) require(ok *ssa.Value, message string) {
	next, fail := f.b.NewBlock(), f.b.NewBlock()
	f.b.If(ok, next, fail)
	f.b.Block = fail
	f.panic(message)
	f.b.Block = next
}

// panic ends the block. The message reaches the host as that of a failed CUDA assertion.
func (f *function) panic(message string) {
	if len(f.caller) > 0 {
		f.b.Call(f.panicker("panic: "+message, ""), f.caller...)
	} else {
		at := f.Fset.PositionFor(f.pos, false)
		f.b.Call(f.panicker("panic: "+message, at.Filename), f.b.Const(ssa.I32, int64(at.Line)))
	}
	f.b.Unreachable()
}

// place returns the file and line at which to report a panic.
func (f *function) place() value {
	if len(f.caller) > 0 {
		return f.caller
	}
	at := f.Fset.PositionFor(f.pos, false)
	return value{f.cString(at.Filename), f.b.Const(ssa.I32, int64(at.Line))}
}

// panicker returns a function of a line, so that each check costs little code.
// Unless the file is given here, it takes that first.
func (c *compiler) panicker(message, file string) *ssa.Func {
	key := file + "\x00" + message
	if c.helpers[key] == nil {
		fn := c.helper(key, "go_panic", ssa.Void, []ssa.Type{ssa.Ptr, ssa.I32}[pick(file == "", 0, 1):]...)
		fn.NoReturn, fn.Inlining = true, ssa.InlineNever
		f, size := &function{compiler: c, b: ssa.NewBuilder(fn)}, c.module.IntType(ssa.Ptr)
		place := f.b.Args
		if file != "" {
			place = value{f.cString(file), place[0]}
		}
		fail := c.extern("__assertfail", ssa.Void, ssa.Ptr, ssa.Ptr, ssa.I32, ssa.Ptr, size)
		f.b.Call(fail, f.cString(message), place[0], place[1], f.cString("Go"), fn.Const(size, 1))
		f.b.Trap()
		fn.Finish()
	}
	return c.helpers[key]
}

// helper declares a function of scalars, once for each key.
func (c *compiler) helper(key, name string, result ssa.Type, params ...ssa.Type) *ssa.Func {
	if c.helpers[key] == nil {
		var sig ssa.Signature
		for _, t := range params {
			sig.Params = append(sig.Params, ssa.ScalarParam(t))
		}
		if result != ssa.Void {
			sig.Result = new(ssa.ScalarParam(result))
		}
		c.helpers[key] = c.module.NewFunc(name, sig)
	}
	return c.helpers[key]
}

func (c *compiler) extern(name string, result ssa.Type, params ...ssa.Type) *ssa.Func {
	return c.helper(name, name, result, params...)
}

// panicText returns what can be said at compile time of the argument of panic.
func panicText(v gossa.Value) string {
	if made, ok := v.(*gossa.MakeInterface); ok {
		v = made.X
	}
	c, ok := v.(*gossa.Const)
	switch {
	case !ok || c.Value == nil:
		return "a value of type " + types.TypeString(v.Type(), (*types.Package).Name)
	case c.Value.Kind() == constant.String:
		return constant.StringVal(c.Value)
	}
	return c.Value.String()
}

// pointer returns v, having checked that it is not nil.
func (f *function) pointer(v gossa.Value) *ssa.Value {
	p := f.scalar(v)
	switch v := v.(type) {
	case *gossa.Alloc, *gossa.Global, *gossa.FieldAddr, *gossa.IndexAddr, *gossa.MakeClosure, *gossa.Function:
		return p
	case *gossa.FreeVar:
		if v.Parent().Parent() != nil { // not the receiver of a method value
			return p
		}
	}
	f.check(f.b.CmpConst(ssa.Ne, p, 0), nilDereference)
	return p
}
