package launch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/npy"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// resource reads "ARRAY,OPTION,OPTION=VALUE" for a texture, a surface or a tensor map.
func (p *parser) resource(v *Value, text string) (err error) {
	options := optionsOf(v)
	for {
		comma := strings.LastIndexByte(text, ',')
		name, setting, _ := strings.Cut(text[comma+1:], "=")
		set := options[name]
		if comma < 0 || set == nil {
			break
		}
		if err := set(setting); err != nil {
			return fmt.Errorf("option %s: %w", name, err)
		}
		text = text[:comma]
	}
	if v.Array, err = p.array(text); err != nil && strings.Contains(text, ",") {
		err = fmt.Errorf("%w (the options of a %s are %s)", err, v.Kind, strings.Join(slices.Sorted(maps.Keys(options)), ", "))
	}
	return err
}

type option func(setting string) error

func optionsOf(v *Value) map[string]option {
	if v.Kind == TensorMap {
		im2col := func() *exec.Im2col {
			v.Tensor.Im2col = cmp.Or(v.Tensor.Im2col, new(exec.Im2col))
			return v.Tensor.Im2col
		}
		return map[string]option{
			"box": axes(&v.Tensor.Box), "steps": axes(&v.Tensor.Steps), "swizzle": number(&v.Tensor.Swizzle),
			"nan": flag(&v.Tensor.FillNaN), "tf32": flag(&v.TF32),
			"lower":    func(s string) error { return axes(&im2col().Lower)(s) },
			"upper":    func(s string) error { return axes(&im2col().Upper)(s) },
			"channels": func(s string) error { return number(&im2col().Channels)(s) },
			"pixels":   func(s string) error { return number(&im2col().Pixels)(s) },
		}
	}
	options := map[string]option{"layered": flag(&v.Layout.Layered), "cube": flag(&v.Layout.Cube), "channels": flag(&v.Layout.Channels)}
	if s := &v.Sampler; v.Kind == Texture {
		options["flat"], options["linear"], options["normalized"] = flag(&v.Layout.Flat), flag(&s.Linear), flag(&s.Normalized)
		options["float"], options["address"], options["border"] = flag(&s.AsFloat), addressModes(&s.Address), border(&s.Border)
	}
	return options
}

func flag(to *bool) option {
	return func(setting string) error {
		if *to = true; setting != "" {
			return errors.New("it takes no value")
		}
		return nil
	}
}

func number(to *int) option {
	return func(setting string) (err error) {
		if *to, err = strconv.Atoi(setting); err != nil {
			return fmt.Errorf("%q is not a whole number", setting)
		}
		return nil
	}
}

// axes reads "8x64" in the order of an array's shape, and stores it in PTX's.
func axes(to *[]int) option {
	return func(setting string) (err error) {
		*to, err = parseInts(setting, "x")
		slices.Reverse(*to)
		return err
	}
}

// each reads "A/B/C" into a fixed list. The last word given fills the rest.
func each[T any](to []T, parse func(string) (T, error)) option {
	return func(setting string) (err error) {
		words := strings.Split(setting, "/")
		if len(words) > len(to) {
			return fmt.Errorf("it takes at most %d values", len(to))
		}
		for i := 0; i < len(to) && err == nil; i++ {
			to[i], err = parse(words[min(i, len(words)-1)])
		}
		return err
	}
}

func addressModes(to *[3]exec.AddressMode) option {
	return each(to[:], func(word string) (exec.AddressMode, error) {
		mode := slices.Index([]string{exec.AddressClamp: "clamp", exec.AddressBorder: "border", exec.AddressWrap: "wrap", exec.AddressMirror: "mirror"}, word)
		if mode < 0 {
			return 0, fmt.Errorf("%q is not clamp, border, wrap or mirror", word)
		}
		return exec.AddressMode(mode), nil
	})
}

func border(to *[4]float32) option {
	return each(to[:], func(word string) (float32, error) {
		x, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return 0, fmt.Errorf("%q is not a finite number", word)
		}
		return float32(x), nil
	})
}

func ptxType(t npy.Type) isa.Type {
	ptx, _ := isa.ParseType("." + t.String())
	return ptx
}

// imageFormat returns the format of a texture's or a surface's array.
func (v *Value) imageFormat() (exec.ImageFormat, error) {
	f := exec.ImageFormat{Type: ptxType(v.Array.Type), Channels: 1, Cube: v.Layout.Cube, Flat: v.Layout.Flat}
	wrongShape := fmt.Errorf("an image cannot be %s: its axes are [layers][6 faces][depth][height]width[channels]", v.Array.Describe())
	shape := v.Array.Shape
	if v.Layout.Channels && len(shape) > 0 {
		f.Channels, shape = shape[len(shape)-1], shape[:len(shape)-1]
	}
	if v.Layout.Layered && len(shape) > 0 {
		f.Layers, shape = shape[0], shape[1:]
	}
	if v.Layout.Cube {
		if len(shape) != 3 || shape[0] != 6 {
			return f, wrongShape
		}
		shape = shape[1:]
	}
	if len(shape) < 1 || len(shape) > 3 || len(v.Array.Data) == 0 {
		return f, wrongShape
	}
	for i, extent := range []*int{&f.Width, &f.Height, &f.Depth}[:len(shape)] {
		*extent = shape[len(shape)-1-i]
	}
	return f, nil
}

// tensorMap returns the map of v's array, which buffer holds.
func (v *Value) tensorMap(buffer exec.Buffer) (exec.TensorMap, error) {
	m := v.Tensor
	m.Buffer, m.Type, m.Dims = buffer, ptxType(v.Array.Type), nil
	for _, extent := range slices.Backward(v.Array.Shape) {
		m.Dims = append(m.Dims, int64(extent))
	}
	switch {
	case m.Box == nil && m.Im2col == nil:
		return m, errors.New("a tensor map needs the shape of one copy, such as box=8x64")
	case v.TF32 && m.Type != isa.F32:
		return m, errors.New("only an array of f32 loads as tf32")
	case v.TF32:
		m.Type = isa.TF32
	case m.Type == isa.S8 || m.Type == isa.S16: // tensor maps have no such types, and a copy moves the same bits
		m.Type = ptxType(npy.Type{Kind: npy.Unsigned, Size: v.Array.Type.Size})
	}
	return m, nil
}
