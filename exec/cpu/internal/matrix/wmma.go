package matrix

import (
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// opaqueFragments is wmma.
func opaqueFragments(d *decoder) run {
	s, ok := d.shape()
	switch {
	case !ok || len(d.Types) == 0:
		return nil
	case d.Take(".mma"):
		return multiplyFragments(d, s)
	}
	return transferFragment(d, s)
}

// wmmaFactor lays out A, or B transposed. A side that is longer than the other
// is cut into the 16-row operands of mma, and any other into its 8-row operands.
func wmmaFactor(t isa.Type, rows, k, band int) fragment {
	f := factorFragment(t, 1, band, k)
	inner := len(f.elements)
	for i := inner; i < inner*rows/band; i++ {
		f.elements = append(f.elements, f.elements[i-inner]+band*k)
	}
	if t == isa.F16 { // always eight registers, as on sm_70
		f.elements = slices.Repeat(f.elements, 16/len(f.elements))
	}
	return f
}

func (s shape) wmmaA(t isa.Type) fragment { return wmmaFactor(t, s.m, s.k, min(s.m, 16)) }

func (s shape) wmmaB(t isa.Type) fragment { return wmmaFactor(t, s.n, s.k, max(s.n/2, 8)) }

func (s shape) wmmaSum(t isa.Type) fragment {
	if s.n == 32 { // computed as its transpose
		return fragment{t.Bits(), spread(axis{4, 2 * s.n}, axis{8, 1}), spread(axis{2, s.n}, axis{4, 8})}
	}
	return sumFragment(t, 1, s.m, s.n)
}

func multiplyFragments(d *decoder, s shape) run {
	types := d.Types
	if len(types) == 2 {
		types = []isa.Type{types[0], isa.F16, isa.F16, types[1]}
	}
	if len(types) != 4 {
		return nil
	}
	d.Choose(".row", ".col") // the fragments of both layouts are alike
	d.Choose(".row", ".col")
	p := d.product(s, types[0], types[1], types[2], types[3])
	if p.a == isa.TF32 {
		p.sumInCore(newHalvesCore)
	}
	if format, isFloat := float.Of(p.d); isFloat && d.Take(".satfinite") {
		p.sumBy(finiteDot(format, p.dot))
	}
	return d.inRegisters(p, nil, nil, fragments{s.wmmaSum(p.d), s.wmmaA(p.a), s.wmmaB(p.b), s.wmmaSum(p.c)})
}

// finiteDot is the .satfinite that floats had up to PTX 6.4, which turns NaN into zero.
func finiteDot(format float.Format, plain dot) dot {
	largest := format.Value(format.Max())
	return func(a, b []number, c uint64) uint64 {
		x := format.Value(plain(a, b, c))
		if math.IsNaN(x) {
			return 0
		}
		return format.Round(min(max(x, -largest), largest), float.Nearest)
	}
}

// storage is a matrix in memory, as lines of adjacent elements.
type storage struct {
	space                isa.Space
	bits                 int
	lines, length        int
	lineStride, cellStep int // in the matrix
}

// transferFragment is wmma.load and wmma.store.
func transferFragment(d *decoder, s shape) run {
	t, byRows := d.Types[0], d.Choose(".row", ".col") == ".row"
	layout, rows, columns := s.wmmaSum(t), s.m, s.n
	switch d.Choose(".a", ".b", ".c", ".d") {
	case ".a":
		layout, columns = s.wmmaA(t), s.k
	case ".b":
		layout, rows, columns, byRows = s.wmmaB(t), s.n, s.k, !byRows
	}
	memory := storage{d.space(), t.Bits(), columns, rows, 1, columns}
	if byRows {
		memory.lines, memory.length, memory.lineStride, memory.cellStep = rows, columns, columns, 1
	}
	mode := unit.Read
	if d.Choose(".load", ".store") == ".load" {
		d.dest(layout.registers())
		d.source(1)
	} else {
		mode = unit.Write
		d.source(1)
		d.source(layout.registers())
	}
	strided := len(d.operands) > 0
	if strided {
		d.source(1)
	}
	return func(src, dst [][]uint64, m unit.Machine) error {
		var cells [8 * 128]uint64
		stride := memory.length
		if strided {
			stride = int(int32(src[len(src)-1][0]))
		}
		if mode == unit.Write {
			layout.gather(cells[:], src[1:])
		}
		err := memory.transfer(cells[:], m, src[0][0], stride, mode)
		if mode == unit.Read {
			layout.scatter(dst, cells[:])
		}
		return err
	}
}

// transfer asks for the 16-byte alignment that CUDA documents for each line.
// The manual asks for more, which the padded tiles of real kernels do not have.
func (s *storage) transfer(cells []uint64, m unit.Machine, address uint64, stride int, mode unit.Mode) error {
	size := s.length * s.bits / 8
	data := make([]byte, size)
	for line := range s.lines {
		if mode == unit.Write {
			pack(data, s.bits, cells[line*s.lineStride:], s.cellStep)
		}
		if err := unit.Move(m, line, s.space, address+uint64(line*stride*s.bits/8), data, min(size, 16), mode); err != nil {
			return err
		}
		if mode == unit.Read {
			unpack(cells[line*s.lineStride:], s.cellStep, data, s.bits)
		}
	}
	return nil
}
