package gokernel

import (
	"go/types"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// A value is the scalars of a Go value, in the order of its layout:
//
//	complex     real, imaginary
//	string      pointer, length
//	slice       pointer, length, capacity
//	interface   the number of its type or 0, and a pointer: itself, or to a copy
//	function    a pointer to its number, which the captured variables follow
//	tuple       its elements, one after another
//
// A value of more than maxScalars is instead one pointer, to memory that does not
// change while the value is in use.
type value []*ssa.Value

const maxScalars = 32

type layout struct {
	size     int64
	align    int
	inMemory bool
	fields   []ssa.Field // one pointer, if inMemory

	// Of a struct or tuple: where each member starts, in bytes and in fields.
	offsets []int64
	starts  []int
}

func (c *compiler) layout(t types.Type) *layout {
	l := c.layouts[t]
	if l != nil {
		return l
	}
	l = &layout{}
	c.layouts[t] = l
	if tuple, ok := t.(*types.Tuple); ok {
		for element := range tuple.Variables() {
			l.starts, l.fields = append(l.starts, len(l.fields)), append(l.fields, c.layout(element.Type()).fields...)
		}
		return l
	}
	t = types.Default(t.Underlying())
	if basic, ok := t.(*types.Basic); ok && (basic.Kind() == types.UntypedNil || basic.Kind() == types.Invalid) {
		t = types.Typ[types.UnsafePointer]
	}
	if c.fill(l, t); l.inMemory || len(l.fields) > maxScalars {
		l.inMemory, l.fields = true, []ssa.Field{{Type: ssa.Ptr}}
	}
	return l
}

func (c *compiler) fill(l *layout, t types.Type) {
	pointer := ssa.Field{Type: ssa.Ptr}
	length := func(offset int64) ssa.Field { return ssa.Field{Type: ssa.I64, Offset: offset, NonNegative: true} }
	switch t := t.(type) {
	case *types.Basic:
		l.fields = basicFields(t, c.Sizes.Sizeof(t))
	case *types.Slice:
		l.fields = []ssa.Field{pointer, length(8), length(16)}
	case *types.Interface:
		l.fields = []ssa.Field{{Type: ssa.I64}, {Type: ssa.Ptr, Offset: 8}}
	case *types.Array:
		element := c.layout(t.Elem())
		for i := int64(0); i < t.Len() && len(element.fields) > 0 && len(l.fields) <= maxScalars; i++ {
			l.include(element, i*element.size)
		}
	case *types.Struct:
		var members []*types.Var
		for member := range t.Fields() {
			members = append(members, member)
		}
		l.offsets = c.Sizes.Offsetsof(members)
		for i, member := range members {
			l.starts = append(l.starts, len(l.fields))
			l.include(c.layout(member.Type()), l.offsets[i])
		}
	default:
		l.fields = []ssa.Field{pointer}
	}
	l.size, l.align = c.Sizes.Sizeof(t), int(c.Sizes.Alignof(t))
}

func (l *layout) include(part *layout, offset int64) {
	l.inMemory = l.inMemory || part.inMemory
	for _, field := range part.fields {
		field.Offset += offset
		l.fields = append(l.fields, field)
	}
}

func basicFields(t *types.Basic, size int64) []ssa.Field {
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return []ssa.Field{{Type: ssa.Pred}}
	case info&types.IsInteger != 0:
		return []ssa.Field{{Type: ssa.IntType(int(size) * 8), Signed: info&types.IsUnsigned == 0}}
	case info&types.IsFloat != 0:
		return []ssa.Field{{Type: floatType(size)}}
	case info&types.IsComplex != 0:
		return []ssa.Field{{Type: floatType(size / 2)}, {Type: floatType(size / 2), Offset: size / 2}}
	case info&types.IsString != 0:
		return []ssa.Field{{Type: ssa.Ptr}, {Type: ssa.I64, Offset: 8, NonNegative: true}}
	}
	return []ssa.Field{{Type: ssa.Ptr}}
}

func floatType(size int64) ssa.Type {
	if size == 4 {
		return ssa.F32
	}
	return ssa.F64
}

// is reports whether t is a basic type of any of the given kinds.
func is(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func isSigned(t types.Type) bool { return is(t, types.IsInteger) && !is(t, types.IsUnsigned) }

// elem returns what a pointer points to, or the element of an array, slice or string.
func elem(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Byte]
}

// typeID numbers the types that interfaces hold, from 1.
func (c *compiler) typeID(t types.Type) int64 {
	id, _ := c.typeIDs.At(t).(int64)
	if id == 0 {
		id = int64(c.typeIDs.Len() + 1)
		c.typeIDs.Set(t, id)
	}
	return id
}
