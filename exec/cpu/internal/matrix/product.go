package matrix

import (
	"math"
	"slices"
	"sync"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// product computes D = A×B + C.
type product struct {
	shape
	batches    int // how many products there are, one below the other
	stored     int // the elements in a row of A: k, or half as many if it is sparse
	a, b, c, d isa.Type
	dot        dot
}

// dot returns one element of D from a row of A, a column of B and an element of C.
type dot func(a, b []number, c uint64) uint64

// number is an element of A or B. The exponent is the one it is encoded with,
// which for a subnormal is more than its own.
type number struct {
	value    float64
	exponent int
}

// These exponents stay apart from all others when two are added.
const (
	zeroExponent    = -1 << 12
	specialExponent = 1 << 16 // of infinities and NaNs
)

// workspace holds the matrices of one execution. D replaces C.
type workspace struct {
	a, b, c       []uint64
	columns       []int // of each element of a sparse A
	rows, factors []number
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// borrow returns a workspace for p, which the caller puts back in workspaces.
func (p *product) borrow() *workspace {
	w := workspaces.Get().(*workspace)
	w.a, w.b, w.c = resize(w.a, p.batches*p.m*p.stored), resize(w.b, p.batches*p.n*p.k), resize(w.c, p.batches*p.m*p.n)
	w.rows, w.factors, w.columns = resize(w.rows, len(w.a)), resize(w.factors, len(w.b)+p.stored), resize(w.columns, len(w.a))
	return w
}

func (p *product) multiply(w *workspace) {
	readNumbers(w.rows, w.a, p.a)
	readNumbers(w.factors, w.b, p.b)
	chosen := w.factors[len(w.b):]
	for i := range p.batches * p.m {
		row, sums := w.rows[i*p.stored:][:p.stored], w.c[i*p.n:][:p.n]
		factors := w.factors[i/p.m*p.n*p.k:]
		for j, c := range sums {
			column := factors[j*p.k:][:p.k]
			if p.stored < p.k {
				for at, k := range w.columns[i*p.stored:][:p.stored] {
					chosen[at] = column[k]
				}
				column = chosen
			}
			sums[j] = p.dot(row, column, c)
		}
	}
}

func readNumbers(numbers []number, cells []uint64, t isa.Type) {
	format, isFloat := float.Of(t)
	if !isFloat {
		var sign int64
		if t.IsSigned() {
			sign = 1 << (t.Bits() - 1)
		}
		for i, cell := range cells {
			numbers[i].value = float64(int64(cell) ^ sign - sign)
		}
		return
	}
	padding := 0
	switch t {
	case isa.TF32:
		padding = 13
	case isa.E2M1: // in the middle of a byte
		padding = 2
	}
	least := format.MinExponent()
	for i, cell := range cells {
		numbers[i] = newNumber(format.Value(cell>>padding), least)
	}
}

func newNumber(x float64, leastExponent int) number {
	switch exponent := int(math.Float64bits(x)>>52&0x7ff) - 1023; {
	case x == 0:
		return number{x, zeroExponent}
	case exponent == 1024:
		return number{x, specialExponent}
	default:
		return number{x, max(exponent, leastExponent)}
	}
}

// product consumes the modifiers that say how elements of the given types are
// multiplied and summed. A tensor core takes a whole row of floats in one step.
func (d *decoder) product(s shape, dest, a, b, c isa.Type) *product {
	p := &product{shape: s, batches: 1, stored: s.k, a: a, b: b, c: c, d: dest}
	switch {
	case a == isa.F64:
		mode, _ := d.Rounding("")
		p.dot = doubleDot(mode)
	case a.IsFloat():
		p.dot = p.converting(func(sum float.Format) dot { return newCore(sum).dot })
	case d.Take(".popc") && d.Choose(".and", ".xor") == ".xor":
		p.dot = differenceDot
	default:
		p.dot = integerDot(d.Take(".satfinite"))
	}
	return p
}

// converting sums in the type that C and D share, or else in f32.
func (p *product) converting(summing func(float.Format) dot) dot {
	from, _ := float.Of(p.c)
	to, _ := float.Of(p.d)
	if from == to {
		return summing(to)
	}
	return convertingDot(to, from, summing(float.F32))
}

// convertingDot gives a sum in f32 other formats for its addend and its result.
func convertingDot(to, from float.Format, single dot) dot {
	return func(a, b []number, c uint64) uint64 {
		return to.Round(float.F32.Value(single(a, b, float.F32.Round(from.Value(c), float.Nearest))), float.Nearest)
	}
}

func integerDot(saturate bool) dot {
	return func(a, b []number, c uint64) uint64 {
		sum := float64(int32(c))
		for k, x := range a {
			sum += x.value * b[k].value
		}
		if saturate {
			sum = min(max(sum, math.MinInt32), math.MaxInt32)
		}
		return uint64(uint32(int64(sum)))
	}
}

// differenceDot is .xor.popc.
func differenceDot(a, b []number, c uint64) uint64 {
	for k, x := range a {
		if x.value != b[k].value {
			c++
		}
	}
	return uint64(uint32(c))
}

func doubleDot(mode float.Mode) dot {
	return func(a, b []number, c uint64) uint64 {
		for k, x := range a {
			c = alu.FusedDouble(math.Float64bits(x.value), math.Float64bits(b[k].value), c, mode)
		}
		return c
	}
}
