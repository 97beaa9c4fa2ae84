package fuzz

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ptxtool/ptxtool/corpus/gen"
)

// DefaultSample is the Sample of a Campaign that gives none.
const DefaultSample = 512

// Campaign checks random programs until one fails. A program follows from the
// seed and its number alone, so shards never overlap, and a campaign goes on
// from where the last one in its folder stopped.
type Campaign struct {
	Checker
	Folder        string        // holds the corpus, the findings and the place to resume from
	Time          time.Duration // after which no program is begun; 0 means no limit
	Seed          uint64
	Shard, Shards int // Shard counts from 0; no Shards means one
	Jobs          int // 0 means one for each processor
	Sample        int // one program in so many gets every check, those of the peers too

	// Progress, if not nil, is called after each program, never twice at once.
	Progress func(Counts)
}

// Counts say how far a campaign has come.
type Counts struct {
	Programs int    `json:"programs"` // that passed in this run
	Replayed int    `json:"replayed"` // how many of them came from the corpus
	First    uint64 `json:"first"`    // the number of the first random one, within the shard
	Agreed   Agreed `json:"peers"`

	Shrinking  bool   `json:"-"`
	Unfinished string `json:"-"` // the folder of the next program, if an earlier run died while checking it
}

const (
	matrixEvery  = 64 // one program in so many is compiled in four more ways, as are those of the sample
	goRarity     = 8  // Go programs are few, so their sample is this much denser
	programBytes = 4096
	saveEvery    = 10 * time.Second
)

// Run fuzzes until its Time is up, ctx is done or a program fails, and returns what it then saved.
func (c Campaign) Run(ctx context.Context) (Counts, *Finding, error) {
	c.Shards, c.Jobs, c.Sample = max(c.Shards, 1), cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)), cmp.Or(c.Sample, DefaultSample)
	r := &running{Campaign: c, busy: map[uint64]bool{}}
	if err := r.load(); err != nil {
		return r.counts, nil, err
	}
	err := r.retryUnfinished(ctx)
	if err == nil {
		err = r.workTogether(ctx)
	}
	saveErr := r.save()
	if found, ok := errors.AsType[*failed](err); ok {
		r.counts.Shrinking = true
		r.report()
		finding, err := found.shrinkAndSave(ctx, c.Folder)
		return r.counts, finding, cmp.Or(err, saveErr)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return r.counts, nil, cmp.Or(err, saveErr)
}

type running struct {
	Campaign
	mu     sync.Mutex
	corpus [][]byte
	next   uint64
	busy   map[uint64]bool // the numbers that have been handed out and have not passed
	counts Counts
	saved  time.Time
}

// load also saves, so that a folder that cannot take a finding is refused before there is one.
func (r *running) load() (err error) {
	if err := os.MkdirAll(filepath.Join(r.Folder, stateFolder), 0o777); err != nil {
		return err
	}
	if r.next, err = r.readState(); err != nil {
		return err
	}
	r.counts.First = r.next
	if r.corpus, err = ReadCorpus(r.Folder); err != nil {
		return err
	}
	return r.save()
}

func (r *running) save() error {
	resume := r.next
	for n := range r.busy {
		resume = min(resume, n)
	}
	r.saved = time.Now()
	return r.writeState(resume)
}

// workTogether lets the programs that are under way finish when the time is up,
// so that a compiler which hangs is found however short the campaign is.
func (r *running) workTogether(ctx context.Context) error {
	group, working := errgroup.WithContext(ctx)
	inTime := working
	if r.Time > 0 {
		var cancel context.CancelFunc
		inTime, cancel = context.WithTimeout(working, r.Time)
		defer cancel()
	}
	for range r.Jobs {
		group.Go(func() error {
			flight, err := r.newFlight()
			if err != nil {
				return err
			}
			defer flight.end()
			for {
				j := r.take()
				if err := flight.note(j.data); err != nil {
					return err
				}
				if err := r.try(working, inTime, j); err != nil || inTime.Err() != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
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

// job is one program. Those of the corpus have the number 0, and so get every check.
type job struct {
	data     []byte
	number   uint64
	replayed bool
	before   func(*Case) error // if not nil, is called before each check
}

func (r *running) take() job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.corpus); n > 0 {
		data := r.corpus[n-1]
		r.corpus = r.corpus[:n-1]
		return job{data: data, replayed: true}
	}
	n := r.next
	r.busy[n], r.next = true, n+1
	return job{data: randomBytes(r.Seed, n*uint64(r.Shards)+uint64(r.Shard)), number: n}
}

// try checks a program while ctx lasts, and asks the peers while inTime does.
func (r *running) try(ctx, inTime context.Context, j job) error {
	program, config := decode(j.data, r.Against != "")
	configs, sample := []Config{config}, r.Sample
	if (j.number%matrixEvery == 0 || j.number%uint64(sample) == 0) && r.Against == "" {
		configs = append(configs, matrix(program.Dialect, config)...)
	}
	if program.Dialect == gen.Go {
		sample = max(1, sample/goRarity)
	}
	var agreed Agreed
	for i, config := range configs {
		c, checker := newCase(program, config), r.Checker
		if j.before != nil {
			if err := j.before(c); err != nil {
				return err
			}
		}
		checker.Peers = Peers{}
		out, err := checker.checkInTime(ctx, c)
		if err == nil && i == 0 && j.number%uint64(sample) == 0 {
			checker.Peers = r.Peers
			agreed, err = r.Peers.check(inTime, c, out)
		}
		if failure, ok := errors.AsType[*Failure](err); ok {
			return &failed{failure, checker, j.data, program, config}
		} else if err != nil {
			return err
		}
	}
	return r.passed(j, agreed)
}

func (r *running) passed(j job, agreed Agreed) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counts.Programs++; j.replayed {
		r.counts.Replayed++
	} else {
		delete(r.busy, j.number)
	}
	r.counts.Agreed.Ptxas += agreed.Ptxas
	r.counts.Agreed.GPU += agreed.GPU
	r.counts.Agreed.Go += agreed.Go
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
