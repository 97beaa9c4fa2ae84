package matrix

import (
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// ldmatrix, stmatrix and movmatrix, on 8×8 tiles of 16-bit elements.

const tileCells = 8 * 8

// tileFragment is the layout of tiles that lie one below the other.
func tileFragment(tiles int, transposed bool) fragment {
	if !transposed {
		return factorFragment(isa.B16, 1, 8*tiles, 8)
	}
	return fragment{16, spread(axis{4, 16}, axis{8, 1}), spread(axis{2, 8}, axis{tiles, tileCells})}
}

// transferTiles is ldmatrix and stmatrix. Lane i gives the address of row i.
func transferTiles(d *decoder) run {
	count := d.Choose(".x1", ".x2", ".x4")
	if count == "" || !d.Take(".m8n8") {
		return nil
	}
	tiles, space := int(count[2]-'0'), d.space()
	layout, mode := tileFragment(tiles, d.Take(".trans")), unit.Read
	if d.Opcode == "ldmatrix" {
		d.dest(tiles)
		d.source(1)
	} else {
		mode = unit.Write
		d.source(1)
		d.source(tiles)
	}
	return func(src, dst [][]uint64, m unit.Machine) error {
		var cells [4 * tileCells]uint64
		if mode == unit.Write {
			layout.gather(cells[:], src[1:])
		}
		for row := range 8 * tiles {
			data, err := m.Access(row, space, src[0][row], 16, 16, mode)
			if err != nil {
				return err
			}
			if mode == unit.Write {
				pack(data[:16], 16, cells[8*row:], 1)
			} else {
				unpack(cells[8*row:], 1, data[:16], 16)
			}
		}
		if mode == unit.Read {
			layout.scatter(dst, cells[:])
		}
		return nil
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
