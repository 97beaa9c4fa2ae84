package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/corpus/gate"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/verify/explain"
)

// The formats that only the gate has.
const (
	junit    report.Format = "junit"
	markdown report.Format = "markdown"
)

type gateFlags struct {
	gate.Options
	compile             *codegen.Options
	baseline            string
	update              bool
	tolerances, reports []string
	ignore              []string
}

func newGateCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "gate [--update] --baseline FILE PATH...",
		Short: "Fail when a kernel breaks, changes its results or grows",
		Long: `Fail when a kernel breaks, changes its results or grows.

The gate compiles LLVM IR and Go, verifies strictly, replays the launches that
"run --record" saved (.ptxrun) under the sanitizer, and compares figures with
the baseline. It fails on any error, a warning that is not in the baseline, a
kernel that is gone, and a figure that grew past its tolerance.`,
		Example: `  ptxtool gate --update --baseline ptx.baseline kernels/ launches/
  ptxtool gate --baseline ptx.baseline kernels/ launches/
  ptxtool gate --update --tolerance registers=10% --tolerance local=16 --baseline ptx.baseline kernels/
  ptxtool gate --format github --report markdown=summary.md --baseline ptx.baseline kernels/`,
		Args: withUsage(cobra.MatchAll(cobra.MinimumNArgs(1), flags.check)),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "the `file` of figures, known warnings and tolerances")
	cmd.Flags().BoolVar(&flags.update, "update", false, "record today's figures and warnings in the baseline")
	cmd.Flags().StringArrayVar(&flags.tolerances, "tolerance", nil, "how much a figure may grow, as `FIGURE=N`, FIGURE=N% or FIGURE=any; --update keeps it")
	cmd.Flags().StringArrayVar(&flags.reports, "report", nil, "also write a report, as `FORMAT=FILE`")
	cmd.Flags().DurationVar(&flags.Timeout, "timeout", gate.DefaultTimeout, "the time limit of each launch")
	cmd.Flags().StringSliceVar(&flags.ignore, "ignore", nil, "leave out the warnings with these `codes`")
	flags.compile = addCompileFlags(cmd)
	addFormatFlag(cmd, report.SARIF, report.GitHub, junit, markdown)
	return cmd
}

func (flags *gateFlags) check(cmd *cobra.Command, _ []string) (err error) {
	if flags.Lint.Ignore, err = explain.LintCodes(flags.ignore); err != nil {
		return fmt.Errorf("--ignore: %w", err)
	}
	if flags.baseline == "" || flags.baseline == files.Standard {
		return errors.New("--baseline must name a file")
	}
	if flags.Timeout <= 0 {
		return errors.New("--timeout must be above 0")
	}
	formats := strings.Split(cmd.Flags().Lookup("format").Value.Type(), "|")
	for _, request := range flags.reports {
		switch format, path, _ := strings.Cut(request, "="); {
		case path == "" || !slices.Contains(formats, format):
			return fmt.Errorf("--report %s: want FORMAT=FILE, with one of %s", request, strings.Join(formats, ", "))
		case filepath.Clean(path) == filepath.Clean(flags.baseline):
			return fmt.Errorf("--report %s would overwrite the baseline", request)
		}
	}
	return flags.setTolerances(new(gate.Baseline))
}

func (flags *gateFlags) setTolerances(baseline *gate.Baseline) error {
	for _, setting := range flags.tolerances {
		figure, amount, _ := strings.Cut(setting, "=")
		if err := baseline.SetTolerance(figure, amount); err != nil {
			return fmt.Errorf("--tolerance: %w", err)
		}
	}
	return nil
}

func (flags *gateFlags) run(cmd *cobra.Command, paths []string) error {
	verdict, err := flags.judge(cmd, paths)
	// CI shows the reports, so a bad baseline must be in them too.
	if failures := (diag.List{}); errors.As(err, &failures) {
		verdict = &gate.Report{Checks: []gate.Check{{File: flags.baseline, Failures: failures}}}
	} else if err != nil {
		return err
	}
	if err := flags.publish(cmd, verdict); err != nil || verdict.Passed() {
		return err
	}
	return errFaulty
}

func (flags *gateFlags) judge(cmd *cobra.Command, paths []string) (*gate.Report, error) {
	baseline, err := flags.readBaseline()
	if err != nil {
		return nil, err
	}
	if err := flags.setTolerances(baseline); err != nil {
		return nil, err
	}
	bar := newProgress(cmd, 0)
	flags.Progress = func(done, total int) { bar.show("%d of %d", done, total) }
	flags.Root, flags.Compile = filepath.Dir(flags.baseline), *flags.compile
	measured, err := gate.Measure(cmd.Context(), paths, flags.Options)
	if bar.clear(); err != nil {
		return nil, err
	}
	if !flags.update {
		return baseline.Compare(measured), nil
	}
	verdict, err := baseline.Update(measured)
	if err != nil {
		return nil, err
	}
	return verdict, files.Write(flags.baseline, baseline.Encode())
}

// readBaseline refuses a damaged one even with --update, which would lose its tolerances.
func (flags *gateFlags) readBaseline() (*gate.Baseline, error) {
	text, err := files.Read(flags.baseline, nil)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case flags.update && (missing || err == nil && len(text) == 0):
		return new(gate.Baseline), nil
	case missing:
		return nil, fmt.Errorf("there is no baseline %s; record one with --update", flags.baseline)
	case err != nil:
		return nil, err
	}
	return gate.ParseBaseline(flags.baseline, text)
}

// publish writes the reports. Diagnostics go to standard error, and documents to standard output.
func (flags *gateFlags) publish(cmd *cobra.Command, verdict *gate.Report) error {
	var err error
	switch format := formatOf(cmd); format {
	case report.Text, report.JSON:
		err = errors.Join(printDiagnostics(cmd, verdict.Failures()), writeOutput(cmd, files.Standard, gateSummary(verdict, format)))
	default:
		err = writeGateReport(cmd, verdict, format, files.Standard)
	}
	for _, request := range flags.reports {
		format, path, _ := strings.Cut(request, "=")
		err = errors.Join(err, writeGateReport(cmd, verdict, report.Format(format), path))
	}
	return err
}

func writeGateReport(cmd *cobra.Command, verdict *gate.Report, format report.Format, path string) error {
	switch format {
	case junit:
		return writeOutput(cmd, path, verdict.JUnit())
	case markdown:
		return writeOutput(cmd, path, verdict.Markdown())
	}
	var out bytes.Buffer
	w := report.NewWriter(&out, format, false)
	if err := errors.Join(w.Write(verdict.Failures()), w.Close()); err != nil {
		return err
	}
	return writeOutput(cmd, path, append(out.Bytes(), gateSummary(verdict, format)...))
}

// gateSummary returns the changes and the verdict, in the formats that have a place for them.
func gateSummary(verdict *gate.Report, format report.Format) []byte {
	switch format {
	case report.Text:
		return verdict.Summary()
	case report.JSON:
		return verdict.JSON()
	}
	return nil
}
