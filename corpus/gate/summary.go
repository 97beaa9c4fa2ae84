package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
)

// Verdict returns one line, such as "passed: 3 kernels, 1 launch".
func (r *Report) Verdict() string {
	parts := []string{counted(r.Kernels, "kernel", "kernels"), counted(r.Launches, "launch", "launches")}
	if r.KnownWarnings > 0 {
		parts = append(parts, counted(r.KnownWarnings, "known warning", "known warnings"))
	}
	n := len(r.Failures())
	failed := "failed: " + counted(n, "problem", "problems")
	switch {
	case n == 0:
		return "passed: " + strings.Join(parts, ", ")
	case r.Kernels == 0:
		return failed
	}
	return failed + " in " + strings.Join(parts, ", ")
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Summary returns the changes as a plain table, and the verdict.
func (r *Report) Summary() []byte {
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(r.Changes) > 0 {
		fmt.Fprintln(table, "file\tkernel\tfigure\told\tnew\tchange")
	}
	for _, c := range r.Changes {
		if c.Fails {
			c.Difference += " (fails)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", quoteIfNeeded(c.File), c.Kernel, c.Figure, c.Old, c.New, c.Difference)
	}
	table.Flush()
	fmt.Fprintln(&out, "gate", r.Verdict())
	return out.Bytes()
}

// JSON returns what Summary does, as one object on one line.
func (r *Report) JSON() []byte {
	text, _ := json.Marshal(struct { // these types always encode
		Passed        bool     `json:"passed"`
		Kernels       int      `json:"kernels"`
		Launches      int      `json:"launches"`
		KnownWarnings int      `json:"known_warnings"`
		Changes       []Change `json:"changes"`
	}{r.Passed(), r.Kernels, r.Launches, r.KnownWarnings, append([]Change{}, r.Changes...)})
	return append(text, '\n')
}
