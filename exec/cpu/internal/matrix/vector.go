package matrix

import (
	"math"
	"unsafe"

	"github.com/ptxtool/ptxtool/internal/float"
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
	w.panels = resize(w.panels, len(w.b)/panelWidth)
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
	w.addends, w.totals = resize(w.addends, p.n), resize(w.totals, p.n)
	var places [64]int32
	for i := range p.stored {
		places[i] = int32(i * lineBytes)
	}
	c, least := p.core, int32(p.core.sum.MinExponent())
	for i := range p.m {
		if p.stored < p.k {
			for at, k := range w.columns[i*p.stored:][:p.stored] {
				places[at] = int32(k * lineBytes)
			}
		}
		cells := w.c[i*p.n:][:p.n]
		c.widen(w.addends, cells)
		sumRow(&w.totals[0], &w.addends[0], &w.rows[i*p.stored], &places[0], &w.panels[0], p.stored, p.n/panelWidth, p.k*lineBytes, int32(c.fraction), least)
		if c.narrow(cells, w.totals) {
			continue
		}
		for j, total := range w.totals {
			if math.IsNaN(total) {
				cells[j] = p.element(w, i, j)
			}
		}
	}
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

// narrow rounds totals into cells, and reports whether all were numbers. It leaves the cell of a NaN alone.
func (c *core) narrow(cells []uint64, totals []float64) (all bool) {
	all, cells = true, cells[:len(totals)]
	single, kept := c.sum == float.F32, c.keep<<(52-23)
	for j, total := range totals {
		switch {
		case math.IsNaN(total):
			all = false
		case single:
			cells[j] = uint64(math.Float32bits(float32(math.Float64frombits(math.Float64bits(total) & kept))))
		default:
			cells[j] = c.unsignedZero(c.sum.Round(total, c.rounding) & c.keep)
		}
	}
	return all
}
