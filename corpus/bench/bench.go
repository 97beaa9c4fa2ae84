// Package bench times each feature of ptxtool, through the command and through
// the library, beside the programs that do the same job. A peer that is not
// installed is left out.
package bench

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// Options say what to time.
type Options struct {
	Ptxtool string         // the binary
	Only    *regexp.Regexp // matched against "job/input"; nil for all
	Runs    int            // of each job, for a median; 0 means 5
}

// Row is the timing of one job on one input.
type Row struct {
	Job, Input string
	Bytes      int64         // of the input, if it is text
	Command    time.Duration // user and system time of the process
	Library    time.Duration // wall time of the call, or of the launch alone

	Peer     string
	PeerTime time.Duration
	Speedup  float64 // the peer's time over ours, measured alike

	// Of a launch.
	Instructions uint64
	TwoThreads   float64 // the speed-up over one
}

// Run hands each Row to use as soon as it is measured.
func Run(ctx context.Context, opts Options, use func(Row)) (err error) {
	opts.Runs = cmp.Or(max(opts.Runs, 0), 5)
	s := &session{Options: opts, ctx: ctx, use: use}
	if s.Ptxtool, err = filepath.Abs(opts.Ptxtool); err != nil {
		return err
	}
	if s.folder, err = os.MkdirTemp("", "ptxtool-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(s.folder)
	if err := s.unpack(); err != nil {
		return err
	}
	for _, job := range s.textJobs() {
		if err := s.timeText(job); err != nil {
			return err
		}
	}
	return s.timeLaunches()
}

// session is one Run. Its folder holds the inputs, and is where commands run.
type session struct {
	Options
	ctx    context.Context
	use    func(Row)
	folder string
}

func (s *session) wants(job, input string) bool {
	return s.Only == nil || s.Only.MatchString(job+"/"+input)
}

func (s *session) path(name string) string { return filepath.Join(s.folder, name) }

// find returns the program that the variable or else PATH gives, or "".
func find(variable, program string) string {
	path, _ := exec.LookPath(cmp.Or(os.Getenv(variable), program))
	return path
}
