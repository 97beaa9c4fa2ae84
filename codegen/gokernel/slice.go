package gokernel

import (
	"go/types"
	"slices"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxSelected is the length up to which an array in registers is indexed by a chain of selects.
const maxSelected = 8

// sequence returns the pointer, length and capacity of a slice, string or pointer to an array.
func (f *function) sequence(v gossa.Value) (s value, element types.Type) {
	if _, ok := v.Type().Underlying().(*types.Pointer); ok {
		array := elem(v.Type()).Underlying().(*types.Array)
		return value{f.pointer(v), f.int(array.Len()), f.int(array.Len())}, array.Elem()
	}
	s = f.value(v)
	return value{s[0], s[1], s[len(s)-1]}, elem(v.Type())
}

// bytes returns the size of n elements.
func (f *function) bytes(element types.Type, n *ssa.Value) *ssa.Value {
	switch size := f.layout(element).size; {
	case n.Op == ssa.Const:
		return f.int(n.Int * size)
	case size == 1:
		return n
	default:
		return f.b.BinaryConst(ssa.Mul, n, size).With(ssa.NoSignedWrap)
	}
}

func (f *function) advance(p *ssa.Value, element types.Type, n *ssa.Value) *ssa.Value {
	return f.b.PtrAdd(p, f.bytes(element, n))
}

func (f *function) checkedIndex(index gossa.Value, length *ssa.Value) *ssa.Value {
	i := f.integer(index)
	if i.Op != ssa.Const || length.Op != ssa.Const || i.Uint() >= length.Uint() {
		f.check(f.b.Cmp(ssa.ULt, i, length), "index out of range")
	}
	return i
}

func (f *function) indexAddress(v *gossa.IndexAddr) value {
	s, element := f.sequence(v.X)
	p := f.advance(s[0], element, f.checkedIndex(v.Index, s[1]))
	if _, isSlice := v.X.Type().Underlying().(*types.Slice); isSlice && f.checked && slices.ContainsFunc(*v.Referrers(), passesOn) {
		f.b.Assume(f.b.CmpConst(ssa.Ne, p, 0)) // which spares the callee's or caller's nil check
	}
	return value{p}
}

func passesOn(instr gossa.Instruction) bool {
	switch instr.(type) {
	case *gossa.Call, *gossa.Return:
		return true
	}
	return false
}

func (f *function) index(v *gossa.Index) value {
	x := f.value(v.X)
	array, ok := v.X.Type().Underlying().(*types.Array)
	if !ok {
		return f.view(v.Type(), f.b.PtrAdd(x[0], f.checkedIndex(v.Index, x[1])), 0)
	}
	i := f.checkedIndex(v.Index, f.int(array.Len()))
	memory := f.spilled[v.X]
	if f.layout(array).inMemory {
		memory = x[0]
	} else if source := f.constantSource(v.X); source != nil {
		memory = f.scalar(source)
	}
	if memory != nil {
		return f.view(v.Type(), f.advance(memory, v.Type(), i), 0)
	}
	if len(x) == 0 {
		return nil
	}
	elements := slices.Collect(slices.Chunk(x, len(x)/int(array.Len())))
	if i.Op == ssa.Const {
		return elements[min(i.Uint(), uint64(len(elements)-1))]
	}
	chosen := elements[0]
	for n, element := range elements[1:] {
		chosen = f.choose(f.b.CmpConst(ssa.Eq, i, int64(n+1)), element, chosen)
	}
	return chosen
}

func (f *function) choose(cond *ssa.Value, x, y value) value {
	chosen := make(value, len(x))
	for i := range x {
		chosen[i] = f.b.Select(cond, x[i], y[i])
	}
	return chosen
}

func (f *function) slice(v *gossa.Slice) value {
	s, element := f.sequence(v.X)
	low, high, limit := f.int(0), s[1], s[2]
	// Each bound is checked against the next one above it.
	above := s[2]
	bound := func(v gossa.Value) *ssa.Value {
		n := f.integer(v)
		f.check(f.b.Cmp(ssa.ULe, n, above), "slice bounds out of range")
		return n
	}
	if v.Max != nil {
		limit = bound(v.Max)
	}
	if above = limit; v.High != nil {
		high = bound(v.High)
	}
	if above = high; v.Low != nil {
		low = bound(v.Low)
		high = f.b.Binary(ssa.Sub, high, low).With(ssa.NoSignedWrap | ssa.NoUnsignedWrap | ssa.NonNegative)
		limit = f.b.Binary(ssa.Sub, limit, low).With(ssa.NoSignedWrap | ssa.NoUnsignedWrap | ssa.NonNegative)
	}
	return value{f.advance(s[0], element, low), high, limit}[:len(f.layout(v.Type()).fields)]
}

// makeSlice is make with a capacity that is not constant; go/ssa turns the others into arrays.
func (f *function) makeSlice(v *gossa.MakeSlice) value {
	if !f.atInit {
		f.unsupported("give it a constant capacity, as in make([]T, n, 64)", "make needs a heap unless the capacity is constant")
		return nil
	}
	length, capacity := f.integer(v.Len), f.integer(v.Cap)
	f.check(f.b.Cmp(ssa.ULe, length, capacity), "makeslice: len out of range")
	return value{f.heap(f.bytes(elem(v.Type()), capacity)), length, capacity}
}

func (f *function) move(element types.Type, to, from, n *ssa.Value) {
	align := f.layout(element).align
	f.b.MemMove(to, from, f.bytes(element, n), align, align)
}

func (f *function) copy(element types.Type, to, from value) value {
	n := f.b.Binary(ssa.SMin, to[1], from[1])
	f.move(element, to[0], from[0], n)
	return value{n}
}

// append works within the capacity; only an initialiser can grow a slice.
func (f *function) append(element types.Type, s, more value) value {
	length := f.b.Binary(ssa.Add, s[1], more[1]).With(ssa.NoSignedWrap | ssa.NonNegative)
	fits := f.b.Cmp(ssa.Le, length, s[2])
	if f.atInit {
		roomy := f.newMerger(ssa.Field{Type: ssa.Ptr}, ssa.Field{Type: ssa.I64})
		f.when(fits, func() { roomy.arrive(s[0], s[2]) })
		capacity := f.b.Binary(ssa.SMax, length, f.b.Binary(ssa.Add, s[2], s[2]))
		grown := f.heap(f.bytes(element, capacity))
		f.move(element, grown, s[0], s[1])
		roomy.arrive(grown, capacity)
		s = slices.Insert(slices.Clone(roomy.finish()), 1, s[1])
	} else {
		f.require(fits, "append beyond the capacity of a slice needs a heap")
	}
	f.move(element, f.advance(s[0], element, s[1]), more[0], more[1])
	return value{s[0], length, s[2]}
}

// isFull reports whether v is nil, a literal, or made with no room to spare, or comes of appending to those.
func isFull(v gossa.Value, seen map[gossa.Value]bool) bool {
	if seen[v] {
		return true
	}
	seen[v] = true
	switch v := v.(type) {
	case *gossa.Const:
		return true
	case *gossa.Phi:
		return !slices.ContainsFunc(v.Edges, func(edge gossa.Value) bool { return !isFull(edge, seen) })
	case *gossa.Call:
		builtin, ok := v.Call.Value.(*gossa.Builtin)
		return ok && builtin.Name() == "append" && isFull(v.Call.Args[0], seen)
	case *gossa.Slice:
		array, ok := elem(v.X.Type()).Underlying().(*types.Array)
		high, constant := v.High.(*gossa.Const)
		_, direct := v.X.(*gossa.Alloc)
		return ok && direct && (v.High == nil || constant && high.Int64() == array.Len())
	}
	return false
}

// nextRune steps a range over a string, whose state is the offset of the next rune.
func (f *function) nextRune(v *gossa.Next) value {
	state, text := f.scalar(v.Iter), f.value(v.Iter.(*gossa.Range).X)
	offset := f.view(types.Typ[types.Int], state, 0)[0]
	decoded := f.callRuntime("DecodeRune", text[0], text[1], offset)
	f.store(types.Typ[types.Int], state, 0, decoded[1:])
	// go/ssa gives no type to an index or rune that the loop does not use.
	result := value{f.b.Cmp(ssa.Lt, offset, text[1]), offset, decoded[0]}
	for i, field := range f.layout(v.Type()).fields {
		if field.Type != result[i].Type {
			result[i] = f.b.Undef(field.Type)
		}
	}
	return result
}
