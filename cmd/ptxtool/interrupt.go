package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// catchInterrupt is the PersistentPreRun of every command that declares no other.
func catchInterrupt(cmd *cobra.Command, _ []string) { cmd.SetContext(interruptible()) }

// leavesNoTraces is that of a command that writes no file and starts no process.
// Ctrl-C simply ends it, which saves the two threads that would catch it.
func leavesNoTraces(*cobra.Command, []string) {}

// leavesTracesIf is that of a command whose flags decide.
func leavesTracesIf(writes func() bool) func(*cobra.Command, []string) {
	return func(cmd *cobra.Command, args []string) {
		if writes() {
			catchInterrupt(cmd, args)
		}
	}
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
