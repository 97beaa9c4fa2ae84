package matrix

import (
	"fmt"
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// scaling is .block_scale (manual, 9.7.14.3): each row of A and each column of B
// is cut into chunks that have a scale of their own. An H100 has no such
// instruction to follow, so the sum is made in an f64 and rounded once.
type scaling struct {
	*product
	chunks int
	scale  isa.Type
	a, b   int // the sources of the scales, each followed by its byte and its thread
}

func (d *decoder) scaling(p *product, kind string) *scaling {
	if !d.Take(".block_scale") || len(d.Types) != 5 {
		return nil
	}
	s := &scaling{product: p, chunks: 1, scale: d.Types[4]}
	if size := d.Choose(".scale_vec::1X", ".scale_vec::2X", ".scale_vec::4X"); size != "" {
		s.chunks = int(size[len(size)-2] - '0')
	} else if kind == ".kind::mxf4" {
		s.chunks = 2
	}
	return s
}

func (s *scaling) decodeOperands(d *decoder) {
	if s != nil {
		s.a, _, s.b, _ = d.source(1), d.source(2), d.source(1), d.source(2)
	}
}

// read returns the scales of a row or a column. They come from a lane, counted
// from the group of threads that the selector names.
func (s *scaling) read(src [][]uint64, lane, group int) (scales [4]float64, err error) {
	first, thread := int(uint16(src[1][0])), int(uint16(src[2][0]))
	if first > 3 || first%s.chunks != 0 || thread*group > 3 {
		return scales, fmt.Errorf("{%d, %d} selects no scale", first, thread)
	}
	for i := range s.chunks {
		switch bits := src[0][lane+thread*group] >> (8 * (first + i)) & 0xff; {
		case s.scale == isa.UE4M3:
			scales[i] = float.E4M3.Value(bits & 0x7f)
		case bits == 0xff:
			scales[i] = math.NaN()
		default:
			scales[i] = math.Ldexp(1, int(bits)-127)
		}
	}
	return scales, nil
}

func (s *scaling) multiply(w *workspace, src [][]uint64) error {
	s.readFactors(w)
	for i := range s.m {
		ofRow, err := s.read(src[s.a:], i%8*4+i/8, 2)
		for j := 0; j < s.n && err == nil; j++ {
			var ofColumn, sums [4]float64
			ofColumn, err = s.read(src[s.b:], 4*j, 1)
			for k, x := range s.column(w, i, j) {
				sums[k*s.chunks/s.stored] += x.times(w.rows[i*s.stored+k])
			}
			total := float.F32.Value(w.c[i*s.n+j])
			for chunk, sum := range sums[:s.chunks] {
				total = math.FMA(sum, ofRow[chunk]*ofColumn[chunk], total)
			}
			w.c[i*s.n+j] = float.F32.Round(total, float.Nearest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
