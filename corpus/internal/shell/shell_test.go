//go:build unix

package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestQuoteKeepsText(t *testing.T) {
	for _, text := range []string{"", "plain/k.ptx", "a b", `it's "$HOME" $(exit 1) ; \`, "-\n*"} {
		result, err := Run(t.Context(), "printf %s "+Quote(text), nil)
		if err != nil || string(result.Stdout) != text {
			t.Errorf("%q comes back as %q, %v", text, result.Stdout, err)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	result, err := Run(t.Context(), "head -c 20000000 /dev/zero; head -c 100000 /dev/zero >&2; exit 3", nil)
	if err != nil || result.Status != 3 || len(result.Stdout) != MaxOutput || len(result.Stderr) != maxComplaint {
		t.Errorf("got status %d with %d and %d bytes, %v", result.Status, len(result.Stdout), len(result.Stderr), err)
	}
}

// A pipe comes to its end only when the command's child, which holds it open, has gone.
func TestCancelEndsChildren(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := Run(ctx, `sleep 3600 > "$1" & wait`, nil, path)
		done <- err
	}()
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	cancel()
	if _, err := io.ReadAll(pipe); err != nil || !errors.Is(<-done, context.Canceled) {
		t.Errorf("the command was not cancelled: %v", err)
	}
}
