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

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/codegen/gokernel"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/corpus/internal/shell"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/verify"
)

// The codes of failures, in the order of the checks.
const (
	Crash       diag.Code = "crash"        // a part of ptxtool panicked
	Hang        diag.Code = "hang"         // a step outlasted its time limit
	Refused     diag.Code = "refused"      // the compiler refused a valid program
	BadOutput   diag.Code = "bad-output"   // its PTX does not verify, or draws a warning
	RoundTrip   diag.Code = "round-trip"   // its PTX parses to another tree than was printed
	Fault       diag.Code = "fault"        // the kernel faulted under the sanitizer
	WrongResult diag.Code = "wrong-result" // the kernel's output is not the expected one
	Ptxas       diag.Code = "ptxas"        // ptxas refused the PTX
	GPU         diag.Code = "gpu"          // the GPU disagreed with the CPU executor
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

// Checker checks cases. The zero value tests ptxtool's own back end, with no peers.
type Checker struct {
	// Against is a shell command that reads LLVM IR and writes PTX. If it is
	// set, it is the compiler that is tested.
	Against string
	// Timeout limits one check. Zero means 20 seconds.
	Timeout time.Duration
	Peers
}

// Check returns a *Failure if c goes wrong. Any other error means that c could
// not be checked. A compiler that hangs in this process is left running.
func (k Checker) Check(ctx context.Context, c *Case) error {
	limit := cmp.Or(k.Timeout, 20*time.Second)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				done <- fail(Crash, "panic: %v\n%s", r, debug.Stack())
			}
		}()
		done <- k.check(limited, c)
	}()
	var err error
	select {
	case err = <-done:
	case <-limited.Done():
		select { // give a command the time to be killed
		case <-done:
		case <-time.After(time.Second):
		}
	}
	if limited.Err() != nil {
		return cmp.Or[error](ctx.Err(), fail(Hang, "no result after %v", limit))
	}
	return err
}

func (k Checker) check(ctx context.Context, c *Case) error {
	compile := k.compileOwn
	if k.Against != "" {
		compile = k.compileForeign
	}
	program, ptx, err := compile(ctx, c)
	if err == nil {
		device := cpu.New(cpu.Options{Threads: 1, Sanitize: true})
		defer device.Close()
		err = run(ctx, device, program, c)
	}
	if err == nil {
		err = k.Peers.check(ctx, c, program, ptx)
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.PTX = ptx
	}
	return err
}

// compileOwn returns the program as it parses from its text, since that is what users get.
func (Checker) compileOwn(_ context.Context, c *Case) (*verify.Program, []byte, error) {
	compile := codegen.CompileIR
	if c.Go {
		compile = compileGo
	}
	built, err := compile(c.fileName(), []byte(c.Source), codegen.Options{Target: c.target(), AddressBits: c.AddressBits, NoOptimize: c.NoOptimize})
	if err != nil {
		return nil, nil, fail(Refused, "%v", err)
	}
	ptx := emit.Module(built)
	program, err := verify.Parse("kernel.ptx", ptx)
	if err != nil {
		return nil, ptx, fail(BadOutput, "%v", err)
	}
	if where := treeDifference(built.Stmts, program.Syntax.Stmts); where != "" {
		return nil, ptx, fail(RoundTrip, "printing and parsing changed Stmts%s", where)
	}
	return program, ptx, nil
}

func (k Checker) compileForeign(ctx context.Context, c *Case) (*verify.Program, []byte, error) {
	result, err := shell.Run(ctx, k.Against, []byte(c.Source))
	switch {
	case err != nil:
		return nil, nil, err
	case result.NotFound():
		return nil, nil, fmt.Errorf("%w%s", shell.ErrNotFound, result.Said())
	case result.Status != 0 || len(result.Stdout) == 0: // a pipeline has the status of its last command
		return nil, nil, fail(Refused, "the compiler gave status %d and %d bytes%s", result.Status, len(result.Stdout), result.Said())
	}
	program, err := verify.Parse("kernel.ptx", result.Stdout)
	if err != nil {
		return nil, result.Stdout, fail(BadOutput, "%v", err)
	}
	return program, result.Stdout, nil
}

func run(ctx context.Context, device exec.Device, program *verify.Program, c *Case) error {
	runner, err := exec.NewRunner(device, program)
	if err != nil {
		return fail(Fault, "%v", err)
	}
	defer runner.Module.Close()
	input, output := words(c.Input), make([]uint32, len(c.Want)/4)
	launch := exec.Launch{Kernel: gen.KernelName, Grid: exec.Dim{X: c.Grid}, Block: exec.Dim{X: c.Block}}
	if _, err := runner.Run(ctx, launch, input, output); err != nil {
		return fail(Fault, "%v", err)
	}
	return compare(WrongResult, exec.Bytes(output), c.Want)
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

func compileGo(name string, src []byte, opts codegen.Options) (*ast.Module, error) {
	module, err := gokernel.Load(name, gokernel.Options{Source: src, AddressBits: opts.AddressBits})
	if err != nil {
		return nil, err
	}
	return codegen.Compile(module, opts)
}
