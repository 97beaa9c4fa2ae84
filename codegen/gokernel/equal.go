package gokernel

import (
	"go/types"
	"slices"
	"strconv"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (f *function) equalOperands(v *gossa.BinOp, x, y value) *ssa.Value {
	isNil := func(v gossa.Value) bool {
		c, ok := v.(*gossa.Const)
		return ok && c.IsNil()
	}
	if isNil(v.X) || isNil(v.Y) {
		return f.b.Cmp(ssa.Eq, x[0], y[0])
	}
	return f.equal(v.X.Type(), x, y, f.in.DynamicTypes(v.X))
}

// equal compares two values of type t. Any interfaces in x hold one of the dynamic types.
// Large values and interfaces get a function, since they can hold each other without end.
func (f *function) equal(t types.Type, x, y value, dynamic []types.Type) *ssa.Value {
	if !f.layout(t).inMemory && !types.IsInterface(t) {
		return f.equalParts(t, x, y, dynamic)
	}
	key, args := "equal", slices.Concat(x, y, f.place())
	for _, t := range append([]types.Type{t}, dynamic...) {
		key += " " + strconv.FormatInt(f.typeID(t), 10)
	}
	if f.helpers[key] == nil {
		var params []ssa.Type
		for _, arg := range args {
			params = append(params, arg.Type)
		}
		body := f.newFunction(f.in, f.helper(key, "go_equal", ssa.Pred, params...))
		left, right := body.b.Args[:len(x)], body.b.Args[len(x):][:len(x)]
		if body.caller = body.b.Args[2*len(x):]; types.IsInterface(t) {
			body.compareDynamic(left, right, dynamic)
		} else {
			f.helpers[key].Inlining = ssa.InlineNever
			body.b.Return(body.equalParts(t, left, right, dynamic))
		}
		body.b.Finish()
	}
	return f.b.Call(f.helpers[key], args...)[0]
}

func (f *function) equalParts(t types.Type, x, y value, dynamic []types.Type) *ssa.Value {
	same := f.b.Bool(true)
	and := func(next *ssa.Value) {
		if same.IsConst(-1) {
			same = next
		} else {
			same = f.b.Binary(ssa.And, same, next)
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for i := range u.NumFields() {
			if field := u.Field(i); field.Name() != "_" {
				and(f.equal(field.Type(), f.member(t, x, i), f.member(t, y, i), dynamic))
			}
		}
	case *types.Array:
		if f.layout(t).inMemory {
			return f.equalInMemory(u, x[0], y[0], dynamic)
		}
		for n := len(f.layout(u.Elem()).fields); len(x) > 0; x, y = x[n:], y[n:] {
			and(f.equal(u.Elem(), x[:n], y[:n], dynamic))
		}
	default:
		if is(t, types.IsString) {
			return f.callRuntime("EqualStrings", x[0], x[1], y[0], y[1])[0]
		}
		for i := range x {
			and(f.b.Cmp(ssa.Eq, x[i], y[i]))
		}
	}
	return same
}

func (f *function) equalInMemory(array *types.Array, x, y *ssa.Value, dynamic []types.Type) *ssa.Value {
	loop, result := f.newMerger(ssa.Field{Type: ssa.I64}), f.newMerger(ssa.Field{Type: ssa.Pred})
	loop.arrive(f.int(0))
	i := loop.finish()[0]
	f.when(f.b.CmpConst(ssa.Ge, i, array.Len()), func() { result.arrive(f.b.Bool(true)) })
	element := func(p *ssa.Value) value { return f.view(array.Elem(), f.advance(p, array.Elem(), i), 0) }
	f.when(f.equal(array.Elem(), element(x), element(y), dynamic), func() { loop.arrive(f.b.BinaryConst(ssa.Add, i, 1)) })
	result.arrive(f.b.Bool(false))
	return result.finish()[0]
}

func (f *function) compareDynamic(x, y value, dynamic []types.Type) {
	f.when(f.b.Cmp(ssa.Ne, x[0], y[0]), func() { f.b.Return(f.b.Bool(false)) })
	for _, t := range dynamic {
		f.when(f.holds(x, t), func() {
			if types.Comparable(t) {
				f.b.Return(f.equal(t, f.unbox(t, x), f.unbox(t, y), dynamic))
			} else {
				f.panic("runtime error: comparing uncomparable type " + f.typeName(t))
			}
		})
	}
	f.b.Return(f.b.Bool(true)) // both are nil
}
