package launch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/exec"
)

// maxStructs bounds the structs in one value, and so how deeply they nest.
const maxStructs = 256

// ParseShape reads the extents of a grid, a block or a cluster.
func ParseShape(text string) (exec.Dim, error) { return parseDim(text, 1) }

// parseDim reads "X", "X,Y" or "X,Y,Z". None is below least, which is also the default.
func parseDim(text string, least int) (exec.Dim, error) {
	extents, err := parseInts(text, ",")
	if err != nil || len(extents) > 3 || slices.Min(extents) < least {
		return exec.Dim{}, fmt.Errorf("%q is not X, X,Y or X,Y,Z, with each at least %d", text, least)
	}
	extents = append(extents, least, least)
	return exec.Dim{X: extents[0], Y: extents[1], Z: extents[2]}, nil
}

func parseInts(text, separator string) (list []int, err error) {
	for word := range strings.SplitSeq(text, separator) {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return nil, fmt.Errorf("%q is not a whole number", word)
		}
		list = append(list, n)
	}
	return list, nil
}

// NewSpec reads arguments, and "NAME=VALUE" for variables, with the files that they name.
// docs/run.md lists the forms of a value.
func NewSpec(args, variables []string) (*Spec, error) {
	var spec Spec
	var p parser
	for _, text := range args {
		value, err := p.value(text)
		if err != nil {
			return nil, fmt.Errorf("--arg %s: %w", text, err)
		}
		spec.Args = append(spec.Args, value)
	}
	for _, text := range variables {
		name, valueText, ok := strings.Cut(text, "=")
		value, err := p.value(valueText)
		switch {
		case !ok:
			err = errors.New("write NAME=VALUE")
		case slices.ContainsFunc(spec.Set, func(v Variable) bool { return v.Name == name }):
			err = errors.New("the variable is set twice")
		}
		if err != nil {
			return nil, fmt.Errorf("--set %s: %w", text, err)
		}
		spec.Set = append(spec.Set, Variable{name, value})
	}
	return &spec, nil
}

// parser reads values.
type parser struct {
	seeds uint64 // numbers the random arrays that give none, so that they differ
	taken int64  // bytes in the arrays so far
}

func (p *parser) value(text string) (v Value, err error) {
	if strings.HasPrefix(text, "{") {
		return p.structure(text)
	}
	form, rest, _ := strings.Cut(text, ":")
	switch v.Kind = Kind(form); v.Kind {
	case ByValue:
		v.Array, err = p.array(rest)
	case Same:
		if v.Of, err = strconv.Atoi(rest); err != nil {
			err = errors.New("write same:N, where N is the number of an earlier argument, from 0")
		}
	case Texture, Surface, TensorMap:
		err = p.resource(&v, rest)
	default:
		v.Kind = Buffer
		if v.Array, err = p.array(text); errors.Is(err, errNotArray) {
			v.Kind = ByValue
			v.Array, err = parseScalar(text)
		}
	}
	return v, err
}

func (p *parser) structure(text string) (Value, error) {
	inner, ok := strings.CutSuffix(text[1:], "}")
	if !ok {
		return Value{}, errors.New("the struct lacks its }")
	}
	if strings.Count(text, "{") > maxStructs {
		return Value{}, fmt.Errorf("a value holds at most %d structs", maxStructs)
	}
	v := Value{Kind: Struct}
	for _, text := range splitFields(inner) {
		field, err := p.value(text)
		if err != nil {
			return v, err
		}
		v.Fields = append(v.Fields, field)
	}
	return v, nil
}

// splitFields cuts at each comma that starts a new value. The other commas belong to a list or to options.
func splitFields(text string) (fields []string) {
	start, depth := 0, 0
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		case ',':
			if next, _, _ := strings.Cut(text[i+1:], ","); depth == 0 && strings.ContainsAny(next, ":@{") {
				fields, start = append(fields, strings.TrimSpace(text[start:i])), i+1
			}
		}
	}
	return append(fields, strings.TrimSpace(text[start:]))
}
