// Package reduce shrinks a PTX module or a file of LLVM IR for as long as a test
// finds it interesting.
//
// A pass parses the best text so far and lists changes to it: delete this
// function, make that branch unconditional. The changes are tried in halves,
// then quarters, and so on. If the input is valid, a candidate that is not is
// dropped without running the test, which costs far more than the check.
package reduce

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// ErrBoring means that the input itself fails the test.
var ErrBoring = errors.New("the test does not hold for the input")

// Test reports whether a candidate is still interesting. It is called from
// several goroutines. An error ends the reduction.
type Test func(ctx context.Context, candidate []byte) (bool, error)

// Options configure Reduce.
type Options struct {
	Jobs int // how many tests run at once; 0 means one for each processor

	// Improved, if not nil, is given the input once it has passed the test, and
	// then each smaller text. An error ends the reduction.
	Improved func(best []byte) error
}

// Reduce returns the smallest interesting text that it finds, also when it ends
// early with an error. The result does not depend on Options.Jobs.
func Reduce(ctx context.Context, name string, input []byte, test Test, opts Options) ([]byte, error) {
	r := &reducer{ctx: ctx, test: test, Options: opts, tried: map[[sha256.Size]byte]bool{}}
	r.Jobs = cmp.Or(r.Jobs, runtime.GOMAXPROCS(0))
	source, err := diag.NewSource(name, input)
	if err != nil {
		return input, err
	}
	if ok, err := test(ctx, input); err != nil || !ok {
		return input, cmp.Or(err, ErrBoring)
	}
	r.accept(string(input))
	if source.Text != r.best { // positions count from after a byte order mark
		r.first([]string{source.Text})
	}
	language := ptx()
	if Extension(name, input) == ".ll" {
		language = llvm()
	}
	passes := language.passes
	if r.valid = language.valid; !language.valid(r.best) {
		r.valid, passes = func(string) bool { return true }, append(passes, lines, matches(`([ \t]*(?:[\w.%$@]+|\S))`))
	}
	for before := ""; before != r.best && r.err == nil; {
		before = r.best
		for _, p := range passes {
			r.run(p)
		}
	}
	return []byte(r.best), r.err
}

// Extension returns ".ptx" or ".ll", by the name of the input or else by its text.
func Extension(name string, input []byte) string {
	if extension := filepath.Ext(name); extension == ".ptx" || extension == ".ll" {
		return extension
	}
	if text := string(input); strings.Contains(text, ".version") && strings.Contains(text, ".target") && !strings.Contains(text, "define ") {
		return ".ptx"
	}
	return ".ll"
}

type language struct {
	valid  func(text string) bool
	passes []pass
}

type reducer struct {
	Options
	ctx   context.Context
	test  Test
	valid func(string) bool
	best  string
	tried map[[sha256.Size]byte]bool // and either accepted or found wanting, so no cycle can form
	err   error
}

func (r *reducer) accept(text string) {
	if r.best, r.tried[sha256.Sum256([]byte(text))] = text, true; r.Improved != nil {
		r.err = r.Improved([]byte(text))
	}
}

// run works from the end of the list, where uses tend to be, to its start.
func (r *reducer) run(p pass) {
	changes := p(r.best)
	for size := len(changes); size > 0 && r.err == nil; size = (min(size, len(changes)) + 1) / 2 * min(size-1, 1) {
		for end := len(changes); end > 0 && r.err == nil; {
			var candidates []string
			var starts []int
			for ; end > 0 && len(candidates) < r.Jobs && r.ctx.Err() == nil; end -= size {
				start := max(end-size, 0)
				text := apply(r.best, changes[start:end])
				if !r.tried[sha256.Sum256([]byte(text))] && r.valid(text) {
					candidates, starts = append(candidates, text), append(starts, start)
				}
			}
			if i := r.first(candidates); i >= 0 {
				changes = p(r.best)
				end = min(starts[i], len(changes))
			}
		}
	}
}

// first tests the candidates at once, accepts the first in their order that is
// interesting, and returns its index or -1.
func (r *reducer) first(candidates []string) int {
	type verdict struct {
		interesting bool
		err         error
	}
	ctx, cancel := context.WithCancel(r.ctx)
	verdicts := make([]chan verdict, len(candidates))
	for i, text := range candidates {
		verdicts[i] = make(chan verdict, 1)
		go func() {
			defer close(verdicts[i])
			ok, err := r.test(ctx, []byte(text))
			verdicts[i] <- verdict{ok, err}
		}()
	}
	defer func() {
		cancel()
		for _, done := range verdicts {
			<-done
		}
	}()
	for i, text := range candidates {
		v := <-verdicts[i]
		if r.err = v.err; v.err != nil {
			return -1
		}
		if r.tried[sha256.Sum256([]byte(text))] = true; v.interesting {
			r.accept(text)
			return i
		}
	}
	r.err = r.ctx.Err()
	return -1
}
