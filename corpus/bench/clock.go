package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// execute runs a command, and returns its user and system time. Its output goes to stdout, unless that is nil.
func (s *session) execute(argv []string, stdout io.Writer) (time.Duration, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.folder, stdout, &stderr
	cmd.Env = append(os.Environ(), "POCL_MAX_PTHREAD_COUNT=1", "OCLGRIND_NUM_THREADS=1")
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%.2000s", strings.Join(argv, " "), err, &stderr)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

// medians calls the timers in turns, so that a change in the machine's load falls on all alike.
func (s *session) medians(timers ...func() (time.Duration, error)) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(timers))
	for range s.Runs {
		for i, timer := range timers {
			took, err := timer()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], took)
		}
	}
	medians := make([]time.Duration, len(timers))
	for i, list := range samples {
		slices.Sort(list)
		medians[i] = list[len(list)/2]
	}
	return medians, nil
}
