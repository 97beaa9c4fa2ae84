package tensor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// copier is one instruction that copies between a tensor and a tile of shared memory.
type copier struct {
	rank, coordinates             int
	im2col, scattered, multicasts bool
	tileSpace                     isa.Space

	reduction string                      // such as ".add", or ""
	combine   [len(elementTypes)]alu.Func // for each type of element that the reduction has
}

func newCopier(p *verify.Program, in *verify.Instr) *copier {
	c := &copier{
		rank:       slices.IndexFunc([]string{".1d", ".2d", ".3d", ".4d", ".5d"}, in.Has) + 1,
		im2col:     in.Has(".im2col") || in.Has(".im2col_no_offs"),
		scattered:  in.Has(".tile::gather4") || in.Has(".tile::scatter4"),
		multicasts: in.Has(".multicast::cluster"),
		tileSpace:  isa.Shared,
	}
	if c.coordinates = c.rank; c.scattered {
		c.coordinates = 5
	}
	if in.Spaces[0] == isa.SharedCluster {
		c.tileSpace = isa.SharedCluster
	}
	for _, operation := range []string{".add", ".min", ".max", ".inc", ".dec", ".and", ".or", ".xor"} {
		if in.Has(operation) {
			c.reduction = operation
			for element := range elementTypes {
				c.combine[element] = combiner(p, operation, element)
			}
		}
	}
	return c
}

// combiner returns nil if the operation does not take the type (section 9.7.9.25.5.3).
func combiner(p *verify.Program, operation string, element int) alu.Func {
	t, space := elementTypes[element], isa.Shared // where atom keeps subnormals
	var allowed []isa.Type
	switch operation {
	case ".add":
		allowed = []isa.Type{isa.U32, isa.S32, isa.U64, isa.F16, isa.BF16, isa.F32, isa.F64}
	case ".min", ".max":
		allowed = []isa.Type{isa.U32, isa.S32, isa.U64, isa.S64, isa.F16, isa.BF16}
	case ".inc", ".dec":
		allowed = []isa.Type{isa.U32}
	default:
		allowed = []isa.Type{isa.U32, isa.S32, isa.U64, isa.S64}
	}
	if element == elementF32FTZ || element == elementTF32FTZ {
		space = isa.Global
	}
	if t == isa.TF32 {
		t = isa.F32
	}
	if !slices.Contains(allowed, t) {
		return nil
	}
	f, _ := alu.Atomic(p, operation, t, space) // nil with an error
	return f
}

// open reads the map at src[0], with the coordinates after it.
func (c *copier) open(m unit.Machine, src [][]uint64, tile uint64) (d *descriptor, origin point, err error) {
	data, err := m.Access(0, isa.Generic, src[0][0], exec.TensorMapBytes, mapAlign, unit.Read)
	if err != nil {
		return nil, origin, err
	}
	d = new(descriptor)
	d.load(data)
	if err := d.check(c.rank, c.im2col); err != nil {
		return nil, origin, err
	}
	for axis := range c.coordinates {
		origin[axis] = int64(int32(src[1+axis][0]))
	}
	switch start := origin[0] * int64(d.element().Bytes()); {
	case tile%tileAlign != 0:
		err = unit.Fault{Code: exec.Misaligned, Message: fmt.Sprintf("the tile of a tensor copy must be aligned to %d bytes, and lies %d past that", tileAlign, tile%tileAlign)}
	case start%chunk != 0:
		err = unit.Fault{Code: exec.Misaligned, Message: fmt.Sprintf("the box of a tensor copy must start at a multiple of %d bytes in its row, not at %d", chunk, start)}
	}
	return d, origin, err
}

func (c *copier) rows(d *descriptor, origin, offsets point) iter.Seq[point] {
	switch {
	case c.im2col:
		return d.pixelRows(origin, offsets)
	case c.scattered:
		return scatteredRows(origin)
	}
	return d.tileRows(origin)
}

// load has the operands: tile, map, coordinates, mbarrier, and perhaps offsets and a mask of blocks.
func (c *copier) load(src, _ [][]uint64, m unit.Machine) error {
	tile := src[0][0]
	d, origin, err := c.open(m, src[1:], tile)
	if err != nil {
		return err
	}
	mbarrier, rest := src[2+c.coordinates][0], src[3+c.coordinates:]
	var offsets point
	for axis := 0; c.im2col && axis < c.rank-2; axis++ {
		offsets[axis], rest = int64(uint16(rest[0][0])), rest[1:]
	}
	rows := c.rows(d, origin, offsets)
	if !c.multicasts {
		return c.deliver(m, d, rows, tile, mbarrier)
	}
	for rank := 0; rank < exec.MaxClusterBlocks && err == nil; rank++ {
		if rest[0][0]>>rank&1 != 0 {
			err = c.deliver(m, d, rows, m.InBlock(tile, rank), m.InBlock(mbarrier, rank))
		}
	}
	return err
}

func (c *copier) deliver(m unit.Machine, d *descriptor, rows iter.Seq[point], tile, mbarrier uint64) error {
	row, total := make([]byte, d.rowBytes()), 0
	for at := range rows {
		if err := d.readRow(m, at, row); err != nil {
			return err
		}
		if err := c.moveRow(m, d, row, tile, unit.Write); err != nil {
			return err
		}
		tile, total = tile+d.pitch(), total+len(row)
	}
	return m.Complete(0, mbarrier, total)
}

// moveRow writes row to the tile, or reads it from there.
func (c *copier) moveRow(m unit.Machine, d *descriptor, row []byte, address uint64, mode unit.Mode) error {
	piece := chunk
	if d.Swizzle == 0 {
		piece = len(row)
	}
	for at := 0; at < len(row); at += piece {
		if err := unit.Move(m, 0, c.tileSpace, d.swizzled(address+uint64(at)), row[at:at+piece], chunk, mode); err != nil {
			return err
		}
	}
	return nil
}

// fillNaN is each 16 bits of an element out of bounds, whatever its type.
const fillNaN = 0x7ff7

func (d *descriptor) readRow(m unit.Machine, at point, row []byte) error {
	from, to, address := d.inside(at)
	if to-from < len(row) {
		clear(row)
		for i := 0; d.Fill != 0 && i < len(row); i += 2 {
			binary.LittleEndian.PutUint16(row[i:], fillNaN)
		}
	}
	if from == to {
		return nil
	}
	data, err := m.Access(0, isa.Global, address, to-from, chunk, unit.Read)
	copy(row[from:], data)
	for i := from; d.element() == isa.TF32 && i < to; i += 4 {
		bits := float.TF32.Round(float.F32.Value(uint64(binary.LittleEndian.Uint32(row[i:]))), float.Nearest)
		binary.LittleEndian.PutUint32(row[i:], uint32(bits<<13))
	}
	return err
}

// store has the operands: map, coordinates, tile.
func (c *copier) store(src, _ [][]uint64, m unit.Machine) error {
	tile := src[1+c.coordinates][0]
	d, origin, err := c.open(m, src, tile)
	switch {
	case err != nil:
		return err
	case slices.Min(origin[:]) < 0:
		return unit.Fault{Code: exec.OutOfBounds, Message: fmt.Sprintf("a tensor store cannot start at the negative coordinates %v", origin[:c.coordinates])}
	case slices.Min(d.Lower[:]) < 0 || slices.Max(d.Upper[:]) > 0:
		return errors.New("the box of an im2col store must lie within the tensor")
	case c.reduction != "" && c.combine[d.Element] == nil:
		return fmt.Errorf("a tensor of %s has no reduction %s", d.element(), c.reduction)
	}
	row := make([]byte, d.rowBytes())
	for at := range c.rows(d, origin, point{}) {
		// Only what is stored is read, so that the rest of the tile may stay unwritten.
		if _, end, address := d.inside(at); end > 0 {
			if err := c.moveRow(m, d, row[:(end+chunk-1)&-chunk], tile, unit.Read); err != nil {
				return err
			}
			if err := c.writeRow(m, d, row[:end], address); err != nil {
				return err
			}
		}
		tile += d.pitch()
	}
	return nil
}

func (c *copier) writeRow(m unit.Machine, d *descriptor, row []byte, address uint64) error {
	if c.reduction == "" {
		return m.Store(0, isa.Global, address, row, chunk)
	}
	size, combine := d.element().Bytes(), c.combine[d.Element]
	for at := 0; at < len(row); at += size {
		value := unit.Word(row[at : at+size])
		if err := m.Reduce(0, isa.Global, address+uint64(at), size, func(old uint64) uint64 { return combine(old, value, 0, 0) }); err != nil {
			return err
		}
	}
	return nil
}
