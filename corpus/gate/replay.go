package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/launch"
)

// replayer repeats recorded launches on today's modules, never on the PTX that they hold.
type replayer struct {
	Options
	definers map[string][]*input // of each kernel

	mutex    sync.Mutex
	last     *input
	loadLast func() (*launch.Module, error)
}

func newReplayer(opts Options, modules []*input) *replayer {
	r := &replayer{Options: opts, definers: map[string][]*input{}}
	for _, m := range modules {
		for _, kernel := range slices.Compact(slices.Sorted(slices.Values(m.kernels))) {
			r.definers[kernel] = append(r.definers[kernel], m)
		}
	}
	return r
}

func (r *replayer) replay(ctx context.Context, in *input) error {
	recording, err := launch.ReadRecording(in.path)
	if err != nil {
		return err
	}
	kernel := recording.Spec.Kernel
	s := subject{launchKind, in.file, kernel}
	in.places[s] = diag.Location{Position: diag.Position{File: in.path}}

	candidates := r.candidates(in, recording)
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
	module, err := r.load(candidates[0], kernel)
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

// candidates returns the modules with the recording's kernel whose paths end most
// like the recorded one, and of those the nearest to the recording.
func (r *replayer) candidates(in *input, recording *launch.Recording) (best []*input) {
	var highest [2]int
	for _, m := range r.definers[recording.Spec.Kernel] {
		score := [2]int{sharedEnd(filepath.Clean(m.path), filepath.Clean(recording.Module)), sharedFolders(m.file+"/", in.file)}
		switch slices.Compare(score[:], highest[:]) {
		case 1:
			best, highest = []*input{m}, score
		case 0:
			best = append(best, m)
		}
	}
	return best
}

// load reads or compiles a module once for a run of launches that share it, and holds no other.
func (r *replayer) load(m *input, kernel string) (*launch.Module, error) {
	r.mutex.Lock()
	if r.last != m || m.modules > 1 {
		r.last, r.loadLast = m, sync.OnceValues(func() (*launch.Module, error) { return launch.Load(m.path, nil, kernel, r.Compile) })
	}
	load := r.loadLast
	r.mutex.Unlock()
	return load()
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
