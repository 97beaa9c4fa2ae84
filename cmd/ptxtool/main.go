// Ptxtool parses, verifies, formats, compiles to and runs NVIDIA's PTX.
// Run "ptxtool help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// The exit statuses.
const (
	exitFaulty      = 1 // the input is faulty, differs, or faulted when run
	exitUsage       = 2 // wrong usage, or something is missing on this machine
	exitInterrupted = 130
)

// errFaulty ends a command with exitFaulty, when it has already said why.
var errFaulty = errors.New("the input is faulty")

func newRootCommand() *cobra.Command {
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
	root.AddCommand(
		newVerifyCommand(),
		newExplainCommand(),
		newCompileCommand(),
		newGenerateCommand(),
		newFmtCommand(),
		newDiffCommand(),
		newStatsCommand(),
		newGateCommand(),
		newRunCommand(),
		newDevicesCommand(),
		newWorkerCommand(),
		newFuzzCommand(),
		newReduceCommand(),
		newVersionCommand(),
	)
	return root
}

func main() {
	deferCollection()
	ctx := interruptible()
	cmd, err := newRootCommand().ExecuteContextC(ctx)
	os.Exit(conclude(ctx, cmd, err))
}

// conclude reports the error that cmd returned, and gives the exit status.
// A diag.List blames the input, and any other error the usage or the machine.
func conclude(ctx context.Context, cmd *cobra.Command, err error) int {
	var list diag.List
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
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

// interruptible returns a context that Ctrl-C cancels. A command that cannot
// notice, being blocked on its input, is ended a moment later.
func interruptible() context.Context {
	const grace = 3 * time.Second
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		restore() // so that a second Ctrl-C ends the process at once
		time.Sleep(grace)
		os.Exit(exitInterrupted)
	})
	return ctx
}
