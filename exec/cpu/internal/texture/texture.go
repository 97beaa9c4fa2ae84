// Package texture is the meaning of the texture and surface instructions
// (sections 9.7.10 and 9.7.11). Where the manual is silent, it does what an H100 does.
package texture

import (
	"errors"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Image is texels in global memory.
type Image struct {
	exec.ImageFormat
	Texels []byte

	// Address returns where Texels lie for a module with addresses of so many bits.
	Address func(bits int) (uint64, error)
}

// Texture and Surface are what a handle stands for.
type (
	Texture struct {
		*Image
		exec.Sampler
	}
	Surface struct{ *Image }
)

// Has reports whether Decode is the one to ask about an instruction.
func Has(m *isa.Mnemonic) bool {
	return slices.Contains([]string{"tex", "tld4", "txq", "istypep", "suld", "sust", "sured", "suq"}, m.Opcode)
}

// Decode returns the meaning of an instruction of p.
func Decode(p *verify.Program, in *verify.Instr) (*unit.Op, error) {
	if slices.Contains(p.Options, "texmode_independent") {
		return nil, errors.New("textures with samplers of their own (texmode_independent) are not implemented")
	}
	switch in.Opcode {
	case "tex", "tld4":
		return decodeLookup(in)
	case "txq", "suq", "istypep":
		return decodeQuery(in), nil
	}
	return decodeSurface(p, in)
}

// resource returns what a handle stands for.
func resource[T *Texture | *Surface](m unit.Machine, handle uint64) (T, error) {
	r, ok := m.Resource(handle).(T)
	if ok {
		return r, nil
	}
	if _, wanted := any(r).(*Texture); wanted {
		return r, errors.New("no texture is bound to this handle or reference")
	}
	return r, errors.New("no surface is bound to this handle or reference")
}

// geometry is the kind of image that an instruction names.
type geometry struct {
	axes          int // coordinates, without the layer
	layered, cube bool
}

func geometryOf(m *isa.Mnemonic) (geometry, error) {
	for _, modifier := range m.Modifiers {
		switch modifier {
		case ".1d", ".2d", ".3d":
			return geometry{axes: int(modifier[1] - '0')}, nil
		case ".a1d", ".a2d":
			return geometry{axes: int(modifier[2] - '0'), layered: true}, nil
		case ".cube", ".acube":
			return geometry{axes: 3, layered: modifier == ".acube", cube: true}, nil
		}
	}
	return geometry{}, errors.New("multi-sample textures (.2dms, .a2dms) are not implemented")
}

// count returns how many elements of a coordinate vector count.
func (g geometry) count() int {
	if g.layered {
		return g.axes + 1
	}
	return g.axes
}

// check refuses an image of another kind, from which hardware reads nothing that is defined.
// Plain images may have more axes or fewer than the instruction.
func (g geometry) check(img *Image) error {
	if g.cube != img.Cube || g.layered != (img.Layers > 0) || img.Flat && g.axes > 1 {
		return errors.New("the image that is bound has another geometry than the instruction")
	}
	return nil
}

// extents returns the width, height and depth, none of them zero.
func (img *Image) extents() [3]int {
	return exec.Dim{X: img.Width, Y: img.Height, Z: img.Depth}.Extents()
}

// rowOffset returns where a row starts in Texels. A plane counts depth, faces and layers.
func (img *Image) rowOffset(y, plane int) int {
	return (plane*max(img.Height, 1) + y) * img.Width * img.TexelBytes()
}
