// Ptxtool parses, verifies, formats, compiles to and runs NVIDIA's PTX.
// Run "ptxtool help" for its commands.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/launch"
)

// The exit statuses.
const (
	exitFaulty      = 1 // the input is faulty, differs, or faulted when run
	exitUsage       = 2 // wrong usage, or something is missing on this machine
	exitInterrupted = 130
)

// errFaulty ends a command with exitFaulty, when it has already said why.
var errFaulty = errors.New("the input is faulty")

// newRootCommand returns the command that runs args.
func newRootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "ptxtool",
		Short: "Verify, format, compile to and run NVIDIA PTX, with no toolkit and no GPU",
		Long: `Verify, format, compile to and run NVIDIA PTX, with no toolkit and no GPU.

A path may be a file, a folder, or - for standard input. The exit status is 0
when done, 1 when the input is faulty, differs or faults when run, and 2 for
wrong usage or something missing on this machine.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.PersistentPreRun = catchInterrupt
	all := commands()
	if len(args) > 0 && all[args[0]] != nil {
		root.AddCommand(all[args[0]]()) // building the others is a twentieth of a short run
		return root
	}
	for _, newCommand := range all {
		root.AddCommand(newCommand())
	}
	return root
}

func commands() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"verify":             newVerifyCommand,
		"explain":            newExplainCommand,
		"compile":            newCompileCommand,
		"generate":           newGenerateCommand,
		"fmt":                newFmtCommand,
		"diff":               newDiffCommand,
		"stats":              newStatsCommand,
		"gate":               newGateCommand,
		"run":                newRunCommand,
		"devices":            newDevicesCommand,
		"fuzz":               newFuzzCommand,
		"reduce":             newReduceCommand,
		"version":            newVersionCommand,
		launch.WorkerCommand: newWorkerCommand,
	}
}

func main() {
	deferCollection()
	os.Exit(conclude(newRootCommand(os.Args[1:]).ExecuteC()))
}

// conclude reports the error that cmd returned, and gives the exit status.
// A diag.List blames the input, and any other error the usage or the machine.
func conclude(cmd *cobra.Command, err error) int {
	var list diag.List
	switch {
	case err == nil:
		return 0
	case cmd.Context() != nil && cmd.Context().Err() != nil:
		fmt.Fprintln(os.Stderr, "ptxtool: interrupted")
		return exitInterrupted
	case errors.Is(err, errFaulty):
		return exitFaulty
	case errors.As(err, &list):
		_ = printDiagnostics(cmd, list) // if standard error fails, the status is all that is left
		return exitFaulty
	}
	fmt.Fprintf(os.Stderr, "ptxtool: %v\n", err)
	return exitUsage
}
