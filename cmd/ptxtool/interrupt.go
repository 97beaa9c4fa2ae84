package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/internal/files"
)

// leavesTraces reports whether cmd may write a file or start a process. The
// others are simply ended by Ctrl-C, and save the two threads that catch it.
func leavesTraces(cmd *cobra.Command) bool {
	switch cmd.Name() {
	case "verify", "explain", "diff", "version":
		return false
	case "fmt":
		return cmd.Flags().Changed("write")
	case "compile":
		return cmd.Flag("output").Value.String() != files.Standard
	}
	return true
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
