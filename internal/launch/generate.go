package launch

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/hostmem"
	"github.com/ptxtool/ptxtool/internal/npy"
)

// Damaged is the code of a data file that cannot be read.
const Damaged diag.Code = "damaged"

var errNotArray = errors.New("write an array as @x.npy, or start it with zeros:, fill:, range:, random:, list:, hex: or raw:TYPE:FILE")

func damaged(path string, err error) error {
	return diag.List{diag.FileErrorf(path, Damaged, "%v", err)}
}

// array reads or makes the contents of a buffer.
func (p *parser) array(text string) (npy.Array, error) {
	a, err := p.anyArray(text)
	if p.taken += int64(len(a.Data)); errors.Is(err, npy.ErrTooLarge) {
		err = fmt.Errorf("%w: the arrays of a launch may take %d MiB together, a fifth of the memory here", err, MaxArrayBytes()>>20)
	}
	return a, err
}

// MaxArrayBytes bounds the arrays of one launch. Each is held as the input, on
// the CPU device, as the output, and in a replay as the output that was recorded.
func MaxArrayBytes() int64 { return hostmem.Bytes() / 5 }

func (p *parser) room() int64 { return MaxArrayBytes() - p.taken }

func (p *parser) anyArray(text string) (npy.Array, error) {
	if path, ok := strings.CutPrefix(text, "@"); ok {
		return p.readArray(path)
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
		return p.readRaw(t, strings.TrimPrefix(rest, "@"))
	}
	return p.generate(form, t, strings.Split(rest, ":"))
}

// read takes pipes too, and gives up on one that never ends.
func (p *parser) read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > p.room() {
		return nil, cmp.Or(err, npy.ErrTooLarge)
	}
	var data []byte
	if info.Mode().IsRegular() && info.Size() > 0 {
		data = make([]byte, info.Size())
		_, err = io.ReadFull(file, data)
	} else if data, err = io.ReadAll(io.LimitReader(file, p.room()+1)); int64(len(data)) > p.room() {
		return nil, npy.ErrTooLarge
	}
	return data, err
}

func (p *parser) readArray(path string) (npy.Array, error) {
	file, err := p.read(path)
	if err != nil {
		return npy.Array{}, err
	}
	a, err := npy.Decode(file)
	if errors.Is(err, npy.ErrUnsupported) {
		return a, diag.List{diag.FileErrorf(path, exec.Unsupported, "%v", err)}
	}
	if err != nil {
		return a, damaged(path, err)
	}
	return a, nil
}

func (p *parser) readRaw(t npy.Type, path string) (npy.Array, error) {
	data, err := p.read(path)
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
	a, err := npy.New(t, p.room(), shape...)
	if err != nil {
		return a, err
	}
	switch words = words[1:]; {
	case form == "zeros" && len(words) == 0:
	case form == "fill" && len(words) == 1:
		var one npy.Array
		one, err = parseList(t, words)
		for done := copy(a.Data, one.Data); err == nil && done < len(a.Data); {
			done += copy(a.Data[done:], a.Data[:done])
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
	seed, err := strconv.ParseUint(seedText, 10, 64)
	if err != nil {
		return fmt.Errorf("the seed %q is not a whole number", seedText)
	}
	source := rand.New(rand.NewPCG(seed, 0))
	draw := source.Uint64
	if len(bounds) == 0 && a.Type.IsFloat() {
		bounds = []string{"0", "1"}
	} else if len(bounds) == 0 && a.Type.Kind == npy.Bool {
		draw = func() uint64 { return source.Uint64N(2) }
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
	if t.IsFloat() {
		limits, err := parseList(float64Type, bounds)
		if err != nil {
			return nil, err
		}
		from, to := math.Float64frombits(limits.Bits(0)), math.Float64frombits(limits.Bits(1))
		if f := t.Format(); from < to && max(-from, to) <= f.Value(f.Max()) && !math.IsInf(to-from, 0) {
			return func() uint64 { return f.Round(math.FMA(source.Float64(), to-from, from), float.Down) }, nil
		}
	} else if low, err := parseBits(t, bounds[0]); err != nil {
		return nil, err
	} else if count, ok := countUpTo(t, bounds); ok {
		return func() uint64 { return low + source.Uint64N(count) }, nil
	}
	return nil, fmt.Errorf("from %s up to %s is no range of %s", bounds[0], bounds[1], t)
}

// countUpTo returns how many integers lie between bounds, of which the first is
// a value of t. The second may lie one past the greatest.
func countUpTo(t npy.Type, bounds []string) (uint64, bool) {
	low, _ := new(big.Int).SetString(bounds[0], baseOf(bounds[0]))
	high, ok := new(big.Int).SetString(bounds[1], baseOf(bounds[1]))
	if !ok || low == nil {
		return 0, false
	}
	count := new(big.Int).Sub(high, low)
	_, err := parseBits(t, high.Sub(high, big.NewInt(1)).String())
	return count.Uint64(), err == nil && count.Sign() > 0 && count.IsUint64()
}
