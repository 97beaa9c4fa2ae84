package texture

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func decodeQuery(in *verify.Instr) *unit.Op {
	query := in.Modifiers[len(in.Modifiers)-1]
	if i := slices.IndexFunc(in.Modifiers, func(m string) bool { return m != ".b32" && m != ".level" }); i >= 0 {
		query = in.Modifiers[i]
	}
	op := &unit.Op{Lanes: 1, Sources: unit.Scalars(in.Operands[1:]...), Dests: in.Operands[:1]}
	op.Run = func(src, dst [][]uint64, m unit.Machine) error {
		var answer int
		switch handle := src[0][0]; in.Opcode {
		case "istypep":
			_, isTexture := m.Resource(handle).(*Texture)
			_, isSurface := m.Resource(handle).(*Surface)
			answer = count(isTexture && query == ".texref" || isSurface && query == ".surfref")
		case "txq":
			t, err := resource[*Texture](m, handle)
			if err != nil {
				return err
			}
			answer = t.query(query)
		default:
			s, err := resource[*Surface](m, handle)
			if err != nil {
				return err
			}
			answer = s.query(query, false)
		}
		dst[0][0] = uint64(answer)
		return nil
	}
	return op
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (t *Texture) query(query string) int {
	switch query {
	case ".height":
		return max(t.Image.query(query, false), 1)
	case ".depth":
		if t.Cube {
			return t.Layers // a surface counts faces too
		}
	case ".normalized_coords":
		return count(t.Normalized)
	case ".filter_mode":
		return count(t.Linear)
	case ".addr_mode_0", ".addr_mode_1", ".addr_mode_2":
		mode := t.Sampler.Address[query[len(query)-1]-'0']
		return [...]int{exec.AddressWrap: 0, exec.AddressMirror: 1, exec.AddressClamp: 3, exec.AddressBorder: 4}[mode]
	}
	return t.Image.query(query, t.AsFloat)
}

// query gives 0 for what no image here has: mipmaps, samples, a linear layout and a sampler of its own.
// The numbers of types and orders are OpenCL's (section 5.3.3).
func (img *Image) query(query string, asFloat bool) int {
	switch query {
	case ".width":
		return img.Width
	case ".height": // layers count as one more axis
		return cmp.Or(img.Height, img.Layers)
	case ".depth":
		return img.Planes() * count(img.Height > 0 && (img.Cube || img.Depth+img.Layers > 0))
	case ".array_size":
		return img.Layers
	case ".channel_order":
		return [...]int{1: 0x10B0, 2: 0x10B2, 4: 0x10B5}[img.Channels]
	case ".channel_data_type":
		if asFloat {
			return 0x10D0 + slices.Index([]isa.Type{isa.S8, isa.S16, isa.U8, isa.U16}, img.Type)
		}
		return 0x10D7 + slices.Index([]isa.Type{isa.S8, isa.S16, isa.S32, isa.U8, isa.U16, isa.U32, isa.F16, isa.F32}, img.Type)
	}
	return 0
}
