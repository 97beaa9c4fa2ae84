package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// ANSI styles.
const (
	bold    = "1"
	red     = "1;31"
	green   = "1;32"
	magenta = "1;35"
	cyan    = "1;36"
)

// margin is how much of a long source line is shown on each side of the caret.
const margin = 100

func (w *Writer) paint(style, text string) string {
	if !w.color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (w *Writer) writeText(d diag.Diagnostic) {
	w.writeHeading(d.Location, d.Severity, fmt.Sprintf("%s [%s]", d.Message, d.Code))
	if d.Origin.File != "" {
		fmt.Fprintf(w.out, "  compiled from %s\n", printable(d.Origin.String()))
	}
	if d.Remedy != "" {
		fmt.Fprintf(w.out, "  %s %s\n", w.paint(cyan, "help:"), strings.ReplaceAll(printable(d.Remedy), "\n", "\n        "))
	}
	for _, related := range d.Related {
		w.writeHeading(related.Location, diag.Note, related.Message)
	}
}

func (w *Writer) writeHeading(at diag.Location, severity diag.Severity, message string) {
	if place := at.Position.String(); place != "" {
		fmt.Fprintf(w.out, "%s ", w.paint(bold, printable(place)+":"))
	}
	style := [...]string{diag.Error: red, diag.Warning: magenta, diag.Note: cyan}[severity]
	fmt.Fprintf(w.out, "%s %s\n", w.paint(style, severity.String()+":"), strings.ReplaceAll(printable(message), "\n", "\n  "))
	if strings.TrimSpace(at.Excerpt) != "" {
		w.writeExcerpt(at)
	}
}

func (w *Writer) writeExcerpt(at diag.Location) {
	column := min(max(at.Column-1, 0), len(at.Excerpt))
	before, after := strings.TrimLeft(at.Excerpt[:column], " \t"), at.Excerpt[column:]
	if len(before) > margin {
		before = "..." + before[len(before)-margin:]
	}
	if len(after) > margin {
		after = after[:margin] + "..."
	}
	fmt.Fprintf(w.out, "    %s\n", printable(before+after))
	if at.Column > 0 {
		marked := utf8.RuneCountInString(after[:min(at.Length, len(after))])
		fmt.Fprintf(w.out, "    %*s%s\n", utf8.RuneCountInString(before), "", w.paint(green, "^"+strings.Repeat("~", max(marked-1, 0))))
	}
}

// printable keeps the input's control characters from reaching a terminal, and makes a tab one column wide.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r != '\n' && unicode.IsControl(r):
			return utf8.RuneError
		}
		return r
	}, text)
}
