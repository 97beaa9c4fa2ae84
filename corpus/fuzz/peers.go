package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Peers are the outside judges of a case that has passed all other checks. Any may be absent.
type Peers struct {
	Ptxas string // the path of ptxas
	Go    string // the path of the go command
	GPU   *Card
}

// Card is a GPU, which runs one case at a time.
type Card struct {
	exec.Device
	SM  uint16
	PTX isa.Version // the newest that its driver takes

	mu   sync.Mutex
	lost bool // a fault has made it useless to this process
}

// FindPeers looks for ptxas at $PTXAS and on PATH, for go on PATH, and for a GPU.
func FindPeers() (peers Peers) {
	peers.Ptxas, _ = osexec.LookPath(cmp.Or(os.Getenv("PTXAS"), "ptxas"))
	peers.Go, _ = osexec.LookPath("go")
	if cards, err := cuda.List(); err == nil && len(cards) > 0 {
		if device, err := cuda.Open(0); err == nil {
			peers.GPU = &Card{Device: device, SM: cards[0].Target.SM, PTX: cards[0].PTX}
		}
	}
	return peers
}

// Agreed counts the cases that each peer has judged and found right.
type Agreed struct {
	Ptxas int `json:"ptxas"`
	GPU   int `json:"gpu"`
	Go    int `json:"go"`
}

const (
	oldestPeerTarget = 20               // the oldest .target that today's ptxas and drivers take
	peersTimeout     = 5 * time.Minute  // the Go compiler may first have to build its standard library
	gpuTimeout       = 30 * time.Second // the card may be shared
)

// errNoVerdict means that a peer could not judge a case, through no fault of the case.
var errNoVerdict = errors.New("no verdict")

// check asks each peer that can judge c, until ctx is done.
func (p Peers) check(ctx context.Context, c *Case, out compiled) (agreed Agreed, err error) {
	ctx, cancel := context.WithTimeout(ctx, peersTimeout)
	defer cancel()
	ask := func(able bool, count *int, judge func(context.Context, *Case, compiled) error) {
		if !able || err != nil || ctx.Err() != nil {
			return
		}
		if verdict := judge(ctx, c, out); verdict == nil {
			*count++
		} else if ctx.Err() == nil && !errors.Is(verdict, errNoVerdict) {
			err = out.blame(verdict)
		}
	}
	current := out.program.AddressBits == 64 && out.program.Target.SM >= oldestPeerTarget
	ask(p.Ptxas != "" && current, &agreed.Ptxas, p.assemble)
	// A GPU gives recursion a stack of a fixed size, and faults past it.
	ask(p.GPU != nil && current && out.program.Target.SM <= p.GPU.SM && !c.Recursive, &agreed.GPU, p.GPU.run)
	ask(p.Go != "" && c.Go, &agreed.Go, p.runGo)
	return agreed, err
}

// run lets a kernel end, since a GPU cannot stop one and go on.
func (card *Card) run(ctx context.Context, c *Case, out compiled) error {
	card.mu.Lock()
	defer card.mu.Unlock()
	if card.lost || out.program.Version > card.PTX {
		return errNoVerdict
	}
	err := run(context.WithoutCancel(ctx), card, out.program, c, gpuTimeout)
	if failure, ok := errors.AsType[*Failure](err); ok {
		card.lost = failure.Code != WrongResult
		if failure.Code = GPU; card.lost {
			failure.Code = GPUFault
		}
	}
	return err
}

func (p Peers) assemble(ctx context.Context, _ *Case, out compiled) error {
	folder, err := os.MkdirTemp("", "ptxtool-fuzz-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, ptxFile), out.ptx, 0o666); err != nil {
		return err
	}
	target := out.program.Target
	target.SM = max(target.SM, 75)
	cmd := osexec.CommandContext(ctx, p.Ptxas, "-arch="+target.String(), "-o", filepath.Join(folder, "kernel.cubin"), filepath.Join(folder, ptxFile))
	switch said, err := cmd.CombinedOutput(); {
	case err == nil:
		return nil
	case cmd.ProcessState == nil, interrupted(cmd),
		bytes.Contains(said, []byte("not defined for option")), bytes.Contains(said, []byte("Unsupported .version")): // it is too old
		return errNoVerdict
	default:
		return fail(Ptxas, "ptxas: %v: %s", err, bytes.TrimSpace(said))
	}
}

// interrupted reports whether Ctrl-C ended a command, which may hear of it before we do.
func interrupted(cmd *osexec.Cmd) bool {
	return cmd.ProcessState.String() == "signal: "+os.Interrupt.String()
}

const goMain = `package main

import (
	"encoding/binary"
	"os"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/kernel"
)

func main() {
	in, out := %#v, make([]uint32, %d)
	launch := gpu.Launch{Grid: gpu.Dim{X: %d}, Block: gpu.Dim{X: %d}}
	if err := launch.Run(func() { kernel.%s(in, out) }); err != nil {
		panic(err)
	}
	binary.Write(os.Stdout, binary.LittleEndian, out)
}
`

// runGo builds a Go case with the Go compiler, in a module that holds the
// sources of package gpu, and checks its output.
func (p Peers) runGo(ctx context.Context, c *Case, _ compiled) error {
	folder, err := os.MkdirTemp("", "ptxtool-fuzz-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	err = os.CopyFS(filepath.Join(folder, "codegen", "gpu"), gpu.Source)
	for name, text := range map[string]string{
		"go.mod":           "module github.com/ptxtool/ptxtool\n\ngo 1.26\n",
		"kernel/kernel.go": c.Source,
		"main.go":          fmt.Sprintf(goMain, words(c.Input), len(c.Want)/4, c.Grid, c.Block, gen.KernelName),
	} {
		path := filepath.Join(folder, name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	if err != nil {
		return err
	}
	binary := filepath.Join(folder, "kernel.exe")
	build := osexec.CommandContext(ctx, p.Go, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, ".")
	build.Dir, build.WaitDelay = folder, time.Second
	build.Env = append(os.Environ(), "GOWORK=off", "GOFLAGS=", "GOTOOLCHAIN=local", "GOOS=", "GOARCH=", "GOTMPDIR="+folder)
	if said, err := build.CombinedOutput(); err != nil && bytes.Contains(said, []byte("kernel.go:")) {
		return fail(GoCompiler, "go build: %v: %s", err, bytes.TrimSpace(said))
	} else if err != nil { // it is too old, or has nowhere to keep its cache
		return errNoVerdict
	}
	var said bytes.Buffer
	kernel := osexec.CommandContext(ctx, binary)
	kernel.Stderr = &said
	switch got, err := kernel.Output(); {
	case err == nil:
		return compare(GoCompiler, got, c.Want)
	case kernel.ProcessState == nil, interrupted(kernel):
		return errNoVerdict
	default:
		return fail(GoCompiler, "as the Go compiler built it: %v: %s", err, bytes.TrimSpace(said.Bytes()))
	}
}
