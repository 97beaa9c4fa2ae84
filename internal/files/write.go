package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write makes data the contents of path, whole or not at all. It writes through
// symbolic links, keeps permissions, and refuses a file that is read-only.
func Write(path string, data []byte) error { return WriteFrom(path, bytes.NewReader(data)) }

// WriteFrom is Write for data that is too large to hold twice.
func WriteFrom(path string, data io.Reader) error {
	if err := write(path, data); err != nil {
		// Name the user's path, not the temporary one.
		var inner *fs.PathError
		if errors.As(err, &inner) {
			err = inner.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func write(path string, data io.Reader) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, data)
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // such as /dev/null, which must not be replaced
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, data)
		return cmp.Or(err, file.Close())
	case info.Mode().Perm()&0o222 == 0:
		return errors.New("the file is read-only")
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, data)
}
