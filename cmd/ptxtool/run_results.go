package main

import (
	"bufio"
	"fmt"
	"io"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/internal/report"
)

func (r *running) verdict(agreement string, differences diag.List) error {
	if len(differences) > 0 {
		return differences
	}
	return printDiagnostics(r.cmd, diag.List{note("match", agreement)})
}

func (r *running) saveRecording(recording *launch.Recording) error {
	if r.record == "" {
		return nil
	}
	recording.ULPs = r.ulps
	return recording.Save(r.record)
}

// show prints the buffers that go nowhere else, and the time.
func (r *running) show(outcome launch.Outcome, midLine bool) error {
	out, asJSON := bufio.NewWriter(r.cmd.OutOrStdout()), formatOf(r.cmd) == report.JSON
	shown := outcome.Outputs
	if r.save != "" || r.recorded != nil || r.compare {
		shown = nil
	}
	if midLine && (shown != nil || r.time && asJSON) {
		fmt.Fprintln(out) // ends the kernel's last line
	}
	for _, output := range shown {
		showLine(r.cmd, out, launch.Listing{Output: output, All: r.all})
	}
	if r.time {
		r.showTime(out, outcome)
	}
	return out.Flush()
}

func (r *running) showTime(out io.Writer, outcome launch.Outcome) {
	if formatOf(r.cmd) != report.JSON {
		fmt.Fprintf(r.cmd.ErrOrStderr(), "kernel time: %v on %s (the quickest of %d)\n", outcome.Elapsed, outcome.Device, r.repeat)
		return
	}
	_ = report.NewJSONEncoder(out).Encode(struct { // an error stays in out
		Seconds      float64 `json:"kernel_seconds"`
		Launches     int     `json:"launches"`
		Device       string  `json:"device"`
		Instructions uint64  `json:"instructions,omitzero"`
	}{outcome.Elapsed.Seconds(), r.repeat, outcome.Device, outcome.Instructions})
}

func (r *running) saveOutputs(outputs []launch.Output) (err error) {
	for i := 0; r.save != "" && i < len(outputs) && err == nil; i++ {
		err = outputs[i].Save(r.save)
	}
	return err
}

// lastByte remembers whether the kernel ended its last line.
type lastByte struct {
	io.Writer
	last byte
}

func (w *lastByte) Write(text []byte) (int, error) {
	if len(text) > 0 {
		w.last = text[len(text)-1]
	}
	return w.Writer.Write(text)
}
