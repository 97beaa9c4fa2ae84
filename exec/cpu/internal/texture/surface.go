package texture

import (
	"fmt"
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// surfaceOp is suld, sust or sured. Its sources are a handle, coordinates and any values.
type surfaceOp struct {
	geometry
	addressBits     int
	element, values int  // bytes in each value, and how many there are
	samples         bool // .p: x counts samples, not bytes
	clamps, traps   bool

	combine, combineSigned alu.Func // of sured; the second is for .p on signed texels
}

func decodeSurface(p *verify.Program, in *verify.Instr) (*unit.Op, error) {
	g, err := geometryOf(in.Mnemonic)
	if err != nil {
		return nil, err
	}
	t := in.Types[0]
	s := &surfaceOp{
		geometry: g, addressBits: p.AddressBits, element: t.Bytes(), values: max(in.Vector, 1),
		samples: in.Has(".p"), clamps: in.Has(".clamp"), traps: !in.Has(".clamp") && !in.Has(".zero"),
	}
	if in.Opcode == "suld" {
		return &unit.Op{Lanes: 1, Sources: unit.Scalars(in.Operands[1:]...), Dests: unit.Scalars(in.Operands[0]), Run: s.load}, nil
	}
	op := &unit.Op{Lanes: 1, Sources: unit.Scalars(in.Operands...), Run: s.store}
	if operations := []string{".add", ".min", ".max", ".and", ".or"}; in.Opcode == "sured" {
		operation, signed := operations[slices.IndexFunc(operations, in.Has)], t
		if s.samples && operation != ".and" && operation != ".or" {
			t, signed = isa.U8.WithBits(t.Bits()), isa.S8.WithBits(t.Bits())
		}
		if s.combine, err = alu.Atomic(p, operation, t, isa.Global); err == nil {
			s.combineSigned, err = alu.Atomic(p, operation, signed, isa.Global)
		}
		op.Run = s.reduce
	}
	return op, err
}

// locate returns the address of an access, or 0 if it falls outside and is to be dropped.
func (s *surfaceOp) locate(img *Image, coordinates [][]uint64, size int) (uint64, error) {
	if err := s.check(img); err != nil {
		return 0, err
	}
	var at [3]int // x in units of size, y, plane
	limit := [3]int{img.Width * img.TexelBytes() / size, max(img.Height, 1), img.Planes()}
	if s.layered {
		at[2], coordinates = int(uint32(coordinates[0][0])), coordinates[1:]
	}
	for axis := range s.axes {
		at[axis] = int(int32(coordinates[axis][0]))
	}
	given := at
	if !s.samples {
		if at[0]%size != 0 {
			return 0, unit.Fault{Code: exec.Misaligned, Message: fmt.Sprintf("an access of %d bytes is at byte %d of a surface's row", size, at[0])}
		}
		at[0] /= size
	}
	for axis := range at {
		switch {
		case at[axis] >= 0 && at[axis] < limit[axis]:
		case s.traps:
			return 0, unit.Fault{Code: exec.OutOfBounds, Message: fmt.Sprintf("an access of %d bytes at %v is outside a surface of %d bytes by %d rows by %d planes",
				size, given, img.Width*img.TexelBytes(), limit[1], limit[2])}
		case s.clamps && limit[axis] > 0:
			at[axis] = max(min(at[axis], limit[axis]-1), 0)
		default:
			return 0, nil
		}
	}
	base, err := img.Address(s.addressBits)
	return base + uint64(img.rowOffset(at[1], at[2])+at[0]*size), err
}

// place returns the image, and the size and address of an access, which is 0 if there is none to make.
func (s *surfaceOp) place(m unit.Machine, src [][]uint64) (img *Image, size int, address uint64, err error) {
	surface, err := resource[*Surface](m, src[0][0])
	if err != nil {
		return nil, 0, 0, err
	}
	size = s.element * s.values
	if s.samples {
		size = surface.TexelBytes()
	}
	address, err = s.locate(surface.Image, src[1:], size)
	return surface.Image, size, address, err
}

func (s *surfaceOp) load(src, dst [][]uint64, m unit.Machine) error {
	var data []byte
	_, size, address, err := s.place(m, src)
	if err == nil && address != 0 {
		data, err = m.Access(0, isa.Global, address, size, 1, unit.Read)
	}
	for i := range dst {
		if dst[i][0] = 0; data != nil {
			dst[i][0] = unit.Word(data[i*s.element:][:s.element])
		}
	}
	return err
}

func (s *surfaceOp) store(src, _ [][]uint64, m unit.Machine) error {
	img, size, address, err := s.place(m, src)
	if err != nil || address == 0 {
		return err
	}
	if s.samples { // channels without a value keep theirs
		size = min(size, s.values*img.Type.Bytes())
	}
	data := make([]byte, size)
	for i, value := range src[len(src)-s.values:] {
		if !s.samples {
			unit.PutWord(data[i*s.element:][:s.element], value[0])
		} else if size := img.Type.Bytes(); i < img.Channels {
			unit.PutWord(data[i*size:][:size], toChannel(img.Type, uint32(value[0])))
		}
	}
	return m.Store(0, isa.Global, address, data, 1)
}

// toChannel converts the value of a formatted store. Integers saturate.
func toChannel(t isa.Type, value uint32) uint64 {
	switch {
	case t == isa.F16:
		return float.F16.Round(float64(math.Float32frombits(value)), float.TowardZero)
	case t.IsSigned():
		most := int64(1)<<(t.Bits()-1) - 1
		return uint64(max(min(int64(int32(value)), most), -most-1))
	}
	return min(uint64(value), 1<<t.Bits()-1)
}

func (s *surfaceOp) reduce(src, _ [][]uint64, m unit.Machine) error {
	surface, err := resource[*Surface](m, src[0][0])
	if err != nil {
		return err
	}
	address, err := s.locate(surface.Image, src[1:], s.element)
	if err != nil || address == 0 {
		return err
	}
	if address%uint64(s.element) != 0 {
		return fmt.Errorf("a reduction of %d bytes needs a surface whose rows are a multiple of that", s.element)
	}
	combine, value := s.combine, src[len(src)-1][0]
	if surface.Type.IsSigned() {
		combine = s.combineSigned
	}
	return m.Reduce(0, isa.Global, address, s.element, func(old uint64) uint64 { return combine(old, value, 0, 0) })
}
