package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/files"
)

// outcome is what a command has to say about one file.
type outcome struct {
	diagnostics diag.List
	output      []byte // for standard output
	failed      bool   // although no diagnostic is an error
	err         error
}

// forEachPTX does a job for each PTX file that args name, in parallel. In a
// fixed order it writes their diagnostics to w and their output to standard
// output. One bad file does not keep the others from their turn.
func forEachPTX(cmd *cobra.Command, args []string, w io.Writer, job func(path string, data []byte) outcome) error {
	paths, err := files.Expand(args, ".ptx")
	if err != nil {
		return err
	}
	work := func(path string) outcome {
		data, err := files.Read(path, cmd.InOrStdin())
		if list := (diag.List{}); errors.As(err, &list) {
			return outcome{diagnostics: list}
		} else if err != nil {
			return outcome{err: err}
		}
		return job(path, data)
	}

	out, bar := newReport(cmd, w), newProgress(cmd, len(paths))
	var verdict error
	unfinished := 0
	err = files.InOrder(cmd.Context(), paths, work, func(o outcome) error {
		defer bar.step()
		if len(o.diagnostics) > 0 || len(o.output) > 0 || o.err != nil {
			bar.clear()
		}
		switch {
		case o.err != nil && len(paths) == 1:
			return o.err
		case o.err != nil:
			unfinished++
			cmd.PrintErrln("ptxtool:", o.err)
		case o.failed || o.diagnostics.Has(diag.Error):
			verdict = errFaulty
		}
		if err := out.Write(o.diagnostics); err != nil || len(o.output) == 0 {
			return err
		}
		return writeOutput(cmd, files.Standard, o.output)
	})
	bar.clear()
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	if unfinished > 0 {
		return fmt.Errorf("%d of %d files could not be read or written", unfinished, len(paths))
	}
	return verdict
}
