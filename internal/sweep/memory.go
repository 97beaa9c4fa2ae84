package sweep

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Operands that lead to memory, and the other operands of matrix instructions.

// memory is what each block has for the instruction to reach.
type memory struct {
	bytes   int
	shared  bool
	written bool
	*domain
}

// period is the most bytes of a block's memory that are drawn. More repeat them,
// at a distance that no stride is a multiple of.
const period = 4096 + 48

func (b *builder) useMemory(bytes int, t isa.Type, written bool) {
	b.memory = &memory{bytes, b.Has(".shared") || b.Opcode == "wgmma" || strings.HasSuffix(b.Opcode, "matrix"), written, b.domains.of(t)}
}

// address gives each thread, row or warp a place of its own.
func (b *builder) address() string {
	var offset func(thread int) int
	switch b.Opcode {
	case "atom", "red":
		size := max(b.Vector, 1) * b.Types[0].Bytes()
		b.useMemory(blockThreads*size, b.Types[0], true)
		offset = func(thread int) int { return thread * size }
	case "ldmatrix", "stmatrix":
		b.useMemory(blockThreads*16, isa.B16, b.Opcode == "stmatrix")
		offset = func(thread int) int { return thread * 37 % blockThreads * 16 }
	case "wmma":
		const perWarp = 4096
		b.useMemory(blockThreads/32*perWarp, isa.B32, b.Has(".store"))
		b.threads = blockThreads
		offset = func(thread int) int { return thread / 32 * perWarp }
	default:
		b.refused = true
		return ""
	}
	r, origin := b.newRegister(isa.B64, false), "%generic"
	if b.Has(".shared") {
		origin = "%shared"
	} else if b.Has(".global") || !b.memory.shared {
		origin = "%global"
	}
	b.inputs = append(b.inputs, input{r, func(_ random, thread int) uint64 { return uint64(offset(thread % blockThreads)) }, origin})
	return "[" + r.name + "]"
}

// extents returns the m, n and k of a matrix instruction.
func (c *trial) extents() (m, n, k int) {
	for _, word := range c.Modifiers {
		if _, err := fmt.Sscanf(word, ".m%dn%dk%d", &m, &n, &k); err == nil {
			break
		}
	}
	return m, n, k
}

func (b *builder) matrixInput(r register, o *isa.Operand) input {
	in := input{register: r}
	switch {
	case o.Name == "stride":
		in.value = b.stride()
	case o.Name == "scale-d":
		in.value = func(_ random, thread int) uint64 { return min(uint64(thread/blockThreads^6), 1) }
	case o.Name == "metadata":
		in.value = metadata(b.Types[1])
	case strings.HasSuffix(o.Name, "descriptor"):
		b.useMemory(40<<10, b.Types[2], false)
		_, n, _ := b.extents()
		in.value, in.origin = descriptors(b.Uint64(), n), "%descriptor"
	default:
		t, isSum := b.elementType(o)
		d := b.domains.of(t)
		in.value = func(r random, thread int) uint64 {
			return d.fill(max(d.bits, 32), func() uint64 { return d.element(r, thread/blockThreads, isSum) })
		}
	}
	return in
}

// elementType returns the type of the elements in a register of a matrix.
func (b *builder) elementType(o *isa.Operand) (t isa.Type, isSum bool) {
	switch {
	case len(b.Types) == 1:
		return isa.B64, false
	case o.Name != "a" && o.Name != "b":
		return o.Type.Element(), true
	case len(b.Types) == 2:
		return isa.F16, false
	case o.Name == "a":
		return b.Types[1], false
	}
	return b.Types[2], false
}

// stride is that of wmma lines with 32 bytes between them.
func (b *builder) stride() func(random, int) uint64 {
	rows, columns, k := b.extents()
	if b.Has(".a") {
		columns = k
	} else if b.Has(".b") {
		rows = k
	}
	if b.Has(".col") {
		columns = rows
	}
	padding := 256 / b.Types[0].Bits()
	return func(random, int) uint64 { return uint64((columns+padding-1)/padding*padding + padding) }
}

// metadata gives valid indices of a sparse matrix, in order.
func metadata(t isa.Type) func(random, int) uint64 {
	valid := []uint64{0b0100, 0b1110, 0b1000, 0b1001, 0b1100, 0b1101}
	if t == isa.TF32 {
		valid = valid[:2]
	}
	return func(r random, _ int) (word uint64) {
		for range 8 {
			word = word<<4 | pick(r, valid...)
		}
		return word
	}
}

// descriptors gives each block another swizzle, start and strides for a matrix
// of wgmma. The later blocks start their swizzle away from its natural boundary.
func descriptors(seed uint64, n int) func(random, int) uint64 {
	return func(_ random, thread int) uint64 {
		block := thread / blockThreads
		r := seeded(fmt.Sprint(seed), block)
		swizzle := block % 4
		width := [...]int{16, 128, 64, 32}[swizzle]
		start, phase := r.below(3)*1024+r.below(max(width/64, 1))*64, 0
		if block >= 6 {
			phase = r.below(8)
			start += phase * 128
		}
		leading, stride := 8*width*(1+r.below(3)), 8*width*(1+r.below(2)*(1-n/256))
		return uint64(start>>4 | leading>>4<<16 | stride>>4<<32 | phase<<49 | swizzle<<62)
	}
}
