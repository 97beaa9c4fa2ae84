//go:build !windows

package files

import (
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

func replace(path string, data io.Reader) error {
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o666), renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // the error that led here says more
	if _, err := io.Copy(file, data); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
