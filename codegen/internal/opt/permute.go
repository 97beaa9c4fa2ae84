package opt

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxTraced is how many values may be looked through to find where the bytes of one come from.
const maxTraced = 48

// origin says which byte of which value a byte is. The zero origin is a byte of zeros.
type origin struct {
	value *ssa.Value
	index int
}

// origins has those of a value's bytes, the lowest first.
type origins [8]origin

// PermuteBytes finds the words that shifts, masks and packing put together from whole
// bytes of others. Each becomes one prmt, or nothing if the bytes stay in their places.
func PermuteBytes(f *ssa.Func, machine *target.Machine) bool {
	plans := map[*ssa.Value]origins{}
	for v := range f.Values() {
		switch v.Op {
		case ssa.Or, ssa.Pack:
			if bytes, ok := planWord(v, machine); ok {
				plans[v] = bytes
			}
		case ssa.SExt, ssa.ZExt, ssa.And:
			if bytes, ok := planByte(v); ok && machine.Has("prmt.b32") {
				plans[v] = bytes
			}
		}
	}
	return len(plans) > 0 && f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		switch bytes, ok := plans[v]; {
		case !ok:
			return v
		case v.Op == ssa.SExt:
			const signOf = 0x8880 // in a selector, for the three high bytes
			return b.Slice(prmt(b, fetch(b, bytes[0].word()), b.Const(ssa.I32, 0), bytes[0].index&3*0x1111|signOf), 0, v.Type)
		default:
			return b.Slice(gather(b, bytes[:v.Type.Bits()/8]), 0, v.Type)
		}
	})
}

// planWord returns where the bytes of v come from, if it is cheaper to take them from there.
func planWord(v *ssa.Value, machine *target.Machine) (origins, bool) {
	size := v.Type.Bits() / 8
	if size != 2 && size != 4 {
		return origins{}, false
	}
	var t tracer
	bytes := t.trace(v)
	if bytes[0].value == v {
		return bytes, false
	}
	borrowZeros(bytes[:size])
	words := wordsOf(bytes[:size])
	// Each word after the first takes a prmt, but ptxas can do two steps in some instructions.
	return bytes, inPlace(bytes[:size], words) || size == 4 && t.steps > max(len(words)-1, 1)+1 && machine.Has("prmt.b32")
}

// planByte returns the byte that v extends, if that now takes several steps to reach.
func planByte(v *ssa.Value) (bytes origins, ok bool) {
	x := v.Args[0]
	switch {
	case v.Type != ssa.I32:
	case v.Op == ssa.SExt && x.Type == ssa.I8:
		bytes = new(tracer).trace(x)
	case v.Op == ssa.ZExt || v.Op == ssa.And && v.Args[1].IsConst(0xff):
		bytes = new(tracer).trace(v)
	}
	return bytes, bytes[0].index&3 > 0 && bytes == origins{bytes[0]}
}

func prmt(b *ssa.Builder, x, y *ssa.Value, selector int) *ssa.Value {
	return b.Instr(fmt.Sprintf("prmt.b32 $0, #1, #2, %#04x;", selector), ssa.I32, 0, x, y)
}

// borrowZeros takes zeros from above a narrow load, which is extended for nothing.
func borrowZeros(bytes []origin) {
	narrow := slices.IndexFunc(bytes, func(o origin) bool { return o.value != nil && o.value.Op == ssa.Load && o.value.Type.Bits() < 32 })
	for i, o := range bytes {
		if o.value == nil && narrow >= 0 {
			bytes[i] = origin{bytes[narrow].value, max(i, bytes[narrow].value.Type.Bits()/8)}
		}
	}
}

// word returns the first byte of the 32 bits that hold o.
func (o origin) word() origin { return origin{o.value, o.index &^ 3} }

func wordsOf(bytes []origin) []origin {
	words := make([]origin, 0, 4)
	for _, o := range bytes {
		if !slices.Contains(words, o.word()) {
			words = append(words, o.word())
		}
	}
	return words
}

func inPlace(bytes, words []origin) bool {
	for i, o := range bytes {
		if o.index&3 != i {
			return false
		}
	}
	return len(words) == 1
}

// fetch builds the I32 that starts at word.
func fetch(b *ssa.Builder, word origin) *ssa.Value {
	switch x := word.value; {
	case x == nil:
		return b.Const(ssa.I32, 0)
	case word.index > 0:
		return b.Emit(ssa.High, ssa.I32, b.Bits(x.Resolved()))
	case x.Type == ssa.I8 && x.Op != ssa.Load: // the byte above it need not be cleared
		return b.Instr("cvt.u32.u16 $0, $1;", ssa.I32, 0, x.Resolved())
	default:
		return b.Resize(b.Bits(x.Resolved()), ssa.I32, false)
	}
}

// gather builds the I32 whose low bytes are the given ones.
func gather(b *ssa.Builder, bytes []origin) *ssa.Value {
	words := wordsOf(bytes)
	result := fetch(b, words[0])
	if inPlace(bytes, words) {
		return result
	}
	for n := min(1, len(words)-1); n < len(words); n++ {
		selector := 0
		for i, o := range bytes {
			switch {
			case o.word() == words[n]:
				selector |= (4 + o.index&3) << (4 * i)
			case n == 1:
				selector |= o.index & 3 << (4 * i)
			default: // an earlier step has put it in its place, or a later one will
				selector |= i << (4 * i)
			}
		}
		result = prmt(b, result, fetch(b, words[n]), selector)
	}
	return result
}

type tracer struct {
	visited int
	steps   int // the instructions that the value takes now
}

func (t *tracer) trace(v *ssa.Value) (bytes origins) {
	size, steps := v.Type.Bits()/8, t.steps
	if t.visited++; t.visited <= maxTraced {
		if bytes, ok := t.through(v, size); ok {
			clear(bytes[size:])
			return bytes
		}
	}
	t.steps = steps
	for i := range size {
		if v.Op != ssa.Const || byte(v.Int>>(8*i)) != 0 {
			bytes[i] = origin{v, i}
		}
	}
	return bytes
}

// through reports false if v does more than move bytes.
func (t *tracer) through(v *ssa.Value, size int) (bytes origins, ok bool) {
	if len(v.Args) == 0 || v.Args[0].Type.Bits() < 8 {
		return bytes, false
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case ssa.Bitcast, ssa.Trunc, ssa.Low, ssa.ZExt:
		return t.trace(x), true
	case ssa.High:
		whole := t.trace(x)
		copy(bytes[:], whole[size:])
	case ssa.Pack:
		low, high := t.trace(x), t.trace(y)
		copy(bytes[copy(bytes[:], low[:size/2]):], high[:])
	case ssa.Shl, ssa.LShr:
		if y.Op != ssa.Const || y.Int%8 != 0 || y.Uint() >= uint64(8*size) {
			return bytes, false
		}
		if from := t.trace(x); v.Op == ssa.Shl {
			copy(bytes[y.Int/8:], from[:])
		} else {
			copy(bytes[:], from[y.Int/8:])
		}
	case ssa.And:
		const lowest = 0x0101010101010101
		if y.Op != ssa.Const || y.Uint()&lowest*0xff != y.Uint() {
			return bytes, false
		}
		for i, o := range t.trace(x) {
			if y.Uint()>>(8*i)&1 != 0 {
				bytes[i] = o
			}
		}
	case ssa.Or:
		bytes = t.trace(x)
		for i, o := range t.trace(y) {
			if bytes[i].value == nil {
				bytes[i] = o
			} else if o.value != nil {
				return bytes, false
			}
		}
	default:
		return bytes, false
	}
	t.steps++
	return bytes, true
}
