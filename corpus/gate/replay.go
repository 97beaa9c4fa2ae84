package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/launch"
)

// replayer repeats recorded launches on today's modules, never on the PTX that they hold.
type replayer struct {
	Options
	modules []*input
}

func (r replayer) replay(ctx context.Context, in *input) error {
	recording, err := launch.ReadRecording(in.path)
	if err != nil {
		return err
	}
	kernel := recording.Spec.Kernel
	s := subject{launchKind, in.file, kernel}
	in.places[s] = diag.Location{Position: diag.Position{File: in.path}}

	candidates := r.candidates(recording)
	switch {
	case len(candidates) == 0:
		d := diag.FileErrorf(in.path, MissingKernel, "kernel %s: no valid module among the inputs defines it, so its launch cannot be replayed", kernel)
		d.Remedy = fmt.Sprintf("give the gate the module too; the launch was recorded from %s", recording.Module)
		return diag.List{d}
	case len(candidates) > 1:
		d := diag.FileErrorf(in.path, MissingKernel, "kernel %s: both %s and %s define it", kernel, candidates[0].path, candidates[1].path)
		d.Remedy = "record the launch again from one of them, by that path"
		return diag.List{d}
	}
	module, err := launch.Load(candidates[0].path, nil, kernel, r.Compile)
	if err != nil {
		return err
	}
	outcome, err := recording.Replay(ctx, module, launch.Options{Timeout: cmp.Or(r.Timeout, DefaultTimeout), CPU: cpu.Options{Sanitize: true}})
	if err != nil {
		return cmp.Or(ctx.Err(), blameLaunch(in.path, kernel, err).Err())
	}
	in.figures[s] = figures{executed: int64(outcome.Instructions)}
	return nil
}

// candidates returns the modules with the recording's kernel whose paths end most like the recorded one.
func (r replayer) candidates(recording *launch.Recording) (best []*input) {
	recorded, longest := pathFromEnd(recording.Module), 0
	for _, m := range r.modules {
		if !slices.Contains(m.kernels, recording.Spec.Kernel) {
			continue
		}
		own, shared := pathFromEnd(m.path), 0
		for shared < min(len(own), len(recorded)) && own[shared] == recorded[shared] {
			shared++
		}
		if shared > longest {
			best, longest = nil, shared
		}
		if shared == longest {
			best = append(best, m)
		}
	}
	return best
}

// pathFromEnd splits a path that may have been written on another system.
func pathFromEnd(path string) []string {
	parts := strings.FieldsFunc(filepath.Clean(path), func(r rune) bool { return r == '/' || r == '\\' })
	slices.Reverse(parts)
	return parts
}

// blameLaunch names the kernel and the recording in each failure. Arguments that
// no longer fit the kernel are a failure too, and no mistake in using the gate.
func blameLaunch(path, kernel string, err error) (list diag.List) {
	if !errors.As(err, &list) {
		list = diag.List{diag.FileErrorf(path, launch.Mismatch, "the recorded launch no longer fits: %v", err)}
	}
	for i := range list {
		d, prefix := &list[i], "kernel "+kernel+": "
		d.Message = prefix + strings.TrimPrefix(d.Message, prefix)
		if d.File != path {
			d.Related = append(d.Related, diag.Related{Location: diag.Location{Position: diag.Position{File: path}}, Message: "in this launch"})
		}
	}
	return list
}
