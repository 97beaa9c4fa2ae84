package exec

import (
	"errors"
	"fmt"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Image is memory that kernels reach through textures and surfaces.
//
// On the host its texels lie densely, by channel, x, y, z, face and layer, the
// first varying fastest.
type Image interface {
	Format() ImageFormat
	// Write and Read copy the whole image.
	Write(texels []byte) error
	Read(texels []byte) error
	// Texture and Surface return a handle, to pass as a 64-bit argument.
	Texture(sampler Sampler) (uint64, error)
	Surface() (uint64, error)
	// Free ends the handles too.
	Free() error
}

// ImageFormat describes an Image.
type ImageFormat struct {
	Type     isa.Type // of a channel: an integer of 8 to 32 bits, F16 or F32
	Channels int      // 1, 2 or 4

	Width, Height, Depth int  // Height and Depth are 0 where the image has no such axis
	Layers               int  // 0 unless it is an array of images
	Cube                 bool // it has six square faces, or each layer has

	// Flat means plain one-dimensional memory, as CUDA's tex1Dfetch reads. It may
	// be longer than other images, gives zero out of range, and has no surface.
	Flat bool
}

// TexelBytes returns the size of one texel.
func (f ImageFormat) TexelBytes() int { return f.Type.Bytes() * f.Channels }

// Planes returns the number of two-dimensional slices: depth, faces and layers multiplied.
func (f ImageFormat) Planes() int {
	planes := max(f.Depth, 1) * max(f.Layers, 1)
	if f.Cube {
		planes *= 6
	}
	return planes
}

// Bytes returns the size of all texels.
func (f ImageFormat) Bytes() int { return f.TexelBytes() * f.Width * max(f.Height, 1) * f.Planes() }

// Check refuses a format that GPUs do not have.
func (f ImageFormat) Check() error {
	switch f.Type {
	case isa.U8, isa.U16, isa.U32, isa.S8, isa.S16, isa.S32, isa.F16, isa.F32:
	default:
		return errors.New("an image holds integers of 8 to 32 bits, f16 or f32")
	}
	switch {
	case f.Channels != 1 && f.Channels != 2 && f.Channels != 4:
		return fmt.Errorf("an image has 1, 2 or 4 channels, not %d", f.Channels)
	case f.Width < 1 || min(f.Height, f.Depth, f.Layers) < 0 || f.Depth > 0 && f.Height == 0:
		return errors.New("an image cannot have an empty axis")
	case f.Depth > 0 && (f.Layers > 0 || f.Cube):
		return errors.New("a three-dimensional image has no layers or faces")
	case f.Cube && f.Width != f.Height:
		return fmt.Errorf("the faces of a cube are square, not %d by %d", f.Width, f.Height)
	case f.Flat && (f.Height > 0 || f.Layers > 0):
		return errors.New("a flat image has one axis")
	}
	if limit := f.limit(); f.Width > limit.X || f.Height > limit.Y || max(f.Layers, f.Planes()) > limit.Z {
		return fmt.Errorf("an image of this kind has at most %d by %d texels in %d planes", limit.X, limit.Y, limit.Z)
	}
	return nil
}

// limit returns the largest width, height and number of planes, as GPUs since sm_60 have them.
func (f ImageFormat) limit() Dim {
	switch {
	case f.Flat:
		return Dim{1 << 28, 1, 1}
	case f.Depth > 0:
		return Dim{1 << 14, 1 << 14, 1 << 14}
	case f.Layers > 0 || f.Cube:
		return Dim{1 << 15, 1 << 15, 2048}
	}
	return Dim{1 << 17, 1 << 16, 1}
}

// CheckTexels refuses host memory of another size than the image.
func (f ImageFormat) CheckTexels(texels []byte) error {
	if len(texels) != f.Bytes() {
		return fmt.Errorf("the image has %d bytes, not %d", f.Bytes(), len(texels))
	}
	return nil
}

// CheckSurface refuses a format that has no surface.
func (f ImageFormat) CheckSurface() error {
	if f.Flat {
		return errors.New("a flat image has no surface")
	}
	return nil
}

// Sampler says how a texture reads its image. The zero Sampler takes the nearest
// texel as it is stored, at coordinates that count texels and are clamped.
type Sampler struct {
	Linear     bool // blend the nearest texels
	Normalized bool // coordinates run from 0 to 1
	AsFloat    bool // integers of 8 or 16 bits read as floats from 0 or -1 to 1
	Address    [3]AddressMode
	Border     [4]float32 // what AddressBorder gives
}

// AddressMode says what lies beyond an image's edge.
type AddressMode uint8

// The address modes. Wrap and mirror need normalized coordinates.
const (
	AddressClamp AddressMode = iota
	AddressBorder
	AddressWrap
	AddressMirror
)

// Check refuses a sampler that GPUs refuse or ignore for the format.
func (s Sampler) Check(f ImageFormat) error {
	highest := max(s.Address[0], s.Address[1], s.Address[2])
	switch {
	case highest > AddressMirror:
		return fmt.Errorf("there is no address mode %d", highest)
	case f.Flat && s != Sampler{AsFloat: s.AsFloat}:
		return errors.New("a flat image has no filter, address mode or normalized coordinates")
	case highest >= AddressWrap && !s.Normalized:
		return errors.New("wrap and mirror need normalized coordinates")
	case s.AsFloat && (f.Type.IsFloat() || f.Type.Bytes() > 2):
		return errors.New("only integers of 8 or 16 bits can be read as floats")
	case s.Linear && !s.AsFloat && !f.Type.IsFloat():
		return errors.New("linear filtering needs floats, or integers that are read as floats")
	}
	return nil
}
