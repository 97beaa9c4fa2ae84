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

	mutex  sync.Mutex
	loaded map[source]*loaded
}

// source is a module: an input, and one of its kernels if it holds several modules.
type source struct {
	*input
	kernel string
}

func sourceOf(m *input, kernel string) source {
	if m.modules <= 1 {
		kernel = ""
	}
	return source{m, kernel}
}

// loaded is a module that is read or compiled once, and held while launches wait for it.
type loaded struct {
	load    func() (*launch.Module, error)
	waiting []*input
}

func newReplayer(opts Options, modules []*input) *replayer {
	r := &replayer{Options: opts, definers: map[string][]*input{}, loaded: map[source]*loaded{}}
	for _, m := range modules {
		for _, kernel := range slices.Compact(slices.Sorted(slices.Values(m.kernels))) {
			r.definers[kernel] = append(r.definers[kernel], m)
		}
	}
	return r
}

// order returns the launches with those of one module together, so that few modules are held at once.
func (r *replayer) order(launches []*input) (ordered []*input) {
	var groups []*loaded
	for _, in := range launches {
		recording, err := launch.PeekRecording(in.path)
		var candidates []*input
		if err == nil {
			candidates = r.candidates(in, recording)
		}
		if len(candidates) != 1 {
			ordered = append(ordered, in) // replay says what is wrong
			continue
		}
		s := sourceOf(candidates[0], recording.Spec.Kernel)
		if r.loaded[s] == nil {
			r.loaded[s] = r.loader(s)
			groups = append(groups, r.loaded[s])
		}
		r.loaded[s].waiting = append(r.loaded[s].waiting, in)
	}
	for _, group := range groups {
		ordered = append(ordered, group.waiting...)
	}
	return ordered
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
	module, err := r.load(sourceOf(candidates[0], kernel))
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

func (r *replayer) loader(s source) *loaded {
	return &loaded{load: sync.OnceValues(func() (*launch.Module, error) { return launch.Load(s.path, nil, s.kernel, r.Compile) })}
}

func (r *replayer) load(s source) (*launch.Module, error) {
	r.mutex.Lock()
	l := cmp.Or(r.loaded[s], r.loader(s))
	if len(l.waiting) > 1 {
		l.waiting = l.waiting[1:]
	} else {
		delete(r.loaded, s)
	}
	r.mutex.Unlock()
	return l.load()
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
