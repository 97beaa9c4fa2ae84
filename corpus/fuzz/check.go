package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/corpus/internal/shell"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// The codes of failures, in the order of the checks.
const (
	Crash       diag.Code = "crash"        // a part of ptxtool panicked
	Hang        diag.Code = "hang"         // the compiler outlasted its time limit
	Refused     diag.Code = "refused"      // the compiler refused a valid program
	BadOutput   diag.Code = "bad-output"   // its PTX does not verify
	Warning     diag.Code = "warning"      // its PTX draws a warning from a lint
	RoundTrip   diag.Code = "round-trip"   // its PTX parses to another tree than was printed
	Fault       diag.Code = "fault"        // the kernel faulted under the sanitizer
	Endless     diag.Code = "endless"      // the kernel outlasted its time limit
	WrongResult diag.Code = "wrong-result" // the kernel's output is not the expected one
	Ptxas       diag.Code = "ptxas"        // ptxas refused the PTX
	GPU         diag.Code = "gpu"          // the GPU disagreed with the CPU executor
	GPUFault    diag.Code = "gpu-fault"    // the kernel did not run to its end on the GPU
	GoCompiler  diag.Code = "go-compiler"  // the Go compiler disagreed with the evaluator
)

// Failure is the way in which a Case went wrong.
type Failure struct {
	Code    diag.Code `json:"code"`
	Message string    `json:"message"`
	PTX     []byte    `json:"-"` // if it got that far
	Got     []byte    `json:"-"` // likewise
}

func (f *Failure) Error() string { return f.Message }

func fail(code diag.Code, format string, args ...any) *Failure {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// DefaultTimeout limits the check of one Case, unless the Checker says otherwise.
const DefaultTimeout = 20 * time.Second

// Checker checks cases. The zero value tests ptxtool's own back end, with no peers.
type Checker struct {
	// Against is a shell command that reads LLVM IR and writes PTX. If it is
	// set, it is the compiler that is tested.
	Against string
	// Timeout limits one check, and a quarter of it the kernel's run.
	Timeout time.Duration
	Peers

	kernelTimeout time.Duration // in place of that quarter
}

// Check returns a *Failure if c goes wrong. Any other error means that c could
// not be checked. A compiler that hangs in this process is left running.
func (k Checker) Check(ctx context.Context, c *Case) error {
	out, err := k.checkInTime(ctx, c)
	if err == nil {
		_, err = k.Peers.check(ctx, c, out)
	}
	return err
}

// compiled is what a compiler made of a Case.
type compiled struct {
	ptx     []byte
	program *verify.Program // as it parses from ptx, since that is what users get
}

// blame adds the PTX to a Failure.
func (out compiled) blame(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.PTX = out.ptx
	}
	return err
}

// checkInTime is check, with panics and hangs turned into failures.
func (k Checker) checkInTime(ctx context.Context, c *Case) (compiled, error) {
	limit := cmp.Or(k.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var out compiled
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if r := recover(); r != nil {
				err = fail(Crash, "panic: %v\n%s", r, debug.Stack())
			}
			done <- err
		}()
		out, err = k.check(limited, c)
	}()
	select {
	case err := <-done:
		if limited.Err() == nil {
			return out, err
		}
	case <-limited.Done():
		select { // give a command the time to be killed
		case <-done:
		case <-time.After(time.Second):
		}
	}
	return compiled{}, cmp.Or[error](ctx.Err(), fail(Hang, "no result after %v", limit))
}

// check makes all checks but those of the peers.
func (k Checker) check(ctx context.Context, c *Case) (out compiled, err error) {
	if k.Against == "" {
		out, err = compileOwn(c)
	} else {
		out, err = compileForeign(ctx, k.Against, c)
	}
	if err == nil {
		device := cpu.New(cpu.Options{Threads: 1, Sanitize: true})
		defer device.Close()
		err = run(ctx, device, out.program, c, cmp.Or(k.kernelTimeout, cmp.Or(k.Timeout, DefaultTimeout)/4))
	}
	return out, out.blame(err)
}

func compileOwn(c *Case) (out compiled, err error) {
	built, err := c.compile()
	if err != nil {
		return out, fail(Refused, "%v", err)
	}
	out.ptx = emit.Module(built)
	if out.program, err = verify.Parse(ptxFile, out.ptx); err != nil {
		return out, fail(BadOutput, "%v", err)
	}
	if warnings := lint.Check(out.program, lint.Options{}); len(warnings) > 0 {
		return out, fail(Warning, "%v", warnings)
	}
	if where := treeDifference(built.Stmts, out.program.Syntax.Stmts); where != "" {
		return out, fail(RoundTrip, "printing and parsing changed Stmts%s", where)
	}
	return out, nil
}

func compileForeign(ctx context.Context, command string, c *Case) (out compiled, err error) {
	result, err := shell.Run(ctx, command, []byte(c.Source))
	switch {
	case err != nil:
		return out, err
	case result.NotFound():
		return out, fmt.Errorf("%w%s", shell.ErrNotFound, result.Said())
	case result.Status != 0 || len(result.Stdout) == 0: // a pipeline has the status of its last command
		return out, fail(Refused, "the compiler gave status %d and %d bytes%s", result.Status, len(result.Stdout), result.Said())
	}
	out.ptx = result.Stdout
	if out.program, err = verify.Parse(ptxFile, out.ptx); err != nil {
		return out, fail(BadOutput, "%v", err)
	}
	return out, nil
}

func run(ctx context.Context, device exec.Device, program *verify.Program, c *Case, limit time.Duration) error {
	runner, err := exec.NewRunner(device, program)
	if err != nil {
		return fail(Fault, "%v", err)
	}
	defer runner.Module.Close()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	input, output := words(c.Input), make([]uint32, len(c.Want)/4)
	launch := exec.Launch{Kernel: gen.KernelName, Grid: exec.Dim{X: c.Grid}, Block: exec.Dim{X: c.Block}}
	switch _, err := runner.Run(ctx, launch, input, output); {
	case err == nil:
		return compare(WrongResult, exec.Bytes(output), c.Want)
	case ctx.Err() != nil:
		return fail(Endless, "the kernel does not end: %v", err)
	default:
		return fail(Fault, "%v", err)
	}
}

func words(data []byte) []uint32 {
	all := make([]uint32, len(data)/4)
	copy(exec.Bytes(all), data)
	return all
}

func compare(code diag.Code, got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	failure := fail(code, "the output has %d bytes, want %d", len(got), len(want))
	for i := 0; i+4 <= min(len(got), len(want)); i += 4 {
		if g, w := binary.LittleEndian.Uint32(got[i:]), binary.LittleEndian.Uint32(want[i:]); g != w {
			failure = fail(code, "word %d of the output is %#08x, want %#08x", i/4, g, w)
			break
		}
	}
	failure.Got = got
	return failure
}
