package texture

import (
	"errors"
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// lookup is tex or tld4. Its sources are a handle, coordinates and perhaps offsets.
// An image has one level, so that a level of detail or gradients change nothing.
type lookup struct {
	geometry
	integers bool     // the coordinates are .s32: they name a texel, whatever the sampler says
	gathers  int      // the channel that tld4 reads, or -1
	result   isa.Type // only F16 and F16x2 convert; the other types give the same bits
}

func decodeLookup(in *verify.Instr) (*unit.Op, error) {
	g, err := geometryOf(in.Mnemonic)
	if err != nil {
		return nil, err
	}
	l := &lookup{g, in.Types[1] == isa.S32, slices.IndexFunc([]string{".r", ".g", ".b", ".a"}, in.Has), in.Types[0]}

	// PTX 1.x leaves out the brackets around texture and coordinates.
	place, rest := in.Operands[1:2], in.Operands[2:]
	if place[0].Kind != verify.Tuple {
		place, rest = in.Operands[1:3], in.Operands[3:]
	}
	switch {
	case in.Has(".level"):
		rest = rest[1:]
	case in.Has(".grad"):
		rest = rest[2:]
	}
	sources := unit.Scalars(place...)[:1+g.count()]
	for _, o := range rest {
		if o.Type == isa.F32 {
			return nil, errors.New("the depth comparison of a texture lookup is not implemented")
		}
		sources = append(sources, unit.Scalars(o)[:g.axes]...)
	}
	return &unit.Op{Lanes: 1, Sources: sources, Dests: unit.Scalars(in.Operands[0]), Run: l.run}, nil
}

func (l *lookup) run(src, dst [][]uint64, m unit.Machine) error {
	t, err := resource[*Texture](m, src[0][0])
	if err == nil {
		err = l.check(t.Image)
	}
	if err != nil {
		return err
	}
	if l.axes == 1 && !l.layered && l.integers != t.Flat {
		return errors.New("tex.1d takes .s32 coordinates for a flat image, and .f32 for any other")
	}
	f := l.locate(t, src[1:])
	var values [4]uint32
	switch {
	case l.gathers >= 0:
		// Counter-clockwise from the lower left, where y points down.
		for i, corner := range [4]int{2, 3, 1, 0} {
			values[i] = t.widen(t.channel(f.texel(t, corner), l.gathers))
		}
	case f.blends:
		values = t.blend(&f)
	case l.integers && f.texel(t, 0) == outside: // zero, whatever the border
	default:
		texel := f.texel(t, 0)
		for c := range t.Channels {
			values[c] = t.widen(t.channel(texel, c))
		}
	}
	l.deliver(values, dst)
	return nil
}

func (l *lookup) deliver(values [4]uint32, dst [][]uint64) {
	count := 4
	if l.result == isa.F16 || l.result == isa.F16x2 {
		for i, value := range values {
			values[i] = uint32(float.F16.Round(float64(math.Float32frombits(value)), float.Nearest))
		}
	}
	if l.result == isa.F16x2 {
		values, count = [4]uint32{values[0] | values[1]<<16, values[2] | values[3]<<16}, 2
	}
	for i := range count {
		dst[i][0] = uint64(values[i])
	}
	if len(dst) > count {
		dst[count][0] = 1 // the texels are resident
	}
}
