// Package language holds kernels that use all of Go. The tests run each as Go and
// as PTX, and compare what they record.
package language

import (
	"math"

	"github.com/ptxtool/ptxtool/codegen/gpu"
)

// Slots is how many results each thread may record.
const Slots = 96

// A record is one thread's two inputs, and the room for its results.
type record struct {
	x, y int64
	out  []int64
}

func begin(in, out []int64) record {
	i := gpu.GlobalID()
	return record{in[2*i], in[2*i+1], out[i*Slots:][:Slots]}
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

func put[T integer](r *record, values ...T) {
	for _, v := range values {
		r.out[0], r.out = int64(v), r.out[1:]
	}
}

func (r *record) bools(values ...bool) {
	bits := 1
	for _, v := range values {
		if bits <<= 1; v {
			bits++
		}
	}
	put(r, bits)
}

func (r *record) floats(values ...float64) {
	for _, v := range values {
		if v != v {
			v = math.NaN()
		}
		put(r, math.Float64bits(v))
	}
}

func (r *record) text(s string) {
	hash := len(s)
	for i := range len(s) {
		hash = hash*131 + int(s[i])
	}
	put(r, hash)
}

// small returns an input as a number below n.
func small(x int64, n int) int { return int(uint64(x) % uint64(n)) }

var specials = [...]float64{0, 1, -1, 0.5, 2.5, -3.5, 1e-310, 1e-40, 1e30, 1e300, math.MaxFloat64, 3}

// float returns an input as a float that is often special.
func float(x int64) float64 {
	switch k := small(x, 32); {
	case k < len(specials):
		return specials[k]
	case k < 16:
		return [...]float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1)}[k-12]
	}
	return float64(x>>20) / (1 << 38)
}
