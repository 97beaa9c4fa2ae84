package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"sync"

	"github.com/ptxtool/ptxtool/codegen/gpu"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/verify"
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
	SM uint16

	mu sync.Mutex
}

// FindPeers looks for ptxas at $PTXAS and on PATH, for go on PATH, and for a GPU.
func FindPeers() (peers Peers) {
	peers.Ptxas, _ = osexec.LookPath(cmp.Or(os.Getenv("PTXAS"), "ptxas"))
	peers.Go, _ = osexec.LookPath("go")
	if cards, err := cuda.List(); err == nil && len(cards) > 0 {
		if device, err := cuda.Open(0); err == nil {
			peers.GPU = &Card{Device: device, SM: cards[0].Target.SM}
		}
	}
	return peers
}

// oldestPeerTarget is the oldest .target that today's ptxas and drivers take.
const oldestPeerTarget = 20

func (p Peers) check(ctx context.Context, c *Case, program *verify.Program, ptx []byte) (err error) {
	usable := program.AddressBits == 64 && program.Target.SM >= oldestPeerTarget
	if p.Ptxas != "" && usable {
		err = p.assemble(ctx, program, ptx)
	}
	if err == nil && p.GPU != nil && usable && program.Target.SM <= p.GPU.SM {
		p.GPU.mu.Lock()
		defer p.GPU.mu.Unlock()
		if err = run(ctx, p.GPU, program, c); err != nil {
			err.(*Failure).Code = GPU
		}
	}
	if err == nil && p.Go != "" && c.Go {
		var got []byte
		if got, err = p.runGo(ctx, c); err == nil {
			err = compare(GoCompiler, got, c.Want)
		}
	}
	return err
}

func (p Peers) assemble(ctx context.Context, program *verify.Program, ptx []byte) error {
	folder, err := os.MkdirTemp("", "ptxtool-fuzz-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, "kernel.ptx"), ptx, 0o666); err != nil {
		return err
	}
	target := program.Target
	target.SM = max(target.SM, 75)
	cmd := osexec.CommandContext(ctx, p.Ptxas, "-arch="+target.String(), "-o", filepath.Join(folder, "kernel.cubin"), filepath.Join(folder, "kernel.ptx"))
	said, err := cmd.CombinedOutput()
	// A ptxas that is too old for the target says so in these words, and is no judge.
	if err != nil && !bytes.Contains(said, []byte("not defined for option")) && !bytes.Contains(said, []byte("Unsupported .version")) {
		return fail(Ptxas, "ptxas: %v: %s", err, bytes.TrimSpace(said))
	}
	return nil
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
// sources of package gpu, and returns its output.
func (p Peers) runGo(ctx context.Context, c *Case) ([]byte, error) {
	folder, err := os.MkdirTemp("", "ptxtool-fuzz-")
	if err != nil {
		return nil, err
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
		return nil, err
	}
	var said bytes.Buffer
	cmd := osexec.CommandContext(ctx, p.Go, "run", "-trimpath", ".")
	cmd.Dir, cmd.Stderr, cmd.Env = folder, &said, append(os.Environ(), "GOWORK=off", "GOFLAGS=", "GOTOOLCHAIN=local")
	got, err := cmd.Output()
	if bytes.Contains(said.Bytes(), []byte("requires go >=")) { // too old to judge
		return c.Want, nil
	} else if err != nil {
		return nil, fail(GoCompiler, "go run: %v: %s", err, bytes.TrimSpace(said.Bytes()))
	}
	return got, nil
}
