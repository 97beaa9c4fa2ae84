package main

import (
	"io"
	"os"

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
