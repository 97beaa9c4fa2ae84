package gokernel

import (
	"go/types"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

func (f *function) makeInterface(v *gossa.MakeInterface) value {
	t := v.X.Type()
	id := f.int(f.typeID(t))
	switch {
	case flow.IsPointer(t):
		return value{id, f.scalar(v.X)}
	case len(*v.Referrers()) == 1 && isPanic((*v.Referrers())[0]):
		return nil
	case !flow.Boxes(v):
		return value{id, f.address(f.boxedConstant(v.X.(*gossa.Const)))}
	}
	p := f.allocate(v)[0]
	f.store(t, p, 0, f.value(v.X))
	return value{id, p}
}

func isPanic(instr gossa.Instruction) bool {
	_, ok := instr.(*gossa.Panic)
	return ok
}

// boxedConstant returns a table that holds c.
func (f *function) boxedConstant(c *gossa.Const) *ssa.Global {
	l := f.layout(c.Type())
	data := make([]byte, max(l.size, 1))
	if c.Value == nil {
		return f.table("value", data)
	}
	scalars := f.constant(c)
	for i, field := range l.fields {
		if scalars[i].Op == ssa.Const {
			copy(data[field.Offset:], littleEndian(int64(scalars[i].Uint()), f.module.Size(field.Type)))
		}
	}
	if !is(c.Type(), types.IsString) {
		return f.table("value", data)
	}
	text := scalars[0].Args[0].Aux.(*ssa.Global)
	return f.newGlobal(&ssa.Global{Name: "go_value", Data: data, Size: l.size, ReadOnly: true, Relocs: []ssa.Reloc{{Global: text, Generic: true}}})
}

// unbox returns the t that an interface holds.
func (f *function) unbox(t types.Type, x value) value {
	if flow.IsPointer(t) {
		return x[1:]
	}
	return f.view(t, x[1], 0)
}

func (f *function) holds(x value, t types.Type) *ssa.Value {
	if x[0].Op == ssa.Const {
		return f.b.Bool(x[0].Int == f.typeID(t))
	}
	return f.b.CmpConst(ssa.Eq, x[0], f.typeID(t))
}

func (f *function) typeAssert(v *gossa.TypeAssert) value {
	x, t := f.value(v.X), v.AssertedType
	ok, result := f.b.Bool(false), func() value { return x }
	if wanted, isInterface := t.Underlying().(*types.Interface); isInterface {
		for _, dynamic := range f.in.DynamicTypes(v.X) {
			if types.Implements(dynamic, wanted) {
				ok = f.b.Binary(ssa.Or, ok, f.holds(x, dynamic))
			}
		}
	} else {
		ok, result = f.holds(x, t), func() value { return f.unbox(t, x) }
	}
	if !v.CommaOk {
		isNilCheck := types.Identical(t, v.X.Type()) // as go/ssa makes for a method value
		f.require(ok, pick(isNilCheck, "runtime error: "+nilDereference, "interface conversion: the value is not "+f.typeName(t)))
		return result()
	}
	both := f.newMerger(f.layout(t).fields...)
	f.when(ok, func() { both.arrive(result()...) })
	both.arrive(f.zero(t)...)
	return append(both.finish(), ok)
}
