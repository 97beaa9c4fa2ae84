package gokernel

import (
	"go/types"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// builtin translates a call of one of Go's built-in functions, or of package unsafe.
func (f *function) builtin(fn *gossa.Builtin, call *gossa.CallCommon, args []value) value {
	var t types.Type
	if len(args) > 0 {
		switch t = call.Args[0].Type(); t.Underlying().(type) {
		case *types.Map:
			f.refuseMap()
			return nil
		case *types.Chan:
			f.refuseChannel()
			return nil
		}
	}
	switch name := fn.Name(); name {
	case "len", "cap":
		return value{f.length(name == "cap", t, args[0])}
	case "min", "max":
		result := args[0]
		for _, arg := range args[1:] {
			result = f.extreme(name == "max", t, result, arg)
		}
		return result
	case "real":
		return args[0][:1]
	case "imag":
		return args[0][1:]
	case "complex":
		return value{args[0][0], args[1][0]}
	case "copy":
		return f.copy(elem(t), args[0], args[1])
	case "append":
		if _, nothing := call.Args[1].(*gossa.Const); !f.atInit && (!nothing || is(call.Args[1].Type(), types.IsString)) && isFull(call.Args[0], map[gossa.Value]bool{}) {
			f.unsupported("give it room first, as in make([]T, 0, 64) or array[:0]", "append needs a heap: this slice has no spare capacity")
		}
		return f.append(elem(t), args[0], args[1])
	case "clear":
		f.b.MemSet(args[0][0], f.b.Const(ssa.I8, 0), f.bytes(elem(t), args[0][1]), f.layout(elem(t)).align)
	case "print", "println":
		f.print(name == "println", call.Args)
	case "panic": // deferred
		f.require(f.b.Bool(false), panicText(call.Args[0]))
	case "recover":
		f.unsupported("", "recover cannot run on a GPU: a panic ends the whole launch")
	case "ssa:wrapnilchk":
		return value{f.pointer(call.Args[0])}
	case "ssa:deferstack":
	default:
		return f.unsafe(name, call, args)
	}
	return nil
}

func (f *function) length(capacity bool, t types.Type, v value) *ssa.Value {
	if array := load.ArrayOf(t); array != nil {
		return f.int(array.Len())
	}
	return v[pick(capacity, 2, 1)]
}

func (f *function) unsafe(name string, call *gossa.CallCommon, args []value) value {
	switch name {
	case "Sizeof":
		return value{f.int(f.layout(call.Args[0].Type()).size)}
	case "Alignof":
		return value{f.int(int64(f.layout(call.Args[0].Type()).align))}
	case "Offsetof":
		if path := f.Offsets[call.Pos()]; path != nil {
			return value{f.int(f.offset(call.Args[0].Type(), path))}
		}
	case "Add":
		return value{f.b.PtrAdd(args[0][0], f.integer(call.Args[1]))}
	case "SliceData", "StringData":
		return args[0][:1]
	case "Slice", "String":
		n := f.integer(call.Args[1])
		f.check(f.b.CmpConst(ssa.Ge, n, 0), "unsafe."+name+": len out of range")
		if f.checked && !f.InLibrary(f.pos) {
			empty := f.b.CmpConst(ssa.Eq, n, 0)
			f.check(f.b.Binary(ssa.Or, f.b.CmpConst(ssa.Ne, args[0][0], 0), empty), "unsafe."+name+": ptr is nil and len is not zero")
		}
		return value{args[0][0], n, n}[:pick(name == "Slice", 3, 2)]
	}
	f.unsupported("", "the compiler does not implement %s in generic code", name)
	return nil
}

// offset returns where a field lies in the struct that t is or points to.
func (c *compiler) offset(t types.Type, path []int) (offset int64) {
	if flow.IsPointer(t) {
		t = elem(t)
	}
	for _, field := range path {
		offset, t = offset+c.layout(t).offsets[field], t.Underlying().(*types.Struct).Field(field).Type()
	}
	return offset
}
