package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A fatal error, such as a stack overflow, cannot be recovered from. So each worker
// keeps the bytes of its program in a file, which outlives only such an end.
type flight struct{ *os.File }

func (c Campaign) flightPrefix() string {
	return strings.TrimSuffix(filepath.Base(c.statePath()), "json") + "running-"
}

func (c Campaign) newFlight() (flight, error) {
	file, err := os.CreateTemp(filepath.Join(c.Folder, stateFolder), c.flightPrefix())
	return flight{file}, err
}

func (f flight) note(data []byte) error {
	_, err := f.WriteAt(data, 0)
	return cmp.Or(err, f.Truncate(int64(len(data))))
}

func (f flight) end() {
	_ = f.Close()
	_ = os.Remove(f.Name()) // if it stays, its program is only checked once more
}

// retryUnfinished checks, one at a time, the programs under way when an earlier run died.
// Each is saved as a finding first, so the one that ends this run too is left behind.
func (r *running) retryUnfinished(ctx context.Context) error {
	entries, err := os.ReadDir(filepath.Join(r.Folder, stateFolder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), r.flightPrefix()) {
			continue
		}
		path := filepath.Join(r.Folder, stateFolder, entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		folder := filepath.Join(r.Folder, findingsFolder, fmt.Sprintf("%.12s-unfinished", inputName(data)))
		r.counts.Unfinished = folder
		r.report()
		r.counts.Unfinished = ""
		err = r.try(ctx, ctx, job{data: data, replayed: true, before: func(c *Case) error {
			return newFinding(folder, fail(Crash, "the process ended while it checked this program"), c, r.Against).save()
		}})
		if _, found := errors.AsType[*failed](err); err == nil || found {
			err = cmp.Or(err, errors.Join(os.RemoveAll(folder), os.Remove(path)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
