package matrix

import (
	"math"
	"sync"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// product computes D = A×B + C.
type product struct {
	shape
	batches      int // how many products there are, one below the other
	stored       int // the elements in a row of A: k, or half as many if it is sparse
	a, b, c, d   isa.Type
	bits         int // that an element of A or B takes in a register
	readA, readB reader
	dot          dot
	core         *core      // if dot is just that of a core
	rounding     float.Mode // of f64, which has no dot
}

// dot returns one element of D from a row of A, a column of B and an element of C.
type dot func(a, b []number, c uint64) uint64

// workspace holds the matrices of one execution. D replaces C.
type workspace struct {
	a, b, c       []uint64
	columns       []int // of each element of a sparse A
	rows, factors []number

	panels  []line // and the rest, for multiplyPanels
	addends []float32
	before  []uint64
	totals  []float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// borrow returns a workspace for p, which the caller puts back in workspaces.
func (p *product) borrow() *workspace {
	w := workspaces.Get().(*workspace)
	w.a, w.b, w.c = reuse.Resized(w.a, p.batches*p.m*p.stored), reuse.Resized(w.b, p.batches*p.n*p.k), reuse.Resized(w.c, p.batches*p.m*p.n)
	w.rows, w.factors, w.columns = reuse.Resized(w.rows, len(w.a)), reuse.Resized(w.factors, len(w.b)+p.stored), reuse.Resized(w.columns, len(w.a))
	return w
}

func (p *product) multiply(w *workspace) {
	if p.a == isa.F64 {
		p.multiplyDoubles(w)
		return
	}
	p.readFactors(w)
	if p.core != nil && hasVectors() {
		p.multiplyPanels(w)
		return
	}
	for i := range p.batches * p.m {
		for j := range p.n {
			w.c[i*p.n+j] = p.element(w, i, j)
		}
	}
}

func (p *product) readFactors(w *workspace) {
	p.readA(w.rows, w.a)
	p.readB(w.factors[:len(w.b)], w.b)
}

// element returns that of D in row i and column j.
func (p *product) element(w *workspace, i, j int) uint64 {
	return p.dot(w.rows[i*p.stored:][:p.stored], p.column(w, i, j), w.c[i*p.n+j])
}

// column returns the elements in column j of B that meet those in row i of A.
func (p *product) column(w *workspace, i, j int) []number {
	column := w.factors[(i/p.m*p.n+j)*p.k:][:p.k]
	if p.stored < p.k {
		chosen := w.factors[len(w.b):]
		for at, k := range w.columns[i*p.stored:][:p.stored] {
			chosen[at] = column[k]
		}
		column = chosen
	}
	return column
}

func (p *product) multiplyDoubles(w *workspace) {
	for at := range w.c {
		row, column := w.a[at/p.n*p.k:][:p.k], w.b[at%p.n*p.k:]
		for k, x := range row {
			w.c[at] = alu.FusedDouble(x, column[k], w.c[at], p.rounding)
		}
	}
}

// sumBy replaces the way that products are summed.
func (p *product) sumBy(f dot) { p.dot, p.core = f, nil }

// sumInCore has a core sum whole rows.
func (p *product) sumInCore(newCore func(float.Format) *core) {
	p.sumBy(p.converting(func(sum float.Format) dot { return newCore(sum).dot }))
	if sum, _ := float.Of(p.d); p.c == p.d {
		p.core = newCore(sum)
	}
}

// product consumes the modifiers that say how elements of the given types are
// multiplied and summed. A tensor core takes a whole row of floats in one step.
func (d *decoder) product(s shape, dest, a, b, c isa.Type) *product {
	p := &product{shape: s, batches: 1, stored: s.k, a: a, b: b, c: c, d: dest, bits: a.Bits(), readA: readerOf(a), readB: readerOf(b)}
	switch {
	case a == isa.F64:
		p.rounding, _ = d.Rounding("")
	case a.IsFloat():
		p.sumInCore(newCore)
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
		var products float32 // exact: 64 products of bytes are less than 2^24
		for k, x := range a {
			products += x.value * b[k].value
		}
		sum := int64(int32(c)) + int64(products)
		if saturate {
			sum = min(max(sum, math.MinInt32), math.MaxInt32)
		}
		return uint64(uint32(sum))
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
