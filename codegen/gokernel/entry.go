package gokernel

import (
	"cmp"
	"go/types"
	"strconv"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// lengthMark joins the name of a slice's pointer to its element type, in the name of
// its length. Package exec reads it as exec.LengthMark.
const lengthMark = "$len$"

// maxLength is above the length of any slice in a device's memory.
const maxLength = 1 << 48

// argument is one thing that a launch passes: a parameter of a kernel, or a
// field of one that holds slices or pointers.
type argument struct {
	name     string
	selector string // from the parameter to the argument, as in ".Data"
	typ      types.Type
	hidden   bool // the selector is not one that the kernel's package can write
}

// arguments splits a parameter. It returns the type that cannot be passed, if there is one.
func (c *compiler) arguments(whole argument) (parts []argument, refused types.Type) {
	if !c.graph.HasPointers(whole.typ) {
		return pick(c.layout(whole.typ).size > 0, []argument{whole}, nil), nil
	}
	switch t := whole.typ.Underlying().(type) {
	case *types.Slice, *types.Pointer:
		if !c.graph.HasPointers(elem(t)) && c.layout(elem(t)).size > 0 {
			return []argument{whole}, nil
		}
	case *types.Basic:
		if is(t, types.IsString) {
			return []argument{whole}, nil
		}
	case *types.Struct:
		for i := range t.NumFields() {
			field := t.Field(i)
			more, refused := c.arguments(argument{
				name: whole.name + "$" + parameterName(field.Name(), i), selector: whole.selector + "." + field.Name(), typ: field.Type(),
				hidden: whole.hidden || field.Name() == "_" || !field.Exported() && field.Pkg() != c.Main.Pkg,
			})
			if refused != nil {
				return nil, refused
			}
			parts = append(parts, more...)
		}
		return parts, nil
	}
	return nil, whole.typ
}

func parameterName(name string, index int) string {
	if name == "" || name == "_" || identifier(name) != name {
		return "arg" + strconv.Itoa(index) + "_"
	}
	return name
}

func (c *compiler) entries() {
	taken := map[string]bool{}
	for _, kernel := range c.Kernels {
		options := c.Directives(kernel).Kernel
		if taken[options.Name] {
			c.errors = append(c.errors, c.Errorf(kernel.Pos(), BadDirective, "another kernel is already named %s", options.Name))
		}
		taken[options.Name] = true
		c.entry(kernel, options)
	}
}

// entry makes the PTX entry of a kernel, which unpacks the parameters and calls the Go function.
func (c *compiler) entry(kernel *gossa.Function, options *load.Kernel) {
	var sig ssa.Signature
	for i, param := range kernel.Params {
		parts, refused := c.arguments(argument{name: parameterName(param.Name(), i), typ: param.Type()})
		if refused != nil {
			d := c.Errorf(cmp.Or(param.Pos(), kernel.Pos()), Unsupported, "a launch cannot pass %s to a kernel", c.typeName(refused))
			d.Remedy = "pass numbers, arrays and structs of them, slices of and pointers to those, and structs of all these"
			c.errors = append(c.errors, d)
			return
		}
		for _, part := range parts {
			sig.Params = append(sig.Params, c.parameters(part)...)
		}
	}
	entry := c.module.NewFunc(options.Name, sig)
	entry.Pos, entry.Kernel, entry.Linkage = c.position(kernel.Pos()), true, ssa.Visible
	if entry.Launch.MinBlocks = options.MinBlocks; options.MaxThreads > 0 {
		entry.Launch.MaxThreads = [3]int{options.MaxThreads, 1, 1}
	}
	in := c.graph.Root(kernel, false)
	f := c.newFunction(in, entry)
	scalars := value(f.b.Args)
	args := make([]value, len(kernel.Params))
	for i, param := range kernel.Params {
		args[i] = f.unpack(param.Type(), &scalars)
	}
	f.callTarget(nil, flow.Target{Instance: in}, nil, args)
	f.b.Return()
	entry.Finish()
	if body := c.functions[keyOf(in)]; body != nil {
		body.Inlining = ssa.InlineAlways
	}
}

func (c *compiler) parameters(arg argument) []ssa.Param {
	l := c.layout(arg.typ)
	if c.graph.HasPointers(arg.typ) {
		element := c.layout(elem(arg.typ))
		pointer := ssa.Field{Type: ssa.Ptr, Align: max(element.align, ssa.AlignAt(vectorAlign, element.size))}
		return []ssa.Param{
			{Name: arg.name, Fields: []ssa.Field{pointer}},
			{Name: arg.name + lengthMark + c.elementName(elem(arg.typ)), Fields: []ssa.Field{{Type: ssa.I64, NonNegative: true}}},
		}[:min(len(l.fields), 2)]
	}
	param := ssa.Param{Name: arg.name, Kind: ssa.Bytes, Size: l.size, Align: l.align, Fields: l.fields}
	switch {
	case l.inMemory:
		param.Kind, param.GridConstant = ssa.ByValue, true
	case is(arg.typ, types.IsBoolean):
		param.Kind, param.Fields = ssa.Scalar, []ssa.Field{{Type: ssa.I8}}
	case is(arg.typ, types.IsInteger|types.IsFloat):
		param.Kind = ssa.Scalar
	}
	return []ssa.Param{param}
}

// elementName returns the PTX type of a slice's elements, or else their size.
func (c *compiler) elementName(t types.Type) string {
	size := c.layout(t).size
	bits := strconv.FormatInt(size*8, 10)
	switch name := types.Unalias(t).String(); {
	case name == load.GPUPath+".Float16":
		return "f16"
	case name == load.GPUPath+".BFloat16":
		return "bf16"
	case is(t, types.IsFloat):
		return "f" + bits
	case is(t, types.IsInteger|types.IsBoolean):
		return pick(isSigned(t), "s", "u") + bits
	}
	return strconv.FormatInt(size, 10)
}

// unpack takes a t from the front of an entry's scalars.
func (f *function) unpack(t types.Type, scalars *value) (v value) {
	take := func(n int) (taken value) {
		taken, *scalars = (*scalars)[:n:n], (*scalars)[n:]
		return taken
	}
	l := f.layout(t)
	switch u := t.Underlying().(type) {
	case *types.Slice:
		v = take(2)
		f.b.Assume(f.b.CmpConst(ssa.Lt, v[1], maxLength)) // so that stepping through it cannot overflow
		return append(v, v[1])
	case *types.Struct:
		if !f.graph.HasPointers(t) {
			break
		}
		if l.inMemory {
			v = value{f.temporary(t)}
		}
		for i := range u.NumFields() {
			if field := f.unpack(u.Field(i).Type(), scalars); l.inMemory {
				f.store(u.Field(i).Type(), v[0], l.offsets[i], field)
			} else {
				v = append(v, field...)
			}
		}
		return v
	}
	if is(t, types.IsBoolean) {
		return value{f.b.CmpConst(ssa.Ne, take(1)[0], 0)}
	}
	return take(len(l.fields))
}
