package matrix

import (
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// warpgroupFactor is A or B of a wgmma.
type warpgroupFactor struct {
	source     int       // of its descriptor, or of its first register
	layout     *fragment // nil if it is in shared memory
	bits       int
	rows, k    int
	negate     uint64 // the sign bit, or 0
	transposed bool
}

// warpgroupMultiply is wgmma. The product is complete as soon as it is issued,
// which leaves nothing for fence, commit_group and wait_group to do.
func warpgroupMultiply(d *decoder) run {
	if d.Choose(".fence", ".commit_group", ".wait_group") != "" {
		d.operands = nil
		return func(_, _ [][]uint64, _ unit.Machine) error { return nil }
	}
	s, ok := d.shape()
	if !ok || !d.Take(".mma_async") || len(d.Types) != 3 || len(d.operands) < 2 {
		return nil
	}
	p := d.product(s, d.Types[0], d.Types[1], d.Types[2], d.Types[0])
	if p.a.IsFloat() && p.a.Bits() == 8 {
		p.sumInCore(newByteCore)
	}
	sparse, sums := d.sparsity(p), sumFragment(p.d, 4, s.m, s.n)
	d.op.Lanes = warpgroup
	d.dest(sums.registers())
	d.op.Sources = append(d.op.Sources, d.op.Dests...)
	a, b := d.warpgroupFactor(p.a, s.m, p.stored), d.warpgroupFactor(p.b, s.n, s.k)
	sparse.decodeOperands(d)
	accumulate := d.source(1)
	skip := d.op.Sources[accumulate].Is(verify.Negated)
	d.op.Sources[accumulate].Flags &^= verify.Negated
	d.factorOptions(p.a, a, b)
	return func(src, dst [][]uint64, m unit.Machine) error {
		w := p.borrow()
		defer workspaces.Put(w)
		if err := a.read(w.a, src, m); err != nil {
			return err
		}
		if err := b.read(w.b, src, m); err != nil {
			return err
		}
		if (src[accumulate][0] != 0) == skip {
			clear(w.c)
		} else {
			sums.gather(w.c, src)
		}
		sparse.locate(w.columns, src)
		p.multiply(w)
		sums.scatter(dst, w.c)
		return nil
	}
}

func (d *decoder) warpgroupFactor(t isa.Type, rows, k int) *warpgroupFactor {
	f, registers := &warpgroupFactor{bits: t.Bits(), rows: rows, k: k}, 1
	if len(d.operands) > 0 && d.operands[0].Kind == verify.Vector {
		f.layout = new(factorFragment(t, 4, rows, k))
		registers = f.layout.registers()
	}
	f.source = d.source(registers)
	return f
}

// factorOptions consumes the scales of floats, and the transpositions of 16-bit ones.
func (d *decoder) factorOptions(t isa.Type, factors ...*warpgroupFactor) {
	for _, f := range factors {
		if t.IsFloat() && d.immediate() < 0 {
			f.negate = 1 << (f.bits - 1)
		}
	}
	for _, f := range factors {
		f.transposed = f.bits == 16 && f.layout == nil && d.immediate() != 0
	}
}

func (f *warpgroupFactor) read(cells []uint64, src [][]uint64, m unit.Machine) error {
	if f.layout != nil {
		f.layout.gather(cells, src[f.source:])
	} else if err := f.load(cells, newDescriptor(src[f.source][0], f.transposed), m); err != nil {
		return err
	}
	if f.negate != 0 {
		for i := range cells {
			cells[i] ^= f.negate
		}
	}
	return nil
}

// load reads lines of 16-byte chunks, which run along k unless they are transposed.
func (f *warpgroupFactor) load(cells []uint64, tile descriptor, m unit.Machine) error {
	lines, length, lineStride, step := f.rows, f.k, f.k, 1
	if f.transposed {
		lines, length, lineStride, step = f.k, f.rows, 1, f.k
	}
	perChunk := 128 / f.bits
	for line := range lines {
		for chunk := range length / perChunk {
			data, err := m.Access(0, isa.Shared, tile.address(uint64(line), uint64(chunk)), 16, 16, unit.Read)
			if err != nil {
				return err
			}
			unpack(cells[line*lineStride+chunk*perChunk*step:], step, data[:16], f.bits)
		}
	}
	return nil
}

// descriptor places a matrix in shared memory (manual, 9.7.15.5.1.2). The matrix
// is made of atoms of eight lines, each as many chunks wide as the swizzle.
type descriptor struct {
	start        uint64
	across, down uint64 // from an atom to the next, in bytes
	width        uint64 // in chunks
	phase        uint64 // of the swizzle
}

func newDescriptor(bits uint64, transposed bool) descriptor {
	field := func(at int) uint64 { return bits >> at & 0x3fff << 4 }
	d := descriptor{start: field(0), across: field(16), down: field(32), width: [...]uint64{1, 8, 4, 2}[bits>>62], phase: bits >> 49 & 7}
	if transposed && d.width == 1 {
		d.across, d.down = d.down, d.across
	}
	return d
}

func (d descriptor) address(line, chunk uint64) uint64 {
	plain := d.start + line/8*d.down + chunk/d.width*d.across + (line%8*d.width+chunk%d.width)*16
	return plain ^ (plain>>7-d.phase)&(d.width-1)<<4
}
