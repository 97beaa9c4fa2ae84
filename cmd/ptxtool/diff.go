package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/diff"
)

func newDiffCommand() *cobra.Command {
	var options diff.Options
	cmd := &cobra.Command{
		Use:   "diff [flags] OLD NEW",
		Short: "Show how two modules, or two folders of them, really differ",
		Long: `Show how two modules, or two folders of them, really differ.

Layout, comments, debug data and the names of registers and labels do not
count, so one inserted instruction shows as one line. The exit status is 0 if
nothing else differs, and otherwise 1.`,
		Example: `  ptxtool diff old.ptx new.ptx
  ptxtool diff --ignore-types llc19/ llc22/
  git show HEAD:k.ptx | ptxtool diff - k.ptx`,
		Args:             withUsage(cobra.ExactArgs(2)),
		PersistentPreRun: leavesNoTraces,
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == files.Standard && args[1] == files.Standard {
				return usageError(cmd, errors.New("only one side can be standard input"))
			}
			pairs, err := files.Pairs(args[0], args[1], ".ptx")
			if err != nil {
				return err
			}
			prepareHeap(args[0])
			return runBatch(cmd, pairs, cmd.ErrOrStderr(), func(pair files.Pair) outcome { return diffPair(cmd, pair, options) })
		},
	}
	cmd.Flags().BoolVar(&options.IgnoreTypes, "ignore-types", false, "take .b32, .u32, .s32 and .f32 as equal wherever they mean the same")
	addFormatFlag(cmd)
	return cmd
}

// readPrograms verifies the modules of a PTX file.
func readPrograms(cmd *cobra.Command, path string) ([]*verify.Program, error) {
	data, err := files.Read(path, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	return verify.ParseAll(files.Name(path), data)
}

func diffPair(cmd *cobra.Command, pair files.Pair, options diff.Options) outcome {
	var changes []diff.Change
	switch {
	case pair.Old == "":
		changes = []diff.Change{{Kind: "file", Name: pair.New, Status: diff.Added}}
	case pair.New == "":
		changes = []diff.Change{{Kind: "file", Name: pair.Old, Status: diff.Removed}}
	default:
		var before []*verify.Program
		var oldErr error
		var reading sync.WaitGroup
		reading.Go(func() { before, oldErr = readPrograms(cmd, pair.Old) })
		after, newErr := readPrograms(cmd, pair.New)
		if reading.Wait(); oldErr != nil || newErr != nil {
			return failure(oldErr, newErr)
		}
		changes = diff.Files(before, after, options)
	}
	if len(changes) == 0 {
		return outcome{}
	}

	var out bytes.Buffer
	oldName, newName := files.Name(cmp.Or(pair.Old, os.DevNull)), files.Name(cmp.Or(pair.New, os.DevNull))
	if formatOf(cmd) == report.JSON {
		err := report.NewJSONEncoder(&out).Encode(struct {
			Old     string        `json:"old"`
			New     string        `json:"new"`
			Changes []diff.Change `json:"changes"`
		}{oldName, newName, changes})
		return outcome{output: out.Bytes(), failed: true, err: err}
	}
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", oldName, newName)
	for _, change := range changes {
		out.WriteString(change.String())
	}
	return outcome{output: out.Bytes(), failed: true}
}
