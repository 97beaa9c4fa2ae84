package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/corpus/reduce"
	"github.com/ptxtool/ptxtool/internal/files"
)

type reduceFlags struct {
	test, output string
	timeout      time.Duration
	jobs         int
}

func newReduceCommand() *cobra.Command {
	var flags reduceFlags
	cmd := &cobra.Command{
		Use:   "reduce --test 'COMMAND' [-o OUT] INPUT",
		Short: "Shrink PTX or LLVM IR while a test holds",
		Long: `Shrink a PTX module or a file of LLVM IR for as long as a test holds.

COMMAND runs in a shell with the path of a candidate as $1, and exits 0 while the
candidate is still interesting. If the input is valid, so is every candidate.
OUT always holds the best result so far, so it is safe to stop with Ctrl-C.`,
		Example: `  ptxtool reduce --test 'ptxas -arch=sm_90 "$1" -o /dev/null 2>&1 | grep -q Internal' big.ptx
  ptxtool reduce --test 'llc-22 "$1" -o /dev/null 2>&1 | grep -q "Cannot select"' -o small.ll big.ll`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.test == "" || flags.timeout <= 0 || flags.jobs < 0 {
				return usageError(cmd, errors.New("--test needs a command, and --timeout and --jobs must be above zero"))
			}
			return flags.reduce(cmd, args[0])
		},
	}
	cmd.Flags().StringVar(&flags.test, "test", "", "the shell `command` that exits 0 for an interesting $1")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "where the result goes, or - (default: beside the input, as NAME.reduced.EXT)")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "the limit for one test; a candidate that outlasts it is not interesting")
	cmd.Flags().IntVarP(&flags.jobs, "jobs", "j", 0, "how many tests run at once (default: one for each processor)")
	addFormatFlag(cmd)
	return cmd
}

func (flags *reduceFlags) reduce(cmd *cobra.Command, path string) error {
	input, err := files.Read(path, cmd.InOrStdin())
	if err != nil {
		return err
	}
	fileName, output := filepath.Base(path), flags.output
	if path == files.Standard {
		fileName = "input" + reduce.Extension(path, input)
	}
	if output == "" && path == files.Standard {
		output = files.Standard
	} else if output == "" {
		output = strings.TrimSuffix(path, filepath.Ext(path)) + ".reduced" + filepath.Ext(path)
	}
	// A pipe or a device cannot take back what it was given, so it gets only the last result.
	info, err := os.Stat(output)
	once := output == files.Standard || err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeDevice) != 0
	line, started := newProgress(cmd, 0), false
	best, err := reduce.Reduce(cmd.Context(), files.Name(path), input, reduce.Command(flags.test, fileName, flags.timeout), reduce.Options{
		Jobs: flags.jobs,
		Improved: func(best []byte) error {
			line.show("%s", textSize(best))
			if started = true; once {
				return nil
			}
			return files.Write(output, best)
		},
	})
	line.clear()
	if errors.Is(err, reduce.ErrBoring) {
		return diag.List{diag.FileErrorf(files.Name(path), "not-interesting", "%v", err)}
	}
	if started && once {
		return errors.Join(err, writeOutput(cmd, output, best))
	}
	if started && (err == nil || errors.Is(err, context.Canceled)) {
		cmd.PrintErrf("%s: %s, from %s\n", output, textSize(best), textSize(input))
	}
	return err
}

func textSize(text []byte) string {
	return fmt.Sprintf("%d lines and %d bytes", bytes.Count(text, []byte("\n")), len(text))
}
