package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/stats"
)

// kind is the first word of a baseline's line.
type kind string

const (
	kernelKind  kind = "kernel"
	launchKind  kind = "launch"
	warningKind kind = "warning"
)

// subject is what has figures.
type subject struct {
	kind       kind
	file, name string
}

func compareSubjects(a, b subject) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.file, b.file), cmp.Compare(a.name, b.name))
}

// figure names a number for which less is better.
type figure string

type figures map[figure]int64

const (
	instructions figure = "instructions"
	registers    figure = "registers"
	shared       figure = "shared"
	local        figure = "local"
	constant     figure = "constant"
	parameters   figure = "parameters"
	barriers     figure = "barriers"
	version      figure = "version"
	target       figure = "target"
	executed     figure = "executed"
	count        figure = "count"
)

// figures lists those that a subject of this kind has, in the order they are written.
func (k kind) figures() []figure {
	switch k {
	case kernelKind:
		return []figure{instructions, registers, shared, local, constant, parameters, barriers, version, target}
	case launchKind:
		return []figure{executed}
	case warningKind:
		return []figure{count}
	}
	return nil
}

// tolerated lists the figures that have a tolerance.
func tolerated() []figure { return slices.Concat(kernelKind.figures(), launchKind.figures()) }

// kernelFigures takes the module's own header, since that decides which drivers and cards load it.
func kernelFigures(p *verify.Program, k stats.Kernel) figures {
	return figures{
		instructions: int64(k.Instructions), registers: int64(k.Registers),
		shared: k.SharedBytes, local: k.LocalBytes, constant: k.ConstantBytes, parameters: k.ParameterBytes,
		barriers: int64(k.Barriers), version: int64(p.Version), target: rankTarget(p.Target),
	}
}

// suffixes are in the order of how few cards a target runs on.
const suffixes = "\x00fa"

func rankTarget(t isa.Target) int64 {
	return int64(int(t.SM)*len(suffixes) + strings.IndexByte(suffixes, t.Suffix))
}

// isHeader reports whether f has an order but no amount.
func (f figure) isHeader() bool { return f == version || f == target }

func (f figure) title() string {
	switch f {
	case shared, local, constant:
		return "bytes of " + string(f) + " memory"
	case parameters:
		return "bytes of parameters"
	case executed:
		return "executed instructions"
	case version, target:
		return "." + string(f)
	}
	return string(f)
}

func (f figure) format(value int64) string {
	switch f {
	case version:
		return isa.Version(value).String()
	case target:
		return isa.Target{SM: uint16(int(value) / len(suffixes)), Suffix: suffixes[int(value)%len(suffixes)]}.String()
	}
	return strconv.FormatInt(value, 10)
}

func (f figure) parse(text string) (int64, error) {
	value, err := strconv.ParseInt(text, 10, 64)
	ok := err == nil && value >= 0
	switch f {
	case version:
		var v isa.Version
		v, ok = isa.ParseVersion(text)
		value = int64(v)
	case target:
		var t isa.Target
		t, ok = isa.ParseTarget(text)
		value = rankTarget(t)
	}
	if !ok {
		return 0, fmt.Errorf("%q is not a value of %s", text, f)
	}
	return value, nil
}
