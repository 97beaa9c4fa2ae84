package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// writeAnnotation writes d as a workflow command of GitHub Actions.
func writeAnnotation(out io.Writer, d diag.Diagnostic) {
	command := [...]string{diag.Error: "error", diag.Warning: "warning", diag.Note: "notice"}[d.Severity]
	properties := "title=" + escapeProperty(string(d.Code))
	if d.File != "" {
		properties += ",file=" + escapeProperty(filepath.ToSlash(d.File))
	}
	if d.Line > 0 {
		properties += fmt.Sprintf(",line=%d", d.Line)
	}
	if d.Column > 0 {
		properties += fmt.Sprintf(",col=%d", d.Column)
	}
	message := fullMessage(d)
	for _, related := range d.Related {
		message += fmt.Sprintf("\n%s: %s", related.Position, related.Message)
	}
	fmt.Fprintf(out, "::%s %s::%s\n", command, properties, escapeData(message))
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}
