package reduce

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/ptxtool/ptxtool/corpus/internal/shell"
)

// Command returns a Test that runs a shell command with the path of the candidate
// as $1. Each candidate is in a folder of its own, and has the given file name.
// One that outlasts the time limit is not interesting.
//
// The first call is taken to be for the input, and its error says why that failed.
func Command(command, fileName string, limit time.Duration) Test {
	var called atomic.Bool
	return func(ctx context.Context, candidate []byte) (bool, error) {
		folder, err := os.MkdirTemp("", "ptxtool-reduce-")
		if err != nil {
			return false, err
		}
		defer os.RemoveAll(folder)
		path := filepath.Join(folder, fileName)
		if err := os.WriteFile(path, candidate, 0o666); err != nil {
			return false, err
		}
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		result, err := shell.Run(limited, command, nil, path)
		switch first, late := !called.Swap(true), errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil; {
		case late && first:
			return false, fmt.Errorf("%w: it took more than %v", ErrBoring, limit)
		case late:
			return false, nil
		case first && result.NotFound():
			return false, fmt.Errorf("%w: %s", shell.ErrNotFound, result.Stderr)
		case first && result.Status != 0:
			return false, fmt.Errorf("%w: it exited with status %d%s", ErrBoring, result.Status, result.Said())
		}
		return err == nil && result.Status == 0, err
	}
}
