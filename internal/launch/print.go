package launch

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/internal/npy"
)

// Unless all are asked for, an array of more than fewElements shows only the ends of each axis.
const (
	fewElements = 64
	endElements = 4
	rowWidth    = 100
)

// Listing is an Output as it is printed.
type Listing struct {
	Output
	All bool // no element is left out
}

// String returns the elements in aligned rows.
func (o Listing) String() string {
	g := grid{Array: o.Array, all: o.All || o.Array.Len() <= fewElements}
	if shape := o.Array.Shape; len(shape) > 3 && !g.all {
		plane := shape[len(shape)-2:]
		g.collect(append([]int{o.Array.Len() / (plane[0] * plane[1])}, plane...), 0) // so that the planes are elided as one axis
	} else if o.Array.Len() > 0 {
		g.collect(shape, 0)
	}
	width := 0
	for _, row := range g.rows {
		for _, cell := range row {
			width = max(width, len(cell))
		}
	}
	var text strings.Builder
	text.WriteString(o.Name + ": " + o.Array.Describe() + "\n")
	for _, row := range g.rows {
		perLine := len(row)
		if len(o.Array.Shape) < 2 && g.all {
			perLine = 1 << (bits.Len(uint(max(rowWidth/(width+2), 1))) - 1)
		}
		for i, cell := range row {
			if i > 0 && i%perLine == 0 {
				text.WriteByte('\n')
			}
			fmt.Fprintf(&text, "  %*s", width, cell)
		}
		text.WriteByte('\n')
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// grid holds the cells to print. An empty row parts two planes.
type grid struct {
	npy.Array
	all  bool
	rows [][]string
}

// collect adds the rows of the part that has the given shape and is the nth of its kind.
func (g *grid) collect(shape []int, n int) {
	if len(shape) == 0 {
		shape = []int{1}
	}
	var row []string
	for i := 0; i < shape[0]; i++ {
		if len(shape) > 2 && i > 0 {
			g.rows = append(g.rows, nil)
		}
		switch elided := !g.all && shape[0] > 2*endElements+1 && i == endElements; {
		case elided && len(shape) == 1:
			row, i = append(row, "..."), shape[0]-endElements-1
		case elided:
			g.rows, i = append(g.rows, []string{"..."}), shape[0]-endElements-1
		case len(shape) == 1:
			row = append(row, g.Text(n*shape[0]+i))
		default:
			g.collect(shape[1:], n*shape[0]+i)
		}
	}
	if row != nil {
		g.rows = append(g.rows, row)
	}
}

// MarshalJSON gives the elements in one flat list. Those that JSON has no number for are strings.
func (o Listing) MarshalJSON() ([]byte, error) {
	values := []byte{'['}
	for i := range o.Array.Len() {
		if i > 0 {
			values = append(values, ',')
		}
		if text, kind := o.Array.Text(i), o.Array.Type.Kind; kind == npy.Record || kind == npy.Complex || strings.ContainsAny(text, "IN") {
			values = strconv.AppendQuote(values, text)
		} else {
			values = append(values, text...)
		}
	}
	return json.Marshal(struct {
		Name   string          `json:"name"`
		Type   string          `json:"type"`
		Shape  []int           `json:"shape"`
		Values json.RawMessage `json:"values"`
	}{o.Name, o.Array.Type.String(), append([]int{}, o.Array.Shape...), append(values, ']')})
}
