package cpu_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

// snippet is the middle of a kernel. Each thread starts with its index in the
// block in t, that in the grid in i and in v, and the address of out[i] in mine.
// At the end it stores v there. It has the registers a to e, x to z, p and q,
// and the shared array s of 64 words, in which own is the address of s[t].
type snippet struct {
	name         string
	before, body string // at module scope, and in the kernel
	launch       exec.Launch
}

const snippetFrame = `.version 8.8
.target sm_90
.address_size 64
%s
.entry k(.param .u64 buffer)
{
.reg .b32 t, i, v, own, a, b, c, d, e; .reg .b64 out, mine, x, y, z; .reg .pred p, q;
mov.u32 a, %%tid.z; mov.u32 b, %%ntid.y; mov.u32 c, %%tid.y; mad.lo.u32 a, a, b, c;
mov.u32 b, %%ntid.x; mov.u32 c, %%tid.x; mad.lo.u32 t, a, b, c;
mov.u32 a, %%ctaid.x; mad.lo.u32 i, a, %d, t; mov.b32 v, i;
ld.param.u64 out, [buffer]; mad.wide.u32 mine, i, 4, out;
%s
%s
st.global.u32 [mine], v;
}
`

const sharedArray = ".shared .align 4 .b32 s[64]; mov.u32 own, s; mad.lo.u32 own, t, 4, own;"

var usesSharedArray = regexp.MustCompile(`\b(own|s)\b`)

// shape returns the launch, which is two blocks of 64 threads unless the snippet says otherwise.
func (s snippet) shape() exec.Launch {
	s.launch.Grid, s.launch.Block = cmp.Or(s.launch.Grid, exec.Dim{X: 2}), cmp.Or(s.launch.Block, exec.Dim{X: 64})
	return s.launch
}

func (s snippet) text() string {
	shared := ""
	if usesSharedArray.MatchString(s.body) { // without it, blocks can run in gangs
		shared = sharedArray
	}
	return fmt.Sprintf(snippetFrame, s.before, s.shape().Block.Count(), shared, s.body)
}

func (s snippet) load(t testing.TB, options cpu.Options) *exec.Runner {
	t.Helper()
	runner, err := exec.Load(cpu.New(options), "k.ptx", []byte(s.text()))
	if err != nil {
		t.Fatalf("%v\n%s", err, s.text())
	}
	return runner
}

// run returns out. A kernel that hangs gives an error.
func (s snippet) run(t testing.TB, options cpu.Options) ([]uint32, exec.Result, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	launch := s.shape()
	out := make([]uint32, launch.Grid.Count()*launch.Block.Count())
	result, err := s.load(t, options).Run(ctx, launch, out)
	return out, result, err
}

func blocks(count, threads int) exec.Launch {
	return exec.Launch{Grid: exec.Dim{X: count}, Block: exec.Dim{X: threads}}
}

func withShared(bytes int) exec.Launch {
	return exec.Launch{Block: exec.Dim{X: 1}, SharedBytes: bytes}
}

func inClusters(count int) exec.Launch {
	return exec.Launch{Grid: exec.Dim{X: 2 * count}, Cluster: exec.Dim{X: count}}
}

// modes are the ways to run a kernel that must all give one result.
var modes = map[string]cpu.Options{
	"one thread": {Threads: 1}, "three threads": {Threads: 3}, "sanitized": {Sanitize: true}, "profiled": {Profile: true},
}

func faultsOf(t testing.TB, err error) diag.List {
	t.Helper()
	var faults diag.List
	if !errors.As(err, &faults) {
		t.Fatalf("got %v, want a fault", err)
	}
	return faults
}
