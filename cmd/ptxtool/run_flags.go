package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/launch"
)

type runFlags struct {
	kernel, grid, block, cluster string
	shared                       int
	cooperative                  bool
	args, set, get               []string

	device, worker  string
	threads, repeat int
	timeout         time.Duration

	save, record, replay, trace           string
	sanitize, profile, time, all, compare bool
	ulps                                  uint64

	compile *codegen.Options
}

func (f *runFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.kernel, "kernel", "", "the kernel's `NAME`, if the module has several")
	flags.StringVar(&f.grid, "grid", "", "blocks in the grid, `X[,Y[,Z]]`")
	flags.StringVar(&f.block, "block", "", "threads in a block, `X[,Y[,Z]]`")
	flags.StringVar(&f.cluster, "cluster", "", "blocks in a cluster, `X[,Y[,Z]]`")
	flags.IntVar(&f.shared, "shared", 0, "`BYTES` of dynamic shared memory")
	flags.BoolVar(&f.cooperative, "cooperative", false, "keep all blocks running at once, so that they can wait for each other")
	flags.StringArrayVar(&f.args, "arg", nil, "the `VALUE` of the next parameter")
	flags.StringArrayVar(&f.set, "set", nil, "fill or bind a module variable first, `NAME=VALUE`")
	flags.StringArrayVar(&f.get, "get", nil, "print or save a module variable too, `NAME[:TYPE]`")

	flags.StringVar(&f.device, "device", "auto", "the `DEVICE`: cpu, gpu, gpu:N, or auto for a GPU if there is one")
	flags.StringVar(&f.worker, "worker", "", "drive the GPU with this `PROGRAM`, such as ptxtool-gorgonia")
	flags.IntVar(&f.threads, "threads", 0, "use at most `N` CPU threads (default all)")
	flags.IntVar(&f.repeat, "repeat", 1, "launch `N` times, each from the same input")
	flags.DurationVar(&f.timeout, "timeout", 0, "fail if the launches take longer than `TIME`, such as 10s")
	flags.BoolVar(&f.time, "time", false, "report the time of the quickest launch")

	flags.StringVar(&f.save, "save", "", "write buffer argument N to `DIR`/argN.npy, and do not print it")
	flags.BoolVar(&f.all, "all", false, "print every element of long buffers")
	addFormatFlag(cmd)

	flags.BoolVar(&f.sanitize, "sanitize", false, "find races and reads of uninitialised memory, on the CPU")
	flags.StringVar(&f.trace, "trace", "", "show each instruction of one thread, `[BLOCK:]THREAD`, on the CPU")
	flags.BoolVar(&f.profile, "profile", false, "show counts and divergence for each line, on the CPU")
	flags.BoolVar(&f.compare, "compare", false, "run on the GPU and on the CPU, and fail if the results differ")
	flags.StringVar(&f.record, "record", "", "save the launch with its input and results in `FILE`")
	flags.StringVar(&f.replay, "replay", "", "repeat the launch recorded in `FILE`, and fail if the results differ")
	flags.Uint64Var(&f.ulps, "ulps", 0, "let floats differ by `N` units in the last place, in --compare and --replay")

	f.compile = addCompileFlags(cmd)
}

// check refuses flags that do not go together.
func (f *runFlags) check(cmd *cobra.Command, paths []string) error {
	described := slices.ContainsFunc([]string{"kernel", "grid", "block", "cluster", "shared", "cooperative", "arg", "set", "get"}, cmd.Flags().Changed)
	compiles := slices.ContainsFunc([]string{"arch", "address-size", "fast-math", "no-checks", "optimize"}, cmd.Flags().Changed)
	switch {
	case len(paths) > 1 || len(paths) == 0 && f.replay == "":
		return errors.New("give one module")
	case compiles && (len(paths) == 0 || !launch.IsSource(paths[0])):
		return errors.New("the compiler's flags are for a module in Go or LLVM IR")
	case f.replay != "" && described:
		return errors.New("--replay takes the kernel, its shape and its arguments from the recording")
	case f.replay == "" && (f.grid == "" || f.block == ""):
		return errors.New("give the launch's shape with --grid and --block")
	case f.repeat < 1 || f.threads < 0 || f.timeout < 0:
		return errors.New("--repeat must be at least 1, and --threads and --timeout cannot be negative")
	case f.compare && f.device == "cpu":
		return errors.New("--compare needs a GPU as its --device")
	case cmd.Flags().Changed("ulps") && !f.compare && f.record == "" && f.replay == "":
		return errors.New("--ulps is for --compare, --record and --replay")
	}
	return nil
}

// spec reads the launch that the flags describe, with its input files.
func (f *runFlags) spec() (*launch.Spec, error) {
	spec, err := launch.NewSpec(f.args, f.set)
	if err != nil {
		return nil, err
	}
	spec.Kernel, spec.SharedBytes, spec.Cooperative, spec.Get = f.kernel, f.shared, f.cooperative, f.get
	return spec, cmp.Or(readShape(&spec.Grid, "grid", f.grid), readShape(&spec.Block, "block", f.block), readShape(&spec.Cluster, "cluster", f.cluster))
}

func readShape(to *exec.Dim, flag, text string) (err error) {
	if text == "" {
		return nil
	}
	if *to, err = launch.ParseShape(text); err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	return nil
}

func (f *runFlags) options(cmd *cobra.Command) (launch.Options, error) {
	opts := launch.Options{
		Repeat: f.repeat, Timeout: f.timeout, Stdout: cmd.OutOrStdout(),
		CPU: cpu.Options{Threads: f.threads, Sanitize: f.sanitize, Profile: f.profile},
	}
	var err error
	if opts.Device, err = launch.ParseDevice(f.device); err != nil {
		return opts, fmt.Errorf("--device: %w", err)
	}
	switch needsCPU := f.sanitize || f.profile || f.trace != ""; {
	case f.compare:
		opts.Device.Fallback = false
	case needsCPU && opts.Device.GPU && !opts.Device.Fallback:
		return opts, errors.New("--sanitize, --trace and --profile work on the CPU only")
	case needsCPU:
		opts.Device = launch.Device{}
	}
	opts.Worker = []string{f.worker}
	if f.worker == "" && opts.Device.GPU {
		opts.Worker[0], err = os.Executable()
		opts.Worker = append(opts.Worker, launch.WorkerCommand)
	}
	return opts, err
}
