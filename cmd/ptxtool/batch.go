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

// failure is the outcome of errors, of which any may be nil or a diag.List.
func failure(errs ...error) (o outcome) {
	for _, err := range errs {
		if list := (diag.List{}); errors.As(err, &list) {
			o.diagnostics = append(o.diagnostics, list...)
		} else {
			o.err = errors.Join(o.err, err)
		}
	}
	return o
}

// forEachPTX is runBatch on the contents of the PTX files that args name.
func forEachPTX(cmd *cobra.Command, args []string, w io.Writer, job func(path string, data []byte) outcome) error {
	paths, err := files.Expand(args, ".ptx")
	if err != nil {
		return err
	}
	if len(paths) == 1 {
		prepareHeap(paths[0])
	}
	return runBatch(cmd, paths, w, func(path string) outcome {
		data, err := files.Read(path, cmd.InOrStdin())
		if err != nil {
			return failure(err)
		}
		return job(path, data)
	})
}

// runBatch does the jobs in parallel. In their order it writes the diagnostics
// to w and the output to standard output. One bad file does not keep the others
// from their turn.
func runBatch[Job any](cmd *cobra.Command, jobs []Job, w io.Writer, work func(Job) outcome) error {
	out, bar := newReport(cmd, w), newProgress(cmd, len(jobs))
	var verdict error
	unfinished := 0
	err := files.InOrder(cmd.Context(), jobs, work, func(o outcome) error {
		defer bar.step()
		if len(o.diagnostics) > 0 || len(o.output) > 0 || o.err != nil {
			bar.clear()
		}
		switch {
		case o.err != nil && len(jobs) == 1:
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
		return fmt.Errorf("%d of %d files could not be read or written", unfinished, len(jobs))
	}
	return verdict
}
