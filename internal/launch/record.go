package launch

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/files"
)

// RecordingExtension ends the name of a recording, by convention.
const RecordingExtension = ".ptxrun"

// Recording is a launch with its module, its input and its results.
type Recording struct {
	Module  string `json:"module"` // the name it was loaded by
	Device  string `json:"device"`
	ULPs    uint64 `json:"ulps"` // how far a float of a replay may lie from the recorded one
	Printed []byte `json:"printed,omitempty"`

	Path    string   `json:"-"` // that it was read from
	PTX     []byte   `json:"-"`
	Spec    *Spec    `json:"-"` // its Kernel is never empty
	Outputs []Output `json:"-"`
}

// Record is Run that also keeps what the launch needed and gave.
func Record(ctx context.Context, m *Module, spec *Spec, opts Options) (*Recording, Outcome, error) {
	var printed transcript
	if opts.Stdout == nil {
		opts.Stdout = io.Discard
	}
	opts.Stdout = io.MultiWriter(&printed, opts.Stdout)
	outcome, err := Run(ctx, m, spec, opts)
	if err != nil {
		return nil, outcome, err
	}
	named := *spec
	kernel, err := exec.FindKernel(m.Program, spec.Kernel)
	if err != nil {
		return nil, outcome, err
	}
	named.Kernel = kernel.Name
	return &Recording{Module: m.Path, Device: outcome.Device, Printed: printed, PTX: m.PTX, Spec: &named, Outputs: outcome.Outputs}, outcome, nil
}

// MaxPrintedBytes bounds what a kernel may print in a launch that is recorded or compared.
const MaxPrintedBytes = 64 << 20

type transcript []byte

func (t *transcript) Write(text []byte) (int, error) {
	if len(*t)+len(text) > MaxPrintedBytes {
		return 0, fmt.Errorf("the kernel prints more than %d MiB, which is too much to record or compare", MaxPrintedBytes>>20)
	}
	*t = append(*t, text...)
	return len(text), nil
}

// Encode returns the recording's file.
func (r *Recording) Encode() ([]byte, error) {
	var file bytes.Buffer
	err := r.write(&file)
	return file.Bytes(), err
}

func (r *Recording) write(w io.Writer) error {
	return archive[*Recording]{Header: r, Spec: r.Spec, ptx: r.PTX, outputs: r.Outputs}.write(w, zip.Deflate)
}

// Save writes the recording's file, whole or not at all.
func (r *Recording) Save(path string) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(r.write(writer)) }()
	return files.WriteFrom(path, reader)
}

// ReadRecording reads a file. If it is damaged or of another version, the error is a diag.List.
func ReadRecording(path string) (*Recording, error) { return readRecording(path, false) }

// PeekRecording is ReadRecording without the PTX and the arrays.
func PeekRecording(path string) (*Recording, error) { return readRecording(path, true) }

func readRecording(path string, headerOnly bool) (*Recording, error) {
	a := archive[Recording]{headerOnly: headerOnly}
	if err := a.read(path); err != nil {
		return nil, err
	}
	if a.Spec == nil {
		return nil, damaged(path, errors.New("the recording describes no launch"))
	}
	r := &a.Header
	r.Path, r.PTX, r.Spec, r.Outputs = path, a.ptx, a.Spec, a.outputs
	return r, nil
}

// Results returns what the recorded launch left, to follow "from" in messages.
func (r *Recording) Results(from string) Results { return Results{from, r.Outputs, string(r.Printed)} }

// Load returns the module that was recorded.
func (r *Recording) Load() (*Module, error) {
	return Parse(r.Path+"/"+moduleEntry, r.PTX, r.Spec.Kernel)
}

// Replay repeats the launch on m, which may be a newer module than the recorded one.
// Faults and results that differ are a diag.List.
func (r *Recording) Replay(ctx context.Context, m *Module, opts Options) (Outcome, error) {
	again, outcome, err := Record(ctx, m, r.Spec, opts)
	if err != nil {
		return outcome, err
	}
	return outcome, r.Differences(again).Err()
}

// Differences compares the results of a replay with the recorded ones.
func (r *Recording) Differences(replay *Recording) diag.List {
	found := Compare(r.Path, replay.Results("now"), r.Results("in the recording"), r.ULPs)
	for i := range found {
		found[i].Message = "kernel " + r.Spec.Kernel + ": " + found[i].Message
	}
	return found
}
