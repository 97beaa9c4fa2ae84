package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/explain"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint"
)

type verifyFlags struct {
	strict, minimum bool
	arch            string
	ignore          []string

	card  isa.Target
	lints lint.Options
}

func newVerifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [flags] PATH...",
		Short: "Find the errors and the likely faults in PTX",
		Long: `Find the errors and the likely faults in PTX.

An error is what ptxas refuses. A warning is code that assembles and is wrong;
it fails the run only with --strict. "ptxtool explain CODE" gives the rule
behind either.`,
		Example: `  ptxtool verify kernel.ptx
  ptxtool verify --strict --format github kernels/
  ptxtool verify --minimum kernel.ptx       which .version and .target does it need?
  ptxtool verify --arch sm_75 kernel.ptx    what keeps it from a Turing card?
  cuobjdump -ptx app | ptxtool verify -`,
		Args:             withUsage(cobra.MinimumNArgs(1)),
		PersistentPreRun: leavesNoTraces,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.settle(); err != nil {
				return err
			}
			return forEachPTX(cmd, args, cmd.OutOrStdout(), flags.verify)
		},
	}
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on a warning too")
	cmd.Flags().BoolVar(&flags.minimum, "minimum", false, "note the lowest .target and .version of each module, and what sets them")
	cmd.Flags().StringVar(&flags.arch, "arch", "", "also check that a card of this `target`, such as sm_75, can load the module")
	cmd.Flags().StringSliceVar(&flags.ignore, "ignore", nil, "leave out the warnings with these `codes`")
	addFormatFlag(cmd, report.SARIF, report.GitHub)
	return cmd
}

func (flags *verifyFlags) settle() (err error) {
	var known bool
	if flags.card, known = isa.ParseTarget(flags.arch); flags.arch != "" && !known {
		return fmt.Errorf("--arch takes a target such as sm_80 or sm_90a, and %q is none", flags.arch)
	}
	if flags.lints.Ignore, err = explain.LintCodes(flags.ignore); err != nil {
		return fmt.Errorf("--ignore: %w", err)
	}
	return nil
}

func (flags *verifyFlags) verify(path string, data []byte) outcome {
	linter := lint.New(flags.lints)
	var advice diag.List
	errors := verify.Stream(files.Name(path), data, verify.Options{Arch: flags.card, Visit: linter.Visit}, func(p *verify.Program) {
		if advice = append(advice, linter.Finish(p)...); flags.minimum {
			advice = append(advice, p.MinimumNotes()...)
		}
	})
	list := slices.Concat(errors, advice)
	list.Sort()
	return outcome{diagnostics: list, failed: flags.strict && list.Has(diag.Warning)}
}
