package ir

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Kind is a kind of Type.
type Kind uint8

// The kinds of Type.
const (
	Void Kind = iota
	Int
	Half
	BFloat
	Float
	Double
	Pointer
	Vector
	Array
	Struct
	Signature
	Label
	Other // metadata, token, fp128 and the like, which have only a Name
)

// The address spaces of NVPTX.
const (
	GenericSpace = 0
	GlobalSpace  = 1
	SharedSpace  = 3
	ConstSpace   = 4
	LocalSpace   = 5
	TensorSpace  = 6
	ClusterSpace = 7
	ParamSpace   = 101
)

// Type is interned, so equal types are equal pointers. A typed pointer is read
// as the opaque pointer of its address space.
type Type struct {
	Kind     Kind
	Bits     int     // of a scalar
	Space    int     // of a pointer
	Len      int     // of a vector, an array or a struct
	Elem     *Type   // of a vector or an array; the result of a signature
	Fields   []*Type // of a struct; the parameters of a signature
	Packed   bool
	Variadic bool
	Name     string
	ID       int // dense within its module

	pos     int32 // where a named struct was first used
	defined bool
	opaque  bool
	layout  *Layout
}

// IsFloat reports whether t is a scalar floating-point type.
func (t *Type) IsFloat() bool { return Half <= t.Kind && t.Kind <= Double }

// IsScalar reports whether t is an integer, a float or a pointer.
func (t *Type) IsScalar() bool { return Int <= t.Kind && t.Kind <= Pointer }

// IsInt reports whether t is the integer type of the given width.
func (t *Type) IsInt(width int) bool { return t.Kind == Int && t.Bits == width }

// Lane returns the element type of a vector, and otherwise t.
func (t *Type) Lane() *Type {
	if t.Kind == Vector {
		return t.Elem
	}
	return t
}

// Lanes returns the length of a vector, and otherwise 1.
func (t *Type) Lanes() int {
	if t.Kind == Vector {
		return t.Len
	}
	return 1
}

// Member returns the type of field, element or lane i.
func (t *Type) Member(i int) *Type {
	if t.Kind == Struct {
		return t.Fields[i]
	}
	return t.Elem
}

func (t *Type) String() string {
	switch t.Kind {
	case Int:
		return "i" + strconv.Itoa(t.Bits)
	case Pointer:
		if t.Space == 0 {
			return "ptr"
		}
		return fmt.Sprintf("ptr addrspace(%d)", t.Space)
	case Vector:
		return fmt.Sprintf("<%d x %s>", t.Len, t.Elem)
	case Array:
		return fmt.Sprintf("[%d x %s]", t.Len, t.Elem)
	case Signature:
		return fmt.Sprintf("%s (%s)", t.Elem, joinTypes(t.Fields))
	case Struct:
		if t.Name != "" {
			return "%" + t.Name
		}
		return "{ " + joinTypes(t.Fields) + " }"
	}
	return t.Name
}

func joinTypes(types []*Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

// Types interns the types of a module.
type Types struct {
	TargetPos     int32 // of the line that sets PointerBits
	PointerBits   int
	ShortPointers bool // those to shared, constant and local memory have 32 bits

	simple      [Other]*Type
	ints        [MaxIntBits + 1]*Type
	pointers    [8]*Type
	composite   map[typeKey]*Type
	structs     map[string]*Type
	count       int
	maxIntAlign int64
}

type typeKey struct {
	kind   Kind
	length int
	elem   *Type
	rest   string
}

func (ts *Types) intern(slot **Type, t Type) *Type {
	ts.count++
	t.ID = ts.count
	*slot = &t
	return *slot
}

func (ts *Types) internKey(key typeKey, t Type) *Type {
	found := ts.composite[key]
	if found == nil {
		ts.composite[key] = ts.intern(&found, t)
	}
	return found
}

// Basic returns void, label or a floating-point type.
func (ts *Types) Basic(kind Kind) *Type {
	if t := ts.simple[kind]; t != nil {
		return t
	}
	return ts.intern(&ts.simple[kind], Type{
		Kind: kind,
		Bits: [Other]int{Half: 16, BFloat: 16, Float: 32, Double: 64}[kind],
		Name: [Other]string{Void: "void", Half: "half", BFloat: "bfloat", Float: "float", Double: "double", Label: "label"}[kind],
	})
}

// IntType returns the integer type of a width up to MaxIntBits.
func (ts *Types) IntType(width int) *Type {
	if t := ts.ints[width]; t != nil {
		return t
	}
	return ts.intern(&ts.ints[width], Type{Kind: Int, Bits: width})
}

// PointerType returns the type of pointers into an address space.
func (ts *Types) PointerType(space int) *Type {
	if space < len(ts.pointers) && ts.pointers[space] != nil {
		return ts.pointers[space]
	}
	t := Type{Kind: Pointer, Space: space, Bits: ts.PointerBits}
	if space == TensorSpace || ts.ShortPointers && space >= SharedSpace && space <= ClusterSpace {
		t.Bits = 32
	}
	if space < len(ts.pointers) {
		return ts.intern(&ts.pointers[space], t)
	}
	return ts.internKey(typeKey{kind: Pointer, length: space}, t)
}

func (ts *Types) sequence(kind Kind, length int, elem *Type) *Type {
	return ts.internKey(typeKey{kind: kind, length: length, elem: elem}, Type{Kind: kind, Len: length, Elem: elem})
}

// LanesOf returns lane, or a vector of it if shape is a vector.
func (ts *Types) LanesOf(shape, lane *Type) *Type {
	if shape.Kind == Vector {
		return ts.sequence(Vector, shape.Len, lane)
	}
	return lane
}

// tuple interns a literal struct or a signature. flag is Packed or Variadic.
func (ts *Types) tuple(kind Kind, result *Type, fields []*Type, flag bool) *Type {
	ids := strconv.AppendBool(make([]byte, 0, 64), flag)
	for _, field := range fields {
		ids = append(ids, byte(field.ID), byte(field.ID>>8), byte(field.ID>>16), byte(field.ID>>24))
	}
	return ts.internKey(typeKey{kind: kind, elem: result, rest: string(ids)}, Type{
		Kind: kind, Elem: result, Fields: fields, Len: len(fields),
		Packed: flag && kind == Struct, Variadic: flag && kind == Signature,
	})
}

// StructOf returns the literal struct with the given fields.
func (ts *Types) StructOf(fields ...*Type) *Type { return ts.tuple(Struct, nil, fields, false) }

// Layout is how a type lies in memory.
type Layout struct {
	Size    int64 // with padding: the stride of an array
	Align   int64
	Offsets []int64 // of a struct's fields
	Words   int64   // how many scalars of up to 64 bits it holds, at most MaxSize
	depth   int
}

// Layout returns the layout of t, which is used at pos.
func (m *Module) Layout(t *Type, pos int32) *Layout {
	if t.layout != nil {
		return t.layout
	}
	return m.layOut(t, pos, 0)
}

func (m *Module) layOut(t *Type, pos int32, depth int) *Layout {
	if t.layout != nil {
		return t.layout
	}
	if depth > MaxDepth {
		m.Fail(pos, Invalid, "type %s contains itself, or is nested more than %d deep", t, MaxDepth)
	}
	l := &Layout{Align: 1}
	switch {
	case t.IsScalar():
		// An odd width is aligned as the next that the data layout names.
		l.Size, l.Words = int64(t.Bits+7)/8, int64(t.Bits+63)/64
		l.Align = min(ceilPowerOfTwo(l.Size), m.maxIntAlign)
	case t.Kind == Vector:
		l.Size, l.Words = (int64(t.Len)*int64(t.Elem.Bits)+7)/8, int64(t.Len)*m.layOut(t.Elem, pos, depth+1).Words
		l.Align = ceilPowerOfTwo(l.Size)
	case t.Kind == Array:
		elem := m.layOut(t.Elem, pos, depth+1)
		l.Size, l.Words = cappedProduct(t.Len, elem.Size), cappedProduct(t.Len, elem.Words)
		l.Align, l.depth = elem.Align, elem.depth+1
	case t.Kind == Struct && !t.opaque:
		m.layOutFields(t, l, pos, depth)
	case t.Kind == Other:
		m.Fail(pos, Unsupported, "type %s is not supported", t)
	default:
		m.Fail(pos, Invalid, "type %s has no size", t)
	}
	if l.Size = AlignUp(l.Size, l.Align); l.Size > MaxSize || l.depth > MaxDepth {
		m.Fail(pos, Unsupported, "type %s is larger than 2^40 bytes, or nested more than %d deep", t, MaxDepth)
	}
	t.layout = l
	return l
}

func (m *Module) layOutFields(t *Type, l *Layout, pos int32, depth int) {
	l.Offsets = make([]int64, t.Len)
	for i, field := range t.Fields {
		f := m.layOut(field, pos, depth+1)
		if !t.Packed {
			l.Size, l.Align = AlignUp(l.Size, f.Align), max(l.Align, f.Align)
		}
		l.Offsets[i] = l.Size
		l.Size, l.Words = min(l.Size+f.Size, 2*MaxSize), min(l.Words+f.Words, MaxSize)
		l.depth = max(l.depth, f.depth+1)
	}
}

// Offset returns where field or element i of t, which has been laid out, starts.
func (t *Type) Offset(i int) int64 {
	switch t.Kind {
	case Struct:
		return t.layout.Offsets[i]
	case Vector:
		return int64(i) * int64(t.Elem.Bits) / 8
	}
	return int64(i) * t.Elem.layout.Size
}

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

func ceilPowerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

func cappedProduct(count int, each int64) int64 {
	if high, low := bits.Mul64(uint64(count), uint64(each)); high == 0 && low <= MaxSize {
		return int64(low)
	}
	return 2 * MaxSize
}

// IsOpaque reports whether t is a struct whose fields are not given.
func (t *Type) IsOpaque() bool { return t.opaque }
