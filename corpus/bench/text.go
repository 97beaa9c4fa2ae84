package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/corpus/gate"
	"github.com/ptxtool/ptxtool/corpus/reduce"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/diff"
	"github.com/ptxtool/ptxtool/verify/lint"
	"github.com/ptxtool/ptxtool/verify/stats"
)

// textJob is a job whose whole process is timed.
type textJob struct {
	name, input string
	args        []string                             // of ptxtool, before the input
	library     func(path string, text []byte) error // nil if the command is all there is
	peer        []string                             // its program is "" if it is not installed
}

func (s *session) textJobs() (jobs []textJob) {
	ptxas, llc, nvcc := find("PTXAS", "ptxas"), find("LLC", "llc-22"), find("NVCC", "nvcc")
	modules := []string{"saxpy.ptx", "wide/attention.ptx", "wide/sort.ptx", "large.ptx", "debug.ptx", "huge-function.ptx"}
	for _, job := range []textJob{{name: "verify", library: verifyText}, {name: "fmt", library: formatText}} {
		job.args = []string{job.name}
		for _, job.input = range modules {
			job.peer = []string{ptxas, "-arch=compute_80", "-c", "-o", "peer.out", job.input}
			jobs = append(jobs, job)
		}
		jobs = append(jobs, textJob{name: job.name, input: "5000-files", args: job.args})
	}
	for _, input := range []string{"kernels.ll", "large.ll", "debug.ll", "huge-function.ll"} {
		jobs = append(jobs, textJob{"compile", input, []string{"compile"}, compileText, []string{llc, "-O2", "-mcpu=sm_80", "-o", "-", input}})
	}
	jobs = append(jobs, textJob{"compile", "kernels.go", []string{"compile"}, compileText, []string{nvcc, "-arch=sm_80", "-ptx", "-o", "peer.out", "kernels.cu"}})
	for _, input := range []string{"saxpy.ptx", "large.ptx", "huge-function.ptx"} {
		jobs = append(jobs,
			textJob{name: "diff", input: input, args: []string{"diff", input}, library: diffText},
			textJob{name: "stats", input: input, args: []string{"stats"}, library: measureText},
			textJob{name: "gate", input: input, args: []string{"gate", "--update", "--baseline", "baseline"}, library: s.gateText})
	}
	jobs = append(jobs,
		textJob{name: "gate", input: "5000-files", args: []string{"gate", "--update", "--baseline", "baseline"}, library: s.gateText},
		textJob{name: "reduce", input: "wide/kernels.ptx", args: []string{"reduce", "--test", `grep -q shfl "$1"`, "-o", "reduced.ptx"}, library: s.reduceText})
	slices.SortStableFunc(jobs, func(a, b textJob) int { return strings.Compare(a.name, b.name) })
	return jobs
}

func (s *session) timeText(job textJob) error {
	if !s.wants(job.name, job.input) {
		return nil
	}
	if ok, err := s.prepare(job.input); err != nil || !ok {
		return err
	}
	path := s.path(job.input)
	text, _ := os.ReadFile(path) // a folder has none
	hasPeer := len(job.peer) > 0 && job.peer[0] != ""
	times, err := s.medians(
		func() (time.Duration, error) {
			return s.execute(slices.Concat([]string{s.Ptxtool}, job.args, []string{job.input}), nil)
		},
		func() (time.Duration, error) {
			if job.library == nil {
				return 0, nil
			}
			start := time.Now()
			err := job.library(path, text)
			return time.Since(start), err
		},
		func() (time.Duration, error) {
			if !hasPeer {
				return 0, nil
			}
			return s.execute(job.peer, nil)
		})
	if err != nil {
		return err
	}
	row := Row{Job: job.name, Input: job.input, Bytes: int64(len(text)), Command: times[0], Library: times[1]}
	if hasPeer {
		row.Peer, row.PeerTime, row.Speedup = filepath.Base(job.peer[0]), times[2], times[2].Seconds()/times[0].Seconds()
	}
	s.use(row)
	return nil
}

func verifyText(path string, text []byte) error {
	linter := lint.New(lint.Options{})
	var warnings diag.List
	errs := verify.Stream(path, text, verify.Options{Visit: linter.Visit}, func(p *verify.Program) { warnings = linter.Finish(p) })
	return append(errs, warnings...).Err()
}

func formatText(path string, text []byte) error {
	_, problems := emit.Format(path, text, false)
	return problems.Err()
}

func compileText(path string, _ []byte) error {
	module, err := codegen.CompilePath(path, codegen.Options{})
	if err == nil {
		emit.Module(module)
	}
	return err
}

func diffText(path string, text []byte) error {
	before, err := verify.Parse(path, text)
	if err != nil {
		return err
	}
	after, err := verify.Parse(path, text)
	if err == nil && len(diff.Programs(before, after, diff.Options{})) > 0 {
		err = errors.New(path + " differs from itself")
	}
	return err
}

func measureText(path string, text []byte) error {
	program, err := verify.Parse(path, text)
	if err == nil {
		stats.Kernels(program)
	}
	return err
}

func (s *session) gateText(path string, _ []byte) error {
	measured, err := gate.Measure(s.ctx, []string{path}, gate.Options{})
	if err != nil {
		return err
	}
	_, err = new(gate.Baseline).Update(measured)
	return err
}

func (s *session) reduceText(path string, text []byte) error {
	_, err := reduce.Reduce(s.ctx, path, text, func(_ context.Context, candidate []byte) (bool, error) {
		return strings.Contains(string(candidate), "shfl"), nil
	}, reduce.Options{})
	return err
}
