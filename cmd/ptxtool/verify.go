package main

import (
	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/verify"
)

type verifyFlags struct{ strict bool }

func newVerifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [flags] PATH...",
		Short: "Find the errors and the likely faults in PTX",
		Long: `Find the errors and the likely faults in PTX.

An error is what ptxas refuses. A warning is code that assembles and is wrong;
it fails the run only with --strict.`,
		Example: `  ptxtool verify kernel.ptx
  ptxtool verify --strict --format github kernels/
  cuobjdump -ptx app | ptxtool verify -`,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forEachPTX(cmd, args, cmd.OutOrStdout(), flags.verify)
		},
	}
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on a warning too")
	addFormatFlag(cmd, report.SARIF, report.GitHub)
	return cmd
}

func (flags *verifyFlags) verify(path string, data []byte) outcome {
	file, list := grammar.Parse(files.Name(path), data)
	for _, module := range file.Modules {
		_, found := verify.Check(module, verify.Options{})
		list = append(list, found...)
	}
	list.Sort()
	return outcome{diagnostics: list, failed: flags.strict && list.Has(diag.Warning)}
}
