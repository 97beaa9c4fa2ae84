package fuzz

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ptxtool/ptxtool/corpus/internal/shell"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// runFor stops a campaign of one job after so many programs.
func runFor(t *testing.T, c Campaign, programs int) (Counts, *Finding) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Jobs, c.Timeout = 1, time.Hour
	c.Progress = func(counts Counts) {
		if counts.Programs == programs {
			cancel()
		}
	}
	counts, finding, err := c.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return counts, finding
}

func TestResume(t *testing.T) {
	c := Campaign{Folder: t.TempDir(), Shards: 2}
	other := c
	other.Shard = 1
	for i, step := range []struct {
		campaign Campaign
		first    uint64
	}{{c, 0}, {c, 3}, {other, 0}, {c, 6}} {
		if counts, finding := runFor(t, step.campaign, 3); counts != (Counts{Programs: 3, First: step.first}) || finding != nil {
			t.Errorf("run %d: got %+v and %v", i, counts, finding)
		}
	}
}

func TestShardsShareOutOneSequence(t *testing.T) {
	llc := testenv.Llc.Need(t)
	seen := func(shard, shards, programs int) []string {
		log := filepath.Join(t.TempDir(), "log")
		against := `ir=$(cat); printf '%s\n' "$ir" | cksum >> ` + shell.Quote(log) + `; printf '%s\n' "$ir" | ` + shell.Quote(llc) + " -mcpu=sm_80"
		if _, finding := runFor(t, Campaign{Checker: Checker{Against: against}, Folder: t.TempDir(), Shard: shard, Shards: shards}, programs); finding != nil {
			t.Fatal(finding.Message)
		}
		text, _ := os.ReadFile(log)
		return strings.Split(string(text), "\n")
	}
	whole, even, odd := seen(0, 1, 4), seen(0, 2, 2), seen(1, 2, 2)
	if len(whole) != 5 || whole[0] == whole[1] || whole[0] != even[0] || whole[1] != odd[0] || whole[2] != even[1] || whole[3] != odd[1] {
		t.Errorf("%q splits into %q and %q", whole, even, odd)
	}
}

func TestFindingIsShrunkSavedAndReplayed(t *testing.T) {
	sh.Need(t)
	c := Campaign{Checker: Checker{Against: printing("")}, Folder: t.TempDir()}
	_, finding := runFor(t, c, 1)
	if finding == nil || finding.Code != WrongResult || strings.Count(finding.Source, "\n") > 40 {
		t.Fatalf("got %+v", finding)
	}
	for _, name := range []string{"kernel.ll", "kernel.ptx", "input.npy", "expected.npy", "actual.npy"} {
		if _, err := os.Stat(filepath.Join(finding.Folder, name)); err != nil {
			t.Error(err)
		}
	}
	read, err := ReadFinding(finding.Folder)
	if err != nil {
		t.Fatal(err)
	}
	if err := c.Check(t.Context(), &read.Case); err == nil || err.Error() != finding.Message {
		t.Errorf("it replays as %v, and was %s", err, finding.Message)
	}
	// The back end has no such fault, and checks the crasher first.
	if counts, finding := runFor(t, Campaign{Folder: c.Folder}, 1); counts.Replayed != 1 || finding != nil {
		t.Errorf("got %+v and %v", counts, finding)
	}
}

func TestShortCampaignFindsHang(t *testing.T) {
	sh.Need(t)
	c := Campaign{Checker: Checker{Against: "sleep 60", Timeout: 400 * time.Millisecond}, Folder: t.TempDir(), Time: time.Nanosecond}
	if _, finding, err := c.Run(t.Context()); err != nil || finding == nil || finding.Code != Hang {
		t.Errorf("got %v, %v", finding, err)
	}
}

func TestProgramOfARunThatDiedIsSavedBeforeItIsTriedAgain(t *testing.T) {
	sh.Need(t)
	c := Campaign{Folder: t.TempDir()}
	// This compiler copies the folder as it would be if the process died now.
	died := filepath.Join(t.TempDir(), "died")
	c.Against = "test -d " + shell.Quote(died) + " || cp -R " + shell.Quote(c.Folder) + " " + shell.Quote(died)
	c.Time, c.Jobs = time.Nanosecond, 1
	run := func() {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c.Progress = func(counts Counts) {
			if counts.Shrinking {
				cancel()
			}
		}
		if _, _, err := c.Run(ctx); err != nil {
			t.Fatal(err)
		}
		if left, _ := filepath.Glob(filepath.Join(c.Folder, stateFolder, c.flightPrefix()+"*")); len(left) > 0 {
			t.Errorf("a run that ended left %q", left)
		}
	}
	run()
	if err := errors.Join(os.RemoveAll(c.Folder), os.Rename(died, c.Folder)); err != nil {
		t.Fatal(err)
	}
	run()
	data := randomBytes(0, 0)
	finding, err := ReadFinding(filepath.Join(died, findingsFolder, inputName(data)[:12]+"-unfinished"))
	if err != nil {
		t.Fatal(err)
	}
	if want := newCase(decode(data, true)); finding.Code != Crash || finding.Source != want.Source {
		t.Errorf("got %s of\n%s", finding.Code, finding.Source)
	}
}
