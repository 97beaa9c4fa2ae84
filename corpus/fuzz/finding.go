package fuzz

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"path/filepath"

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

// shrinkAndSave saves the finding at once, and again when it is smaller. The end
// of the campaign's time does not cut that short, but an interrupt does.
func (f *failed) shrinkAndSave(ctx context.Context, folder string) (*Finding, error) {
	name := fmt.Sprintf("%x", sha1.Sum(f.data)) // as go-fuzz names its files
	finding := &Finding{Version: formatVersion, Failure: *f.Failure, Case: *newCase(f.program, f.config)}
	finding.Folder = filepath.Join(folder, "findings", name[:12])
	finding.Replay = "ptxtool fuzz --replay " + shell.Quote(finding.Folder)
	if f.checker.Against != "" {
		finding.Replay += " --against " + shell.Quote(f.checker.Against)
	}
	crashers := filepath.Join(folder, crashersFolder)
	err := cmp.Or(os.MkdirAll(crashers, 0o777), files.Write(filepath.Join(crashers, name), f.data), finding.save())
	if err != nil || f.Code == Hang {
		return finding, err
	}
	shrinking, stop := context.WithTimeout(context.WithoutCancel(ctx), maxShrinkTime)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			stop()
		}
	})()
	f.program.Shrink(shrinking, func(p *gen.Program) bool {
		c := newCase(p, f.config)
		failure, ok := errors.AsType[*Failure](f.checker.Check(shrinking, c))
		if ok = ok && failure.Code == f.Code; ok {
			finding.Failure, finding.Case = *failure, *c
		}
		return ok
	})
	return finding, finding.save()
}

// The files of a finding, beside its program.
const (
	findingFile  = "finding.json"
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
	write("kernel.ptx", f.PTX)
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
