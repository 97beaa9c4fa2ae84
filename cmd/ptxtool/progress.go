package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

// progress keeps one line on a terminal that says how far a long job has come.
// The libraries for this link net/http or text/template, which every command
// would pay for at start-up.
type progress struct {
	cmd         *cobra.Command
	total, done int
	next        time.Time // when the line may next be drawn
	shown       bool
}

// newProgress returns a line that appears once the job has lasted a moment.
func newProgress(cmd *cobra.Command, total int) *progress {
	return &progress{cmd: cmd, total: total, next: time.Now().Add(500 * time.Millisecond)}
}

// step counts one piece of work.
func (p *progress) step() {
	p.done++
	p.show("%d of %d", p.done, p.total)
}

// show replaces the line, unless it was drawn only just now.
func (p *progress) show(format string, args ...any) {
	if now := time.Now(); now.After(p.next) && isTerminal(p.cmd.ErrOrStderr()) {
		p.cmd.PrintErrf("\r%s: %s\x1b[K", p.cmd.Name(), fmt.Sprintf(format, args...))
		p.next, p.shown = now.Add(100*time.Millisecond), true
	}
}

// clear takes the line off the screen, so that other output can have it.
func (p *progress) clear() {
	if p.shown {
		p.cmd.PrintErr("\r\x1b[K")
		p.shown = false
	}
}
