package launch

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/npy"
)

// parseScalar reads "TYPE:NUMBER".
func parseScalar(text string) (npy.Array, error) {
	name, number, ok := strings.Cut(text, ":")
	if !ok {
		return npy.Array{}, errors.New("write a scalar with its type, as u32:5 or f32:2.5, or a buffer, as @x.npy or zeros:f32:1024")
	}
	t, err := npy.ParseType(name)
	if err != nil {
		return npy.Array{}, fmt.Errorf("%w; or %w", err, errNotArray)
	}
	a, err := parseList(t, []string{number})
	a.Shape = nil
	return a, err
}

func parseList(t npy.Type, words []string) (npy.Array, error) {
	a, err := npy.New(t, math.MaxInt64, len(words))
	for i := 0; i < len(words) && err == nil; i++ {
		err = setElement(a, i, strings.TrimSpace(words[i]))
	}
	return a, err
}

func setElement(a npy.Array, i int, text string) error {
	if a.Type.Kind != npy.Complex {
		bits, err := parseBits(a.Type, text)
		a.SetBits(i, bits)
		return err
	}
	c, err := strconv.ParseComplex(text, 8*a.Type.Size)
	if err != nil {
		return fmt.Errorf("%q is not a complex number such as 1+2i", text)
	}
	parts := a.Parts()
	parts.SetBits(2*i, parts.Type.Format().Round(real(c), float.Nearest))
	parts.SetBits(2*i+1, parts.Type.Format().Round(imag(c), float.Nearest))
	return nil
}

// parseBits reads a real number or a bool.
func parseBits(t npy.Type, text string) (bits uint64, err error) {
	switch t.Kind {
	case npy.Bool:
		var set bool
		if set, err = strconv.ParseBool(text); set {
			bits = 1
		}
	case npy.Unsigned:
		bits, err = strconv.ParseUint(text, baseOf(text), 8*t.Size)
	case npy.Signed:
		var n int64
		n, err = strconv.ParseInt(text, baseOf(text), 8*t.Size)
		bits = uint64(n)
	default:
		bits, err = parseFloat(t, text)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s does not fit in %s", text, t)
	case err != nil:
		return 0, fmt.Errorf("%q is not a value of type %s", text, t)
	}
	return bits, nil
}

// baseOf lets 0x, 0o and 0b choose the base, but takes 010 for ten.
func baseOf(number string) int {
	if strings.ContainsAny(number, "xXoObB") {
		return 0
	}
	return 10
}

// parseFloat also takes PTX's spellings of exact bits, 0f3F800000 and 0d3FF0000000000000.
func parseFloat(t npy.Type, text string) (uint64, error) {
	if lower := strings.ToLower(text); len(text) == 2+2*t.Size && (strings.HasPrefix(lower, "0f") || strings.HasPrefix(lower, "0d")) {
		return strconv.ParseUint(text[2:], 16, 64)
	}
	width := 64
	if t.Size == 4 {
		width = 32 // so that it is rounded once
	}
	x, err := strconv.ParseFloat(text, width)
	bits := t.Format().Round(x, float.Nearest)
	if err == nil && !math.IsInf(x, 0) && math.IsInf(t.Format().Value(bits), 0) {
		err = strconv.ErrRange
	}
	return bits, err
}
