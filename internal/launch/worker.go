package launch

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
)

// A kernel that faults on a GPU poisons its process, and one that hangs cannot be
// stopped. So a worker process launches it. The two talk through files in a
// folder, because the driver may write to the standard streams itself.
const (
	requestFile = "request.zip"
	replyFile   = "reply.zip"

	// workerGrace is how long past its time limit a worker may take to start the driver and compile.
	workerGrace = 20 * time.Second
)

type request struct {
	Module  string // its name
	Options Options
}

type reply struct {
	Outcome     Outcome
	Faults      diag.List
	Error       string
	Unavailable bool
}

// unavailable is a worker's cuda.ErrUnavailable.
type unavailable string

func (u unavailable) Error() string { return string(u) }
func (u unavailable) Unwrap() error { return cuda.ErrUnavailable }

func runInWorker(ctx context.Context, m *Module, spec *Spec, opts Options) (Outcome, error) {
	if len(opts.Worker) == 0 {
		return Outcome{}, errors.New("no worker was given to drive the GPU")
	}
	// Every binding needs the driver's library, so without it there is no call to start a process.
	if err := cuda.Dynamic.Load(); err != nil && opts.Worker[len(opts.Worker)-1] == WorkerCommand {
		return Outcome{}, err
	}
	folder, err := os.MkdirTemp("", "ptxtool-")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(folder)
	if err := writeMessage(filepath.Join(folder, requestFile), archive[request]{Header: request{m.Name, opts}, Spec: spec, ptx: m.PTX}); err != nil {
		return Outcome{}, err
	}

	limited := ctx
	if opts.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, opts.Timeout+workerGrace)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	worker := osexec.CommandContext(limited, opts.Worker[0], append(slices.Clone(opts.Worker[1:]), folder)...)
	worker.Stdout, worker.Stderr, worker.WaitDelay = &stdout, &stderr, time.Second
	if _, err := worker.StdinPipe(); err != nil { // the worker stops when this closes, should this process be killed
		return Outcome{}, err
	}
	if err := worker.Start(); err != nil {
		return Outcome{}, fmt.Errorf("cannot start the GPU worker: %w", err)
	}
	ended := worker.Wait()

	var answer archive[reply]
	switch err := answer.read(filepath.Join(folder, replyFile)); {
	case ctx.Err() != nil:
		return Outcome{}, ctx.Err()
	case err != nil && limited.Err() != nil:
		return Outcome{}, m.lost(exec.Timeout, "the GPU's driver did not answer in time")
	case errors.Is(err, fs.ErrNotExist):
		return Outcome{}, unavailable(fmt.Sprintf("%v: the worker %s did not start (%v): %s", cuda.ErrUnavailable, opts.Worker[0], ended, firstLine(stderr.String()+stdout.String())))
	case err != nil:
		return Outcome{}, m.lost(exec.Trap, fmt.Sprintf("the process that drove the GPU died (%v): %s", ended, firstLine(stderr.String())))
	}
	if opts.Stdout != nil {
		if _, err := stdout.WriteTo(opts.Stdout); err != nil {
			return Outcome{}, err
		}
	}
	answer.Header.Outcome.Outputs = answer.outputs
	return answer.Header.Outcome, answer.Header.err(stderr.String())
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

func (m *Module) lost(code diag.Code, message string) diag.List {
	return diag.List{{
		Location: diag.Location{Position: diag.Position{File: m.Name}}, Code: code, Message: message,
		Remedy: "run it again on the CPU (--device cpu)",
	}}
}

// err returns the worker's error. Stderr is what the driver said where it could not be captured.
func (r reply) err(stderr string) error {
	switch {
	case len(r.Faults) > 0:
		if said := firstLine(stderr); said != "" {
			r.Faults[0].Message += ": " + said
		}
		return r.Faults
	case r.Unavailable:
		return unavailable(r.Error)
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}

func writeMessage[Header any](path string, message archive[Header]) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(message.write(file, zip.Store), file.Close())
}

// WorkerCommand is the hidden command of ptxtool that calls Serve with the default binding.
const WorkerCommand = "gpu-worker"

// Serve is a worker's whole job: it answers the request in folder. It gives up when
// stdin ends. The process must then exit, which is what stops a kernel that hangs.
func Serve(ctx context.Context, binding cuda.Binding, folder string, stdin io.Reader, stdout io.Writer) error {
	var job archive[request]
	if err := job.read(filepath.Join(folder, requestFile)); err != nil {
		return err
	}
	// From here on, a reply that is empty means a crash, and none means a failure to start.
	path := filepath.Join(folder, replyFile)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, stdin) // however it ends, the parent is gone
		cancel()
	}()

	job.Header.Options.Stdout = stdout
	outcome, err := serve(ctx, binding, job)
	answer := reply{Outcome: outcome, Unavailable: errors.Is(err, cuda.ErrUnavailable)}
	if err != nil && !errors.As(err, &answer.Faults) {
		answer.Error = err.Error()
	}
	return writeMessage(path, archive[reply]{Header: answer, outputs: outcome.Outputs})
}

func serve(ctx context.Context, binding cuda.Binding, job archive[request]) (Outcome, error) {
	if job.Spec == nil {
		return Outcome{}, errors.New("the request describes no launch")
	}
	opts := job.Header.Options
	device, err := binding.Open(opts.Device.Ordinal)
	if err != nil {
		return Outcome{}, err
	}
	defer device.Close()
	m, err := Parse(job.Header.Module, job.ptx, job.Spec.Kernel)
	if err != nil {
		return Outcome{}, err
	}
	return RunOn(ctx, device, m, job.Spec, opts)
}
