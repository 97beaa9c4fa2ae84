// Package hardware holds the CPU executor to a real GPU. All that it needs is
// linked in, so a prebuilt binary can do it on any machine.
//
// Package sweep covers the instructions that compute. The rest are covered by
// probes: launches of the kernels in testdata. No kernel faults: a probe reaches
// the GPU only after it has run cleanly on the CPU.
package hardware

import (
	"context"
	"fmt"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/internal/sweep"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// GPU is the device to compare with, and the newest code that it takes.
type GPU struct {
	exec.Device
	Version isa.Version
	Target  isa.Target // without a suffix
	Seed    int        // of the random values for instructions
}

// target lets in the instructions that only this architecture has.
func (g GPU) target() isa.Target {
	if g.Target.SM >= 90 {
		g.Target.Suffix = 'a'
	}
	return g.Target
}

func (g GPU) takes(t isa.Target) bool {
	return t.SM == g.Target.SM || t.SM < g.Target.SM && t.Suffix == 0
}

// Part is one group of checks.
type Part struct {
	Name string
	run  func(context.Context, GPU) (Report, error)
}

// Parts returns all the checks, the quickest first.
func Parts() []Part {
	var parts []Part
	for _, g := range groups() {
		parts = append(parts, Part{g.name, g.check})
	}
	return append(parts, Part{"instructions", checkInstructions})
}

// Check runs a part on a GPU and on the CPU.
func (p Part) Check(ctx context.Context, gpu GPU) (Report, error) { return p.run(ctx, gpu) }

// Report is the outcome of a Part.
type Report struct {
	Agreed, Skipped int // cases; those that need another GPU are skipped
	Findings        []Finding
	Checksums       []sweep.Checksum // of the GPU's results
}

func (r Report) String() string {
	text := fmt.Sprintf("%d of %d cases agree", r.Agreed, r.Agreed+len(r.Findings))
	if r.Skipped > 0 {
		text += fmt.Sprintf(", and %d need another GPU", r.Skipped)
	}
	return text
}

// Finding is a case whose results differ, or that one of the devices could not run.
type Finding struct {
	Message string
	Launch  []byte // of a probe that differs: what the GPU did, as a file for "ptxtool run --replay"
}

func checkInstructions(ctx context.Context, gpu GPU) (Report, error) {
	host := cpu.New(cpu.Options{Threads: 1})
	defer host.Close()
	swept, err := sweep.Compare(ctx, gpu.Device, host, sweep.Options{Version: gpu.Version, Target: gpu.target(), Seed: gpu.Seed})
	report := Report{Agreed: swept.Cases - len(swept.Differences), Checksums: swept.Checksums}
	for _, failure := range swept.Failures {
		report.Findings = append(report.Findings, Finding{Message: failure.Error()})
	}
	for _, d := range swept.Differences {
		report.Findings = append(report.Findings, Finding{Message: d.String()})
	}
	return report, err
}

func (g group) check(ctx context.Context, gpu GPU) (report Report, err error) {
	host := cpu.New(cpu.Options{})
	defer host.Close()
	onHost, onGPU := newProber(host), newProber(gpu.Device)
	for _, p := range g.probes() {
		if m, err := onGPU.module(p.module); err == nil && !gpu.takes(m.Program.Target) {
			report.Skipped++
			continue
		}
		var got, want *launch.Recording
		if got, err = onHost.run(ctx, p); err == nil {
			want, err = onGPU.run(ctx, p)
		}
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		if err != nil {
			report.Findings = append(report.Findings, Finding{Message: fmt.Sprintf("%s: %v", p, err)})
			continue
		}
		sum := p.checksum(want)
		if report.Checksums = append(report.Checksums, sum); p.checksum(got) == sum {
			report.Agreed++
			continue
		}
		difference := "the bits of NaNs differ"
		if found := launch.Compare("", got.Results("on the CPU"), want.Results("on the GPU"), 0); len(found) > 0 {
			difference = found[0].Message
		}
		file, err := want.Encode()
		if err != nil {
			return report, err
		}
		report.Findings = append(report.Findings, Finding{fmt.Sprintf("%s: %s", p, difference), file})
	}
	return report, nil
}
