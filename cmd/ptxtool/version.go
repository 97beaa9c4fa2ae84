package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release build.
var version string

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:              "version",
		Short:            "Print the version of ptxtool",
		Args:             withUsage(cobra.NoArgs),
		PersistentPreRun: leavesNoTraces,
		RunE: func(cmd *cobra.Command, _ []string) error {
			release := version
			if build, ok := debug.ReadBuildInfo(); ok && release == "" {
				release = build.Main.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "ptxtool %s %s %s/%s\n", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
