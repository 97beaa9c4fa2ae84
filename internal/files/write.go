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
	"strings"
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
		return replace(danglingTarget(path), data)
	case err != nil:
		return err
	case !info.Mode().IsRegular() || isDescriptor(path): // such as /dev/null, which must not be replaced
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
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

// isDescriptor reports whether path names a file that is open already, perhaps a log that holds more.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/")
}

// danglingTarget follows symbolic links to a file that does not exist yet.
func danglingTarget(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	return danglingTarget(target)
}
