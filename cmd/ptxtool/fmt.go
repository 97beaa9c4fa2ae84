package main

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/internal/files"
)

type fmtFlags struct{ write, list, diff, canonical bool }

func newFmtCommand() *cobra.Command {
	var flags fmtFlags
	cmd := &cobra.Command{
		Use:   "fmt [flags] PATH...",
		Short: "Format PTX",
		Long: `Format PTX, and print it unless -w, -l or -d is given.

Formatting keeps every comment and never changes the machine code. A file with
a syntax error is reported and left alone.`,
		Example: `  ptxtool fmt kernel.ptx              print it formatted
  ptxtool fmt -w kernels/             rewrite every .ptx file under kernels/
  ptxtool fmt -d kernels/             in CI: fail, with a diff, unless all are formatted
  ptxtool fmt --canonical - < a.ptx   text that is fit for hashing or comparing`,
		Args:             withUsage(cobra.MinimumNArgs(1)),
		PersistentPreRun: leavesTracesIf(func() bool { return flags.write }),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.write && slices.Contains(args, files.Standard) {
				return usageError(cmd, errors.New("-w cannot rewrite standard input"))
			}
			return forEachPTX(cmd, args, cmd.ErrOrStderr(), flags.format)
		},
	}
	cmd.Flags().BoolVarP(&flags.write, "write", "w", false, "rewrite the files that differ")
	cmd.Flags().BoolVarP(&flags.list, "list", "l", false, "list the files that differ, and exit 1 if there are any")
	cmd.Flags().BoolVarP(&flags.diff, "diff", "d", false, "print how the files differ, and exit 1 if any does")
	cmd.Flags().BoolVar(&flags.canonical, "canonical", false, "drop comments and the author's layout, and spell each number one way")
	addFormatFlag(cmd)
	return cmd
}

func (flags *fmtFlags) format(path string, original []byte) (o outcome) {
	name := files.Name(path)
	formatted, diagnostics := emit.Format(name, original, flags.canonical)
	if o.diagnostics = diagnostics; diagnostics.Has(diag.Error) {
		return o
	}
	if !flags.write && !flags.list && !flags.diff {
		o.output = formatted
		return o
	}
	if bytes.Equal(original, formatted) {
		return o
	}
	o.failed = flags.list || flags.diff
	if flags.list {
		o.output = []byte(name + "\n")
	}
	if flags.diff {
		o.output = append(o.output, diff.Diff(name+".orig", original, name, formatted)...)
	}
	if flags.write {
		o.err = files.Write(path, formatted)
	}
	return o
}
