// Package report writes diagnostics for people and for programs.
package report

import (
	"bufio"
	"io"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Format names a way to write diagnostics.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"   // an object on each line
	SARIF  Format = "sarif"  // one SARIF 2.1.0 log
	GitHub Format = "github" // workflow commands, which annotate a pull request
)

// Writer writes diagnostics in one Format.
type Writer struct {
	out    *bufio.Writer
	format Format
	color  bool
	held   diag.List // for a format that is one document
}

// NewWriter returns a Writer that must be closed. Only Text has colour.
func NewWriter(out io.Writer, format Format, color bool) *Writer {
	return &Writer{out: bufio.NewWriter(out), format: format, color: color}
}

// Write writes the diagnostics, or keeps them for Close if the format needs all at once.
func (w *Writer) Write(list diag.List) error {
	for _, d := range list {
		switch w.format {
		case JSON:
			if err := writeJSON(w.out, d); err != nil {
				return err
			}
		case SARIF:
			w.held = append(w.held, d)
		case GitHub:
			writeAnnotation(w.out, d)
		default:
			w.writeText(d)
		}
	}
	return w.out.Flush()
}

// Close ends the report.
func (w *Writer) Close() error {
	if w.format == SARIF {
		if err := writeSARIF(w.out, w.held); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

// fullMessage joins all that d says, for formats with one field of text.
func fullMessage(d diag.Diagnostic) string {
	text := d.Message
	if d.Origin.File != "" {
		text += "\ncompiled from " + d.Origin.String()
	}
	if d.Remedy != "" {
		text += "\n" + d.Remedy
	}
	return text
}
