package cpu_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

var endless = []snippet{
	{name: "loop", body: `again: bra again;`},
	{name: "loop with a barrier", body: `again: bar.sync 0; bra again;`},
	{name: "spin", body: `again: ld.volatile.global.u32 a, [out]; setp.eq.u32 p, a, 0; @p bra again;`},
	{name: "tree of calls", body: `call f, (60);`,
		before: `.func f(.reg .b32 n) { .reg .pred p; .reg .b32 m; setp.eq.u32 p, n, 0; @p ret; sub.u32 m, n, 1; call f, (m); call f, (m); }`},
	{name: "largest grid", body: `exit;`, launch: exec.Launch{Grid: exec.Dim{X: math.MaxInt32, Y: 65535, Z: 65535}}},
}

func TestContextEndsALaunch(t *testing.T) {
	for _, s := range endless {
		for mode, options := range modes {
			runner := s.load(t, options)
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Millisecond)
			_, err := runner.Run(ctx, s.shape(), new(uint32))
			if cancel(); faultsOf(t, err)[0].Code != exec.Timeout {
				t.Errorf("%s, %s: a deadline gives %v", s.name, mode, err)
			}
			ctx, cancel = context.WithCancel(t.Context())
			time.AfterFunc(time.Millisecond, cancel)
			if _, err = runner.Run(ctx, s.shape(), new(uint32)); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, %s: cancelling gives %v", s.name, mode, err)
			}
		}
	}
}

func TestMemoryDoesNotGrowWithTheGrid(t *testing.T) {
	for _, options := range []cpu.Options{{Threads: 1}, {Sanitize: true}} {
		allocated := func(count int) uint64 {
			s := snippet{body: `st.shared.u32 [own], i; bar.sync 0; exit;`, launch: blocks(count, 8)}
			runner := s.load(t, options)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if _, err := runner.Run(t.Context(), s.shape(), new(uint32)); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(10), allocated(20_000); large > small+50_000 {
			t.Errorf("%+v: 10 blocks allocate %d bytes, and 20,000 allocate %d", options, small, large)
		}
	}
}

func TestLaunchesBeyondTheLimitsAreRefused(t *testing.T) {
	for want, s := range map[string]snippet{
		"bytes of local memory":  {body: `.local .b8 l[600000]; st.local.u8 [l], 0;`},
		"bytes of shared memory": {before: `.shared .b8 large[40000];`, body: `st.shared.u8 [large], 0;`, launch: exec.Launch{SharedBytes: 200_000}},
		"a cooperative launch":   {launch: exec.Launch{Grid: exec.Dim{X: 5000}, Cooperative: true}},
		"the limit is 1024":      {launch: exec.Launch{Block: exec.Dim{X: 33, Y: 32}}},
	} {
		if _, _, err := s.run(t, cpu.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := cpu.New(cpu.Options{}).Alloc(1 << 50); err == nil {
		t.Error("a petabyte was allocated")
	}
}

func TestCallsShareTheMemoryOfTheirParameters(t *testing.T) {
	s := snippet{
		before: `.func (.reg .b32 r) sum(.param .align 4 .b8 m[12], .param .align 4 .b8 n[12]) { .reg .b32 a; ld.param.b32 a, [m]; ld.param.b32 r, [n]; add.u32 r, r, a; }`,
		body:   strings.Repeat(`{ .param .align 4 .b8 m[12], n[12]; st.param.b32 [m], v; st.param.b32 [n], 1; call (v), sum, (m, n); }`, 7000),
		launch: blocks(1, 2),
	}
	got, _, err := s.run(t, cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	checkEach(t, "7,000 calls", got, func(i uint32) uint32 { return i + 7000 })
}

func TestConcurrentLaunchesLoseNoUpdate(t *testing.T) {
	s := snippet{body: `red.global.add.u32 [out], 1; exit;`, launch: blocks(200, 64)}
	runner := s.load(t, cpu.Options{Threads: 1})
	sum, err := exec.MakeSlice[uint32](runner.Device, 1)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := runner.Run(t.Context(), s.shape(), sum); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got, _ := sum.Values(); got[0] != 8*200*64 {
		t.Errorf("the sum is %d", got[0])
	}
}

func TestLaunchesAreOrderedForTheSanitizer(t *testing.T) {
	s := snippet{before: `.global .u32 words[128]; .global .u32 flip;`, body: `ld.global.u32 a, [flip]; xor.b32 a, a, i; mov.u64 x, words; mad.wide.u32 x, a, 4, x; st.global.u32 [x], i;`}
	runner := s.load(t, cpu.Options{Sanitize: true})
	flip, err := runner.Module.Variable("flip")
	for _, value := range []byte{0, 127} {
		if err == nil {
			_, err = flip.WriteAt([]byte{value}, 0)
		}
		if err == nil {
			_, err = runner.Run(t.Context(), s.shape(), make([]uint32, 128))
		}
	}
	if err != nil {
		t.Error(err)
	}
}

var observed = snippet{before: `.func (.reg .b32 r) half(.reg .b32 n) { shr.u32 r, n, 1; }`, body: `
setp.lt.u32 p, t, 40;
@p bra low;
call (v), half, (i);
low: @p neg.s32 v, v;`}

func TestTrace(t *testing.T) {
	var got []string
	trace := &cpu.Trace{Block: exec.Dim{X: 1}, Thread: exec.Dim{X: 42}, Step: func(s cpu.Step) {
		text := fmt.Sprint(s.Depth, " ", s.Instr.Text)
		for _, v := range append(s.Reads, s.Writes...) {
			if v.Name != "mine" {
				text += fmt.Sprintf(" %s=%d", v.Name, v.Bits)
			}
		}
		if s.Skipped {
			text += " skipped"
		}
		got = append(got, text)
	}}
	if _, _, err := observed.run(t, cpu.Options{Trace: trace}); err != nil {
		t.Fatal(err)
	}
	want := []string{"0 setp.lt.u32 t=42 p=0", "0 bra skipped", "0 call i=106", "1 shr.u32 n=106 r=53", "0 neg.s32 v=53 skipped", "0 st.global.u32 v=53"}
	if diff := cmp.Diff(want, got[max(0, len(got)-len(want)):]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestProfile(t *testing.T) {
	_, result, err := observed.run(t, cpu.Options{Profile: true})
	if err != nil {
		t.Fatal(err)
	}
	got, total := map[string][3]uint64{}, uint64(0)
	for _, c := range result.Profile {
		got[c.Instr.Text], total = [3]uint64{c.Threads, c.Warps, c.Divergent}, total+c.Threads
	}
	for text, want := range map[string][3]uint64{"bra": {128, 4, 2}, "shr.u32": {48, 2, 0}, "neg.s32": {128, 4, 0}} {
		if got[text] != want {
			t.Errorf("%s has threads, warps and splits %v, want %v", text, got[text], want)
		}
	}
	if _, plain, _ := observed.run(t, cpu.Options{}); total != result.Instructions || total != plain.Instructions {
		t.Errorf("the profile sums to %d, the launch counts %d, and one without a profile %d", total, result.Instructions, plain.Instructions)
	}
}
