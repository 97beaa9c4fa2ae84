package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/report"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// newReport returns a writer of diagnostics in the --format of cmd.
func newReport(cmd *cobra.Command, w io.Writer) *report.Writer {
	return report.NewWriter(w, formatOf(cmd), os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(w))
}

// printDiagnostics writes list to standard error.
func printDiagnostics(cmd *cobra.Command, list diag.List) error {
	w := newReport(cmd, cmd.ErrOrStderr())
	if err := w.Write(list); err != nil {
		return err
	}
	return w.Close()
}

// writeOutput writes data to a file, whole or not at all, or for "-" to standard output.
func writeOutput(cmd *cobra.Command, path string, data []byte) error {
	if path == files.Standard {
		_, err := cmd.OutOrStdout().Write(data)
		return err
	}
	return files.Write(path, data)
}

// progress shows how far a long job has come, on a terminal only.
type progress struct {
	cmd         *cobra.Command
	total, done int
	started     time.Time
	bar         *progressbar.ProgressBar
}

func newProgress(cmd *cobra.Command, total int) *progress {
	return &progress{cmd: cmd, total: total, started: time.Now()}
}

// step counts one piece of work. The bar appears once the job has lasted a moment.
func (p *progress) step() {
	const patience = 500 * time.Millisecond
	p.done++
	if out := p.cmd.ErrOrStderr(); p.bar == nil && p.done < p.total && time.Since(p.started) > patience && isTerminal(out) {
		p.bar = progressbar.NewOptions(p.total, progressbar.OptionSetWriter(out), progressbar.OptionShowCount(),
			progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(patience/5), progressbar.OptionSetDescription(p.cmd.Name()))
	}
	if p.bar != nil {
		_ = p.bar.Set(p.done) // a bar that cannot be drawn harms nothing
	}
}

// clear takes the bar off the screen until the next step, so that other output has the line.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
