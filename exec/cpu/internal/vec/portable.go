package vec

import (
	"math"
	"unsafe"
)

// What the generated Go kernels are written in.

// reader gives a source one word of lanes at a time.
type reader[T uint32 | uint64] struct {
	lanes  unsafe.Pointer // nil if it is uniform
	spread [64]T
}

func (r *reader[T]) open(v *Value) {
	if v.Form != Uniform {
		r.lanes = v.Lanes
		return
	}
	for i := range r.spread {
		r.spread[i] = T(v.Base)
	}
}

func (r *reader[T]) word(index int) *[64]T {
	if r.lanes == nil {
		return &r.spread
	}
	return wordOf[T](r.lanes, index)
}

func wordOf[T uint32 | uint64](lanes unsafe.Pointer, index int) *[64]T {
	return (*[64]T)(unsafe.Add(lanes, uintptr(index)*unsafe.Sizeof([64]T{})))
}

// bits returns one word of a predicate.
func (v *Value) bits(index int) uint64 {
	if v.Form == Uniform {
		return -(v.Base & 1)
	}
	return *v.bitsAt(index)
}

func (v *Value) bitsAt(index int) *uint64 { return (*uint64)(unsafe.Add(v.Lanes, 8*index)) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func pick[T uint32 | uint64](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func f32(bits uint32) float32 { return math.Float32frombits(bits) }
func f64(bits uint64) float64 { return math.Float64frombits(bits) }

const singleNaN = 0x7fffffff

func canonical(x float32) uint32 { return pick(x != x, singleNaN, math.Float32bits(x)) }

func upper(high, _ uint64) uint64 { return high }
