// Package sweep runs every form in the instruction table on two devices, and
// reports where they differ. Its purpose is to hold the CPU executor to a GPU.
//
// It covers the instructions whose results follow from their operands:
// arithmetic, logic, comparison, conversion and video, warp-wide exchanges,
// atomics and matrices. Each runs on every pair of edge values of its first two
// sources, and on seeded random values.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Options say what to sweep.
type Options struct {
	Version isa.Version // the newest that both devices take
	Target  isa.Target  // sm_90a for an H100
	Opcodes []string    // nil for all
	Seed    int         // of the random values
}

// Report is the outcome of a sweep.
type Report struct {
	Cases       int // that ran on both devices
	Values      int // that were compared
	Differences []Difference
	Failures    []error    // one for each case that a device refused or could not run
	Checksums   []Checksum // of the reference
}

// Err summarises what went wrong, if anything did.
func (r *Report) Err() error {
	if len(r.Differences)+len(r.Failures) == 0 {
		return nil
	}
	all := slices.Clone(r.Failures)
	for _, d := range r.Differences {
		all = append(all, errors.New(d.String()))
	}
	return fmt.Errorf("%d cases differ and %d failed, such as:\n%w", len(r.Differences), len(r.Failures), errors.Join(all[:min(len(all), 20)]...))
}

// Compare runs the cases on both devices, using all processors. The reference
// gives the values that are wanted.
func Compare(ctx context.Context, reference, subject exec.Device, options Options) (*Report, error) {
	cases := options.trials()
	reports := make([]Report, len(cases))
	err := options.run(ctx, cases, []exec.Device{reference, subject}, func(i int, o outcome) {
		if o.err != nil {
			reports[i].Failures = []error{o.err}
			return
		}
		reports[i] = Report{
			Cases: 1, Values: len(o.results[0]) / 8,
			Differences: cases[i].compare(o.input, o.results[0], o.results[1]),
			Checksums:   []Checksum{cases[i].checksum(o.input, o.results[0])},
		}
	})
	all := &Report{}
	for _, r := range reports {
		all.Cases, all.Values = all.Cases+r.Cases, all.Values+r.Values
		all.Differences = append(all.Differences, r.Differences...)
		all.Failures = append(all.Failures, r.Failures...)
		all.Checksums = append(all.Checksums, r.Checksums...)
	}
	return all, err
}

// outcome is a case's buffer and what each device made of it, or else why it did not run.
type outcome struct {
	input   []byte
	results [][]byte
	err     error
}

// casesPerModule spreads the cost of starting a driver's compiler.
const casesPerModule = 64

// run runs each case on each device, and passes its index and outcome to done.
// Calls of done may overlap.
func (o Options) run(ctx context.Context, cases []*trial, devices []exec.Device, done func(int, outcome)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < len(cases) && ctx.Err() == nil; first += casesPerModule {
		batch := batch{o, devices, cases, done}
		group.Go(func() error {
			batch.run(ctx, first, min(first+casesPerModule, len(cases)))
			return ctx.Err()
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

type batch struct {
	Options
	devices []exec.Device
	cases   []*trial
	done    func(int, outcome)
}

// run halves a module that cannot be loaded, until it finds the cases at fault.
func (b *batch) run(ctx context.Context, first, end int) {
	modules, err := b.load(b.cases[first:end])
	defer func() {
		for _, m := range modules {
			m.Close()
		}
	}()
	if middle := (first + end) / 2; err != nil && middle > first {
		b.run(ctx, first, middle)
		b.run(ctx, middle, end)
		return
	}
	for i := first; i < end && ctx.Err() == nil; i++ {
		o := outcome{err: err}
		if err == nil {
			o = b.launch(ctx, modules, b.cases[i], kernelName(i-first))
		}
		if o.err != nil {
			o.err = fmt.Errorf("%s: %w", b.cases[i].Instruction, o.err)
		}
		b.done(i, o)
	}
}

func (b *batch) load(cases []*trial) (modules []exec.Module, err error) {
	program, err := verify.Parse("sweep.ptx", moduleText(b.Version, b.Target, cases))
	if err != nil {
		return nil, err
	}
	for _, device := range b.devices {
		m, err := device.Load(program)
		if err != nil {
			return modules, fmt.Errorf("%s: %w", device.Name(), err)
		}
		modules = append(modules, m)
	}
	return modules, nil
}

func (b *batch) launch(ctx context.Context, modules []exec.Module, c *trial, kernel string) outcome {
	o := outcome{input: c.buffer(b.Seed), results: make([][]byte, len(modules))}
	launch := exec.Launch{Kernel: kernel, Grid: exec.Dim{X: c.threads / blockThreads}, Block: exec.Dim{X: blockThreads}}
	for i, m := range slices.Backward(modules) { // so that a case that faults never reaches the reference
		buffer, runner := slices.Clone(o.input), exec.Runner{Device: b.devices[i], Module: m}
		if _, err := runner.Run(ctx, launch, buffer); err != nil {
			return outcome{err: fmt.Errorf("%s: %w", runner.Device.Name(), err)}
		}
		o.results[i] = c.results(buffer)
	}
	return o
}
