package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/corpus/fuzz"
	"github.com/ptxtool/ptxtool/internal/report"
)

type fuzzFlags struct {
	fuzz.Campaign
	shard, replay string
	noPeers       bool
}

func newFuzzCommand() *cobra.Command {
	var flags fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz [flags]",
		Short: "Test a compiler on random kernels",
		Long: `Test ptxtool's back end, or with --against any compiler from LLVM IR to PTX.

Each random kernel is compiled, verified and run under the sanitizer, and its
output is compared with that of an independent evaluator. A sample also goes to
ptxas, a GPU and the Go compiler, where they are present.

The first failure is reduced and saved in the corpus folder, and the exit status
is 1. A later run with that folder checks its failures again, and then goes on
from where the last run stopped.`,
		Example: `  ptxtool fuzz --time 10m
  ptxtool fuzz --against 'llc-22 -mcpu=sm_80'
  ptxtool fuzz --seed "$BUILD" --shard 2/8       one job of a CI matrix
  ptxtool fuzz --replay fuzz-corpus/findings/3f2a91c07b1d`,
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.validate(cmd); err != nil {
				return usageError(cmd, err)
			}
			if !flags.noPeers {
				flags.Peers = fuzz.FindPeers()
			}
			if flags.replay != "" {
				return flags.replayFinding(cmd)
			}
			return flags.fuzz(cmd)
		},
	}
	f := cmd.Flags()
	f.DurationVar(&flags.Time, "time", time.Minute, "how long to fuzz; 0 means until interrupted")
	f.Uint64Var(&flags.Seed, "seed", 1, "which sequence of programs to test")
	f.StringVar(&flags.shard, "shard", "1/1", "test only part `I/N` of the sequence, with I from 1 to N")
	f.StringVar(&flags.Folder, "corpus", "fuzz-corpus", "the `folder` for findings, inputs to replay, and the place to resume from")
	f.StringVar(&flags.Against, "against", "", "a shell `command` that reads LLVM IR and writes PTX")
	f.StringVar(&flags.replay, "replay", "", "check only the finding in this `folder`")
	f.DurationVar(&flags.Timeout, "timeout", fuzz.DefaultTimeout, "the limit for one program")
	f.IntVarP(&flags.Jobs, "jobs", "j", 0, "how many programs are checked at once (default: one for each processor)")
	f.IntVar(&flags.Sample, "sample", fuzz.DefaultSample, "give one program in `N` every check, with ptxas, a GPU and the Go compiler")
	f.BoolVar(&flags.noPeers, "no-peers", false, "do not use ptxas, a GPU or the Go compiler")
	addFormatFlag(cmd)
	return cmd
}

func (flags *fuzzFlags) validate(cmd *cobra.Command) error {
	first, second, _ := strings.Cut(flags.shard, "/")
	i, errFirst := strconv.Atoi(first)
	n, errSecond := strconv.Atoi(second)
	switch {
	case errFirst != nil || errSecond != nil || n < 1 || i < 0 || i > n:
		return fmt.Errorf("--shard is I/N with I from 1 to N, not %q", flags.shard)
	case flags.Time < 0 || flags.Jobs < 0:
		return errors.New("--time and --jobs cannot be below zero")
	case flags.Timeout <= 0 || flags.Sample <= 0:
		return errors.New("--timeout and --sample must be above zero")
	case cmd.Flags().Changed("against") && strings.TrimSpace(flags.Against) == "":
		return errors.New("--against needs a command")
	}
	// 0/N is N/N, so that a matrix which counts from 0 also covers every part.
	flags.Shard, flags.Shards = (i+n-1)%n, n
	return nil
}

func (flags *fuzzFlags) fuzz(cmd *cobra.Command) error {
	start, line := time.Now(), newProgress(cmd, 0)
	var elapsed time.Duration
	flags.Progress = func(c fuzz.Counts) {
		switch elapsed = time.Since(start); {
		case c.Unfinished != "":
			line.clear()
			cmd.PrintErrln("an earlier run died; checking what it was at, saved in", c.Unfinished)
		case c.Shrinking:
			line.next = time.Time{}
			line.show("reducing a failure")
		default:
			line.show("%d programs, %.0f a second", c.Programs, float64(c.Programs)/elapsed.Seconds())
		}
	}
	counts, finding, err := flags.Run(cmd.Context())
	if line.clear(); err != nil && finding != nil {
		return fmt.Errorf("a program failed (%s), but: %w", finding.Message, err)
	} else if err != nil {
		return err
	}
	if formatOf(cmd) == report.JSON {
		err = report.NewJSONEncoder(cmd.OutOrStdout()).Encode(counts)
	} else {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d programs passed in %v, %.0f a second; from the corpus %d, checked by ptxas %d, by a GPU %d, by the Go compiler %d\n",
			counts.Programs, elapsed.Round(100*time.Millisecond), float64(counts.Programs)/max(elapsed.Seconds(), 1e-3),
			counts.Replayed, counts.Agreed.Ptxas, counts.Agreed.GPU, counts.Agreed.Go)
	}
	if finding != nil {
		return findingDiagnostic(finding)
	}
	return errors.Join(err, cmd.Context().Err())
}

func (flags *fuzzFlags) replayFinding(cmd *cobra.Command) error {
	finding, err := fuzz.ReadFinding(flags.replay)
	if err != nil {
		return err
	}
	if finding.SM == 0 && flags.Against == "" {
		return usageError(cmd, fmt.Errorf("this finding is about another compiler, which --against must name: %s", finding.Replay))
	}
	err = flags.Check(cmd.Context(), &finding.Case)
	if failure, ok := errors.AsType[*fuzz.Failure](err); ok {
		finding.Failure = *failure
		return findingDiagnostic(finding)
	} else if err == nil {
		cmd.PrintErrln(finding.SourcePath(), "passes")
	}
	return err
}

func findingDiagnostic(f *fuzz.Finding) diag.List {
	d := diag.FileErrorf(f.SourcePath(), f.Code, "%s", f.Message)
	d.Remedy = "to replay it, run: " + f.Replay
	return diag.List{d}
}
