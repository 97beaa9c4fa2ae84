package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/verify/explain"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [CODE | INSTRUCTION | REGISTER]",
		Short: "Print the rule behind a diagnostic, or the forms of an instruction",
		Long: `Print the rule behind a diagnostic, or the forms of an instruction.

The forms come from the table that verify checks against. With no argument,
list every code and instruction.`,
		Example: `  ptxtool explain operand-type
  ptxtool explain shfl
  ptxtool explain mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
  ptxtool explain %laneid`,
		Args: withUsage(cobra.MaximumNArgs(1)),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return explain.Names(), cobra.ShellCompDirectiveNoFileComp
		},
		PersistentPreRun: leavesNoTraces,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := explain.Page(strings.Join(args, ""))
			if err != nil {
				return err
			}
			return writeOutput(cmd, files.Standard, []byte(text))
		},
	}
}
