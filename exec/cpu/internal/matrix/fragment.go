package matrix

import (
	"encoding/binary"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// fragment says how a matrix is spread over the registers of a group of threads.
// Element i of a lane is cell lanes[lane] + elements[i] of the matrix, counted
// along its rows. B is always kept transposed, so that rows run along k.
type fragment struct {
	bits            int // of an element
	lanes, elements []int
}

// axis is one digit of an index: it has count values, each stride cells apart.
type axis struct{ count, stride int }

// spread returns the cell of every index made of the axes, the fastest first.
func spread(axes ...axis) []int {
	cells := []int{0}
	for _, a := range axes {
		inner := len(cells)
		for i := inner; i < inner*a.count; i++ {
			cells = append(cells, cells[i-inner]+a.stride)
		}
	}
	return cells
}

// perRegister returns how many elements of the given width a register holds.
func perRegister(bits int) int { return max(32/bits, 1) }

// tiled is the layout of mma and wgmma. In a tile of eight rows, four lanes share
// a row and take width cells each. Tiles follow each other downwards and then to
// the right. Each warp has its own band of rows.
func tiled(t isa.Type, warps, rows, columns, width int) fragment {
	band := rows / warps
	return fragment{
		bits:     t.Bits(),
		lanes:    spread(axis{4, width}, axis{8, columns}, axis{warps, band * columns}),
		elements: spread(axis{width, 1}, axis{band / 8, 8 * columns}, axis{columns / (4 * width), 4 * width}),
	}
}

func factorFragment(t isa.Type, warps, rows, columns int) fragment {
	return tiled(t, warps, rows, columns, perRegister(t.Bits()))
}

func sumFragment(t isa.Type, warps, rows, columns int) fragment {
	return tiled(t, warps, rows, columns, 2)
}

func (f *fragment) registers() int { return len(f.elements) / perRegister(f.bits) }

// gather fills a matrix from registers. Of two copies of a cell, the first counts.
func (f *fragment) gather(matrix []uint64, registers [][]uint64) {
	per, mask := perRegister(f.bits), uint64(1)<<f.bits-1
	for r := f.registers() - 1; r >= 0; r-- {
		for i, first := range f.elements[r*per:][:per] {
			extract(matrix[first:], f.lanes, registers[r], uint(i*f.bits), mask)
		}
	}
}

// gatherHalves is gather and a reader in one pass, for f16.
func (f *fragment) gatherHalves(matrix []number, registers [][]uint64) {
	halves := halfNumbers()
	for r := f.registers() - 1; r >= 0; r-- {
		extractHalves(matrix[f.elements[2*r]:], matrix[f.elements[2*r+1]:], f.lanes, registers[r], halves)
	}
}

// The inner loops are not inlined, so that all their values stay in registers.

//go:noinline
func extract(cells []uint64, places []int, register []uint64, shift uint, mask uint64) {
	for lane, word := range register[:len(places)] {
		cells[places[lane]] = word >> (shift & 63) & mask
	}
}

//go:noinline
func extractHalves(low, high []number, places []int, register []uint64, halves *[1 << 16]number) {
	for lane, word := range register[:len(places)] {
		low[places[lane]], high[places[lane]] = halves[uint16(word)], halves[uint16(word>>16)]
	}
}

//go:noinline
func insert(register, cells []uint64, places []int, shift uint) {
	for lane, word := range register[:len(places)] {
		register[lane] = word&(1<<(shift&63)-1) | cells[places[lane]]<<(shift&63)
	}
}

// scatter fills registers from a matrix.
func (f *fragment) scatter(registers [][]uint64, matrix []uint64) {
	per := perRegister(f.bits)
	for r := range f.registers() {
		for i, first := range f.elements[r*per:][:per] {
			insert(registers[r], matrix[first:], f.lanes, uint(i*f.bits))
		}
	}
}

// unpack spreads the little-endian elements of data over cells, stride apart.
func unpack(cells []uint64, stride int, data []byte, bits int) {
	if bits < 8 {
		for i := range len(data) * 8 / bits {
			cells[i*stride] = unit.Word(data[i*bits/8:]) >> (i * bits % 8) & (1<<bits - 1)
		}
		return
	}
	if bits == 16 {
		for i := range len(data) / 2 {
			cells[i*stride] = uint64(binary.LittleEndian.Uint16(data[2*i:]))
		}
		return
	}
	for at, size := 0, bits/8; len(data) >= size; at, data = at+stride, data[size:] {
		var element uint64
		for i, b := range data[:size] {
			element |= uint64(b) << (8 * i & 63)
		}
		cells[at] = element
	}
}

// pack is the inverse of unpack, for elements of whole bytes.
func pack(data []byte, bits int, cells []uint64, stride int) {
	size := bits / 8
	for i := range data {
		data[i] = byte(cells[i/size*stride] >> (i % size * 8))
	}
}
