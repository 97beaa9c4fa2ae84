package fuzz

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/corpus/internal/shell"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/npy"
)

// Finding is a Case that failed, as it is kept in a folder of its own.
type Finding struct {
	Version int `json:"version"`
	Failure
	Case
	Replay string `json:"replay"` // the command that checks it again

	Folder string `json:"-"`
}

const findingsFolder = "findings"

func newFinding(folder string, failure *Failure, c *Case, against string) *Finding {
	f := &Finding{Version: formatVersion, Failure: *failure, Case: *c, Folder: folder, Replay: "ptxtool fuzz --replay " + shell.Quote(folder)}
	if against != "" {
		f.Replay += " --against " + shell.Quote(against)
	}
	return f
}

// inputName is the name that go-fuzz gives a file.
func inputName(data []byte) string { return fmt.Sprintf("%x", sha1.Sum(data)) }

// SourcePath returns the path of the finding's program.
func (f *Finding) SourcePath() string { return filepath.Join(f.Folder, f.fileName()) }

// failed is a Failure with all that is needed to shrink it.
type failed struct {
	*Failure
	checker Checker
	data    []byte
	program *gen.Program
	config  Config
}

// Limits on shrinking.
const (
	maxShrinkTime = 20 * time.Second
	briefRun      = 200 * time.Millisecond // after which a kernel is taken to be endless
)

// shrinkAndSave saves the finding at once, and again when it is smaller.
func (f *failed) shrinkAndSave(ctx context.Context, folder string) (*Finding, error) {
	name := inputName(f.data)
	finding := newFinding(filepath.Join(folder, findingsFolder, name[:12]), f.Failure, newCase(f.program, f.config), f.checker.Against)
	crashers := filepath.Join(folder, crashersFolder)
	err := cmp.Or(os.MkdirAll(crashers, 0o777), files.Write(filepath.Join(crashers, name), f.data), finding.save())
	if err != nil || f.Code == Hang || f.Code == GPUFault { // neither can be tried again and again
		return finding, err
	}
	shrinking, stop := context.WithTimeout(ctx, maxShrinkTime)
	defer stop()
	hasty := f.checker
	hasty.kernelTimeout = briefRun
	f.program.Shrink(shrinking, func(p *gen.Program) bool { return f.again(shrinking, hasty, newCase(p, f.config)) != nil })
	smaller := newCase(f.program, f.config)
	if failure := f.again(context.WithoutCancel(ctx), f.checker, smaller); failure != nil {
		finding.Failure, finding.Case = *failure, *smaller
	}
	return finding, finding.save()
}

// again returns how c fails, if that is as f did, and otherwise nil.
func (f *failed) again(ctx context.Context, checker Checker, c *Case) *Failure {
	if failure, ok := errors.AsType[*Failure](checker.Check(ctx, c)); ok && failure.Code == f.Code {
		return failure
	}
	return nil
}

// The files of a finding, beside its program.
const (
	findingFile  = "finding.json"
	ptxFile      = "kernel.ptx"
	inputFile    = "input.npy"
	expectedFile = "expected.npy"
)

func (f *Finding) save() error {
	err := os.MkdirAll(f.Folder, 0o777)
	write := func(name string, data []byte) {
		if data != nil {
			err = cmp.Or(err, files.Write(filepath.Join(f.Folder, name), data))
		}
	}
	write(f.fileName(), []byte(f.Source))
	write(ptxFile, f.PTX)
	for name, data := range map[string][]byte{inputFile: f.Input, expectedFile: f.Want, "actual.npy": f.Got} {
		if data != nil {
			write(name, npy.Array{Type: npy.Type{Kind: npy.Unsigned, Size: 4}, Shape: []int{len(data) / 4}, Data: data}.Encode())
		}
	}
	return cmp.Or(err, writeJSON(filepath.Join(f.Folder, findingFile), f))
}

// ReadFinding reads the folder of a finding. Its program may have been edited.
func ReadFinding(folder string) (*Finding, error) {
	f := &Finding{Folder: folder}
	if err := readJSON(filepath.Join(folder, findingFile), f, &f.Version); err != nil {
		return nil, err
	}
	source, err := os.ReadFile(f.SourcePath())
	if err != nil {
		return nil, err
	}
	f.Source = string(source)
	for name, data := range map[string]*[]byte{inputFile: &f.Input, expectedFile: &f.Want} {
		file, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		array, err := npy.Decode(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(folder, name), err)
		}
		*data = array.Data
	}
	return f, nil
}
