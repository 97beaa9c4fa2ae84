// Package gate holds kernels against a baseline, so that CI notices a change
// that breaks, alters or bloats one. It needs no GPU and no toolkit.
//
// Measure compiles, verifies and replays the inputs. Its Measurement is then
// compared with a Baseline, or becomes one.
package gate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// The codes of the gate's own errors.
const (
	BadBaseline   diag.Code = "baseline"
	MissingKernel diag.Code = "missing-kernel"
	MissingLaunch diag.Code = "missing-launch"
	Regression    diag.Code = "regression"
)

// DefaultTimeout is the time limit of a launch, unless Options give one.
const DefaultTimeout = 30 * time.Second

// Options adjust Measure.
type Options struct {
	// Root is the folder that the baseline's paths start from, usually its own.
	Root    string
	Compile codegen.Options // for LLVM IR and Go
	Lint    lint.Options
	Timeout time.Duration // of each launch

	// Progress, if set, is called after each input.
	Progress func(done, total int)
}

// Measurement is what Measure found.
type Measurement struct {
	root   string
	inputs []*input
}

// input is a module or a recorded launch, with all that was found of it.
type input struct {
	path     string // as given
	file     string // as a baseline names it
	modules  int    // more than one in the output of cuobjdump
	kernels  []string
	figures  map[subject]figures
	places   map[subject]diag.Location
	warnings map[subject]diag.List
	errors   diag.List
}

// Measure takes PTX, LLVM IR, Go and recorded launches, and folders of them.
// What is wrong with an input is part of the Measurement. The error is for a
// path that cannot be read or holds no input.
func Measure(ctx context.Context, paths []string, opts Options) (*Measurement, error) {
	modules, launches, err := findInputs(paths)
	if err != nil {
		return nil, err
	}
	m := &Measurement{}
	if m.root, err = filepath.Abs(opts.Root); err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(modules, launches) {
		in, err := m.newInput(path)
		if err != nil {
			return nil, err
		}
		m.inputs = append(m.inputs, in)
	}
	done := 0
	measureAll := func(inputs []*input, measure func(*input) error) error {
		return files.InOrder(ctx, inputs, func(in *input) error {
			err := measure(in)
			if errors.As(err, &in.errors) {
				return nil
			}
			return err
		}, func(err error) error {
			if done++; opts.Progress != nil {
				opts.Progress(done, len(m.inputs))
			}
			return err
		})
	}
	if err := measureAll(m.inputs[:len(modules)], opts.measureModule); err != nil {
		return nil, err
	}
	r := newReplayer(opts, m.inputs[:len(modules)])
	if err := measureAll(r.order(m.inputs[len(modules):]), func(in *input) error { return r.replay(ctx, in) }); err != nil {
		return nil, err
	}
	return m, ctx.Err()
}

func (m *Measurement) newInput(path string) (*input, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	relative, err := filepath.Rel(m.root, absolute)
	return &input{
		path: path, file: filepath.ToSlash(relative),
		figures: map[subject]figures{}, places: map[subject]diag.Location{}, warnings: map[subject]diag.List{},
	}, err
}

// Errors returns what no baseline can excuse: errors in modules, and launches
// that fault or give other results than the recorded ones.
func (m *Measurement) Errors() (all diag.List) {
	for _, in := range m.inputs {
		all = append(all, in.errors...)
	}
	return all
}
