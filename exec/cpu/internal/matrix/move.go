package matrix

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// ldmatrix, stmatrix and movmatrix, on tiles whose rows take 16 bytes.

const tileCells = 8 * 8

// tileFragment is the layout of 8×8 tiles of 16-bit elements that lie one below the other.
func tileFragment(tiles int, transposed bool) fragment {
	if !transposed {
		return factorFragment(isa.B16, 1, 8*tiles, 8)
	}
	return fragment{16, spread(axis{4, 16}, axis{8, 1}), spread(axis{2, 8}, axis{tiles, tileCells})}
}

// tiles consumes the shape of a transfer. It returns the layout, and the rows of 16 bytes that it covers.
func (d *decoder) tiles(count int) (layout fragment, rows int) {
	switch shape, transposed := d.Choose(".m8n8", ".m8n16", ".m16n8", ".m16n16"), d.Take(".trans"); {
	case shape == ".m8n8":
		return tileFragment(count, transposed), 8 * count
	case shape == ".m8n16" && !transposed:
		return factorFragment(isa.B8, 1, 8*count, 16), 8 * count
	case shape == ".m16n8" && transposed:
		return fragment{8, spread(axis{4, 32}, axis{8, 1}), spread(axis{2, 16}, axis{2, 8}, axis{count, 128})}, 8 * count
	case shape == ".m16n16" && transposed:
		return fragment{8, spread(axis{4, 64}, axis{8, 1}), spread(axis{4, 16}, axis{2, 8}, axis{count, 256})}, 16 * count
	}
	return layout, 0
}

// transferTiles is ldmatrix and stmatrix. Lane i gives the address of row i.
func transferTiles(d *decoder) run {
	plain := d.Opcode == "ldmatrix" && d.Has(".m8n8")
	transposed := d.Has(".trans")
	layout, rows := d.tiles(1 << max(slices.IndexFunc([]string{".x1", ".x2", ".x4"}, d.Take), 0))
	if rows == 0 {
		return nil
	}
	registers, space, mode := layout.registers(), d.space(), unit.Read
	perRow, stored := 128/layout.bits, layout.bits
	if packed := d.Choose(".b4x16_p64", ".b6x16_p32"); packed != "" { // the padding follows the 16 elements
		d.Take(".b8x16")
		stored = int(packed[2] - '0')
	}
	if d.Opcode == "ldmatrix" {
		d.dest(registers)
		d.source(1)
	} else {
		mode = unit.Write
		d.source(1)
		d.source(registers)
	}
	if plain {
		return loadTiles(space, transposed)
	}
	return func(src, dst [][]uint64, m unit.Machine) error {
		var cells [warp * 16]uint64
		if mode == unit.Write {
			layout.gather(cells[:], src[1:])
		}
		data := make([]byte, 16)
		for row := range rows {
			if mode == unit.Write {
				pack(data, stored, cells[perRow*row:], 1)
			}
			if err := unit.Move(m, row, space, src[0][row], data, 16, mode); err != nil {
				return err
			}
			if mode == unit.Read {
				unpack(cells[perRow*row:], 1, data[:perRow*stored/8], stored)
			}
		}
		if mode == unit.Read {
			layout.scatter(dst, cells[:])
		}
		return nil
	}
}

// loadTiles is ldmatrix.m8n8, which is common enough to go straight to the registers.
func loadTiles(space isa.Space, transposed bool) run {
	return func(src, dst [][]uint64, m unit.Machine) error {
		rows, err := m.Rows(space, src[0][:8*len(dst)])
		if err != nil {
			return err
		}
		for tile, register := range dst {
			if rows, lanes := (*[8]unit.Row)(rows[8*tile:]), (*[warp]uint64)(register); transposed {
				spreadColumns(lanes, rows)
			} else {
				spreadRows(lanes, rows)
			}
		}
		return nil
	}
}

func spreadRows(lanes *[warp]uint64, rows *[8]unit.Row) {
	for i := range rows {
		quad := (*[4]uint64)(lanes[4*i:])
		low, high := binary.LittleEndian.Uint64(rows[i][:]), binary.LittleEndian.Uint64(rows[i][8:])
		quad[0], quad[1], quad[2], quad[3] = low&math.MaxUint32, low>>32, high&math.MaxUint32, high>>32
	}
}

func spreadColumns(lanes *[warp]uint64, rows *[8]unit.Row) {
	const even = 0x0000ffff0000ffff
	for pair := range 4 {
		for half := range 2 {
			upper, lower := binary.LittleEndian.Uint64(rows[2*pair][8*half:]), binary.LittleEndian.Uint64(rows[2*pair+1][8*half:])
			evens, odds := upper&even|lower&even<<16, upper>>16&even|lower&^even
			column := (*[13]uint64)(lanes[16*half+pair:])
			column[0], column[4], column[8], column[12] = evens&math.MaxUint32, odds&math.MaxUint32, evens>>32, odds>>32
		}
	}
}

func transposeTile(d *decoder) run {
	d.Take(".m8n8")
	from, to := tileFragment(1, false), tileFragment(1, d.Take(".trans"))
	d.dest(1)
	d.source(1)
	return func(src, dst [][]uint64, _ unit.Machine) error {
		var cells [tileCells]uint64
		from.gather(cells[:], src)
		to.scatter(dst, cells[:])
		return nil
	}
}
