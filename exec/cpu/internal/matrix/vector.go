package matrix

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// A core's product on vector instructions. B is cut into panels of eight columns.

const panelWidth = 8

// line is one row of a panel.
type line struct {
	values    [panelWidth]float32
	exponents [panelWidth]int32
}

const lineBytes = int(unsafe.Sizeof(line{}))

func (w *workspace) layPanels(k int) {
	w.panels = reuse.Resized(w.panels, len(w.b)/panelWidth)
	for j := range len(w.b) / k {
		lines, at := w.panels[j/panelWidth*k:][:k], uint(j)%panelWidth
		for i, x := range w.factors[j*k:][:k] {
			lines[i].values[at], lines[i].exponents[at] = x.value, x.exponent
		}
	}
}

// multiplyPanels is multiply for a product that has a core.
func (p *product) multiplyPanels(w *workspace) {
	w.layPanels(p.k)
	w.addends, w.totals, w.before = reuse.Resized(w.addends, p.n), reuse.Resized(w.totals, p.n), append(w.before[:0], w.c...)
	c := p.core
	if c.addsLast {
		clear(w.c)
	}
	all := true
	if c.passes == nil {
		all = p.pass(w, nil)
	}
	for _, terms := range c.passes {
		all = p.pass(w, terms) // a NaN stays one
	}
	for at := 0; (!all || c.addsLast) && at < len(w.c); at++ {
		if c.sum.IsNaN(w.c[at]) {
			w.c[at] = w.before[at]
			w.c[at] = p.element(w, at/p.n, at%p.n)
		} else if c.addsLast {
			w.c[at] = c.sum.Add(w.c[at], w.before[at], float.Nearest)
		}
	}
}

// pass adds the given terms, or else all, to C. It leaves a NaN where the
// vectors cannot give the result, and reports whether they gave every one.
func (p *product) pass(w *workspace, terms []int) bool {
	var places [32]int32
	var chosen [32]number
	c, all := p.core, true
	for i := range p.m {
		row := w.rows[i*p.stored:][:p.stored]
		for at := 0; (i == 0 || p.stored < p.k) && at < cmp.Or(len(terms), p.stored); at++ {
			k := at
			if terms != nil {
				k = terms[at]
			}
			if p.stored < p.k {
				k = w.columns[i*p.stored+k]
			}
			places[at] = int32(k * lineBytes)
		}
		if terms != nil {
			for at, k := range terms {
				chosen[at] = row[k]
			}
			row = chosen[:len(terms)]
		}
		cells := w.c[i*p.n:][:p.n]
		c.widen(w.addends, cells)
		sumRow(&w.totals[0], &w.addends[0], &row[0], &places[0], &w.panels[0], len(row), p.n/panelWidth, p.k*lineBytes, int32(c.fraction), int32(c.sum.MinExponent()))
		all = c.narrow(cells, w.totals) && all
	}
	return all
}

func (c *core) widen(values []float32, cells []uint64) {
	values = values[:len(cells)]
	if c.sum == float.F32 {
		for j, cell := range cells {
			values[j] = math.Float32frombits(uint32(cell))
		}
		return
	}
	halves := halfNumbers()
	for j, cell := range cells {
		values[j] = halves[uint16(cell)].value
	}
}

// narrow rounds totals into cells, and reports whether all were numbers.
func (c *core) narrow(cells []uint64, totals []float64) (all bool) {
	all, cells = true, cells[:len(totals)]
	single, kept := c.sum == float.F32, c.keep<<(52-23)
	for j, total := range totals {
		switch {
		case math.IsNaN(total):
			cells[j], all = c.sum.NaN(), false
		case single:
			cells[j] = uint64(math.Float32bits(float32(math.Float64frombits(math.Float64bits(total) & kept))))
		default:
			cells[j] = c.unsignedZero(c.sum.Round(total, c.rounding) & c.keep)
		}
	}
	return all
}
