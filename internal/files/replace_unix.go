//go:build !windows

package files

import (
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

func replace(path string, data io.Reader) error {
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o666), renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // the error that led here says more
	// A container's root must not take over a user's file. Whoever may not keep the owner still writes.
	if info, err := os.Stat(path); err == nil {
		owner := info.Sys().(*syscall.Stat_t)
		_ = file.Chown(int(owner.Uid), int(owner.Gid))
	}
	if _, err := io.Copy(file, data); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
