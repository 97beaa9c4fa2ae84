// Package shell runs the commands that users give to the fuzzer and the reducer.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// ErrNotFound means that the shell could not find or start the command.
var ErrNotFound = errors.New("the shell cannot run the command")

// Result is how a command ended.
type Result struct {
	Stdout []byte
	Stderr string
	Status int // -1 after a signal
}

// How much of a command's standard output and standard error is kept.
const (
	MaxOutput    = 16 << 20
	maxComplaint = 4 << 10
)

// head keeps the start of what is written to it.
type head struct {
	kept  []byte
	limit int
}

func (h *head) Write(data []byte) (int, error) {
	h.kept = append(h.kept, data[:min(len(data), h.limit-len(h.kept))]...)
	return len(data), nil
}

// Run runs command with sh, and args as $1 and on. When it ends, or ctx does,
// so does every process that it started.
func Run(ctx context.Context, command string, stdin []byte, args ...string) (Result, error) {
	stdout, stderr := head{limit: MaxOutput}, head{limit: maxComplaint}
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", command, "sh"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(stdin), &stdout, &stderr, time.Second
	isolate(cmd)
	err := cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel() // it fails if nothing was left running
	}
	if ctx.Err() != nil || cmd.ProcessState == nil {
		return Result{}, errors.Join(ctx.Err(), err)
	}
	return Result{stdout.kept, strings.TrimSpace(string(stderr.kept)), cmd.ProcessState.ExitCode()}, nil
}

// NotFound reports whether the status is the shell's for a command that it could not start.
func (r Result) NotFound() bool { return r.Status == 126 || r.Status == 127 }

// Quote returns text as one word of a shell command.
func Quote(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Said returns the start of standard error, to follow a sentence.
func (r Result) Said() string {
	if r.Stderr == "" {
		return ""
	}
	first, _, _ := strings.Cut(r.Stderr, "\n")
	return fmt.Sprintf(": %.300s", first)
}
