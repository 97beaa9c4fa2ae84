package testenv

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Updating reports whether $UPDATE asks tests to rewrite their expected output.
func Updating() bool { return os.Getenv("UPDATE") != "" }

// Golden compares got with the file at path, which it first rewrites if Updating.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if Updating() {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; UPDATE=1 rewrites it (-want +got):\n%s", path, diff)
	}
}
