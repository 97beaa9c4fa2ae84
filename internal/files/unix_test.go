//go:build unix

package files_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/internal/files"
)

func TestWriteKeepsTheOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("a", nil, 0o666), os.Chown("a", 1234, 1234)); err != nil {
		t.Skip("needs the right to give a file away:", err)
	}
	var info syscall.Stat_t
	if err := errors.Join(files.Write("a", []byte("new")), syscall.Stat("a", &info)); err != nil || info.Uid != 1234 {
		t.Errorf("got the owner %d, %v", info.Uid, err)
	}
}

func TestPairsSkipPipesAndTakeAnEmptySide(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("old", 0o777), os.Mkdir("new", 0o777), os.WriteFile("old/a.ptx", nil, 0o666), syscall.Mkfifo("new/b.ptx", 0o666)); err != nil {
		t.Fatal(err)
	}
	got, err := files.Pairs("old", "new", ".ptx")
	if diff := cmp.Diff([]files.Pair{{Old: "old/a.ptx"}}, got); diff != "" || err != nil {
		t.Errorf("error %v, pairs (-want +got):\n%s", err, diff)
	}
	if _, err := files.Pairs("new", "new", ".ptx"); err == nil {
		t.Error("two folders with no files are no error")
	}
}
