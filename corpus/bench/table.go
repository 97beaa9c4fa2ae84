package bench

import (
	"fmt"
	"strings"
	"time"
)

// Heading returns the head of a Markdown table for rows of r's kind.
func (r Row) Heading() string {
	if r.Instructions == 0 {
		return "| Job | Input | KB | Command, ms | Library, ms | Peer | Peer, ms | Speed-up |\n|---|---|--:|--:|--:|---|--:|--:|"
	}
	return "| Job | Kernel | Command, ms | Launch, ms | ns per instruction | Two threads | Peer | Peer, ms | Speed-up |\n|---|---|--:|--:|--:|--:|---|--:|--:|"
}

// String returns r as a row of that table.
func (r Row) String() string {
	cells := []string{r.Job, r.Input, number(float64(r.Bytes) / 1000), milliseconds(r.Command), milliseconds(r.Library)}
	if r.Instructions != 0 {
		cells = []string{r.Job, r.Input, milliseconds(r.Command), milliseconds(r.Library), number(float64(r.Library) / float64(r.Instructions)), times(r.TwoThreads)}
	}
	return "| " + strings.Join(append(cells, r.Peer, milliseconds(r.PeerTime), times(r.Speedup)), " | ") + " |"
}

// number keeps about as many digits as a timing has, and leaves out what was not measured.
func number(x float64) string {
	switch {
	case x == 0:
		return ""
	case x < 1:
		return fmt.Sprintf("%.2g", x)
	case x < 10:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

func milliseconds(d time.Duration) string { return number(d.Seconds() * 1000) }

func times(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return number(ratio) + "x"
}
