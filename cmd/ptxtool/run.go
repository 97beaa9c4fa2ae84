package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/internal/report"
)

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run MODULE --grid X[,Y,Z] --block X[,Y,Z] [--arg VALUE]... [flags]",
		Short: "Run a kernel on a GPU or on the CPU",
		Long: `Run a kernel on a GPU or on the CPU, and print or save its buffers.

MODULE is PTX, or anything that compile takes. Give one --arg for each
parameter; for a Go slice, one buffer gives both address and length.

  u32:5  s64:-1  f32:2.5       a scalar; also u8 to s64, f16, bf16, f64, c64, bool
  @x.npy                       a buffer from a NumPy file
  zeros:f32:1024               a buffer of zeros; a shape is 1024 or 32x64
  fill:f32:1024:1.5            one value throughout
  range:s32:1024[:START[:STEP]]
  random:f32:1024[:SEED[:LOW:HIGH]]
  list:f32:1,2,3               these values
  raw:f32:x.bin  hex:00ff      the bytes of a file, or these bytes
  same:0                       the buffer that is argument 0, again
  '{f32:1, u8:2, @x.npy}'      a struct by value, laid out as in C
  value:BUFFER                 a buffer's bytes by value
  texture:BUFFER[,linear][,normalized][,float][,address=wrap][,channels]...
  surface:BUFFER[,channels][,layered]
  tensormap:BUFFER,box=8x32[,swizzle=128][,nan]...`,
		Example: `  ptxtool run saxpy.ptx --grid 4 --block 256 --arg s32:1024 --arg f32:2.5 --arg @x.npy --arg @y.npy --save out
  ptxtool run scan.go --grid 1 --block 32 --arg range:s32:32 --arg zeros:s32:32
  ptxtool run k.ptx --grid 1 --block 64 --arg zeros:u32:64 --sanitize     find races
  ptxtool run k.ptx --grid 2 --block 64 --arg zeros:u32:128 --trace 1:5   follow thread 5 of block 1
  ptxtool run k.ptx --grid 1 --block 64 --arg zeros:u32:64 --record k.ptxrun
  ptxtool run new.ptx --replay k.ptxrun                                   are the results the same?`,
		Args: withUsage(flags.check),
		RunE: func(cmd *cobra.Command, paths []string) error {
			r := running{cmd: cmd, runFlags: &flags}
			if err := r.prepare(paths); err != nil {
				return err
			}
			return r.run()
		},
	}
	flags.register(cmd)
	return cmd
}

// running is one use of the run command.
type running struct {
	*runFlags
	cmd      *cobra.Command
	module   *launch.Module
	spec     *launch.Spec
	opts     launch.Options
	recorded *launch.Recording // with --replay
}

func (r *running) prepare(paths []string) (err error) {
	if r.opts, err = r.options(r.cmd); err != nil {
		return err
	}
	if r.record != "" || r.replay != "" {
		// Blocks in parallel reach their atomics in another order each time.
		r.opts.CPU.Threads = cmp.Or(r.opts.CPU.Threads, 1)
	}
	if r.replay == "" {
		r.spec, err = r.runFlags.spec()
	} else if r.recorded, err = launch.ReadRecording(r.replay); err == nil {
		if r.spec = r.recorded.Spec; !r.cmd.Flags().Changed("ulps") {
			r.ulps = r.recorded.ULPs
		}
		r.recorded.ULPs = r.ulps
	}
	switch {
	case err != nil:
	case len(paths) == 0:
		r.module, err = r.recorded.Load()
	default:
		r.module, err = launch.Load(paths[0], r.cmd.InOrStdin(), r.spec.Kernel, *r.compile)
	}
	return err
}

func (r *running) run() (err error) {
	// A folder that cannot be made should not cost a long launch.
	for _, folder := range []string{cmp.Or(r.save, "."), filepath.Dir(r.record)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	// The CPU goes first: it gives the line of a fault, and spares the GPU.
	var onCPU *launch.Recording
	if opts := r.opts; r.compare {
		opts.Device, opts.Stdout, opts.Repeat = launch.Device{}, io.Discard, 1
		if err := cuda.Dynamic.Load(); err != nil && r.worker == "" {
			return err
		}
		if onCPU, _, err = r.launch(opts); err != nil {
			return err
		}
		r.trace = ""
	}
	printed := &lastByte{Writer: r.opts.Stdout, last: '\n'}
	r.opts.Stdout = printed
	recording, outcome, err := r.launch(r.opts)
	if err != nil {
		return err
	}
	if err := cmp.Or(r.saveRecording(recording), r.saveOutputs(outcome.Outputs), r.show(outcome, printed.last != '\n')); err != nil {
		return err
	}
	if r.compare {
		if err := r.verdict("the GPU and the CPU agree", launch.Compare(r.module.Path, recording.Results("on the GPU"), onCPU.Results("on the CPU"), r.ulps)); err != nil {
			return err
		}
	}
	if r.recorded != nil {
		return r.verdict("the results are those recorded on "+r.recorded.Device, r.recorded.Differences(recording))
	}
	return nil
}

// launch runs the kernel, and says all there is to say but for its results.
// There is a recording only if a flag needs it.
func (r *running) launch(opts launch.Options) (recording *launch.Recording, outcome launch.Outcome, err error) {
	// The trace and the profile go beside the diagnostics, since standard output is the kernel's.
	details := bufio.NewWriter(r.cmd.ErrOrStderr())
	ctx, cancel := context.WithCancel(r.cmd.Context())
	defer cancel()
	clock := startClock(r.cmd, opts.Stdout)
	if opts.Stdout = clock; r.trace != "" {
		clock.stop()
		opts.CPU.Trace, err = r.module.Trace(r.trace, r.spec, func(step launch.TraceStep) {
			showLine(r.cmd, details, step)
			if _, err := details.Write(nil); err != nil {
				cancel()
			}
		})
	}
	switch {
	case err != nil:
		err = fmt.Errorf("--trace: %w", err)
	case r.compare || r.record != "" || r.replay != "":
		recording, outcome, err = launch.Record(ctx, r.module, r.spec, opts)
	default:
		outcome, err = launch.Run(ctx, r.module, r.spec, opts)
	}
	clock.stop()
	if lines := r.module.Profile(outcome.Profile); len(lines) > 0 {
		if formatOf(r.cmd) == report.Text {
			fmt.Fprintln(details, launch.ProfileHeading)
		}
		for _, line := range lines {
			showLine(r.cmd, details, line)
		}
	}
	ran := err == nil || errors.As(err, new(diag.List))
	if opts.Device.Fallback && ran && outcome.Device != "" {
		outcome.Notes = append(outcome.Notes, note("device", "ran on "+outcome.Device))
	}
	return recording, outcome, cmp.Or(details.Flush(), printDiagnostics(r.cmd, outcome.Notes), err)
}

func note(code diag.Code, message string) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Note, Code: code, Message: message}
}
