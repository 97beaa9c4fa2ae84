package launch

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/npy"
)

// Damaged is the code of a data file that cannot be read.
const Damaged diag.Code = "damaged"

var errNotArray = errors.New("write an array as @x.npy, or start it with zeros:, fill:, range:, random:, list:, hex: or raw:TYPE:FILE")

func damaged(path string, err error) error {
	return diag.List{{Location: diag.Location{Position: diag.Position{File: path}}, Code: Damaged, Message: err.Error()}}
}

// array reads or makes the contents of a buffer.
func (p *parser) array(text string) (npy.Array, error) {
	if path, ok := strings.CutPrefix(text, "@"); ok {
		return readArray(path)
	}
	form, rest, _ := strings.Cut(text, ":")
	if form == "hex" {
		data, err := hex.DecodeString(rest)
		return npy.Array{Type: npy.Type{Kind: npy.Unsigned, Size: 1}, Shape: []int{len(data)}, Data: data}, err
	}
	if !slices.Contains([]string{"zeros", "fill", "range", "random", "list", "raw"}, form) {
		return npy.Array{}, errNotArray
	}
	name, rest, _ := strings.Cut(rest, ":")
	t, err := npy.ParseType(name)
	switch {
	case err != nil:
		return npy.Array{}, err
	case form == "list":
		return parseList(t, strings.Split(rest, ","))
	case form == "raw":
		return readRaw(t, strings.TrimPrefix(rest, "@"))
	}
	return p.generate(form, t, strings.Split(rest, ":"))
}

func readArray(path string) (npy.Array, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return npy.Array{}, err
	}
	a, err := npy.Decode(file)
	if err != nil {
		return a, damaged(path, err)
	}
	return a, nil
}

func readRaw(t npy.Type, path string) (npy.Array, error) {
	data, err := os.ReadFile(path)
	if err == nil && len(data)%t.Size != 0 {
		err = fmt.Errorf("%s has %d bytes, which is no whole number of %s", path, len(data), t)
	}
	return npy.Array{Type: t, Shape: []int{len(data) / t.Size}, Data: data}, err
}

// generate makes an array from its shape and the words that follow it.
func (p *parser) generate(form string, t npy.Type, words []string) (npy.Array, error) {
	shape, err := parseInts(words[0], "x")
	if err != nil || slices.Min(shape) < 0 {
		return npy.Array{}, fmt.Errorf("%q is not a shape such as 1024 or 32x64", words[0])
	}
	a, err := npy.New(t, shape...)
	if err != nil {
		return a, err
	}
	switch words = words[1:]; {
	case form == "zeros" && len(words) == 0:
	case form == "fill" && len(words) == 1:
		var one npy.Array
		one, err = parseList(t, words)
		for i := range a.Len() {
			copy(a.Element(i), one.Data)
		}
	case form == "range" && len(words) <= 2:
		words = append(words, []string{"0", "1"}[len(words):]...)
		err = fillRange(a, words[0], words[1])
	case form == "random" && len(words) == 0:
		p.seeds++
		err = fillRandom(a.Parts(), fmt.Sprint(p.seeds), nil)
	case form == "random" && (len(words) == 1 || len(words) == 3):
		err = fillRandom(a.Parts(), words[0], words[1:])
	default:
		err = errors.New("write zeros:TYPE:SHAPE, fill:TYPE:SHAPE:VALUE, range:TYPE:SHAPE[:START[:STEP]] or random:TYPE:SHAPE[:SEED[:LOW:HIGH]]")
	}
	return a, err
}

var float64Type, int64Type = npy.Type{Kind: npy.Float, Size: 8}, npy.Type{Kind: npy.Signed, Size: 8}

// fillRange counts from start. Integers wrap around.
func fillRange(a npy.Array, startText, stepText string) error {
	startType, stepType := a.Type, int64Type
	switch {
	case a.Type.IsFloat():
		startType, stepType = float64Type, float64Type
	case a.Type.Kind != npy.Signed && a.Type.Kind != npy.Unsigned:
		return fmt.Errorf("a range cannot be of %s", a.Type)
	}
	start, startErr := parseBits(startType, startText)
	step, stepErr := parseBits(stepType, stepText)
	for i := range a.Len() {
		if a.Type.IsFloat() {
			a.SetBits(i, a.Type.Format().Round(math.FMA(float64(i), math.Float64frombits(step), math.Float64frombits(start)), float.Nearest))
		} else {
			a.SetBits(i, start+uint64(i)*step)
		}
	}
	return cmp.Or(startErr, stepErr)
}

// fillRandom draws evenly from bounds[0] up to but not including bounds[1].
// Without bounds, floats lie in [0, 1) and integers anywhere.
func fillRandom(a npy.Array, seedText string, bounds []string) error {
	seed, err := strconv.ParseUint(seedText, 0, 64)
	if err != nil {
		return fmt.Errorf("the seed %q is not a whole number", seedText)
	}
	source := rand.New(rand.NewPCG(seed, 0))
	draw := source.Uint64
	if len(bounds) == 0 && a.Type.IsFloat() {
		bounds = []string{"0", "1"}
	} else if a.Type.Kind == npy.Bool {
		bounds = []string{"0", "2"}
	}
	if len(bounds) > 0 {
		if draw, err = between(a.Type, source, bounds); err != nil {
			return err
		}
	}
	for i := range a.Len() {
		a.SetBits(i, draw())
	}
	return nil
}

func between(t npy.Type, source *rand.Rand, bounds []string) (func() uint64, error) {
	wide := int64Type
	if t.IsFloat() {
		wide = float64Type
	}
	limits, err := parseList(wide, bounds)
	if err != nil {
		return nil, err
	}
	low, high := limits.Bits(0), limits.Bits(1)
	switch from, to := math.Float64frombits(low), math.Float64frombits(high); {
	case t.IsFloat() && from < to:
		return func() uint64 { return t.Format().Round(math.FMA(source.Float64(), to-from, from), float.Down) }, nil
	case !t.IsFloat() && int64(low) < int64(high):
		return func() uint64 { return low + source.Uint64N(high-low) }, nil
	}
	return nil, fmt.Errorf("nothing lies from %s up to %s", bounds[0], bounds[1])
}
