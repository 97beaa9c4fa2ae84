package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/internal/report"
)

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("want one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// addChoiceFlag adds a flag that takes one of allowed, by default the first.
func addChoiceFlag(cmd *cobra.Command, name, usage string, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	cmd.Flags().Var(c, name, usage)
	// This fails only for a flag that does not exist or has a function already.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

// addFormatFlag adds --format, which takes text, json and any more that are given.
func addFormatFlag(cmd *cobra.Command, more ...report.Format) {
	allowed := []string{string(report.Text), string(report.JSON)}
	for _, format := range more {
		allowed = append(allowed, string(format))
	}
	addChoiceFlag(cmd, "format", "the form of the output", allowed...)
}

// formatOf returns the value of --format, or Text if cmd has no such flag.
func formatOf(cmd *cobra.Command) report.Format {
	if flag := cmd.Flags().Lookup("format"); flag != nil {
		return report.Format(flag.Value.String())
	}
	return report.Text
}

// usageError adds the way to the help to an error in flags or arguments.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nRun '%s --help' for more", err, cmd.UseLine(), cmd.CommandPath())
}

// withUsage makes a check of the arguments fail with a usageError.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}
