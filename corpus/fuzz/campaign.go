package fuzz

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/internal/files"
)

// Campaign checks random programs until one fails. A program follows from the
// seed and its number alone, so shards never overlap, and a campaign goes on
// from where the last one in its folder stopped.
type Campaign struct {
	Checker
	Folder        string // holds the corpus, the findings and the place to resume from
	Seed          uint64
	Shard, Shards int // Shard counts from 0; no Shards means one
	Jobs          int // 0 means one for each processor

	// Progress, if not nil, is called after each program, never twice at once.
	Progress func(Counts)
}

// Counts say how far a campaign has come.
type Counts struct {
	Programs int    `json:"programs"` // checked in this run
	Replayed int    `json:"replayed"` // how many of them came from the corpus
	Sampled  int    `json:"sampled"`  // how many were also put to the peers
	First    uint64 `json:"first"`    // the number of the first random one, within the shard

	Shrinking bool `json:"-"`
}

// How often the costlier checks are made.
const (
	matrixEvery    = 32  // of programs
	peersEvery     = 512 // of programs, which are then put to ptxas and the GPU
	goEvery        = 64  // of Go programs, which are then put to the Go compiler
	programBytes   = 4096
	saveEvery      = 10 * time.Second
	maxShrinkTime  = 20 * time.Second
	formatVersion  = 1
	stateFileName  = "state.json"
	crashersFolder = "crashers"
)

// Run fuzzes until ctx is done or a program fails, and returns what it then saved.
func (c Campaign) Run(ctx context.Context) (Counts, *Finding, error) {
	if c.Shards = max(c.Shards, 1); c.Jobs == 0 {
		c.Jobs = runtime.GOMAXPROCS(0)
	}
	r := &running{Campaign: c, busy: map[uint64]bool{}, saved: time.Now()}
	if err := r.load(); err != nil {
		return r.counts, nil, err
	}
	group, working := errgroup.WithContext(ctx)
	for range c.Jobs {
		group.Go(func() error { return r.work(working) })
	}
	err := group.Wait()
	if saveErr := r.save(); saveErr != nil {
		return r.counts, nil, saveErr
	}
	if found, ok := errors.AsType[*failed](err); ok {
		r.counts.Shrinking = true
		r.report()
		finding, err := found.shrinkAndSave(ctx, c.Folder)
		return r.counts, finding, err
	}
	if ctx.Err() != nil {
		err = nil
	}
	return r.counts, nil, err
}

type running struct {
	Campaign
	mu     sync.Mutex
	corpus [][]byte
	state  state
	next   uint64
	busy   map[uint64]bool // the numbers that have been handed out and have not passed
	counts Counts
	saved  time.Time
}

// state is the stored form of where to resume.
type state struct {
	Version int               `json:"version"`
	Next    map[string]uint64 `json:"next"` // by running.key
}

func (r *running) key() string {
	return fmt.Sprintf("seed %d, shard %d/%d, against %q", r.Seed, r.Shard+1, r.Shards, r.Against)
}

func (r *running) statePath() string { return filepath.Join(r.Folder, stateFileName) }

func (r *running) load() (err error) {
	if err := os.MkdirAll(r.Folder, 0o777); err != nil {
		return err
	}
	if err := r.loadState(); err != nil {
		return err
	}
	r.next = r.state.Next[r.key()]
	r.counts.First = r.next
	r.corpus, err = ReadCorpus(r.Folder)
	return err
}

func (r *running) loadState() error {
	r.state = state{Version: formatVersion}
	if err := readJSON(r.statePath(), &r.state, &r.state.Version); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; delete it to start afresh", err)
	}
	if r.state.Next == nil {
		r.state.Next = map[string]uint64{}
	}
	return nil
}

// save reads the state again first, since other shards may share the folder.
func (r *running) save() error {
	if err := r.loadState(); err != nil {
		return err
	}
	resume := r.next
	for n := range r.busy {
		resume = min(resume, n)
	}
	r.state.Next[r.key()], r.saved = resume, time.Now()
	return writeJSON(r.statePath(), r.state)
}

func readJSON[T any](path string, value *T, version *int) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if *version != formatVersion {
		return fmt.Errorf("%s has format version %d, and this ptxtool reads version %d", path, *version, formatVersion)
	}
	return nil
}

func writeJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return files.Write(path, append(text, '\n'))
}

// randomBytes returns those of program n of a seed.
func randomBytes(seed, n uint64) []byte {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], n)
	data := make([]byte, programBytes)
	_, _ = rand.NewChaCha8(key).Read(data) // it never fails
	return data
}

// job is one program. Those of the corpus have no number, and get every check.
type job struct {
	data     []byte
	number   uint64
	replayed bool
}

func (r *running) take() job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.corpus); n > 0 {
		data := r.corpus[n-1]
		r.corpus = r.corpus[:n-1]
		return job{data: data, replayed: true}
	}
	r.busy[r.next] = true
	r.next++
	return job{number: r.next - 1}
}

func (r *running) work(ctx context.Context) error {
	for ctx.Err() == nil {
		j := r.take()
		if !j.replayed {
			j.data = randomBytes(r.Seed, j.number*uint64(r.Shards)+uint64(r.Shard))
		}
		sampled, err := r.try(ctx, j)
		if err == nil {
			err = r.passed(j, sampled)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *running) try(ctx context.Context, j job) (sampled bool, err error) {
	program, config := decode(j.data, r.Against != "")
	checker, configs := r.Checker, []Config{config}
	if sampled = j.number%peersEvery == 0 || program.Dialect == gen.Go && j.number%goEvery == 0; !sampled {
		checker.Peers = Peers{}
	}
	sampled = checker.Peers != Peers{}
	if j.number%matrixEvery == 0 && r.Against == "" {
		configs = slices.Concat(configs, matrix(program.Dialect, int(j.number/matrixEvery%64)))
	}
	for _, config := range configs {
		err := checker.Check(ctx, newCase(program, config))
		if failure, ok := errors.AsType[*Failure](err); ok {
			return sampled, &failed{failure, checker, j.data, program, config}
		} else if err != nil {
			return sampled, err
		}
		checker.Peers = Peers{}
	}
	return sampled, nil
}

func (r *running) passed(j job, sampled bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counts.Programs++; j.replayed {
		r.counts.Replayed++
	} else {
		delete(r.busy, j.number)
	}
	if sampled {
		r.counts.Sampled++
	}
	if r.report(); time.Since(r.saved) > saveEvery {
		return r.save()
	}
	return nil
}

func (r *running) report() {
	if r.Progress != nil {
		r.Progress(r.counts)
	}
}
