package files_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/internal/files"
)

func TestWriteKeepsPermissionsAndLeavesNothingBehind(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "a.ptx")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o640), files.Write(path, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(folder)
	if string(data) != "new" || len(entries) != 1 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o640 {
		t.Errorf("got %q with mode %v, among %v", data, info.Mode(), entries)
	}
}

func TestWriteThroughLinksAndDescriptors(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/fd and symbolic links")
	}
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Symlink("log", "link"), files.Write("link", []byte("first "))); err != nil {
		t.Fatal(err)
	}
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	err = files.Write(fmt.Sprint("/dev/fd/", log.Fd()), []byte("second"))
	if data, _ := os.ReadFile("log"); err != nil || string(data) != "first second" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestInOrder(t *testing.T) {
	var paths, got []string
	for i := range 500 {
		paths = append(paths, strconv.Itoa(i))
	}
	stop := errors.New("enough")
	err := files.InOrder(t.Context(), paths, func(path string) string { return path }, func(result string) error {
		if got = append(got, result); len(got) == 300 {
			return stop
		}
		return nil
	})
	if diff := cmp.Diff(paths[:300], got); diff != "" || !errors.Is(err, stop) {
		t.Errorf("error %v, results (-want +got):\n%s", err, diff)
	}

	ctx, cancel := context.WithCancel(t.Context())
	err = files.InOrder(ctx, paths, func(string) int { cancel(); return 0 }, func(int) error { return nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func ExampleExpand() {
	paths, _ := files.Expand([]string{"-", "../../examples/ci"}, ".yml")
	for _, path := range paths {
		fmt.Println(filepath.Base(files.Name(path)))
	}
	// Output:
	// <stdin>
	// github.yml
	// gitlab.yml
}
