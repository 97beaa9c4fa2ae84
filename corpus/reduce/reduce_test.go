package reduce_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/corpus/reduce"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
)

func holds(words ...string) reduce.Test {
	return func(_ context.Context, candidate []byte) (bool, error) {
		for _, word := range words {
			if !bytes.Contains(candidate, []byte(word)) {
				return false, nil
			}
		}
		return true, nil
	}
}

func read(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func mustReduce(t testing.TB, name string, input []byte, test reduce.Test, jobs int) string {
	t.Helper()
	best, err := reduce.Reduce(t.Context(), name, input, test, reduce.Options{Jobs: jobs})
	if err != nil {
		t.Fatal(err)
	}
	return string(best)
}

var goals = map[string][][]string{
	"calls.ptx":   {{"popc"}, {"call.uni"}, {"call.uni", "popc"}, {"bra DONE"}, {"[table+4]"}},
	"numbered.ll": {{"udiv"}, {"call i32 @helper"}, {"mul nsw"}, {"phi"}, {"i32 5, label"}, {"load i32", "@table ="}, {"!nvvm.annotations", "icmp", "ptr @second"}},
}

func TestResults(t *testing.T) {
	for name, all := range goals {
		var report strings.Builder
		for _, words := range all {
			best := mustReduce(t, name, read(t, name), holds(words...), 1)
			if parallel := mustReduce(t, name, read(t, name), holds(words...), 3); parallel != best {
				t.Errorf("%s with %q: three jobs give\n%s\nand one gives\n%s", name, words, parallel, best)
			}
			fmt.Fprintf(&report, "-- %q\n%s", words, best)
		}
		testenv.Golden(t, filepath.Join("testdata", name+".golden"), report.String())
	}
}

// candidates returns all that a reduction puts to its test.
func candidates(t *testing.T, name string, words ...string) (all [][]byte) {
	mustReduce(t, name, read(t, name), func(ctx context.Context, candidate []byte) (bool, error) {
		all = append(all, candidate)
		return holds(words...)(ctx, candidate)
	}, 1)
	return all
}

func TestPTXStaysValid(t *testing.T) {
	for _, candidate := range candidates(t, "calls.ptx", "call.uni", "popc") {
		if _, err := verify.Parse("", candidate); err != nil {
			t.Fatalf("%v in:\n%s", err, candidate)
		}
	}
}

func TestIRStaysValidForLLVM(t *testing.T) {
	llc := testenv.Llc.Need(t)
	all := candidates(t, "numbered.ll", "i32 5, label", "phi", "call i32 @helper")
	for i := 0; i < len(all) && (i == 0 || !testing.Short()); i += 2 {
		cmd := exec.Command(llc, "-filetype=null", "-stop-after=verify")
		cmd.Stdin = bytes.NewReader(all[i])
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s in:\n%s", said, all[i])
		}
	}
}

func TestOtherInput(t *testing.T) {
	const module = ".version 8.0\n.target sm_80\n.entry k()\n{\n\t// why\n\tbar.sync 0;\n\ttrap;\n}\n"
	const smallest = ".version 8.0\n.target sm_80\n.entry k()\n{\n\ttrap;\n}\n"
	crlf := strings.NewReplacer("\n", "\r\n")
	for _, c := range []struct{ name, input, want string }{
		{"no extension", module, smallest},
		{"windows.ptx", "\ufeff" + crlf.Replace(module), crlf.Replace(smallest)},
		{"cut.ptx", module[:len(module)-4], "\ttrap"},
		{"cut.ll", "define void @f() {\n  call void @g(i32 1, trap", " trap"},
		{"deep.ptx", strings.Repeat("{", 100_000) + "trap", "trap"},
	} {
		if got := mustReduce(t, c.name, []byte(c.input), holds("trap"), 2); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestDamagedInput(t *testing.T) {
	inputs := map[string][]byte{"calls.ptx": read(t, "calls.ptx"), "numbered.ll": read(t, "numbered.ll")}
	testenv.Property(t, func(rt *rapid.T) {
		name := rapid.SampledFrom([]string{"calls.ptx", "numbered.ll"}).Draw(rt, "name")
		input := bytes.Clone(inputs[name])
		place := func() int { return int(rapid.Uint32().Draw(rt, "place") * 2654435761 % uint32(len(input)-4)) }
		input[place()] = rapid.SampledFrom([]byte("\"([{<>}]),;%@#$! 0\n")).Draw(rt, "byte")
		kept := string(input[place():][:4])
		if best := mustReduce(t, name, input, holds(kept), 1); !strings.Contains(best, kept) {
			rt.Fatalf("%q is gone from:\n%s", kept, best)
		}
	})
}

func TestEndsEarlyWithItsBest(t *testing.T) {
	input, full := read(t, "calls.ptx"), errors.New("the disk is full")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, stop := range []func() error{func() error { return full }, func() error { cancel(); return nil }} {
		var seen [][]byte
		best, err := reduce.Reduce(ctx, "calls.ptx", input, holds("popc"), reduce.Options{Improved: func(best []byte) error {
			if seen = append(seen, best); len(seen) == 3 {
				return stop()
			}
			return nil
		}})
		if !errors.Is(err, full) && !errors.Is(err, context.Canceled) || len(seen) != 3 || !bytes.Equal(seen[0], input) || !bytes.Equal(seen[2], best) {
			t.Errorf("got %v after %d improvements", err, len(seen))
		}
	}
}

func TestTestsRunAtOnce(t *testing.T) {
	meeting := make(chan struct{})
	var met sync.Once
	together := make(chan struct{})
	mustReduce(t, "calls.ptx", read(t, "calls.ptx"), func(ctx context.Context, candidate []byte) (bool, error) {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
			met.Do(func() { close(together) })
		case <-together:
		case <-time.After(50 * time.Millisecond):
		}
		return holds("popc")(ctx, candidate)
	}, 2)
	select {
	case <-together:
	default:
		t.Error("no two tests were under way at once")
	}
}

func TestCommand(t *testing.T) {
	testenv.Tool{Variable: "SH", Program: "sh"}.Need(t)
	test := reduce.Command(`case $1 in */it\'s.ptx) . "$1" ;; *) exit 1 ;; esac`, "it's.ptx", time.Minute)
	for _, c := range []struct {
		script string
		want   bool
	}{{"true", true}, {"false", false}, {"no-such-command", false}} {
		if got, err := test(t.Context(), []byte(c.script)); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v", c.script, got, err)
		}
	}
	slow := reduce.Command("sleep 60", "k.ptx", 10*time.Millisecond)
	if _, err := slow(t.Context(), nil); !errors.Is(err, reduce.ErrBoring) {
		t.Errorf("a slow input gives %v", err)
	}
	if got, err := slow(t.Context(), nil); got || err != nil {
		t.Errorf("a slow candidate gives %v, %v", got, err)
	}
}

func ExampleReduce() {
	const module = `.version 8.0
.target sm_80
.entry idle() { ret; }
.entry busy(.param .u32 n)
{
	.reg .b32 x, y;
	ld.param.u32 y, [n];
	popc.b32 x, y;
}
`
	best, err := reduce.Reduce(context.Background(), "k.ptx", []byte(module), func(_ context.Context, candidate []byte) (bool, error) {
		return bytes.Contains(candidate, []byte("popc")), nil
	}, reduce.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s", best)
	// Output:
	// .version 8.0
	// .target sm_80
	// .entry busy()
	// {
	// 	.reg .b32 x;
	// 	popc.b32 x, 0;
	// }
}
